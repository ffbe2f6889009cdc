package geom

import (
	"math"
	"slices"

	"github.com/gander-geo/gander/index"
)

// RestoreLayout mends the geometry at dst[start:], which GEOS derived from
// original, and returns dst. A Z or M that was lost, or left as NaN, is taken
// from the nearest point of original.
func RestoreLayout(dst []byte, start int, original WKB) []byte {
	source := ordinateSource{original: original}
	return source.restore(dst, start)
}

// LayoutRestorer is [RestoreLayout] for many geometries derived from one
// original, which it indexes only once.
func LayoutRestorer(original WKB) func(dst []byte, start int) []byte {
	return (&ordinateSource{original: original}).restore
}

func (s *ordinateSource) restore(dst []byte, start int) []byte {
	derived, original := WKB(dst[start:]), s.original
	if derived.IsNull() || original.Layout() == XY {
		return dst
	}
	layout, lost := original.Layout(), original.Layout()&^derived.Layout()
	if derived.Layout() != layout {
		dst = AppendInLayout(dst[:start], slices.Clone(derived), layout)
	}
	WKB(dst[start:]).EachRun(func(run []float64, stride int) {
		for at := 0; at < len(run); at += stride {
			v := run[at : at+stride]
			if lost.HasZ() {
				v[2] = math.NaN()
			}
			if lost.HasM() {
				v[stride-1] = math.NaN()
			}
			if at > 0 && at+stride == len(run) && v[0] == run[0] && v[1] == run[1] {
				fillNaN(v, run)
			}
			if slices.ContainsFunc(v[2:], math.IsNaN) {
				nearest := s.nearest(Point{v[0], v[1]})
				fillNaN(v, nearest[:])
			}
		}
	})
	return dst
}

func fillNaN(v, from []float64) {
	for k := 2; k < len(v); k++ {
		if math.IsNaN(v[k]) {
			v[k] = from[k]
		}
	}
}

// ordinateSource finds ordinates along a geometry, which it indexes on first use.
type ordinateSource struct {
	original WKB
	segments [][]float64 // the ordinates of both ends, or of a lone vertex
	tree     *index.Tree
	queue    index.Queue
	found    []index.Neighbor
}

func (s *ordinateSource) segment(id int32) (segment Segment, a, b []float64) {
	a = s.segments[id]
	b = a[len(a)-s.original.Layout().Stride():]
	return Segment{Point{a[0], a[1]}, Point{b[0], b[1]}}, a, b
}

func (s *ordinateSource) build() {
	var boxes []Box
	s.original.EachRun(func(run []float64, stride int) {
		for at := 0; at == 0 || at+stride < len(run); at += stride {
			s.segments = append(s.segments, run[at:min(at+2*stride, len(run))])
			segment, _, _ := s.segment(int32(len(boxes)))
			boxes = append(boxes, segment.Box())
		}
	})
	s.tree = index.Build(boxes)
}

// nearest gives the ordinates, in the original's order, of its point nearest to p.
func (s *ordinateSource) nearest(p Point) (v vertex) {
	if s.tree == nil {
		s.build()
	}
	s.found = s.queue.Nearest(s.found[:0], s.tree, p.Box(), 1, math.Inf(1), func(id int32, _ *Box, _ float64) float64 {
		segment, _, _ := s.segment(id)
		return segment.DistanceToPoint(p)
	})
	for _, hit := range s.found {
		segment, a, b := s.segment(hit.ID)
		_, share := segment.Closest(p)
		for k := range b {
			v[k] = between(a[k], b[k], share)
		}
	}
	return v
}

// between is the value at a share of the way from a to b, and exact at both.
func between(a, b, share float64) float64 {
	switch share {
	case 0:
		return a
	case 1:
		return b
	}
	return a + (b-a)*share
}
