package geos

// #include "bridge.h"
import "C"

import "errors"

// Node cuts the lines and rings of g wherever they meet.
func (g Geom) Node() Geom {
	g = g.solid()
	return g.derive(func(h handle) geometry { return C.GEOSNode_r(h, g.p) })
}

// BuildArea makes polygons from closed linework; inner rings become holes.
func (g Geom) BuildArea() Geom {
	g = g.solid()
	return g.derive(func(h handle) geometry { return C.GEOSBuildArea_r(h, g.p) })
}

// LineMerge joins lines where exactly two ends meet, reversing them as needed.
func (g Geom) LineMerge() Geom {
	g = g.solid()
	return g.derive(func(h handle) geometry { return C.GEOSLineMerge_r(h, g.p) })
}

// LineMergeDirected is [Geom.LineMerge] that joins only an end to a start.
func (g Geom) LineMergeDirected() Geom {
	g = g.solid()
	return g.derive(func(h handle) geometry { return C.GEOSLineMergeDirected_r(h, g.p) })
}

// Interpolate is the point at distance along a line; from its end if negative.
func (g Geom) Interpolate(distance float64) Geom {
	g = g.solid()
	return g.derive(func(h handle) geometry { return C.GEOSInterpolate_r(h, g.p, C.double(distance)) })
}

// Polygonize is a collection of the faces that the noded lines of g enclose.
func (g Geom) Polygonize() Geom {
	g = g.solid()
	return g.derive(func(h handle) geometry {
		inputs := [1]geometry{g.p}
		return C.GEOSPolygonize_r(h, &inputs[0], 1)
	})
}

// Project is the distance along a line to its point nearest to point.
func (g Geom) Project(point Geom) float64 {
	g, point = g.solid(), point.solid()
	return g.position(point, func(h handle) C.double { return C.GEOSProject_r(h, g.p, point.p) })
}

// ProjectFraction is [Geom.Project] as a fraction of the line's length.
func (g Geom) ProjectFraction(point Geom) float64 {
	g, point = g.solid(), point.solid()
	return g.position(point, func(h handle) C.double { return C.GEOSProjectNormalized_r(h, g.p, point.p) })
}

// position runs a GEOS call that gives a place along g, or -1 on failure.
func (g Geom) position(point Geom, call func(handle) C.double) float64 {
	if !g.with(point).ready() {
		return 0
	}
	if g.IsEmpty() || point.IsEmpty() {
		g.c.fail(errors.New("an empty geometry has no position along a line"))
		return 0
	}
	if along := call(g.c.h); g.c.check(along != -1) {
		return float64(along)
	}
	return 0
}
