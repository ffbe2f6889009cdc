package buffer

import (
	"slices"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/geos"
	"github.com/gander-geo/gander/geom/work"
)

// The fewest parts, and holes, that are buffered one by one. A huge shape's parts always are.
const (
	manyParts = 4
	manyHoles = 32
)

// appendInPieces buffers a shape of many parts or holes, if that can be done for each
// by itself. The time that GEOS takes for them all grows with the square of their number.
func (b *Builder) appendInPieces(w *work.Worker, dst []byte, s *geom.Shape, distance float64, style geos.BufferStyle) (_ []byte, done bool, err error) {
	switch g, parts := s.WKB, s.Parts; {
	case (len(parts) >= manyParts || len(parts) > 1 && isHuge(s)) && (distance > 0 || g.Type() == geom.TypeMultiPolygon && b.checker.Plainly(g)):
		each, err := b.each(w, len(parts), style, func(i int) (geom.WKB, float64) { return parts[i].WKB, distance })
		if each = slices.DeleteFunc(each, geom.WKB.IsEmpty); err != nil || len(each) == 0 {
			return geom.AppendEmpty(dst, geom.TypePolygon, geom.XY), true, err
		}
		dst, err = b.uniter.Append(w, dst, each)
		return dst, true, err
	case len(parts) == 1 && len(parts[0].Paths) > manyHoles && distance > 0 && b.checker.Plainly(g):
		return b.appendHoled(w, dst, parts[0].Paths, distance, style)
	}
	return dst, false, nil
}

// appendHoled grows the shell of a valid polygon, and shrinks each hole.
func (b *Builder) appendHoled(w *work.Worker, dst []byte, rings []geom.Path, distance float64, style geos.BufferStyle) (_ []byte, done bool, err error) {
	each, err := b.each(w, len(rings), style, func(i int) (geom.WKB, float64) {
		if i > 0 {
			return geom.AppendPolygon(nil, rings[i].XY), -distance
		}
		return geom.AppendPolygon(nil, rings[i].XY), distance
	})
	if err != nil || each[0].Type() != geom.TypePolygon || each[0].IsEmpty() {
		return dst, false, err
	}
	var result [][]geom.Point
	var shape geom.Shape
	for i, piece := range each {
		for _, part := range shape.Load(piece).Parts {
			if i > 0 && len(part.Paths) > 1 { // only rounding gives a hole an island
				return dst, false, nil
			}
			for _, ring := range part.Paths {
				if result = append(result, ring.XY); i > 0 {
					slices.Reverse(ring.XY)
				}
			}
		}
	}
	return geom.AppendPolygon(dst, result...), true, nil
}

// each buffers some pieces, on any cores that are idle.
func (b *Builder) each(w *work.Worker, count int, style geos.BufferStyle, piece func(i int) (g geom.WKB, distance float64)) ([]geom.WKB, error) {
	const spans = 64
	buffers := make([]geom.WKB, count)
	return buffers, w.ForSpans(count, count/spans+1, func(w *work.Worker, from, to int) (err error) {
		own := b.helpers.Get(w)
		for i := from; i < to && err == nil; i++ {
			g, distance := piece(i)
			buffers[i], err = own.Append(w, nil, g, distance, style)
		}
		return err
	})
}
