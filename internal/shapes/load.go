package shapes

import (
	"bytes"
	"encoding/binary"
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

// PointSize is the size of a point in two dimensions, which ends with its x and y.
const PointSize = 21

// PlainPoints gives the bytes of a column whose every row is a normal and finite
// point in two dimensions; nil for any other. Much can be skipped for those.
func PlainPoints(c *table.Column) []byte {
	data := c.Data[c.Offsets[0]:c.Offsets[c.Len]]
	if len(data) != c.Len*PointSize {
		return nil
	}
	const infinity = 0x7ff << 52 // the bits of NaN are greater still
	at := c.Offsets[0]
	for _, end := range c.Offsets[1 : c.Len+1] {
		if at += PointSize; end != at {
			return nil
		}
	}
	for rest := data; len(rest) >= PointSize; rest = rest[PointSize:] {
		x, y := binary.LittleEndian.Uint64(rest[5:]), binary.LittleEndian.Uint64(rest[13:])
		if rest[0] != 1 || binary.LittleEndian.Uint32(rest[1:]) != uint32(geom.TypePoint) || x<<1 >= infinity<<1 || y<<1 >= infinity<<1 {
			return nil
		}
	}
	return data
}

// isNormal reports whether every value is a [geom.WKB] as it stands.
func isNormal(in *table.Column) bool {
	return PlainPoints(in) != nil || all(in, func(row int) bool { return geom.IsNormal(in.Bytes(row)) || in.IsNull(row) })
}

func all(in *table.Column, fine func(row int) bool) bool {
	for row := range in.Len {
		if !fine(row) {
			return false
		}
	}
	return true
}

// rewrite changes every value that has bytes.
func rewrite(in *table.Column, change func(dst, value []byte) ([]byte, error)) (_ *table.Column, err error) {
	out := newLike(in)
	for row := range in.Len {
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
	if in.Type.Kind == table.Geometry && isNormal(in) {
		return in, nil
	}
	return rewrite(in,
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
	if all(in, func(row int) bool { g := in.Geometry(row); return g.IsNull() || g.Layout() == geom.XY }) {
		return in
	}
	out, _ := rewrite(in, func(dst, g []byte) ([]byte, error) { return geom.AppendFlat(dst, g, geom.XY), nil })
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
	out := table.NewColumn(table.Geometry.Type(), x.Len).Reserve(PointSize * x.Len)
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
	if PlainPoints(in) != nil {
		return in, 0, nil
	}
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
