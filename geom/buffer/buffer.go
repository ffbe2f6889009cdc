// Package buffer grows and shrinks shapes, with GEOS's result.
//
// [Builder.Append] draws the round buffer of one point, line or polygon without
// holes in Go, where its outline is a single ring and no choice along it is a
// near tie. The ring is then GEOS's, to within rounding, though it may start
// elsewhere. Parts too far apart to meet are buffered one by one, and may come
// in another order. GEOS does everything else.
package buffer

import (
	"fmt"
	"math"
	"slices"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/geos"
	"github.com/gander-geo/gander/geom/valid"
	"github.com/gander-geo/gander/index"
)

// Builder holds memory that buffers reuse. Its zero value is ready, and serves
// one goroutine at a time.
type Builder struct {
	shape   geom.Shape
	path    []geom.Point
	curve   curve
	trimmer trimmer
	checker valid.Checker
}

// Append appends the buffer of g, without Z and M. NULL stays NULL.
func (b *Builder) Append(context *geos.Context, dst []byte, g geom.WKB, distance float64, style geos.BufferStyle) ([]byte, error) {
	if math.IsNaN(distance) || math.IsInf(distance, 0) {
		return dst, fmt.Errorf("the distance must be a finite number, not %v", distance)
	}
	if ring := b.outline(g, distance, style); ring != nil {
		return geom.AppendPolygon(dst, ring), nil
	}
	if !g.IsNull() && g.Layout() != geom.XY {
		g = geom.AppendFlat(nil, g, geom.XY)
	}
	if groups := b.separate(g, distance, style); len(groups) > 1 {
		return b.appendEach(context, dst, groups, distance, style)
	}
	return context.Apply(dst, g, func(g geos.Geom) geos.Geom { return g.Buffer(distance, style) })
}

// separate splits a multi-geometry into groups whose buffers cannot meet, since
// the time that GEOS takes grows with the square of the parts.
func (b *Builder) separate(g geom.WKB, distance float64, style geos.BufferStyle) (groups []geom.WKB) {
	parts := b.shape.Load(g).Parts
	if len(parts) < 2 || g.Type() == geom.TypeCollection {
		return nil
	}
	reach := 1.5 * math.Abs(distance) // past the corner of a square cap
	if style.Join == geos.JoinMitre {
		reach *= max(1, style.MitreLimit)
	}
	boxes := make([]geom.Box, len(parts))
	for i := range parts {
		if len(parts[i].Paths) == 0 || slices.ContainsFunc(parts[i].Paths[0].XY, func(p geom.Point) bool { return !p.IsFinite() }) {
			return nil
		}
		boxes[i] = parts[i].WKB.Bounds().Grow(reach)
	}
	ids, ends := index.Build(boxes).Clusters()
	for i, from := 0, 0; i < len(ends) && len(ends) > 1; i, from = i+1, ends[i] {
		members := ids[from:ends[i]]
		group := parts[members[0]].WKB
		if len(members) > 1 {
			group = geom.AppendHeader(nil, g.Type(), geom.XY, len(members))
			for _, id := range members {
				group = append(group, parts[id].WKB...)
			}
		}
		groups = append(groups, group)
	}
	return groups
}

// appendEach appends the buffers of groups as one geometry.
func (b *Builder) appendEach(context *geos.Context, dst []byte, groups []geom.WKB, distance float64, style geos.BufferStyle) (_ []byte, err error) {
	start, count := len(dst), 0
	dst = geom.AppendHeader(dst, geom.TypeMultiPolygon, geom.XY, 0)
	first := len(dst)
	var one []byte
	for _, group := range groups {
		if one, err = b.Append(context, one[:0], group, distance, style); err != nil {
			return dst[:start], err
		}
		for _, part := range b.shape.Load(one).Parts {
			if len(part.Paths) > 0 {
				dst, count = append(dst, part.WKB...), count+1
			}
		}
	}
	switch count {
	case 0:
		return geom.AppendEmpty(dst[:start], geom.TypePolygon, geom.XY), nil
	case 1:
		return append(dst[:start], dst[first:]...), nil
	}
	geom.SetCount(dst[start:], count)
	return dst, nil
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
