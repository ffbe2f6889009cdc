package relate

import (
	"bytes"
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
	loaded       bool // whether row is the one being matched
	ids          []int32
	candidates   []candidate
	hits         []hit
	neighbors    []index.Neighbor
	queue        index.Queue
	ruler        ruler
	judge        judge
	ahead        lookahead
	shortlist    shortlist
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
	q.ids, q.candidates, q.loaded = q.ids[:0], q.candidates[:0], false
	if i, ok := q.shortlist.expected(l, row); ok && q.shortlist.reaches[i] == c.Distance {
		if places, ok := q.shortlist.searches.Found(i); ok && len(places) == 0 {
			return q.ids, nil
		} else if ok {
			for _, place := range places {
				q.candidates = append(q.candidates, candidateAt(l.tree, place))
			}
			return q.tryCandidates(&trial{w, l, row, q.shortlist.boxes[i], c, most})
		}
	}
	t := trial{w, l, row, row.Bounds(), c, most}
	near := t.box.Grow(c.Distance * generous)
	if q.listCandidates(l, near, most) {
		return q.tryCandidates(&t)
	}
	var err error
	q.queue.VisitInOrder(l.tree, near, func(place index.Place) bool {
		err = q.try(&t, place)
		return err == nil && len(q.ids) < most
	})
	return q.ids, err
}

// A trial is the search for the matches of one row.
type trial struct {
	worker *work.Worker
	layer  *Layer
	row    geom.WKB
	box    geom.Box
	Condition
	most int
}

func (q *Query) tryCandidates(t *trial) (_ []int32, err error) {
	sortCandidates(q.candidates)
	for i := 0; i < len(q.candidates) && len(q.ids) < t.most && err == nil; i++ {
		err = q.try(t, q.candidates[i].place())
	}
	return q.ids, err
}

// try adds a feature to q.ids if it matches. The row is loaded only if need be.
func (q *Query) try(t *trial, place index.Place) (err error) {
	id, box := t.layer.tree.ID(place), t.layer.tree.Box(place)
	holds, decided := t.byBoxes(&t.box, box)
	if !decided && t.Predicate == Intersects && t.box == *box && bytes.Equal(t.row, t.layer.shapes[id]) {
		holds, decided = true, true
	}
	if !decided && t.Distance > 0 && t.layer.onlyPoints {
		if distance, ok := distanceFromOutside(geom.Point{X: box.MinX, Y: box.MinY}, t.row, &t.box); ok {
			holds, decided = distance <= t.Distance, true
		}
	}
	if !decided {
		if !q.loaded {
			q.load(t.row)
		}
		holds, err = q.matches(t.worker, t.layer, id, box, t.Condition)
	}
	q.ids = append(q.ids, id)[:len(q.ids)+int(bit(holds))]
	return err
}

// A candidate is the id of a feature above its place in the tree, and so sorts by id.
type candidate uint64

func candidateAt(t *index.Tree, place index.Place) candidate {
	return candidate(t.ID(place))<<32 | candidate(place)
}

func (c candidate) place() index.Place { return index.Place(uint32(c)) }

// sortCandidates sorts a few without branches, which their order would mispredict.
func sortCandidates(list []candidate) {
	const few = 12
	if len(list) > few {
		slices.Sort(list)
		return
	}
	for i := 1; i < len(list); i++ {
		carried := list[i]
		for j, other := range list[:i] {
			list[j], carried = min(other, carried), max(other, carried)
		}
		list[i] = carried
	}
}

// listCandidates gives up if there are far more of them than matches are wanted.
func (q *Query) listCandidates(l *Layer, reach geom.Box, wanted int) bool {
	return l.tree.VisitPlaces(reach, func(place index.Place) bool {
		q.candidates = append(q.candidates, candidateAt(l.tree, place))
		return len(q.candidates)-mostListed < wanted
	})
}

// byBoxes decides a condition of distance, if the shapes' boxes are enough for that.
func (c Condition) byBoxes(a, b *geom.Box) (holds, decided bool) {
	if c.Distance == 0 {
		return false, false
	}
	surely, maybe := a.Within(b, c.Distance)
	return surely, surely == maybe
}

func (q *Query) load(row geom.WKB) *Prepared {
	q.judge.forget(&q.row)
	q.loaded = true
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

func (q *Query) matches(w *work.Worker, l *Layer, id int32, box *geom.Box, c Condition) (bool, error) {
	if c.Distance > 0 {
		return q.distanceTo(l, id, box, c.Distance, c.Distance) <= c.Distance, nil
	}
	if point, ok := l.pointAt(id, box); ok && q.row.Is(geom.TypePolygon) {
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
