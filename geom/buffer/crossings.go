package buffer

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/gander-geo/gander/geom"
)

const (
	// blockSize is the most segments whose crossings are found, and held, together.
	blockSize = 1 << 10
	// mostPasses is how many passes a block may have before it gives way to GEOS.
	mostPasses = 1 << 20
	// hiddenSegment is the other of a pass at which the curve goes into hiding, or comes out.
	hiddenSegment = -1
)

// pass is one of the two times that the curve goes through a crossing.
type pass struct {
	along          float64 // as a share of its segment
	slack          float32 // how far off that may be
	segment, other int32
	enters         bool // whether it goes to the right of the other
	doubtful       bool // it all but coincides with another, or with a vertex
}

// segmentTree is a binary tree over the segments of a curve that are not hidden,
// in their order. Node i has 2i and 2i+1.
type segmentTree struct {
	*curve
	segments []int32
	boxes    []geom.Box
}

func (t *segmentTree) load(c *curve) {
	t.curve, t.segments = c, t.segments[:0]
	from := 0
	for _, end := range c.ends {
		for i := from; i < end-1; i++ {
			if !c.isHidden(i) {
				t.segments = append(t.segments, int32(i))
			}
		}
		from = end
	}
	leaves := 1 << bits.Len(uint(max(1, len(t.segments))-1))
	t.boxes = slices.Grow(t.boxes[:0], 2*leaves)[:2*leaves]
	for i := range leaves {
		if t.boxes[leaves+i] = geom.EmptyBox(); i < len(t.segments) {
			t.boxes[leaves+i] = c.segment(int(t.segments[i])).Box()
		}
	}
	for node := leaves - 1; node > 0; node-- {
		t.boxes[node] = t.boxes[2*node].Union(t.boxes[2*node+1])
	}
}

// crosser finds the passes of one block of segments.
type crosser struct {
	*segmentTree
	passes  []pass
	inBlock bool // whether both segments of a pair are
	failed  bool // the curve touches itself, for all that can be told
}

// find lists in order those passes of a block that may be on the outline.
func (x *crosser) find(t *segmentTree, block, depth int) []pass {
	*x = crosser{segmentTree: t, passes: x.passes[:0], inBlock: true}
	leaves := len(t.boxes) / 2
	root := max(1, leaves/blockSize) + block
	for first, count := root, 1; first < leaves; first, count = 2*first, 2*count {
		for node := first; node < first+count; node++ {
			x.cross(2*node, 2*node+1)
		}
	}
	x.inBlock = false
	for node := root; node > 1; node /= 2 {
		x.crossLarger(root, node^1)
	}
	if len(t.hidden) > 0 {
		x.addHiding(t.segments[block*blockSize : min(len(t.segments), (block+1)*blockSize)])
	}
	x.sort()
	return thin(x.passes, depth)
}

func (x *crosser) addHiding(segments []int32) {
	for _, i := range segments {
		first, end := x.lineOf(int(i))
		around := func(step int) int { return first + (int(i)-first+step+end-1-first)%(end-1-first) }
		if x.isHidden(around(-1)) {
			x.passes = append(x.passes, pass{along: -1, segment: i, other: hiddenSegment})
		}
		if x.isHidden(around(1)) {
			x.passes = append(x.passes, pass{along: 2, segment: i, other: hiddenSegment, enters: true})
		}
	}
}

func (x *crosser) sort() {
	slices.SortFunc(x.passes, func(a, b pass) int {
		if a.segment != b.segment {
			return int(a.segment - b.segment)
		}
		return cmp.Compare(a.along, b.along)
	})
	for i := range x.passes {
		p := &x.passes[i]
		p.doubtful = p.along < tie || p.along > 1-tie
		if before := &x.passes[max(0, i-1)]; i > 0 && before.segment == p.segment && !(p.along-before.along > max(tie, float64(p.slack+before.slack))) {
			p.doubtful, before.doubtful = true, true
			x.failed = x.failed || !(p.along-before.along > float64(p.slack+before.slack))
		}
	}
}

// thin keeps only the first few of the entries in a row on a segment, and the last few exits.
func thin(passes []pass, few int) []pass {
	kept := passes[:0]
	for from, to := 0, 0; from < len(passes); from = to {
		first := passes[from]
		for to++; to < len(passes) && passes[to].segment == first.segment && passes[to].enters == first.enters && passes[to].other != hiddenSegment; {
			to++
		}
		if first.enters {
			kept = append(kept, passes[from:min(to, from+few)]...)
		} else {
			kept = append(kept, passes[max(from, to-few):to]...)
		}
	}
	return kept
}

// crossLarger is cross for a node b that may be higher in the tree than a.
func (x *crosser) crossLarger(a, b int) {
	if bits.Len(uint(a)) == bits.Len(uint(b)) {
		x.cross(a, b)
	} else if x.boxes[a].Intersects(x.boxes[b]) {
		x.crossLarger(a, 2*b)
		x.crossLarger(a, 2*b+1)
	}
}

// cross records the crossings between two nodes of one level.
func (x *crosser) cross(a, b int) {
	if !x.boxes[a].Intersects(x.boxes[b]) || x.failed {
		return
	}
	if leaves := len(x.boxes) / 2; a >= leaves {
		x.meet(x.segments[a-leaves], x.segments[b-leaves])
		return
	}
	x.cross(2*a, 2*b)
	x.cross(2*a, 2*b+1)
	x.cross(2*a+1, 2*b)
	x.cross(2*a+1, 2*b+1)
}

func (x *crosser) meet(i, j int32) {
	if i == j+1 || j == i+1 {
		return // neighbours; if they overlap, one also touches a third segment
	}
	s, o := x.segment(int(i)), x.segment(int(j))
	switch s.Meet(o) {
	case geom.Apart:
	case geom.Cross:
		enters := geom.Orient(o.A, o.B, s.A) == left
		if x.passes = append(x.passes, newPass(s, o, i, j, enters)); x.inBlock {
			x.passes = append(x.passes, newPass(o, s, j, i, !enters))
		}
		x.failed = len(x.passes) > mostPasses
	default:
		first, end := x.lineOf(int(i))
		x.failed = int(min(i, j)) != first || int(max(i, j)) != end-2
	}
}

func newPass(s, o geom.Segment, i, j int32, enters bool) pass {
	const rounding = 0x1p-49
	dx, dy := o.B.X-o.A.X, o.B.Y-o.A.Y
	a1, a2, b1, b2 := dx*(s.A.Y-o.A.Y), dy*(s.A.X-o.A.X), dx*(s.B.Y-o.A.Y), dy*(s.B.X-o.A.X)
	whole := math.Abs(a1-a2) + math.Abs(b1-b2)
	slack := rounding * (math.Abs(a1) + math.Abs(a2) + math.Abs(b1) + math.Abs(b2)) / whole
	return pass{math.Abs(a1-a2) / whole, float32(slack), i, j, enters, false}
}

// lineOf gives the places in points of the closed line that has a segment.
func (c *curve) lineOf(segment int) (first, end int) {
	line, _ := slices.BinarySearch(c.ends, segment+1)
	if line > 0 {
		first = c.ends[line-1]
	}
	return first, c.ends[line]
}
