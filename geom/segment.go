package geom

import (
	"math"
)

// Segment is the straight line from A to B, ends included. They may coincide.
type Segment struct{ A, B Point }

// Meeting is how two segments meet.
type Meeting uint8

// The ways to meet.
const (
	Apart   Meeting = iota // no point in common
	Cross                  // one point, which is an end of neither
	Touch                  // one point, which is an end of at least one
	Overlap                // a stretch of some length
)

// Box is the box around s.
func (s Segment) Box() Box {
	box := Box{MinX: s.A.X, MinY: s.A.Y, MaxX: s.B.X, MaxY: s.B.Y}
	if box.MinX > box.MaxX {
		box.MinX, box.MaxX = box.MaxX, box.MinX
	}
	if box.MinY > box.MaxY {
		box.MinY, box.MaxY = box.MaxY, box.MinY
	}
	return box
}

// Sorted is s running so that B is not [Point.Before] A.
func (s Segment) Sorted() Segment {
	if s.B.Before(s.A) {
		return Segment{s.B, s.A}
	}
	return s
}

// Covers reports, exactly, whether p lies on s.
func (s Segment) Covers(p Point) bool { return s.Box().Covers(p.Box()) && Orient(s.A, s.B, p) == 0 }

// Meet says, exactly, how s and o meet.
func (s Segment) Meet(o Segment) Meeting {
	if !s.Box().Intersects(o.Box()) {
		return Apart
	}
	oa, ob := Orient(s.A, s.B, o.A), Orient(s.A, s.B, o.B)
	if oa*ob > 0 {
		return Apart
	}
	sa, sb := Orient(o.A, o.B, s.A), Orient(o.A, o.B, s.B)
	switch {
	case sa*sb > 0:
		return Apart
	case oa*ob*sa*sb != 0:
		return Cross
	case oa|ob|sa|sb == 0:
		if shared := s.SharedStretch(o); shared.A != shared.B {
			return Overlap
		}
	}
	return Touch
}

// SharedStretch is the common part, [Segment.Sorted], of segments that [Overlap].
func (s Segment) SharedStretch(o Segment) Segment {
	s, o = s.Sorted(), o.Sorted()
	if s.A.Before(o.A) {
		s.A = o.A
	}
	if o.B.Before(s.B) {
		s.B = o.B
	}
	return s
}

// TouchPoint is the common point of segments that [Touch].
func (s Segment) TouchPoint(o Segment) Point {
	switch {
	case o.Covers(s.A):
		return s.A
	case o.Covers(s.B):
		return s.B
	case s.Covers(o.A):
		return o.A
	}
	return o.B
}

// Crossing is the common point of segments that [Cross]. It has the same bits
// whichever comes first and whichever way they run, lies in the boxes of both,
// and is off by a few roundings of the shorter one's coordinates at any angle.
func (s Segment) Crossing(o Segment) Point {
	s, o = s.Sorted(), o.Sorted()
	if ls, lo := s.A.Distance(s.B), o.A.Distance(o.B); lo < ls || lo == ls && (o.A.Before(s.A) || o.A == s.A && o.B.Before(s.B)) {
		s, o = o, s
	}
	// The ends of s lie on opposite sides of o, so nothing cancels in the sum.
	near, far := math.Abs(determinant(o.A, o.B, s.A)), math.Abs(determinant(o.A, o.B, s.B))
	if far < near {
		s, near, far = Segment{s.B, s.A}, far, near
	}
	p := Point{s.A.X + (s.B.X-s.A.X)*near/(near+far), s.A.Y + (s.B.Y-s.A.Y)*near/(near+far)}
	return o.clamp(s.clamp(p))
}

// clamp moves p into the box of s. NaN, from an overflow, goes to its corner.
func (s Segment) clamp(p Point) Point {
	box := s.Box()
	if !(p.X >= box.MinX) {
		p.X = box.MinX
	}
	if !(p.Y >= box.MinY) {
		p.Y = box.MinY
	}
	return Point{min(p.X, box.MaxX), min(p.Y, box.MaxY)}
}

// project gives the position of p along s as the fraction along/whole.
func (s Segment) project(p Point) (along, whole float64) {
	dx, dy := s.B.X-s.A.X, s.B.Y-s.A.Y
	return float64((p.X-s.A.X)*dx) + float64((p.Y-s.A.Y)*dy), float64(dx*dx) + float64(dy*dy)
}

// Closest is the point of s nearest to p, and how far along s it is, from 0 to 1.
func (s Segment) Closest(p Point) (closest Point, fraction float64) {
	along, whole := s.project(p)
	switch {
	case along <= 0:
		return s.A, 0
	case along >= whole:
		return s.B, 1
	}
	closest = Point{s.A.X + (s.B.X-s.A.X)*along/whole, s.A.Y + (s.B.Y-s.A.Y)*along/whole}
	return s.clamp(closest), along / whole
}

// DistanceToPoint is the distance from s to p, the same whichever way s runs.
func (s Segment) DistanceToPoint(p Point) float64 {
	s = s.Sorted()
	switch along, whole := s.project(p); {
	case along <= 0:
		return p.Distance(s.A)
	case along >= whole:
		return p.Distance(s.B)
	case s.A.X == s.B.X: // upright and level segments need no rounding
		return math.Abs(p.X - s.A.X)
	case s.A.Y == s.B.Y:
		return math.Abs(p.Y - s.A.Y)
	default:
		return math.Abs(float64((s.B.X-s.A.X)*(p.Y-s.A.Y))-float64((s.B.Y-s.A.Y)*(p.X-s.A.X))) / math.Sqrt(whole)
	}
}

// DistanceToPath is the distance from p to a path of one or more vertices.
func (p Point) DistanceToPath(path []Point) float64 {
	// The bits of positive numbers order as the numbers do, and need no branches.
	toVertex, toSide := math.Float64bits(math.Inf(1)), math.Inf(1) // the first is squared
	from := path[0]
	for _, to := range path {
		dx, dy, x, y := to.X-from.X, to.Y-from.Y, p.X-to.X, p.Y-to.Y
		toVertex = min(toVertex, math.Float64bits(float64(x*x)+float64(y*y)))
		if oneIf(float64((p.X-from.X)*dx)+float64((p.Y-from.Y)*dy) > 0)&oneIf(float64(x*dx)+float64(y*dy) < 0) != 0 {
			toSide = min(toSide, Segment{from, to}.DistanceToPoint(p))
		}
		from = to
	}
	return min(toSide, math.Sqrt(math.Float64frombits(toVertex)))
}

// Distance is the least distance between two segments: 0 if they meet.
func (s Segment) Distance(o Segment) float64 {
	if s.Meet(o) != Apart {
		return 0
	}
	return min(s.DistanceToPoint(o.A), s.DistanceToPoint(o.B), o.DistanceToPoint(s.A), o.DistanceToPoint(s.B))
}

func oneIf(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}
