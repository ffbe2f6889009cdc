package picture

import (
	"math"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/clip"
)

// role is what a run of points is to its shape.
type role int

const (
	loosePoints role = iota
	line
	shell
	hole
)

func walk(shape orb.Geometry, visit func(role, []orb.Point)) {
	switch shape := shape.(type) {
	case orb.Point:
		visit(loosePoints, []orb.Point{shape})
	case orb.MultiPoint:
		visit(loosePoints, shape)
	case orb.LineString:
		visit(line, shape)
	case orb.Polygon:
		for i, ring := range shape {
			visit(min(shell+role(i), hole), ring)
		}
	case orb.MultiLineString:
		walkAll(shape, visit)
	case orb.MultiPolygon:
		walkAll(shape, visit)
	case orb.Collection:
		walkAll(shape, visit)
	}
}

func walkAll[T orb.Geometry](parts []T, visit func(role, []orb.Point)) {
	for _, part := range parts {
		walk(part, visit)
	}
}

// view takes coordinates to pixels.
type view struct {
	from, to       orb.Point // the centres
	scaleX, scaleY float64
	visible        orb.Bound
}

// newView fits extent into inner, which lies in frame.
func newView(extent, inner, frame orb.Bound, degrees bool) view {
	v := view{to: inner.Center(), scaleX: 1, scaleY: 1, visible: frame.Pad(margin)}
	if extent.IsEmpty() {
		return v
	}
	v.from = extent.Center()
	if degrees {
		v.scaleX = max(math.Cos(v.from[1]*math.Pi/180), 0.1)
	}
	scale := min((inner.Max[0]-inner.Min[0])/(extent.Max[0]-extent.Min[0])/v.scaleX, (inner.Max[1]-inner.Min[1])/(extent.Max[1]-extent.Min[1]))
	if !math.IsInf(scale, 0) { // as it is for a lone point
		v.scaleX, v.scaleY = v.scaleX*scale, scale
	}
	return v
}

// pixel rounds to a tenth. The conversions keep it from fusing, which differs by processor.
func (v view) pixel(p orb.Point) orb.Point {
	x, y := v.to[0]+float64((p[0]-v.from[0])*v.scaleX), v.to[1]-float64((p[1]-v.from[1])*v.scaleY)
	return orb.Point{math.Round(x*10) / 10, math.Round(y*10) / 10}
}

// path keeps the ends, and the vertices that lie half a pixel or more from the last one kept.
func (v view) path(points []orb.Point) (path orb.LineString) {
	for i, point := range points {
		p := v.pixel(point)
		if !isFinite(p) {
			continue
		}
		if last := len(path) - 1; last < 0 || i == len(points)-1 || math.Abs(p[0]-path[last][0])+math.Abs(p[1]-path[last][1]) >= 0.5 {
			path = append(path, p)
		}
	}
	return path
}

// ring is the visible part of a ring, wound as its role asks.
func (v view) ring(path orb.LineString, r role) orb.LineString {
	ring := clip.Ring(v.visible, orb.Ring(path))
	if len(ring) > 2 && (ring.Orientation() == orb.CW) != (r == hole) {
		ring.Reverse()
	}
	return orb.LineString(ring)
}

// alone makes each point a path.
func alone(points []orb.Point) []orb.LineString {
	paths := make([]orb.LineString, len(points))
	for i := range points {
		paths[i] = points[i : i+1]
	}
	return paths
}
