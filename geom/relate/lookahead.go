package relate

import "github.com/gander-geo/gander/geom"

// window is how many rows are looked at together.
const window = 128

// Rows are geometries by number.
type Rows interface{ Geometry(row int) geom.WKB }

// Expect makes searches of l faster, and changes no result. A caller that goes
// through count rows in order calls it before it searches for each.
//
// Points come in no spatial order, so locating one is mostly waiting for memory,
// four times over. Taking each of those steps for many points at once lets the
// processor wait for them together.
func (q *Query) Expect(l *Layer, c Condition, rows Rows, row, count int) {
	if row%window == 0 {
		q.ahead.look(l, c, rows, row, min(count, row+window))
	}
}

func (a *lookahead) look(l *Layer, c Condition, rows Rows, from, to int) {
	a.next, a.count = 0, 0
	if !l.locatesPoints(c) {
		return
	}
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
	fetched     float64 // keeps the compiler from dropping the loads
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
	g, places := a.grid, a.places[:a.count]
	for i := range places {
		places[i] = place{node: &g.root, x: g.x(a.points[i].X), y: g.y(a.points[i].Y)}
	}
	for i := range places {
		places[i].cell = g.root.cellAt(places[i].x, places[i].y)
	}
	var undecided [window]*place
	n := uint32(0)
	for i := range places {
		if places[i].cell.kind() == cellChild {
			places[i] = g.descend(places[i])
		}
		undecided[n%window] = &places[i]
		n += bit(places[i].cell.kind() == cellList)
	}
	a.fetched = g.fetchRuns(undecided[:n])
}

// fetchRuns returns a meaningless sum of what it read.
func (g *grid) fetchRuns(places []*place) float64 {
	var sum uint32
	for _, at := range places {
		sum += at.node.lists[at.cell.number()]
	}
	// Taking later groups' headers for runs is harmless, and saves branches.
	runsAt := func(at *place) []uint32 { list := at.list(); return list[2:min(len(list), mostInLeaf)] }
	last := uint32(len(g.runs) - 1)
	for _, at := range places {
		for _, number := range runsAt(at) {
			sum += uint32(g.runs[min(number, last)].firstX)
		}
	}
	const most = 2 * window
	var near [most]uint32
	n := uint32(0)
	for _, at := range places {
		for _, number := range runsAt(at) {
			near[n%most] = min(number, last)
			n += bit(g.runs[min(number, last)].box.holds(*at))
		}
	}
	total := float64(sum)
	for _, number := range near[:min(n, most)] {
		points := g.runs[number].points
		total += points[0].X + points[len(points)/2].X + points[len(points)-1].Y
	}
	return total
}
