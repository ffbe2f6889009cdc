package spatial

import (
	"errors"

	"github.com/gander-geo/gander/expr/fn"
	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/internal/table"
)

func buildFuncs() []fn.Func {
	return []fn.Func{{
		Name: "ST_Point", Params: "x, y", Impl: making(makePoint, fn.Double),
		Doc: "A point.", Example: example("POINT (3 4)", aPoint),
	}, {
		Name: "ST_MakePoint", Params: "x, y[, z[, m]]", Impl: making(makePoint, fn.Double),
		Doc: "A point, with any height and measure.", Example: example("POINT Z (3 4 5)", "ST_MakePoint(3, 4, 5)"),
	}, {
		Name: "ST_MakeLine", Params: "points[, end]", Impl: fromGeometries(makeLine),
		Doc:     "A line through a list of points, or from one point to another. NULL and empty items are skipped.",
		Example: example("LINESTRING (0 0, 3 4)", "ST_MakeLine(ST_Point(0, 0), %s)", aPoint),
	}, {
		Name: "ST_MakePolygon", Params: "shell[, holes]", Impl: fromGeometries(makePolygon),
		Doc:     "A polygon from a closed line, and a list of closed lines as its holes.",
		Example: example("POLYGON ((0 0, 9 0, 9 9, 0 0))", "ST_MakePolygon(ST_ExteriorRing(%s))", aFrame),
	}, {
		Name: "ST_MakeEnvelope", Params: "xmin, ymin, xmax, ymax", Impl: making(makeEnvelope, fn.Double),
		Doc: "An upright rectangle.", Example: example("POLYGON ((0 0, 0 4, 4 4, 4 0, 0 0))", aSquare),
	}, {
		Name: "ST_Collect", Params: "geometries", Impl: fromGeometries(collect),
		Doc:     "A list of geometries as one multi-geometry, or a collection if their types differ. NULL and empty items are skipped.",
		Example: example("MULTIPOINT (3 4, 5 6)", "ST_Collect([%s, ST_Point(5, 6)])", aPoint),
	}}
}

func makePoint(dst []byte, r *fn.Row) ([]byte, error) {
	dst = geom.AppendHeader(dst, geom.TypePoint, [...]geom.Layout{2: geom.XY, geom.XYZ, geom.XYZM}[r.Len()], 0)
	for i := range r.Len() {
		dst = geom.AppendOrdinates(dst, r.Float(i))
	}
	return dst, nil
}

func makeEnvelope(dst []byte, r *fn.Row) ([]byte, error) {
	return appendRectangle(dst, geom.Box{MinX: r.Float(0), MinY: r.Float(1), MaxX: r.Float(2), MaxY: r.Float(3)})
}

// appendRectangle writes a box clockwise, as SQL engines do.
func appendRectangle(dst []byte, b geom.Box) ([]byte, error) {
	if !isFinite(b.MinX, b.MinY, b.MaxX, b.MaxY) {
		return dst, errNotFinite
	}
	return geom.AppendRing(geom.AppendHeader(dst, geom.TypePolygon, geom.XY, 1), geom.XY,
		[]float64{b.MinX, b.MinY, b.MinX, b.MaxY, b.MaxX, b.MaxY, b.MaxX, b.MinY, b.MinX, b.MinY}), nil
}

// fromGeometries is a function of geometries and lists of them. Build gets those
// that are not NULL or empty, with just the ordinates that they all have.
func fromGeometries(build func(dst []byte, all []geom.WKB, layout geom.Layout) ([]byte, error)) fn.Impl {
	return func(c *fn.Call) (*fn.Expr, error) {
		for i, arg := range c.Args {
			wanted := fn.Geometry.Type()
			if arg.Type.Kind == table.List {
				wanted = table.ListOf(wanted)
			}
			if err := c.WantAt(i, wanted); err != nil {
				return nil, err
			}
		}
		return c.EachRow(fn.Geometry.Type(), func(r *fn.Row, out *table.Column) error {
			all, layout := geometriesOf(r)
			data, err := build(out.Data, all, layout)
			if err == nil {
				out.Data = data
				out.EndGeometry()
			}
			return err
		}), nil
	}
}

func geometriesOf(r *fn.Row) ([]geom.WKB, geom.Layout) {
	scratch := fn.Scratch[[]geom.WKB](r)
	all, layout := (*scratch)[:0], geom.XYZM
	for arg := range r.Len() {
		column, from := r.At(arg)
		to := from + 1
		if column.Type.Kind == table.List {
			column, from, to = column.Children[0], column.Offsets[from], column.Offsets[to]
		}
		for row := from; row < to; row++ {
			if g := column.Geometry(row); !g.IsEmpty() {
				all, layout = append(all, g), layout&g.Layout()
			}
		}
	}
	for i, g := range all {
		if g.Layout() != layout {
			all[i] = geom.AppendFlat(nil, g, layout)
		}
	}
	if *scratch = all; len(all) == 0 {
		layout = geom.XY
	}
	return all, layout
}

func makeLine(dst []byte, points []geom.WKB, layout geom.Layout) ([]byte, error) {
	if len(points) == 1 {
		return dst, errors.New("a line needs two points")
	}
	dst = geom.AppendHeader(dst, geom.TypeLineString, layout, len(points))
	for _, point := range points {
		if err := need(geom.TypePoint, point); err != nil {
			return dst, err
		}
		point.EachRun(func(ordinates []float64, _ int) { dst = geom.AppendOrdinates(dst, ordinates...) })
	}
	return dst, nil
}

func makePolygon(dst []byte, rings []geom.WKB, layout geom.Layout) (_ []byte, err error) {
	const fewest = 4
	dst = geom.AppendHeader(dst, geom.TypePolygon, layout, len(rings))
	for _, ring := range rings {
		if err := need(geom.TypeLineString, ring); err != nil {
			return dst, err
		}
		ring.EachRun(func(ordinates []float64, stride int) {
			if end := ordinates[len(ordinates)-stride:]; len(ordinates) < fewest*stride || end[0] != ordinates[0] || end[1] != ordinates[1] {
				err = errors.New("a ring must be closed, and have at least four vertices")
			}
			dst = geom.AppendRing(dst, layout, ordinates)
		})
	}
	return dst, err
}

func collect(dst []byte, members []geom.WKB, layout geom.Layout) ([]byte, error) {
	kind := geom.TypeCollection
	if len(members) > 0 && members[0].Type().IsSingle() {
		kind = members[0].Type().Multi()
	}
	for _, member := range members {
		if member.Type() != members[0].Type() {
			kind = geom.TypeCollection
		}
	}
	start := len(dst)
	dst = geom.AppendHeader(dst, kind, layout, len(members))
	for _, member := range members {
		dst = append(dst, member...)
	}
	if kind == geom.TypeCollection && !geom.IsNormal(dst[start:]) {
		return dst, errors.New("the collection is nested too deeply")
	}
	return dst, nil
}
