package geom

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

// MaxNesting is the deepest that collections may lie inside each other.
const MaxNesting = 64

// Types that only foreign WKB and WKT have.
const (
	typeCircularString Type = 8
	typeCompoundCurve  Type = 9
	typeCurvePolygon   Type = 10
	typeMultiCurve     Type = 11
	typeMultiSurface   Type = 12
	typePolyhedral     Type = 15
	typeTIN            Type = 16
	typeTriangle       Type = 17
)

// The flags that EWKB sets in a type code.
const (
	flagZ    = 1 << 31
	flagM    = 1 << 30
	flagSRID = 1 << 29
)

var (
	errTruncated = errors.New("the WKB ends too early")
	errTooDeep   = fmt.Errorf("the geometry is nested more than %d deep", MaxNesting)
)

// simple is the one of the seven types that t is read as; 0 if t is unknown.
func (t Type) simple() Type {
	switch t {
	case typeCircularString, typeCompoundCurve:
		return TypeLineString
	case typeCurvePolygon, typeTriangle:
		return TypePolygon
	case typeMultiCurve:
		return TypeMultiLineString
	case typeMultiSurface, typePolyhedral, typeTIN:
		return TypeMultiPolygon
	}
	if t > TypeCollection {
		return 0
	}
	return t
}

// holds reports whether a multi-geometry or collection may have such a member.
func (t Type) holds(member Type) bool {
	return t == TypeCollection || member.IsSingle() && member.Multi() == t
}

// IsNormal reports whether raw is already a [WKB] that is not NULL.
func IsNormal(raw []byte) bool { return normalSize(raw, 0) == len(raw) }

// normalSize is the size of the normal geometry that starts raw, or -1.
func normalSize(raw WKB, depth int) int {
	at := headerSize + countSize
	if len(raw) < at || raw[0] != 1 {
		return -1
	}
	code := littleEndian.Uint32(raw[1:])
	if code >= 4000 || code%1000-1 >= uint32(TypeCollection) {
		return -1
	}
	vertexSize, count := 8*raw.Layout().Stride(), raw.countAt(headerSize)
	switch kind := raw.Type(); kind {
	case TypePoint:
		at = headerSize + vertexSize
	case TypeLineString:
		at += count * vertexSize
	case TypePolygon:
		for range count {
			if at+countSize > len(raw) || raw.countAt(at) == 0 {
				return -1
			}
			at += countSize + raw.countAt(at)*vertexSize
		}
	default:
		if depth == MaxNesting {
			return -1
		}
		for range count {
			member := raw[at:]
			size := normalSize(member, depth+1)
			if size < 0 || member.Layout() != raw.Layout() || !kind.holds(member.Type()) {
				return -1
			}
			at += size
		}
	}
	if at > len(raw) {
		return -1
	}
	return at
}

// Normalize checks foreign WKB or EWKB, and appends it to dst as a [WKB]. Arcs
// become straight segments, triangles and surfaces become polygons, empty rings
// go, and a Z or M that only some members have is 0 in the others. On an error
// dst is returned as it was.
func Normalize(dst, raw []byte) ([]byte, error) {
	if IsNormal(raw) {
		return append(dst, raw...), nil
	}
	for layout := XY; ; {
		r := wkbReader{rest: raw, out: dst, layout: layout}
		r.geometry(TypeCollection, 0)
		switch {
		case r.wider != XY:
			layout |= r.wider
		case r.err != nil:
			return dst, r.err
		case len(bytes.TrimLeft(r.rest, "\x00")) > 0:
			return dst, fmt.Errorf("the WKB has %d bytes after its end", len(r.rest))
		default:
			return r.out, nil
		}
	}
}

// errWider stops a reader that has met an ordinate for which it has no room.
var errWider = errors.New("the layout is too narrow")

// wkbReader rewrites foreign WKB in one layout. After an error it reads zeros.
type wkbReader struct {
	rest   []byte
	out    []byte
	layout Layout
	narrow bool   // drop the ordinates that layout lacks
	wider  Layout // or else stop, and note the layout that has them
	err    error
}

// wkbHeader says how to read a geometry's body.
type wkbHeader struct {
	kind      Type
	layout    Layout
	bigEndian bool
}

// vertex is x, y, Z and M.
type vertex [4]float64

func (v vertex) point() Point { return Point{v[0], v[1]} }

func appendVertex(dst []byte, l Layout, v vertex) []byte {
	if l == XYM {
		v[2] = v[3]
	}
	return AppendOrdinates(dst, v[:l.Stride()]...)
}

// vertexOf spreads the ordinates of one vertex over their places.
func vertexOf(ordinates []float64, l Layout) (v vertex) {
	copy(v[:], ordinates[:l.Stride()])
	if l == XYM {
		v[2], v[3] = 0, v[2]
	}
	return v
}

func (r *wkbReader) fail(err error) {
	if r.err == nil {
		r.err, r.rest = err, nil
	}
}

func (r *wkbReader) uint32(h wkbHeader) uint32 {
	if len(r.rest) < 4 {
		r.fail(errTruncated)
		return 0
	}
	b := r.rest
	if r.rest = b[4:]; h.bigEndian {
		return binary.BigEndian.Uint32(b)
	}
	return littleEndian.Uint32(b)
}

// count reads how many items follow, each of at least itemSize bytes.
func (r *wkbReader) count(h wkbHeader, itemSize int) int {
	n := int(r.uint32(h))
	if n*itemSize > len(r.rest) {
		r.fail(errTruncated)
		return 0
	}
	return n
}

func (r *wkbReader) vertex(h wkbHeader) vertex {
	var ordinates vertex
	for i := range h.layout.Stride() {
		low, high := r.uint32(h), r.uint32(h)
		if h.bigEndian {
			low, high = high, low
		}
		ordinates[i] = math.Float64frombits(uint64(high)<<32 | uint64(low))
	}
	return vertexOf(ordinates[:], h.layout)
}

func (r *wkbReader) header(depth int) (h wkbHeader) {
	if len(r.rest) < headerSize {
		r.fail(errTruncated)
		return h
	}
	if r.rest[0] > 1 {
		r.fail(fmt.Errorf("the WKB has byte order %d, which is neither 0 nor 1", r.rest[0]))
		return h
	}
	h.bigEndian, r.rest = r.rest[0] == 0, r.rest[1:]
	flagged := r.uint32(h)
	code := flagged &^ (flagZ | flagM | flagSRID)
	h.kind, h.layout = Type(min(code%1000, math.MaxUint8)), Layout(code/1000)&XYZM
	if code >= 4000 || h.kind.simple() == 0 {
		r.fail(fmt.Errorf("the WKB has the unknown geometry type %d", code))
	}
	if flagged&flagZ != 0 {
		h.layout |= XYZ
	}
	if flagged&flagM != 0 {
		h.layout |= XYM
	}
	if flagged&flagSRID != 0 {
		r.uint32(h)
	}
	if !r.narrow && depth >= MaxNesting && !h.kind.simple().IsSingle() {
		r.fail(errTooDeep)
	}
	if r.err == nil && !r.narrow && h.layout&^r.layout != 0 {
		r.wider = h.layout
		r.fail(errWider)
	}
	return h
}

func (r *wkbReader) geometry(parent Type, depth int) {
	h := r.header(depth)
	kind := h.kind.simple()
	if r.err == nil && !parent.holds(kind) {
		r.fail(fmt.Errorf("a %s cannot hold a %s", parent, kind))
	}
	if r.err != nil {
		return
	}
	start := len(r.out)
	r.out = AppendHeader(r.out, kind, r.layout, 0)
	switch kind {
	case TypePoint:
		if v := r.vertex(h); v.point().isEmpty() {
			r.out = AppendEmpty(r.out[:start], kind, r.layout)
		} else {
			r.out = appendVertex(r.out, r.layout, v)
		}
	case TypeLineString:
		r.run(h)
	case TypePolygon:
		rings := r.rings(h)
		SetCount(r.out[start:], rings)
	default:
		members := r.count(h, headerSize+countSize)
		SetCount(r.out[start:], members)
		for range members {
			r.geometry(kind, depth+1)
		}
	}
}

// rings copies the rings that have vertices, and counts them. Without a shell
// there is nothing for holes to be in.
func (r *wkbReader) rings(h wkbHeader) (kept int) {
	for i := range r.count(h, countSize) {
		ring := h
		if h.kind == typeCurvePolygon {
			ring = r.header(0)
		} else {
			ring.kind = TypeLineString
		}
		start := len(r.out)
		r.out = AppendCount(r.out, 0)
		if r.run(ring) == 0 || i > 0 && kept == 0 {
			r.out = r.out[:start]
		} else {
			kept++
		}
	}
	return kept
}

// run copies a curve's vertices, and mends and returns the count before them.
func (r *wkbReader) run(h wkbHeader) int {
	start, size := len(r.out), 8*r.layout.Stride()
	if h.kind != typeCompoundCurve {
		r.section(h)
	} else {
		for range r.count(h, headerSize+countSize) {
			joint := len(r.out)
			r.section(r.header(0))
			if joint > start && len(r.out) > joint && bytes.Equal(r.out[joint-size:][:16], r.out[joint:][:16]) {
				r.out = append(r.out[:joint], r.out[joint+size:]...)
			}
		}
	}
	n := (len(r.out) - start) / size
	littleEndian.PutUint32(r.out[start-countSize:], uint32(n))
	return n
}

// section copies the vertices of a line, or strokes a string of arcs.
func (r *wkbReader) section(h wkbHeader) {
	size := 8 * h.layout.Stride()
	n := r.count(h, size)
	switch {
	case h.kind == TypeLineString && !h.bigEndian && h.layout == r.layout:
		r.out, r.rest = append(r.out, r.rest[:n*size]...), r.rest[n*size:]
	case h.kind == TypeLineString:
		for range n {
			r.out = appendVertex(r.out, r.layout, r.vertex(h))
		}
	case h.kind != typeCircularString:
		r.fail(errors.New("a curve can hold only lines and arcs"))
	case n == 0:
	case n < 3 || n%2 == 0:
		r.fail(fmt.Errorf("a string of arcs needs 3, 5, 7 or more points, not %d", n))
	default:
		from := r.vertex(h)
		r.out = appendVertex(r.out, r.layout, from)
		for range n / 2 {
			through, to := r.vertex(h), r.vertex(h)
			r.out = appendArc(r.out, r.layout, from, through, to)
			from = to
		}
	}
}

// AppendFlat appends g with only those of its Z and M that keep has.
func AppendFlat(dst []byte, g WKB, keep Layout) []byte {
	if g.IsNull() || g.Layout()&^keep == 0 {
		return append(dst, g...)
	}
	return AppendInLayout(dst, g, g.Layout()&keep)
}

// AppendInLayout appends g with ordinates dropped, or added as 0, to suit l.
func AppendInLayout(dst []byte, g WKB, l Layout) []byte {
	r := wkbReader{rest: g, out: dst, layout: l, narrow: true}
	r.geometry(TypeCollection, 0)
	return r.out
}
