package planar

import (
	"cmp"
	"math"
	"slices"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/index"
)

// Faces gives the polygons that the edges enclose, and the one to the right of each
// half-edge. That is [None] for the outside, and for loose ends and bridges.
func (g *Graph) Faces() (faces []Outline, right []int32) {
	// By Euler's formula there is one face more for each connected part.
	faces, right = make([]Outline, 0, max(0, len(g.Origin)/2-len(g.Points))+len(g.Points)/16), Nones(len(g.Origin))
	var islands []island
	g.Trace(make([]bool, len(g.Origin)), func(o Outline) {
		if o.Shell == nil {
			islands = append(islands, g.newIsland(o.Holes))
			return
		}
		o.Each(func(h int32) { right[h] = int32(len(faces)) })
		faces = append(faces, o)
	})
	if len(islands) > 1 {
		g.place(islands, right)
	}
	for _, island := range islands {
		if host := right[island.loops[0][0]]; host != None {
			faces[host].Holes = append(faces[host].Holes, island.loops...)
		}
	}
	return faces, right
}

// island is the outside of a connected part of a graph.
type island struct {
	loops []Loop
	foot  geom.Point // the first of its vertices by [compareFeet]
	width float64
}

// compareFeet orders points from south to north, and then from east to west.
func compareFeet(p, q geom.Point) int { return cmp.Or(cmp.Compare(p.Y, q.Y), cmp.Compare(q.X, p.X)) }

func (g *Graph) newIsland(loops []Loop) island {
	foot, box := g.start(loops[0][0]), geom.EmptyBox()
	(&Outline{Holes: loops}).Each(func(h int32) {
		p := g.start(h)
		if box = box.Extend(p.X, p.Y); p.Y <= foot.Y && compareFeet(p, foot) < 0 {
			foot = p
		}
	})
	return island{loops, foot, box.MaxX - box.MinX}
}

// place notes the face around each island to the right of its half-edges. It is
// that of the next edge east of its foot, whose own island has been placed before.
// A ray from any higher vertex could graze the tops of a whole row of like islands.
func (g *Graph) place(islands []island, right []int32) {
	islands = slices.Clone(islands)
	slices.SortFunc(islands, func(a, b island) int { return compareFeet(a.foot, b.foot) })
	edges := g.indexBorders(right)
	bounds := edges.tree.Bounds()
	least := max((bounds.MaxX-bounds.MinX)/(1<<20), math.SmallestNonzeroFloat64)
	for _, island := range islands {
		if facing := edges.facing(island.foot, max(island.width, least)); facing != None {
			(&Outline{Holes: island.loops}).Each(func(h int32) { right[h] = right[facing] })
		}
	}
}

// borderIndex finds the edges that have a face beside them.
type borderIndex struct {
	*Graph
	runs []run
	tree *index.Tree
}

// run is the even half-edges from one up to another, each of which leads to the next.
type run struct{ from, to int32 }

func (g *Graph) indexBorders(right []int32) borderIndex {
	const longestRun = 2 * 12
	var runs []run
	var boxes []geom.Box
	for h := int32(0); int(h) < len(g.Origin); h += 2 {
		if right[h] == None && right[h^1] == None {
			continue
		}
		last := len(runs) - 1
		if last < 0 || runs[last].to != h || g.Origin[h-1] != g.Origin[h] || h-runs[last].from == longestRun {
			runs, boxes, last = append(runs, run{from: h}), append(boxes, g.start(h).Box()), last+1
		}
		end := g.start(h ^ 1)
		runs[last].to, boxes[last] = h+2, boxes[last].Extend(end.X, end.Y)
	}
	return borderIndex{g, runs, index.Build(boxes)}
}

// facing is the nearest half-edge that has p on its right and is met by the ray of
// [geom.Segment.CastRay], or None. It looks about as far as reach at first.
func (x borderIndex) facing(p geom.Point, reach float64) int32 {
	var nearest geom.Segment
	for found := int32(None); ; reach *= 4 {
		ray := geom.Box{MinX: p.X, MinY: p.Y, MaxX: p.X + reach, MaxY: p.Y}
		x.tree.Visit(ray, func(id int32) bool {
			for h := x.runs[id].from; h < x.runs[id].to; h += 2 {
				rising := h
				if x.start(h).Y > x.start(h^1).Y {
					rising ^= 1
				}
				s := x.Segment(rising)
				if crosses, _ := s.CastRay(p); crosses && (found == None || isWestOf(s, nearest)) {
					nearest, found = s, rising^1
				}
			}
			return true
		})
		if found != None && max(nearest.A.X, nearest.B.X) <= ray.MaxX || ray.MaxX >= x.tree.Bounds().MaxX {
			return found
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
