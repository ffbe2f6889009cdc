package lines

import (
	"cmp"
	"slices"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/work"
)

// Network is a list of geometries whose lines cut each other.
type Network struct {
	shapes []geom.WKB
	first  []int32 // for each shape, its first line in cuts
	cuts   [][]cut
}

// NewNetwork finds where each line of shapes, which it keeps, is cut by the others
// under the rules of [Cutter.Split]. However many lines meet at a point, all get
// the same coordinates for it. Polygons, points and collections cut nothing.
func NewNetwork(w *work.Worker, shapes []geom.WKB, tolerance float64) (*Network, error) {
	paths, err := pathsOf(w, shapes, isLinear)
	if err != nil {
		return nil, err
	}
	n := &Network{shapes: shapes, first: make([]int32, len(shapes))}
	for id, p := range slices.Backward(paths) {
		n.first[p.feature] = int32(id)
	}
	least := cmp.Or(tolerance, DefaultTolerance)
	x, err := indexPaths(w, paths)
	if err != nil {
		return nil, err
	}
	all, same, err := cutAll(w, x, func(s *splitter, id int32, same *twins) []cut {
		candidates := s.find(paths[id].points, x, id, tolerance)
		same.note(candidates, min(twinReach(s.rounding), least))
		return s.thin(candidates, least)
	})
	same.apply(x, all)
	n.cuts = all
	return n, err
}

// Node cuts the geometry at a place in the list of n.
func (c *Cutter) Node(n *Network, feature int) []Piece {
	cuts := n.cuts[n.first[feature]:]
	return c.cut(n.shapes[feature], func(line *geom.Path) {
		c.addPieces(line, cuts[0])
		cuts = cuts[1:]
	})
}

// cutAll has find give the cuts of each path, on every core and with scratch memory
// of its own. It also gives all the twins that find has noted.
func cutAll[S any](w *work.Worker, x *Index, find func(scratch *S, id int32, same *twins) []cut) ([][]cut, twins, error) {
	var scratch work.Local[S]
	order, all := x.mapOrder(), make([][]cut, len(x.paths))
	span := min(256, len(order)/64+1)
	noted := make([]twins, (len(order)+span-1)/span)
	err := w.ForSpans(len(order), span, func(w *work.Worker, from, to int) error {
		s := scratch.Get(w)
		var room []cut
		for _, id := range order[from:to] {
			cuts := find(s, id, &noted[from/span])
			if len(cuts) > cap(room)-len(room) {
				room = make([]cut, 0, max(len(cuts), span))
			}
			room = append(room, cuts...)
			all[id], room = slices.Clip(room), room[len(room):]
		}
		return nil
	})
	var same twins
	for _, some := range noted {
		for from, to := range some {
			same.join(from, to)
		}
	}
	return all, same, err
}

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
