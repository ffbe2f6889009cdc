package valid

import (
	"slices"

	"github.com/gander-geo/gander/geom"
)

// blockSize bounds the chains that move when one joins the line or leaves it.
const blockSize = 128

// block is a stretch of the chains that the line crosses, from the bottom up.
type block struct {
	count  int
	chains [blockSize]int32
}

// place is a gap on the line: before an index in a block, which is at a rank in the order.
type place struct{ rank, index int }

// locate finds the gap below the lowest crossed chain that p is not above, and says if p is on that.
func (s *sweep) locate(p geom.Point) (at place, on bool) {
	for end := len(s.order) - 1; at.rank < end; {
		middle := (at.rank + end + 1) / 2
		if side := s.side(s.blocks[s.order[middle]].chains[0], p); side > 0 {
			at.rank = middle
		} else {
			end, on = middle-1, side == 0
		}
	}
	b := &s.blocks[s.order[at.rank]]
	for end := b.count; at.index < end; {
		middle := (at.index + end) / 2
		if side := s.side(b.chains[middle], p); side > 0 {
			at.index = middle + 1
		} else {
			end, on = middle, side == 0
		}
	}
	return at, on
}

// below is the chain under a gap. Only the lowest gap is at the start of a block.
func (s *sweep) below(at place) int32 {
	if at.index == 0 {
		return outside
	}
	return s.blocks[s.order[at.rank]].chains[at.index-1]
}

// insert puts two chains in a gap.
func (s *sweep) insert(at place, lower, upper int32) {
	id := s.order[at.rank]
	b := &s.blocks[id]
	copy(b.chains[at.index+2:], b.chains[at.index:b.count])
	b.chains[at.index], b.chains[at.index+1], b.count = lower, upper, b.count+2
	s.chains[lower].block, s.chains[upper].block = id, id
	if b.count+2 > blockSize {
		var top block
		top.count, b.count = copy(top.chains[:], b.chains[b.count/2:b.count]), b.count/2
		for _, c := range top.chains[:top.count] {
			s.chains[c].block = int32(len(s.blocks))
		}
		s.order, s.blocks = slices.Insert(s.order, at.rank+1, int32(len(s.blocks))), append(s.blocks, top)
	}
}

// remove takes a chain out of its block. No block in the order is empty, unless it is the only one.
func (s *sweep) remove(chain int32) {
	id := s.chains[chain].block
	b := &s.blocks[id]
	// Carrying each chain down a place finds this one and closes the gap in one loop.
	b.count--
	for i, carried := b.count, b.chains[b.count]; carried != chain; {
		i--
		b.chains[i], carried = carried, b.chains[i]
	}
	if b.count == 0 && len(s.order) > 1 {
		rank := slices.Index(s.order, id)
		s.order = slices.Delete(s.order, rank, rank+1)
	}
}
