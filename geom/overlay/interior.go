package overlay

import (
	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/planar"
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
		y, xs := box.MinY+0.4873*(box.MaxY-box.MinY), room[:0]
		for _, ring := range part.Paths {
			xs = planar.AppendCrossings(xs, ring.XY, y)
		}
		x, found := planar.MiddleOfWidest(xs)
		if p := (geom.Point{X: x, Y: y}); found && isClearOf(part.Paths, p, margin) {
			dst = append(dst, p)
		}
	}
	return dst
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
