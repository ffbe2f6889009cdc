package index

import (
	"math"
	"sync/atomic"
)

// vicinities spare most searches where far more boxes look for their k nearest
// items than there are items. They are a grid, in which a cell that is asked
// often comes to list all the items that can be among those of a box in it.
type vicinities struct {
	lattice
	k int
	// cells count their questions up to vicinityDue. Past that, a cell is where its list starts in lists.
	cells []atomic.Int32
	// lists each have their length, their reach as a float32, and their places.
	lists []Place
	used  atomic.Int64
}

const (
	vicinityDue     = 3
	longestVicinity = 64
)

// vicinitiesFor counts some searches that went about as far as reaches say, and makes
// the grid once it is due. It serves only the k of the call that does.
func (t *Tree) vicinitiesFor(k int, reaches []float64) {
	const searchesPerItem, cellsPerItem, mostCells, placesPerCell = 8, 16, 1 << 18, 12
	if !isDue(&t.nearSearches, len(reaches), max(searchesPerItem*t.Len(), 4096)) {
		return
	}
	// With cells this small, a list has a few times k items.
	grid, ok := newLattice(t.Bounds(), min(cellsPerItem*t.Len(), mostCells), quantile(reaches, 0.5)/3)
	if cells := grid.columns * grid.rows; ok {
		v := &vicinities{lattice: grid, k: k, cells: make([]atomic.Int32, cells), lists: make([]Place, placesPerCell*cells)}
		v.used.Store(vicinityDue + 1)
		t.vicinities.Store(v)
	}
}

// find gives the cell that holds a box, or -1.
func (v *vicinities) find(box *Box) int32 {
	column, row, _, _ := v.cellsOf(box)
	return int32(row*v.columns+column) | int32(bit(v.boxOf(column, row).Covers(*box))-1)
}

// listAt gives all the items within a reach of the cell whose state has been read.
func (v *vicinities) listAt(state int32) (places []Place, reach float64) {
	list := v.lists[state:]
	return list[2 : 2+list[0]], float64(math.Float32frombits(uint32(list[1])))
}

// ask counts a question to a cell without a list, and makes that if it is due, and short.
func (v *vicinities) ask(t *Tree, q *Queue, cell, state int32) {
	if state == vicinityDue || !v.cells[cell].CompareAndSwap(state, state+1) || state+1 < vicinityDue {
		return
	}
	box := v.boxOf(int64(cell)%v.columns, int64(cell)/v.columns)
	var found [MostGuessed]Neighbor
	nearest := q.Nearest(found[:0], t, box, v.k, math.Inf(1), func(_ int32, item *Box, _ float64) float64 { return box.Span(*item) })
	if len(nearest) < v.k {
		return
	}
	reach := math.Nextafter32(float32(nearest[v.k-1].Distance), float32(math.Inf(1)))
	var room [2 + longestVicinity + 1]Place
	list, wider := room[:2], float64(reach)*(1+0x1p-30)
	isShort := t.VisitPlaces(box.Grow(wider), func(p Place) bool {
		if box.Distance(*t.Box(p)) <= wider {
			list = append(list, p)
		}
		return len(list) < len(room)
	})
	if list[0], list[1] = Place(len(list)-2), Place(math.Float32bits(reach)); isShort {
		if end := v.used.Add(int64(len(list))); end <= int64(len(v.lists)) {
			copy(v.lists[end-int64(len(list)):], list)
			v.cells[cell].Store(int32(end) - int32(len(list)))
		}
	}
}
