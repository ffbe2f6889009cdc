package index

import (
	"math"
	"sync"
)

// MostGuessed is the greatest k for [Tree.GuessReach].
const MostGuessed = 16

// guide has the items' positions on a curve, once they have been asked for.
type guide struct {
	once      sync.Once
	curve     curve
	positions []uint32
}

// Around is the place in a tree, which must not be empty, that the centre of a box would take.
func (t *Tree) Around(box Box) Place {
	g := &t.guide
	g.once.Do(t.buildGuide)
	position, at := g.curve.position(box), 0
	for size := len(g.positions); size > 1; size -= size / 2 {
		at += size / 2 & -bit(g.positions[at+size/2] <= position)
	}
	return Place(at)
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

// GuessReach is a distance from a box within which its k nearest items probably
// lie, and few others. It looks only at the items around a place.
func (t *Tree) GuessReach(box Box, around Place, k int) float64 {
	seen := min(2*k+4, t.Len())
	first := max(0, min(int(around)+1-seen/2, t.Len()-seen))
	x, y := box.MinX/2+box.MaxX/2, box.MinY/2+box.MaxY/2
	var room [MostGuessed]uint64
	least := room[:k] // the bits of squared distances, in order
	for i := range least {
		least[i] = math.Float64bits(math.Inf(1))
	}
	for _, item := range t.levels[0][first : first+seen] {
		dx, dy := positive(item.MaxX-x, x-item.MinX), positive(item.MaxY-y, y-item.MinY)
		far := math.Float64bits(dx*dx + dy*dy)
		for i, other := range least {
			least[i], far = min(other, far), max(other, far)
		}
	}
	return math.Sqrt(math.Float64frombits(least[k-1])) * (1 + 0x1p-30) // the kth is not lost to rounding
}
