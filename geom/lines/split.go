package lines

import (
	"cmp"
	"slices"

	"github.com/gander-geo/gander/geom"
)

// Split cuts g where the features of cutters cross or touch it, and at both ends
// of a stretch that it shares with one of their lines or rings. With a tolerance
// above 0, an end of theirs within it cuts too, at the closest point. A cut within
// the tolerance, or else [DefaultTolerance], of the candidate before it or of the
// line's ends is skipped.
func (c *Cutter) Split(g geom.WKB, cutters *Index, tolerance float64) []Piece {
	return c.cut(g, func(line *geom.Path) {
		candidates := c.splitter.find(line.XY, cutters, noPath, tolerance)
		c.addPieces(line, c.splitter.thin(candidates, cmp.Or(tolerance, DefaultTolerance)))
	})
}

// splitter finds where one line meets others.
type splitter struct {
	search
	ruler
	candidates []cut
	contacts   []contact
	fans       []fan
	shared     []sharedStretch
	sharers    []run // the segments that shared came from
	ends       []nearEnd
}

// contact is the one point that the line has in common with a segment.
type contact struct {
	cut
	other run
}

// fan is a contact with any of many segments.
type fan struct {
	cut
	others []edge
}

// sharedStretch is a part of the line that a path runs exactly along.
type sharedStretch struct {
	path     int32
	from, to geom.Position
}

// nearEnd is the point of a segment of the line that is closest to an end of a path.
type nearEnd struct {
	cut
	end      geom.Point
	distance float64
	isHub    bool // it only outdoes other points, since a fan need have no end there
}

// find lists, in order, all the places where line is to be cut. If there are any,
// the ruler is left measuring line.
func (s *splitter) find(line []geom.Point, cutters *Index, skip int32, tolerance float64) []cut {
	if s.visit == nil {
		s.visit, s.visitFan = s.meet, s.meetFan
	}
	s.Index, s.skip, s.margin = cutters, skip, tolerance
	s.candidates, s.contacts, s.shared, s.sharers, s.ends = s.candidates[:0], s.contacts[:0], s.shared[:0], s.sharers[:0], s.ends[:0]
	s.fans = s.fans[:0]
	s.along(line)
	if len(s.contacts)+len(s.fans)+len(s.shared)+len(s.ends) == 0 {
		return nil
	}
	s.ruler.load(line)
	s.addSharedEnds()
	s.addNearEnds()
	for i := range s.contacts {
		c, count := &s.contacts[i], len(s.candidates)
		if (count == 0 || s.candidates[count-1] != c.cut) && !s.isInsideShared(c) {
			s.candidates = append(s.candidates, c.cut)
		}
	}
	for _, f := range s.fans {
		if slices.ContainsFunc(f.others, func(e edge) bool { return e.path != skip && !s.isInsideShared(&contact{f.cut, e.run}) }) {
			s.candidates = append(s.candidates, f.cut)
		}
	}
	sortCuts(s.candidates)
	return s.candidates
}

func (s *splitter) meet(own, other *edge) {
	if s.margin > 0 {
		s.measureEnds(own, other)
	}
	if other.A == other.B && len(s.paths[other.path].points) > 2 {
		return // a repeated vertex, which the segments beside it stand for
	}
	if joint, isCorner := corner(own, other); isCorner {
		s.contacts = append(s.contacts, contact{cut{joint, true}, other.run})
		return
	}
	switch own.Meet(other.Segment) {
	case geom.Apart:
	case geom.Cross:
		at := crossing(own.Segment, other.Segment)
		s.contacts = append(s.contacts, contact{cut{own.place(at.Point), at.exact}, other.run})
	case geom.Touch:
		s.contacts = append(s.contacts, contact{cut{own.place(own.TouchPoint(other.Segment)), true}, other.run})
	case geom.Overlap:
		shared := own.SharedStretch(other.Segment)
		if own.B.Before(own.A) {
			shared.A, shared.B = shared.B, shared.A
		}
		s.shared = append(s.shared, sharedStretch{other.path, own.place(shared.A), own.place(shared.B)})
		s.sharers = append(s.sharers, other.run)
	}
}

func (s *splitter) meetFan(own *edge, hub geom.Point, others []edge) {
	at := cut{own.place(hub), true}
	if s.fans = append(s.fans, fan{at, others}); s.margin > 0 {
		s.ends = append(s.ends, nearEnd{cut: at, end: hub, isHub: true})
	}
}

// corner decides the commonest way to meet in a network: end to end, at an angle.
func corner(own, other *edge) (joint geom.Position, isCorner bool) {
	near, far := other.A, other.B
	if far == own.A || far == own.B {
		near, far = far, near
	}
	switch near {
	case own.A:
		joint = geom.Position{Vertex: own.vertex, At: own.A}
	case own.B:
		joint = geom.Position{Vertex: own.vertex + 1, At: own.B}
	default:
		return joint, false
	}
	return joint, geom.Orient(own.A, own.B, far) != 0
}

// crossing is where two segments cross, whichever comes first: at an end of
// either, if it misses that only by rounding.
func crossing(a, b geom.Segment) spot {
	at := a.Crossing(b)
	best, rounding := spot{Point: at}, min(roundingIn(boxOf(a)), roundingIn(boxOf(b)))
	for _, end := range [...]geom.Point{a.A, a.B, b.A, b.B} {
		if isSamePoint(at, end, rounding) && (!best.exact || end.Before(best.Point)) {
			best = spot{end, true}
		}
	}
	return best
}

// place is the position of p, which lies on e.
func (e *edge) place(p geom.Point) geom.Position { return e.PositionOf(e.vertex, p) }

func (s *splitter) measureEnds(own, other *edge) {
	last := int32(len(s.paths[other.path].points) - 2)
	for which, end := range [...]geom.Point{other.A, other.B} {
		if last < 0 || other.vertex != int32(which)*last {
			continue
		}
		near := nearEnd{cut: cut{exact: true}, end: end}
		if !own.Covers(end) {
			near.exact, near.distance = false, own.DistanceToPoint(end)
			end, _ = own.Closest(end)
		}
		if near.distance <= s.margin {
			near.Position = own.place(end)
			s.ends = append(s.ends, near)
		}
	}
}

// addNearEnds adds the first closest point to each end, wherever the line passes it.
func (s *splitter) addNearEnds() {
	slices.SortFunc(s.ends, func(a, b nearEnd) int {
		return cmp.Or(a.end.Compare(b.end), cmp.Compare(a.distance, b.distance), a.Compare(b.Position))
	})
	var closest *nearEnd
	for i := range s.ends {
		near := &s.ends[i]
		if closest == nil || closest.end != near.end {
			closest = near
		}
		if !near.isHub && isSamePoint(near.At, closest.At, s.rounding) {
			s.candidates = append(s.candidates, near.cut)
		}
	}
}

// addSharedEnds joins up the stretches of each path, and adds their ends.
func (s *splitter) addSharedEnds() {
	if len(s.shared) == 0 {
		return
	}
	slices.SortFunc(s.sharers, run.compare)
	slices.SortFunc(s.shared, func(a, b sharedStretch) int { return cmp.Or(int(a.path-b.path), a.from.Compare(b.from)) })
	joined := s.shared[:1]
	for _, next := range s.shared[1:] {
		if last := &joined[len(joined)-1]; next.path != last.path || s.measure(next.from) > s.measure(last.to) {
			joined = append(joined, next)
		} else if next.to.Compare(last.to) > 0 {
			last.to = next.to
		}
	}
	s.shared = joined
	for _, stretch := range joined {
		s.candidates = append(s.candidates, cut{stretch.from, true}, cut{stretch.to, true})
	}
}

func (r run) compare(o run) int { return cmp.Or(int(r.path-o.path), int(r.vertex-o.vertex)) }

// isInsideShared reports whether a contact comes only of a path running along the line.
func (s *splitter) isInsideShared(c *contact) bool {
	if _, shares := slices.BinarySearchFunc(s.sharers, c.other, run.compare); !shares {
		return false
	}
	i, _ := slices.BinarySearchFunc(s.shared, c, func(stretch sharedStretch, c *contact) int {
		return cmp.Or(int(stretch.path-c.other.path), stretch.to.Compare(c.Position))
	})
	return i < len(s.shared) && s.shared[i].path == c.other.path && s.shared[i].from.Compare(c.Position) <= 0
}
