package index

import (
	"math"
	"math/bits"
)

// A sieve compares a box with all the children of a node at once, and fills one
// cache line. Each side of each child is rounded to a byte, by a function that
// keeps order. So it passes every child that meets the box, and few others.
type sieve struct {
	x, y                   axis
	minX, minY, maxX, maxY uint64 // a byte for each child; the last two have highBits set
}

const (
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
	lastMark = 127
)

// axis maps coordinates to whole numbers, keeping their order.
type axis struct{ origin, scale float64 }

// step is 1 at the origin, and from 0 to last. Adding 2⁵² rounds to a whole
// number, which is then in the low bits.
func (a axis) step(v float64, last int64) int64 {
	const zero = 0x433 << 52
	return min(max(int64(math.Float64bits(float64((v-a.origin)*a.scale)+(0x1p52+1))), zero)-zero, last)
}

func (a axis) mark(v float64) uint64 { return uint64(a.step(v, lastMark)) }

// newAxis maps a node's side to the marks from 1 to lastMark-1.
func newAxis(least, most float64) axis {
	const large = 0x1p1000 // keeps infinity from meeting zero, or itself
	least, most = max(-large, min(least, large)), max(-large, min(most, large))
	return axis{least, min((lastMark-2)/(most-least), large)}
}

func newSieve(node Box, children []Box) sieve {
	s := sieve{x: newAxis(node.MinX, node.MaxX), y: newAxis(node.MinY, node.MaxY), maxX: highBits, maxY: highBits}
	for i := range children {
		c, shift := &children[i], uint(8*i)%64
		s.minX, s.maxX = s.minX|s.x.mark(c.MinX)<<shift, s.maxX|s.x.mark(c.MaxX)<<shift
		s.minY, s.maxY = s.minY|s.y.mark(c.MinY)<<shift, s.maxY|s.y.mark(c.MaxY)<<shift
	}
	s.minX |= highBits << (8 * len(children)) // past every mark, for the children that are missing
	return s
}

// A childSet has the high bit of a byte set for each child in it.
type childSet uint64

// pass gives the children that may meet box.
func (s *sieve) pass(box *Box) childSet {
	// No byte borrows from the next, and each keeps its high bit if the difference is not negative.
	return childSet((s.x.mark(box.MaxX)*lowBits + highBits - s.minX) & (s.maxX - s.x.mark(box.MinX)*lowBits) &
		(s.y.mark(box.MaxY)*lowBits + highBits - s.minY) & (s.maxY - s.y.mark(box.MinY)*lowBits) & highBits)
}

// first is the number of the first child of a node that is in the set.
func (c childSet) first(node int) int { return node*fanout + bits.TrailingZeros64(uint64(c)|1<<63)>>3 }

func (c childSet) rest() childSet { return c & (c - 1) }

// meets is [Box.Intersects] without branches, for answers that cannot be predicted.
func (b *Box) meets(o *Box) int {
	return bit(b.MinX <= o.MaxX) & bit(o.MinX <= b.MaxX) & bit(b.MinY <= o.MaxY) & bit(o.MinY <= b.MaxY)
}

func bit(set bool) int {
	if set {
		return 1
	}
	return 0
}
