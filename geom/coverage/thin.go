package coverage

import (
	"math"

	"github.com/gander-geo/gander/geom"
)

// thinner is one worker's memory for thinning borders.
type thinner struct {
	*simplifier
	// inOrder says that all earlier borders are finished.
	inOrder bool

	id         int32
	border     *border
	prev, next []int32 // the neighbours of each point; none once it is removed
	corners    cornerQueue

	// Of other borders, near the one at hand:
	vertices []obstacle
	// chord says whether one is the straight line between this one's ends.
	chord verdict

	hits, found []int32
}

// verdict says whether something is in the way.
type verdict uint8

const (
	open verdict = iota
	// unknown depends on an earlier border, which may not be finished.
	unknown
	blocked
)

type obstacle struct {
	geom.Point
	verdict verdict
}

// thin removes what it can from a border, smallest corner first. It changes
// nothing, and reports false, if it must wait for an earlier border.
func (t *thinner) thin(id int32, box geom.Box) bool {
	b := &t.all[id]
	if t.keepOuter && t.twin[b.place(1)] == alone {
		return true
	}
	t.id, t.border = id, b
	left, least := t.link()
	if len(t.corners.heap) > 0 && b.boxes == nil {
		t.lookAround(box)
	}
	for at := t.corners.pop(); at != none && left > least; at = t.corners.pop() {
		c := corner{at, t.prev[at], t.next[at]}
		switch t.judge(c, left) {
		case unknown:
			return false
		case open:
			t.next[c.prev], t.prev[c.next], t.prev[c.at] = c.next, c.prev, none
			t.offer(c.prev)
			t.offer(c.next)
			left--
		case blocked:
		}
	}
	for i, prev := range t.prev {
		if prev == none {
			t.removed[b.place(int32(i))] = true
		}
	}
	return true
}

// link chains the border's distinct points in a circle and queues their
// corners. It returns their number, and how many must stay.
func (t *thinner) link() (count, least int32) {
	points := t.border.points
	count, least = int32(len(points)), 2
	if points[0] == points[count-1] {
		count, least = count-1, 3
	}
	t.prev, t.next = t.prev[:0], t.next[:0]
	t.corners.reset(int(count), t.maxArea)
	for i := range count {
		t.prev, t.next = append(t.prev, i-1), append(t.next, i+1)
	}
	t.prev[0], t.next[count-1] = count-1, 0
	for i := range count {
		t.offer(i)
	}
	return count, least
}

// offer queues the corner at a point, if that may go and is small enough.
func (t *thinner) offer(i int32) {
	points := t.border.points
	if i == 0 && !t.border.free || int(i) == len(points)-1 {
		return
	}
	a, b, c := points[t.prev[i]], points[i], points[t.next[i]]
	area := math.Abs(float64((c.X-a.X)*(b.Y-a.Y))-float64((b.X-a.X)*(c.Y-a.Y))) / 2
	if area > t.maxArea {
		area = math.NaN()
	}
	t.corners.set(i, area)
}

// lookAround finds what other borders have in box when this one's turn comes.
func (t *thinner) lookAround(box geom.Box) {
	start, end := t.border.points[0], t.border.points[len(t.border.points)-1]
	t.vertices, t.chord = t.vertices[:0], open
	t.hits = t.tree.Search(t.hits[:0], box)
	for _, id := range t.hits {
		if id == t.id {
			continue
		}
		other := &t.all[id]
		last := int32(len(other.points) - 1)
		if a, b := other.points[0], other.points[last]; a == start && b == end || a == end && b == start {
			t.chord = max(t.chord, t.straightness(id))
		}
		t.found = other.search(t.found[:0], box, 0, last+1)
		for _, i := range t.found {
			if p := other.points[i]; !other.free && (i == 0 || i == last) {
				if p != start && p != end {
					t.vertices = append(t.vertices, obstacle{p, blocked})
				}
			} else if v := t.presence(id, i); v != open {
				t.vertices = append(t.vertices, obstacle{p, v})
			}
		}
	}
}

// presence says whether a point of another border, and no junction, is still there.
func (t *thinner) presence(id, i int32) verdict {
	switch {
	case id > t.id:
		return blocked
	case !t.inOrder:
		return unknown
	case t.removed[t.all[id].place(i)]:
		return open
	}
	return blocked
}

// straightness is blocked if another border has no point left but its ends.
func (t *thinner) straightness(id int32) verdict {
	for i := int32(1); int(i) < len(t.all[id].points)-1; i++ {
		switch t.presence(id, i) {
		case blocked:
			return open
		case unknown:
			return unknown
		case open:
		}
	}
	return blocked
}

// judge says whether a corner may be cut off a border that has left points.
func (t *thinner) judge(c corner, left int32) verdict {
	points := t.border.points
	cut := triangle{points[c.prev], points[c.at], points[c.next]}
	box := geom.BoundsOf(cut[:])
	// What lies between the corner's ends has gone already.
	if c.prev < c.next {
		t.found = t.border.searchAround(t.found[:0], box, c, int32(len(t.prev)))
	} else {
		t.found = t.border.search(t.found[:0], box, c.next+1, c.prev)
	}
	for _, i := range t.found {
		if t.prev[i] != none && cut.holds(points[i]) {
			return blocked
		}
	}
	if t.border.boxes != nil {
		t.lookAround(box)
	}
	result := open
	if left == 3 {
		result = t.chord
	}
	for _, v := range t.vertices {
		if v.verdict > result && box.Covers(v.Box()) && cut.holds(v.Point) {
			result = v.verdict
		}
	}
	return result
}
