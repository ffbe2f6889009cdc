package overlay

import (
	"slices"

	"github.com/gander-geo/gander/geom"
)

// appendInteriorPoints appends, for each polygon of s, the middle of its widest
// stretch along a level line, unless that is within margin of an edge.
func appendInteriorPoints(dst []geom.Point, s *geom.Shape, margin float64) []geom.Point {
	var room [16]float64
	for i := range s.Parts {
		part := &s.Parts[i]
		if part.Type != geom.TypePolygon || len(part.Paths) == 0 {
			continue
		}
		// Off the middle, where regular shapes have their vertices and edges.
		box := geom.BoundsOf(part.Paths[0].XY)
		p, widest := geom.Point{Y: box.MinY + 0.4873*(box.MaxY-box.MinY)}, 0.0
		xs := crossingsAt(room[:0], part.Paths, p.Y)
		for k := 1; k < len(xs); k += 2 {
			if width := xs[k] - xs[k-1]; width > widest {
				p.X, widest = xs[k-1]+width/2, width
			}
		}
		if widest > 0 && isClearOf(part.Paths, p, margin) {
			dst = append(dst, p)
		}
	}
	return dst
}

// crossingsAt lists, in order, the x where rings cross the level y.
func crossingsAt(xs []float64, rings []geom.Path, y float64) []float64 {
	for _, ring := range rings {
		for i, b := range ring.XY[1:] {
			if a := ring.XY[i]; a.Y > y != (b.Y > y) {
				xs = append(xs, a.X+(b.X-a.X)*(y-a.Y)/(b.Y-a.Y))
			}
		}
	}
	slices.Sort(xs)
	return xs
}

func isClearOf(rings []geom.Path, p geom.Point, margin float64) bool {
	near := p.Box().Grow(margin)
	for _, ring := range rings {
		for i, b := range ring.XY[1:] {
			if s := (geom.Segment{A: ring.XY[i], B: b}); s.Box().Intersects(near) && s.DistanceToPoint(p) <= margin {
				return false
			}
		}
	}
	return true
}
