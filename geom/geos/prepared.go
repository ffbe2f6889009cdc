package geos

// #include "bridge.h"
import "C"

import (
	"unsafe"

	"github.com/gander-geo/gander/geom"
)

// Prepared is a geometry indexed for many tests against others. Its zero value
// is nil, and behaves as the nil [Geom] does.
type Prepared struct {
	source Geom
	preparedForm
}

type preparedForm struct {
	p     *C.GEOSPreparedGeometry
	solid geometry // what p points into, if that is a copy of the source
}

func (f preparedForm) free(h handle) {
	C.GEOSPreparedGeom_destroy_r(h, f.p)
	if f.solid != nil {
		C.GEOSGeom_destroy_r(h, f.solid)
	}
}

// Prepare indexes g. The result lives in the arena, and must not outlive g.
func (g Geom) Prepare() Prepared {
	solid := g.solid()
	if !solid.ready() {
		return Prepared{}
	}
	form := preparedForm{p: C.GEOSPrepare_r(g.c.h, solid.p)}
	if !g.c.check(form.p != nil) {
		return Prepared{}
	}
	if solid != g {
		takeOut(&g.c.arena, solid.p)
		form.solid = solid.p
	}
	g.c.preparedArena = append(g.c.preparedArena, form)
	return Prepared{g, form}
}

// IsNil reports whether p is the nil handle.
func (p Prepared) IsNil() bool { return p.p == nil }

// Geom is the geometry that p indexes.
func (p Prepared) Geom() Geom { return p.source }

// Keep returns a handle to p that outlives Release, and keeps its geometry too.
func (p Prepared) Keep() Prepared {
	source := p.source.Keep()
	if source.IsNil() {
		return Prepared{}
	}
	if source != p.source {
		return source.Prepare().Keep()
	}
	if c := source.c; takeOut(&c.preparedArena, p.preparedForm) {
		c.kept[source.p] = append(c.kept[source.p], p.preparedForm)
	}
	return p
}

// Destroy frees a kept p, and its geometry.
func (p Prepared) Destroy() { p.source.Destroy() }

// Intersects is [Geom.Intersects].
func (p Prepared) Intersects(other Geom) bool {
	other = other.solid()
	return p.source.with(other).test(func(h handle) C.char { return C.GEOSPreparedIntersects_r(h, p.p, other.p) })
}

// Contains is [Geom.Contains].
func (p Prepared) Contains(other Geom) bool {
	other = other.solid()
	return p.source.with(other).test(func(h handle) C.char { return C.GEOSPreparedContains_r(h, p.p, other.p) })
}

// Within is [Geom.Within].
func (p Prepared) Within(other Geom) bool {
	other = other.solid()
	return p.source.with(other).test(func(h handle) C.char { return C.GEOSPreparedWithin_r(h, p.p, other.p) })
}

// Covers is [Geom.Covers].
func (p Prepared) Covers(other Geom) bool {
	other = other.solid()
	return p.source.with(other).test(func(h handle) C.char { return C.GEOSPreparedCovers_r(h, p.p, other.p) })
}

// CoveredBy is [Geom.CoveredBy].
func (p Prepared) CoveredBy(other Geom) bool {
	other = other.solid()
	return p.source.with(other).test(func(h handle) C.char { return C.GEOSPreparedCoveredBy_r(h, p.p, other.p) })
}

// RelatePattern reports whether the DE-9IM matrix of p and other fits a pattern
// such as "T*****FF*". Unlike Contains and Covers, it keeps to its index where
// the boundaries touch.
func (p Prepared) RelatePattern(other Geom, pattern string) bool {
	other = other.solid()
	text := append([]byte(pattern), 0)
	return p.source.with(other).test(func(h handle) C.char {
		return C.GEOSPreparedRelatePattern_r(h, p.p, other.p, (*C.char)(unsafe.Pointer(&text[0])))
	})
}

// Touches is [Geom.Touches].
func (p Prepared) Touches(other Geom) bool {
	other = other.solid()
	return p.source.with(other).test(func(h handle) C.char { return C.GEOSPreparedTouches_r(h, p.p, other.p) })
}

// Crosses is [Geom.Crosses].
func (p Prepared) Crosses(other Geom) bool {
	other = other.solid()
	return p.source.with(other).test(func(h handle) C.char { return C.GEOSPreparedCrosses_r(h, p.p, other.p) })
}

// Overlaps is [Geom.Overlaps].
func (p Prepared) Overlaps(other Geom) bool {
	other = other.solid()
	return p.source.with(other).test(func(h handle) C.char { return C.GEOSPreparedOverlaps_r(h, p.p, other.p) })
}

// IntersectsPoint is Intersects for a bare position.
func (p Prepared) IntersectsPoint(at geom.Point) bool {
	return p.source.test(func(h handle) C.char {
		return C.GEOSPreparedIntersectsXY_r(h, p.p, C.double(at.X), C.double(at.Y))
	})
}

// ContainsPoint is Contains for a bare position.
func (p Prepared) ContainsPoint(at geom.Point) bool {
	return p.source.test(func(h handle) C.char {
		return C.GEOSPreparedContainsXY_r(h, p.p, C.double(at.X), C.double(at.Y))
	})
}

// Distance is [Geom.Distance].
func (p Prepared) Distance(other Geom) float64 {
	other = other.solid()
	return p.source.with(other).measure(func(h handle, out *C.double) C.int {
		return C.GEOSPreparedDistance_r(h, p.p, other.p, out)
	})
}
