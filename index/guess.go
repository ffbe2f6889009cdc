package index

import (
	"math"
	"sync"
)

// guide has the items' positions on a curve, once they have been asked for.
type guide struct {
	once      sync.Once
	curve     curve
	positions []uint32
}

// guessReaches gives, for each box, a distance within which its k nearest items
// probably lie, and few others. It looks only at the items beside the place that
// the box would take in the tree, which must not be empty.
func (t *Tree) guessReaches(reaches []float64, boxes []Box, k int) {
	t.guide.once.Do(t.buildGuide)
	const together = 32 // binary searches, whose waits then overlap
	for all := t.guide.positions; len(boxes) > 0; {
		var positions [together]uint32
		var places [together]int
		count := min(len(boxes), together)
		for i := range count {
			positions[i] = t.guide.curve.position(boxes[i])
		}
		for size := len(all); size > 1; size -= size / 2 {
			for i := range places[:count] {
				places[i] += size / 2 & -bit(all[places[i]+size/2] <= positions[i])
			}
		}
		for i := range count {
			reaches[i] = t.guessReach(&boxes[i], places[i], k)
		}
		reaches, boxes = reaches[count:], boxes[count:]
	}
}

func (t *Tree) buildGuide() {
	extent := EmptyBox()
	for _, box := range t.levels[0] {
		extent = extent.Extend(box.quarterCentre())
	}
	t.guide.curve, t.guide.positions = curveThrough(extent), make([]uint32, t.Len())
	for i, box := range t.levels[0] {
		t.guide.positions[i] = t.guide.curve.position(box)
	}
}

func (t *Tree) guessReach(box *Box, around, k int) float64 {
	seen := min(2*k+4, t.Len())
	first := max(0, min(around+1-seen/2, t.Len()-seen))
	x, y := box.MinX/2+box.MaxX/2, box.MinY/2+box.MaxY/2
	centre := Box{x, y, x, y}
	var room [MostGuessed]uint64
	least := room[:k] // the bits of squared distances, in order
	for i := range least {
		least[i] = math.Float64bits(math.Inf(1))
	}
	for place := first; place < first+seen; place++ {
		far := math.Float64bits(centre.squaredSpan(&t.levels[0][place]))
		for i, other := range least {
			least[i], far = min(other, far), max(other, far)
		}
	}
	return math.Sqrt(math.Float64frombits(least[k-1])) * (1 + 0x1p-30) // the kth is not lost to rounding
}
