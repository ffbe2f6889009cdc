package geos

/*
#cgo noescape GEOSisValidDetail_r
#cgo nocallback GEOSisValidDetail_r
#include "bridge.h"
*/
import "C"

import "github.com/gander-geo/gander/geom"

// Intersects reports whether g and other share a point.
func (g Geom) Intersects(other Geom) bool {
	g, other = g.solid(), other.solid()
	return g.with(other).test(func(h handle) C.char { return C.GEOSIntersects_r(h, g.p, other.p) })
}

// Contains reports whether g covers other and their interiors meet.
func (g Geom) Contains(other Geom) bool {
	g, other = g.solid(), other.solid()
	return g.with(other).test(func(h handle) C.char { return C.GEOSContains_r(h, g.p, other.p) })
}

// Within reports whether other contains g.
func (g Geom) Within(other Geom) bool {
	g, other = g.solid(), other.solid()
	return g.with(other).test(func(h handle) C.char { return C.GEOSWithin_r(h, g.p, other.p) })
}

// Covers reports whether every point of other is in g.
func (g Geom) Covers(other Geom) bool {
	g, other = g.solid(), other.solid()
	return g.with(other).test(func(h handle) C.char { return C.GEOSCovers_r(h, g.p, other.p) })
}

// CoveredBy reports whether other covers g.
func (g Geom) CoveredBy(other Geom) bool {
	g, other = g.solid(), other.solid()
	return g.with(other).test(func(h handle) C.char { return C.GEOSCoveredBy_r(h, g.p, other.p) })
}

// Touches reports whether g and other meet, but not their interiors.
func (g Geom) Touches(other Geom) bool {
	g, other = g.solid(), other.solid()
	return g.with(other).test(func(h handle) C.char { return C.GEOSTouches_r(h, g.p, other.p) })
}

// Crosses reports whether g and other pass through each other.
func (g Geom) Crosses(other Geom) bool {
	g, other = g.solid(), other.solid()
	return g.with(other).test(func(h handle) C.char { return C.GEOSCrosses_r(h, g.p, other.p) })
}

// Overlaps reports whether g and other share some, but not all, of either, in their own dimension.
func (g Geom) Overlaps(other Geom) bool {
	g, other = g.solid(), other.solid()
	return g.with(other).test(func(h handle) C.char { return C.GEOSOverlaps_r(h, g.p, other.p) })
}

// Equals reports whether g and other are the same set of points.
func (g Geom) Equals(other Geom) bool {
	g, other = g.solid(), other.solid()
	return g.with(other).test(func(h handle) C.char { return C.GEOSEquals_r(h, g.p, other.p) })
}

// EqualsExact reports whether g and other match vertex by vertex, in x and y, within tolerance.
func (g Geom) EqualsExact(other Geom, tolerance float64) bool {
	return g.with(other).test(func(h handle) C.char { return C.GEOSEqualsExact_r(h, g.p, other.p, C.double(tolerance)) })
}

// IsEmpty reports whether g has no points.
func (g Geom) IsEmpty() bool {
	return g.test(func(h handle) C.char { return C.GEOSisEmpty_r(h, g.p) })
}

// IsSimple reports whether g meets itself only where its type allows.
func (g Geom) IsSimple() bool {
	g = g.solid()
	return g.test(func(h handle) C.char { return C.GEOSisSimple_r(h, g.p) })
}

// IsRing reports whether g is a closed, simple line.
func (g Geom) IsRing() bool {
	return g.test(func(h handle) C.char { return C.GEOSisRing_r(h, g.p) })
}

// IsValid reports whether g is valid by the OGC rules.
func (g Geom) IsValid() bool {
	return g.test(func(h handle) C.char { return C.GEOSisValid_r(h, g.p) })
}

// Relate is the DE-9IM matrix of g and other, such as "212101212".
func (g Geom) Relate(other Geom) string {
	g, other = g.solid(), other.solid()
	if !g.with(other).ready() {
		return ""
	}
	return g.c.text(C.GEOSRelate_r(g.c.h, g.p, other.p))
}

// Invalidity is why and where a geometry is not valid.
type Invalidity struct {
	Reason string // in GEOS's words, such as "Self-intersection"
	At     geom.Point
}

// Invalidity finds the first fault of g, if it has one.
func (g Geom) Invalidity() (fault Invalidity, found bool) {
	if !g.ready() {
		return fault, false
	}
	var reason *C.char
	var at geometry
	answer := C.GEOSisValidDetail_r(g.c.h, g.p, 0, &reason, &at)
	if !g.c.check(answer != 2) || answer == 1 {
		return fault, false
	}
	fault.Reason = g.c.text(reason)
	fault.At, _ = geom.WKB(g.c.own(at).AppendWKB(nil)).AsPoint()
	return fault, true
}
