package geos

// #include "bridge.h"
import "C"

// Intersection is what lies in both g and other.
func (g Geom) Intersection(other Geom) Geom {
	g, other = g.solid(), other.solid()
	return g.with(other).derive(func(h handle) geometry { return C.GEOSIntersection_r(h, g.p, other.p) })
}

// IntersectionOnGrid is [Geom.Intersection] with vertices rounded to multiples of grid.
func (g Geom) IntersectionOnGrid(other Geom, grid float64) Geom {
	g, other = g.solid(), other.solid()
	return g.with(other).derive(func(h handle) geometry {
		return C.GEOSIntersectionPrec_r(h, g.p, other.p, C.double(grid))
	})
}

// Union is what lies in g or other.
func (g Geom) Union(other Geom) Geom {
	g, other = g.solid(), other.solid()
	return g.with(other).derive(func(h handle) geometry { return C.GEOSUnion_r(h, g.p, other.p) })
}

// UnionOnGrid is [Geom.Union] with vertices rounded to multiples of grid.
func (g Geom) UnionOnGrid(other Geom, grid float64) Geom {
	g, other = g.solid(), other.solid()
	return g.with(other).derive(func(h handle) geometry { return C.GEOSUnionPrec_r(h, g.p, other.p, C.double(grid)) })
}

// Difference is what lies in g but not in other.
func (g Geom) Difference(other Geom) Geom {
	g, other = g.solid(), other.solid()
	return g.with(other).derive(func(h handle) geometry { return C.GEOSDifference_r(h, g.p, other.p) })
}

// DifferenceOnGrid is [Geom.Difference] with vertices rounded to multiples of grid.
func (g Geom) DifferenceOnGrid(other Geom, grid float64) Geom {
	g, other = g.solid(), other.solid()
	return g.with(other).derive(func(h handle) geometry {
		return C.GEOSDifferencePrec_r(h, g.p, other.p, C.double(grid))
	})
}

// SymDifference is what lies in just one of g and other.
func (g Geom) SymDifference(other Geom) Geom {
	g, other = g.solid(), other.solid()
	return g.with(other).derive(func(h handle) geometry { return C.GEOSSymDifference_r(h, g.p, other.p) })
}

// UnaryUnion is the union of all the parts of g.
func (g Geom) UnaryUnion() Geom {
	g = g.solid()
	return g.derive(func(h handle) geometry { return C.GEOSUnaryUnion_r(h, g.p) })
}

// UnaryUnionOnGrid is [Geom.UnaryUnion] with vertices rounded to multiples of grid.
func (g Geom) UnaryUnionOnGrid(grid float64) Geom {
	g = g.solid()
	return g.derive(func(h handle) geometry { return C.GEOSUnaryUnionPrec_r(h, g.p, C.double(grid)) })
}
