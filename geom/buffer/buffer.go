// Package buffer grows and shrinks shapes, with GEOS's result.
//
// [Builder.Append] buffers one point, line or polygon in Go, where the
// result is one polygon or none, and no choice along it is a near tie. The rings
// are then GEOS's, to within rounding, though they may start elsewhere and the
// holes come in another order. A shape of many parts or holes is done piece by
// piece, and these too may come in another order. GEOS does everything else.
//
// A huge shape is sure to have near ties, and GEOS could take minutes over it.
// So there a tie may fall the other way, and a result of several parts is kept.
// Along a path of over 20,000 close vertices, the specks that GEOS can leave
// uncovered well within the distance may be filled.
package buffer

import (
	"fmt"
	"math"
	"slices"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/dissolve"
	"github.com/gander-geo/gander/geom/geos"
	"github.com/gander-geo/gander/geom/valid"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/index"
)

// hugeVertices is the size of a huge shape.
const hugeVertices = 2000

func isHuge(s *geom.Shape) bool { return len(s.WKB) >= hugeVertices*8*s.Layout.Stride() }

// Builder holds memory that buffers reuse. Its zero value is ready, and serves
// one goroutine at a time.
type Builder struct {
	shape   geom.Shape
	curve   curve
	trimmer trimmer
	checker valid.Checker
	helpers work.Local[Builder] // for the pieces of a shape
	uniter  dissolve.Uniter
}

// Append appends the buffer of g, without Z and M. NULL stays NULL. It may
// release w's GEOS context.
func (b *Builder) Append(w *work.Worker, dst []byte, g geom.WKB, distance float64, style geos.BufferStyle) ([]byte, error) {
	if math.IsNaN(distance) || math.IsInf(distance, 0) {
		return dst, fmt.Errorf("the distance must be a finite number, not %v", distance)
	}
	if out, done, err := b.appendInPieces(w, dst, b.shape.Load(g), distance, style); done || err != nil {
		return out, err
	}
	if out := b.appendOutline(w, dst, &b.shape, distance, style); out != nil {
		return out, nil
	}
	if !g.IsNull() && g.Layout() != geom.XY {
		g = geom.AppendFlat(nil, g, geom.XY)
	}
	return w.GEOS().Apply(dst, g, func(g geos.Geom) geos.Geom { return g.Buffer(distance, style) })
}

// appendOutline appends the buffer of a single shape, or gives nil to leave it to GEOS.
func (b *Builder) appendOutline(w *work.Worker, dst []byte, s *geom.Shape, distance float64, style geos.BufferStyle) []byte {
	if len(s.Parts) != 1 || len(s.Parts[0].Paths) == 0 || !b.draw(&s.Parts[0], distance, style) {
		return nil
	}
	c, isSmall := &b.curve, !isHuge(s)
	switch {
	case c.failed || c.doubtful && isSmall:
		return nil
	case len(c.ends) == 0:
		return geom.AppendEmpty(dst, geom.TypePolygon, geom.XY)
	case s.Parts[0].Type == geom.TypePoint:
		return geom.AppendPolygon(dst, c.points)
	case len(c.ends) == 1 && !c.looped && (geom.RingArea(c.points) < 0) == (distance > 0) && b.checker.IsSimpleRing(c.points):
		return appendPolygon(dst, [][]geom.Point{c.points}, distance < 0)
	}
	return b.appendTrimmed(w, dst, distance < 0, isSmall)
}

func (b *Builder) appendTrimmed(w *work.Worker, dst []byte, shrinks, isSmall bool) []byte {
	backwards := 1
	if isSmall {
		backwards = 0
	}
	rings, ok := b.trimmer.trim(w, &b.curve, shrinks, backwards)
	if !ok || b.trimmer.doubtful && isSmall {
		return nil
	}
	switch shells := putShellsFirst(rings, shrinks); {
	case shells == 1 || len(rings) == 0 && shrinks:
		return b.ifValid(appendPolygon(dst, rings, shrinks), len(dst))
	case shells == 0 || isSmall: // only GEOS knows the order of its parts
		return nil
	default:
		return b.ifValid(appendPolygons(dst, nest(rings[:shells], rings[shells:]), shrinks), len(dst))
	}
}

func (b *Builder) ifValid(out []byte, start int) []byte {
	if len(out) == start || !b.checker.Plainly(out[start:]) {
		return nil
	}
	return out
}

// draw makes the curve of a part, and reports whether it is of a kind that has one.
func (b *Builder) draw(part *geom.Part, distance float64, style geos.BufferStyle) bool {
	if style.Segments < 1 || style.Segments > maxSegments || !(math.Abs(distance) < greatestDistance) {
		return false
	}
	c, path := b.curve.start(math.Abs(distance), style), part.Paths[0].XY
	switch {
	case part.Type == geom.TypePolygon && b.hasSimpleRings(part):
		if c.drawRing(path, distance > 0); len(c.ends) > 0 {
			b.drawHoles(part.Paths[1:], distance < 0)
		}
	case part.Type == geom.TypePolygon || distance <= 0:
		return false
	case part.Type == geom.TypePoint && style.Cap == geos.CapRound:
		c.drawCircle(path[0])
	case path[0] != path[len(path)-1]:
		c.drawLine(path)
	case b.checker.IsSimpleRing(path):
		c.drawRing(path, true)
		c.drawRing(path, false)
	default:
		return false
	}
	return true
}

// hasSimpleRings lets the rings of a polygon touch each other.
func (b *Builder) hasSimpleRings(polygon *geom.Part) bool {
	return b.checker.Plainly(polygon.WKB) ||
		len(polygon.Paths) > 1 && !slices.ContainsFunc(polygon.Paths, func(ring geom.Path) bool { return !b.checker.IsSimpleRing(ring.XY) })
}

// drawHoles draws neighbours one after another, for the trimmer's tree to be tight.
func (b *Builder) drawHoles(holes []geom.Path, outside bool) {
	if len(holes) <= manyHoles {
		for _, hole := range holes {
			b.curve.drawRing(hole.XY, outside)
		}
		return
	}
	for _, i := range index.HilbertOrderFunc(len(holes), func(i int) geom.Box { return holes[i].XY[0].Box() }) {
		b.curve.drawRing(holes[i].XY, outside)
	}
}
