package csv

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/cast"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
)

// mostCells bounds a batch of short rows under a wide header, whose missing cells all take room.
const mostCells = 4 << 20

type scanner struct {
	*source
	wanted     []bool
	convert    []cast.Func  // by field
	unreadable atomic.Int64 // geometries
	blocks     cutter
	spare      sync.Pool // of *splitter, for their memory
}

func (s *source) Scan(_ *work.Worker, selection format.Selection) (format.Scanner, error) {
	convert := make([]cast.Func, len(s.cells))
	for i, field := range s.schema.Fields {
		var err error
		if convert[i], err = converter(s.text, field.Type); err != nil {
			return nil, err
		}
	}
	text, err := s.file.Open(s.layout.start)
	if err != nil {
		return nil, err
	}
	// Text in columns takes about twice the room that it does in the file.
	blocks := cutter{text: text, delimiter: []byte(s.layout.delimiter), size: min(max(selection.Limits.Bytes/2, 1), 4<<20), offset: s.layout.start}
	if lines := mostCells / len(s.layout.names); lines < blocks.size/2 {
		blocks.mostLines = lines
	}
	return &scanner{source: s, wanted: selection.Columns, convert: convert, blocks: blocks}, nil
}

func (s *scanner) Next() (format.Chunk, error) {
	split, ok := s.spare.Get().(*splitter)
	if !ok {
		split = &splitter{delimiter: s.blocks.delimiter}
	}
	var err error
	if split.block, err = s.blocks.next(split.block.data); err != nil || len(split.block.data) == 0 {
		return nil, s.file.Locate(err)
	}
	return func(*work.Worker) (*table.Batch, error) {
		defer s.spare.Put(split)
		b, err := s.decode(split)
		return b, s.file.Locate(err)
	}, nil
}

func (s *scanner) Close() error {
	if n := s.unreadable.Load(); n > 0 {
		s.warn(fmt.Sprintf("%d value(s) in the WKT column could not be read, and give NULL geometry", n))
	}
	return s.blocks.text.Close()
}

func (s *scanner) decode(split *splitter) (*table.Batch, error) {
	if err := split.block.checkText(); err != nil {
		return nil, err
	}
	width := len(s.layout.names)
	if err := split.rows(width); err != nil {
		return nil, err
	}
	b := table.NewBatch(len(split.cells)/width, make([]*table.Column, len(s.cells))...)
	for i, wanted := range s.wanted {
		if wanted {
			var err error
			if b.Columns[i], err = s.column(split, i); err != nil {
				return nil, err
			}
		}
	}
	return b, nil
}

func (s *scanner) column(split *splitter, i int) (*table.Column, error) {
	field, width := s.schema.Fields[i], len(s.layout.names)
	text := split.column(s.text, s.cells[i], width)
	if s.convert[i] == nil {
		return text, nil
	}
	typed, lost := s.convert[i](text)
	for row := range lost.Rows {
		switch {
		case cast.IsBlank(text.Text(row)):
		case field.Type.Kind == table.Geometry:
			s.unreadable.Add(1)
		default:
			return nil, split.block.faultf(int(split.cells[row*width+s.cells[i]].from),
				"column %q holds %.40q, which is not the %s that the .csvt file declares", field.Name, text.Text(row), field.Type)
		}
	}
	return typed, nil
}

// missing is the span of a cell that its record is too short to have.
var missing = span{-1, -1}

// rows splits the whole block, leaving width cells for each row that is not blank.
func (s *splitter) rows(width int) error {
	s.cells = s.cells[:0]
	for at := 0; at < len(s.block.data); {
		first := len(s.cells)
		next, err := s.record(at)
		if err != nil {
			return err
		}
		switch row := s.cells[first:]; {
		case s.allBlank(row):
			s.cells = s.cells[:first]
		case len(row) > width && !s.allBlank(row[width:]):
			return s.block.faultf(at, "the row has %d cells, but there are only %d columns", len(row), width).
				WithHint("quote the values that hold the delimiter, or set `delimiter` or `skip_rows` if the header was misread")
		case len(row) > width:
			s.cells = s.cells[:first+width]
		default:
			for range width - len(row) {
				s.cells = append(s.cells, missing)
			}
		}
		at = next
	}
	return nil
}

// column copies one cell of each row.
func (s *splitter) column(t table.Type, cell, width int) *table.Column {
	const short = 16
	cells := s.cells
	c := &table.Column{Type: t, Len: len(cells) / width}
	offsets, size := make([]int, c.Len+1), 0
	for row := range c.Len {
		value := cells[row*width+cell]
		if value.from < 0 {
			c.Nulls.Add(row)
		}
		size += int(value.to - value.from)
		offsets[row+1] = size
	}
	text, data := s.block.padded(), make([]byte, size+short)
	for row, at := range offsets[:c.Len] {
		switch value := cells[row*width+cell]; {
		case value.to-value.from > short:
			copy(data[at:], text[value.from:value.to])
		case value.from >= 0: // one move of fixed size, whose excess the next value overwrites
			*(*[short]byte)(data[at:]) = [short]byte(text[value.from:])
		}
	}
	c.Offsets, c.Data = offsets, data[:size]
	return c
}
