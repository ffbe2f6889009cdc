package relate

import (
	"math"
	"slices"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/index"
)

// Query is one worker's memory for searching layers; its zero value is ready.
// The slices that its methods return last until its next search.
type Query struct {
	row, feature Prepared
	ids          []int32
	hits         []hit
	neighbors    []index.Neighbor
	queue        index.Queue
	ruler        ruler
	judge        judge
	ahead        lookahead
}

// Condition is what makes a feature match a row.
type Condition struct {
	// Predicate is read as "row Predicate feature".
	Predicate Predicate
	// Distance, with [Intersects], also matches features that near.
	Distance float64
}

// Converse is the same condition, with the row and the feature swapped.
func (c Condition) Converse() Condition { return Condition{c.Predicate.Converse(), c.Distance} }

// All lists, in order, the features of l that match row. Like [Query.First],
// it may release the worker's GEOS context.
func (q *Query) All(w *work.Worker, l *Layer, row geom.WKB, c Condition) ([]int32, error) {
	return q.match(w, l, row, c, math.MaxInt)
}

// First is [Query.All] that stops after one feature.
func (q *Query) First(w *work.Worker, l *Layer, row geom.WKB, c Condition) ([]int32, error) {
	return q.match(w, l, row, c, 1)
}

func (q *Query) match(w *work.Worker, l *Layer, row geom.WKB, c Condition, most int) ([]int32, error) {
	if l.locatesPoints(c) {
		if point, ok := row.AsPoint(); ok && q.matchPoint(l.areas(), point, c.Predicate) {
			return q.ids[:min(len(q.ids), most)], nil
		}
	}
	q.ids = l.tree.Search(q.ids[:0], q.load(row).Box.Grow(c.Distance*generous))
	slices.Sort(q.ids)
	matches := q.ids[:0]
	for _, id := range q.ids {
		holds, err := q.matches(w, l, id, c)
		if err != nil {
			return nil, err
		}
		if holds {
			if matches = append(matches, id); len(matches) == most {
				break
			}
		}
	}
	return matches, nil
}

func (q *Query) load(row geom.WKB) *Prepared {
	q.judge.forget(&q.row)
	return q.row.Load(row)
}

// matchPoint lists the matches in q.ids, unless the point's cell is so crowded
// that the features' own indexes are the better way.
func (q *Query) matchPoint(areas *grid, point geom.Point, predicate Predicate) bool {
	const crowded = 1024
	at := q.ahead.find(areas, point)
	if len(at.list()) > crowded {
		return false
	}
	q.ids, q.hits = q.ids[:0], areas.locate(q.hits[:0], point, at)
	for _, h := range q.hits {
		if predicate.ofPointAt(h.location) {
			q.ids = append(q.ids, h.id)
		}
	}
	return true
}

func (q *Query) matches(w *work.Worker, l *Layer, id int32, c Condition) (bool, error) {
	if c.Distance > 0 {
		return q.distanceTo(l, id, c.Distance, c.Distance) <= c.Distance, nil
	}
	if point, ok := l.shapes[id].AsPoint(); ok && q.row.Is(geom.TypePolygon) {
		return c.Predicate.Converse().ofPointAt(q.row.Locate(point)), nil
	}
	return q.relates(w, c.Predicate, l.Prepared(id, &q.feature))
}

func (q *Query) relates(w *work.Worker, predicate Predicate, feature *Prepared) (bool, error) {
	if holds, decided := decide(&q.row, predicate, feature); decided {
		return holds, nil
	}
	return q.judge.holds(w.GEOS(), &q.row, predicate, feature)
}

// Holds is [Query.First] for one pair of shapes, without the cost of a layer.
func (q *Query) Holds(w *work.Worker, a geom.WKB, predicate Predicate, b geom.WKB) (bool, error) {
	if !q.load(a).Box.Intersects(q.feature.Load(b).Box) {
		return false, nil
	}
	defer q.judge.forget(&q.feature)
	return q.relates(w, predicate, &q.feature)
}

// Distance is [Query.Nearest] for one pair of shapes. It finds none if either
// is empty, or if they are farther apart than limit.
func (q *Query) Distance(a, b geom.WKB, limit float64) (distance float64, found bool) {
	if q.load(a).Vertices == 0 || b.IsEmpty() {
		return 0, false
	}
	alone := Layer{shapes: []geom.WKB{b}}
	distance = q.distanceTo(&alone, 0, 0, limit)
	return distance, distance <= limit
}

// Nearest lists the k features of l that are nearest to row, shape to shape, and
// no farther than limit. They come nearest first, and ties go to the lowest id.
// Skip, unless nil, says which features to pass over.
func (q *Query) Nearest(l *Layer, row geom.WKB, k int, limit float64, skip func(id int32) bool) []index.Neighbor {
	q.neighbors = q.queue.Nearest(q.neighbors[:0], l.tree, q.load(row).Box, k, limit, func(id int32, box *geom.Box, worst float64) float64 {
		if skip != nil && skip(id) {
			return math.NaN()
		}
		if l.onlyPoints { // the box is in the cache, and the feature is not
			return q.distanceToPoint(geom.Point{X: box.MinX, Y: box.MinY}, worst)
		}
		return q.distanceTo(l, id, 0, worst)
	})
	return q.neighbors
}

// distanceTo is [ruler.distance] from the row to a feature.
func (q *Query) distanceTo(l *Layer, id int32, enough, limit float64) float64 {
	if point, ok := l.shapes[id].AsPoint(); ok {
		return q.distanceToPoint(point, limit)
	}
	return q.ruler.distance(&q.row, l.Prepared(id, &q.feature), enough, limit)
}

func (q *Query) distanceToPoint(point geom.Point, limit float64) float64 {
	if q.row.Vertices == 1 {
		return point.Distance(geom.Point{X: q.row.Box.MinX, Y: q.row.Box.MinY})
	}
	return q.ruler.distanceToPoint(point, &q.row, limit)
}
