package lines

import (
	"math"
	"math/bits"

	"github.com/gander-geo/gander/geom"
)

// junction is a point where lines of one group meet.
type junction struct {
	geom.Point
	group int32
}

func (j junction) hash() uint64 {
	const odd = 0x9E3779B97F4A7C15
	// Adding 0 turns -0 into 0, which it equals.
	high, low := bits.Mul64(math.Float64bits(j.X+0)^odd, odd)
	high, low = bits.Mul64(high^low^math.Float64bits(j.Y+0), odd)
	return (high ^ low + uint64(j.group)) * odd
}

// junctions numbers junctions as they come, several times as fast as a map.
type junctions struct {
	all   []junction
	slots []uint64 // the upper half of a hash, above one more than the junction's number
}

// newJunctions has room for most junctions, and no more.
func newJunctions(most int) *junctions {
	return &junctions{make([]junction, 0, most), make([]uint64, most+most/2+1)}
}

func (t *junctions) number(j junction) (n int32, isNew bool) {
	tag := j.hash() >> 32
	for slot := int(tag * uint64(len(t.slots)) >> 32); ; slot++ {
		if slot == len(t.slots) {
			slot = 0
		}
		switch held := t.slots[slot]; {
		case held == 0:
			t.all = append(t.all, j)
			t.slots[slot] = tag<<32 | uint64(len(t.all))
			return int32(len(t.all) - 1), true
		case held>>32 == tag && t.all[uint32(held)-1] == j:
			return int32(held) - 1, false
		}
	}
}
