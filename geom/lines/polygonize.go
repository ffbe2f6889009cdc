package lines

import (
	"fmt"
	"math"
	"slices"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/planar"
	"github.com/gander-geo/gander/geom/work"
)

// MaxCoordinate is the greatest size of a coordinate that [Polygonize] takes. Beyond
// it, rounding is too coarse for noding to settle.
const MaxCoordinate = 1e12

var errOutOfRange = fmt.Errorf("coordinates must be numbers between %g and %g", -MaxCoordinate, MaxCoordinate)

// Polygonize cuts the lines and rings of shapes wherever they meet, and gives the
// faces that they enclose as valid polygons without Z and M, in box order. A ring
// inside a face is both a hole in it and a face of its own. Lines that differ only
// by rounding count as one.
func Polygonize(w *work.Worker, shapes []geom.WKB) ([]geom.WKB, error) {
	paths, err := pathsOf(w, shapes, func(s *geom.Shape) bool { return s.Dimension() > 0 })
	if err != nil {
		return nil, err
	}
	paths = slices.DeleteFunc(paths, func(p path) bool { return len(p.points) < 2 })
	for _, p := range paths {
		for _, v := range p.points {
			if !(math.Abs(v.X) <= MaxCoordinate && math.Abs(v.Y) <= MaxCoordinate) {
				return nil, fmt.Errorf("%w, but row %d has the vertex (%g %g); filter it out first", errOutOfRange, p.feature+1, v.X, v.Y)
			}
		}
	}
	x, err := node(w, paths)
	if err != nil {
		return nil, err
	}
	faces := polygonsOf(graphOf(x))
	geom.SortByBox(faces)
	return faces, nil
}

// graphOf links the paths of x, which are noded.
func graphOf(x *Index) *planar.Graph {
	count := 0
	for _, p := range x.paths {
		count += len(p.points)
	}
	var vertices planar.PointSet
	vertices.Reset(count)
	paths := make([]int32, 0, count+len(x.paths))
	for _, id := range x.mapOrder() {
		for _, p := range x.paths[id].points {
			vertex, _ := vertices.Add(p)
			paths = append(paths, vertex)
		}
		paths = append(paths, planar.None)
	}
	return planar.NewGraph(vertices.Points, paths)
}

// polygonsOf writes the faces of g, with shells anticlockwise.
func polygonsOf(g *planar.Graph) []geom.WKB {
	var data []byte
	var ring []geom.Point
	appendRing := func(l planar.Loop) {
		ring = g.AppendRing(ring[:0], l)
		slices.Reverse(ring)
		data = geom.AppendRing(data, geom.XY, geom.Ordinates(ring))
	}
	faces, _ := g.Faces()
	polygons := make([]geom.WKB, len(faces))
	for i, face := range faces {
		data = geom.AppendHeader(data[:0], geom.TypePolygon, geom.XY, 1+len(face.Holes))
		appendRing(face.Shell)
		for _, hole := range face.Holes {
			appendRing(hole)
		}
		polygons[i] = slices.Clone(data)
	}
	return polygons
}
