package gdal

import (
	"errors"
	"fmt"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/arrowconv"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/scratch"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
)

// dialect is what differs between the formats that are written.
type dialect interface {
	// admit refuses a layer that the format cannot hold, whatever its rows.
	admit(l format.Layer) error
	// measure notes what a column's field needs, and refuses values that none can hold.
	measure(c *table.Column, from table.Kind) (extent, error)
	// mixes reports whether geometries of two types can share a file.
	mixes(a, b geom.Type) bool
	// keep sets a batch of stored columns aside, on many workers at once. The
	// function that it returns is called in row order.
	keep(s *sink, b *table.Batch) (func(), error)
	// finish writes the file, once all rows have been seen.
	finish(w *work.Worker, s *sink) error
}

// sink writes one layer. A file's header depends on all of its rows, so they
// wait in a scratch file until the last has been measured.
type sink struct {
	dialect
	reporter
	target  format.Target
	layer   format.Layer
	stored  table.Schema  // the columns as GDAL is given them
	schema  *arrow.Schema // the same
	waiting scratch.File
	renamed sync.Once

	// These change with each write:
	columns []column // all but the geometry
	shapes  shapeSurvey
}

func newSink(d dialect, t format.Target) (format.Sink, error) {
	if err := start(); err != nil {
		return nil, err
	}
	s := &sink{dialect: d, target: t, waiting: scratch.File{Dir: t.TempDir}}
	s.warn = func(message string) { s.warnf("%s", message) }
	return s, nil
}

func (s *sink) Layer(_ *work.Worker, l format.Layer) (format.LayerWriter, error) {
	if s.schema != nil {
		return nil, errors.New("the format holds only one layer")
	}
	if err := s.admit(l); err != nil {
		return nil, err
	}
	s.layer = l
	for i, field := range l.Schema.Fields {
		if i != l.Schema.Geometry() {
			s.columns = append(s.columns, column{Field: field, stored: storedKind(field.Type.Kind)})
			field.Type = s.columns[i].stored.Type()
		}
		s.stored.Fields = append(s.stored.Fields, table.Field{Name: field.Name, Type: field.Type})
	}
	s.schema = arrowconv.ToSchema(s.stored)
	return layerWriter{s}, nil
}

type layerWriter struct{ *sink }

func (l layerWriter) Encode(_ *work.Worker, b *table.Batch) (func() error, error) {
	b = b.Append()
	extents := make([]extent, len(l.columns))
	for i := range l.columns {
		c := &l.columns[i]
		var err error
		if b.Columns[i], err = store(b.Columns[i], c.stored); err == nil {
			extents[i], err = l.measure(b.Columns[i], c.Type.Kind)
		}
		if err != nil {
			return nil, fmt.Errorf("column %q: %w", c.Name, err)
		}
	}
	geometry, emptied := l.layer.Schema.Geometry(), 0
	if geometry >= 0 {
		b.Columns[geometry], emptied = withoutEmpties(b.Columns[geometry])
	}
	kept, err := l.keep(l.sink, b)
	return func() error {
		for i := range extents {
			l.columns[i].cover(extents[i])
		}
		if l.shapes.emptied += emptied; geometry >= 0 {
			if err := l.shapes.add(b.Columns[geometry], l.dialect); err != nil {
				return err
			}
		}
		kept()
		return nil
	}, err
}

func (layerWriter) Finish(*work.Worker) error { return nil }

func (s *sink) Finish(w *work.Worker) error {
	if s.shapes.emptied > 0 {
		s.warnf("%s became NULL, since the format has no other way to hold them", diag.Count(s.shapes.emptied, "empty geometry", "empty geometries"))
	}
	if err := s.finish(w, s); err != nil {
		return fmt.Errorf("layer %q: %w", s.layer.Name, err)
	}
	return nil
}

// writeFile has GDAL make a file of some rows, which may be nil.
func (s *sink) writeFile(plan filePlan, path string, rows *table.Batch) error {
	return s.call(func(c *arena) error {
		var d dataset
		defer d.close()
		names, err := d.create(c, path, plan)
		s.renamed.Do(func() {
			for i, name := range names {
				if given := s.stored.Fields[i].Name; name != given {
					s.warnf("column %q is written as %q", given, name)
				}
			}
		})
		if err != nil || rows == nil {
			return err
		}
		return d.write(plan, names, s.schema, rows)
	})
}

func (s *sink) warnf(message string, args ...any) {
	s.target.Warn(fmt.Sprintf("layer %q: ", s.layer.Name) + fmt.Sprintf(message, args...))
}

func (s *sink) Close() error { return s.waiting.Close() }

// shapeSurvey is what a layer's geometries have been so far.
type shapeSurvey struct {
	first   geom.Type // 0 while all are NULL
	layout  geom.Layout
	mixed   bool // whether any differs from the first in type
	emptied int
}

func (s *shapeSurvey) add(c *table.Column, d dialect) error {
	for row := range c.Len {
		g := c.Geometry(row)
		if g.IsNull() {
			continue
		}
		if s.first == 0 {
			s.first, s.layout = g.Type(), g.Layout()
		}
		var problem *diag.Diagnostic
		switch {
		case g.Type() == geom.TypeCollection && !d.mixes(g.Type(), g.Type()):
			problem = diag.Errorf("the format cannot hold a %s", g.Type()).Hintf("explode it first, or write a GeoPackage")
		case !d.mixes(s.first, g.Type()):
			problem = diag.Errorf("the format cannot hold a %s in one file with a %s", g.Type(), s.first).
				Hintf("write a layer for each type, with a `filter` on ST_Dimension(geom), or write a GeoPackage")
		case g.Layout() != s.layout:
			names := [...]string{"XY", "XYZ", "XYM", "XYZM"}
			problem = diag.Errorf("the format cannot hold %s coordinates in one file with %s", names[g.Layout()], names[s.layout]).
				Hintf("set `force_2d` on the sources, or write a GeoPackage")
		default:
			s.mixed = s.mixed || g.Type() != s.first
			continue
		}
		return &diag.RowError{Row: row, Err: problem}
	}
	return nil
}

// withoutEmpties makes empty geometries NULL, and counts them.
func withoutEmpties(c *table.Column) (*table.Column, int) {
	rows, count := table.Sequence(c.Len), 0
	for row := range rows {
		if g := c.Geometry(row); !g.IsNull() && g.IsEmpty() {
			rows[row] = table.NoRow
			count++
		}
	}
	if count == 0 {
		return c, 0
	}
	return c.Take(rows), count
}
