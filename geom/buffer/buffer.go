// Package buffer grows and shrinks shapes, with GEOS's result.
//
// [Builder.Append] draws the round buffer of one point, line or polygon without
// holes in Go, where its outline is a single ring and no choice along it is a
// near tie. The ring is then GEOS's, to within rounding, though it may start
// elsewhere. A shape of many parts or holes is done piece by piece, and these
// may come in another order. GEOS does everything else.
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
)

// Builder holds memory that buffers reuse. Its zero value is ready, and serves
// one goroutine at a time.
type Builder struct {
	shape   geom.Shape
	path    []geom.Point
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
	if ring := b.outline(g, distance, style); ring != nil {
		return geom.AppendPolygon(dst, ring), nil
	}
	if !g.IsNull() && g.Layout() != geom.XY {
		g = geom.AppendFlat(nil, g, geom.XY)
	}
	if out, done, err := b.appendInPieces(w, dst, g, distance, style); done || err != nil {
		return out, err
	}
	return w.GEOS().Apply(dst, g, func(g geos.Geom) geos.Geom { return g.Buffer(distance, style) })
}

// outline is the one ring of the buffer, or nil to leave it to GEOS.
func (b *Builder) outline(g geom.WKB, distance float64, style geos.BufferStyle) []geom.Point {
	if style.Cap != geos.CapRound || style.Join != geos.JoinRound || style.Segments < 1 || style.Segments > maxSegments {
		return nil
	}
	parts := b.shape.Load(g).Parts
	if len(parts) != 1 || len(parts[0].Paths) != 1 || !b.loadPath(parts[0].Paths[0].XY, distance) {
		return nil
	}
	c := b.curve.start(distance, style.Segments)
	switch closed := b.path[0] == b.path[len(b.path)-1]; {
	case parts[0].Type == geom.TypePoint:
		c.drawCircle(b.path[0])
		return c.points
	case parts[0].Type == geom.TypeLineString && !closed:
		c.drawLine(b.path)
	case parts[0].Type == geom.TypePolygon && closed && b.checker.Plainly(g):
		c.drawRing(b.path)
	default:
		return nil
	}
	if c.doubtful {
		return nil
	}
	if !c.looped && b.checker.IsSimpleRing(c.points) && geom.RingArea(c.points) < 0 {
		return c.points
	}
	if ring := b.trimmer.trim(c.points, tie*distance); ring != nil && b.checker.IsSimpleRing(ring) {
		return ring
	}
	return nil
}

// loadPath takes the vertices of path without repeats. It refuses a distance
// that is not positive or is lost in the coordinates' rounding, and vertices so
// close together that GEOS might drop some.
func (b *Builder) loadPath(path []geom.Point, distance float64) bool {
	b.path = slices.Compact(append(b.path[:0], path...))
	for i, p := range b.path {
		if !(distance > leastDistance*(math.Abs(p.X)+math.Abs(p.Y)+1)) {
			return false
		}
		if i > 0 && !(p.Distance(b.path[i-1]) > shortSegment*distance) {
			return false
		}
	}
	return distance < greatestDistance
}
