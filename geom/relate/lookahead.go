package relate

import (
	"encoding/binary"

	"github.com/gander-geo/gander/geom"
)

// boxWindow is fewer rows than a window, since a box meets several cells.
const boxWindow = 16

// look finds the points among some rows in the grid of l.
//
// Points come in no spatial order, so locating one is mostly waiting for memory,
// four times over. Taking each of those steps for many points at once lets the
// processor wait for them together.
func (a *lookahead) look(l *Layer, rows Rows, from, to int) {
	a.next, a.count = 0, 0
	extent := l.tree.Bounds()
	for row := from; row < to; row++ {
		if point, ok := rows.Geometry(row).AsPoint(); ok && extent.Covers(point.Box()) {
			a.points[a.count] = point
			a.count++
		}
	}
	if a.count > 0 {
		a.grid = l.areas()
		a.fetch()
	}
}

// lookahead is points that have been found in a grid before they are asked for.
type lookahead struct {
	grid        *grid
	points      [window]geom.Point
	places      [window]place
	next, count int
	*fetching           // made on first use
	fetched     float64 // keeps the compiler from dropping the loads
}

// fetching is what is being read ahead.
type fetching struct {
	wanted [window]wantedList
	runs   [window * mostInLeaf]uint32
	owners [window * mostInLeaf]uint8 // for each run, its place in wanted
}

func (a *lookahead) makeRoom() {
	if a.fetching == nil {
		a.fetching = new(fetching)
	}
}

// find is g.find(p).
func (a *lookahead) find(g *grid, p geom.Point) place {
	if a.next < a.count && a.points[a.next] == p && a.grid == g {
		a.next++
		return a.places[a.next-1]
	}
	return g.find(p)
}

// fetch finds the places, and reads what locating the points will read. Its
// loops are short and free of branches, so that many loads are under way at once.
func (a *lookahead) fetch() {
	a.makeRoom()
	g, places := a.grid, a.places[:a.count]
	for i := range places {
		places[i] = place{node: &g.root, x: g.x(a.points[i].X), y: g.y(a.points[i].Y)}
	}
	for i := range places {
		places[i].cell = g.root.cellAt(places[i].x, places[i].y)
	}
	n := uint32(0)
	for i := range places {
		at := &places[i]
		if at.cell.kind() == cellChild {
			*at = g.descend(*at)
		}
		a.wanted[n%window] = wantedList{at.node, at.cell, gridBox{at.x, at.y, at.x, at.y}}
		n += bit(at.cell.kind() == cellList)
	}
	a.fetchPoints(g, a.fetchRuns(g, a.wanted[:n]))
}

// ExpectCuts is [Query.Expect] for a caller that will look for the edges of l that are near each row.
func (q *Query) ExpectCuts(l *Layer, rows Rows, row, count int) {
	if row == 0 {
		l.asked.Add(int64(count)) // so that features build no indexes that the grid is about to replace
	}
	if g := l.grid.Load(); row%boxWindow == 0 && g != nil {
		q.ahead.lookAround(g, rows, row, min(count, row+boxWindow))
	}
}

func (a *lookahead) lookAround(g *grid, rows Rows, from, to int) {
	const mostBytes, mostCells = 1024, 32 // of a row that is worth it
	var room [boxWindow]gridBox
	boxes, sum := room[:0], cell(0)
	for row := from; row < to; row++ {
		if shape := rows.Geometry(row); len(shape) <= mostBytes {
			if box := shape.Bounds(); !box.IsEmpty() {
				boxes = append(boxes, g.boxOf(box))
			}
		}
	}
	for _, box := range boxes {
		sum += g.root.cellAt(box.minX, box.minY) + g.root.cellAt(box.maxX, box.maxY)
	}
	a.makeRoom()
	wanted := a.wanted[:0]
	for _, box := range boxes {
		budget := mostCells
		g.visitLists(&g.root, box, &budget, func(at place) bool {
			if len(wanted) < window {
				wanted = append(wanted, wantedList{at.node, at.cell, box})
			}
			return true
		})
	}
	near := a.fetchRuns(g, wanted)
	for _, number := range near {
		sum += cell(g.origins[number].part)
	}
	a.fetched += float64(sum)
	a.fetchPoints(g, near)
}

// wantedList is a cell whose runs will be compared with a box.
type wantedList struct {
	node *gridNode
	cell cell
	box  gridBox
}

// fetchRuns reads the lists and their runs, and returns the runs that meet the boxes.
func (a *lookahead) fetchRuns(g *grid, wanted []wantedList) []uint32 {
	var sum uint32
	for i := range wanted {
		list := wanted[i].node.lists[wanted[i].cell.number():]
		sum += list[0] + list[min(len(list)-1, mostInLeaf/3)]
	}
	// In one row, the runs are read by a loop whose length is no surprise. Taking
	// later groups' headers for runs is harmless, and saves branches.
	count := 0
	for i := range wanted {
		list := place{node: wanted[i].node, cell: wanted[i].cell}.list()
		for at := 0; at < mostInLeaf; at += 8 {
			binary.LittleEndian.PutUint64(a.owners[count+at:], uint64(i)*0x0101010101010101)
		}
		count += copy(a.runs[count:], list[2:min(len(list), mostInLeaf)])
	}
	runs, last := a.runs[:count], uint32(len(g.runs)-1)
	for _, number := range runs {
		sum += uint32(g.runs[min(number, last)].firstX)
	}
	n := uint32(0)
	for i, number := range runs {
		runs[n] = min(number, last)
		n += bit(g.runs[min(number, last)].box.meets(&wanted[a.owners[i]].box))
	}
	a.fetched = float64(sum)
	return runs[:n]
}

func (a *lookahead) fetchPoints(g *grid, runs []uint32) {
	sum := a.fetched
	for _, number := range runs {
		points := g.runs[number].points
		sum += points[0].X + points[len(points)/2].X + points[len(points)-1].Y
	}
	a.fetched = sum
}
