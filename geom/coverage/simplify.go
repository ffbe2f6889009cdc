package coverage

import (
	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/index"
)

// Simplify thins each border of a coverage once, by the Visvalingam-Whyatt
// method: a vertex goes if the triangle with its neighbours is no larger than
// tolerance², and holds no other vertex. Junctions and rings all stay, and with
// keepOuter so do borders that only one ring has. M is dropped.
//
// The vertices left are those that GEOS leaves, which takes borders in order of
// first appearance. Polygons that are no clean coverage may come out invalid.
func Simplify(w *work.Worker, shapes []geom.WKB, tolerance float64, keepOuter bool) ([]geom.WKB, error) {
	polygons, err := polygonsOf(w, shapes)
	if err != nil {
		return nil, err
	}
	n, err := newNetwork(w, polygons)
	if err != nil {
		return nil, err
	}
	s := &simplifier{network: n, maxArea: tolerance * tolerance, keepOuter: keepOuter, removed: make([]bool, len(n.points))}
	if s.all, err = n.borders(w); err != nil {
		return nil, err
	}
	if err := s.thinAll(w); err != nil {
		return nil, err
	}
	return rewrite(w, shapes, func() func([]byte, int) []byte {
		var shape geom.Shape
		return func(dst []byte, row int) []byte {
			return s.appendShape(dst, shape.Load(shapes[row]), n.rings[n.firstRing[row]:])
		}
	})
}

// simplifier is what the workers share.
type simplifier struct {
	*network
	maxArea   float64
	keepOuter bool
	all       []border
	tree      *index.Tree
	removed   []bool // by leading place
}

// thinAll first thins all borders at once. The few whose result depends on what
// becomes of an earlier one are then done in order.
func (s *simplifier) thinAll(w *work.Worker) error {
	boxes := make([]geom.Box, len(s.all))
	for i := range s.all {
		boxes[i] = geom.BoundsOf(s.all[i].points)
	}
	s.tree = index.Build(boxes)
	waiting := make([]bool, len(s.all))
	var thinners work.Local[thinner]
	err := w.ForSpans(len(s.all), span, func(w *work.Worker, from, to int) error {
		t := thinners.Get(w)
		t.simplifier = s
		for i := from; i < to; i++ {
			waiting[i] = !t.thin(int32(i), boxes[i])
		}
		return nil
	})
	t := thinner{simplifier: s, inOrder: true}
	for i := 0; i < len(waiting) && err == nil; i++ {
		if waiting[i] {
			t.thin(int32(i), boxes[i])
			err = w.Context().Err()
		}
	}
	return err
}

func (s *simplifier) appendShape(dst []byte, shape *geom.Shape, rings []ring) []byte {
	layout := shape.Layout & geom.XYZ
	if shape.WKB.Type() == geom.TypeMultiPolygon {
		dst = geom.AppendHeader(dst, geom.TypeMultiPolygon, layout, len(shape.Parts))
	}
	for _, part := range shape.Parts {
		dst = geom.AppendHeader(dst, geom.TypePolygon, layout, len(part.Paths))
		for _, path := range part.Paths {
			dst, rings = s.appendRing(dst, path, &rings[0], layout.Stride()), rings[1:]
		}
	}
	return dst
}

// appendRing writes the first stride ordinates of each vertex that is left.
func (s *simplifier) appendRing(dst []byte, path geom.Path, r *ring, stride int) []byte {
	start, place, count := len(dst), r.from, 0
	dst = geom.AppendCount(dst, 0)
	first := len(dst)
	for i := 0; place < r.to; i++ {
		if i > 0 && path.XY[i] == path.XY[i-1] {
			continue
		}
		if !s.removed[s.leader(place)] {
			dst = geom.AppendOrdinates(dst, path.Ordinates[i*int(r.stride):][:stride]...)
			count++
		}
		place++
	}
	if count >= 3 {
		geom.AppendCount(dst[:start], count+1)
		return append(dst, dst[first:first+8*stride]...)
	}
	// Only a ring with no area comes to this. It is left as it is.
	dst = geom.AppendCount(dst[:start], len(path.XY))
	for i := range path.XY {
		dst = geom.AppendOrdinates(dst, path.Ordinates[i*int(r.stride):][:stride]...)
	}
	return dst
}
