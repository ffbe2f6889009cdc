package geos

// #include "bridge.h"
import "C"

import "github.com/gander-geo/gander/geom"

// Area is the area of the polygons of g.
func (g Geom) Area() float64 {
	return g.measure(func(h handle, out *C.double) C.int { return C.GEOSArea_r(h, g.p, out) })
}

// Length is the length of the lines and rings of g.
func (g Geom) Length() float64 {
	return g.measure(func(h handle, out *C.double) C.int { return C.GEOSLength_r(h, g.p, out) })
}

// Distance is the least distance from g to other. It means nothing if either is empty.
func (g Geom) Distance(other Geom) float64 {
	g, other = g.solid(), other.solid()
	return g.with(other).measure(func(h handle, out *C.double) C.int { return C.GEOSDistance_r(h, g.p, other.p, out) })
}

// HausdorffDistance is the farthest that a vertex of either geometry lies from the other.
func (g Geom) HausdorffDistance(other Geom) float64 {
	g, other = g.solid(), other.solid()
	return g.with(other).measure(func(h handle, out *C.double) C.int {
		return C.GEOSHausdorffDistance_r(h, g.p, other.p, out)
	})
}

// NearestPoints is a point of g and a point of other that lie nearest to each
// other. An empty geometry has none.
func (g Geom) NearestPoints(other Geom) (own, others geom.Point, found bool) {
	g, other = g.solid(), other.solid()
	if g.IsEmpty() || other.IsEmpty() || !g.with(other).ready() {
		return own, others, false
	}
	pair := C.GEOSNearestPoints_r(g.c.h, g.p, other.p)
	if !g.c.check(pair != nil) {
		return own, others, false
	}
	defer C.GEOSCoordSeq_destroy_r(g.c.h, pair)
	var points [2]geom.Point
	found = g.c.check(C.GEOSCoordSeq_copyToBuffer_r(g.c.h, pair, (*C.double)(&geom.Ordinates(points[:])[0]), 0, 0) == 1)
	return points[0], points[1], found
}

// measure runs a GEOS call that gives a number.
func (g Geom) measure(call func(handle, *C.double) C.int) float64 {
	if !g.ready() || !g.c.check(call(g.c.h, &g.c.state.number) == 1) {
		return 0
	}
	return float64(g.c.state.number)
}
