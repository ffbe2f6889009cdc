package geom

import (
	"bytes"
	"errors"
	"fmt"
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
