package lines

import (
	"cmp"
	"math"
	"slices"

	"github.com/gander-geo/gander/geom"
)

// none marks an arc that has not been walked, or a node that is not on the trail.
const none = -1

// walk is the arcs that have one face on their left and follow one another. The
// outermost walk of each connected set of lines has no shell.
type walk struct {
	shell []geom.Point
	holes [][]geom.Point
	face  int32 // the walk with the shell of that face; none for the outside
}

// island is the outermost walk of a connected set of lines.
type island struct {
	walk  int32
	east  geom.Point // its last node by x and then y
	width float64
}

// tracer takes a graph apart into walks, and those into simple rings.
type tracer struct {
	*graph
	walks   []walk
	islands []island
	walkOf  []int32      // for each arc
	trail   []int32      // the nodes walked that are in no ring yet
	placeOf []int32      // of each node in trail
	points  []geom.Point // of all rings
}

// faces gives the polygons that g encloses.
func (g *graph) faces() []geom.WKB {
	t := tracer{
		graph:   g,
		walkOf:  slices.Repeat([]int32{none}, len(g.heads)),
		placeOf: slices.Repeat([]int32{none}, len(g.nodes)),
	}
	for n := range int32(len(g.nodes)) {
		for arc := g.starts[n]; arc < g.starts[n+1]; arc++ {
			if t.walkOf[arc] == none {
				t.trace(n, arc)
			}
		}
	}
	t.placeIslands()
	var faces []geom.WKB
	var rings [][]geom.Point
	var data []byte
	for i := range t.walks {
		if w := &t.walks[i]; w.shell != nil {
			rings = append(append(rings[:0], w.shell), w.holes...)
			data = geom.AppendPolygon(data[:0], rings...)
			faces = append(faces, slices.Clone(data))
		}
	}
	return faces
}

// trace follows the walk that an arc from a node is in. Each time that it comes back
// to a node it has gone round a ring, or to and fro along a loose end or a bridge.
func (t *tracer) trace(from, arc int32) {
	id := int32(len(t.walks))
	w, east, west := walk{face: id}, t.nodes[from], t.nodes[from].X
	t.trail, t.placeOf[from] = append(t.trail[:0], from), 0
	for t.walkOf[arc] == none {
		to := t.heads[arc]
		if place := t.placeOf[to]; place == none {
			t.trail, t.placeOf[to] = append(t.trail, to), int32(len(t.trail))
		} else {
			t.addRing(&w, t.trail[place:])
			for _, n := range t.trail[place+1:] {
				t.placeOf[n] = none
			}
			t.trail = t.trail[:place+1]
		}
		if west = min(west, t.nodes[to].X); east.Before(t.nodes[to]) {
			east = t.nodes[to]
		}
		t.walkOf[arc], arc, from = id, t.turn(from, to), to
	}
	t.placeOf[from] = none
	if w.shell == nil {
		t.islands = append(t.islands, island{id, east, east.X - west})
	}
	t.walks = append(t.walks, w)
}

func (t *tracer) addRing(w *walk, nodes []int32) {
	const block = 1 << 16
	if len(nodes) < 3 {
		return
	}
	if cap(t.points) <= len(nodes) {
		t.points = make([]geom.Point, max(len(nodes)+1, min(block, 2*len(t.heads))))
	}
	ring, corner := t.points[:len(nodes)+1], 0
	t.points = t.points[len(ring):]
	for i, n := range nodes {
		if ring[i] = t.nodes[n]; ring[i].Before(ring[corner]) {
			corner = i
		}
	}
	ring[len(nodes)] = ring[0]
	if geom.Orient(ring[(corner+len(nodes)-1)%len(nodes)], ring[corner], ring[corner+1]) > 0 {
		w.shell = ring
	} else {
		w.holes = append(w.holes, ring)
	}
}

// placeIslands makes the rings of each island holes of the face around it. That is
// the face of the next arc to its east, whose own island has been placed before.
func (t *tracer) placeIslands() {
	slices.SortStableFunc(t.islands, func(a, b island) int { return cmp.Compare(b.east.X, a.east.X) })
	bounds := t.tree.Bounds()
	least := max((bounds.MaxX-bounds.MinX)/(1<<20), math.SmallestNonzeroFloat64)
	for _, island := range t.islands {
		w := &t.walks[island.walk]
		w.face = none
		if arc, found := t.facing(island.east, max(island.width, least)); found {
			w.face = t.walks[t.walkOf[arc]].face
		}
		if w.face != none {
			t.walks[w.face].holes = append(t.walks[w.face].holes, w.holes...)
		}
	}
}
