package coverage

import (
	"slices"

	"github.com/gander-geo/gander/geom/planar"
)

// ranks numbers the half-edges in the order in which GEOS meets them, which is
// the order in which it gives faces away. That is depth first from the least
// vertex of each connected part, with one number for each run between forks.
func ranks(g *planar.Graph) []int32 {
	rank, next := planar.Nones(len(g.Origin)), int32(0)
	passes := func(h int32) bool { return g.Turn[h] != h && g.Turn[g.Turn[h]] == h }
	var stack []int32
	push := func(first int32) {
		for h := first; ; {
			if rank[h] == none {
				stack = append(stack, h)
			}
			if h = g.Turn[h]; h == first {
				return
			}
		}
	}
	for _, vertex := range leastVertices(g) {
		h := g.First[vertex]
		for passes(h) {
			if h = g.Turn[h] ^ 1; h == g.First[vertex] {
				break
			}
		}
		for push(h); len(stack) > 0; next += 2 {
			h, stack = stack[len(stack)-1], stack[:len(stack)-1]
			for ; rank[h] == none; h = g.Turn[h^1] {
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
func leastVertices(g *planar.Graph) []int32 {
	parts := planar.NewSets(len(g.Points))
	for h := 0; h < len(g.Origin); h += 2 {
		parts.Join(g.Origin[h], g.Origin[h+1])
	}
	least := planar.Nones(len(g.Points))
	for vertex, p := range g.Points {
		if part := parts.Find(int32(vertex)); g.First[vertex] != none && (least[part] == none || p.Before(g.Points[least[part]])) {
			least[part] = int32(vertex)
		}
	}
	least = slices.DeleteFunc(least, func(vertex int32) bool { return vertex == none })
	slices.SortFunc(least, func(a, b int32) int {
		if g.Points[a].Before(g.Points[b]) {
			return -1
		}
		return 1
	})
	return least
}
