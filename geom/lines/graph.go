package lines

import (
	"slices"

	"github.com/gander-geo/gander/geom"
)

// graph is noded lines as a plane graph. Each segment is two arcs, one each way.
type graph struct {
	*Index
	nodes  []geom.Point
	nodeOf []int32 // for each vertex of each path
	firsts []int32 // where each path starts in nodeOf
	// The arcs that leave node n are starts[n] up to starts[n+1], anticlockwise.
	starts []int32
	heads  []int32 // the node that each arc leads to
}

func newGraph(x *Index) *graph {
	g := &graph{Index: x}
	g.numberNodes()
	g.starts = make([]int32, len(g.nodes)+1)
	g.eachSegment(func(a, b int32) { g.starts[a]++; g.starts[b]++ })
	for n := range g.nodes {
		g.starts[n+1] += g.starts[n]
	}
	g.heads = make([]int32, g.starts[len(g.nodes)])
	g.eachSegment(func(a, b int32) {
		g.starts[a]--
		g.starts[b]--
		g.heads[g.starts[a]], g.heads[g.starts[b]] = b, a
	})
	g.sortArcs()
	return g
}

func (g *graph) numberNodes() {
	g.firsts = make([]int32, len(g.paths)+1)
	for id, p := range g.paths {
		g.firsts[id+1] = g.firsts[id] + int32(len(p.points))
	}
	vertices := g.firsts[len(g.paths)]
	g.nodes, g.nodeOf = make([]geom.Point, 0, vertices), make([]int32, vertices)
	known := newJunctions(int(vertices))
	for _, id := range g.mapOrder() {
		for i, p := range g.paths[id].points {
			n, isNew := known.number(junction{Point: p})
			if g.nodeOf[int(g.firsts[id])+i] = n; isNew {
				g.nodes = append(g.nodes, p)
			}
		}
	}
}

func (g *graph) eachSegment(visit func(a, b int32)) {
	for id := range g.paths {
		nodes := g.nodeOf[g.firsts[id]:g.firsts[id+1]]
		for i := 1; i < len(nodes); i++ {
			if nodes[i-1] != nodes[i] {
				visit(nodes[i-1], nodes[i])
			}
		}
	}
}

// sortArcs puts the arcs of each node in order, and drops repeated ones.
func (g *graph) sortArcs() {
	kept := g.heads[:0]
	for n := range int32(len(g.nodes)) {
		heads := g.heads[g.starts[n]:g.starts[n+1]]
		if len(heads) > 2 {
			slices.SortFunc(heads, func(a, b int32) int { return g.compareAround(n, a, b) })
		}
		g.starts[n] = int32(len(kept))
		kept = append(kept, slices.Compact(heads)...)
	}
	g.heads, g.starts[len(g.nodes)] = kept, int32(len(kept))
}

// compareAround orders two nodes by their direction from a third, anticlockwise.
func (g *graph) compareAround(centre, a, b int32) int {
	c, p, q := g.nodes[centre], g.nodes[a], g.nodes[b]
	switch pEast, qEast := c.Before(p), c.Before(q); {
	case pEast == qEast:
		return -geom.Orient(c, p, q)
	case pEast:
		return -1
	}
	return 1
}

// arc is the one that leads from a node to a neighbour.
func (g *graph) arc(from, to int32) int32 {
	const fewArcs = 32
	heads := g.heads[g.starts[from]:g.starts[from+1]]
	if len(heads) <= fewArcs {
		return g.starts[from] + int32(slices.Index(heads, to))
	}
	i, _ := slices.BinarySearchFunc(heads, to, func(a, b int32) int { return g.compareAround(from, a, b) })
	return g.starts[from] + int32(i)
}

// turn is the arc that follows the one from a node to a neighbour, and has the same
// face on its left.
func (g *graph) turn(from, to int32) int32 {
	if back := g.arc(to, from); back > g.starts[to] {
		return back - 1
	}
	return g.starts[to+1] - 1
}

// facing is the nearest arc that has p on its left and is met by the ray of
// [geom.Segment.CastRay]. It looks about as far as reach at first.
func (g *graph) facing(p geom.Point, reach float64) (arc int32, found bool) {
	var nearest geom.Segment
	var from, to int32
	for ; ; reach *= 4 {
		ray := geom.Box{MinX: p.X, MinY: p.Y, MaxX: p.X + reach, MaxY: p.Y}
		g.tree.Visit(ray, func(id int32) bool {
			r := g.runs[id]
			nodes := g.nodeOf[g.firsts[r.path]+r.vertex:][:len(runFrom(g.paths[r.path].points, r.vertex))]
			for i := 1; i < len(nodes); i++ {
				low, high := nodes[i-1], nodes[i]
				if g.nodes[low].Y > g.nodes[high].Y {
					low, high = high, low
				}
				s := geom.Segment{A: g.nodes[low], B: g.nodes[high]}
				if crosses, _ := s.CastRay(p); crosses && (!found || isWestOf(s, nearest)) {
					nearest, from, to, found = s, low, high, true
				}
			}
			return true
		})
		if found && max(nearest.A.X, nearest.B.X) <= ray.MaxX {
			return g.arc(from, to), true
		}
		if ray.MaxX >= g.tree.Bounds().MaxX {
			return 0, false
		}
	}
}

// isWestOf compares two rising segments that span one level and do not cross.
func isWestOf(s, o geom.Segment) bool {
	west := 1
	if s.A.Y < o.A.Y {
		s, o, west = o, s, -1
	}
	if side := geom.Orient(o.A, o.B, s.A); side != 0 {
		return side == west
	}
	return geom.Orient(o.A, o.B, s.B) == west
}
