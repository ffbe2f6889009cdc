package geom

import (
	"math/bits"
)

// Location is where a point lies with respect to a shape.
type Location uint8

// The locations.
const (
	Outside Location = iota
	Boundary
	Inside
)

// CastRay follows the ray from p towards growing x, and reports exactly whether
// it crosses s, or else whether p is on s. A vertex level with p counts as below
// it, so an odd number of a ring's segments are crossed just if p is inside.
func (s Segment) CastRay(p Point) (crosses, on bool) {
	aAbove, bAbove := s.A.Y > p.Y, s.B.Y > p.Y
	if aAbove == bAbove {
		return false, (s.A.Y == p.Y || s.B.Y == p.Y) && s.Covers(p)
	}
	side := Orient(s.A, s.B, p)
	return side == 2*int(oneIf(bAbove))-1, side == 0
}

// LocateInRing says, exactly, where p lies with respect to a closed ring. For an
// open path, Inside means that [Segment.CastRay] crosses an odd number of segments.
func LocateInRing(p Point, ring []Point) Location {
	location := Outside
	for len(ring) > 1 {
		// Which segments are level with p cannot be predicted, so find out without
		// branching: a bit for each of some vertices, the last one lowest.
		last := min(len(ring), 64) - 1
		var above, below uint64
		for _, v := range ring[:last+1] {
			above, below = above<<1|oneIf(v.Y > p.Y), below<<1|oneIf(v.Y < p.Y)
		}
		for level := ^(above&(above>>1) | below&(below>>1)) & (1<<last - 1); level != 0; level &= level - 1 {
			end := last - bits.TrailingZeros64(level)
			crosses, on := Segment{ring[end-1], ring[end]}.CastRay(p)
			if on {
				return Boundary
			}
			location ^= Inside * Location(oneIf(crosses))
		}
		ring = ring[last:]
	}
	return location
}
