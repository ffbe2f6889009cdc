package lines

import (
	"errors"
	"slices"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/work"
)

var errNotFinite = errors.New("a coordinate is NaN or infinite; filter such rows out first")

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
		if slices.ContainsFunc(p.points, func(v geom.Point) bool { return !v.IsFinite() }) {
			return nil, errNotFinite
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
