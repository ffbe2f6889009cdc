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
	return hilbertOrder(count, box, Alone)
}

func hilbertOrder(count int, box func(id int) Box, share Sharer) []int32 {
	// An entry holds the position on the curve above the id.
	entries := make([]uint64, 0, count)
	extent := EmptyBox()
	for id := range count {
		if b := box(id); !b.IsEmpty() {
			entries, extent = append(entries, uint64(id)), extent.Extend(b.quarterCentre())
		}
	}
	sortAlongCurve(entries, make([]uint64, len(entries)), extent, box, share)
	ids := make([]int32, len(entries))
	for i, entry := range entries {
		ids[i] = int32(entry)
	}
	return ids
}

const (
	curveSide = 1 << 16
	// mostInCell is how many boxes may share a position on the curve, unless they have one centre.
	mostInCell = 2 * fanout
)

// Hilbert is how far along a curve through extent the centre of a box lies, for
// boxes that are too many to order in memory.
func Hilbert(extent, box Box) uint32 {
	if box.IsEmpty() {
		return 0
	}
	return curveThrough(Box{extent.MinX / 4, extent.MinY / 4, extent.MaxX / 4, extent.MaxY / 4}).position(box)
}

// curve is a Hilbert curve through a square of [Box.quarterCentre] points.
type curve struct{ minX, minY, side float64 }

// curveThrough has square cells, which keep nodes square in a long, thin extent.
func curveThrough(extent Box) curve {
	return curve{extent.MinX, extent.MinY, max(extent.MaxX-extent.MinX, extent.MaxY-extent.MinY)}
}

// position is how far along the curve the centre of a box lies, or the nearest point to it.
func (c curve) position(box Box) uint32 {
	x, y := box.quarterCentre()
	return hilbert(cellAt((x-c.minX)/c.side), cellAt((y-c.minY)/c.side))
}

func cellAt(fraction float64) uint32 {
	if !(fraction > 0) {
		return 0
	}
	return uint32(min(fraction, 1) * (curveSide - 1))
}

func sortAlongCurve(entries, spare []uint64, extent Box, box func(id int) Box, share Sharer) {
	along := curveThrough(extent)
	if !(along.side > 0) {
		return
	}
	share(len(entries), func(from, to int) {
		for i := from; i < to; i++ {
			id := uint32(entries[i])
			entries[i] = uint64(along.position(box(int(id))))<<32 | uint64(id)
		}
	})
	sortByPosition(entries, spare)
	// One stray box far away puts all the others in a few cells: give each
	// crowded cell a curve of its own.
	for from, to := 0, 0; from < len(entries); from = to {
		for to < len(entries) && entries[to]>>32 == entries[from]>>32 {
			to++
		}
		if to-from > mostInCell {
			crowd := EmptyBox()
			for _, entry := range entries[from:to] {
				crowd = crowd.Extend(box(int(uint32(entry))).quarterCentre())
			}
			sortAlongCurve(entries[from:to], spare[from:to], crowd, box, share)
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
