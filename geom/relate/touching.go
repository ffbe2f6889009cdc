package relate

import (
	"slices"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/planar"
)

// AppendJunctions appends the vertices that two edges have in common, other than
// the far end of either. So all the edges of two rings give each just once.
func AppendJunctions(dst []geom.Point, a, b geom.Segment) []geom.Point {
	if a.A != b.B && b.Covers(a.A) {
		dst = append(dst, a.A)
	}
	if b.A != a.A && b.A != a.B && a.Covers(b.A) {
		dst = append(dst, b.A)
	}
	return dst
}

// VertexBefore is where a ring comes from to a junction on one of its edges.
func (p *Prepared) VertexBefore(e *Edge, at geom.Point) geom.Point {
	if at == e.A {
		return Neighbor(p.Parts[e.Part].Paths[e.Path].XY, int(e.Position), -1)
	}
	return e.A
}

// courses is the set of ways in which some of one polygon's boundary runs with respect to another.
type courses uint8

const (
	inside    courses = 1 << iota
	outside           // of it, and not on its boundary
	alongside         // with both interiors on one side
	opposite          // with an interior on each side
)

// corner is a ring as it passes a junction, with the interior on its left.
type corner struct{ from, to geom.Point }

// cornerFinder remembers which way the latest ring runs.
type cornerFinder struct {
	*Prepared
	ring          run
	known, onLeft bool
}

func (f *cornerFinder) at(e *Edge, junction geom.Point) corner {
	if ring := (run{part: e.Part, path: e.Path}); !f.known || ring != f.ring {
		f.ring, f.known, f.onLeft = ring, true, f.InteriorOnLeft(e.Part, e.Path)
	}
	before, after := f.VertexBefore(e, junction), e.B
	if f.onLeft {
		return corner{before, after}
	}
	return corner{after, before}
}

// courseTo is how a boundary runs that leaves the corner's junction for a vertex.
func (c corner) courseTo(at, vertex geom.Point) courses {
	switch ahead := (geom.Segment{A: at, B: c.to}); {
	case planar.HeadsFor(ahead, vertex):
		return alongside
	case planar.HeadsFor(geom.Segment{A: at, B: c.from}, vertex):
		return opposite
	case planar.MeetsSooner(ahead, planar.Anticlockwise, vertex, c.from):
		return inside
	}
	return outside
}

// startCourses is where the rings of p start, if not on the boundary of o.
func (p *Prepared) startCourses(o *Prepared) (found courses) {
	seen := 0
	p.VisitStarts(o.Box, func(_, _ int32, start geom.Point) bool {
		found, seen = found|[...]courses{geom.Outside: outside, geom.Inside: inside}[o.Locate(start)], seen+1
		return true
	})
	if seen < p.paths {
		found |= outside
	}
	return found
}

// decideAreas decides for polygons whose boundaries meet. A boundary changes course
// only where it meets the other, so the corners there and the rings' starts show
// all. It gives up where a shape's own rings touch at such a place. It also does where
// edges cross, often by a mere rounding at a vertex, which GEOS may take for a touch.
func decideAreas(a *Prepared, predicate Predicate, b *Prepared) (holds, decided bool) {
	var room [64]geom.Point
	var ofA, ofB courses
	junctions, cornersA, cornersB := room[:0], cornerFinder{Prepared: a}, cornerFinder{Prepared: b}
	uncrossed := a.visitMeetings(b, func(own, other Edge, meeting geom.Meeting) bool {
		known := len(junctions)
		if own.A != own.B && other.A != other.B {
			junctions = AppendJunctions(junctions, own.Segment, other.Segment)
		}
		for _, at := range junctions[known:] {
			first, second := cornersA.at(&own, at), cornersB.at(&other, at)
			ofA, ofB = ofA|second.courseTo(at, first.to), ofB|first.courseTo(at, second.to)
		}
		return meeting != geom.Cross
	})
	if !uncrossed {
		return false, false
	}
	if a.paths > 1 || b.paths > 1 {
		slices.SortFunc(junctions, geom.Point.Compare)
		if count := len(junctions); len(slices.Compact(junctions)) < count {
			return false, false
		}
		ofA, ofB = ofA|a.startCourses(b), ofB|b.startCourses(a)
	}
	share := (ofA|ofB)&(inside|alongside) != 0
	aCovers, bCovers := ofB&(outside|opposite)|ofA&inside == 0, ofA&(outside|opposite)|ofB&inside == 0
	switch predicate {
	case Touches:
		return !share, true
	case Overlaps:
		return share && !aCovers && !bCovers, true
	case Equals:
		return aCovers && bCovers, true
	default: // Contains and Covers are the same for polygons
		return aCovers, true
	}
}
