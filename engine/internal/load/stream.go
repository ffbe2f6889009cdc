package load

import (
	"fmt"
	"sync/atomic"

	"github.com/gander-geo/gander/engine/internal/stream"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/cast"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
)

// Stream scans the source afresh. The caller fills in the stage's Explain and
// Counts; explain also gets the reader's own errors.
func (s *Source) Stream(stage stream.Stage, warn func(message string)) stream.Stream {
	l := &loading{Source: s, rows: s.share.before, shapes: shapeLoading{Source: s}}
	stage.Process = l.process
	stage.End = func(*work.Worker) error { return l.shapes.end(warn) }
	rows := stream.Scan(func(w *work.Worker, limits table.Limits) (format.Scanner, error) {
		explain := func(err error) error {
			if err == nil {
				return nil
			}
			return stage.Explained(fmt.Errorf("%s: %w", s.name, err), nil)
		}
		scanner, err := s.data.Scan(w, format.Selection{Columns: s.selection(), Box: s.box, Limits: limits, Pieces: s.share.pieces})
		return explainedScanner{scanner, explain}, explain(err)
	}).Through(&stage)
	if s.share.rows != nil {
		return rows.While(func() bool { return !l.pastShare.Load() })
	}
	return rows
}

func (s *Source) needsShapes() bool {
	return s.shapeFrom != nil && (s.box != nil || s.Used[len(s.columns)])
}

func (s *Source) needsNumbers() bool {
	return s.numbered && (len(s.columns) == 0 || s.columns[0] != 0 || s.Used[0] || s.casts[0] != nil)
}

// selection says which of the reader's columns are needed.
func (s *Source) selection() []bool {
	needed := make([]bool, len(s.read.Fields))
	for i, column := range s.columns {
		needed[column] = s.Used[i] || s.casts[i] != nil // a misfit is an error, used or not
	}
	for _, column := range s.shapeFrom {
		needed[column] = s.needsShapes()
	}
	if s.numbered {
		return needed[1:]
	}
	return needed
}

type explainedScanner struct {
	format.Scanner
	explain func(error) error
}

func (s explainedScanner) Next() (format.Chunk, error) {
	chunk, err := s.Scanner.Next()
	if chunk == nil {
		return nil, s.explain(err)
	}
	return func(w *work.Worker) (*table.Batch, error) {
		b, err := chunk(w)
		return b, s.explain(err)
	}, nil
}

// loading is one scan under way.
type loading struct {
	*Source
	rows      int // read so far
	shapes    shapeLoading
	pastShare atomic.Bool
}

func (l *loading) process(t *stream.Task, read *table.Batch) error {
	// The batch is this stage's own, and errors here should know their rows too.
	err := t.InOrder(func() error {
		read.Origin = table.Origin{Source: l.keys.ID, First: l.rows}
		l.rows += read.Len
		return nil
	})
	if err != nil {
		return err
	}
	if l.share.rows != nil {
		if *read = *l.ownRows(read); read.Len == 0 {
			return nil
		}
	}
	if l.numbered {
		read = read.WithColumns(l.rowNumbers(read)).Append(read.Columns...)
	}
	out := read.Select(l.columns)
	for i := range out.Columns {
		if out.Columns[i], err = l.loadColumn(i, out.Columns[i]); err != nil {
			return err
		}
	}
	switch {
	case l.needsShapes():
		if out, err = l.shapes.add(t, read, out); err != nil {
			return err
		}
	case l.shapeFrom != nil:
		out = out.Append(nil)
	}
	return t.Emit(out)
}

func (l *loading) rowNumbers(b *table.Batch) *table.Column {
	if !l.needsNumbers() {
		return nil
	}
	numbers := make([]int64, b.Len)
	for row := range numbers {
		numbers[row] = int64(b.Origin.Number(row))
	}
	return table.FromValues(table.Int64.Type(), numbers, nil)
}

func (l *loading) loadColumn(i int, column *table.Column) (*table.Column, error) {
	if convert := l.casts[i]; convert != nil {
		converted, lost := convert(column)
		for row := range lost.Rows {
			if !isBlank(column, row) {
				field, text := l.Schema.Fields[i], cast.AppendText(nil, column, row)
				return nil, diag.RowErrorf(row, "%s: column %q holds %.100q, which is not of type %s", l.name, field.Name, text, field.Type)
			}
		}
		column = converted
	}
	if !l.Used[i] {
		return nil, nil
	}
	return column, nil
}

func isBlank(column *table.Column, row int) bool {
	return column.IsNull(row) || column.Type.Kind == table.Text && cast.IsBlank(column.Text(row))
}
