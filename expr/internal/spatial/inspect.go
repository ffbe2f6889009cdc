package spatial

import (
	"errors"
	"math"

	"github.com/gander-geo/gander/expr/fn"
	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/geos"
	"github.com/gander-geo/gander/geom/valid"
)

func inspectFuncs() []fn.Func {
	return []fn.Func{{
		Name: "ST_Area", Params: "geometry", Impl: ofShape((*geom.Shape).Area),
		Doc: "The area of polygons; 0 for points and lines.", Example: example("16.0", "ST_Area(%s)", aSquare),
	}, {
		Name: "ST_Length", Params: "geometry", Impl: ofShape((*geom.Shape).Length),
		Doc: "The length of lines; 0 for points and polygons.", Example: example("7.0", "ST_Length(%s)", aLine),
	}, {
		Name: "ST_Perimeter", Params: "geometry", Impl: ofShape((*geom.Shape).Perimeter),
		Doc: "The length of polygons' rings; 0 for points and lines.", Example: example("16.0", "ST_Perimeter(%s)", aSquare),
	}, {
		Name: "ST_X", Params: "point", Impl: ofPoint(axisX),
		Doc: "A point's x. Any other geometry is an error.", Example: example("3.0", "ST_X(%s)", aPoint),
	}, {
		Name: "ST_Y", Params: "point", Impl: ofPoint(axisY),
		Doc: "A point's y. Any other geometry is an error.", Example: example("4.0", "ST_Y(%s)", aPoint),
	}, {
		Name: "ST_Z", Params: "point", Impl: ofPoint(axisZ),
		Doc: "A point's height; NULL if it has none.", Example: example("5.0", "ST_Z(ST_StartPoint(%s))", aClimb),
	}, {
		Name: "ST_M", Params: "point", Impl: ofPoint(axisM),
		Doc: "A point's measure; NULL if it has none.", Example: example("1.0", "ST_M(ST_StartPoint(%s))", aClimb),
	}, {
		Name: "ST_XMin", Params: "geometry", Impl: extreme(axisX, -1),
		Doc: "The least x.", Example: example("0.0", "ST_XMin(%s)", aLine),
	}, {
		Name: "ST_XMax", Params: "geometry", Impl: extreme(axisX, 1),
		Doc: "The greatest x.", Example: example("4.0", "ST_XMax(%s)", aLine),
	}, {
		Name: "ST_YMin", Params: "geometry", Impl: extreme(axisY, -1),
		Doc: "The least y.", Example: example("0.0", "ST_YMin(%s)", aLine),
	}, {
		Name: "ST_YMax", Params: "geometry", Impl: extreme(axisY, 1),
		Doc: "The greatest y.", Example: example("3.0", "ST_YMax(%s)", aLine),
	}, {
		Name: "ST_ZMin", Params: "geometry", Impl: extreme(axisZ, -1),
		Doc: "The least height; NULL if there is none.", Example: example("5.0", "ST_ZMin(%s)", aClimb),
	}, {
		Name: "ST_ZMax", Params: "geometry", Impl: extreme(axisZ, 1),
		Doc: "The greatest height; NULL if there is none.", Example: example("9.0", "ST_ZMax(%s)", aClimb),
	}, {
		Name: "ST_HasZ", Params: "geometry", Impl: fn.Unary(func(g geom.WKB) bool { return g.Layout().HasZ() }),
		Doc: "Whether vertices have heights.", Example: example("true", "ST_HasZ(%s)", aClimb),
	}, {
		Name: "ST_HasM", Params: "geometry", Impl: fn.Unary(func(g geom.WKB) bool { return g.Layout().HasM() }),
		Doc: "Whether vertices have measures.", Example: example("false", "ST_HasM(%s)", aLine),
	}, {
		Name: "ST_GeometryType", Params: "geometry", Impl: fn.Unary(func(g geom.WKB) string { return g.Type().String() }),
		Doc: "The type's name, with no Z or M.", Example: example("LINESTRING", "ST_GeometryType(%s)", aClimb),
	}, {
		Name: "ST_Dimension", Params: "geometry", Impl: ofShape(dimension),
		Doc: "0 for points, 1 for lines and 2 for polygons; the highest in a collection.", Example: example("1", "ST_Dimension(%s)", aLine),
	}, {
		Name: "ST_NPoints", Aliases: []string{"ST_NumPoints"}, Params: "geometry", Impl: fn.Unary(func(g geom.WKB) int32 { return int32(g.NumPoints()) }),
		Doc: "The number of vertices, those that close rings included.", Example: example("5", "ST_NPoints(%s)", aSquare),
	}, {
		Name: "ST_NumGeometries", Aliases: []string{"ST_NGeometries"}, Params: "geometry", Impl: fn.Unary(countMembers),
		Doc: "The number of members; 1 for a single geometry, unless it is empty.", Example: example("3", "ST_NumGeometries(ST_Points(%s))", aLine),
	}, {
		Name: "ST_NumInteriorRings", Aliases: []string{"ST_NInteriorRings"}, Params: "polygon", Impl: fn.Rowwise(countHoles, fn.Geometry),
		Doc: "The number of holes; NULL unless a single polygon.", Example: example("1", "ST_NumInteriorRings(%s)", aFrame),
	}, {
		Name: "ST_IsEmpty", Params: "geometry", Impl: fn.Unary(geom.WKB.IsEmpty),
		Doc: "Whether it has no vertices.", Example: example("true", "ST_IsEmpty(ST_GeomFromText('POINT EMPTY'))"),
	}, {
		Name: "ST_IsValid", Params: "geometry", Impl: fn.Rowwise(isValid, fn.Geometry),
		Doc:     "Whether it is valid by the OGC rules.",
		Example: example("false", "ST_IsValid(ST_GeomFromText('POLYGON ((0 0, 2 2, 2 0, 0 2, 0 0))'))"),
	}, {
		Name: "ST_IsSimple", Params: "geometry", Impl: askGEOS(geos.Geom.IsSimple),
		Doc: "Whether it neither crosses nor touches itself.", Example: example("true", "ST_IsSimple(%s)", aLine),
	}, {
		Name: "ST_IsRing", Params: "geometry", Impl: askGEOS(geos.Geom.IsRing),
		Doc: "Whether it is a closed, simple line.", Example: example("true", "ST_IsRing(ST_ExteriorRing(%s))", aSquare),
	}, {
		Name: "ST_IsClosed", Params: "line", Impl: fn.Rowwise(isClosed, fn.Geometry),
		Doc: "Whether every line ends where it starts. Other geometries are an error.", Example: example("false", "ST_IsClosed(%s)", aLine),
	}, {
		Name: "ST_Azimuth", Params: "from, to", Impl: fn.Rowwise(azimuth, fn.Geometry),
		Doc:     "The bearing between two points, in radians clockwise from north; NULL if they coincide.",
		Example: example("270.0", "degrees(ST_Azimuth(%s, ST_Point(0, 4)))", aPoint),
	}}
}

// An axis finds its ordinate among those of a vertex; -1 if there is none.
type axis func(geom.Layout) int

func axisX(geom.Layout) int { return 0 }

func axisY(geom.Layout) int { return 1 }

func axisZ(l geom.Layout) int {
	if !l.HasZ() {
		return -1
	}
	return 2
}

func axisM(l geom.Layout) int {
	if !l.HasM() {
		return -1
	}
	return l.Stride() - 1
}

func ofPoint(a axis) fn.Impl {
	return fn.Rowwise(func(r *fn.Row) (float64, error) {
		if err := need(geom.TypePoint, r.Geometry(0)); err != nil {
			return 0, err
		}
		return furthest(r.Geometry(0), a, 1)
	}, fn.Geometry)
}

func extreme(a axis, sign float64) fn.Impl {
	return fn.Rowwise(func(r *fn.Row) (float64, error) { return furthest(r.Geometry(0), a, sign) }, fn.Geometry)
}

// furthest is the greatest ordinate on an axis or, with a sign of -1, the least.
func furthest(g geom.WKB, a axis, sign float64) (float64, error) {
	best, at := math.NaN(), a(g.Layout())
	g.EachRun(func(ordinates []float64, stride int) {
		for i := at; at >= 0 && i < len(ordinates); i += stride {
			if sign*ordinates[i] > sign*best || math.IsNaN(best) {
				best = ordinates[i]
			}
		}
	})
	if math.IsNaN(best) {
		return 0, fn.ErrNull
	}
	return best, nil
}

// dimension counts empty parts too, unlike [geom.Shape.Dimension].
func dimension(s *geom.Shape) int32 {
	highest := 0
	if t := s.WKB.Type(); t != geom.TypeCollection {
		highest = int(t.Multi() - geom.TypeMultiPoint)
	}
	for i := range s.Parts {
		highest = max(highest, s.Parts[i].Dimension())
	}
	return int32(highest)
}

func countMembers(g geom.WKB) (count int32) {
	if g.Type().IsSingle() && !g.IsEmpty() {
		return 1
	}
	for range g.Members {
		count++
	}
	return count
}

func countHoles(r *fn.Row) (int32, error) {
	if r.Geometry(0).Type() != geom.TypePolygon {
		return 0, fn.ErrNull
	}
	return int32(max(len(shapeOf(r).Parts[0].Paths)-1, 0)), nil
}

func isValid(r *fn.Row) (bool, error) {
	if fn.Scratch[valid.Checker](r).Plainly(r.Geometry(0)) {
		return true, nil
	}
	c := r.Worker.GEOS()
	answer := c.Read(r.Geometry(0)).IsValid()
	if err := c.Release(); errors.Is(err, geos.ErrInterrupted) {
		return false, err
	}
	return answer, nil // what GEOS cannot even read, such as an open ring, is not valid
}

func isClosed(r *fn.Row) (bool, error) {
	s := shapeOf(r)
	if !s.Is(geom.TypeLineString) {
		return false, need(geom.TypeLineString, s.WKB)
	}
	for _, part := range s.Parts {
		if len(part.Paths) == 0 || part.Paths[0].XY[0] != part.Paths[0].XY[len(part.Paths[0].XY)-1] {
			return false, nil
		}
	}
	return len(s.Parts) > 0, nil
}

func azimuth(r *fn.Row) (float64, error) {
	if err := errors.Join(need(geom.TypePoint, r.Geometry(0)), need(geom.TypePoint, r.Geometry(1))); err != nil {
		return 0, err
	}
	from, hasFrom := r.Geometry(0).AsPoint()
	to, hasTo := r.Geometry(1).AsPoint()
	if !hasFrom || !hasTo || from == to {
		return 0, fn.ErrNull
	}
	angle := math.Atan2(to.X-from.X, to.Y-from.Y)
	if angle < 0 {
		angle += 2 * math.Pi
	}
	return angle, nil
}
