package relate

import "github.com/gander-geo/gander/geom"

func (g *grid) boxOf(b geom.Box) gridBox {
	return gridBox{g.x(b.MinX), g.y(b.MinY), g.x(b.MaxX), g.y(b.MaxY)}
}

func (b *gridBox) meets(o *gridBox) bool {
	return (o.maxX-b.minX)|(b.maxX-o.minX)|(o.maxY-b.minY)|(b.maxY-o.minY) >= 0
}

// visitLists calls visit, until it returns false, with the least corner of each
// cell of n that meets box and has a list. It gives up when it has looked at as
// many cells as budget allows, and reports whether it got to the end.
func (g *grid) visitLists(n *gridNode, box gridBox, budget *int, visit func(place) bool) bool {
	cells := n.cellsOf(box.clip(n.box))
	if *budget -= int(cells.maxX-cells.minX+1) * int(cells.maxY-cells.minY+1); *budget < 0 {
		return false
	}
	for row := cells.minY; row <= cells.maxY; row++ {
		for column := cells.minX; column <= cells.maxX; column++ {
			c := n.cells[row<<n.columnBits+column]
			if c.kind() == cellChild {
				child := &n.children[c.number()]
				child.once.Do(func() { g.divide(child) })
				if !g.visitLists(child, box, budget, visit) {
					return false
				}
			} else if c.kind() == cellList && !visit(place{n, c, n.box.minX + column<<n.shiftX, n.box.minY + row<<n.shiftY}) {
				return false
			}
		}
	}
	return true
}

// visitGroups is visitLists for each group in the lists, within searchBudget.
func (g *grid) visitGroups(box gridBox, visit func(polygon group, cellX, cellY int32) bool) bool {
	budget := searchBudget
	return g.visitLists(&g.root, box, &budget, func(at place) bool {
		list := at.list()
		if budget -= len(list); budget < 0 {
			return false
		}
		for len(list) > 0 {
			var polygon group
			if polygon, list = nextGroup(list); !visit(polygon, at.x, at.y) {
				return false
			}
		}
		return true
	})
}

// searchBudget is about how many cells and runs cost as much as a search of a tree that is not in the cache.
const searchBudget = 512

// runsNear appends, once each, the runs of a feature that come near a box. It
// fails if they are not quickly found, or do not fit in dst.
func (g *grid) runsNear(dst []uint32, id int32, near geom.Box) (_ []uint32, ok bool) {
	box, count := g.boxOf(near), len(dst)
	room := dst[:cap(dst)]
	ok = g.visitGroups(box, func(polygon group, cellX, cellY int32) bool {
		if polygon.id != uint32(id) {
			return true
		}
		if count+len(polygon.runs) > len(room) {
			return false
		}
		for _, number := range polygon.runs {
			// Of the cells that list a run, the first to meet the box reports it.
			shared := g.runs[number].box.clip(box)
			room[count] = number
			count += int(bit((shared.maxX-shared.minX)|(shared.maxY-shared.minY)|(shared.minX-cellX)|(shared.minY-cellY) >= 0))
		}
		return true
	})
	return room[:count], ok
}

// locateIn says where p lies with respect to one feature, unless its cell is crowded.
func (g *grid) locateIn(id int32, p geom.Point) (location geom.Location, ok bool) {
	at := g.find(p)
	if at.cell == cell(id)<<2|cellInside {
		return geom.Inside, true
	}
	list := at.list()
	if len(list) > searchBudget {
		return geom.Outside, false
	}
	for len(list) > 0 {
		var polygon group
		if polygon, list = nextGroup(list); polygon.id == uint32(id) {
			location = max(location, g.locateInGroup(p, at, polygon))
		}
	}
	return location, true
}
