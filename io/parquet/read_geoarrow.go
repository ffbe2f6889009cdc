package parquet

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/internal/table"
)

// coordinateLayout reports whether t is GeoArrow's layout for a type of shape:
// a struct of ordinates, in as many lists as the shape has levels.
func coordinateLayout(t table.Type, shape geom.Type) (geom.Layout, bool) {
	levels := int(shape - geom.TypePoint)
	if !shape.IsSingle() {
		levels = int(shape-geom.TypeMultiPoint) + 1
	}
	for range levels {
		if t.Kind != table.List {
			return 0, false
		}
		t = t.Item()
	}
	names := strings.Join(table.Schema{Fields: t.Fields}.Names(), " ")
	layout := slices.Index([]string{geom.XY: "x y", geom.XYZ: "x y z", geom.XYM: "x y m", geom.XYZM: "x y z m"}, names)
	return geom.Layout(layout), layout >= 0 &&
		!slices.ContainsFunc(t.Fields, func(f table.Field) bool { return f.Type.Kind != table.Float64 })
}

// toWKB converts a column that is in the layout for shape.
func toWKB(c *table.Column, shape geom.Type) *table.Column {
	var w wkbWriter
	w.layout, _ = coordinateLayout(c.Type, shape)
	vertices := c
	for vertices.Type.Kind == table.List {
		vertices = vertices.Children[0]
	}
	for _, ordinate := range vertices.Children {
		values := table.Values[float64](ordinate)
		if ordinate.Nulls != nil {
			values = slices.Clone(values)
		}
		for row := range ordinate.Nulls.Rows {
			values[row] = math.NaN()
		}
		w.ordinates = append(w.ordinates, values)
	}
	out := table.NewColumn(table.Blob.Type(), c.Len).Reserve(c.Size() + c.Size()/8 + pointHeader*c.Len)
	for row := range c.Len {
		if !c.IsNull(row) {
			out.Data = w.appendShape(out.Data, c, row, shape)
		}
		out.EndGeometry()
	}
	return out
}

type wkbWriter struct {
	layout    geom.Layout
	ordinates [][]float64
}

func (w *wkbWriter) appendShape(dst []byte, c *table.Column, row int, shape geom.Type) []byte {
	if shape == geom.TypePoint {
		return w.appendVertices(geom.AppendHeader(dst, shape, w.layout, 0), row, row+1)
	}
	from, to, inner := c.Offsets[row], c.Offsets[row+1], c.Children[0]
	dst = geom.AppendHeader(dst, shape, w.layout, to-from)
	if shape == geom.TypeLineString {
		return w.appendVertices(dst, from, to)
	}
	for i := from; i < to; i++ {
		if shape == geom.TypePolygon {
			dst = w.appendVertices(geom.AppendCount(dst, inner.Offsets[i+1]-inner.Offsets[i]), inner.Offsets[i], inner.Offsets[i+1])
		} else {
			dst = w.appendShape(dst, inner, i, shape-geom.TypeMultiPoint+geom.TypePoint)
		}
	}
	return dst
}

func (w *wkbWriter) appendVertices(dst []byte, from, to int) []byte {
	start, stride := len(dst), len(w.ordinates)
	dst = slices.Grow(dst, 8*stride*(to-from))[:start+8*stride*(to-from)]
	for first, values := range w.ordinates {
		at := start + 8*first
		for _, value := range values[from:to] {
			binary.LittleEndian.PutUint64(dst[at:at+8], math.Float64bits(value))
			at += 8 * stride
		}
	}
	return dst
}
