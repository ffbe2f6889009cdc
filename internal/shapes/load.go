package shapes

import (
	"bytes"
	"fmt"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/valid"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
)

// newLike starts a geometry column with room for as much as c holds.
func newLike(c *table.Column) *table.Column {
	return table.NewColumn(table.Geometry.Type(), c.Len).Reserve(c.Offsets[c.Len] - c.Offsets[0])
}

// rewrite changes every value that has bytes, unless all rows are fine as they are.
func rewrite(in *table.Column, fine func(row int) bool, change func(dst, value []byte) ([]byte, error)) (_ *table.Column, err error) {
	first := 0
	for first < in.Len && fine(first) {
		first++
	}
	if first == in.Len && in.Type.Kind == table.Geometry {
		return in, nil
	}
	out := newLike(in)
	out.AppendRows(in, 0, first)
	for row := first; row < in.Len; row++ {
		if value := in.Bytes(row); len(value) > 0 {
			if out.Data, err = change(out.Data, value); err != nil {
				return nil, &diag.RowError{Row: row, Err: err}
			}
		}
		out.EndGeometry()
	}
	return out, nil
}

// Normalize checks a column of foreign WKB, as [geom.Normalize] does. A value of
// no bytes becomes NULL.
func Normalize(in *table.Column) (*table.Column, error) {
	return rewrite(in,
		func(row int) bool { return geom.IsNormal(in.Bytes(row)) || in.IsNull(row) },
		func(dst, raw []byte) ([]byte, error) {
			dst, err := geom.Normalize(dst, raw)
			if err != nil {
				return nil, fmt.Errorf("the geometry cannot be read: %w", err)
			}
			return dst, nil
		})
}

// Flatten drops Z and M.
func Flatten(in *table.Column) *table.Column {
	out, _ := rewrite(in,
		func(row int) bool { g := in.Geometry(row); return g.IsNull() || g.Layout() == geom.XY },
		func(dst, g []byte) ([]byte, error) { return geom.AppendFlat(dst, g, geom.XY), nil })
	return out
}

// Bounds is the box around all the geometries.
func Bounds(in *table.Column) geom.Box {
	box := geom.EmptyBox()
	for row := range in.Len {
		g := in.Geometry(row)
		if p, ok := g.AsPoint(); ok {
			box = box.Extend(p.X, p.Y)
		} else {
			box = box.Union(g.Bounds())
		}
	}
	return box
}

// FromXY makes points of two DOUBLE columns; NULL unless both values are finite.
func FromXY(x, y *table.Column) *table.Column {
	const pointSize = 21
	out := table.NewColumn(table.Geometry.Type(), x.Len).Reserve(pointSize * x.Len)
	xs, ys := table.Values[float64](x), table.Values[float64](y)
	for row := range xs {
		if p := (geom.Point{X: xs[row], Y: ys[row]}); p.IsFinite() && !x.IsNull(row) && !y.IsNull(row) {
			out.Data = geom.AppendPoint(out.Data, p)
		}
		out.EndGeometry()
	}
	return out
}

// patches are new geometries for some rows, in row order.
type patches struct {
	checker valid.Checker
	rows    []int
	shapes  []geom.WKB
}

func (p *patches) repair(w *work.Worker, in *table.Column, from, to int) error {
	for row := from; row < to; row++ {
		g := in.Geometry(row)
		if p.checker.Plainly(g) {
			continue
		}
		mended, err := p.checker.Repair(w.GEOS(), nil, g)
		if err != nil {
			return diag.RowErrorf(row, "the geometry is invalid and cannot be repaired: %w", err)
		}
		if !bytes.Equal(mended, g) {
			p.rows, p.shapes = append(p.rows, row), append(p.shapes, mended)
		}
	}
	return nil
}

// Repair makes every geometry valid, as [valid.Checker.Repair] does, and counts
// those that were not.
func Repair(w *work.Worker, in *table.Column) (out *table.Column, repaired int, err error) {
	parts, err := work.Gather(w, in.Len,
		func(int) *patches { return &patches{} },
		func(w *work.Worker, p *patches, from, to int) error { return p.repair(w, in, from, to) })
	if err != nil {
		return nil, 0, err
	}
	for _, part := range parts {
		repaired += len(part.rows)
	}
	if repaired == 0 {
		return in, 0, nil
	}
	out = newLike(in)
	for _, part := range parts {
		for i, row := range part.rows {
			out.AppendRows(in, out.Len, row)
			out.AppendBytes(part.shapes[i])
		}
	}
	out.AppendRows(in, out.Len, in.Len)
	return out, repaired, nil
}
