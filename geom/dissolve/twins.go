package dissolve

import (
	"slices"

	"github.com/gander-geo/gander/geom/planar"
)

// twins is a set of findings about edges that have the same ends.
type twins uint8

const (
	opposed  twins = 1 << iota // two run opposite ways, so their polygons are neighbours
	repeated                   // two run the same way, so their polygons overlap
)

// isWorthCancelling is false for a large cluster in whose middle no polygons share an
// edge. Listing all its edges at once would cost much memory, and gain little.
func (s *scratch) isWorthCancelling() bool {
	const fewestTelling = 16 // polygons
	c := &s.cluster
	middle := (len(c.ends) - 1) / 2
	if len(c.ends) == 1 || len(span(c.polygons, c.ends, middle)) < fewestTelling {
		return true
	}
	_, found := s.twins.cancel(s.edgesOf(c, middle))
	return found&opposed != 0
}

// unsharedEdges lists, by owner, the cluster's edges but for those that have an
// opposite. Of those that run the same way it keeps the first.
func (s *scratch) unsharedEdges() ([]edge, twins, error) {
	c := &s.cluster
	// Neighbours are mostly in the same share, so few edges are left for the pass over all.
	edges, found, err := s.joinEdges(len(c.ends), func(s *scratch, share int) ([]edge, twins) {
		return s.twins.cancel(s.edgesOf(c, share))
	})
	if err != nil || len(c.ends) == 1 {
		return edges, found, err
	}
	edges, more := s.twins.cancel(edges)
	return edges, found | more, nil
}

// twinFinder is the memory for cancelling edges.
type twinFinder struct {
	firsts planar.Table
}

const cancelled = -1 // as an edge's owner

// cancel drops, in place, every edge that has an opposite or an earlier equal.
func (f *twinFinder) cancel(edges []edge) (left []edge, found twins) {
	f.firsts.Reset(len(edges))
	twin := 0 // of the edge before
	for i := range edges {
		e := &edges[i]
		// A neighbour passes a shared border backwards, so the next twin needs no search.
		if twin > 0 && edges[twin-1].A == e.B && edges[twin-1].B == e.A {
			twin--
		} else if twin = f.firstLike(edges, i); twin == i {
			twin = 0
			continue
		}
		if first := &edges[twin]; first.A == e.A || first.owner == cancelled {
			found |= repeated
		} else {
			found, first.owner = found|opposed, cancelled
		}
		e.owner = cancelled
	}
	return slices.DeleteFunc(edges, func(e edge) bool { return e.owner == cancelled }), found
}

// firstLike finds the first edge that has the ends of edge i, which may be itself.
func (f *twinFinder) firstLike(edges []edge, i int) int {
	e := &edges[i]
	slot := f.firsts.Slot(planar.Hash(e.A)+planar.Hash(e.B), func(other int32) bool {
		o := &edges[other]
		return o.A == e.B && o.B == e.A || o.Segment == e.Segment
	})
	if *slot == 0 {
		*slot = int32(i + 1)
	}
	return int(*slot - 1)
}
