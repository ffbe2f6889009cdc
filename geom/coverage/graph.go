package coverage

import (
	"slices"

	"github.com/gander-geo/gander/geom"
)

// graph has each distinct segment of some linework as two half-edges, h and
// h^1, that run opposite ways. They are numbered in order of first appearance.
type graph struct {
	points []geom.Point
	origin []int32
	// turn is the next half-edge anticlockwise around the same origin.
	turn []int32
	// first is the earliest half-edge out of each vertex, or none.
	first []int32
}

func nones(n int) []int32 { return slices.Repeat([]int32{none}, n) }

func newGraph(l *linework) *graph {
	g := &graph{points: l.points, origin: make([]int32, 0, 2*len(l.path)), first: nones(len(l.points))}
	// Each edge is listed under its later vertex: one that very many share comes early.
	heads, next := nones(len(l.points)), make([]int32, 0, len(l.path))
	for i := 1; i < len(l.path); i++ {
		a, b := l.path[i-1], l.path[i]
		if a == none || b == none {
			continue
		}
		edge := heads[max(a, b)]
		for edge != none && g.origin[2*edge]+g.origin[2*edge+1] != a+b {
			edge = next[edge]
		}
		if edge == none {
			next, heads[max(a, b)] = append(next, heads[max(a, b)]), int32(len(next))
			g.origin = append(g.origin, a, b)
		}
	}
	g.turn = make([]int32, len(g.origin))
	for h, vertex := range slices.Backward(g.origin) {
		g.turn[h], g.first[vertex] = g.first[vertex], int32(h)
	}
	var star []int32
	for _, h := range g.first {
		for star = star[:0]; h != none; h = g.turn[h] {
			star = append(star, h)
		}
		if len(star) > 2 {
			slices.SortFunc(star, g.compareAngles)
		}
		for i, h := range star {
			g.turn[h] = star[(i+1)%len(star)]
		}
	}
	return g
}

func (g *graph) segment(h int32) geom.Segment {
	return geom.Segment{A: g.points[g.origin[h]], B: g.points[g.origin[h^1]]}
}

// compareAngles orders half-edges with one origin anticlockwise.
func (g *graph) compareAngles(a, b int32) int {
	s := g.segment(a)
	return geom.CompareAngles(s.A, s.B, g.segment(b).B)
}

// loop is half-edges that form a simple ring, with an area on their right.
type loop []int32

// appendPoints appends a loop as a closed ring.
func (g *graph) appendPoints(dst []geom.Point, l loop) []geom.Point {
	for _, h := range l {
		dst = append(dst, g.points[g.origin[h]])
	}
	return append(dst, g.points[g.origin[l[0]]])
}

// isShell reports, exactly, whether a loop runs clockwise.
func (g *graph) isShell(l loop) bool {
	least := 0
	for i, h := range l {
		if g.points[g.origin[h]].Before(g.points[g.origin[l[least]]]) {
			least = i
		}
	}
	out := g.segment(l[least])
	return geom.Orient(g.segment(l[(least+len(l)-1)%len(l)]).A, out.A, out.B) < 0
}

// outline is the rings of a polygon.
type outline struct {
	shell loop
	holes []loop
}

// trace walks once around each connected boundary of the areas between edges,
// passing over the half-edges that are unused. It visits the loops of each
// walk; those of a walk around the outside of some edges have no shell.
func (g *graph) trace(unused []bool, visit func(outline)) {
	done, depth := slices.Clone(unused), nones(len(g.points))
	store := make([]int32, 0, len(g.origin))
	var stack []int32
	for start := range int32(len(g.origin)) {
		var found outline
		for h := start; !done[h]; {
			done[h], depth[g.origin[h]], stack = true, int32(len(stack)), append(stack, h)
			// Coming back to a vertex closes a loop; one of two half-edges has no area.
			if from := depth[g.origin[h^1]]; from != none {
				store = append(store, stack[from:]...)
				l := loop(store[len(store)-len(stack[from:]):])
				for _, h := range l {
					depth[g.origin[h]] = none
				}
				if stack = stack[:from]; len(l) > 2 && g.isShell(l) {
					found.shell = l
				} else if len(l) > 2 {
					found.holes = append(found.holes, l)
				}
			}
			for h = g.turn[h^1]; unused[h]; {
				h = g.turn[h]
			}
		}
		if found.shell != nil || found.holes != nil {
			visit(found)
		}
	}
}

// ranks numbers the half-edges in the order in which GEOS meets them, which is
// the order in which it gives faces away. That is depth first from the least
// vertex of each connected part, with one number for each run between forks.
func (g *graph) ranks() []int32 {
	rank, next := nones(len(g.origin)), int32(0)
	passes := func(h int32) bool { return g.turn[h] != h && g.turn[g.turn[h]] == h }
	var stack []int32
	push := func(first int32) {
		for h := first; ; {
			if rank[h] == none {
				stack = append(stack, h)
			}
			if h = g.turn[h]; h == first {
				return
			}
		}
	}
	for _, vertex := range g.leastVertices() {
		h := g.first[vertex]
		for passes(h) {
			if h = g.turn[h] ^ 1; h == g.first[vertex] {
				break
			}
		}
		for push(h); len(stack) > 0; next += 2 {
			h, stack = stack[len(stack)-1], stack[:len(stack)-1]
			for ; rank[h] == none; h = g.turn[h^1] {
				if rank[h], rank[h^1] = next, next+1; !passes(h ^ 1) {
					push(h ^ 1)
					break
				}
			}
		}
	}
	return rank
}

// leastVertices lists the least vertex of each connected part, in order.
func (g *graph) leastVertices() []int32 {
	parts := newSets(len(g.points))
	for h := 0; h < len(g.origin); h += 2 {
		parts.join(g.origin[h], g.origin[h+1])
	}
	least := nones(len(g.points))
	for vertex, p := range g.points {
		if part := parts.find(int32(vertex)); g.first[vertex] != none && (least[part] == none || p.Before(g.points[least[part]])) {
			least[part] = int32(vertex)
		}
	}
	least = slices.DeleteFunc(least, func(vertex int32) bool { return vertex == none })
	slices.SortFunc(least, func(a, b int32) int {
		if g.points[a].Before(g.points[b]) {
			return -1
		}
		return 1
	})
	return least
}

// sets partitions numbers. Each set is known by its least member.
type sets []int32

func newSets(n int) sets {
	s := make(sets, n)
	for i := range s {
		s[i] = int32(i)
	}
	return s
}

func (s sets) find(i int32) int32 {
	for s[i] != i {
		s[i] = s[s[i]]
		i = s[i]
	}
	return i
}

func (s sets) join(a, b int32) {
	a, b = s.find(a), s.find(b)
	s[max(a, b)] = min(a, b)
}
