package relate

import (
	"sync"

	"github.com/gander-geo/gander/geom"
)

// grid locates points in many polygons at once.
//
// Coordinates are first mapped to integers by a function that keeps their order,
// so which cell something lies in is never in doubt. A cell that no edge comes
// near knows its answer outright. Any other lists, for each polygon, the runs of
// segments that do, and a crowded one has a grid of its own, built on first use.
//
// A point is inside if a ray to its right crosses an odd number of segments.
// Imagine as well a ray upwards from the point's height, just right of its cell,
// and count each run's ends that lie right of and above the start of that ray.
// Every vertex ends two runs, so this leaves the total's parity alone. But now a
// run that stays clear of the cell adds the same for every point in it, and all
// such runs are summed up in one bit.
type grid struct {
	extent         geom.Box
	scaleX, scaleY float64
	runs           []gridRun
	origins        []run // where each run starts in its feature
	root           gridNode
}

const gridBits = 30

// gridBox is a box in the grid's integers, edges included.
type gridBox struct{ minX, minY, maxX, maxY int32 }

// gridRun fills one cache line. Its points are read only if the box is hit.
type gridRun struct {
	box           gridBox
	firstX, lastX int32
	firstY, lastY float64
	points        []geom.Point
}

// gridNode divides a box, whose sides are powers of two, into cells.
type gridNode struct {
	once                       sync.Once
	shiftX, shiftY, columnBits uint8
	box                        gridBox
	growth                     float32 // how many times over its ancestors have copied runs
	cells                      []cell
	// lists holds the lists of the cells, each after its length. Until the node is
	// divided it is just the node's own list, which is a series of groups.
	lists    []uint32
	children []gridNode
}

// cell is a kind in two bits, below a number.
type cell uint32

const (
	cellOutside cell = iota // in no polygon
	cellInside              // inside the feature of that id, and no other
	cellList                // the list at that offset decides
	cellChild               // the child of that index decides
)

func (c cell) kind() cell     { return c & 3 }
func (c cell) number() uint32 { return uint32(c >> 2) }

// group is the part of a list that concerns one polygon. It is stored as
// id<<1|odd, the number of runs, and the runs.
type group struct {
	id   uint32
	odd  uint32 // the parity of all the runs that are not listed
	runs []uint32
}

func nextGroup(list []uint32) (g group, rest []uint32) {
	end := 2 + list[1]
	return group{list[0] >> 1, list[0] & 1, list[2:end]}, list[end:]
}

func (g *grid) x(x float64) int32 { return quantize((x - g.extent.MinX) * g.scaleX) }
func (g *grid) y(y float64) int32 { return quantize((y - g.extent.MinY) * g.scaleY) }

func quantize(v float64) int32 {
	const last = 1<<gridBits - 1
	if v >= last {
		return last
	}
	if v > 0 {
		return int32(v)
	}
	return 0
}

// place is the cell that a point fell in.
type place struct {
	node *gridNode
	cell cell
	x, y int32
}

// find gives the place of p.
func (g *grid) find(p geom.Point) place {
	if !g.extent.Covers(p.Box()) {
		return place{}
	}
	x, y := g.x(p.X), g.y(p.Y)
	return g.descend(place{&g.root, g.root.cellAt(x, y), x, y})
}

func (n *gridNode) cellAt(x, y int32) cell {
	return n.cells[(y-n.box.minY)>>(n.shiftY&31)<<(n.columnBits&31)+(x-n.box.minX)>>(n.shiftX&31)]
}

func (g *grid) descend(at place) place {
	for at.cell.kind() == cellChild {
		child := &at.node.children[at.cell.number()]
		child.once.Do(func() { g.divide(child) })
		at.node, at.cell = child, child.cellAt(at.x, at.y)
	}
	return at
}

// list is the groups that decide for the place, if any do.
func (at place) list() []uint32 {
	if at.cell.kind() != cellList {
		return nil
	}
	list := at.node.lists[at.cell.number():]
	return list[1 : 1+list[0]]
}

// hit is a feature that a point is inside, or on the boundary of.
type hit struct {
	id       int32
	location geom.Location
}

// locate appends the hits of p, which was found at a place, by id.
func (g *grid) locate(dst []hit, p geom.Point, at place) []hit {
	if at.cell.kind() == cellInside {
		return append(dst, hit{int32(at.cell.number()), geom.Inside})
	}
	for list := at.list(); len(list) > 0; {
		var polygon group
		polygon, list = nextGroup(list)
		location, last := g.locateInGroup(p, at, polygon), len(dst)-1
		switch {
		case location == geom.Outside:
		case last >= 0 && dst[last].id == int32(polygon.id):
			dst[last].location = max(dst[last].location, location)
		default:
			dst = append(dst, hit{int32(polygon.id), location})
		}
	}
	return dst
}

func (g *grid) locateInGroup(p geom.Point, at place, polygon group) geom.Location {
	odd, right := polygon.odd, at.x|(1<<(at.node.shiftX&31)-1)
	for _, number := range polygon.runs {
		r := &g.runs[number]
		firstAbove, lastAbove := bit(r.firstY > p.Y), bit(r.lastY > p.Y)
		odd ^= firstAbove&bit(r.firstX > right) ^ lastAbove&bit(r.lastX > right)
		// A run wholly to the right is crossed as a straight line between its ends would be.
		odd ^= (firstAbove ^ lastAbove) & bit(r.box.minX > at.x)
		if r.box.holds(at) {
			location := geom.LocateInRing(p, r.points)
			if location == geom.Boundary {
				return location
			}
			odd ^= bit(location == geom.Inside)
		}
	}
	return geom.Location(odd) * geom.Inside
}

func (b *gridBox) holds(at place) bool {
	return (at.x-b.minX)|(b.maxX-at.x)|(at.y-b.minY)|(b.maxY-at.y) >= 0
}

func bit(set bool) uint32 {
	if set {
		return 1
	}
	return 0
}
