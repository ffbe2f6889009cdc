package lines

import (
	"fmt"
	"math"
	"slices"

	"github.com/gander-geo/gander/geom"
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
	faces := newGraph(x).faces()
	geom.SortByBox(faces)
	return faces, nil
}
