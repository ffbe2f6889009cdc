package geos

// #include "bridge.h"
import "C"

// A coverage is a collection of polygons and multipolygons, as
// [Context.ReadCollection] makes. Results keep its members' number and order.

// DefaultSnapDistance lets GEOS derive the snap distance from the coverage's extent.
const DefaultSnapDistance = -1

// CoverageUnion is the union of a clean coverage. On any other it may fail or be wrong.
func (g Geom) CoverageUnion() Geom {
	if g = g.solid(); g.IsEmpty() {
		return g.UnaryUnion()
	}
	if g.ready() && g.Type().IsSingle() { // GEOS crashes unless given a collection
		g = g.c.Collect(g)
	}
	return g.derive(func(h handle) geometry { return C.GEOSCoverageUnion_r(h, g.p) })
}

// CoverageSimplify simplifies each edge of a clean coverage once, by Visvalingam-Whyatt.
func (g Geom) CoverageSimplify(tolerance float64, keepOuterBoundary bool) Geom {
	return g.derive(func(h handle) geometry {
		return C.GEOSCoverageSimplifyVW_r(h, g.p, C.double(tolerance), flag(keepOuterBoundary))
	})
}

// CoverageClean snaps a coverage together, and gives each overlap, and each gap
// narrower than maxGapWidth, to the neighbour with the longest shared border.
func (g Geom) CoverageClean(snapDistance, maxGapWidth float64) Geom {
	return g.derive(func(h handle) geometry {
		params := C.GEOSCoverageCleanParams_create_r(h)
		if params == nil {
			return nil
		}
		defer C.GEOSCoverageCleanParams_destroy_r(h, params)
		if snapDistance >= 0 && C.GEOSCoverageCleanParams_setSnappingDistance_r(h, params, C.double(snapDistance)) == 0 ||
			C.GEOSCoverageCleanParams_setGapMaximumWidth_r(h, params, C.double(maxGapWidth)) == 0 {
			return nil
		}
		return C.GEOSCoverageCleanWithParams_r(h, g.p, params)
	})
}

// CoverageValidate reports whether a coverage is clean, with no gap narrower
// than gapWidth. Each member of badEdges holds the offending edges of that
// member of g, or is empty.
func (g Geom) CoverageValidate(gapWidth float64) (valid bool, badEdges Geom) {
	badEdges = g.derive(func(h handle) (edges geometry) {
		valid = C.GEOSCoverageIsValid_r(h, g.p, C.double(gapWidth), &edges) == 1
		return edges
	})
	return valid, badEdges
}
