package coverage

import (
	"math"
	"math/bits"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/planar"
)

// vertexSet numbers points, and takes one for an earlier vertex that is near it.
type vertexSet struct {
	points  []geom.Point
	heights []float64 // NaN where there is none

	tolerance float64
	// Vertices are hashed by the cell of a grid that they lie in.
	perUnit     float64
	heads, next []int32
	shift       int
}

func newVertexSet(expected int, tolerance float64) *vertexSet {
	s := &vertexSet{
		points: make([]geom.Point, 0, expected), heights: make([]float64, 0, expected), next: make([]int32, 0, expected),
		tolerance: tolerance,
	}
	s.rehash(expected)
	return s
}

func (s *vertexSet) setTolerance(tolerance float64) {
	if s.tolerance = tolerance; tolerance*s.perUnit > 1 {
		s.rehash(len(s.points))
	}
}

func (s *vertexSet) cell(v float64) int64 { return int64(math.Floor(v * s.perUnit)) }

func (s *vertexSet) head(x, y int64) *int32 {
	return &s.heads[planar.Mix(uint64(x), uint64(y))>>s.shift]
}

func (s *vertexSet) rehash(size int) {
	s.perUnit = 1 / (8 * s.tolerance) // so that most searches stay in one cell
	s.shift = bits.LeadingZeros64(uint64(size) | 15)
	s.heads = make([]int32, 1<<(64-s.shift))
	for i := range s.heads {
		s.heads[i] = none
	}
	for id := range s.points {
		s.file(int32(id))
	}
}

func (s *vertexSet) file(id int32) {
	head := s.head(s.cell(s.points[id].X), s.cell(s.points[id].Y))
	s.next[id], *head = *head, id
}

// snap gives the nearest vertex within the tolerance of p, or else adds p.
func (s *vertexSet) snap(p geom.Point, height float64) int32 {
	best, least := int32(none), s.tolerance
	for x := s.cell(p.X - s.tolerance); x <= s.cell(p.X+s.tolerance); x++ {
		for y := s.cell(p.Y - s.tolerance); y <= s.cell(p.Y+s.tolerance); y++ {
			for id := *s.head(x, y); id != none; id = s.next[id] {
				if d := p.Distance(s.points[id]); d < least || d == least && (best == none || s.points[id].Before(s.points[best])) {
					best, least = id, d
				}
			}
		}
	}
	if best != none {
		if !math.IsNaN(height) && math.IsNaN(s.heights[best]) {
			s.heights[best] = height
		}
		return best
	}
	if len(s.points) >= len(s.heads) {
		s.rehash(2 * len(s.points))
	}
	id := int32(len(s.points))
	s.points, s.heights, s.next = append(s.points, p), append(s.heights, height), append(s.next, none)
	s.file(id)
	return id
}

// linework is rings as numbered vertices.
type linework struct {
	*vertexSet
	// path has each ring, closed and without repeats, and then none. The segment
	// from path[i] to path[i+1] is known as i.
	path []int32
	rows []int32 // of each ring
	// disturbed says which rows have had a vertex moved or added.
	disturbed []bool
}

// snapRings snaps the vertices of polygons together.
func (l *linework) snapRings(polygons []geom.WKB) {
	snap := func(g geom.WKB, vertex []float64) int32 {
		height := math.NaN()
		if g.Layout().HasZ() {
			height = vertex[2]
		}
		return l.snap(geom.Point{X: vertex[0], Y: vertex[1]}, height)
	}
	// The first of two near vertices stays where it is. For GEOS, the first are
	// one in a hundred of each ring, picked by steps of the golden ratio.
	for _, g := range polygons {
		g.EachRun(func(ordinates []float64, stride int) {
			count, fraction := len(ordinates)/stride, 0.0
			for range count / 100 {
				_, fraction = math.Modf(fraction + (math.Sqrt(5)-1)/2)
				snap(g, ordinates[stride*int(float64(count)*fraction):])
			}
		})
	}
	for row, g := range polygons {
		g.EachRun(func(ordinates []float64, stride int) {
			start, last := len(l.path), int32(none)
			if end := ordinates[len(ordinates)-stride:]; len(ordinates) > stride && end[0] == ordinates[0] && end[1] == ordinates[1] {
				ordinates = ordinates[:len(ordinates)-stride]
			}
			for ; len(ordinates) > 0; ordinates = ordinates[stride:] {
				id := snap(g, ordinates)
				if id != last {
					l.path, last = append(l.path, id), id
				}
				if l.points[id] != (geom.Point{X: ordinates[0], Y: ordinates[1]}) {
					l.disturbed[row] = true
				}
			}
			if last != l.path[start] {
				l.path = append(l.path, l.path[start])
			}
			l.path, l.rows = append(l.path, none), append(l.rows, int32(row))
		})
	}
}
