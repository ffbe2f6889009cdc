package gdal

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"os"
)

// checkDesignFile refuses a DGN file that ends inside an element, which GDAL would pass over.
func checkDesignFile(path string) error {
	const endMark = 0xffff
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	elements := bufio.NewReaderSize(file, 256<<10)
	// An element is two bytes of type, a count of pairs of bytes, and those.
	for head := make([]byte, 4); err == nil; {
		clear(head)
		if _, err = io.ReadFull(elements, head); err == io.EOF || binary.LittleEndian.Uint16(head) == endMark {
			return nil
		} else if err == nil {
			_, err = elements.Discard(2 * int(binary.LittleEndian.Uint16(head[2:])))
		}
	}
	if err == io.EOF || err == io.ErrUnexpectedEOF {
		return errors.New("it is cut short or damaged")
	}
	return err
}
