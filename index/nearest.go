package index

import (
	"math"
	"slices"
)

// Neighbor is an item and its distance.
type Neighbor struct {
	ID       int32
	Distance float64
}

// Measure gives the distance to an item, whose box it must not change.
type Measure func(id int32, box *Box, worst float64) float64

// Queue is the memory of nearest searches, kept to be used again. The zero
// Queue is ready; it serves one search at a time.
type Queue struct {
	opened []opened
	open   Heap       // opened nodes, by the squared distance to their next child
	best   []Neighbor // the nearest items so far, in order
	gaps   []uint64
}

// opened is a node whose children have been measured. Only its nearest child not
// yet taken is in the heap, since most of the others will never be needed.
type opened struct {
	level, first int32 // of its children
	// gaps are the bits of squared distances, which order as the numbers do, with
	// the child's place in the last three.
	gaps [fanout]uint64
}

const taken = math.MaxUint64

// next gives the place of the nearest child left, and its squared distance; NaN
// if there is none. It is not inlined, for the reason that [leastFrom] gives.
//
//go:noinline
func (o *opened) next() (place int, gap float64) {
	g := &o.gaps
	least := min(min(min(g[0], g[1]), min(g[2], g[3])), min(min(g[4], g[5]), min(g[6], g[7])))
	return int(least % fanout), math.Float64frombits(least &^ (fanout - 1))
}

// openNode measures the children of a node, and returns its index in q.opened.
func (q *Queue) openNode(t *Tree, level, node int, from *Box) int {
	q.opened = append(q.opened, opened{int32(level - 1), int32(node * fanout), [...]uint64{taken, taken, taken, taken, taken, taken, taken, taken}})
	last := len(q.opened) - 1
	gaps, children := &q.opened[last].gaps, t.children(level, node)
	for i := range children {
		gaps[i%fanout] = math.Float64bits(from.squaredDistance(&children[i]))&^(fanout-1) | uint64(i)
	}
	return last
}

// Nearest appends the k items of t that are nearest to a shape within from, and
// no farther than limit. They come nearest first, and ties go to the lowest id.
//
// measure gives the distance to an item, which must not be less than that
// between from and the item's box, or NaN to pass it over. Any distance above
// worst loses, so measure need not find out by how much. Items whose boxes are
// one and the same point must be equally far.
func (q *Queue) Nearest(dst []Neighbor, t *Tree, from Box, k int, limit float64, measure Measure) []Neighbor {
	if t.Len() == 0 || from.IsEmpty() || k < 1 {
		return dst
	}
	q.opened, q.open, q.best = q.opened[:0], q.open[:0], q.best[:0]
	for at := q.openNode(t, len(t.levels)-1, 0, &from); ; {
		node, reach := &q.opened[at], squaredReach(limit)
		place, gap := node.next()
		if !(gap <= reach) || len(q.open) > 0 && q.open[0].Key < gap {
			// Another node has a nearer child, or nothing in reach is left.
			if gap <= reach {
				q.open.Push(Entry{gap, int64(at)})
			}
			if len(q.open) == 0 || q.open[0].Key > reach {
				break
			}
			at = int(q.open.Pop().Ref)
			continue
		}
		node.gaps[place] = taken
		if child := int(node.first) + place; node.level == 0 {
			limit, _ = q.consider(t.ids[child], &t.levels[0][child], k, limit, measure)
		} else if box := &t.levels[node.level][child]; box.MinX == box.MaxX && box.MinY == box.MaxY {
			limit = q.considerPile(t.idsUnder(int(node.level), child), box, k, limit, measure)
		} else {
			if _, gap := node.next(); gap <= reach {
				q.open.Push(Entry{gap, int64(at)})
			}
			at = q.openNode(t, int(node.level), child, &from)
		}
	}
	return append(dst, q.best...)
}

// MostAmong is the most places that [Queue.NearestAmong] takes.
const MostAmong = 256

// NearestAmong is [Queue.Nearest] for only the items at some places.
func (q *Queue) NearestAmong(dst []Neighbor, t *Tree, places []Place, from Box, k int, limit float64, measure Measure) []Neighbor {
	q.best, q.gaps = q.best[:0], slices.Grow(q.gaps[:0], len(places))
	// As in an opened node, each gap ends in its number.
	gaps, count, reach := q.gaps[:len(places)], 0, squaredReach(limit)
	for i, place := range places {
		gap := from.squaredDistance(t.Box(place))
		gaps[count] = math.Float64bits(gap)&^(MostAmong-1) | uint64(i)
		count += bit(gap <= reach)
	}
	for floor := uint64(0); ; {
		least, ok := leastFrom(floor, gaps[:count])
		if !ok || math.Float64frombits(least&^(MostAmong-1)) > squaredReach(limit) {
			return append(dst, q.best...)
		}
		place := places[least%MostAmong]
		limit, _ = q.consider(t.ID(place), t.Box(place), k, limit, measure)
		floor = least + 1
	}
}

// leastFrom is the least gap that is not below floor. Inlined, its result would be
// seen to choose an address, and the compiler would then use branches.
//
//go:noinline
func leastFrom(floor uint64, gaps []uint64) (_ uint64, ok bool) {
	rise := uint64(math.MaxInt64) // what lies below the floor wraps around, to beyond this
	for _, gap := range gaps {
		rise = min(rise, gap-floor)
	}
	return floor + rise, rise < math.MaxInt64
}

// considerPile is consider for items on one point. Their ids rise, so once one has lost, all the rest would.
func (q *Queue) considerPile(ids []int32, box *Box, k int, limit float64, measure Measure) float64 {
	for i, lost := 0, false; i < len(ids) && !lost; i++ {
		limit, lost = q.consider(ids[i], box, k, limit, measure)
	}
	return limit
}

// consider keeps an item if it is among the k best, and returns the new limit.
// An item that is passed over has not lost.
func (q *Queue) consider(id int32, box *Box, k int, limit float64, measure Measure) (_ float64, lost bool) {
	if len(q.best) == k && limit == 0 && id > q.best[k-1].ID {
		return limit, true // it can only tie, and would lose
	}
	found := Neighbor{id, measure(id, box, limit)}
	if !(found.Distance <= limit) {
		return limit, found.Distance > limit
	}
	// Items come nearly in order, so few are moved.
	q.best = append(q.best, found)
	at := len(q.best) - 1
	for ; at > 0 && found.before(q.best[at-1]); at-- {
		q.best[at] = q.best[at-1]
	}
	if q.best[at] = found; len(q.best) < k {
		return limit, false
	}
	q.best = q.best[:k]
	return q.best[k-1].Distance, at == k
}

func (n Neighbor) before(o Neighbor) bool {
	return n.Distance < o.Distance || n.Distance == o.Distance && n.ID < o.ID
}

// squaredReach is a little generous, so that rounding loses no tie.
func squaredReach(limit float64) float64 { return limit * limit * (1 + 0x1p-40) }

// Distance is the least distance between two boxes that are not empty.
func (b Box) Distance(o Box) float64 { return math.Sqrt(b.squaredDistance(&o)) }

// Span is the greatest distance between points of two boxes that are not empty.
func (b Box) Span(o Box) float64 { return math.Sqrt(b.squaredSpan(&o)) }

func (b *Box) squaredSpan(o *Box) float64 {
	dx, dy := positive(b.MaxX-o.MinX, o.MaxX-b.MinX), positive(b.MaxY-o.MinY, o.MaxY-b.MinY)
	return float64(dx*dx) + float64(dy*dy)
}

// Within reports whether shapes in two boxes are sure to lie within a distance of each other, and whether they may.
func (b *Box) Within(o *Box, distance float64) (surely, maybe bool) {
	return squaredReach(1)*b.squaredSpan(o) < distance*distance, b.squaredDistance(o) <= squaredReach(distance)
}

func (b *Box) squaredDistance(o *Box) float64 {
	dx, dy := positive(b.MinX-o.MaxX, o.MinX-b.MaxX), positive(b.MinY-o.MaxY, o.MinY-b.MaxY)
	return float64(dx*dx) + float64(dy*dy)
}

// positive is max(a, b, 0), which is several times quicker to find on the bits.
func positive(a, b float64) float64 {
	return math.Float64frombits(uint64(max(int64(math.Float64bits(a)), int64(math.Float64bits(b)), 0)))
}
