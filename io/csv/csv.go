// Package csv reads and writes delimited text.
//
// [Format] is the way in. Reading streams: the scanner only cuts the text into
// blocks of whole records, and workers split those into columns. Every column
// is text unless a .csvt sidecar types it. A quote means something only at the
// start of a cell; elsewhere it is an ordinary character.
package csv

import (
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
	"github.com/gander-geo/gander/io/internal/charset"
)

// Format declares CSV.
func Format() format.Format {
	return format.Format{
		Name:     "csv",
		Summary:  "Delimited text. The delimiter is detected, and every column is text unless a .csvt file types it. Written as UTF-8 with commas, with the geometry as WKT.",
		Suffixes: []string{".csv", ".tsv"},
		Keys:     []string{"header_row", "delimiter", "decimal", "encoding", "skip_rows", "x_field", "y_field", "geom_field"},
		Open:     open,
		Create:   create,
	}
}

type source struct {
	file   *charset.File
	layout layout
	schema table.Schema
	text   table.Type // of cells as they are read
	warn   func(string)
	// cells gives, for each field, the cell of a record that it is read from.
	cells []int
}

func open(w *work.Worker, r format.Request) (format.Source, error) {
	file, err := charset.Find(r.Path, r.Encoding)
	if err != nil {
		return nil, err
	}
	if _, err := format.PickLayer(r.Layer, []string{file.Stem()}); err != nil {
		return nil, err
	}
	s := &source{file: file, warn: r.Warn}
	if s.layout, err = findLayout(file, r); err != nil {
		return nil, file.Locate(err)
	}
	s.text = table.Type{Kind: table.Text, DecimalComma: r.Decimal == "," || r.Decimal == "" && s.layout.delimiter == ";"}
	for i, name := range s.layout.names {
		s.schema.Fields, s.cells = append(s.schema.Fields, table.Field{Name: name, Type: s.text}), append(s.cells, i)
	}
	if err := s.applySidecar(w); err != nil {
		return nil, err
	}
	if r.Geometry != nil && *r.Geometry && r.XField == "" && r.GeomField == "" {
		wkt := s.schema.Index("WKT")
		if wkt < 0 {
			return nil, diag.Errorf("`geometry` is true, but there is no WKT column").Hintf("set `geom_field`, or `x_field` and `y_field`")
		}
		s.schema, s.cells = s.schema.Append(table.GeometryField()), append(s.cells, wkt)
	}
	return s, nil
}

func (s *source) Info() format.Info {
	return format.Info{Schema: s.schema, Rows: s.layout.rows, NumberRows: true, Layers: []string{s.file.Stem()}}
}

func (s *source) Close() error { return nil }
