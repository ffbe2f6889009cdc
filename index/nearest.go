package index

import "math"

// Neighbor is an item and its distance.
type Neighbor struct {
	ID       int32
	Distance float64
}

// Queue is the memory of nearest searches, kept to be used again. The zero
// Queue is ready; it serves one search at a time.
type Queue struct {
	open heap // nodes and items not yet looked at, by squared distance
	best heap // the nearest so far, negated to put the worst on top
}

// Nearest appends the k items of t that are nearest to a shape within from, and
// no farther than limit. They come nearest first, and ties go to the lowest id.
//
// measure gives the distance to an item, which must not be less than that
// between from and the item's box, or NaN to pass it over. Any distance above
// worst loses, so measure need not find out by how much.
func (q *Queue) Nearest(dst []Neighbor, t *Tree, from Box, k int, limit float64, measure func(id int32, worst float64) float64) []Neighbor {
	if t.Len() == 0 || from.IsEmpty() || k < 1 {
		return dst
	}
	q.open, q.best = q.open[:0], q.best[:0]
	q.open.push(entry{0, int64(len(t.levels)-1) << 32})
	for reach := squaredReach(limit); len(q.open) > 0 && q.open[0].key <= reach; {
		next := q.open.pop()
		level, node := int(next.ref>>32), int(int32(next.ref))
		if level > 0 {
			for i, child := range t.children(level, node) {
				if gap := from.squaredDistance(child); gap <= reach {
					q.open.push(entry{gap, int64(level-1)<<32 | int64(node*fanout+i)})
				}
			}
			continue
		}
		id := t.ids[node]
		if len(q.best) == k && limit == 0 && int64(id) > -q.best[0].ref {
			continue // it can only tie, and would lose
		}
		if distance := measure(id, limit); distance <= limit {
			if q.best.push(entry{-distance, -int64(id)}); len(q.best) > k {
				q.best.pop()
			}
			if len(q.best) == k {
				limit = -q.best[0].key
				reach = squaredReach(limit)
			}
		}
	}
	dst = append(dst, make([]Neighbor, len(q.best))...)
	for i := len(dst) - 1; len(q.best) > 0; i-- {
		worst := q.best.pop()
		dst[i] = Neighbor{int32(-worst.ref), -worst.key}
	}
	return dst
}

// squaredReach is a little generous, so that rounding loses no tie.
func squaredReach(limit float64) float64 { return limit * limit * (1 + 0x1p-40) }

// Distance is the least distance between two boxes that are not empty.
func (b Box) Distance(o Box) float64 { return math.Sqrt(b.squaredDistance(o)) }

func (b Box) squaredDistance(o Box) float64 {
	dx, dy := max(b.MinX-o.MaxX, o.MinX-b.MaxX, 0), max(b.MinY-o.MaxY, o.MinY-b.MaxY, 0)
	return float64(dx*dx) + float64(dy*dy)
}

// heap is a binary heap with the least entry on top. container/heap would cost
// an interface call for every comparison.
type heap []entry

type entry struct {
	key float64
	ref int64
}

func (e entry) less(o entry) bool { return e.key < o.key || e.key == o.key && e.ref < o.ref }

func (h *heap) push(e entry) {
	*h = append(*h, e)
	entries, at := *h, len(*h)-1
	for at > 0 && e.less(entries[(at-1)/2]) {
		entries[at] = entries[(at-1)/2]
		at = (at - 1) / 2
	}
	entries[at] = e
}

func (h *heap) pop() entry {
	entries, n := *h, len(*h)-1
	top, last, at := entries[0], entries[n], 0
	for child := 1; child < n; child = 2*at + 1 {
		if child+1 < n && entries[child+1].less(entries[child]) {
			child++
		}
		if !entries[child].less(last) {
			break
		}
		entries[at], at = entries[child], child
	}
	entries[at], *h = last, entries[:n]
	return top
}
