package dissolve

import (
	"math"
	"math/bits"
	"slices"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/relate"
	"github.com/gander-geo/gander/index"
)

// freePoints keeps the first of the group's points at each place that no other part covers.
func (s *scratch) freePoints(g *group) []geom.WKB {
	seen, kept := &s.tracer.starts, g.points[:0]
	seen.reset(len(g.points))
	for _, point := range g.points {
		p, _ := point.AsPoint()
		if _, isNew := seen.add(p); isNew {
			kept = append(kept, point)
		}
	}
	if len(g.others) == 0 {
		return kept
	}
	// The parts decide, and not their union, whose rounded edges may miss a point.
	tree, prepared := index.Build(g.boxes), make([]*relate.Prepared, len(g.others))
	return slices.DeleteFunc(kept, func(point geom.WKB) bool {
		p, _ := point.AsPoint()
		return !tree.Visit(p.Box(), func(id int32) bool {
			if prepared[id] == nil {
				prepared[id] = relate.Prepare(g.others[id])
			}
			return !covers(prepared[id], p)
		})
	})
}

func covers(part *relate.Prepared, p geom.Point) bool {
	if part.Is(geom.TypePolygon) {
		return part.Locate(p) != geom.Outside
	}
	return !part.VisitEdges(p.Box(), func(e relate.Edge) bool { return !e.Covers(p) })
}

// hashOf is the same for points that are equal, as 0 and -0 are.
func hashOf(p geom.Point) uint64 {
	const a, b = 0x9e3779b97f4a7c15, 0xd6e8feb86659fd93 // any large odd numbers
	high, low := bits.Mul64(math.Float64bits(p.X)<<1^a, math.Float64bits(p.Y)<<1^b)
	return (high ^ low) * a
}

// slots is an open hash table of numbers from 1, at most half full.
type slots struct {
	of    []int32
	shift uint8
}

func (s *slots) reset(items int) {
	size := bits.Len(uint(2*items + 1))
	s.of, s.shift = resize(s.of, 1<<size), uint8(64-size)
	clear(s.of)
}

func (s *slots) first(hash uint64) int { return int(hash >> (s.shift & 63)) }

func (s *slots) next(slot int) int { return (slot + 1) & (len(s.of) - 1) }

// resize gives n items, whose values are arbitrary.
func resize[T any](items []T, n int) []T { return slices.Grow(items[:0], n)[:n] }

// pointSet numbers distinct points from 0.
type pointSet struct {
	slots  slots
	points []geom.Point
}

func (s *pointSet) reset(most int) {
	s.slots.reset(most)
	s.points = slices.Grow(s.points[:0], most)
}

func (s *pointSet) slotOf(p geom.Point) *int32 {
	for at := s.slots.first(hashOf(p)); ; at = s.slots.next(at) {
		if slot := &s.slots.of[at]; *slot == 0 || s.points[*slot-1] == p {
			return slot
		}
	}
}

// find gives the number of p, or -1.
func (s *pointSet) find(p geom.Point) int32 { return *s.slotOf(p) - 1 }

func (s *pointSet) add(p geom.Point) (number int32, isNew bool) {
	slot := s.slotOf(p)
	if isNew = *slot == 0; isNew {
		s.points = append(s.points, p)
		*slot = int32(len(s.points))
	}
	return *slot - 1, isNew
}
