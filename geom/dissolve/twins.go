package dissolve

import (
	"slices"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/relate"
)

// twins is a set of findings about edges that have the same ends.
type twins uint8

const (
	opposed  twins = 1 << iota // two run opposite ways, so their polygons are neighbours
	repeated                   // two run the same way, so their polygons overlap
	unclosed                   // a ring is not closed, so its edges bound nothing
)

// bytesPerShare is the WKB whose edges, with their table, fit a core's own cache.
const bytesPerShare = 128 << 10

// unsharedEdges lists, by owner, the edges of polygons but for pairs that run
// opposite ways. Of those that run the same way it keeps the first.
func (s *scratch) unsharedEdges(polygons []geom.WKB) ([]edge, twins, error) {
	c, size := &s.cluster, 0
	c.ends = c.ends[:0]
	for i, g := range polygons {
		if size += len(g); size >= bytesPerShare || i == len(polygons)-1 {
			c.ends, size = append(c.ends, i+1), 0
		}
	}
	// Neighbours are mostly in the same share, so few edges are left for the pass over all.
	edges, found, err := s.inShares(func(s *scratch, i int, out *share) {
		own, f := span(polygons, c.ends, i), &s.twins
		f.edges = f.edges[:0]
		for j, g := range own {
			out.twins |= f.add(s.shape.Load(g).Parts[0].Paths, int32(c.ends[i]-len(own)+j))
		}
		left, found := f.cancel(f.edges)
		out.edges, out.twins = append(out.edges, left...), out.twins|found
	})
	if err != nil || len(c.ends) == 1 {
		return edges, found, err
	}
	edges, more := s.twins.cancel(edges)
	return edges, found | more, nil
}

// twinFinder is the memory for cancelling edges.
type twinFinder struct {
	edges []edge
	slots slots
}

func (f *twinFinder) add(rings []geom.Path, owner int32) twins {
	for i, path := range rings {
		ring := path.XY
		if ring[0] != ring[len(ring)-1] {
			return unclosed
		}
		edges := slices.Grow(f.edges, len(ring))
		at, step := 0, 1
		if relate.IsAnticlockwise(ring) != (i == 0) {
			at, step = len(ring)-1, -1
		}
		for range len(ring) - 1 {
			if a, b := ring[at], ring[at+step]; a != b {
				edges = append(edges, edge{geom.Segment{A: a, B: b}, owner})
			}
			at += step
		}
		f.edges = edges
	}
	return 0
}

const cancelled = -1 // as an edge's owner

// cancel drops, in place, every edge that has an opposite or an earlier equal.
func (f *twinFinder) cancel(edges []edge) (left []edge, found twins) {
	f.slots.reset(len(edges))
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
	for at := f.slots.first(hashOf(e.A) + hashOf(e.B)); ; at = f.slots.next(at) {
		slot := &f.slots.of[at]
		if *slot == 0 {
			*slot = int32(i + 1)
			return i
		}
		if o := &edges[*slot-1]; o.A == e.B && o.B == e.A || o.Segment == e.Segment {
			return int(*slot - 1)
		}
	}
}
