package spatial

import (
	"fmt"

	"github.com/gander-geo/gander/expr/fn"
	"github.com/gander-geo/gander/geom"
)

func partFuncs() []fn.Func {
	return []fn.Func{{
		Name: "ST_StartPoint", Params: "line", Doc: "The first vertex; NULL unless a single line.",
		Impl:    reshaping(func(dst []byte, s *geom.Shape, _ *fn.Row) []byte { return appendVertex(dst, s, 1) }),
		Example: example("POINT (0 0)", "ST_StartPoint(%s)", aLine),
	}, {
		Name: "ST_EndPoint", Params: "line", Doc: "The last vertex; NULL unless a single line.",
		Impl:    reshaping(func(dst []byte, s *geom.Shape, _ *fn.Row) []byte { return appendVertex(dst, s, -1) }),
		Example: example("POINT (4 3)", "ST_EndPoint(%s)", aLine),
	}, {
		Name: "ST_PointN", Params: "line, n", Doc: "A vertex of a single line, from 1, or from the end if n is negative; else NULL.",
		Impl:    reshaping(func(dst []byte, s *geom.Shape, r *fn.Row) []byte { return appendVertex(dst, s, r.Int(1)) }, fn.Integer),
		Example: example("POINT (4 0)", "ST_PointN(%s, -2)", aLine),
	}, {
		Name: "ST_Points", Params: "geometry", Doc: "Every vertex, as a multipoint.", Impl: reshaping(appendVertices),
		Example: example("MULTIPOINT (0 0, 4 0, 4 3)", "ST_Points(%s)", aLine),
	}, {
		Name: "ST_ExteriorRing", Params: "polygon", Doc: "The shell, as a line; NULL unless a single polygon.", Impl: reshaping(appendShell),
		Example: example("LINESTRING (0 0, 9 0, 9 9, 0 0)", "ST_ExteriorRing(%s)", aFrame),
	}, {
		Name: "ST_InteriorRingN", Params: "polygon, n", Doc: "A hole of a single polygon, from 1, as a line; else NULL.",
		Impl:    reshaping(appendHole, fn.Integer),
		Example: example("LINESTRING (5 1, 8 1, 8 4, 5 1)", "ST_InteriorRingN(%s, 1)", aFrame),
	}, {
		Name: "ST_Multi", Params: "geometry", Doc: "A single geometry as a multi-geometry of one.", Impl: reshaping(appendMulti),
		Example: example("MULTIPOINT (3 4)", "ST_Multi(%s)", aPoint),
	}, {
		Name: "ST_CollectionExtract", Params: "geometry[, kind]", Impl: making(extract, fn.Geometry, fn.Integer),
		Doc:     "The points (kind 1), lines (2) or polygons (3); by default the highest kind there is.",
		Example: example("MULTIPOINT (3 4)", "ST_CollectionExtract(ST_Collect([%s, %s]), 1)", aPoint, aLine),
	}, {
		Name: "ST_Force2D", Params: "geometry", Doc: "Without heights and measures.",
		Impl:    reshaping(func(dst []byte, s *geom.Shape, _ *fn.Row) []byte { return geom.AppendFlat(dst, s.WKB, geom.XY) }),
		Example: example("LINESTRING (0 0, 4 0)", "ST_Force2D(%s)", aClimb),
	}, {
		Name: "ST_Translate", Params: "geometry, dx, dy", Doc: "Moved by dx and dy.",
		Impl: making(func(dst []byte, r *fn.Row) ([]byte, error) {
			dx, dy := r.Float(1), r.Float(2)
			if !isFinite(dx, dy) {
				return dst, errNotFinite
			}
			return appendMoved(dst, r.Geometry(0), func(x, y float64) (float64, float64) { return x + dx, y + dy }), nil
		}, fn.Geometry, fn.Double),
		Example: example("POINT (4 2)", "ST_Translate(%s, 1, -2)", aPoint),
	}, {
		Name: "ST_FlipCoordinates", Params: "geometry", Doc: "With x and y swapped.",
		Impl:    making(func(dst []byte, r *fn.Row) ([]byte, error) { return appendMoved(dst, r.Geometry(0), flip), nil }, fn.Geometry),
		Example: example("POINT (4 3)", "ST_FlipCoordinates(%s)", aPoint),
	}}
}

// pathsOf is the paths of a geometry, if it is of the given single type.
func pathsOf(s *geom.Shape, t geom.Type) []geom.Path {
	if s.WKB.Type() != t {
		return nil
	}
	return s.Parts[0].Paths
}

// indexOf turns a place from 1, or from the end if negative, into an index.
func indexOf(place int64, count int) (int, bool) {
	if place < 0 {
		place += int64(count) + 1
	}
	return int(place - 1), 1 <= place && place <= int64(count)
}

func appendVertex(dst []byte, s *geom.Shape, place int64) []byte {
	for _, line := range pathsOf(s, geom.TypeLineString) {
		if i, ok := indexOf(place, len(line.XY)); ok {
			dst = geom.AppendOrdinates(geom.AppendHeader(dst, geom.TypePoint, s.Layout, 0), line.Vertices(i, i+1)...)
		}
	}
	return dst
}

func appendVertices(dst []byte, s *geom.Shape, _ *fn.Row) []byte {
	dst = geom.AppendHeader(dst, geom.TypeMultiPoint, s.Layout, s.WKB.NumPoints())
	s.WKB.EachRun(func(ordinates []float64, stride int) {
		for i := 0; i < len(ordinates); i += stride {
			dst = geom.AppendOrdinates(geom.AppendHeader(dst, geom.TypePoint, s.Layout, 0), ordinates[i:i+stride]...)
		}
	})
	return dst
}

func appendShell(dst []byte, s *geom.Shape, _ *fn.Row) []byte {
	if rings := pathsOf(s, geom.TypePolygon); len(rings) > 0 {
		return geom.AppendLine(dst, s.Layout, rings[0].Ordinates)
	} else if s.WKB.Type() == geom.TypePolygon {
		return geom.AppendEmpty(dst, geom.TypeLineString, s.Layout)
	}
	return dst
}

func appendHole(dst []byte, s *geom.Shape, r *fn.Row) []byte {
	rings := pathsOf(s, geom.TypePolygon)
	if i, ok := indexOf(r.Int(1), len(rings)-1); ok {
		return geom.AppendLine(dst, s.Layout, rings[1+i].Ordinates)
	}
	return dst
}

func appendMulti(dst []byte, s *geom.Shape, _ *fn.Row) []byte {
	if t := s.WKB.Type(); t.IsSingle() {
		dst = geom.AppendHeader(dst, t.Multi(), s.Layout, 1)
	}
	return append(dst, s.WKB...)
}

func extract(dst []byte, r *fn.Row) ([]byte, error) {
	s := shapeOf(r)
	kind, own := geom.Type(s.Dimension()+1), s.WKB.Type()
	if r.Len() > 1 {
		if r.Int(1) < 1 || r.Int(1) > 3 {
			return dst, fmt.Errorf("the kind must be 1, 2 or 3, not %d", r.Int(1))
		}
		kind = geom.Type(r.Int(1))
	}
	switch {
	case kind == 0 || s.Is(kind):
		return append(dst, s.WKB...), nil
	case own.IsSingle():
		return geom.AppendEmpty(dst, kind, s.Layout), nil
	}
	start, count := len(dst), 0
	dst = geom.AppendHeader(dst, kind.Multi(), s.Layout, 0)
	for _, part := range s.Parts {
		if part.Type == kind {
			dst, count = append(dst, part.WKB...), count+1
		}
	}
	geom.SetCount(dst[start:], count)
	return dst, nil
}

func flip(x, y float64) (float64, float64) { return y, x }

func appendMoved(dst []byte, g geom.WKB, move func(x, y float64) (float64, float64)) []byte {
	dst = append(dst, g...)
	moveInPlace(dst[len(dst)-len(g):], move)
	return dst
}

func moveInPlace(g geom.WKB, move func(x, y float64) (float64, float64)) {
	g.EachRun(func(ordinates []float64, stride int) {
		for i := 0; i < len(ordinates); i += stride {
			ordinates[i], ordinates[i+1] = move(ordinates[i], ordinates[i+1])
		}
	})
}
