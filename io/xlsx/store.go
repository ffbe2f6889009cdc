package xlsx

import (
	"encoding/binary"
	"errors"

	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/scratch"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
)

// store keeps parsed rows in a scratch file until their columns' types are known.
// A row is its number and count of cells, and a cell is its column, its kind,
// and its value or the size of the text that follows; each is a varint.
type store struct {
	file   scratch.File
	blocks []block
	kinds  []kind // seen in each column
	// rows and buffer are the block being filled.
	rows   int
	buffer []byte
}

// block is the rows of one batch.
type block struct {
	scratch.Block
	rows int
}

func newStore(r format.Request, columns int) *store {
	return &store{file: scratch.File{Dir: r.TempDir}, kinds: make([]kind, columns)}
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
	s.rows++
	const emptyCellSize = 8
	if limits := table.DefaultLimits(); s.rows < limits.Rows && max(len(out), s.rows*len(s.kinds)*emptyCellSize) < limits.Bytes {
		return nil
	}
	return errors.Join(s.flush(), w.Context().Err())
}

func (s *store) flush() error {
	if s.rows == 0 {
		return nil
	}
	at, err := s.file.Put(s.buffer)
	s.blocks, s.rows, s.buffer = append(s.blocks, block{at, s.rows}), 0, s.buffer[:0]
	return err
}

// eachRow may run on several workers at once.
func (s *store) eachRow(at block, visit func(*row)) error {
	data, err := s.file.Get(at.Block, nil)
	if err != nil {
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

func (s *store) Close() error { return s.file.Close() }
