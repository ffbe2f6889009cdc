package geom

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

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
