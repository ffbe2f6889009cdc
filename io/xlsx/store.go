package xlsx

import (
	"encoding/binary"
	"errors"
	"os"

	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
)

// store keeps parsed rows in a scratch file until their columns' types are known.
// A row is its number and count of cells, and a cell is its column, its kind,
// and its value or the size of the text that follows; each is a varint.
type store struct {
	file   *os.File
	blocks []block
	kinds  []kind // seen in each column
	open   block
	buffer []byte // of the open block
}

// block is the rows of one batch.
type block struct {
	offset     int64
	size, rows int
}

func newStore(r format.Request, columns int) (*store, error) {
	dir, err := r.TempDir()
	if err != nil {
		return nil, err
	}
	file, err := os.CreateTemp(dir, "cells")
	return &store{file: file, kinds: make([]kind, columns)}, err
}

func (s *store) add(w *work.Worker, r *row) error {
	if more := r.cells[len(r.cells)-1].column + 1 - len(s.kinds); more > 0 {
		s.kinds = append(s.kinds, make([]kind, more)...)
	}
	out := binary.AppendVarint(binary.AppendVarint(s.buffer, int64(r.number)), int64(len(r.cells)))
	for _, c := range r.cells {
		if s.kinds[c.column] |= c.kind; c.kind == kindText {
			c.value = int64(len(c.text))
		}
		out = binary.AppendVarint(binary.AppendVarint(out, int64(c.column)), int64(c.kind))
		out = append(binary.AppendVarint(out, c.value), c.text...)
	}
	s.buffer = out
	s.open.rows++
	const emptyCellSize = 8
	if limits := table.DefaultLimits(); s.open.rows < limits.Rows && max(len(out), s.open.rows*len(s.kinds)*emptyCellSize) < limits.Bytes {
		return nil
	}
	return errors.Join(s.flush(), w.Context().Err())
}

func (s *store) flush() error {
	if s.open.rows == 0 {
		return nil
	}
	_, err := s.file.Write(s.buffer)
	s.open.size, s.buffer = len(s.buffer), s.buffer[:0]
	s.blocks, s.open = append(s.blocks, s.open), block{offset: s.open.offset + int64(s.open.size)}
	return err
}

// eachRow may run on several workers at once.
func (s *store) eachRow(at block, visit func(*row)) error {
	data := make([]byte, at.size)
	if _, err := s.file.ReadAt(data, at.offset); err != nil {
		return err
	}
	next := func() int64 {
		value, size := binary.Varint(data)
		data = data[size:]
		return value
	}
	var r row
	for range at.rows {
		r.number, r.cells = int(next()), r.cells[:0]
		for range next() {
			c := cell{column: int(next()), kind: kind(next()), value: next()}
			if c.kind == kindText {
				c.text, data = data[:c.value], data[c.value:]
			}
			r.cells = append(r.cells, c)
		}
		visit(&r)
	}
	return nil
}

func (s *store) Close() error { return errors.Join(s.file.Close(), os.Remove(s.file.Name())) }
