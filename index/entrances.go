package index

import (
	"math"
	"math/bits"
)

// entrances let the search for a small box skip the top of the tree, or all of
// it. They are a grid, built once enough searches have been made to pay for it.
// Each cell has the lowest node above all the items that meet the block of two by
// two cells which starts there.
type entrances struct {
	lattice
	cells []entrance // and a last one, for boxes larger than a block
}

// An entrance is a node of level 1, above a level at which to enter the tree over
// it. Level 0 means that there is nothing to find.
type entrance uint32

const entranceLevelBits = 4

func (e entrance) level() int { return int(e % (1 << entranceLevelBits)) }

func (e entrance) node() int32 {
	return int32(e >> ((entranceLevelBits + fanoutBits*(e.level()-1)) & 63))
}

// entrancesFor counts some searches, and is nil while there is no grid. The call
// that makes one due builds it, to suit its boxes, and the others do not wait.
func (t *Tree) entrancesFor(boxes []Box) *entrances {
	if isDue(&t.searches, len(boxes), max(t.Len()/16, 4096)) {
		t.entrances.Store(newEntrances(t, usualSide(boxes)))
	}
	return t.entrances.Load()
}

// usualSide is a length that few boxes exceed in width or height.
func usualSide(boxes []Box) float64 {
	var sides []float64
	for _, b := range boxes {
		if !b.IsEmpty() {
			sides = append(sides, max(b.MaxX-b.MinX, b.MaxY-b.MinY))
		}
	}
	return quantile(sides, 0.75)
}

// newEntrances has cells of at least some side, or is nil if the tree's extent allows none.
func newEntrances(t *Tree, leastSide float64) *entrances {
	const cellsPerItem, mostCells = 16, 1 << 19
	items := t.levels[0]
	var sides, areas float64
	for _, b := range items {
		sides, areas = sides+(b.MaxX-b.MinX)+(b.MaxY-b.MinY), areas+(b.MaxX-b.MinX)*(b.MaxY-b.MinY)
	}
	// Cells are no smaller than the items, so that few of them list each.
	count := float64(len(items))
	grid, ok := newLattice(t.Bounds(), min(cellsPerItem*len(items), mostCells), max(leastSide, sides/count, math.Sqrt(areas/count)))
	if !ok {
		return nil
	}
	e := &entrances{lattice: grid}
	e.cells = make([]entrance, e.columns*e.rows+1)
	e.cells[len(e.cells)-1] = t.top()
	for place := range items {
		left, bottom, right, top := e.cellsOf(&items[place])
		node := entrance(place / fanout)
		for row := max(bottom-1, 0); row <= top; row++ {
			for i := row*e.columns + max(left-1, 0); i <= row*e.columns+right; i++ {
				first := e.cells[i] >> entranceLevelBits
				if e.cells[i] == 0 {
					first = node
				}
				// Places only rise, so the latest is the farthest from the first.
				e.cells[i] = first<<entranceLevelBits | entrance(1+(bits.Len32(uint32(first^node))+fanoutBits-1)/fanoutBits)
			}
		}
	}
	return e
}

// find gives the entrance for each box.
func (e *entrances) find(dst []entrance, boxes []Box) {
	for i := range dst {
		left, bottom, right, top := e.cellsOf(&boxes[i])
		if dst[i] = entrance(bottom*e.columns + left); max(right-left, top-bottom) > 1 {
			dst[i] = entrance(len(e.cells) - 1)
		}
	}
	// In a loop of their own, the waits for the cells overlap.
	for i, cell := range dst {
		dst[i] = e.cells[cell]
	}
}

func (t *Tree) top() entrance { return entrance(len(t.levels) - 1) }
