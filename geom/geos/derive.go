package geos

// #include "bridge.h"
import "C"

import (
	"fmt"
	"math"
	"slices"

	"github.com/gander-geo/gander/geom"
)

// Cap is how a buffer ends at the end of a line.
type Cap int

// The caps.
const (
	CapRound  Cap = C.GEOSBUF_CAP_ROUND
	CapFlat   Cap = C.GEOSBUF_CAP_FLAT
	CapSquare Cap = C.GEOSBUF_CAP_SQUARE
)

// Join is how a buffer turns a corner.
type Join int

// The joins.
const (
	JoinRound Join = C.GEOSBUF_JOIN_ROUND
	JoinMitre Join = C.GEOSBUF_JOIN_MITRE
	JoinBevel Join = C.GEOSBUF_JOIN_BEVEL
)

// MaxSegments is the most segments that a buffer may have per quarter circle.
const MaxSegments = 100_000

// BufferStyle shapes a buffer. Start from [DefaultBuffer].
type BufferStyle struct {
	Segments   int // per quarter circle
	Cap        Cap
	Join       Join
	MitreLimit float64
}

// DefaultBuffer is round, with 8 segments per quarter circle.
func DefaultBuffer() BufferStyle {
	return BufferStyle{Segments: 8, Cap: CapRound, Join: JoinRound, MitreLimit: 5}
}

// Buffer is the area within distance of g; a negative distance shrinks polygons.
func (g Geom) Buffer(distance float64, style BufferStyle) Geom {
	g = g.solid()
	if style.Segments > MaxSegments && !g.IsNil() {
		g.c.fail(fmt.Errorf("a buffer has at most %d segments per quarter circle, not %d", MaxSegments, style.Segments))
		return Geom{}
	}
	return g.derive(func(h handle) geometry {
		return C.GEOSBufferWithStyle_r(h, g.p, C.double(distance),
			C.int(max(style.Segments, -MaxSegments)), C.int(style.Cap), C.int(style.Join), C.double(style.MitreLimit))
	})
}

// Simplify is plain Douglas-Peucker: rings may collapse.
func (g Geom) Simplify(tolerance float64) Geom {
	return g.measurable().derive(func(h handle) geometry { return C.GEOSSimplify_r(h, g.p, C.double(tolerance)) })
}

// SimplifyPreserveTopology is Douglas-Peucker that keeps g valid, and every ring.
func (g Geom) SimplifyPreserveTopology(tolerance float64) Geom {
	return g.measurable().derive(func(h handle) geometry { return C.GEOSTopologyPreserveSimplify_r(h, g.p, C.double(tolerance)) })
}

// measurable is g, unless its distances would not be finite, on which some calls never return.
func (g Geom) measurable() Geom {
	const largest = 1e100
	if !g.ready() {
		return Geom{}
	}
	fits := true
	geom.WKB(g.AppendWKB(nil)).EachRun(func(ordinates []float64, stride int) {
		for at := 0; at < len(ordinates); at += stride {
			fits = fits && math.Abs(ordinates[at]) <= largest && math.Abs(ordinates[at+1]) <= largest
		}
	})
	if !fits {
		g.c.fail(fmt.Errorf("a coordinate is beyond %g, or not a number", largest))
		return Geom{}
	}
	return g
}

// SetPrecision rounds vertices to multiples of grid, and keeps polygons valid.
func (g Geom) SetPrecision(grid float64) Geom {
	return g.derive(func(h handle) geometry {
		return C.GEOSGeom_setPrecision_r(h, g.p, C.double(grid), C.GEOS_PREC_VALID_OUTPUT)
	})
}

// MakeValid repairs g by the linework method, which loses no vertex.
func (g Geom) MakeValid() Geom {
	return g.derive(func(h handle) geometry { return C.GEOSMakeValid_r(h, g.p) })
}

// PointOnSurface is a point that lies on g.
func (g Geom) PointOnSurface() Geom {
	g = g.solid()
	return g.derive(func(h handle) geometry { return C.GEOSPointOnSurface_r(h, g.p) })
}

// Centroid is the centre of mass of the parts of highest dimension.
func (g Geom) Centroid() Geom {
	g = g.solid()
	return g.derive(func(h handle) geometry { return C.GEOSGetCentroid_r(h, g.p) })
}

// Boundary is the rings of polygons, or the ends of lines. It fails on a collection.
func (g Geom) Boundary() Geom {
	return g.derive(func(h handle) geometry { return C.GEOSBoundary_r(h, g.p) })
}

// Envelope is the upright rectangle around g, or a point if that has no size.
func (g Geom) Envelope() Geom {
	return g.derive(func(h handle) geometry { return C.GEOSEnvelope_r(h, g.p) })
}

// ConvexHull is the least convex shape that covers g.
func (g Geom) ConvexHull() Geom {
	g = g.solid()
	return g.derive(func(h handle) geometry { return C.GEOSConvexHull_r(h, g.p) })
}

// ConcaveHull covers the vertices of g: tightly at ratio 0, convexly at 1.
func (g Geom) ConcaveHull(ratio float64, allowHoles bool) Geom {
	g = g.solid()
	return g.derive(func(h handle) geometry {
		return C.GEOSConcaveHull_r(h, g.p, C.double(ratio), C.uint(flag(allowHoles)))
	})
}

// MinimumRotatedRectangle is the rectangle of least area that covers g.
func (g Geom) MinimumRotatedRectangle() Geom {
	g = g.solid()
	return g.derive(func(h handle) geometry { return C.GEOSMinimumRotatedRectangle_r(h, g.p) })
}

// MaximumInscribedCircle is a radius of the largest circle in polygonal g, as a
// line from the centre.
func (g Geom) MaximumInscribedCircle(tolerance float64) Geom {
	g = g.solid()
	return g.derive(func(h handle) geometry { return C.GEOSMaximumInscribedCircle_r(h, g.p, C.double(tolerance)) })
}

// RemoveRepeatedPoints drops vertices within tolerance of the one before.
func (g Geom) RemoveRepeatedPoints(tolerance float64) Geom {
	return g.derive(func(h handle) geometry { return C.GEOSRemoveRepeatedPoints_r(h, g.p, C.double(tolerance)) })
}

// Densify divides segments evenly until none is longer than maxLength.
// Empty members are left out.
func (g Geom) Densify(maxLength float64) Geom {
	g = g.solid()
	return g.derive(func(h handle) geometry { return C.GEOSDensify_r(h, g.p, C.double(maxLength)) })
}

// Reverse turns every line and ring around.
func (g Geom) Reverse() Geom {
	return g.derive(func(h handle) geometry { return C.GEOSReverse_r(h, g.p) })
}

// Normalize puts parts, rings and vertices in GEOS's canonical order.
func (g Geom) Normalize() Geom {
	out := g.clone()
	if !out.ready() || !g.c.check(C.GEOSNormalize_r(g.c.h, out.p) == 0) {
		return Geom{}
	}
	return out
}

// CapNamed finds the cap called round, flat or square.
func CapNamed(name string) (Cap, bool) {
	at := slices.Index([]string{"round", "flat", "square"}, name)
	return []Cap{CapRound, CapFlat, CapSquare}[max(at, 0)], at >= 0
}

// JoinNamed finds the join called round, mitre or bevel.
func JoinNamed(name string) (Join, bool) {
	at := slices.Index([]string{"round", "mitre", "bevel"}, name)
	return []Join{JoinRound, JoinMitre, JoinBevel}[max(at, 0)], at >= 0
}
