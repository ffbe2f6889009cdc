package overlay

import (
	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/relate"
)

// contact is an edge of one shape that meets an edge of another. Both have length.
type contact struct {
	edges   [2]relate.Edge
	meeting geom.Meeting
}

// contactFinder holds the memory for finding contacts.
type contactFinder struct {
	near  []relate.Edge
	found []contact
}

// find lists the contacts of a and b, in no fixed order. It looks at no more of
// the larger than what is near the edges of the smaller.
func (f *contactFinder) find(a, b *relate.Prepared) []contact {
	shapes, side := [2]*relate.Prepared{a, b}, 1
	if a.Vertices > b.Vertices {
		side = 0
	}
	f.found = f.found[:0]
	if !f.gather(shapes[side], shapes[1-side].Box, 4*shapes[1-side].Vertices) {
		side = 1 - side
		f.gather(shapes[side], shapes[1-side].Box, shapes[side].Vertices)
	}
	for near := f.near; len(near) > 0; {
		near = near[f.meetChain(near, side, shapes[1-side]):]
	}
	return f.found
}

// meetChain finds the contacts of the first few edges that follow one another,
// with one search of the other shape, and returns how many they were.
func (f *contactFinder) meetChain(edges []relate.Edge, side int, other *relate.Prepared) int {
	var boxes [8]geom.Box
	count, around := 0, geom.EmptyBox()
	for ; count < min(len(edges), len(boxes)) && (count == 0 || edges[count].A == edges[count-1].B); count++ {
		boxes[count] = edges[count].Box()
		around = around.Union(boxes[count])
	}
	other.VisitEdges(around, func(e relate.Edge) bool {
		box := e.Box()
		for i := range boxes[:count] {
			if !boxes[i].Intersects(box) {
				continue
			}
			if meeting := edges[i].Meet(e.Segment); meeting != geom.Apart && e.A != e.B {
				found := contact{meeting: meeting}
				found.edges[side], found.edges[1-side] = edges[i], e
				f.found = append(f.found, found)
			}
		}
		return true
	})
	return count
}

// gather lists the edges of shape near box, and reports whether there were no more than most.
func (f *contactFinder) gather(shape *relate.Prepared, box geom.Box, most int) bool {
	f.near = f.near[:0]
	return shape.VisitEdges(box, func(e relate.Edge) bool {
		if e.A != e.B {
			f.near = append(f.near, e)
		}
		return len(f.near) <= most
	})
}
