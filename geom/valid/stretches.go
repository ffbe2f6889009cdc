package valid

import (
	"math"
	"math/bits"
	"slices"

	"github.com/gander-geo/gander/geom"
)

const (
	leafEdges = 8
	// effortPerEdge is about what the sweep would cost, in comparisons of boxes.
	effortPerEdge = 32
)

// stretches proves a ring simple by halving it. A stretch of edges that all advance
// in some one direction cannot meet itself, and two whose boxes are apart cannot meet
// each other. That settles most rings several times as fast as a sweep, but not coils or combs.
type stretches struct {
	ring   []geom.Point
	tree   []stretch // each followed by its first half
	effort int       // that is left
}

type stretch struct {
	box geom.Box
	// ways has a bit for each of 64 directions in which all the edges advance.
	ways             uint64
	from, to, second int32 // edges, and the place of the second half; 0 in a leaf
}

// areSimple reports whether a closed and tame ring certainly never meets itself. With
// four edges or more, neighbours cannot overlap unless other edges touch.
func (s *stretches) areSimple(ring []geom.Point) bool {
	edges := len(ring) - 1
	s.ring, s.tree, s.effort = ring, slices.Grow(s.tree[:0], 2*edges/leafEdges+1), effortPerEdge*edges
	s.build(0, int32(edges))
	return edges >= 4 && s.isSimple(0)
}

func (s *stretches) build(from, to int32) {
	at := len(s.tree)
	if to-from <= leafEdges {
		path := s.ring[from : to+1]
		s.tree = append(s.tree, stretch{box: geom.BoundsOf(path), ways: waysOf(path), from: from, to: to})
		return
	}
	middle := from + (to-from+2*leafEdges-1)/(2*leafEdges)*leafEdges
	s.tree = append(s.tree, stretch{})
	s.build(from, middle)
	second := len(s.tree)
	s.build(middle, to)
	a, b := &s.tree[at+1], &s.tree[second]
	s.tree[at] = stretch{a.box.Union(b.box), a.ways & b.ways, from, to, int32(second)}
}

// waysOf sorts edges into 64 sectors, of which opposite ones are 32 apart. Those
// within 31 sectors lie to one side of a line, however they were rounded. An edge
// of no length advances in no direction.
func waysOf(path []geom.Point) uint64 {
	ways, a := ^uint64(0), path[0]
	for _, b := range path[1:] {
		dx, dy := b.X-a.X, b.Y-a.Y
		length := math.Abs(dx) + math.Abs(dy)
		if length == 0 {
			return 0
		}
		sector := 32 - math.Copysign(16+16*(dx/length), dy)
		ways, a = ways&bits.RotateLeft64(1<<31-1, int(sector)), b
	}
	return ways
}

func (s *stretches) isSimple(at int32) bool {
	switch whole := &s.tree[at]; {
	case whole.ways != 0:
		return true
	case whole.second == 0:
		return s.areEdgesApart(whole, whole)
	default:
		return s.isSimple(at+1) && s.isSimple(whole.second) && s.areApart(at+1, whole.second)
	}
}

// areApart reports whether two stretches, in order, meet only where one leads into the other.
func (s *stretches) areApart(first, second int32) bool {
	a, b := &s.tree[first], &s.tree[second]
	if !geom.BoxesMeet(&a.box, &b.box) || a.ways&b.ways != 0 && s.areNeighbours(a.from, a.to, b.from, b.to) {
		return true
	}
	switch s.effort -= 4; {
	case s.effort < 0:
		return false
	case a.second != 0 && a.to-a.from >= b.to-b.from:
		return s.areApart(first+1, second) && s.areApart(a.second, second)
	case b.second != 0:
		return s.areApart(first, second+1) && s.areApart(first, b.second)
	}
	return s.areEdgesApart(a, b)
}

func (s *stretches) areNeighbours(from, to, laterFrom, laterTo int32) bool {
	return to == laterFrom || from == 0 && int(laterTo) == len(s.ring)-1
}

func (s *stretches) areEdgesApart(a, b *stretch) bool {
	s.effort -= 2 * leafEdges
	for i := a.from; i < a.to; i++ {
		edge := geom.Segment{A: s.ring[i], B: s.ring[i+1]}
		box := edge.Box()
		if !geom.BoxesMeet(&box, &b.box) {
			continue
		}
		s.effort -= leafEdges
		for j := max(b.from, i+2); j < b.to; j++ {
			other := geom.Segment{A: s.ring[j], B: s.ring[j+1]}
			if around := other.Box(); geom.BoxesMeet(&box, &around) && !s.areNeighbours(i, i+1, j, j+1) && edge.Meet(other) != geom.Apart {
				return false
			}
		}
	}
	return true
}
