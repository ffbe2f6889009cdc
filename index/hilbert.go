package index

import (
	"math"
	"slices"
)

// HilbertOrder gives the ids of the boxes that are not empty, ordered along a
// Hilbert curve through their centres, so that neighbours in the list are
// neighbours on the map. Boxes with the same centre keep their order.
func HilbertOrder(boxes []Box) []int32 {
	return HilbertOrderFunc(len(boxes), func(id int) Box { return boxes[id] })
}

// HilbertOrderFunc is [HilbertOrder] for count boxes that are kept in another form.
func HilbertOrderFunc(count int, box func(id int) Box) []int32 {
	// An entry holds the position on the curve above the id.
	entries := make([]uint64, 0, count)
	for id := range count {
		if !box(id).IsEmpty() {
			entries = append(entries, uint64(id))
		}
	}
	sortAlongCurve(entries, make([]uint64, len(entries)), box)
	ids := make([]int32, len(entries))
	for i, entry := range entries {
		ids[i] = int32(entry)
	}
	return ids
}

const curveSide = 1 << 16

// Hilbert is how far along a curve through extent the centre of a box lies, for
// boxes that are too many to order in memory.
func Hilbert(extent, box Box) uint32 {
	side := max(extent.MaxX/4-extent.MinX/4, extent.MaxY/4-extent.MinY/4)
	if box.IsEmpty() || !(side > 0) {
		return 0
	}
	x, y := box.quarterCentre()
	return hilbert(uint32((x-extent.MinX/4)/side*(curveSide-1)), uint32((y-extent.MinY/4)/side*(curveSide-1)))
}

func sortAlongCurve(entries, spare []uint64, box func(id int) Box) {
	extent := EmptyBox()
	for _, entry := range entries {
		extent = extent.Extend(box(int(uint32(entry))).quarterCentre())
	}
	// Square cells keep the nodes square in a long, thin extent.
	side := max(extent.MaxX-extent.MinX, extent.MaxY-extent.MinY)
	if !(side > 0) {
		return
	}
	for i, entry := range entries {
		x, y := box(int(uint32(entry))).quarterCentre()
		position := hilbert(uint32((x-extent.MinX)/side*(curveSide-1)), uint32((y-extent.MinY)/side*(curveSide-1)))
		entries[i] = uint64(position)<<32 | uint64(uint32(entry))
	}
	sortByPosition(entries, spare)
	// One stray box far away puts all the others in a few cells: give each
	// crowded cell a curve of its own.
	for from, to := 0, 0; from < len(entries); from = to {
		for to < len(entries) && entries[to]>>32 == entries[from]>>32 {
			to++
		}
		if to-from > 2*fanout {
			sortAlongCurve(entries[from:to], spare[from:to], box)
		}
	}
}

// quarterCentre is the centre of b over four, so that it and differences of it
// are finite. A box without end counts as centred on zero.
func (b Box) quarterCentre() (x, y float64) {
	x, y = b.MinX/8+b.MaxX/8, b.MinY/8+b.MaxY/8
	if !(math.Abs(x)+math.Abs(y) <= math.MaxFloat64) {
		return 0, 0
	}
	return x, y
}

// sortByPosition is a stable radix sort on the upper halves of entries.
func sortByPosition(entries, spare []uint64) {
	if len(entries) < 128 {
		slices.Sort(entries)
		return
	}
	var starts [4][256]uint32
	for _, entry := range entries {
		for digit := range starts {
			starts[digit][uint8(entry>>(32+8*digit))]++
		}
	}
	for digit := range starts {
		next, sum := &starts[digit], uint32(0)
		for i, count := range next {
			next[i], sum = sum, sum+count
		}
		for _, entry := range entries {
			value := uint8(entry >> (32 + 8*digit))
			spare[next[value]] = entry
			next[value]++
		}
		entries, spare = spare, entries
	}
}

// hilbert is the position of a cell on the curve, found four levels at a time.
func hilbert(x, y uint32) uint32 {
	var position, turn uint32
	for shift := 12; shift >= 0; shift -= 4 {
		step := uint32(hilbertSteps[(turn<<8|(x>>shift&15)<<4|y>>shift&15)%1024])
		position, turn = position<<8|step>>2, step&3
	}
	return position
}

// hilbertSteps maps how the curve is turned, and four bits each of x and y, to
// eight bits of position and the next turn. A turn is two flags: the axes are
// swapped (1), and both are mirrored (2).
var hilbertSteps = func() (steps [1024]uint16) {
	for i := range steps {
		position, turn := 0, i>>8
		for bit := 3; bit >= 0; bit-- {
			x, y := i>>(4+bit)&1^turn>>1, i>>bit&1^turn>>1
			if turn&1 != 0 {
				x, y = y, x
			}
			position = position<<2 | (3*x ^ y)
			if y == 0 {
				turn ^= 1 | x<<1
			}
		}
		steps[i] = uint16(position<<2 | turn)
	}
	return steps
}()
