package geom

import (
	"cmp"
	"math"

	"github.com/gander-geo/gander/index"
)

// Point is a position in the plane.
type Point struct{ X, Y float64 }

// isEmpty reports whether p is WKB's spelling of POINT EMPTY.
func (p Point) isEmpty() bool { return math.IsNaN(p.X) && math.IsNaN(p.Y) }

// Box is the box that holds only p.
func (p Point) Box() Box { return Box{MinX: p.X, MinY: p.Y, MaxX: p.X, MaxY: p.Y} }

// Box is an upright rectangle.
type Box = index.Box

// EmptyBox is the box that holds nothing.
func EmptyBox() Box { return index.EmptyBox() }

// BoxesMeet is [index.Box.Intersects] for finite boxes, without the branches that
// the segments of winding lines would mispredict.
func BoxesMeet(a, b *Box) bool {
	gaps := math.Float64bits(b.MaxX-a.MinX+0) | math.Float64bits(a.MaxX-b.MinX+0) |
		math.Float64bits(b.MaxY-a.MinY+0) | math.Float64bits(a.MaxY-b.MinY+0) // adding 0 clears the sign of -0
	return gaps>>63 == 0
}

// BoundsOf is the box around points.
func BoundsOf(points []Point) Box {
	// The bits of doubles of one sign are in order too, and integers compare without a branch.
	var minX, minY, maxX, maxY uint64 = math.MaxUint64, math.MaxUint64, 0, 0
	for i := range points {
		x, y := math.Float64bits(points[i].X), math.Float64bits(points[i].Y)
		minX, minY, maxX, maxY = min(minX, x), min(minY, y), max(maxX, x), max(maxY, y)
	}
	x0, y0, x1, y1 := math.Float64frombits(minX), math.Float64frombits(minY), math.Float64frombits(maxX), math.Float64frombits(maxY)
	if ((minX^maxX)|(minY^maxY))>>63 == 0 && !math.IsNaN(x1+y1) {
		if x0 > x1 {
			x0, x1 = x1, x0
		}
		if y0 > y1 {
			y0, y1 = y1, y0
		}
		return Box{MinX: x0, MinY: y0, MaxX: x1, MaxY: y1}
	}
	box := EmptyBox()
	for _, p := range points {
		box = box.Extend(p.X, p.Y)
	}
	return box
}

// IsFinite reports whether v is neither NaN nor infinite.
func IsFinite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }

// IsFinite reports whether both coordinates are finite.
func (p Point) IsFinite() bool { return IsFinite(p.X) && IsFinite(p.Y) }

// Before orders points by x, then y. Along any line that is an order of position.
func (p Point) Before(q Point) bool { return p.X < q.X || p.X == q.X && p.Y < q.Y }

// Compare is the order of [Point.Before], for sorting.
func (p Point) Compare(q Point) int { return cmp.Or(cmp.Compare(p.X, q.X), cmp.Compare(p.Y, q.Y)) }

// Distance is the distance between two points.
func (p Point) Distance(q Point) float64 {
	dx, dy := p.X-q.X, p.Y-q.Y
	return math.Sqrt(float64(dx*dx) + float64(dy*dy))
}
