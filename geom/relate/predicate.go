package relate

import (
	"bytes"

	"github.com/gander-geo/gander/geom"
)

// Predicate is a relation of one geometry to another, with its OGC meaning.
type Predicate uint8

// The predicates.
const (
	Intersects Predicate = iota
	Contains
	Within
	Touches
	Crosses
	Overlaps
	Covers
	CoveredBy
	Equals
)

// Converse is the predicate that holds from b to a when p holds from a to b.
func (p Predicate) Converse() Predicate {
	switch p {
	case Contains:
		return Within
	case Within:
		return Contains
	case Covers:
		return CoveredBy
	case CoveredBy:
		return Covers
	default:
		return p
	}
}

// ofEqualShapes reports whether p holds from a shape to itself.
func (p Predicate) ofEqualShapes() bool { return p != Touches && p != Crosses && p != Overlaps }

// ofPointAt reports whether p holds from a point to a polygon, given its location.
func (p Predicate) ofPointAt(location geom.Location) bool {
	switch p {
	case Intersects, CoveredBy:
		return location != geom.Outside
	case Within:
		return location == geom.Inside
	case Touches:
		return location == geom.Boundary
	default:
		return false
	}
}

// Intersects reports, exactly, whether p and o share a point.
func (p *Prepared) Intersects(o *Prepared) bool {
	return p.Box.Intersects(o.Box) && (p.startsIn(o) || o.startsIn(p) || p.meetsEdgeOf(o))
}

// startsIn reports whether a path of p starts in or on a polygon of o.
func (p *Prepared) startsIn(o *Prepared) bool {
	return o.dimension == 2 && !p.VisitStarts(o.Box, func(_, _ int32, start geom.Point) bool {
		return o.Locate(start) == geom.Outside
	})
}

// countStartsIn counts the paths of p that start inside a polygon of o.
func (p *Prepared) countStartsIn(o *Prepared) (count int) {
	if o.dimension == 2 {
		p.VisitStarts(o.Box, func(_, _ int32, start geom.Point) bool {
			count += int(bit(o.Locate(start) == geom.Inside))
			return true
		})
	}
	return count
}

func (p *Prepared) meetsEdgeOf(o *Prepared) bool {
	return !p.visitMeetings(o, func(_, _ Edge, _ geom.Meeting) bool { return false })
}

// visitMeetings calls visit for each pair of edges that meet, until it returns
// false. It reports whether it got to the end.
func (p *Prepared) visitMeetings(o *Prepared, visit func(own, other Edge, meeting geom.Meeting) bool) bool {
	swapped := p.Vertices > o.Vertices
	if swapped {
		p, o = o, p
	}
	if !o.isSmall() && o.VisitEdges(p.Box, func(Edge) bool { return false }) {
		return true
	}
	return p.VisitEdges(o.Box, func(own Edge) bool {
		return o.VisitEdges(own.Box(), func(other Edge) bool {
			meeting := own.Meet(other.Segment)
			if swapped {
				return meeting == geom.Apart || visit(other, own, meeting)
			}
			return meeting == geom.Apart || visit(own, other, meeting)
		})
	})
}

// decide says whether a predicate holds from a to b, unless it takes GEOS.
func decide(a *Prepared, predicate Predicate, b *Prepared) (holds, decided bool) {
	switch {
	case predicate == Intersects:
		return a.Intersects(b), true
	case predicate == Within || predicate == CoveredBy:
		return decide(b, predicate.Converse(), a)
	case !mayHold(a, predicate, b):
		return false, true
	case bytes.Equal(a.WKB, b.WKB):
		return predicate.ofEqualShapes(), true
	case a.isCollection() || b.isCollection():
		return false, !a.Intersects(b)
	case a.Vertices == 1 && b.dimension == 2:
		return predicate.ofPointAt(b.Locate(geom.Point{X: a.Box.MinX, Y: a.Box.MinY})), true
	case b.Vertices == 1 && a.dimension == 2:
		return predicate.Converse().ofPointAt(a.Locate(geom.Point{X: b.Box.MinX, Y: b.Box.MinY})), true
	}
	crossed := false
	untouched := a.visitMeetings(b, func(_, _ Edge, meeting geom.Meeting) bool {
		crossed = true
		return meeting == geom.Cross
	})
	switch {
	case !untouched && a.dimension == 2 && b.dimension == 2:
		return decideAreas(a, predicate, b)
	case !untouched:
		return false, false
	case !crossed:
		return decideApart(a, predicate, b), true
	case a.dimension == 2 && b.dimension == 2:
		return predicate == Overlaps, true
	}
	return predicate == Crosses, true
}

// mayHold rules out what the boxes and dimensions can.
func mayHold(a *Prepared, predicate Predicate, b *Prepared) bool {
	switch {
	case !a.Box.Intersects(b.Box):
		return false
	case predicate == Equals:
		return a.Box == b.Box
	case predicate == Contains || predicate == Covers:
		return a.Box.Covers(b.Box)
	case predicate == Overlaps:
		return a.dimension == b.dimension
	case predicate == Crosses:
		return a.dimension != b.dimension || a.dimension == 1
	}
	return true
}

// decideApart decides for shapes whose edges do not meet, so that each path of
// one lies wholly inside or wholly outside the other.
func decideApart(a *Prepared, predicate Predicate, b *Prepared) bool {
	aIn, bIn := a.countStartsIn(b), b.countStartsIn(a)
	aCovers, bCovers := bIn == b.paths && aIn == 0, aIn == a.paths && bIn == 0
	switch predicate {
	case Contains, Covers:
		return aCovers
	case Crosses, Overlaps: // the dimensions have shown which of the two it can be
		return aIn+bIn > 0 && !aCovers && !bCovers
	default:
		return false
	}
}
