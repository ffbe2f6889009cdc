package geos

// #include "bridge.h"
import "C"

import "github.com/gander-geo/gander/geom"

// Geom is a handle to an immutable GEOS geometry. The zero value is the nil
// handle, which stands for NULL or for the result of a failed call.
type Geom struct {
	c *Context
	p geometry
	// hollow is whether there may be an empty member, at any depth.
	hollow bool
}

// IsNil reports whether g is the nil handle.
func (g Geom) IsNil() bool { return g.p == nil }

// Keep returns a handle to g that outlives Release, until its [Geom.Destroy]
// or the context's Close.
func (g Geom) Keep() Geom {
	if g.IsNil() {
		return g
	}
	if _, isKept := g.c.kept[g.p]; isKept {
		return g
	}
	if !takeOut(&g.c.arena, g.p) { // a member, which its collection owns
		return g.clone().Keep()
	}
	g.c.kept[g.p] = nil
	return g
}

// Destroy frees a kept geometry, and its kept prepared forms. It leaves any
// other geometry to Release.
func (g Geom) Destroy() {
	if g.IsNil() {
		return
	}
	forms, isKept := g.c.kept[g.p]
	if !isKept {
		return
	}
	for _, form := range forms {
		form.free(g.c.h)
	}
	C.GEOSGeom_destroy_r(g.c.h, g.p)
	delete(g.c.kept, g.p)
}

// Type is the type of g; 0 for the nil handle. A ring is a line.
func (g Geom) Type() geom.Type {
	if !g.ready() {
		return 0
	}
	switch id := C.GEOSGeomTypeId_r(g.c.h, g.p); id {
	case C.GEOS_POINT:
		return geom.TypePoint
	case C.GEOS_LINESTRING, C.GEOS_LINEARRING:
		return geom.TypeLineString
	default:
		return geom.Type(id) // WKB and GEOS number the rest alike
	}
}

// Dimension is 0 for points, 1 for lines and 2 for polygons, even empty ones.
// It is -1 for the nil handle and for a collection with no members.
func (g Geom) Dimension() int {
	if !g.ready() {
		return -1
	}
	return int(C.GEOSGeom_getDimensions_r(g.c.h, g.p))
}

// NumMembers counts the direct members of g. A single geometry has one: itself.
func (g Geom) NumMembers() int {
	if !g.ready() {
		return 0
	}
	return int(C.GEOSGetNumGeometries_r(g.c.h, g.p))
}

// Member is member i of g, or nil if there is none. It lives as long as g.
func (g Geom) Member(i int) Geom {
	if i < 0 || i >= g.NumMembers() {
		return Geom{}
	}
	return Geom{g.c, C.GEOSGetGeometryN_r(g.c.h, g.p, C.int(i)), g.hollow}
}

func (g Geom) ready() bool { return g.p != nil && g.c.ready() }

func (g Geom) clone() Geom {
	return g.derive(func(h handle) geometry { return C.GEOSGeom_clone_r(h, g.p) })
}

// solid is g without empty members. They add no point, but GEOS 3.14 crashes on
// them in predicates, distances and more.
func (g Geom) solid() Geom {
	if !g.hollow {
		return g
	}
	return g.derive(func(h handle) geometry { return C.gander_without_empty_members(h, g.p) })
}

// derive runs a GEOS call that makes a geometry from g.
func (g Geom) derive(call func(handle) geometry) Geom {
	if !g.ready() {
		return Geom{}
	}
	return g.c.own(call(g.c.h))
}

// test runs a GEOS predicate on g.
func (g Geom) test(call func(handle) C.char) bool {
	return g.ready() && g.c.truth(call(g.c.h))
}

// with is g, or nil if other is: a call on two geometries needs both.
func (g Geom) with(other Geom) Geom {
	if other.IsNil() {
		return Geom{}
	}
	return g
}
