package planar

import (
	"slices"

	"github.com/gander-geo/gander/geom"
)

// AppendCrossings appends each x where a ring crosses the level y, rounded as in GEOS.
func AppendCrossings(xs []float64, ring []geom.Point, y float64) []float64 {
	for i, b := range ring[1:] {
		if a := ring[i]; (a.Y > y) != (b.Y > y) {
			xs = append(xs, a.X+(y-a.Y)/((b.Y-a.Y)/(b.X-a.X)))
		}
	}
	return xs
}

// MiddleOfWidest sorts the crossings of all the rings of a polygon, and gives the
// middle of the widest stretch between them that is inside it.
func MiddleOfWidest(xs []float64) (x float64, found bool) {
	slices.Sort(xs)
	widest := 0.0
	for i := 1; i < len(xs); i += 2 {
		if width := xs[i] - xs[i-1]; width > widest {
			x, widest = (xs[i-1]+xs[i])/2, width
		}
	}
	return x, widest > 0
}
