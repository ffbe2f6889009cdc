package index

import (
	"math"
	"math/bits"
	"slices"
)

// entrances let the search for a small box skip the top of the tree, or all of
// it. They are a grid, built once enough searches have been made to pay for it.
// Each cell has the lowest node above all the items that meet the block of two by
// two cells which starts there.
type entrances struct {
	minX, minY, scale float64
	columns, rows     int64
	cells             []entrance // and a last one, for boxes larger than a block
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
	due := int64(max(t.Len()/16, 4096))
	if t.searches.Load() < due {
		if after := t.searches.Add(int64(len(boxes))); after >= due && after-int64(len(boxes)) < due {
			t.entrances.Store(newEntrances(t, usualSide(boxes)))
		}
	}
	return t.entrances.Load()
}

// usualSide is a length that few boxes exceed in width or height.
func usualSide(boxes []Box) float64 {
	sides := []float64{0}
	for _, b := range boxes {
		if !b.IsEmpty() {
			sides = append(sides, max(b.MaxX-b.MinX, b.MaxY-b.MinY))
		}
	}
	slices.Sort(sides)
	return sides[len(sides)*3/4]
}

// newEntrances has cells of at least some side, or is nil if the tree's extent allows none.
func newEntrances(t *Tree, leastSide float64) *entrances {
	const cellsPerItem, mostCells = 16, 1 << 19
	extent, items := t.Bounds(), t.levels[0]
	width, height, cells := extent.MaxX-extent.MinX, extent.MaxY-extent.MinY, float64(min(cellsPerItem*len(items), mostCells))
	var sides, areas float64
	for _, b := range items {
		sides, areas = sides+(b.MaxX-b.MinX)+(b.MaxY-b.MinY), areas+(b.MaxX-b.MinX)*(b.MaxY-b.MinY)
	}
	// Cells are no smaller than the items, so that few of them list each.
	count := float64(len(items))
	side := max(leastSide, math.Sqrt(width*height/cells), (width+height)/cells, sides/count, math.Sqrt(areas/count))
	if !(side > 0x1p-1000 && side < 0x1p1000) {
		return nil
	}
	e := &entrances{minX: extent.MinX, minY: extent.MinY, scale: 1 / side, columns: int64(width/side) + 2, rows: int64(height/side) + 2}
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

func (e *entrances) cellsOf(b *Box) (left, bottom, right, top int64) {
	x, y := axis{e.minX, e.scale}, axis{e.minY, e.scale}
	return x.step(b.MinX, e.columns-1), y.step(b.MinY, e.rows-1), x.step(b.MaxX, e.columns-1), y.step(b.MaxY, e.rows-1)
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
