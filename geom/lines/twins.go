package lines

import (
	"github.com/gander-geo/gander/geom"
)

// spot is a point at which a line is cut.
type spot struct {
	geom.Point
	exact bool
}

// twins are sets of points that differ only by rounding, as where three lines
// cross at one place and each pair computes it. Each point leads to a better one,
// and the best of a set, a vertex if it has one, leads nowhere.
type twins map[spot]spot

// twinReach is how far apart twins may be. Lines that pass a point but for rounding
// cross much farther from it if the angle between them is small.
func twinReach(rounding float64) float64 { return min(128*rounding, DefaultTolerance) }

// note joins those neighbours among sorted cuts that are within reach.
func (t *twins) note(cuts []cut, reach float64) {
	for i := 1; i < len(cuts); i++ {
		a, b := spot{cuts[i-1].At, cuts[i-1].firmness() > 0}, spot{cuts[i].At, cuts[i].firmness() > 0}
		if a != b && isSamePoint(a.Point, b.Point, reach) {
			t.join(a, b)
		}
	}
}

func (t *twins) join(a, b spot) {
	if a, b = t.best(a), t.best(b); a == b {
		return
	}
	if *t == nil {
		*t = twins{}
	}
	if a.exact && !b.exact || a.exact == b.exact && a.Before(b.Point) {
		a, b = b, a
	}
	(*t)[a] = b
}

func (t *twins) best(s spot) spot {
	best := s
	for next, leads := (*t)[best]; leads; next, leads = (*t)[best] {
		best = next
	}
	for s != best {
		s, (*t)[s] = (*t)[s], best
	}
	return best
}

// apply moves each computed cut of each path to the best of its twins.
func (t *twins) apply(x *Index, all [][]cut) {
	for id := 0; id < len(all) && len(*t) > 0; id++ {
		all[id] = t.move(all[id], x.paths[id].points)
	}
}

// move is apply for one line. A cut may land on a vertex, and one that then
// leaves a piece of no length is dropped.
func (t *twins) move(cuts []cut, line []geom.Point) []cut {
	previous, end := geom.Path{XY: line}.Ends()
	isSame := func(a, b geom.Position) bool { return a.At == b.At && a.Vertex == b.Vertex }
	kept := cuts[:0]
	for _, c := range cuts {
		if c.firmness() == 0 {
			switch c.At = t.best(spot{Point: c.At}).Point; c.At {
			case line[c.Vertex]:
				c.Share = 0
			case line[c.Vertex+1]:
				c.Vertex, c.Share = c.Vertex+1, 0
			}
		}
		if previous.Compare(c.Position) <= 0 && !isSame(previous, c.Position) && !isSame(c.Position, end) {
			kept, previous = append(kept, c), c.Position
		}
	}
	return kept
}
