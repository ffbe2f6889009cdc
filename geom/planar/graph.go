package planar

import (
	"slices"

	"github.com/gander-geo/gander/geom"
)

// None stands for no vertex, half-edge or face.
const None = -1

// Nones is n times [None].
func Nones(n int) []int32 { return slices.Repeat([]int32{None}, n) }

// Graph has each distinct segment of some paths as two half-edges, h and h^1,
// that run opposite ways. They are numbered in order of first appearance.
type Graph struct {
	Points []geom.Point
	// Origin is the vertex that each half-edge leaves.
	Origin []int32
	// Turn is the next half-edge anticlockwise around the same origin.
	Turn []int32
	// First is the earliest half-edge out of each vertex, or None.
	First []int32
}

// NewGraph links paths, which are places in points with [None] between one path and
// the next. Points must be distinct, and segments coincide or meet only at their ends.
func NewGraph(points []geom.Point, paths []int32) *Graph {
	g := &Graph{Points: points, Origin: distinctEdges(len(points), paths), First: Nones(len(points))}
	g.Turn = make([]int32, len(g.Origin))
	for h, vertex := range slices.Backward(g.Origin) {
		g.Turn[h], g.First[vertex] = g.First[vertex], int32(h)
	}
	var star []int32
	for _, h := range g.First {
		for star = star[:0]; h != None; h = g.Turn[h] {
			star = append(star, h)
		}
		if len(star) > 2 {
			slices.SortFunc(star, g.compareAngles)
		}
		for i, h := range star {
			g.Turn[h] = star[(i+1)%len(star)]
		}
	}
	return g
}

// distinctEdges lists both ends of each segment that has length, the first time that it is passed.
func distinctEdges(vertices int, paths []int32) []int32 {
	ends := make([]int32, 0, 2*len(paths))
	// Each edge is listed under its later vertex: one that very many share comes early.
	heads, next := Nones(vertices), make([]int32, 0, len(paths))
	for i := 1; i < len(paths); i++ {
		a, b := paths[i-1], paths[i]
		if a == None || b == None || a == b {
			continue
		}
		edge := heads[max(a, b)]
		for edge != None && ends[2*edge]+ends[2*edge+1] != a+b {
			edge = next[edge]
		}
		if edge == None {
			next, heads[max(a, b)] = append(next, heads[max(a, b)]), int32(len(next))
			ends = append(ends, a, b)
		}
	}
	return ends
}

// Segment is where a half-edge runs.
func (g *Graph) Segment(h int32) geom.Segment { return geom.Segment{A: g.start(h), B: g.start(h ^ 1)} }

func (g *Graph) start(h int32) geom.Point { return g.Points[g.Origin[h]] }

// compareAngles orders half-edges with one origin anticlockwise.
func (g *Graph) compareAngles(a, b int32) int {
	return geom.CompareAngles(g.start(a), g.start(a^1), g.start(b^1))
}

// Loop is half-edges that form a simple ring, with an area on their right.
type Loop []int32

// AppendRing appends the vertices of a loop, and the first again.
func (g *Graph) AppendRing(dst []geom.Point, l Loop) []geom.Point {
	for _, h := range l {
		dst = append(dst, g.start(h))
	}
	return append(dst, g.start(l[0]))
}

// isShell reports whether a loop runs clockwise.
func (g *Graph) isShell(l Loop) bool {
	least := 0
	for i, h := range l {
		if g.start(h).Before(g.start(l[least])) {
			least = i
		}
	}
	return geom.Orient(g.start(l[(least+len(l)-1)%len(l)]), g.start(l[least]), g.start(l[least]^1)) < 0
}

// Outline is the rings of a polygon.
type Outline struct {
	Shell Loop
	Holes []Loop
}

// Each visits the half-edges of all the rings.
func (o *Outline) Each(visit func(h int32)) {
	for _, h := range o.Shell {
		visit(h)
	}
	for _, hole := range o.Holes {
		for _, h := range hole {
			visit(h)
		}
	}
}

// Trace walks once around each connected boundary of the areas between edges,
// passing over the half-edges that are unused. It visits the loops of each
// walk; those of a walk around the outside of some edges have no shell.
func (g *Graph) Trace(unused []bool, visit func(Outline)) {
	done, depth := slices.Clone(unused), Nones(len(g.Points))
	store := make([]int32, 0, len(g.Origin))
	var stack []int32
	for start := range int32(len(g.Origin)) {
		var found Outline
		for h := start; !done[h]; {
			done[h], depth[g.Origin[h]], stack = true, int32(len(stack)), append(stack, h)
			// Coming back to a vertex closes a loop; one of two half-edges has no area.
			if from := depth[g.Origin[h^1]]; from != None {
				store = append(store, stack[from:]...)
				l := Loop(store[len(store)-len(stack[from:]):])
				for _, h := range l {
					depth[g.Origin[h]] = None
				}
				if stack = stack[:from]; len(l) > 2 && g.isShell(l) {
					found.Shell = l
				} else if len(l) > 2 {
					found.Holes = append(found.Holes, l)
				}
			}
			for h = g.Turn[h^1]; unused[h]; {
				h = g.Turn[h]
			}
		}
		if found.Shell != nil || found.Holes != nil {
			visit(found)
		}
	}
}
