package valid

import (
	"bytes"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/geos"
)

// Repair appends a valid form of g, which is g itself if that is valid. It drops
// vertices that are not finite, closes rings, and leaves the rest to GEOS's
// linework method. Of a polygon only the polygonal parts are kept.
func (c *Checker) Repair(context *geos.Context, dst []byte, g geom.WKB) ([]byte, error) {
	if c.Plainly(g) {
		return append(dst, g...), nil
	}
	if g.Type() == geom.TypeCollection {
		return c.repairMembers(context, dst, g)
	}
	start := len(dst)
	dst = c.appendReadable(dst, g)
	read := context.Read(dst[start:])
	if read.IsValid() {
		return dst, context.Release()
	}
	readable := bytes.Clone(dst[start:])
	dst = read.MakeValid().AppendWKB(dst[:start])
	polygonal, err := g.Type().Multi() == geom.TypeMultiPolygon, context.Release()
	retried := err != nil && polygonal
	if retried { // GEOS fails if the first ring has collapsed to a point
		dst, err = context.Apply(dst[:start], c.ringsWithLength(readable), geos.Geom.MakeValid)
	}
	if err != nil {
		return dst[:start], err
	}
	if mended := geom.WKB(dst[start:]); retried || polygonal && mended.Type().Multi() != geom.TypeMultiPolygon {
		dst = c.appendPolygons(dst[:start], bytes.Clone(mended), g)
	}
	return geom.RestoreLayout(dst, start, readable), nil
}

// ringsWithLength makes a part of each ring that is more than a point. The linework stays the same.
func (c *Checker) ringsWithLength(polygons geom.WKB) geom.WKB {
	s, count := c.shape.Load(polygons), 0
	rings := geom.AppendHeader(nil, geom.TypeMultiPolygon, s.Layout, 0)
	for _, part := range s.Parts {
		for _, ring := range part.Paths {
			if hasLength(ring.XY) {
				rings, count = geom.AppendRing(geom.AppendHeader(rings, geom.TypePolygon, s.Layout, 1), s.Layout, ring.Ordinates), count+1
			}
		}
	}
	geom.SetCount(rings, count)
	return rings
}

func (c *Checker) repairMembers(context *geos.Context, dst []byte, g geom.WKB) (_ []byte, err error) {
	start, count := len(dst), 0
	dst = geom.AppendHeader(dst, geom.TypeCollection, g.Layout(), 0)
	for member := range g.Members {
		if dst, err = c.Repair(context, dst, member); err != nil {
			return dst[:start], err
		}
		count++
	}
	geom.SetCount(dst[start:], count)
	return dst, nil
}

// appendReadable appends g, which is no collection, in a form that GEOS can hold.
func (c *Checker) appendReadable(dst []byte, g geom.WKB) []byte {
	s := c.shape.Load(g)
	if !g.Type().IsSingle() {
		dst = geom.AppendHeader(dst, g.Type(), s.Layout, len(s.Parts))
	}
	for _, part := range s.Parts {
		start, rings := len(dst), 0
		dst = geom.AppendHeader(dst, part.Type, s.Layout, 0)
		for _, path := range part.Paths {
			ordinates := finiteVertices(path, part.Type)
			switch {
			case len(ordinates) == 0:
				continue
			case part.Type == geom.TypePolygon:
				dst = geom.AppendRing(dst, s.Layout, ordinates)
				geom.SetCount(dst[start:], rings+1)
			case part.Type == geom.TypeLineString:
				dst = geom.AppendLine(dst[:start], s.Layout, ordinates)
			default:
				dst = geom.AppendOrdinates(dst, ordinates...)
			}
			rings++
		}
		if rings == 0 {
			dst = geom.AppendEmpty(dst[:start], part.Type, s.Layout)
		}
	}
	return dst
}

// finiteVertices gives the finite vertices of a path, with the first repeated until
// a line has two and a ring is closed and has four.
func finiteVertices(path geom.Path, kind geom.Type) []float64 {
	ordinates, count := make([]float64, 0, len(path.Ordinates)), 0
	var first, last geom.Point
	for i, p := range path.XY {
		if p.IsFinite() {
			if count == 0 {
				first = p
			}
			ordinates, last, count = append(ordinates, path.Vertices(i, i+1)...), p, count+1
		}
	}
	least := [...]int{geom.TypePoint: 1, geom.TypeLineString: 2, geom.TypePolygon: 4}[kind]
	for count > 0 && (count < least || kind == geom.TypePolygon && last != first) {
		ordinates, last, count = append(ordinates, ordinates[:len(ordinates)/count]...), first, count+1
	}
	return ordinates
}

// appendPolygons appends the polygons of mended; if none, an empty like original.
func (c *Checker) appendPolygons(dst []byte, mended, original geom.WKB) []byte {
	var polygons []geom.WKB
	for _, part := range c.shape.Load(mended).Parts {
		if part.Type == geom.TypePolygon && len(part.Paths) > 0 {
			polygons = append(polygons, part.WKB)
		}
	}
	if len(polygons) == 0 {
		return geom.AppendEmpty(dst, original.Type(), original.Layout())
	}
	if len(polygons) > 1 {
		dst = geom.AppendHeader(dst, geom.TypeMultiPolygon, mended.Layout(), len(polygons))
	}
	for _, polygon := range polygons {
		dst = append(dst, polygon...)
	}
	return dst
}
