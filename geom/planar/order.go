package planar

import (
	"math"

	"github.com/gander-geo/gander/geom"
)

// Course orders the points of a segment, rounded ones included: first on the axis
// that it runs most along, and then on the other.
type Course struct {
	steep, backX, backY bool
}

// CourseOf is the course from the start of s to its end.
func CourseOf(s geom.Segment) Course {
	return Course{math.Abs(s.B.Y-s.A.Y) > math.Abs(s.B.X-s.A.X), s.B.X < s.A.X, s.B.Y < s.A.Y}
}

// Compare is negative if p comes before q.
func (c Course) Compare(p, q geom.Point) int {
	if p == q {
		return 0
	}
	before := p.X < q.X != c.backX
	if p.X == q.X || c.steep && p.Y != q.Y {
		before = p.Y < q.Y != c.backY
	}
	if before {
		return -1
	}
	return 1
}

// Rotation is a way to turn.
type Rotation int

// The rotations have the signs of [geom.Orient].
const (
	Clockwise     Rotation = -1
	Anticlockwise Rotation = 1
)

// MeetsSooner reports whether s, turning about its start, comes to p before q.
// What lies straight ahead of it comes last.
func MeetsSooner(s geom.Segment, way Rotation, p, q geom.Point) bool {
	if hp, hq := headingOf(s, way, p), headingOf(s, way, q); hp != hq {
		return hp < hq
	}
	return geom.Orient(s.A, p, q) == int(way)
}

// HeadsFor reports whether p lies on the ray from the start of s through its end.
func HeadsFor(s geom.Segment, p geom.Point) bool { return headingOf(s, Anticlockwise, p) == forward }

// heading is how far a segment must turn to lie along a ray.
type heading uint8

// The headings, in the order in which a turn comes to them.
const (
	firstHalf heading = iota
	backward
	secondHalf
	forward
)

// headingOf compares the ray from s.A through p with the direction of s.
func headingOf(s geom.Segment, way Rotation, p geom.Point) heading {
	switch side := geom.Orient(s.A, s.B, p); {
	case side == int(way):
		return firstHalf
	case side != 0:
		return secondHalf
	case s.A.Before(p) == s.A.Before(s.B):
		return forward
	}
	return backward
}
