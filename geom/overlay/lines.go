package overlay

import (
	"cmp"
	"slices"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/planar"
	"github.com/gander-geo/gander/geom/relate"
)

// lineCutter cuts lines by position. Each mask covers some stretches of the row,
// and the union of the masks covers the union of those.
//
// What a polygon covers is found for the row moved an infinitely small way to
// its left. That passes through no vertex, so it goes in or out at every edge that
// it meets, in whatever order. Stretches along an edge are added to this.
type lineCutter struct {
	contacts contactFinder
	covered  []stretch
	turns    []geom.Position // where the part at hand goes into or out of the mask
	met      []int32         // the parts that have a contact with the mask, in order
}

type stretch struct {
	part     int32
	from, to geom.Position
}

func wholePart(row *relate.Prepared, part int32) stretch {
	start, end := row.Parts[part].Paths[0].Ends()
	return stretch{part, start, end}
}

func (l *lineCutter) cut(s *scratch, row *relate.Prepared, op operation, masks []*relate.Prepared) geom.WKB {
	l.covered = l.covered[:0]
	for _, mask := range masks {
		l.addMask(row, mask)
	}
	covered, wholeVertices := l.merged(row), 0
	for _, c := range covered {
		if c == wholePart(row, c.part) {
			wholeVertices += int(c.to.Vertex) + 1
		}
	}
	if len(covered) == 0 || wholeVertices == row.Vertices {
		return wholeIf(op.holds(true, len(covered) > 0), row)
	}
	out := s.start(geom.TypeMultiLineString, row.Layout)
	if op == intersection {
		for _, c := range covered {
			out.addStretch(row, c)
		}
		return out.finish()
	}
	for part := range int32(len(row.Parts)) {
		if len(row.Parts[part].Paths) == 0 {
			continue
		}
		rest := wholePart(row, part)
		for ; len(covered) > 0 && covered[0].part == part; covered = covered[1:] {
			out.addStretch(row, stretch{part, rest.from, covered[0].from})
			rest.from = covered[0].to
		}
		out.addStretch(row, rest)
	}
	return out.finish()
}

func (l *lineCutter) addMask(row, mask *relate.Prepared) {
	contacts := l.contacts.find(row, mask)
	slices.SortFunc(contacts, func(a, b contact) int {
		return cmp.Or(a.edges[0].Compare(b.edges[0]), a.edges[1].Compare(b.edges[1]))
	})
	for i := range contacts {
		if c := &contacts[i]; c.meeting == geom.Overlap {
			own := &c.edges[0]
			shared := own.SharedStretch(c.edges[1].Segment)
			if own.B.Before(own.A) {
				shared.A, shared.B = shared.B, shared.A
			}
			l.cover(row, stretch{own.Part, own.PositionOf(own.Position, shared.A), own.PositionOf(own.Position, shared.B)})
		}
	}
	if !mask.Is(geom.TypePolygon) {
		return
	}
	l.met = l.met[:0]
	for len(contacts) > 0 {
		contacts = l.followPart(row, mask, contacts)
	}
	row.VisitStarts(mask.Box, func(part, _ int32, start geom.Point) bool {
		if _, met := slices.BinarySearch(l.met, part); !met && mask.Locate(start) != geom.Outside {
			l.covered = append(l.covered, wholePart(row, part))
		}
		return true
	})
}

// followPart covers what is inside mask of the first contact's part, and returns
// the contacts of later parts.
func (l *lineCutter) followPart(row, mask *relate.Prepared, contacts []contact) []contact {
	whole := wholePart(row, contacts[0].edges[0].Part)
	l.met, l.turns = append(l.met, whole.part), l.turns[:0]
	for first := true; len(contacts) > 0 && contacts[0].edges[0].Part == whole.part; first = false {
		own, end := &contacts[0].edges[0], 1
		for end < len(contacts) && contacts[end].edges[0] == *own {
			end++
		}
		inside, onEdge := leavesInto(mask, contacts[:end])
		switch {
		case first && (inside || !onEdge && mask.Locate(own.A) == geom.Inside):
			l.turns = append(l.turns, whole.from)
		case onEdge && inside != (len(l.turns)%2 == 1):
			l.turns = append(l.turns, own.PositionOf(own.Position, own.A))
		}
		l.addTurns(contacts[:end])
		contacts = contacts[end:]
	}
	slices.SortFunc(l.turns, geom.Position.Compare)
	l.turns = append(l.turns, whole.to)
	for i := 1; i < len(l.turns); i += 2 {
		l.cover(row, stretch{whole.part, l.turns[i-1], l.turns[i]})
	}
	return contacts
}

// leavesInto reports, given all the contacts of a segment, whether it starts on
// an edge of mask, and if so whether mask is on its left as it sets out.
func leavesInto(mask *relate.Prepared, contacts []contact) (inside, onEdge bool) {
	own := contacts[0].edges[0].Segment
	var soonest geom.Point
	for i := range contacts {
		edge := &contacts[i].edges[1]
		if contacts[i].meeting == geom.Cross || !edge.Covers(own.A) {
			continue
		}
		for _, end := range [...]geom.Point{edge.A, edge.B} {
			if end != own.A && (!onEdge || planar.MeetsSooner(own, planar.Anticlockwise, end, soonest)) {
				soonest, onEdge = end, true
				inside = (end == edge.A) == mask.InteriorOnLeft(edge.Part, edge.Path)
			}
		}
	}
	return inside, onEdge
}

// addTurns adds where a segment goes in or out after its start.
func (l *lineCutter) addTurns(contacts []contact) {
	for i := range contacts {
		own, edge := &contacts[i].edges[0], contacts[i].edges[1].Segment
		switch {
		case contacts[i].meeting == geom.Cross:
			l.turns = append(l.turns, own.PositionOf(own.Position, own.Crossing(edge)))
		case !edge.Covers(own.A) && geom.Orient(own.A, own.B, edge.A) > 0 != (geom.Orient(own.A, own.B, edge.B) > 0):
			l.turns = append(l.turns, own.PositionOf(own.Position, own.TouchPoint(edge)))
		}
	}
}

func (l *lineCutter) cover(row *relate.Prepared, s stretch) {
	if s.reachesBeyond(row, 0) {
		l.covered = append(l.covered, s)
	}
}

// merged sorts the covered stretches and joins those that meet. Neighbours whose
// border has different vertices on its two sides round the crossing differently,
// so a gap no longer than that rounding is none.
func (l *lineCutter) merged(row *relate.Prepared) []stretch {
	if len(l.covered) < 2 {
		return l.covered
	}
	slices.SortFunc(l.covered, func(a, b stretch) int { return cmp.Or(int(a.part-b.part), a.from.Compare(b.from)) })
	merged, rounding := l.covered[:1], 4*geom.Spacing(row.Box)
	for _, next := range l.covered[1:] {
		last := &merged[len(merged)-1]
		if next.part != last.part || (stretch{last.part, last.to, next.from}).reachesBeyond(row, rounding) {
			merged = append(merged, next)
		} else if next.to.Compare(last.to) > 0 {
			last.to = next.to
		}
	}
	return merged
}

// reachesBeyond reports whether s runs forwards, to more than a distance from its start.
func (s stretch) reachesBeyond(row *relate.Prepared, distance float64) bool {
	if s.from.Compare(s.to) >= 0 {
		return false
	}
	near := s.from.At.Box().Grow(distance)
	isFar := func(p geom.Point) bool { return !near.Covers(p.Box()) }
	return isFar(s.to.At) || slices.ContainsFunc(row.Parts[s.part].Paths[0].XY[s.from.Vertex+1:s.to.Vertex+1], isFar)
}

// addStretch adds a piece of the row as a line, if it has length.
func (m *multi) addStretch(row *relate.Prepared, s stretch) {
	if !s.reachesBeyond(row, 0) {
		return
	}
	m.bytes = geom.AppendStretch(m.bytes, row.Layout, row.Parts[s.part].Paths[0], s.from, s.to)
	m.count++
}
