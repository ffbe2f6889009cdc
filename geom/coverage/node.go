package coverage

import (
	"errors"
	"math"
	"slices"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/planar"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/index"
)

var errTangled = errors.New("the borders are too tangled to be snapped together; try a larger snap_distance, or snap_to_grid first")

// newLinework snaps and cuts the rings of polygons, which lie in box, until
// segments either coincide or meet only at their ends.
func newLinework(w *work.Worker, polygons []geom.WKB, box geom.Box, tolerance float64) (*linework, error) {
	count := 0
	for _, g := range polygons {
		count += g.NumPoints()
	}
	// Many borders that are only roundings apart may never settle. Then they are
	// snapped afresh, less finely.
	coarsest := max(1<<16*roundingIn(box), defaultSnapDistance(box))
	for finest := roundingIn(box); finest <= coarsest; finest *= 16 {
		l := &linework{
			vertexSet: newVertexSet(count, min(max(tolerance, finest), 4*maxCoordinate)),
			path:      make([]int32, 0, count+len(polygons)),
			disturbed: make([]bool, len(polygons)),
		}
		l.snapRings(polygons)
		if settled, err := l.settle(w, finest); settled || err != nil {
			return l, err
		}
	}
	return nil, errTangled
}

// settle cuts segments where they meet. That bends them, so they may cross
// others: further rounds cut those, snapping by finest and then a little farther.
func (l *linework) settle(w *work.Worker, finest float64) (settled bool, err error) {
	const rounds, doublings = 10, 7
	var bent []bool
	limit := 0 // with more cuts in a round, they are feeding on each other
	for round := range rounds {
		cuts, err := l.findCuts(w, bent)
		if err != nil || len(cuts) == 0 {
			return true, err
		}
		if len(l.path)+len(cuts) > maxVertices {
			return false, errTooBig
		}
		if round == 0 {
			limit = len(l.path) + 2*len(cuts) + 1<<10
		} else if len(cuts) > limit {
			break
		}
		bent = l.cut(cuts)
		l.setTolerance(math.Ldexp(finest, min(round, doublings)))
	}
	return false, nil
}

// defaultSnapDistance is a 10⁸th of the diagonal of box.
func defaultSnapDistance(box geom.Box) float64 {
	if box.IsEmpty() {
		return 0
	}
	return math.Hypot(box.MaxX-box.MinX, box.MaxY-box.MinY) / 1e8
}

// roundingIn is a distance well above the rounding error of a coordinate in box.
func roundingIn(box geom.Box) float64 {
	return 8 * max(geom.Spacing(box), 0x1p-52/maxCoordinate)
}

// cut puts a vertex into a segment.
type cut struct{ segment, vertex int32 }

// chain is a run of segments that all head into the same quadrant, so that any
// stretch of it lies in the box of its ends.
type chain struct{ from, to int32 }

// findCuts compares all segments that are near each other. After the first
// round, one of the two must be bent, and mere nearness is no reason to go on.
func (l *linework) findCuts(w *work.Worker, bent []bool) ([]cut, error) {
	points := make([]geom.Point, len(l.path))
	for i, id := range l.path {
		if id != none {
			points[i] = l.points[id]
		}
	}
	chains := l.chains(points)
	if bent == nil {
		sortInStrips(chains, points)
	}
	boxes, active := make([]geom.Box, len(chains)), make([]bool, len(chains))
	for i, c := range chains {
		boxes[i] = geom.Segment{A: points[c.from], B: points[c.to]}.Box()
		active[i] = bent == nil || slices.Contains(bent[c.from:c.to], true)
	}
	tree := index.Build(boxes)
	finders := make([]contactFinder, (len(chains)+span-1)/span)
	err := w.ForSpans(len(chains), span, func(_ *work.Worker, from, to int) error {
		f := contactFinder{path: l.path, points: points, tolerance: l.tolerance}
		var hits []int32
		for i := from; i < to; i++ {
			if !active[i] {
				continue
			}
			hits = slices.DeleteFunc(tree.Search(hits[:0], boxes[i].Grow(l.tolerance)), func(j int32) bool { return int(j) <= i && active[j] })
			slices.Sort(hits)
			for _, j := range hits {
				f.compare(chains[i], chains[j])
			}
		}
		finders[from/span] = f
		return nil
	})
	if bent != nil && !slices.ContainsFunc(finders, func(f contactFinder) bool { return f.touched || f.crossings != nil }) {
		return nil, err
	}
	var cuts []cut
	for _, f := range finders {
		cuts = append(cuts, f.cuts...)
		for _, c := range f.crossings {
			vertex := l.snap(c.at, l.heightAt(c))
			cuts = append(cuts, cut{c.a, vertex}, cut{c.b, vertex})
		}
	}
	return cuts, err
}

func (l *linework) chains(points []geom.Point) []chain {
	var chains []chain
	var heading [2]bool
	for i := int32(0); int(i) < len(l.path)-1; i++ {
		if l.path[i] == none || l.path[i+1] == none {
			continue
		}
		now := [2]bool{points[i+1].X >= points[i].X, points[i+1].Y >= points[i].Y}
		if last := len(chains) - 1; last >= 0 && chains[last].to == i && now == heading {
			chains[last].to++
		} else {
			chains, heading = append(chains, chain{i, i + 1}), now
		}
	}
	return chains
}

// sortInStrips orders chains as GEOS's index does: in upright strips, each from
// south to north. Of two crossings that are near each other, the first stays.
func sortInStrips(chains []chain, points []geom.Point) {
	type keyed struct {
		key float64
		chain
	}
	byKey := func(a, b keyed) int {
		if a.key < b.key || a.key == b.key && a.from < b.from {
			return -1
		}
		return 1
	}
	all := make([]keyed, len(chains))
	for i, c := range chains {
		all[i] = keyed{points[c.from].X + points[c.to].X, c}
	}
	slices.SortFunc(all, byKey)
	strips := max(1, int(math.Ceil(math.Sqrt(math.Ceil(float64(len(all))/10)))))
	for strip := range slices.Chunk(all, max(1, (len(all)+strips-1)/strips)) {
		for i, c := range strip {
			strip[i].key = points[c.from].Y + points[c.to].Y
		}
		slices.SortFunc(strip, byKey)
	}
	for i := range all {
		chains[i] = all[i].chain
	}
}

// heightAt is the mean of the heights that two segments have where they cross.
func (l *linework) heightAt(c crossing) float64 {
	sum, count := 0.0, 0.0
	for _, segment := range [...]int32{c.a, c.b} {
		from, to := l.path[segment], l.path[segment+1]
		if rise := l.heights[to] - l.heights[from]; !math.IsNaN(rise) {
			_, fraction := geom.Segment{A: l.points[from], B: l.points[to]}.Closest(c.at)
			sum, count = sum+l.heights[from]+fraction*rise, count+1
		}
	}
	return sum / count
}

// cut makes the cuts, and reports which segments of the new path they made.
func (l *linework) cut(cuts []cut) (bent []bool) {
	// Each segment's cuts are linked into a list, numbered from 1.
	heads, next := make([]int32, len(l.path)), make([]int32, len(cuts))
	for i, c := range cuts {
		next[i], heads[c.segment] = heads[c.segment], int32(i+1)
	}
	path, bent := make([]int32, 0, len(l.path)+len(cuts)), make([]bool, len(l.path)+len(cuts))
	rows := l.rows
	for i, from := range l.path {
		if path = append(path, from); from == none {
			rows = rows[1:]
		}
		start := len(path)
		for c := heads[i]; c != 0; c = next[c-1] {
			if vertex := cuts[c-1].vertex; vertex != from && vertex != l.path[i+1] {
				path = append(path, vertex)
			}
		}
		if len(path) == start {
			continue
		}
		course := planar.CourseOf(geom.Segment{A: l.points[from], B: l.points[l.path[i+1]]})
		slices.SortFunc(path[start:], func(a, b int32) int { return course.Compare(l.points[a], l.points[b]) })
		path = path[:start+len(slices.Compact(path[start:]))]
		for j := start - 1; j < len(path); j++ {
			bent[j] = true
		}
		l.disturbed[rows[0]] = true
	}
	l.path = path
	return bent
}
