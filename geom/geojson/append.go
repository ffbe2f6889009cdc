package geojson

import (
	"math"
	"strconv"

	"github.com/gander-geo/gander/geom"
)

// Append writes g as a GeoJSON geometry, or null. M is left out, and an
// ordinate that is not finite is null.
func Append(dst []byte, g geom.WKB) []byte { return writer{}.geometry(dst, g) }

// AppendWound is Append with shells anticlockwise and holes clockwise, as RFC 7946 asks of files.
func AppendWound(dst []byte, g geom.WKB) []byte { return writer{wind: true}.geometry(dst, g) }

type writer struct{ wind bool }

func (w writer) geometry(dst []byte, g geom.WKB) []byte {
	if g.IsNull() {
		return append(dst, "null"...)
	}
	dst = append(append(dst, `{"type":"`...), typeNames[g.Type()]...)
	if g.Type() != geom.TypeCollection {
		return append(w.coordinates(append(dst, `","coordinates":`...), g), '}')
	}
	dst = append(dst, `","geometries":[`...)
	for member := range g.Members {
		dst = append(w.geometry(dst, member), ',')
	}
	return append(closeArray(dst), '}')
}

func (w writer) coordinates(dst []byte, g geom.WKB) []byte {
	kind, hasZ, shell := g.Type(), g.Layout().HasZ(), true
	dst = append(dst, '[')
	if !kind.IsSingle() {
		for member := range g.Members {
			// GeoJSON has no empty position, which is what an empty point would be here.
			if kind != geom.TypeMultiPoint || !member.IsEmpty() {
				dst = append(w.coordinates(dst, member), ',')
			}
		}
		return closeArray(dst)
	}
	g.EachRun(func(ordinates []float64, stride int) {
		switch kind {
		case geom.TypePoint:
			dst = appendOrdinates(dst, ordinates, hasZ)
		case geom.TypeLineString:
			dst = appendPositions(dst, ordinates, stride, hasZ, false)
		default:
			backwards := false
			if w.wind {
				area := twiceArea(ordinates, stride)
				backwards = shell && area < 0 || !shell && area > 0
			}
			dst = append(closeArray(appendPositions(append(dst, '['), ordinates, stride, hasZ, backwards)), ',')
			shell = false
		}
	})
	return closeArray(dst)
}

// twiceArea is positive for a ring that runs anticlockwise.
func twiceArea(ring []float64, stride int) float64 {
	sum := 0.0
	for i := stride; i+stride < len(ring); i += stride {
		sum += (ring[i]-ring[0])*(ring[i+stride+1]-ring[1]) - (ring[i+stride]-ring[0])*(ring[i+1]-ring[1])
	}
	return sum
}

// closeArray ends an array whose items each have a comma after them.
func closeArray(dst []byte) []byte {
	if last := len(dst) - 1; dst[last] == ',' {
		dst = dst[:last]
	}
	return append(dst, ']')
}

func appendPositions(dst []byte, ordinates []float64, stride int, hasZ, backwards bool) []byte {
	for i := 0; i < len(ordinates); i += stride {
		at := i
		if backwards {
			at = len(ordinates) - stride - i
		}
		dst = append(appendOrdinates(append(dst, '['), ordinates[at:], hasZ), ']', ',')
	}
	return dst
}

func appendOrdinates(dst []byte, vertex []float64, hasZ bool) []byte {
	dst = appendNumber(append(appendNumber(dst, vertex[0]), ','), vertex[1])
	if hasZ {
		dst = appendNumber(append(dst, ','), vertex[2])
	}
	return dst
}

func appendNumber(dst []byte, value float64) []byte {
	switch size := math.Abs(value); {
	case size < 1e21 && size == math.Trunc(size):
		return append(geom.AppendDigits(dst, value), ".0"...)
	case 1e-7 <= size && size < 1e21:
		return geom.AppendDigits(dst, value)
	case size <= math.MaxFloat64:
		return strconv.AppendFloat(dst, value, 'e', -1, 64)
	}
	return append(dst, "null"...)
}
