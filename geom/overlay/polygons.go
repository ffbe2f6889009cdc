package overlay

import (
	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/relate"
	"github.com/gander-geo/gander/geom/valid"
	"github.com/gander-geo/gander/geom/work"
)

// mostUntrimmed is the most vertices that cost less to work with than to trim away.
const mostUntrimmed = 64

// cutPolygons cuts by the union of the masks. Cutting by each in turn would leave
// slivers along their shared borders, which the first cut moves by a rounding.
func (c *Cutter) cutPolygons(row *relate.Prepared, op operation) (geom.WKB, error) {
	masks, anyBig := c.near[:0], false
	alone := len(c.masks) == 1
	for _, mask := range c.masks {
		if !mask.Is(geom.TypePolygon) {
			continue
		}
		if !alone && mask.Box.Covers(row.Box) && mask.VisitEdges(row.Box, func(relate.Edge) bool { return false }) {
			if mask.Locate(geom.Point{X: row.Box.MinX, Y: row.Box.MinY}) == geom.Inside {
				return wholeIf(op == intersection, row), nil
			}
		} else if alone || row.Intersects(mask) {
			masks, anyBig = append(masks, mask), anyBig || mask.Vertices > mostUntrimmed
		}
	}
	if c.near = masks; len(masks) == 0 {
		return wholeIf(op == difference, row), nil
	}
	if len(masks) > 1 && anyBig {
		c.trim(masks, row.Box)
	}
	all, err := c.unite(masks)
	if err != nil {
		return nil, err
	}
	return c.combine(row, op, all)
}

// combine is an operation on two sets of polygons: NULL if that is empty, the
// bytes of a if it is all of a, and otherwise flat.
func (c *Cutter) combine(a *relate.Prepared, op operation, b *relate.Prepared) (geom.WKB, error) {
	if result, ok := c.combineInGo(a, op, b); ok {
		return result, nil
	}
	near := [2]*relate.Prepared{a, b}
	if op == intersection && a.Vertices > mostUntrimmed {
		c.trim(near[:1], b.Box)
	}
	if op != union && b.Vertices > mostUntrimmed {
		c.trim(near[1:], a.Box)
	}
	if near[0].Vertices == 0 || near[1].Vertices == 0 {
		return wholeIf(op != intersection, a), nil
	}
	start := len(c.scratch.bytes)
	bytes, err := withGEOS(c.worker.GEOS(), c.scratch.bytes, near[0], op, near[1])
	c.scratch.bytes = bytes
	out := c.scratch.start(geom.TypeMultiPolygon, geom.XY)
	out.addPolygons(&c.scratch.load(bytes[start:]).Shape)
	return out.finish(), err
}

// combineInGo is combine, unless it reports that the result is in doubt.
func (c *Cutter) combineInGo(a *relate.Prepared, op operation, b *relate.Prepared) (geom.WKB, bool) {
	switch c.clipper.run(a, op, b) {
	case firstWhole:
		return a.WKB, true
	case doubtful:
		return nil, false
	case traced:
	}
	result, ok := c.clipper.rings.write(&c.scratch)
	// Whole rings are as valid as they were, if there is no choice of shell for a hole.
	isCertain := len(c.clipper.nodes) == 0 && (len(c.clipper.rings.shells) == 1 || len(c.clipper.rings.holes) == 0)
	return result, ok && (isCertain || isValid(c.worker, &c.checker, result))
}

func isValid(w *work.Worker, checker *valid.Checker, g geom.WKB) bool {
	if checker.Plainly(g) {
		return true
	}
	engine := w.GEOS()
	isValid := engine.Read(g).IsValid()
	return engine.Release() == nil && isValid
}

// trim replaces sets of polygons by smaller ones that are the same within box.
// It cuts no edge that comes near box, since the cut would move it. All are cut
// by one window, so borders that they share stay shared.
func (c *Cutter) trim(shapes []*relate.Prepared, box geom.Box) {
	window := box
	for _, shape := range shapes {
		shape.VisitEdges(box, func(e relate.Edge) bool {
			window = window.Union(e.Box())
			return true
		})
	}
	const margin = 0.0137 // no round number, so that the window seldom meets a vertex
	window = window.Grow(margin*girth(window) + 64*geom.Spacing(window))
	start := len(c.scratch.bytes)
	c.scratch.bytes = geom.AppendBox(c.scratch.bytes, window)
	frame := c.scratch.load(c.scratch.bytes[start:])
	for i, shape := range shapes {
		if window.Covers(shape.Box) {
			continue
		}
		if trimmed, ok := c.combineInGo(shape, intersection, frame); ok {
			shapes[i] = c.scratch.load(trimmed)
		}
	}
}
