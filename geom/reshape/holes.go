package reshape

import (
	"math"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/geos"
	"github.com/gander-geo/gander/index"
)

// FillHoles appends s without the holes that enclose less than maxArea, and
// without any parts that lie in those. Only polygons and multipolygons change.
func FillHoles(context *geos.Context, dst []byte, s *geom.Shape, maxArea float64) ([]byte, error) {
	if !s.Is(geom.TypePolygon) {
		return append(dst, s.WKB...), nil
	}
	if s.WKB.Type() == geom.TypePolygon {
		return appendFilled(dst, &s.Parts[0], maxArea), nil
	}
	absorbed, err := islands(context, s.Parts, maxArea)
	dst = geom.AppendHeader(dst, geom.TypeMultiPolygon, s.Layout, len(s.Parts)-len(absorbed))
	for i := range s.Parts {
		if !absorbed[int32(i)] {
			dst = appendFilled(dst, &s.Parts[i], maxArea)
		}
	}
	return dst, err
}

func isFilled(ring int, path geom.Path, maxArea float64) bool {
	return ring > 0 && math.Abs(geom.RingArea(path.XY)) < maxArea
}

func appendFilled(dst []byte, polygon *geom.Part, maxArea float64) []byte {
	start, rings, layout := len(dst), 0, polygon.WKB.Layout()
	dst = geom.AppendHeader(dst, geom.TypePolygon, layout, 0)
	for i, path := range polygon.Paths {
		if !isFilled(i, path, maxArea) {
			dst, rings = geom.AppendRing(dst, layout, path.Ordinates), rings+1
		}
	}
	geom.SetCount(dst[start:], rings)
	return dst
}

// islands finds the polygons that lie in a hole that is to be filled.
func islands(context *geos.Context, polygons []geom.Part, maxArea float64) (map[int32]bool, error) {
	if len(polygons) < 2 {
		return nil, nil
	}
	finder := islandFinder{polygons: polygons}
	for owner, polygon := range polygons {
		for i, path := range polygon.Paths {
			if !isFilled(i, path, maxArea) {
				continue
			}
			finder.search(context, int32(owner), path.XY)
			if err := context.Release(); err != nil {
				return nil, err
			}
		}
	}
	return finder.found, nil
}

// islandFinder indexes its polygons on first use.
type islandFinder struct {
	polygons []geom.Part
	boxes    []geom.Box
	tree     *index.Tree
	found    map[int32]bool
}

func (f *islandFinder) search(context *geos.Context, owner int32, hole []geom.Point) {
	if f.tree == nil {
		for _, polygon := range f.polygons {
			f.boxes = append(f.boxes, polygon.WKB.Bounds())
		}
		f.tree, f.found = index.Build(f.boxes), map[int32]bool{}
	}
	var lake geos.Prepared
	box := geom.BoundsOf(hole)
	f.tree.Visit(box, func(id int32) bool {
		if id == owner || !box.Covers(f.boxes[id]) || f.found[id] {
			return true
		}
		if lake.IsNil() {
			lake = context.Read(geom.AppendPolygon(nil, hole)).Prepare()
		}
		if lake.Covers(context.Read(f.polygons[id].WKB)) {
			f.found[id] = true
		}
		return true
	})
}
