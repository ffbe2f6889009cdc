package coverage

import (
	"github.com/gander-geo/gander/geom"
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

// corner is a point with the neighbours that it had when it was queued.
type corner struct {
	area           float64
	at, prev, next int32
}

func (c *corner) before(o *corner) bool { return c.area < o.area || c.area == o.area && c.at < o.at }

// cornerQueue is a binary heap. One from container/heap would allocate for each corner.
type cornerQueue []corner

func (q *cornerQueue) push(c corner) {
	heap := append(*q, c) //nolint:gocritic // stored below
	i := len(heap) - 1
	for ; i > 0 && c.before(&heap[(i-1)/2]); i = (i - 1) / 2 {
		heap[i] = heap[(i-1)/2]
	}
	heap[i], *q = c, heap
}

func (q *cornerQueue) pop() corner {
	heap := *q
	size := len(heap) - 1
	top, last, i := heap[0], heap[size], 0
	for child := 1; child < size; child = 2*i + 1 {
		if child+1 < size && heap[child+1].before(&heap[child]) {
			child++
		}
		if !heap[child].before(&last) {
			break
		}
		heap[i], i = heap[child], child
	}
	heap[i], *q = last, heap[:size]
	return top
}
