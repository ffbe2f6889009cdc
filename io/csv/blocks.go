package csv

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/gander-geo/gander/io/internal/charset"
)

const (
	// largestRecord keeps an unclosed quote from pulling a whole file into memory.
	largestRecord = 256 << 20
	// stretch is how many bytes are searched at a time. As many lie behind a block, so that a search can start at its last.
	stretch = 64
)

// A block is a run of whole records. It ends with a line end, unless a quote is left open.
type block struct {
	data   []byte
	offset int64 // in the file's text
}

func (b block) padded() []byte { return b.data[:len(b.data)+stretch] }

func (b block) faultf(at int, format string, args ...any) *charset.Fault {
	return charset.Faultf(b.offset+int64(at), format, args...)
}

// checkText makes sure that the block is UTF-8.
func (b block) checkText() error {
	if at := charset.FirstInvalid(b.data); at >= 0 {
		return b.faultf(at, "the text is not valid in the file's encoding, which is UTF-8 unless `encoding` names another").
			WithHint("set `encoding` to the one that the file was saved in, such as windows-1252")
	}
	return nil
}

// A cutter cuts a file's text into blocks.
type cutter struct {
	text      io.ReadCloser
	delimiter []byte
	size      int // of a block, unless one record is larger
	mostLines int // in a block, roughly; 0 for any number

	rest   []byte // read, but in no block yet
	offset int64  // of rest
	ended  bool
}

// next reads a block into buffer's memory. After the last one it gives a block of no bytes.
func (c *cutter) next(buffer []byte) (block, error) {
	b := block{data: append(buffer[:0], c.rest...), offset: c.offset}
	end := 0
	for size := c.size; end == 0; size *= 2 {
		if len(b.data) > largestRecord {
			return b, b.faultf(0, "a quote is never closed, or the row is longer than %d MB", largestRecord>>20).WithHint(quoteHint)
		}
		if err := c.fill(&b, min(size, largestRecord+1)); err != nil || len(b.data) == 0 {
			return b, err
		}
		if end = len(b.data); !c.ended {
			end = lastRecordEnd(b.data, c.delimiter)
		}
	}
	end = c.shorten(b.data[:end])
	c.rest, c.offset = append(c.rest[:0], b.data[end:]...), c.offset+int64(end)
	b.data = b.data[:end]
	return b, nil
}

// fill reads until b has size bytes or the text ends.
func (c *cutter) fill(b *block, size int) error {
	have := len(b.data)
	b.data = slices.Grow(b.data, max(size-have, 0)+1+stretch)
	if c.ended || have >= size {
		return nil
	}
	n, err := io.ReadFull(c.text, b.data[have:size])
	b.data = b.data[:have+n]
	if c.ended = errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF); !c.ended {
		return err
	}
	if len(b.data) > 0 && !isLineEnd(b.data[len(b.data)-1]) {
		b.data = append(b.data, '\n')
	}
	return nil
}

// shorten finds an end for the block that is within mostLines.
func (c *cutter) shorten(data []byte) int {
	for c.mostLines > 0 && max(bytes.Count(data, []byte{'\n'}), bytes.Count(data, []byte{'\r'})) > c.mostLines {
		end := lastRecordEnd(data[:len(data)/2], c.delimiter)
		if end == 0 {
			break
		}
		data = data[:end]
	}
	return len(data)
}
