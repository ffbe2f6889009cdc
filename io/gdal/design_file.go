package gdal

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"os"
)

// countRecords counts the records from an offset to the end of a file. Each starts with
// four bytes, from which rest gives how many follow, or a negative number if they mark the end.
func countRecords(path string, offset int64, rest func(head []byte) int) (count int64, whole bool, err error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, false, err
	}
	defer file.Close()
	if _, err := file.Seek(offset, io.SeekStart); err != nil {
		return 0, false, err
	}
	records := bufio.NewReaderSize(file, 256<<10)
	for head := make([]byte, 4); err == nil; count++ {
		clear(head)
		if _, err = io.ReadFull(records, head); err == io.EOF || rest(head) < 0 {
			return count, true, nil
		} else if err == nil {
			_, err = records.Discard(rest(head))
		}
	}
	if err == io.EOF || err == io.ErrUnexpectedEOF {
		err = nil
	}
	return count, false, err
}

// checkDesignFile refuses a DGN file that ends inside an element, which GDAL would pass over.
func checkDesignFile(path string) error {
	_, whole, err := countRecords(path, 0, func(head []byte) int {
		if binary.LittleEndian.Uint16(head) == 0xffff {
			return -1
		}
		return 2 * int(binary.LittleEndian.Uint16(head[2:]))
	})
	if err == nil && !whole {
		return errors.New("it is cut short or damaged")
	}
	return err
}
