package geom

import (
	"math"
	"unsafe"
)

// The Append functions write WKB from the outside in: a header, then for a
// polygon its runs, and for a multi-geometry its members. Where a count is not
// known in advance, write 0 and mend it with [SetCount].

// AppendHeader starts a geometry. Count is the number of vertices, rings or
// members, and is ignored for a point.
func AppendHeader(dst []byte, t Type, l Layout, count int) []byte {
	dst = littleEndian.AppendUint32(append(dst, 1), uint32(t)+1000*uint32(l))
	if t == TypePoint {
		return dst
	}
	return AppendCount(dst, count)
}

// AppendCount starts a ring of count vertices.
func AppendCount(dst []byte, count int) []byte {
	return littleEndian.AppendUint32(dst, uint32(count))
}

// SetCount changes the count of the geometry whose header starts g.
func SetCount(g []byte, count int) { littleEndian.PutUint32(g[headerSize:], uint32(count)) }

// AppendOrdinates writes vertices.
func AppendOrdinates(dst []byte, ordinates ...float64) []byte {
	return append(dst, unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(ordinates))), 8*len(ordinates))...)
}

// Ordinates views points as vertices of layout XY.
func Ordinates(points []Point) []float64 {
	return unsafe.Slice((*float64)(unsafe.Pointer(unsafe.SliceData(points))), 2*len(points))
}

// AppendRing writes one ring of a polygon.
func AppendRing(dst []byte, l Layout, ordinates []float64) []byte {
	return AppendOrdinates(AppendCount(dst, len(ordinates)/l.Stride()), ordinates...)
}

// AppendPoint writes a whole point of layout XY.
func AppendPoint(dst []byte, p Point) []byte {
	return AppendOrdinates(AppendHeader(dst, TypePoint, XY, 0), p.X, p.Y)
}

// AppendLine writes a whole line.
func AppendLine(dst []byte, l Layout, ordinates []float64) []byte {
	return AppendOrdinates(AppendHeader(dst, TypeLineString, l, len(ordinates)/l.Stride()), ordinates...)
}

// AppendPolygon writes a whole polygon of layout XY from closed rings.
func AppendPolygon(dst []byte, rings ...[]Point) []byte {
	dst = AppendHeader(dst, TypePolygon, XY, len(rings))
	for _, ring := range rings {
		dst = AppendRing(dst, XY, Ordinates(ring))
	}
	return dst
}

// AppendEmpty writes an empty geometry.
func AppendEmpty(dst []byte, t Type, l Layout) []byte {
	dst = AppendHeader(dst, t, l, 0)
	if t == TypePoint {
		for range l.Stride() {
			dst = AppendOrdinates(dst, math.NaN())
		}
	}
	return dst
}

// AppendBox writes a box as a whole polygon, counterclockwise from its south-west corner.
func AppendBox(dst []byte, b Box) []byte {
	return AppendPolygon(dst, []Point{{b.MinX, b.MinY}, {b.MaxX, b.MinY}, {b.MaxX, b.MaxY}, {b.MinX, b.MaxY}, {b.MinX, b.MinY}})
}
