package geom

import (
	"encoding/binary"
	"unsafe"
)

// WKB is one well-formed geometry of the seven simple types, in little-endian
// ISO WKB whose members all share its [Layout]. An empty point has NaN
// coordinates. A WKB of no bytes is the NULL geometry.
type WKB []byte

// Type is a geometry type, numbered as in WKB.
type Type uint8

// The geometry types.
const (
	TypePoint Type = iota + 1
	TypeLineString
	TypePolygon
	TypeMultiPoint
	TypeMultiLineString
	TypeMultiPolygon
	TypeCollection
)

var typeNames = [...]string{
	0:         "GEOMETRY",
	TypePoint: "POINT", TypeLineString: "LINESTRING", TypePolygon: "POLYGON", TypeMultiPoint: "MULTIPOINT",
	TypeMultiLineString: "MULTILINESTRING", TypeMultiPolygon: "MULTIPOLYGON", TypeCollection: "GEOMETRYCOLLECTION",
	typeCircularString: "CIRCULARSTRING", typeCompoundCurve: "COMPOUNDCURVE", typeCurvePolygon: "CURVEPOLYGON",
	typeMultiCurve: "MULTICURVE", typeMultiSurface: "MULTISURFACE", typePolyhedral: "POLYHEDRALSURFACE",
	typeTIN: "TIN", typeTriangle: "TRIANGLE",
}

// String is the type's name in WKT.
func (t Type) String() string { return typeNames[t] }

// IsSingle reports whether t is a point, line or polygon, and so has no members.
func (t Type) IsSingle() bool { return t <= TypePolygon }

// Multi is the type that holds several of t; other types are their own.
func (t Type) Multi() Type {
	if t.IsSingle() {
		return t + 3
	}
	return t
}

// Layout says which ordinates follow x and y, numbered as ISO WKB's thousands.
type Layout uint8

// The layouts. XYZ and XYM are bits that add up to XYZM.
const (
	XY Layout = iota
	XYZ
	XYM
	XYZM
)

// HasZ reports whether vertices have a height.
func (l Layout) HasZ() bool { return l&XYZ != 0 }

// HasM reports whether vertices have a measure.
func (l Layout) HasM() bool { return l&XYM != 0 }

// Stride is the number of ordinates in a vertex.
func (l Layout) Stride() int { return 2 + int(l&1) + int(l>>1) }

const (
	headerSize = 5 // byte order and type
	countSize  = 4
)

var littleEndian = binary.LittleEndian

// IsNull reports whether g is the NULL geometry.
func (g WKB) IsNull() bool { return len(g) == 0 }

// IsSame reports whether g and o are the very same bytes, and not NULL.
func (g WKB) IsSame(o WKB) bool { return len(g) > 0 && len(g) == len(o) && &g[0] == &o[0] }

// Type is the type of g, which must not be NULL.
func (g WKB) Type() Type { return Type(littleEndian.Uint32(g[1:]) % 1000) }

// Layout is the layout of g, which must not be NULL.
func (g WKB) Layout() Layout { return Layout(littleEndian.Uint32(g[1:]) / 1000) }

// AsPoint gives the position of g if it is a single point, and not empty.
func (g WKB) AsPoint() (Point, bool) {
	if g.IsNull() || g.Type() != TypePoint {
		return Point{}, false
	}
	xy := floats(g[headerSize:], 2)
	p := Point{xy[0], xy[1]}
	return p, !p.isEmpty()
}

// AsPath gives the vertices of g if it is a line, or a polygon of one ring, in
// two dimensions. Of any other geometry it gives none.
func (g WKB) AsPath() []Point {
	at := headerSize + countSize
	switch {
	case len(g) <= at:
		return nil
	case littleEndian.Uint32(g[1:]) == uint32(TypePolygon) && g.countAt(headerSize) == 1:
		at += countSize
	case littleEndian.Uint32(g[1:]) != uint32(TypeLineString):
		return nil
	}
	return points(floats(g[at:], 2*g.countAt(at-countSize)))
}

// Members yields the direct members of a multi-geometry or collection.
func (g WKB) Members(yield func(WKB) bool) {
	if g.IsNull() || g.Type().IsSingle() {
		return
	}
	for rest := g[headerSize+countSize:]; len(rest) > 0; {
		size := rest.walk(func([]float64, int) {})
		if !yield(rest[:size:size]) {
			return
		}
		rest = rest[size:]
	}
}

// EachRun calls visit with the ordinates of every non-empty point, line and
// ring. They are g's own memory: a caller that owns g may change them in place.
func (g WKB) EachRun(visit func(ordinates []float64, stride int)) {
	if !g.IsNull() {
		g.walk(visit)
	}
}

// walk visits the geometry at the start of g, and returns its size.
func (g WKB) walk(visit func(ordinates []float64, stride int)) int {
	kind, stride := g.Type(), g.Layout().Stride()
	at := headerSize
	if kind == TypePoint {
		if run := floats(g[at:], stride); !(Point{run[0], run[1]}).isEmpty() {
			visit(run, stride)
		}
		return at + 8*stride
	}
	count := 1
	if kind != TypeLineString {
		count, at = g.countAt(at), at+countSize
	}
	for range count {
		if !kind.IsSingle() {
			at += g[at:].walk(visit)
			continue
		}
		n := g.countAt(at) * stride
		if n > 0 {
			visit(floats(g[at+countSize:], n), stride)
		}
		at += countSize + 8*n
	}
	return at
}

// Bounds is the box around g; an empty one if g is NULL or empty.
func (g WKB) Bounds() Box {
	if at, ok := g.AsPoint(); ok && at.IsFinite() {
		return at.Box()
	}
	if path := g.AsPath(); path != nil {
		return BoundsOf(path)
	}
	box := EmptyBox()
	g.EachRun(func(ordinates []float64, stride int) {
		for i := 0; i+1 < len(ordinates); i += stride {
			box = box.Extend(ordinates[i], ordinates[i+1])
		}
	})
	return box
}

// NumPoints counts the vertices of g, those that close rings included.
func (g WKB) NumPoints() int {
	n := 0
	g.EachRun(func(ordinates []float64, stride int) { n += len(ordinates) / stride })
	return n
}

// IsEmpty reports whether g has no vertices, as the NULL geometry has none.
func (g WKB) IsEmpty() bool { return g.NumPoints() == 0 }

func (g WKB) countAt(at int) int { return int(littleEndian.Uint32(g[at:])) }

// floats views bytes as n ordinates. They need not be aligned: gander runs on
// little-endian processors that load floats from any address.
func floats(b []byte, n int) []float64 {
	return unsafe.Slice((*float64)(unsafe.Pointer(unsafe.SliceData(b[:8*n]))), n)
}

func points(xy []float64) []Point {
	return unsafe.Slice((*Point)(unsafe.Pointer(unsafe.SliceData(xy))), len(xy)/2)
}
