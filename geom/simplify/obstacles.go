package simplify

import (
	"math/bits"
	"slices"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/index"
)

const (
	// runLength is how many consecutive segments share a box.
	runLength = 16
	// fewStrands are quicker scanned than indexed.
	fewStrands = 16
	// gone marks a vertex at which no segment starts any more.
	gone = -1
)

// A strand is a line or ring as it stands, with some stretches already cut short.
type strand struct {
	points []geom.Point
	ends   []int32 // of the segment that starts at each vertex
	// boxes is a binary tree over runs, in which node i has 2i and 2i+1. Each
	// box holds all the segments that start in its runs.
	boxes []geom.Box
	// closing has taken the place of a ring's start, if isClosed.
	closing  geom.Segment
	isClosed bool
	marker   geom.Point // tells which side of another strand this one lies on
}

// obstacles are all the strands of a geometry.
type obstacles struct {
	strands []strand
	tree    *index.Tree // nil if they are few
	found   []int32
	ends    []int32
	boxes   []geom.Box
}

func (o *obstacles) load(parts []geom.Part) {
	o.strands, o.ends, o.boxes, o.tree = o.strands[:0], o.ends[:0], o.boxes[:0], nil
	for i := range parts {
		for _, path := range parts[i].Paths {
			if parts[i].Type != geom.TypePoint {
				o.add(path.XY)
			}
		}
	}
	if len(o.strands) > fewStrands {
		bounds := make([]geom.Box, len(o.strands))
		for i := range bounds {
			bounds[i] = o.strands[i].boxes[1]
		}
		o.tree = index.Build(bounds)
	}
}

func (o *obstacles) add(points []geom.Point) {
	segments := len(points) - 1
	leaves := 1 << bits.Len(uint((segments-1)/runLength))
	s := strand{points: points, marker: points[1], ends: extend(&o.ends, segments), boxes: extend(&o.boxes, 2*leaves)}
	for i := range s.ends {
		s.ends[i] = int32(i + 1)
	}
	for i := range leaves {
		if s.boxes[leaves+i] = geom.EmptyBox(); i*runLength < segments {
			s.boxes[leaves+i] = geom.BoundsOf(points[i*runLength : min((i+1)*runLength, segments)+1])
		}
	}
	for node := leaves - 1; node > 0; node-- {
		s.boxes[node] = s.boxes[2*node].Union(s.boxes[2*node+1])
	}
	o.strands = append(o.strands, s)
}

// extend takes room for n more items from a store.
func extend[T any](store *[]T, n int) []T {
	used := len(*store)
	*store = slices.Grow(*store, n)[:used+n]
	return (*store)[used:]
}

// near lists the strands that may reach into box. A shortcut never leaves its strand's bounds.
func (o *obstacles) near(box geom.Box) []int32 {
	if o.found = o.found[:0]; o.tree != nil {
		o.found = o.tree.Search(o.found, box)
		return o.found
	}
	for i := range o.strands {
		if o.strands[i].boxes[1].Intersects(box) {
			o.found = append(o.found, int32(i))
		}
	}
	return o.found
}

// block reports whether a shortcut would meet a segment other than those of own
// that start in from to to-1, or would put another strand on its other side.
// Detour is the way that it cuts short.
func (o *obstacles) block(own *strand, shortcut geom.Segment, from, to int, detour []geom.Point) bool {
	box := shortcut.Box()
	reach := box
	if len(o.strands) > 1 {
		reach = geom.BoundsOf(detour)
	}
	for _, id := range o.near(reach) {
		switch s := &o.strands[id]; {
		case s == own:
			if s.meets(1, shortcut, &box, from, to) {
				return true
			}
		case s.meets(1, shortcut, &box, 0, 0), s.isClosed && collide(shortcut, s.closing),
			reach.Covers(s.marker.Box()) && passesRightOf(s.marker, detour...) != passesRightOf(s.marker, shortcut.A, shortcut.B):
			return true
		}
	}
	return false
}

// meets tries a shortcut against the segments under a node, but for those that start in from to to-1.
func (s *strand) meets(node int, shortcut geom.Segment, box *geom.Box, from, to int) bool {
	leaves := len(s.boxes) / 2
	if !geom.BoxesMeet(&s.boxes[node], box) {
		return false
	}
	if node < leaves {
		return s.meets(2*node, shortcut, box, from, to) || s.meets(2*node+1, shortcut, box, from, to)
	}
	first := (node - leaves) * runLength
	for i := first; i < min(first+runLength, len(s.ends)); i++ {
		if from <= i && i < to {
			i = to - 1
		} else if s.ends[i] != gone {
			a, b := s.points[i], s.points[s.ends[i]]
			isApart := a.X < box.MinX && b.X < box.MinX || a.X > box.MaxX && b.X > box.MaxX || a.Y < box.MinY && b.Y < box.MinY || a.Y > box.MaxY && b.Y > box.MaxY
			if !isApart && collide(shortcut, geom.Segment{A: a, B: b}) {
				return true
			}
		}
	}
	return false
}

// cutShort puts one segment in the place of those between two vertices.
func (s *strand) cutShort(from, to int) {
	s.ends[from] = int32(to)
	for i := from + 1; i < to; i++ {
		s.ends[i] = gone
	}
	end := s.points[to].Box()
	for node := len(s.boxes)/2 + from/runLength; node > 0 && !s.boxes[node].Covers(end); node /= 2 {
		s.boxes[node] = s.boxes[node].Union(end)
	}
}

// collide reports whether two segments meet other than end to end.
func collide(shortcut, other geom.Segment) bool {
	meeting := shortcut.Meet(other)
	endToEnd := meeting == geom.Touch && (other.A == shortcut.A || other.A == shortcut.B || other.B == shortcut.A || other.B == shortcut.B)
	return meeting != geom.Apart && (!endToEnd || other == shortcut)
}

// passesRightOf reports whether a path crosses the ray east from p an odd number of times.
func passesRightOf(p geom.Point, path ...geom.Point) (odd bool) {
	for i := 1; i < len(path); i++ {
		if a, b := path[i-1], path[i]; (a.Y > p.Y) != (b.Y > p.Y) {
			side := geom.Orient(a, b, p)
			odd = odd != (side != 0 && (side > 0) == (b.Y > a.Y))
		}
	}
	return odd
}
