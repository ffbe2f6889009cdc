package gpkg

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/crs"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/cast"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
	"github.com/gander-geo/gander/io/gpkg/internal/sqlite"
)

// fixture is one file, and the warnings that writing it gave.
type fixture struct {
	*testing.T
	path     string
	catalog  *crs.Catalog
	metadata []byte
	warnings []string
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{T: t, path: filepath.Join(t.TempDir(), "a #1?%20.gpkg"), catalog: crs.NewCatalog()}
	t.Cleanup(f.catalog.Close)
	return f
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) wantError(err error, part string) {
	f.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		f.Errorf("got error %v, want one with %q", err, part)
	}
}

func (f *fixture) want(got string, lines ...string) {
	f.Helper()
	if want := strings.Join(lines, "\n"); got != want {
		f.Errorf("got\n%.2000s\nwant\n%.2000s", got, want)
	}
}

// layer is rows to write, spelt as text.
type layer struct {
	name    string
	crs     string
	columns string   // "name TYPE|name TYPE"
	rows    []string // cells between |
}

func (f *fixture) parse(l layer) (format.Layer, *table.Batch) {
	out, b := format.Layer{Name: l.name}, &table.Batch{Len: len(l.rows)}
	var err error
	if l.crs != "" {
		out.CRS, err = f.catalog.Parse(l.crs)
		f.must(err)
	}
	for i, spelt := range strings.Split(l.columns, "|") {
		name, typeName, _ := strings.Cut(spelt, " ")
		texts := table.NewColumn(table.Text.Type(), b.Len)
		for _, row := range l.rows {
			if cell := strings.Split(row, "|")[i]; cell == "NULL" {
				texts.AppendNull()
			} else {
				texts.AppendText(cell)
			}
		}
		c := f.convert(texts, typeName)
		out.Schema, b = out.Schema.Append(table.Field{Name: name, Type: c.Type}), b.Append(c)
	}
	return out, b
}

// convert reads geometry if the type has no name.
func (f *fixture) convert(texts *table.Column, typeName string) *table.Column {
	if typeName == "" {
		shapes := table.NewColumn(table.Geometry.Type(), texts.Len)
		for row := range texts.Len {
			if !texts.IsNull(row) {
				var err error
				shapes.Data, err = geom.ParseWKT(shapes.Data, texts.Text(row))
				f.must(err)
			}
			shapes.EndGeometry()
		}
		return shapes
	}
	to, err := cast.ParseType(typeName)
	f.must(err)
	convert, err := cast.New(texts.Type, to, cast.Options{})
	f.must(err)
	c, lost := convert(texts)
	if lost.Count() > 0 {
		f.Fatalf("a value is not of type %s", typeName)
	}
	return c
}

// write adds to the file, with all the layers open at once and taking turns.
func (f *fixture) write(batchRows int, layers ...layer) error {
	return work.Run(f.Context(), 1, func(w *work.Worker) (err error) {
		sink, err := Format().Create(w, format.Target{
			Path: f.path, Keep: true, Metadata: f.metadata, Catalog: f.catalog,
			TempDir: func() (string, error) { return f.TempDir(), nil },
			Warn:    func(message string) { f.warnings = append(f.warnings, message) },
		})
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, sink.Close()) }()
		writers, batches, most := make([]format.LayerWriter, len(layers)), make([]*table.Batch, len(layers)), 0
		for i, l := range layers {
			var described format.Layer
			described, batches[i] = f.parse(l)
			if writers[i], err = sink.Layer(w, described); err != nil {
				return err
			}
			most = max(most, len(l.rows))
		}
		for from := 0; from < most; from += batchRows {
			for i, b := range batches {
				if err := writeRows(w, writers[i], b, from, min(b.Len, from+batchRows)); err != nil {
					return err
				}
			}
		}
		for _, writer := range writers {
			f.must(writer.Finish(w))
		}
		return sink.Finish(w)
	})
}

func writeRows(w *work.Worker, writer format.LayerWriter, b *table.Batch, from, to int) error {
	if from >= to {
		return nil
	}
	write, err := writer.Encode(w, b.Slice(from, to))
	if err != nil {
		return err
	}
	return write()
}

func (f *fixture) connect() *sqlite.Conn {
	db, err := sqlite.Open(f.Context(), f.path, nil)
	f.must(err)
	return db
}

// script makes the file if need be, and runs SQL on it.
func (f *fixture) script(sql string) {
	f.Helper()
	f.must(f.write(1))
	db := f.connect()
	f.must(errors.Join(db.Script(sql), db.Close()))
}

// query gives SQLite's own answer, a line for each row.
func (f *fixture) query(sql string) string {
	f.Helper()
	db := f.connect()
	rows, err := db.Query(sql)
	f.must(errors.Join(err, db.Close()))
	lines := make([]string, rows.Len())
	for row := range lines {
		cells := make([]string, rows.Width)
		for i := range cells {
			cells[i] = string(appendCell(nil, rows, *rows.At(row, i)))
		}
		lines[row] = strings.Join(cells, "|")
	}
	return strings.Join(lines, "\n")
}

// result is what a read gave.
type result struct {
	format.Info
	columns string // as in a layer
	rows    string
	chunks  []int // their numbers of rows
}

func (f *fixture) read(r format.Request, s format.Selection) (out result, err error) {
	r.Path, r.Catalog = f.path, f.catalog
	err = work.Run(f.Context(), 1, func(w *work.Worker) (err error) {
		src, err := Format().Open(w, r)
		if err != nil {
			return err
		}
		out.Info = src.Info()
		if s.Columns == nil {
			s.Columns = slices.Repeat([]bool{true}, len(out.Schema.Fields))
		}
		if s.Limits.Rows == 0 {
			s.Limits = table.DefaultLimits()
		}
		scanner, err := src.Scan(w, s)
		if err != nil {
			return err
		}
		return errors.Join(out.drain(w, scanner), scanner.Close(), src.Close())
	})
	var columns []string
	for _, field := range out.Schema.Fields {
		columns = append(columns, field.Name+" "+field.Type.String())
	}
	out.columns = strings.Join(columns, "|")
	return out, err
}

func (r *result) drain(w *work.Worker, scanner format.Scanner) error {
	var lines []string
	for {
		chunk, err := scanner.Next()
		if chunk == nil {
			r.rows = strings.Join(lines, "\n")
			return err
		}
		b, err := chunk(w)
		if err != nil {
			return err
		}
		r.chunks = append(r.chunks, b.Len)
		for row := range b.Len {
			lines = append(lines, spellRow(b, row))
		}
	}
}

func spellRow(b *table.Batch, row int) string {
	var cells []string
	for _, c := range b.Columns {
		switch {
		case c == nil:
		case c.IsNull(row):
			cells = append(cells, "NULL")
		case c.Type.Kind == table.Geometry:
			cells = append(cells, string(geom.AppendWKT(nil, c.Geometry(row))))
		default:
			cells = append(cells, string(cast.AppendISO(nil, c, row)))
		}
	}
	return strings.Join(cells, "|")
}

func (f *fixture) readLayer(name string) result {
	f.Helper()
	out, err := f.read(named(name), format.Selection{})
	f.must(err)
	return out
}

func named(layer string) format.Request { return format.Request{Options: format.Options{Layer: layer}} }
