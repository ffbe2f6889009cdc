package coverage

import (
	"math"
	"slices"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/index"
)

type triangle [3]geom.Point

// holds reports whether p, which is in the triangle's box, lies in it or on
// it without being one of its corners.
func (t *triangle) holds(p geom.Point) bool {
	if p == t[0] || p == t[1] || p == t[2] {
		return false
	}
	a, b := geom.Orient(t[0], t[1], p), geom.Orient(t[1], t[2], p)
	if a*b < 0 {
		return false
	}
	return (a+b)*geom.Orient(t[2], t[0], p) >= 0
}

// corner is a point between its neighbours.
type corner struct{ at, prev, next int32 }

// cornerQueue gives the points of a border by the area of their corners, least first.
// A heap of a whole long border would not fit the cache, so there the larger corners
// wait in bands of area, and most have changed before their turn.
type cornerQueue struct {
	areas []float64 // by point; NaN unless it is queued
	heap  index.Heap
	bands [][]index.Entry // those still waiting, the largest first
	top   uint64          // the bits of the largest area
}

func (q *cornerQueue) reset(points int, maxArea float64) {
	const longBorder, bands = 2048, 1024
	q.areas, q.heap, q.bands, q.top = slices.Grow(q.areas[:0], points)[:points], q.heap[:0], nil, math.Float64bits(maxArea)
	if points >= longBorder {
		q.bands = make([][]index.Entry, bands)
	}
}

// set queues a point, in place of any earlier entry. An area of NaN only takes that away.
func (q *cornerQueue) set(at int32, area float64) {
	const bandShift = 47 // 32 bands for each power of two
	if q.areas[at] = area; math.IsNaN(area) {
		return
	}
	entry := index.Entry{Key: area, Ref: int64(at)}
	if band := (q.top - math.Float64bits(area)) >> bandShift; band < uint64(len(q.bands)) {
		q.bands[band] = append(q.bands[band], entry)
	} else {
		q.heap.Push(entry)
	}
}

// pop gives the next point, or none.
func (q *cornerQueue) pop() int32 {
	for {
		for len(q.heap) > 0 {
			if e := q.heap.Pop(); q.areas[e.Ref] == e.Key {
				q.areas[e.Ref] = math.NaN()
				return int32(e.Ref)
			}
		}
		last := len(q.bands) - 1
		if last < 0 {
			return none
		}
		for _, e := range q.bands[last] {
			if q.areas[e.Ref] == e.Key {
				q.heap.Push(e)
			}
		}
		q.bands[last], q.bands = nil, q.bands[:last]
	}
}
