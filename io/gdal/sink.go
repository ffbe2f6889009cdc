package gdal

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory/mallocator"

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
	// plan lays the file out, once all rows have been seen.
	plan(s *sink) (filePlan, error)
	// complete adds whatever GDAL did not write.
	complete(s *sink) error
}

func creator(d dialect) func(*work.Worker, format.Target) (format.Sink, error) {
	return func(_ *work.Worker, t format.Target) (format.Sink, error) {
		return &sink{dialect: d, target: t}, nil
	}
}

// sink writes one layer. A file's header depends on all of its rows, so they
// wait in a scratch file until the last has been measured.
type sink struct {
	dialect
	target  format.Target
	layer   format.Layer
	columns []column // all but the geometry
	shapes  shapeSurvey
	rows    int64
	schema  *arrow.Schema // of the scratch file
	scratch *os.File
	waiting *ipc.Writer
}

func (s *sink) Layer(_ *work.Worker, l format.Layer) (format.LayerWriter, error) {
	if s.scratch != nil {
		return nil, errors.New("the format holds only one layer")
	}
	if err := s.admit(l); err != nil {
		return nil, err
	}
	s.layer = l
	var stored table.Schema
	for i, field := range l.Schema.Fields {
		if i != l.Schema.Geometry() {
			s.columns = append(s.columns, column{Field: field, stored: storedKind(field.Type.Kind)})
			field.Type = s.columns[i].stored.Type()
		}
		stored.Fields = append(stored.Fields, table.Field{Name: field.Name, Type: field.Type})
	}
	var err error
	if s.scratch, err = scratch.Create(s.target.TempDir); err != nil {
		return nil, err
	}
	s.schema = arrowconv.ToSchema(stored)
	s.waiting = ipc.NewWriter(s.scratch, ipc.WithSchema(s.schema))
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
	return func() error {
		for i := range extents {
			l.columns[i].cover(extents[i])
		}
		if l.shapes.emptied += emptied; geometry >= 0 {
			if err := l.shapes.add(b.Columns[geometry], l.dialect); err != nil {
				return err
			}
		}
		l.rows += int64(b.Len)
		return l.waiting.Write(arrowconv.ToRecord(l.schema, b))
	}, nil
}

func (l layerWriter) Finish(*work.Worker) error { return l.waiting.Close() }

func (s *sink) Finish(w *work.Worker) error {
	plan, err := s.plan(s)
	if err != nil {
		return err
	}
	if s.shapes.emptied > 0 {
		s.warnf("%s became NULL, since the format has no other way to hold them", diag.Count(s.shapes.emptied, "empty geometry", "empty geometries"))
	}
	if _, err := s.scratch.Seek(0, 0); err != nil {
		return err
	}
	// GDAL is handed these buffers, so they must not be Go's.
	rows, err := ipc.NewReader(s.scratch, ipc.WithAllocator(mallocator.NewMallocator()))
	if err != nil {
		return err
	}
	defer rows.Release()
	report := reporter{dir: filepath.Dir(s.target.Path), warn: func(message string) { s.warnf("%s", message) }}
	err = report.call(func(c *arena) error {
		var d dataset
		defer d.close()
		names, err := d.create(c, plan)
		for i, name := range names {
			if name != s.columns[i].Name {
				s.warnf("column %q is written as %q", s.columns[i].Name, name)
			}
		}
		for err == nil && w.Context().Err() == nil && rows.Next() {
			err = d.write(plan, names, rows.RecordBatch())
		}
		return errors.Join(err, rows.Err(), w.Context().Err())
	})
	if err != nil {
		return fmt.Errorf("layer %q: %w", s.layer.Name, err)
	}
	return s.complete(s)
}

func (s *sink) warnf(message string, args ...any) {
	s.target.Warn(fmt.Sprintf("layer %q: ", s.layer.Name) + fmt.Sprintf(message, args...))
}

func (s *sink) Close() error {
	if s.scratch == nil {
		return nil
	}
	return s.scratch.Close()
}

// shapeSurvey is what a layer's geometries have been so far.
type shapeSurvey struct {
	first    geom.Type // 0 while all are NULL
	layout   geom.Layout
	mixed    bool // whether any differs from the first in type
	hasNulls bool
	emptied  int
}

func (s *shapeSurvey) add(c *table.Column, d dialect) error {
	for row := range c.Len {
		g := c.Geometry(row)
		if g.IsNull() {
			s.hasNulls = true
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
