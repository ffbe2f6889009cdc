package xlsx

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/cast"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
	"github.com/gander-geo/gander/io/internal/heading"
)

const unnamedColumn = "Field"

// source is one sheet. Its first column is the row's number there.
type source struct {
	info format.Info
	*store
}

func open(w *work.Worker, r format.Request) (format.Source, error) {
	book, err := openWorkbook(r.Path)
	if err != nil {
		return nil, err
	}
	defer book.Close()
	sheet, layers, err := book.pickSheet(r.Layer)
	if err != nil {
		return nil, err
	}
	names, firstRow, err := book.findHeading(sheet, r)
	if err != nil {
		return nil, err
	}
	s := &source{info: format.Info{Layers: layers}, store: newStore(r, len(names))}
	uncomputed, err := book.eachRow(sheet, func(r *row) error {
		if r.number < firstRow {
			return nil
		}
		s.info.Rows++
		return s.add(w, r)
	})
	if err = errors.Join(err, s.flush()); err != nil {
		return nil, errors.Join(fmt.Errorf("sheet %q: %w", sheet.name, err), s.Close())
	}
	if uncomputed > 0 {
		r.Warn(diag.Count(uncomputed, "formula", "formulas") + " had no stored value, and became NULL; save the workbook from a spreadsheet program to compute them")
	}
	s.describe(names)
	return s, nil
}

func (s *source) describe(names []string) {
	schema := &s.info.Schema
	for i, kinds := range s.kinds {
		field := table.Field{Name: unnamedColumn + strconv.Itoa(i+1), Type: kinds.columnKind().Type()}
		if i < len(names) {
			field.Name = names[i]
		}
		schema.Fields = append(schema.Fields, field)
	}
	id := table.Field{Name: schema.FreeName(table.FeatureIDName), Type: table.Int64.Type(), Hidden: true}
	schema.Fields = slices.Insert(schema.Fields, 0, id)
}

// pickSheet also lists the sheets that are not empty.
func (b *workbook) pickSheet(wanted string) (picked sheetEntry, layers []string, err error) {
	var filled []sheetEntry
	for _, sheet := range b.sheets {
		_, err := b.eachRow(sheet, func(*row) error { return errEnough })
		if errors.Is(err, errEnough) {
			filled, layers = append(filled, sheet), append(layers, sheet.name)
		} else if err != nil {
			return picked, nil, fmt.Errorf("sheet %q: %w", sheet.name, err)
		}
	}
	if len(filled) == 0 {
		return picked, nil, errors.New("all of its sheets are empty")
	}
	at, err := format.PickLayer(wanted, layers)
	return filled[at], layers, err
}

// findHeading gives the column names, and the number from which rows are data.
func (b *workbook) findHeading(sheet sheetEntry, r format.Request) (names []string, firstRow int, err error) {
	var sample [][]string
	var numbers []int
	margin := mostColumns // empty columns on the left
	_, err = b.eachRow(sheet, func(row *row) error {
		if r.SkipRows != nil && row.number <= *r.SkipRows {
			return nil
		}
		texts := make([]string, row.cells[len(row.cells)-1].column+1)
		for _, c := range row.cells {
			texts[c.column] = string(c.appendText(nil))
		}
		margin = min(margin, slices.IndexFunc(texts, func(text string) bool { return !heading.Blank([]string{text}) }))
		if sample, numbers = append(sample, texts), append(numbers, row.number); len(sample) == heading.SampleRows {
			return errEnough
		}
		return nil
	})
	if err != nil && !errors.Is(err, errEnough) {
		return nil, 0, fmt.Errorf("sheet %q: %w", sheet.name, err)
	}
	if len(sample) == 0 {
		return nil, 0, diag.Errorf("sheet %q has nothing below the rows that `skip_rows` skips", sheet.name)
	}
	// A table that starts in column B has its titles there too.
	trimmed := make([][]string, len(sample))
	for i, texts := range sample {
		trimmed[i] = texts[margin:]
	}
	above := heading.Find(r, trimmed, unnamedColumn).Rows
	if above == 0 {
		return nil, numbers[0], nil
	}
	return heading.Find(r, sample[above-1:above], unnamedColumn).Names, numbers[above-1] + 1, nil
}

func (s *source) Info() format.Info { return s.info }

func (s *source) Scan(_ *work.Worker, selection format.Selection) (format.Scanner, error) {
	return &scanner{source: s, wanted: selection.Columns, left: s.blocks}, nil
}

type scanner struct {
	source *source
	wanted []bool
	left   []block
}

func (s *scanner) Next() (format.Chunk, error) {
	if len(s.left) == 0 {
		return nil, nil
	}
	next := s.left[0]
	s.left = s.left[1:]
	return func(*work.Worker) (*table.Batch, error) { return s.decode(next) }, nil
}

func (s *scanner) decode(at block) (*table.Batch, error) {
	b := table.NewBatch(0, make([]*table.Column, len(s.wanted))...)
	for i, field := range s.source.info.Schema.Fields {
		if s.wanted[i] {
			b.Columns[i] = table.NewColumn(field.Type, at.rows)
		}
	}
	err := s.source.eachRow(at, func(r *row) {
		appendCell(b.Columns[0], &cell{kind: kindInteger, value: int64(r.number)})
		for i := range r.cells {
			appendCell(b.Columns[1+r.cells[i].column], &r.cells[i])
		}
		b.Len++
		for _, column := range b.Columns {
			if column != nil && column.Len < b.Len {
				column.AppendNull()
			}
		}
	})
	return b, err
}

func appendCell(to *table.Column, c *cell) {
	if to == nil {
		return
	}
	switch to.Type.Kind {
	case table.Text:
		to.Data = c.appendText(to.Data)
		to.EndBytes()
	case table.Bool:
		table.Append(to, c.value != 0)
	case table.Float64:
		table.Append(to, c.float())
	case table.Date:
		table.Append(to, cast.DayOf(c.value))
	case table.Interval:
		table.Append(to, table.Span{Micros: c.value})
	default:
		table.Append(to, c.value)
	}
}

func (s *scanner) Close() error { return nil }
