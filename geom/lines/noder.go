package lines

import (
	"errors"
	"slices"
	"sync/atomic"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/work"
)

// A new vertex is rounded, which bends its segment a little, and where lines all but
// coincide that makes new crossings without end. So a segment is also led through
// every vertex that it misses only by rounding, and such vertices become one. Rounds
// of this go on, each with twice the reach, until an exact check finds no fault.
const (
	firstReach = 4 // in steps of [geom.Spacing]
	mostRounds = 16
	// tidyRounds are not ended by that check while there is still something to snap.
	tidyRounds = 3
)

var errNotNoded = errors.New("some lines run too close together to be told apart; put snap_to_grid before this step")

// node changes and indexes paths so that any two segments are apart, meet only at
// an end of both, or are the same.
func node(w *work.Worker, paths []path) (*Index, error) {
	for round := range mostRounds {
		x, err := indexPaths(w, paths)
		if err != nil {
			return nil, err
		}
		var faulty atomic.Bool
		all, same, err := cutAll(w, x, func(n *noder, id int32, same *twins) []cut {
			n.find(x, id, float64(int(firstReach)<<round), same)
			if n.faulty && !faulty.Load() {
				faulty.Store(true)
			}
			return n.cuts
		})
		isTidy := len(same) == 0 && !slices.ContainsFunc(all, func(cuts []cut) bool { return len(cuts) > 0 })
		if err != nil || isTidy || round >= tidyRounds && !faulty.Load() {
			return x, err
		}
		for id, cuts := range all {
			if len(cuts) > 0 || len(same) > 0 {
				paths[id].points = withVertices(paths[id].points, cuts, same)
			}
		}
	}
	return nil, errNotNoded
}

// noder finds where a path needs more vertices.
type noder struct {
	search
	same   *twins
	cuts   []cut
	faulty bool // whether a segment is met between its ends
}

func (n *noder) find(x *Index, id int32, reach float64, same *twins) {
	if n.visit == nil {
		n.visit, n.visitFan = n.meet, func(*edge, geom.Point, []edge) {} // a common end needs no vertex
	}
	n.Index, n.skip, n.spacings = x, noPath, reach
	n.same, n.cuts, n.faulty = same, n.cuts[:0], false
	n.along(x.paths[id].points)
	sortCuts(n.cuts)
	n.cuts = slices.Compact(n.cuts)
	if len(n.cuts) > 1 {
		same.note(n.cuts, twinReach(roundingIn(geom.BoundsOf(x.paths[id].points))))
	}
}

func (n *noder) meet(own, other *edge) {
	isNewA, isNewB := other.A != own.A && other.A != own.B, other.B != own.A && other.B != own.B
	if !isNewA && !isNewB {
		return
	}
	reach := n.spacings * min(geom.Spacing(boxOf(own.Segment)), geom.Spacing(boxOf(other.Segment)))
	snapsA, snapsB := isNewA && n.snap(own, other.A, reach), isNewB && n.snap(own, other.B, reach)
	if !isNewA || !isNewB || own.Meet(other.Segment) != geom.Cross {
		return
	}
	n.faulty = true
	if !snapsA && !snapsB && !passes(other, own.A, reach) && !passes(other, own.B, reach) {
		n.add(own, own.Crossing(other.Segment))
	}
}

func passes(e *edge, p geom.Point, reach float64) bool {
	near, box := p.Box().Grow(reach), boxOf(e.Segment)
	return geom.BoxesMeet(&near, &box) && (e.DistanceToPoint(p) <= reach || e.Covers(p))
}

// snap leads own through another's vertex, and reports whether that is in reach.
func (n *noder) snap(own *edge, vertex geom.Point, reach float64) bool {
	if !passes(own, vertex, reach) {
		return false
	}
	n.faulty = n.faulty || own.Covers(vertex)
	switch {
	case isSamePoint(vertex, own.A, 2*reach):
		n.same.join(spot{vertex, true}, spot{own.A, true})
	case isSamePoint(vertex, own.B, 2*reach):
		n.same.join(spot{vertex, true}, spot{own.B, true})
	default:
		n.add(own, vertex)
	}
	return true
}

// add marks every new vertex as exact, since any may stand for its twins.
func (n *noder) add(own *edge, p geom.Point) {
	n.cuts = append(n.cuts, cut{Position: geom.Position{Vertex: own.vertex, Share: own.Offset(p) / own.Offset(own.B), At: p}, exact: true})
}

// withVertices is a path with a vertex at each of some cuts, which are in order, and
// with every vertex moved to the best of its twins.
func withVertices(points []geom.Point, cuts []cut, same twins) []geom.Point {
	out, next := make([]geom.Point, 0, len(points)+len(cuts)), int32(0)
	for _, c := range cuts {
		out, next = append(append(out, points[next:c.Vertex+1]...), c.At), c.Vertex+1
	}
	out = append(out, points[next:]...)
	if len(same) > 0 {
		for i, p := range out {
			out[i] = same.best(spot{p, true}).Point
		}
	}
	return slices.Compact(out)
}
