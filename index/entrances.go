package index

import (
	"math"
	"math/bits"
	"sync"
	"sync/atomic"
)

// entrances let the search for a small box skip the top of the tree, or all of
// it. They are a grid, built once enough searches have been made to pay for it.
// Each cell has the lowest node above all the items that meet the block of two by
// two cells which starts there.
type entrances struct {
	asked atomic.Int64
	once  sync.Once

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

// entrancesFor counts some searches, and is nil while the grid would not pay.
func (t *Tree) entrancesFor(searches int) *entrances {
	e, due := &t.entrances, int64(max(t.Len()/16, 4096))
	if e.asked.Load() < due && e.asked.Add(int64(searches)) < due {
		return nil
	}
	if e.once.Do(func() { e.build(t) }); e.cells == nil {
		return nil
	}
	return e
}

func (e *entrances) build(t *Tree) {
	const cellsPerItem, mostCells = 16, 1 << 19
	extent, items := t.Bounds(), t.levels[0]
	width, height, cells := extent.MaxX-extent.MinX, extent.MaxY-extent.MinY, float64(min(cellsPerItem*len(items), mostCells))
	var sides, areas float64
	for _, b := range items {
		sides, areas = sides+(b.MaxX-b.MinX)+(b.MaxY-b.MinY), areas+(b.MaxX-b.MinX)*(b.MaxY-b.MinY)
	}
	// Cells are no smaller than the items, so that few of them list each.
	count := float64(len(items))
	side := max(math.Sqrt(width*height/cells), (width+height)/cells, sides/count, math.Sqrt(areas/count))
	if !(side > 0x1p-1000 && side < 0x1p1000) {
		return
	}
	e.minX, e.minY, e.scale, e.columns, e.rows = extent.MinX, extent.MinY, 1/side, int64(width/side)+2, int64(height/side)+2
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
