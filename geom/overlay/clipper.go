package overlay

import (
	"cmp"
	"slices"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/planar"
	"github.com/gander-geo/gander/geom/relate"
)

// clipper combines two valid sets of polygons by walking their rings.
//
// Every operation is an intersection: a difference is one with the outside of the
// second set, and a union is the outside of that of both outsides. Rings are
// followed with their region on the left. Nodes, where the two boundaries meet,
// cut them into arcs, and the result is bounded by the arcs that lie in the other
// region, or run the same way along its boundary.
type clipper struct {
	contacts contactFinder
	sides    [2]side
	nodes    []node
	rings    assembler
	// candidates are the rings that may lie in the other region.
	candidates []ringID
}

// side is one of the two sets.
type side struct {
	shape   *relate.Prepared
	outside bool   // whether the region is what lies outside the shape
	stops   []stop // by ring, and then in the order of its vertices
}

type node struct {
	at     geom.Point
	stop   [2]int32
	leaves [2]bool // whether the arc that starts here bounds the result, on each side
	walked [2]bool
}

// stop is a node as one side comes to it.
type stop struct {
	ring     ringID
	position int32   // of the edge, which holds its start but not its end
	offset   float64 // along the edge, or atVertex
	node     int32
	next     int32 // the stop where the arc from here ends
	forwards bool  // whether the ring is followed in the order of its vertices
}

const atVertex = -1

// ringID is a part and a path, as a number that sorts by both.
type ringID int64

func ringOf(part, path int32) ringID { return ringID(part)<<32 | ringID(path) }

func (s *side) ring(id ringID) []geom.Point { return s.shape.Parts[id>>32].Paths[int32(id)].XY }

// outcome is what the clipper made of two sets.
type outcome uint8

const (
	doubtful outcome = iota
	firstWhole
	traced // c.rings has the rings of the result, if any
)

func (c *clipper) run(a *relate.Prepared, op operation, b *relate.Prepared) outcome {
	c.sides[0] = side{a, op == union, c.sides[0].stops[:0]}
	c.sides[1] = side{b, op != intersection, c.sides[1].stops[:0]}
	c.nodes = c.nodes[:0]
	c.rings.reset()
	contacts := c.contacts.find(a, b)
	for i := range contacts {
		c.addNodes(&contacts[i])
	}
	if len(c.nodes) > 0 && (!c.orderStops(0) || !c.orderStops(1)) {
		return doubtful
	}
	kept := c.keepUnmetRings(0)
	if c.keepUnmetRings(1) == 0 && c.keepsAllArcsOfFirst() && kept+c.sides[0].metVertices() == a.Vertices {
		return firstWhole
	}
	// Nodes come in no fixed order, but the result must be the same on every run.
	for _, first := range c.sides[0].stops {
		for way := range 2 {
			if n := &c.nodes[first.node]; n.leaves[way] && !n.walked[way] && !c.trace(n, way) {
				return doubtful
			}
		}
	}
	return traced
}

// addNodes adds the common points of two edges that are the far end of neither.
func (c *clipper) addNodes(found *contact) {
	a, b := found.edges[0].Segment, found.edges[1].Segment
	if found.meeting == geom.Cross {
		c.addNode(found, a.Crossing(b))
		return
	}
	var room [2]geom.Point
	for _, at := range relate.AppendJunctions(room[:0], a, b) {
		c.addNode(found, at)
	}
}

func (c *clipper) addNode(found *contact, at geom.Point) {
	var from, to [2]geom.Point // where each side comes from, and goes to
	for i := range c.sides {
		s, edge := &c.sides[i], &found.edges[i]
		here := stop{ring: ringOf(edge.Part, edge.Path), position: edge.Position, offset: edge.Offset(at), node: int32(len(c.nodes))}
		here.forwards = s.shape.InteriorOnLeft(edge.Part, edge.Path) != s.outside
		from[i], to[i] = edge.A, edge.B
		if found.meeting != geom.Cross && at == edge.A {
			here.offset, from[i] = atVertex, s.shape.VertexBefore(edge, at)
		}
		if !here.forwards {
			from[i], to[i] = to[i], from[i]
		}
		s.stops = append(s.stops, here)
	}
	n := node{at: at}
	if found.meeting == geom.Cross { // at is rounded, so it must decide nothing
		enters := geom.Orient(from[1], to[1], to[0]) > 0
		n.leaves = [2]bool{enters, !enters}
	} else {
		// A side's region is swept by turning from where it goes to where it came from.
		first, second := geom.Segment{A: at, B: to[0]}, geom.Segment{A: at, B: to[1]}
		together := planar.HeadsFor(first, to[1])
		n.leaves = [2]bool{together || planar.MeetsSooner(second, planar.Anticlockwise, to[0], from[1]), planar.MeetsSooner(first, planar.Anticlockwise, to[1], from[0])}
	}
	c.nodes = append(c.nodes, n)
}

// orderStops links the stops of a side, and fails if two are too close to tell
// apart. That includes a node where one set's own rings touch.
func (c *clipper) orderStops(way int) bool {
	stops := c.sides[way].stops
	slices.SortFunc(stops, func(a, b stop) int {
		if a.ring != b.ring || a.position != b.position {
			return cmp.Or(cmp.Compare(a.ring, b.ring), int(a.position-b.position))
		}
		return cmp.Compare(a.offset, b.offset)
	})
	rounding := 16 * geom.Spacing(c.sides[0].shape.Box.Union(c.sides[1].shape.Box))
	first := 0
	for i := range stops {
		here, after := &stops[i], i+1
		c.nodes[here.node].stop[way] = int32(i)
		if after == len(stops) || stops[after].ring != here.ring {
			after, first = first, after
		} else if next := &stops[after]; next.position == here.position &&
			(next.offset == atVertex || here.offset != atVertex && !(next.offset-here.offset > rounding)) {
			return false
		}
		if here.forwards {
			here.next = int32(after)
		} else {
			stops[after].next = int32(i)
		}
	}
	return true
}

// keepUnmetRings keeps the rings of a side that have no node and lie in the
// other region, and counts their vertices.
func (c *clipper) keepUnmetRings(way int) (vertices int) {
	own, other := &c.sides[way], &c.sides[1-way]
	anywhere := other.outside || other.shape.Box.Covers(own.shape.Box)
	if own.shape.IsOnePath() && (len(own.stops) > 0 || !anywhere) {
		return 0 // without a look at vertices that are seldom in the cache
	}
	c.candidates = c.candidates[:0]
	if anywhere {
		for part := range own.shape.Parts {
			for path := range own.shape.Parts[part].Paths {
				c.candidates = append(c.candidates, ringOf(int32(part), int32(path)))
			}
		}
	} else {
		own.shape.VisitStarts(other.shape.Box, func(part, path int32, _ geom.Point) bool {
			c.candidates = append(c.candidates, ringOf(part, path))
			return true
		})
		slices.Sort(c.candidates)
	}
	stops := own.stops
	for _, id := range c.candidates {
		for len(stops) > 0 && stops[0].ring < id {
			stops = stops[1:]
		}
		ring, met := own.ring(id), len(stops) > 0 && stops[0].ring == id
		if !met && (other.shape.Locate(ring[0]) == geom.Outside) == other.outside {
			c.rings.addWhole(ring, (int32(id) > 0) != (own.outside != c.sides[0].outside))
			vertices += len(ring)
		}
	}
	return vertices
}

func (c *clipper) keepsAllArcsOfFirst() bool {
	return !slices.ContainsFunc(c.nodes, func(n node) bool { return !n.leaves[0] || n.leaves[1] })
}

// metVertices counts the vertices of the rings that have a node.
func (s *side) metVertices() (vertices int) {
	for i := range s.stops {
		if i == 0 || s.stops[i].ring != s.stops[i-1].ring {
			vertices += len(s.ring(s.stops[i].ring))
		}
	}
	return vertices
}

// trace follows arcs from a node until it is back, and fails at a dead end.
func (c *clipper) trace(start *node, startWay int) bool {
	n, way := start, startWay
	for n.leaves[way] && !n.walked[way] {
		n.walked[way] = true
		s := &c.sides[way]
		c.rings.points = s.appendArc(append(c.rings.points, n.at), n.stop[way])
		// Where both arcs go on, changing sides keeps to one corner of the result.
		if n = &c.nodes[s.stops[s.stops[n.stop[way]].next].node]; n.leaves[1-way] {
			way = 1 - way
		}
	}
	return n == start && way == startWay && c.rings.closeTraced(c.sides[0].outside)
}

// appendArc appends the vertices between a stop and the next, and any at the stops.
func (s *side) appendArc(dst []geom.Point, from int32) []geom.Point {
	here := &s.stops[from]
	ring, to, first := s.ring(here.ring), here.next, len(dst)
	if !here.forwards {
		from, to = to, from
	}
	if low, high := s.stops[from].position+1, s.stops[to].position+1; from < to {
		dst = append(dst, ring[low:high]...)
	} else {
		dst = append(append(dst, ring[low:]...), ring[1:high]...)
	}
	if !here.forwards {
		slices.Reverse(dst[first:])
	}
	return dst
}
