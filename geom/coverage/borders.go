package coverage

import (
	"math/bits"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/planar"
	"github.com/gander-geo/gander/geom/work"
)

// network is the rings of a coverage, and which of their vertices coincide.
// A place is one ring's use of a vertex, as an index into points.
type network struct {
	rings     []ring
	firstRing []int32 // by row
	// points has each ring without repeats, between copies of its last and first
	// vertices, so that the neighbours of a place are always beside it.
	points []geom.Point
	// twin is, for each place, the one other place where the same border passes
	// the same vertex; or else alone or junction.
	twin []int32
}

const (
	alone    = 0 // never a place, because of the padding
	junction = -1
)

// ring has the places from up to to; none if it has too few vertices for an area.
type ring struct {
	ordinates        []float64
	stride, from, to int32
}

func newNetwork(w *work.Worker, polygons []geom.WKB) (*network, error) {
	n := &network{firstRing: make([]int32, len(polygons)), rings: make([]ring, 0, len(polygons))}
	size := int32(0)
	for row, g := range polygons {
		n.firstRing[row] = int32(len(n.rings))
		g.EachRun(func(ordinates []float64, stride int) {
			n.rings = append(n.rings, ring{ordinates: ordinates, stride: int32(stride), from: size + 1})
			size += int32(len(ordinates)/stride) + 2
		})
	}
	n.points, n.twin = make([]geom.Point, size), make([]int32, size)
	m := matcher{network: n, first: make([]int32, size), shift: bits.LeadingZeros64(uint64(size))}
	m.slots = make([]int32, 1<<(64-m.shift))
	for _, pass := range []func(*ring){m.match, m.settle} {
		err := w.ForSpans(len(n.rings), span, func(_ *work.Worker, from, to int) error {
			for i := from; i < to; i++ {
				pass(&n.rings[i])
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return n, nil
}

// load copies a ring's vertices. As in GEOS, a repeated one becomes a junction.
func (n *network) load(r *ring) {
	r.to = r.from
	for i := 0; i < len(r.ordinates); i += int(r.stride) {
		if p := (geom.Point{X: r.ordinates[i], Y: r.ordinates[i+1]}); i > 0 && p == n.points[r.to-1] {
			n.twin[r.to-1] = junction
		} else {
			n.points[r.to] = p
			r.to++
		}
	}
	if n.points[r.to-1] == n.points[r.from] {
		r.to--
		n.twin[r.from] |= n.twin[r.to]
	}
	if r.to-r.from < 3 {
		r.to = r.from
	}
	n.points[r.from-1], n.points[r.to] = n.points[r.to-1], n.points[r.from]
}

// matcher finds equal vertices through a hash table that all workers fill at
// once. Which place of a vertex gets there first changes no result.
type matcher struct {
	*network
	slots []int32
	shift int
	first []int32 // for each place, the place of its vertex that is in the table
}

func (m *matcher) match(r *ring) {
	m.load(r)
	const batch = 64
	var slots [batch]int
	for from := r.from; from < r.to; from += batch {
		// Asking for many slots before using any lets the cache misses overlap.
		touched, count := int32(0), min(batch, r.to-from)
		for i, p := range m.points[from : from+count] {
			slots[i] = int(planar.Hash(p) >> m.shift)
			touched += atomic.LoadInt32(&m.slots[slots[i]])
		}
		runtime.KeepAlive(touched)
		for i := range count {
			m.insert(from+i, slots[i])
		}
	}
}

func (m *matcher) insert(place int32, slot int) {
	for ; ; slot = (slot + 1) & (len(m.slots) - 1) {
		if atomic.LoadInt32(&m.slots[slot]) == 0 && atomic.CompareAndSwapInt32(&m.slots[slot], 0, place) {
			return
		}
		first := atomic.LoadInt32(&m.slots[slot])
		if m.points[first] != m.points[place] {
			continue
		}
		m.first[place] = first
		a, b, c, d := m.points[place-1], m.points[place+1], m.points[first-1], m.points[first+1]
		sameBorder := (a == d && b == c || a == c && b == d) && m.twin[place] != junction
		if !sameBorder || !atomic.CompareAndSwapInt32(&m.twin[first], alone, place) {
			atomic.StoreInt32(&m.twin[first], junction)
		}
		return
	}
}

// settle tells the places that came later what the first has learnt.
func (m *matcher) settle(r *ring) {
	for place := r.from; place < r.to; place++ {
		if first := m.first[place]; first != 0 {
			if m.twin[place] = first; m.twin[first] == junction {
				m.twin[place] = junction
			}
		}
	}
}

// leader is the earliest place of a vertex that is no junction.
func (n *network) leader(place int32) int32 {
	if twin := n.twin[place]; twin > alone {
		return min(twin, place)
	}
	return place
}

// border is a stretch of a ring from one junction to the next, or all of a ring
// that has none.
type border struct {
	points []geom.Point // the ends are equal if it is a whole ring
	// boxes is a binary tree over runs of points, with its root at 1; nil for a short border.
	boxes []geom.Box
	ring  *ring
	start int32 // the place of the first point
	free  bool  // it has no junction, so its first point may go
}

// run is the number of points under a leaf of a border's tree.
const run = 16

// place is the place of a border's point.
func (b *border) place(i int32) int32 {
	if i += b.start; i >= b.ring.to {
		return i - (b.ring.to - b.ring.from)
	}
	return i
}

// borders lists the borders in order of first appearance. Only those with no
// vertex between their ends are listed for both of their rings.
func (n *network) borders(w *work.Worker) ([]border, error) {
	parts := make([][]border, (len(n.rings)+span-1)/span)
	err := w.ForSpans(len(n.rings), span, func(_ *work.Worker, from, to int) error {
		part := make([]border, 0, 4*(to-from))
		for i := from; i < to; i++ {
			part = n.appendBorders(part, &n.rings[i])
		}
		parts[from/span] = part
		return nil
	})
	return slices.Concat(parts...), err
}

func (n *network) appendBorders(dst []border, r *ring) []border {
	if r.from == r.to {
		return dst
	}
	first := r.from + int32(slices.Index(n.twin[r.from:r.to], junction))
	if first < r.from {
		return n.appendBorder(dst, border{points: n.points[r.from : r.to+1], ring: r, start: r.from, free: true})
	}
	start := first
	for end := first + 1; end < r.to; end++ {
		if n.twin[end] == junction {
			dst, start = n.appendBorder(dst, border{points: n.points[start : end+1], ring: r, start: start}), end
		}
	}
	last := border{points: n.points[start : r.to+1], ring: r, start: start}
	if first > r.from {
		last.points = slices.Concat(last.points, n.points[r.from+1:first+1])
	}
	return n.appendBorder(dst, last)
}

func (n *network) appendBorder(dst []border, b border) []border {
	if inner := b.place(1); n.leader(inner) != inner {
		return dst
	}
	if len(b.points) > 2*run {
		leaves := 1 << bits.Len(uint(len(b.points)-1)/run)
		b.boxes = make([]geom.Box, 2*leaves)
		for i := range leaves {
			b.boxes[leaves+i] = geom.BoundsOf(b.points[min(i*run, len(b.points)):min((i+1)*run, len(b.points))])
		}
		for i := leaves - 1; i > 0; i-- {
			b.boxes[i] = b.boxes[2*i].Union(b.boxes[2*i+1])
		}
	}
	return append(dst, b)
}

// search appends the indexes, from up to to, of the points that lie in box.
func (b *border) search(dst []int32, box geom.Box, from, to int32) []int32 {
	if b.boxes == nil {
		return b.scan(dst, box, from, to)
	}
	return b.descend(dst, box, from, to, 1, 0, int32(len(b.boxes)/2*run))
}

// searchAround is search among the points before a corner, and after it up to end.
// It climbs from the corner, since little but that has a box near by.
func (b *border) searchAround(dst []int32, box geom.Box, c corner, end int32) []int32 {
	if b.boxes == nil {
		return b.scan(b.scan(dst, box, 0, c.prev), box, c.next+1, end)
	}
	first := c.at / run * run
	dst = b.scan(b.scan(dst, box, first, c.prev), box, c.next+1, min(end, first+run))
	for node, size := int32(len(b.boxes)/2)+c.at/run, int32(run); node > 1; node, size = node/2, 2*size {
		switch {
		case !b.boxes[node^1].Intersects(box):
		case node%2 == 1:
			dst = b.descend(dst, box, 0, c.prev, node^1, first-size, size)
		default:
			dst = b.descend(dst, box, c.next+1, end, node^1, first+size, size)
		}
		first &^= size
	}
	return dst
}

// descend is search under a node that has size points, starting at first.
func (b *border) descend(dst []int32, box geom.Box, from, to, node, first, size int32) []int32 {
	switch {
	case first >= to || first+size <= from || !b.boxes[node].Intersects(box):
		return dst
	case size == run:
		return b.scan(dst, box, max(from, first), min(to, first+size))
	}
	dst = b.descend(dst, box, from, to, 2*node, first, size/2)
	return b.descend(dst, box, from, to, 2*node+1, first+size/2, size/2)
}

func (b *border) scan(dst []int32, box geom.Box, from, to int32) []int32 {
	for i := from; i < to; i++ {
		if box.Covers(b.points[i].Box()) {
			dst = append(dst, i)
		}
	}
	return dst
}
