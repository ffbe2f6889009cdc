package relate

import (
	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/index"
)

const (
	// window is how many rows are looked at together.
	window = 128
	// mostListed is how many candidates of a row are worth listing before they are needed.
	mostListed = 96
)

// Rows are geometries by number, which do not change. The value must be comparable.
type Rows interface{ Geometry(row int) geom.WKB }

// Expect makes searches of l faster, and changes no result. A caller that goes
// through count rows in order calls it before it searches for each.
func (q *Query) Expect(l *Layer, c Condition, rows Rows, row, count int) {
	s := &q.shortlist
	if s.moveTo(question{l, rows, 0, c.Distance}, row, count) {
		return
	}
	located := l.locatesPoints(c)
	if located {
		q.ahead.look(l, rows, s.from, s.to)
	}
	if s.listed = !located || q.ahead.count < (s.to-s.from)/2; s.listed {
		s.findBoxes()
		for i := range s.boxes {
			s.reaches[i], s.grown[i] = c.Distance, s.boxes[i].Grow(c.Distance*generous)
		}
		s.searches.Run(l.tree, s.grown[:len(s.boxes)], mostListed)
		s.fetchShapes()
	}
}

// ExpectNearest is [Query.Expect] for [Query.Nearest]. Any features that will be skipped count towards k.
func (q *Query) ExpectNearest(l *Layer, k int, limit float64, rows Rows, row, count int) {
	s := &q.shortlist
	if s.moveTo(question{l, rows, k, limit}, row, count) {
		return
	}
	if s.listed = k >= 1 && k <= index.MostGuessed && l.tree.Len() > 0; s.listed {
		s.findBoxes()
		s.searches.RunNear(l.tree, s.boxes, s.reaches, k, limit, mostListed)
		s.fetchShapes()
	}
}

// A question is what some rows ask of a layer: the k nearest features within a distance, or all if k is 0.
type question struct {
	layer    *Layer
	rows     Rows
	k        int
	distance float64
}

// shortlist has the candidates of a window of rows, found together.
type shortlist struct {
	question
	from, to, row int
	listed        bool
	shapes        []geom.WKB
	boxes, grown  []geom.Box
	reaches       []float64
	searches      index.Searches
	fetched       byte // keeps the compiler from dropping loads
}

// moveTo reports whether a row is in the window. If not, a new one starts there.
func (s *shortlist) moveTo(q question, row, count int) bool {
	if s.row = row; s.from <= row && row < s.to && s.question == q {
		return true
	}
	s.question, s.from, s.to = q, row, min(count, row+window)
	return false
}

func (s *shortlist) findBoxes() {
	if s.shapes == nil {
		s.shapes, s.boxes, s.grown, s.reaches = make([]geom.WKB, window), make([]geom.Box, window), make([]geom.Box, window), make([]float64, window)
	}
	s.boxes = s.boxes[:s.to-s.from]
	for i := range s.boxes {
		s.shapes[i] = s.rows.Geometry(s.from + i)
		s.boxes[i] = s.shapes[i].Bounds()
	}
}

// fetchShapes reads the candidates, which lie anywhere in memory. In a short loop, the waits for them overlap.
func (s *shortlist) fetchShapes() {
	if l := s.layer; !l.onlyPoints {
		var sum byte
		for _, place := range s.searches.All() {
			shape := l.shapes[l.tree.ID(place)]
			sum += shape[0] + shape[len(shape)-1]
		}
		s.fetched = sum
	}
}

// expected gives the number of a row in the window, if it is the one that was expected.
func (s *shortlist) expected(l *Layer, row geom.WKB) (i int, ok bool) {
	i = s.row - s.from
	return i, s.listed && s.layer == l && row.IsSame(s.shapes[i])
}
