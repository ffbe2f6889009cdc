package relate

import (
	"math/bits"

	"github.com/gander-geo/gander/index"
)

const (
	// mostInLeaf is the longest list that is quicker read than divided.
	mostInLeaf = 24
	// mostGrowth bounds memory where long runs lie in many cells.
	mostGrowth = 16
)

func (b gridBox) clip(o gridBox) gridBox {
	return gridBox{max(b.minX, o.minX), max(b.minY, o.minY), min(b.maxX, o.maxX), min(b.maxY, o.maxY)}
}

// reach is a box that holds all of a polygon that lies in n.
func (g *grid) reach(n *gridNode, polygon group) gridBox {
	if polygon.odd != 0 {
		return n.box
	}
	box := g.runs[polygon.runs[0]].box
	for _, number := range polygon.runs[1:] {
		o := g.runs[number].box
		box = gridBox{min(box.minX, o.minX), min(box.minY, o.minY), max(box.maxX, o.maxX), max(box.maxY, o.maxY)}
	}
	if box.clip(n.box) != box {
		return n.box // its rings do not close within the node
	}
	return box
}

// share is the width and height of the part of box in n, as fractions of n's.
func (n *gridNode) share(box gridBox) (width, height float64) {
	box = box.clip(n.box)
	return float64(box.maxX-box.minX) / float64(n.box.maxX-n.box.minX+1), float64(box.maxY-box.minY) / float64(n.box.maxY-n.box.minY+1)
}

// chooseCells halves the cells of n, along whichever axis cuts fewer runs, for
// as long as that does not copy them too often. It returns the number of cells.
func (g *grid) chooseCells(n *gridNode) int {
	var runs, widths, heights, areas, polygonAreas float64
	for list := n.lists; len(list) > 0; {
		var polygon group
		polygon, list = nextGroup(list)
		width, height := n.share(g.reach(n, polygon))
		polygonAreas += width * height
		for _, number := range polygon.runs {
			width, height = n.share(g.runs[number].box)
			runs, widths, heights, areas = runs+1, widths+width, heights+height, areas+width*height
		}
	}
	copies := func(columns, rows float64) float64 {
		return runs + widths*(columns-1) + heights*(rows-1) + areas*(columns-1)*(rows-1)
	}
	n.shiftX, n.shiftY = uint8(bits.Len32(uint32(n.box.maxX-n.box.minX))), uint8(bits.Len32(uint32(n.box.maxY-n.box.minY)))
	columns, rows := 1.0, 1.0
	for n.shiftX > 0 && n.shiftY > 0 && columns*rows <= runs {
		across, up := copies(2*columns, rows), copies(columns, 2*rows)
		if min(across, up) > 4*runs || 2*columns*rows*polygonAreas > 8*runs {
			break
		}
		if across < up || across == up && columns < rows {
			columns, n.shiftX, n.columnBits = 2*columns, n.shiftX-1, n.columnBits+1
		} else {
			rows, n.shiftY = 2*rows, n.shiftY-1
		}
	}
	return int(columns * rows)
}

// divide shares the list of n out among cells.
func (g *grid) divide(n *gridNode) { g.divideInBands(n, 1, index.Alone) }

// divideInBands gives each band of rows a divider of its own.
func (g *grid) divideInBands(n *gridNode, bands int, share index.Sharer) {
	d := divider{grid: g, node: n, cells: make([]cellDraft, g.chooseCells(n))}
	rows := len(d.cells) >> n.columnBits
	pass := func(from, to int) {
		own := d
		own.bottom, own.top = int32(from*rows/bands), int32(to*rows/bands)-1
		own.spreadAll()
	}
	// The first pass measures each cell's list, and the second writes it.
	share(bands, pass)
	size := d.allot()
	d.lists = make([]uint32, size)
	share(bands, pass)
	for i, c := range n.cells {
		if c.kind() == cellList {
			d.lists[c.number()] = d.cells[i].end - c.number() - 1
		}
	}
	growth := n.growth * max(1.5, float32(size)/float32(len(n.lists)+1)/2)
	n.lists = d.lists
	if len(n.cells) > 1 && growth <= mostGrowth {
		n.makeChildren(growth)
	}
}

// divider is the state of one division.
type divider struct {
	*grid
	node        *gridNode
	cells       []cellDraft
	bottom, top int32    // the rows that are its to fill
	lists       []uint32 // nil in the first pass
	turn        uint32   // counts the groups spread, to tell a cell's group from the one before
	flips       []uint8  // by cell within the reach of a group
}

type cellDraft struct {
	end   uint32 // of the list so far
	group uint32 // where its last group starts; in the first pass, that group's id
	turn  uint32
}

// allot settles the cells that need no list, gives each other its place, and
// returns the size of all the lists.
func (d *divider) allot() (size uint32) {
	d.node.cells = make([]cell, len(d.cells))
	for i := range d.cells {
		draft := &d.cells[i]
		switch draft.turn = 0; draft.end {
		case 0:
		case 2:
			d.node.cells[i] = cell(draft.group<<2) | cellInside
		default:
			d.node.cells[i] = cell(size<<2) | cellList
			draft.end, size = size+1, size+1+draft.end
		}
	}
	return size
}

func (d *divider) spreadAll() {
	for list := d.node.lists; len(list) > 0; {
		var polygon group
		polygon, list = nextGroup(list)
		d.turn++
		d.spread(polygon)
	}
}

// cellsOf gives the columns and rows of a box, which may lie beyond the node.
func (n *gridNode) cellsOf(b gridBox) gridBox {
	return gridBox{(b.minX - n.box.minX) >> n.shiftX, (b.minY - n.box.minY) >> n.shiftY,
		(b.maxX - n.box.minX) >> n.shiftX, (b.maxY - n.box.minY) >> n.shiftY}
}

// spread gives a group to each cell that is inside the polygon or near its runs.
func (d *divider) spread(polygon group) {
	n := d.node
	reach := n.cellsOf(d.reach(n, polygon))
	own := reach.clip(gridBox{reach.minX, d.bottom, reach.maxX, d.top})
	if own.minY > own.maxY {
		return
	}
	odd, width := d.parities(polygon, reach), reach.maxX-reach.minX+1
	for row := own.minY; row <= own.maxY; row++ {
		for column, isOdd := range odd[(row-reach.minY)*width:][:width] {
			if isOdd != 0 {
				d.startGroup(row<<n.columnBits+reach.minX+int32(column), polygon.id, 1)
			}
		}
	}
	for _, number := range polygon.runs {
		cells := n.cellsOf(d.runs[number].box).clip(own)
		for row := cells.minY; row <= cells.maxY; row++ {
			for i := row<<n.columnBits + cells.minX; i <= row<<n.columnBits+cells.maxX; i++ {
				draft := &d.cells[i]
				if draft.turn != d.turn {
					d.startGroup(i, polygon.id, 0)
				}
				if d.lists != nil {
					d.lists[draft.end] = number
					d.lists[draft.group+1]++
				}
				draft.end++
			}
		}
	}
}

func (d *divider) startGroup(i int32, id, odd uint32) {
	draft := &d.cells[i]
	draft.group, draft.turn = id, d.turn
	if d.lists != nil && d.node.cells[i].kind() == cellList {
		draft.group, d.lists[draft.end] = draft.end, id<<1|odd
	}
	draft.end += 2
}

// parities gives, for each cell within reach, the parity of the polygon's runs
// that the cell will not list.
func (d *divider) parities(polygon group, reach gridBox) []uint8 {
	n := d.node
	width, height := reach.maxX-reach.minX+1, reach.maxY-reach.minY+1
	d.flips = append(d.flips[:0], make([]uint8, width*height)...)
	// flip changes all the cells that are left of x and below y.
	flip := func(x, y int32) {
		corner := n.cellsOf(gridBox{minX: x, minY: y})
		if column, row := min(corner.minX-reach.minX, width)-1, min(corner.minY-reach.minY, height)-1; column >= 0 && row >= 0 {
			d.flips[row*width+column] ^= 1
		}
	}
	// An end counts for the cells that no longer list its run because they are
	// below it. One above the node counts for cells that it is now to the right of.
	end := func(r *gridRun, x int32, y float64) {
		flip(x, r.box.minY)
		if x <= n.box.maxX && r.box.maxY > n.box.maxY && d.y(y) > n.box.maxY {
			flip(x, n.box.maxY+1)
		}
	}
	d.flips[len(d.flips)-1] = uint8(polygon.odd)
	for _, number := range polygon.runs {
		r := &d.runs[number]
		end(r, r.firstX, r.firstY)
		end(r, r.lastX, r.lastY)
	}
	for row := height - 1; row >= 0; row-- {
		var odd uint8
		for i := (row+1)*width - 1; i >= row*width; i-- {
			odd ^= d.flips[i]
			if d.flips[i] = odd; row < height-1 {
				d.flips[i] ^= d.flips[i+width]
			}
		}
	}
	return d.flips
}

// makeChildren turns the cells with long lists into nodes, yet to be divided.
func (n *gridNode) makeChildren(growth float32) {
	for i, c := range n.cells {
		if list := (place{node: n, cell: c}).list(); len(list) > mostInLeaf {
			x, y := n.box.minX+int32(i)&(1<<n.columnBits-1)<<n.shiftX, n.box.minY+int32(i)>>n.columnBits<<n.shiftY
			n.cells[i] = cell(len(n.children)<<2) | cellChild
			n.children = append(n.children, gridNode{box: gridBox{x, y, x + 1<<n.shiftX - 1, y + 1<<n.shiftY - 1}, growth: growth, lists: list})
		}
	}
}
