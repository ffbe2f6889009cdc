package buffer

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/gander-geo/gander/geom"
)

// What a trimmer spends for each segment, before it gives way to GEOS.
const (
	testsPerSegment  = 1000
	passesPerSegment = 32
)

// trimmer cuts the loops off a curve that crosses itself. The buffer is where
// the curve winds clockwise at least once, so its outline is made of the
// stretches that have no winding on their left.
type trimmer struct {
	curve  []geom.Point
	boxes  []geom.Box // a binary tree over consecutive segments; node i has 2i and 2i+1
	budget int
	passes []pass
	places []int32 // of each pass, by its id, once they are sorted
	ring   []geom.Point
}

// pass is one of the two times that the curve goes through a crossing.
type pass struct {
	at      geom.Point
	along   float64 // from the start of its segment
	segment int32
	id      int32 // the other pass has id^1
	winding int32 // gained here, on the curve's left
}

// trim gives the outline of a closed curve. It gives nil if that is more than one
// ring, or if the curve touches itself, or crosses within near of a crossing or vertex.
func (t *trimmer) trim(curve []geom.Point, near float64) []geom.Point {
	t.startOutside(curve)
	segments := len(t.curve) - 1
	if geom.Orient(t.curve[segments-1], t.curve[0], t.curve[1]) != right {
		return nil
	}
	t.index()
	t.passes, t.budget = t.passes[:0], testsPerSegment*segments
	for node := 1; node < len(t.boxes)/2; node++ {
		if !t.cross(2*node, 2*node+1) {
			return nil
		}
	}
	slices.SortFunc(t.passes, func(a, b pass) int {
		if a.segment != b.segment {
			return int(a.segment - b.segment)
		}
		return cmp.Compare(a.along, b.along)
	})
	t.places = slices.Grow(t.places[:0], len(t.passes))[:len(t.passes)]
	exits, winding := 0, int32(0)
	for i, p := range t.passes {
		// Rounding must not be able to change the order of crossings and vertices.
		if p.along < near || p.at.Distance(t.curve[p.segment+1]) < near ||
			i > 0 && p.segment == t.passes[i-1].segment && p.along-t.passes[i-1].along < near {
			return nil
		}
		t.places[p.id] = int32(i)
		if winding += p.winding; winding == 0 {
			exits++
		}
	}
	return t.follow(exits)
}

// startOutside copies a closed curve from its least vertex, which is on the outline.
func (t *trimmer) startOutside(curve []geom.Point) {
	least := 0
	for i, p := range curve {
		if p.Before(curve[least]) {
			least = i
		}
	}
	t.curve = append(append(t.curve[:0], curve[least:]...), curve[1:least+1]...)
}

func (t *trimmer) segment(i int) geom.Segment { return geom.Segment{A: t.curve[i], B: t.curve[i+1]} }

func (t *trimmer) index() {
	segments := len(t.curve) - 1
	leaves := 1 << bits.Len(uint(segments-1))
	t.boxes = slices.Grow(t.boxes[:0], 2*leaves)[:2*leaves]
	for i := range leaves {
		if t.boxes[leaves+i] = geom.EmptyBox(); i < segments {
			t.boxes[leaves+i] = t.segment(i).Box()
		}
	}
	for node := leaves - 1; node > 0; node-- {
		t.boxes[node] = t.boxes[2*node].Union(t.boxes[2*node+1])
	}
}

// cross records the crossings between two nodes of one level, a before b.
func (t *trimmer) cross(a, b int) bool {
	if !t.boxes[a].Intersects(t.boxes[b]) {
		return true
	}
	leaves := len(t.boxes) / 2
	if t.budget--; a < leaves {
		return t.budget > 0 && t.cross(2*a, 2*b) && t.cross(2*a, 2*b+1) && t.cross(2*a+1, 2*b) && t.cross(2*a+1, 2*b+1)
	}
	i, j, segments := a-leaves, b-leaves, len(t.curve)-1
	if j == i+1 || j-i == segments-1 {
		return true // neighbours; if they overlap, one also touches a third segment
	}
	s, o := t.segment(i), t.segment(j)
	if meeting := s.Meet(o); meeting != geom.Cross {
		return meeting == geom.Apart
	}
	at, id, winding := s.Crossing(o), int32(len(t.passes)), int32(geom.Orient(o.A, o.B, s.A))
	t.passes = append(t.passes,
		pass{at, s.A.Distance(at), int32(i), id, winding},
		pass{at, o.A.Distance(at), int32(j), id + 1, -winding})
	return len(t.passes) < passesPerSegment*segments
}

// follow goes along the outside, changing strand at each crossing. The ring is
// the whole outline only if it takes every exit from the inside.
func (t *trimmer) follow(exits int) []geom.Point {
	t.ring = t.ring[:0]
	from := 0
	for next := 0; next < len(t.passes); exits-- {
		entry := t.passes[next]
		if entry.winding < 0 || exits == 0 {
			return nil
		}
		t.ring = append(append(t.ring, t.curve[from:entry.segment+1]...), entry.at)
		exit := t.places[entry.id^1]
		from, next = int(t.passes[exit].segment)+1, int(exit)+1
	}
	if exits != 0 {
		return nil
	}
	t.ring = append(t.ring, t.curve[from:]...)
	return t.ring
}
