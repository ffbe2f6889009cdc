package planar

import (
	"math"
	"math/bits"
	"slices"

	"github.com/gander-geo/gander/geom"
)

// Mix spreads two numbers over the high bits of a hash.
func Mix(x, y uint64) uint64 {
	const a, b = 0x9e3779b97f4a7c15, 0xd6e8feb86659fd93 // any large odd numbers
	high, low := bits.Mul64(x^a, y^b)
	return (high ^ low) * a
}

// Hash is the same for points that are equal, as 0 and -0 are.
func Hash(p geom.Point) uint64 { return Mix(math.Float64bits(p.X)<<1, math.Float64bits(p.Y)<<1) }

// Table is an open hash table of the places of items in a list that the caller
// keeps. It is several times as fast as a map.
type Table struct {
	slots []int32
	shift uint8
}

// Reset empties the table and makes room for most items, and no more.
func (t *Table) Reset(most int) {
	size := bits.Len(uint(2*most + 1))
	t.slots, t.shift = slices.Grow(t.slots[:0], 1<<size)[:1<<size], uint8(64-size)
	clear(t.slots)
}

// Slot holds one more than the place of the item that matches. If there is no such
// item it holds 0, and the caller may fill it.
func (t *Table) Slot(hash uint64, matches func(place int32) bool) *int32 {
	for at := int(hash >> (t.shift & 63)); ; at = (at + 1) & (len(t.slots) - 1) {
		if slot := &t.slots[at]; *slot == 0 || matches(*slot-1) {
			return slot
		}
	}
}

// PointSet numbers distinct points from 0.
type PointSet struct {
	Points []geom.Point
	table  Table
}

// Reset empties the set and makes room for most points, and no more.
func (s *PointSet) Reset(most int) {
	s.table.Reset(most)
	s.Points = slices.Grow(s.Points[:0], most)
}

func (s *PointSet) slotOf(p geom.Point) *int32 {
	return s.table.Slot(Hash(p), func(place int32) bool { return s.Points[place] == p })
}

// Find gives the number of p, or [None].
func (s *PointSet) Find(p geom.Point) int32 { return *s.slotOf(p) - 1 }

// Add gives the number of p, which is the next if p is new.
func (s *PointSet) Add(p geom.Point) (number int32, isNew bool) {
	slot := s.slotOf(p)
	if isNew = *slot == 0; isNew {
		s.Points = append(s.Points, p)
		*slot = int32(len(s.Points))
	}
	return *slot - 1, isNew
}
