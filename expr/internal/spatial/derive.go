package spatial

import (
	"errors"
	"fmt"
	"strings"

	"github.com/gander-geo/gander/expr/fn"
	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/buffer"
	"github.com/gander-geo/gander/geom/geos"
	"github.com/gander-geo/gander/geom/overlay"
	"github.com/gander-geo/gander/geom/reshape"
	"github.com/gander-geo/gander/geom/simplify"
	"github.com/gander-geo/gander/geom/work"
)

func deriveFuncs() []fn.Func {
	const aCorner = "ST_MakeEnvelope(3, 3, 5, 5)"
	const aBend = "ST_GeomFromText('LINESTRING (0 0, 5 1, 10 0)')"
	return []fn.Func{{
		Name: "ST_Centroid", Params: "geometry", Doc: "The centre of mass of the parts of highest dimension.",
		Impl:    reshaping(func(dst []byte, s *geom.Shape, _ *fn.Row) []byte { return s.AppendCentroid(dst) }),
		Example: example("POINT (2 2)", "ST_Centroid(%s)", aSquare),
	}, {
		Name: "ST_PointOnSurface", Params: "geometry", Doc: "A point that lies on it.", Impl: byGEOS(geos.Geom.PointOnSurface),
		Example: example("POINT (4 0)", "ST_PointOnSurface(%s)", aLine),
	}, {
		Name: "ST_Boundary", Params: "geometry", Doc: "The rings of polygons, or the ends of lines; NULL for a collection.", Impl: byGEOS(boundary),
		Example: example("MULTIPOINT (0 0, 4 3)", "ST_Boundary(%s)", aLine),
	}, {
		Name: "ST_BuildArea", Params: "geometry", Doc: "Polygons from closed linework; inner rings become holes.", Impl: byGEOS(geos.Geom.BuildArea),
		Example: example("36.0", "ST_Area(ST_BuildArea(ST_Boundary(%s)))", aFrame),
	}, {
		Name: "ST_ConvexHull", Params: "geometry", Doc: "The least convex shape around it.", Impl: byGEOS(geos.Geom.ConvexHull),
		Example: example("6.0", "ST_Area(ST_ConvexHull(%s))", aLine),
	}, {
		Name: "ST_ConcaveHull", Params: "geometry, ratio, allow_holes", Doc: "A shape around its vertices: tightest at ratio 0, convex at 1.",
		Impl:    making(concaveHull, fn.Geometry, fn.Double, fn.Boolean),
		Example: example("6.0", "ST_Area(ST_ConcaveHull(%s, 1, false))", aLine),
	}, {
		Name: "ST_Envelope", Params: "geometry", Doc: "The upright rectangle around it.", Impl: byGEOS(geos.Geom.Envelope),
		Example: example("12.0", "ST_Area(ST_Envelope(%s))", aLine),
	}, {
		Name: "ST_Expand", Params: "geometry, distance", Doc: "That rectangle, with every side moved outwards.",
		Impl:    making(expand, fn.Geometry, fn.Double),
		Example: example("30.0", "ST_Area(ST_Expand(%s, 1))", aLine),
	}, {
		Name: "ST_MinimumRotatedRectangle", Params: "geometry", Doc: "The rectangle of least area around it, at any angle.",
		Impl:    byGEOS(geos.Geom.MinimumRotatedRectangle),
		Example: example("12.0", "round(ST_Area(ST_MinimumRotatedRectangle(%s)))", aLine),
	}, {
		Name: "ST_Buffer", Params: "geometry, distance[, segments[, cap, join, mitre_limit]]",
		Doc: "The area within a distance, with 8 segments in a quarter circle unless told. " +
			"Cap is CAP_ROUND, CAP_FLAT or CAP_SQUARE; join is JOIN_ROUND, JOIN_MITRE or JOIN_BEVEL.",
		Impl:    making(makeBuffer, fn.Geometry, fn.Double, fn.Integer, fn.Text, fn.Text, fn.Double),
		Example: example("14.0", "round(ST_Area(ST_Buffer(%s, 1, 8, 'CAP_FLAT', 'JOIN_MITRE', 5)))", aLine),
	}, {
		Name: "ST_MakeValid", Params: "geometry", Doc: "Repaired by GEOS's linework method, which loses no vertex.", Impl: byGEOS(geos.Geom.MakeValid),
		Example: example("2.0", "ST_Area(ST_MakeValid(ST_GeomFromText('POLYGON ((0 0, 2 2, 2 0, 0 2, 0 0))')))"),
	}, {
		Name: "ST_Reverse", Params: "geometry", Doc: "With every line and ring turned around.", Impl: byGEOS(geos.Geom.Reverse),
		Example: example("LINESTRING (4 3, 4 0, 0 0)", "ST_Reverse(%s)", aLine),
	}, {
		Name: "ST_Normalize", Params: "geometry", Doc: "With parts, rings and vertices in a fixed order.", Impl: byGEOS(geos.Geom.Normalize),
		Example: example("LINESTRING (0 0, 4 0, 4 3)", "ST_Normalize(ST_Reverse(%s))", aLine),
	}, {
		Name: "ST_LineMerge", Params: "geometry", Doc: "Lines joined where exactly two ends meet.", Impl: byGEOS(geos.Geom.LineMerge),
		Example: example("LINESTRING (0 0, 1 0, 2 2)", "ST_LineMerge(ST_GeomFromText('MULTILINESTRING ((0 0, 1 0), (1 0, 2 2))'))"),
	}, {
		Name: "ST_RemoveRepeatedPoints", Params: "geometry[, tolerance]", Doc: "Without vertices that repeat, or lie that near, the one before.",
		Impl:    byGEOSWith(geos.Geom.RemoveRepeatedPoints),
		Example: example("LINESTRING (0 0, 1 1)", "ST_RemoveRepeatedPoints(ST_GeomFromText('LINESTRING (0 0, 0 0, 1 1)'))"),
	}, {
		Name: "ST_Simplify", Params: "geometry, tolerance", Doc: "Douglas-Peucker simplification, in which rings may collapse.",
		Impl:    byGEOSWith(geos.Geom.Simplify),
		Example: example("LINESTRING (0 0, 10 0)", "ST_Simplify(%s, 2)", aBend),
	}, {
		Name: "ST_SimplifyPreserveTopology", Params: "geometry, tolerance", Doc: "As the simplify step: the shape stays valid.",
		Impl:    withDistance(simplified),
		Example: example("LINESTRING (0 0, 5 1, 10 0)", "ST_SimplifyPreserveTopology(%s, 0.5)", aBend),
	}, {
		Name: "ST_ReducePrecision", Params: "geometry, grid", Doc: "As the snap_to_grid step.", Impl: withDistance(rounded),
		Example: example("POINT (5 5)", "ST_ReducePrecision(%s, 5)", aPoint),
	}, {
		Name: "ST_Intersection", Params: "a, b", Doc: "What lies in both.", Impl: overlaying((*overlay.Cutter).Intersection),
		Example: example("1.0", "ST_Area(ST_Intersection(%s, %s))", aSquare, aCorner),
	}, {
		Name: "ST_Difference", Params: "a, b", Doc: "What lies in a, but not in b.", Impl: overlaying((*overlay.Cutter).Difference),
		Example: example("15.0", "ST_Area(ST_Difference(%s, %s))", aSquare, aCorner),
	}, {
		Name: "ST_Union", Params: "a, b", Doc: "What lies in either.", Impl: overlaying((*overlay.Cutter).Union),
		Example: example("19.0", "ST_Area(ST_Union(%s, %s))", aSquare, aCorner),
	}, {
		Name: "ST_SymDifference", Params: "a, b", Doc: "What lies in just one.", Impl: overlaying(symDifference),
		Example: example("18.0", "ST_Area(ST_SymDifference(%s, %s))", aSquare, aCorner),
	}, {
		Name: "ST_ClosestPoint", Params: "a, b", Doc: "The point of a that is nearest to b; NULL if either is empty.",
		Impl:    betweenNearest(func(dst []byte, own, _ geom.Point) []byte { return geom.AppendPoint(dst, own) }, nil),
		Example: example("POINT (4 2)", "ST_ClosestPoint(%s, ST_Point(9, 2))", aLine),
	}, {
		Name: "ST_ShortestLine", Params: "a, b", Doc: "The line from a to b where they are nearest; empty if either is.",
		Impl: betweenNearest(func(dst []byte, from, to geom.Point) []byte {
			return geom.AppendLine(dst, geom.XY, []float64{from.X, from.Y, to.X, to.Y})
		}, geom.AppendEmpty(nil, geom.TypeLineString, geom.XY)),
		Example: example("LINESTRING (4 2, 9 2)", "ST_ShortestLine(%s, ST_Point(9, 2))", aLine),
	}, {
		Name: "ST_LineInterpolatePoint", Params: "line, fraction", Doc: "The point at a fraction of a single line's length.",
		Impl:    making(appendStretch, fn.Geometry, fn.Double),
		Example: example("POINT (3.5 0)", "ST_LineInterpolatePoint(%s, 0.5)", aLine),
	}, {
		Name: "ST_LineSubstring", Params: "line, start, end", Doc: "The stretch of a single line between two fractions of its length; a point if they are equal.",
		Impl:    making(appendStretch, fn.Geometry, fn.Double),
		Example: example("LINESTRING (3.5 0, 4 0, 4 3)", "ST_LineSubstring(%s, 0.5, 1)", aLine),
	}, {
		Name: "ST_LineLocatePoint", Params: "line, point", Doc: "The fraction of a single line's length at which it is nearest to a point.",
		Impl:    fn.Rowwise(locateOnLine, fn.Geometry),
		Example: example("0.5", "ST_LineLocatePoint(%s, ST_Point(3.5, -1))", aLine),
	}}
}

func boundary(g geos.Geom) geos.Geom {
	if g.Type() == geom.TypeCollection {
		return geos.Geom{}
	}
	return g.Boundary()
}

func concaveHull(dst []byte, r *fn.Row) ([]byte, error) {
	return r.Worker.GEOS().Apply(dst, r.Geometry(0), func(g geos.Geom) geos.Geom { return g.ConcaveHull(r.Float(1), r.Bool(2)) })
}

func expand(dst []byte, r *fn.Row) ([]byte, error) {
	box := r.Geometry(0).Bounds()
	if box.IsEmpty() {
		return geom.AppendEmpty(dst, geom.TypeCollection, geom.XY), nil
	}
	return appendRectangle(dst, box.Grow(r.Float(1)))
}

func makeBuffer(dst []byte, r *fn.Row) ([]byte, error) {
	const segments, capName, joinName, mitreLimit = 2, 3, 4, 5
	style := geos.DefaultBuffer()
	if r.Len() > segments {
		if style.Segments = int(r.Int(segments)); style.Segments < 1 || style.Segments > geos.MaxSegments {
			return dst, fmt.Errorf("segments must be from 1 to %d, not %d", geos.MaxSegments, style.Segments)
		}
	}
	if r.Len() > capName {
		if r.Len() <= mitreLimit {
			return dst, errors.New("cap, join and mitre_limit go together")
		}
		var isCap, isJoin bool
		style.Cap, isCap = geos.CapNamed(strings.TrimPrefix(strings.ToLower(r.Text(capName)), "cap_"))
		style.Join, isJoin = geos.JoinNamed(strings.TrimPrefix(strings.ToLower(r.Text(joinName)), "join_"))
		if style.MitreLimit = r.Float(mitreLimit); !isCap || !isJoin {
			return dst, fmt.Errorf("%q and %q are not a cap and a join, such as CAP_FLAT and JOIN_MITRE", r.Text(capName), r.Text(joinName))
		}
	}
	return fn.Scratch[buffer.Builder](r).Append(r.Worker, dst, r.Geometry(0), r.Float(1), style)
}

func simplified(dst []byte, r *fn.Row, tolerance float64) ([]byte, error) {
	return fn.Scratch[simplify.Simplifier](r).Append(r.Worker.GEOS(), dst, r.Geometry(0), tolerance)
}

func overlaying(operate func(c *overlay.Cutter, w *work.Worker, dst []byte, a, b geom.WKB) ([]byte, error)) fn.Impl {
	return making(func(dst []byte, r *fn.Row) ([]byte, error) {
		return operate(fn.Scratch[overlay.Cutter](r), r.Worker, dst, r.Geometry(0), r.Geometry(1))
	}, fn.Geometry)
}

func symDifference(c *overlay.Cutter, w *work.Worker, dst []byte, a, b geom.WKB) ([]byte, error) {
	onlyA, errA := c.Difference(w, nil, a, b)
	onlyB, errB := c.Difference(w, nil, b, a)
	if err := errors.Join(errA, errB); err != nil {
		return dst, err
	}
	if geom.WKB(onlyA).IsEmpty() && geom.WKB(onlyB).IsEmpty() {
		return append(dst, onlyA...), nil
	}
	return c.Union(w, dst, onlyA, onlyB)
}

func betweenNearest(write func(dst []byte, own, other geom.Point) []byte, ifEmpty []byte) fn.Impl {
	return making(func(dst []byte, r *fn.Row) ([]byte, error) {
		c := r.Worker.GEOS()
		if own, other, found := c.Read(r.Geometry(0)).NearestPoints(c.Read(r.Geometry(1))); found {
			dst = write(dst, own, other)
		} else {
			dst = append(dst, ifEmpty...)
		}
		return dst, c.Release()
	}, fn.Geometry)
}

func fraction(r *fn.Row, arg int) float64 { return min(max(r.Float(arg), 0), 1) }

// appendStretch writes a line from its first fraction to its last: a point if
// they are equal, and an empty line if they are out of order.
func appendStretch(dst []byte, r *fn.Row) ([]byte, error) {
	if err := need(geom.TypeLineString, r.Geometry(0)); err != nil {
		return dst, err
	}
	s, from, to := shapeOf(r), fraction(r, 1), fraction(r, r.Len()-1)
	switch {
	case !isFinite(from, to):
		return dst, errors.New("a fraction is not a number")
	case from == to && s.Dimension() < 0:
		return geom.AppendEmpty(dst, geom.TypePoint, s.Layout), nil
	case from > to || s.Dimension() < 0:
		return geom.AppendEmpty(dst, geom.TypeLineString, s.Layout), nil
	}
	line := s.Parts[0].Paths[0]
	if from == to {
		return line.AppendVertex(geom.AppendHeader(dst, geom.TypePoint, s.Layout, 0), line.AtFraction(from)), nil
	}
	start, end := line.AtFraction(from), line.AtFraction(to)
	if start == end { // the line has no length
		start, end = line.Ends()
	}
	return geom.AppendStretch(dst, s.Layout, line, start, end), nil
}

func locateOnLine(r *fn.Row) (float64, error) {
	line, point := r.Geometry(0), r.Geometry(1)
	if err := errors.Join(need(geom.TypeLineString, line), need(geom.TypePoint, point)); err != nil {
		return 0, err
	}
	if line.IsEmpty() || point.IsEmpty() {
		return 0, fn.ErrNull
	}
	c := r.Worker.GEOS()
	at := c.Read(line).ProjectFraction(c.Read(point))
	return at, c.Release()
}

func rounded(dst []byte, r *fn.Row, size float64) ([]byte, error) {
	return fn.Scratch[reshape.Rounder](r).Append(r.Worker.GEOS(), dst, r.Geometry(0), size)
}
