package overlay

import (
	"slices"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/relate"
	"github.com/gander-geo/gander/geom/work"
)

// Intersection appends all that lies in both a and b, of any dimension. It needs
// no row or layer to have been loaded, and is checked as [Union] is.
func (c *Cutter) Intersection(w *work.Worker, dst []byte, a, b geom.WKB) ([]byte, error) {
	return c.ofWholes(w, dst, a, intersection, b)
}

// Difference is as [Cutter.Intersection], for what lies in a but not in b.
func (c *Cutter) Difference(w *work.Worker, dst []byte, a, b geom.WKB) ([]byte, error) {
	return c.ofWholes(w, dst, a, difference, b)
}

// Union is as [Cutter.Intersection], for what lies in either.
func (c *Cutter) Union(w *work.Worker, dst []byte, a, b geom.WKB) ([]byte, error) {
	return c.ofWholes(w, dst, a, union, b)
}

func (c *Cutter) ofWholes(w *work.Worker, dst []byte, first geom.WKB, op operation, second geom.WKB) ([]byte, error) {
	c.worker = w
	c.scratch.reset()
	a, b := c.scratch.load(first), c.scratch.load(second)
	// Polygons that nowhere merely touch have no lines or points in common.
	touches := func(found contact) bool { return found.meeting != geom.Cross }
	if c.isPlainArea(a) && c.isPlainArea(b) {
		if result, ok := c.combineInGo(a, op, b); ok && !slices.ContainsFunc(c.clipper.contacts.found, touches) {
			if result.IsNull() {
				return geom.AppendEmpty(dst, geom.TypePolygon, geom.XY), nil
			}
			if parts := c.scratch.load(result).Parts; len(parts) == 1 {
				result = parts[0].WKB
			}
			return append(dst, result...), nil
		}
	}
	if op == union {
		return Union(w.GEOS(), dst, []geom.WKB{first, second})
	}
	return withGEOS(w.GEOS(), dst, a, op, b)
}

// isPlainArea reports whether the clipper can take p, which has not been repaired.
func (c *Cutter) isPlainArea(p *relate.Prepared) bool {
	return p.Is(geom.TypePolygon) && p.Layout == geom.XY && p.Vertices > 0 && c.checker.Plainly(p.WKB)
}
