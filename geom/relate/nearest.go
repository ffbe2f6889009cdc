package relate

import (
	"math"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/index"
)

// Distance is [Query.Nearest] for one pair of shapes. It finds none if either
// is empty, or if they are farther apart than limit.
func (q *Query) Distance(a, b geom.WKB, limit float64) (distance float64, found bool) {
	box := b.Bounds()
	if q.load(a).Vertices == 0 || box.IsEmpty() {
		return 0, false
	}
	alone := Layer{shapes: []geom.WKB{b}}
	distance = q.distanceTo(&alone, 0, &box, 0, limit)
	return distance, distance <= limit
}

// Nearest lists the k features of l that are nearest to row, shape to shape, and
// no farther than limit. They come nearest first, and ties go to the lowest id.
// Skip, unless nil, says which features to pass over.
func (q *Query) Nearest(l *Layer, row geom.WKB, k int, limit float64, skip func(id int32) bool) []index.Neighbor {
	measure := func(id int32, box *geom.Box, worst float64) float64 {
		if skip != nil && skip(id) {
			return math.NaN()
		}
		return q.distanceTo(l, id, box, 0, worst)
	}
	from := q.load(row).Box
	if i, ok := q.shortlist.expected(l, row); ok {
		if places, ok := q.shortlist.searches.Found(i); ok && len(places) <= index.MostAmong {
			reach := min(limit, q.shortlist.reaches[i])
			q.neighbors = q.queue.NearestAmong(q.neighbors[:0], l.tree, places, from, k, reach, measure)
			if len(q.neighbors) == k || reach == limit {
				return q.neighbors
			}
		}
	}
	q.neighbors = q.queue.Nearest(q.neighbors[:0], l.tree, from, k, limit, measure)
	return q.neighbors
}

// distanceTo is [ruler.distance] from the row to a feature, whose box is given.
func (q *Query) distanceTo(l *Layer, id int32, box *geom.Box, enough, limit float64) float64 {
	if point, ok := l.pointAt(id, box); ok {
		return q.distanceToPoint(point, limit)
	}
	if q.row.Vertices == 1 {
		at := geom.Point{X: q.row.Box.MinX, Y: q.row.Box.MinY}
		if distance, ok := distanceFromOutside(at, l.shapes[id], box); ok {
			return distance
		}
		return q.ruler.distanceToPoint(at, l.Prepared(id, &q.feature), limit)
	}
	return q.ruler.distance(&q.row, l.Prepared(id, &q.feature), enough, limit)
}

func (q *Query) distanceToPoint(point geom.Point, limit float64) float64 {
	if q.row.Vertices == 1 {
		return point.Distance(geom.Point{X: q.row.Box.MinX, Y: q.row.Box.MinY})
	}
	return q.ruler.distanceToPoint(point, &q.row, limit)
}
