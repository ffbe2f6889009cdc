package relate

import "github.com/gander-geo/gander/geom"

// Holding lists, in order, the features of l that have all of a box inside them,
// if it is quick to show that no edge in l meets the box. That settles most small
// rows among big polygons, without a look at any of those.
func (q *Query) Holding(l *Layer, box geom.Box) (ids []int32, settled bool) {
	if !l.deservesGrid() || box.IsEmpty() {
		return nil, false
	}
	areas, corner := l.areas(), geom.Point{X: box.MinX, Y: box.MinY}
	budget := 64
	cells := gridBox{areas.x(box.MinX), areas.y(box.MinY), areas.x(box.MaxX), areas.y(box.MaxY)}
	if !areas.isClear(&areas.root, cells, &budget) || !q.matchPoint(areas, corner, Intersects) {
		return nil, false
	}
	return q.ids, true
}

// deservesGrid counts a question, and reports whether there have been enough to pay for the grid.
func (l *Layer) deservesGrid() bool {
	const verticesPerQuestion = 256
	if !l.onlyPolygons || l.vertices <= mostUnindexed*len(l.shapes) {
		return false
	}
	due := int64(l.vertices / verticesPerQuestion)
	return l.asked.Load() >= due || l.asked.Add(1) >= due
}

// isClear reports whether no run in n comes near box. It gives up when it has
// looked at as many cells and runs as budget allows.
func (g *grid) isClear(n *gridNode, box gridBox, budget *int) bool {
	cells := n.cellsOf(box.clip(n.box))
	if *budget -= int(cells.maxX-cells.minX+1) * int(cells.maxY-cells.minY+1); *budget < 0 {
		return false
	}
	for row := cells.minY; row <= cells.maxY; row++ {
		for column := cells.minX; column <= cells.maxX; column++ {
			at := place{node: n, cell: n.cells[row<<n.columnBits+column]}
			if at.cell.kind() == cellChild {
				child := &n.children[at.cell.number()]
				child.once.Do(func() { g.divide(child) })
				if !g.isClear(child, box, budget) {
					return false
				}
			} else if !g.isListClear(at.list(), box, budget) {
				return false
			}
		}
	}
	return true
}

func (g *grid) isListClear(list []uint32, box gridBox, budget *int) bool {
	if *budget -= len(list); *budget < 0 {
		return false
	}
	for len(list) > 0 {
		var polygon group
		polygon, list = nextGroup(list)
		for _, number := range polygon.runs {
			if shared := g.runs[number].box.clip(box); shared.minX <= shared.maxX && shared.minY <= shared.maxY {
				return false
			}
		}
	}
	return true
}
