package buffer

import (
	"errors"
	"slices"
	"sort"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/work"
)

var errLeftToGEOS = errors.New("the curve touches itself")

// trimmer cuts the loops off a curve that crosses itself.
//
// What is within the distance of the paths is where the curve winds clockwise at
// least once. A walk that changes strand at every crossing keeps the same number of
// windings on its left, and the outline is the walks that have none. Those go from
// where they leave one strand to where they next enter one, except beside a speck
// that the curve winds around backwards. Few such walks come full circle, and only
// for them are the windings counted.
type trimmer struct {
	tree        segmentTree
	crosser     crosser
	passes      []pass
	visited     []bool
	points      []geom.Point // of all rings
	sources     []int        // for each edge of the latest, the segment that it lies on
	probes      []probe
	rings       [][]geom.Point
	backwards   int
	doubtful    bool // rounding may give a ring of GEOS's another vertex
	passedDoubt bool // the latest walk has
}

// trim gives the rings around all that the curve leaves uncovered, with that on their
// left. If inverse, what is far away counts as covered. It fails if the curve touches
// itself, or winds backwards twice. Backwards says how often it is expected to: 0 or 1.
func (t *trimmer) trim(w *work.Worker, c *curve, inverse bool, backwards int) (rings [][]geom.Point, ok bool) {
	t.tree.load(c)
	t.backwards, t.doubtful = backwards, false
	t.points, t.probes, t.rings = t.points[:0], t.probes[:0], t.rings[:0]
	if !t.findPasses(w) || !t.findRings() || !t.countWindings() {
		return nil, false
	}
	for _, p := range t.probes {
		if inverse {
			p.windings++
		}
		switch {
		case p.windings < -1:
			return nil, false
		case p.windings < -backwards:
			return t.trim(w, c, inverse, 1)
		case p.windings != 0:
		case p.isBroken: // GEOS's joins can leave a crack that runs deep, here from a ring to a hidden segment
			c.hidden = c.hidden[:0]
			return t.trim(w, c, inverse, backwards)
		default:
			t.rings, t.doubtful = append(t.rings, t.points[p.from:p.to]), t.doubtful || p.doubtful
		}
	}
	return t.rings, true
}

func (t *trimmer) findPasses(w *work.Worker) bool {
	count := (len(t.tree.segments) + blockSize - 1) / blockSize
	if count <= 1 {
		t.passes = t.crosser.find(&t.tree, 0, t.backwards+1)
		return !t.crosser.failed
	}
	var crossers work.Local[crosser]
	blocks := make([][]pass, count)
	err := w.ForEach(count, func(w *work.Worker, i int) error {
		x := crossers.Get(w)
		if blocks[i] = slices.Clone(x.find(&t.tree, i, t.backwards+1)); x.failed {
			return errLeftToGEOS
		}
		return nil
	})
	t.passes = slices.Concat(blocks...)
	return err == nil
}

// findRings finds the walks that come full circle, and the lines that cross nothing.
func (t *trimmer) findRings() bool {
	t.visited = append(t.visited[:0], make([]bool, len(t.passes))...)
	next, first := 0, 0
	for _, end := range t.tree.ends {
		if from := len(t.points); (next == len(t.passes) || int(t.passes[next].segment) >= end) && !t.tree.isHidden(first) {
			t.startAt(t.tree.points[first])
			if t.traceSegments(first, end-1); !t.keep(from, true) {
				return false
			}
		}
		for ; next < len(t.passes) && int(t.passes[next].segment) < end; next++ {
			if from := len(t.points); t.mayStart(next) && !t.keep(from, t.traceWalk(next)) {
				return false
			}
		}
		first = end
	}
	return true
}

// mayStart reports whether a walk from a pass is new, and could be on the outline.
func (t *trimmer) mayStart(pass int) bool {
	p := &t.passes[pass]
	return !t.visited[pass] && (!p.enters || t.backwards > 0 && p.other != hiddenSegment)
}

// firstPass is the place of the first pass on or after a segment.
func (t *trimmer) firstPass(segment int) int {
	return sort.Search(len(t.passes), func(i int) bool { return int(t.passes[i].segment) >= segment })
}

// turn is the other pass through p's crossing, or -1 if that cannot be on the outline.
func (t *trimmer) turn(p pass) int {
	if (p.enters || t.backwards > 0) && p.other != hiddenSegment {
		for other := t.firstPass(int(p.other)); other < len(t.passes) && t.passes[other].segment == p.other; other++ {
			if t.passes[other].other == p.segment {
				return other
			}
		}
	}
	return -1
}

// traceWalk copies the walk from a pass as far as it is new, and reports whether it closes.
func (t *trimmer) traceWalk(start int) bool {
	t.startAt(t.crossing(start))
	for at := start; at >= 0 && !t.visited[at]; {
		t.visited[at] = true
		from, next := int(t.passes[at].segment), at+1
		if first, end := t.tree.lineOf(from); next == len(t.passes) || int(t.passes[next].segment) >= end {
			t.traceSegments(from, end-1)
			from, next = first, t.firstPass(first)
		}
		to := int(t.passes[next].segment)
		t.passedDoubt = t.passedDoubt || t.passes[at].doubtful || t.passes[next].doubtful
		t.traceSegments(from, to)
		t.lineTo(t.crossing(next), to)
		if at = t.turn(t.passes[next]); at == start {
			return true
		}
	}
	return false
}

func (t *trimmer) startAt(p geom.Point) {
	t.points, t.sources, t.passedDoubt = append(t.points, p), t.sources[:0], false
}

func (t *trimmer) traceSegments(from, to int) {
	for segment := from; segment < to; segment++ {
		t.lineTo(t.tree.points[segment+1], segment)
	}
}

func (t *trimmer) lineTo(p geom.Point, segment int) {
	if p != t.points[len(t.points)-1] {
		t.points, t.sources = append(t.points, p), append(t.sources, segment)
	}
}

func (t *trimmer) crossing(pass int) geom.Point {
	p := &t.passes[pass]
	switch s := t.tree.segment(int(p.segment)); {
	case p.other != hiddenSegment:
		return s.Crossing(t.tree.segment(int(p.other)))
	case p.enters:
		return s.B
	default:
		return s.A
	}
}

// keep takes what was traced from a place in points on: a ring, or just probes along a
// walk that broke off. It fails for a ring so small that rounding could misplace its probe.
func (t *trimmer) keep(from int, closes bool) bool {
	walk := t.points[from:]
	if closes {
		return t.addProbe(walk, t.sources, probe{from: from, to: len(t.points), doubtful: t.passedDoubt})
	}
	for start, end, length := 0, 1, 0.0; end < len(walk) && len(t.tree.hidden) > 0; end++ {
		if length += walk[end-1].Distance(walk[end]); length > t.tree.distance {
			t.addProbe(walk[start:end+1], t.sources[start:], probe{isBroken: true})
			start, length = end, 0
		}
	}
	t.points = t.points[:from]
	return true
}
