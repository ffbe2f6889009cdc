package load

import (
	"fmt"
	"sync/atomic"

	"github.com/gander-geo/gander/engine/internal/stream"
	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/shapes"
	"github.com/gander-geo/gander/internal/table"
)

// shapeLoading is the geometry's part in one scan.
type shapeLoading struct {
	*Source
	unreadable, repaired atomic.Int64
	// Whether coordinates with no CRS were seen within, and beyond, lon/lat range.
	sawDegrees, sawOther atomic.Bool
}

// add appends to out the geometry of the rows read, and drops those outside the bbox.
func (l *shapeLoading) add(t *stream.Task, read, out *table.Batch) (*table.Batch, error) {
	column, err := l.extract(read)
	if err != nil {
		return nil, l.named(err)
	}
	var kept []int32
	if l.box != nil {
		if kept, err = l.inBox(t, column); err != nil {
			return nil, l.named(err)
		}
		t.Drop(out.Len - len(kept))
		out, column = out.Take(kept), column.Take(kept)
	}
	if column, err = l.prepare(t, column); err != nil && kept != nil {
		err = diag.InRows(err, kept)
	}
	return out.Append(column), l.named(err)
}

func (l *shapeLoading) named(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", l.name, err)
}

func (l *shapeLoading) extract(read *table.Batch) (*table.Column, error) {
	column := read.Columns[l.shapeFrom[0]]
	switch {
	case l.toXY != nil:
		return l.extractPoints(column, read.Columns[l.shapeFrom[1]]), nil
	case column.Type.Kind == table.Geometry:
		return shapes.Normalize(column)
	case column.Type.Kind == table.Null:
		return table.NullColumn(table.Geometry.Type(), column.Len), nil
	}
	parsed, unreadable := shapes.Parse(column)
	l.unreadable.Add(int64(unreadable))
	return parsed, nil
}

func (l *shapeLoading) extractPoints(xs, ys *table.Column) *table.Column {
	x, _ := l.toXY[0](xs)
	y, _ := l.toXY[1](ys)
	points := shapes.FromXY(x, y)
	for row := range points.Nulls.Rows {
		if !isBlank(xs, row) && !isBlank(ys, row) {
			l.unreadable.Add(1)
		}
	}
	return points
}

func (l *shapeLoading) inBox(t *stream.Task, column *table.Column) ([]int32, error) {
	rows, outline := []int32{}, geom.AppendBox(nil, *l.box)
	for row := range column.Len {
		g := column.Geometry(row)
		bounds := g.Bounds()
		if bounds.IsEmpty() || !l.box.Intersects(bounds) {
			continue
		}
		if !l.box.Covers(bounds) {
			c := t.GEOS()
			meets := c.Read(outline).Intersects(c.Read(g))
			// A shape too broken to test is kept, for repair to deal with.
			if c.Release() == nil && !meets {
				continue
			}
		}
		rows = append(rows, int32(row))
	}
	return rows, t.Context().Err()
}

func (l *shapeLoading) prepare(t *stream.Task, column *table.Column) (*table.Column, error) {
	if err := l.checkRange(column); err != nil {
		return nil, err
	}
	column, err := shapes.Reproject(column, l.Transformer)
	if err != nil {
		return nil, err
	}
	if l.keys.Force2D {
		column = shapes.Flatten(column)
	}
	if l.keys.MakeValid != nil && !*l.keys.MakeValid {
		return column, nil
	}
	column, repaired, err := shapes.Repair(t.Worker, column)
	l.repaired.Add(int64(repaired))
	return column, err
}

// checkRange catches coordinates that cannot be in the units of their CRS.
func (l *shapeLoading) checkRange(column *table.Column) error {
	lonLat := geom.Box{MinX: -180, MinY: -90, MaxX: 180, MaxY: 90}
	allowed := geom.Box{MinX: -360, MinY: -90.001, MaxX: 360, MaxY: 90.001}
	switch {
	case l.CRS == nil:
	case l.CRS.IsGeographic() && !allowed.Covers(shapes.Bounds(column)):
		for row := range column.Len {
			if box := column.Geometry(row).Bounds(); !allowed.Covers(box) {
				return &diag.RowError{Row: row, Err: diag.Errorf("coordinates such as %v %v are not degrees, as %s needs", box.MaxX, box.MaxY, l.CRS).
					Hintf("set the source's `crs` to the CRS that they are in; x is always east")}
			}
		}
	case !l.CRS.IsGeographic() && l.Assumed && !l.sawOther.Load():
		if bounds := shapes.Bounds(column); !lonLat.Covers(bounds) {
			l.sawOther.Store(true)
		} else if !bounds.IsEmpty() {
			l.sawDegrees.Store(true)
		}
	}
	return nil
}

func (l *shapeLoading) end(warn func(message string)) error {
	if l.sawDegrees.Load() && !l.sawOther.Load() {
		return diag.Errorf("%s states no CRS, and its coordinates look like degrees rather than those of %s", l.name, l.CRS).
			Hintf("set the source's `crs`: EPSG:4326 for longitude and latitude")
	}
	if n := l.unreadable.Load(); n > 0 {
		warn(fmt.Sprintf("%s could not be read, and became NULL", diag.Count(int(n), "geometry", "geometries")))
	}
	if n := l.repaired.Load(); n > 0 {
		warn(fmt.Sprintf("repaired %s", diag.Count(int(n), "invalid geometry", "invalid geometries")))
	}
	return nil
}
