package geom

import (
	"math"
	"strconv"
)

// AppendWKT appends g as text, in the fewest digits that read back exactly.
// The NULL geometry appends nothing.
func AppendWKT(dst []byte, g WKB) []byte {
	if g.IsNull() {
		return dst
	}
	dst = append(append(dst, g.Type().String()...), ' ')
	if l := g.Layout(); l != XY {
		dst = append(append(dst, wktLayouts[l]...), ' ')
	}
	return appendWKTBody(dst, g, true)
}

// appendWKTBody appends what follows the type. The points of a multipoint have
// no brackets of their own.
func appendWKTBody(dst []byte, g WKB, bracketed bool) []byte {
	kind, start := g.Type(), len(dst)
	if bracketed {
		dst = append(dst, '(')
	}
	first := len(dst)
	if kind.IsSingle() {
		g.EachRun(func(ordinates []float64, stride int) {
			if dst = appendComma(dst, first); kind == TypePolygon {
				dst = append(appendWKTRun(append(dst, '('), ordinates, stride), ')')
			} else {
				dst = appendWKTRun(dst, ordinates, stride)
			}
		})
	}
	for member := range g.Members {
		if dst = appendComma(dst, first); kind == TypeCollection {
			dst = AppendWKT(dst, member)
		} else {
			dst = appendWKTBody(dst, member, kind != TypeMultiPoint)
		}
	}
	if len(dst) == first {
		return append(dst[:start], "EMPTY"...)
	}
	if bracketed {
		dst = append(dst, ')')
	}
	return dst
}

// appendComma separates the items of a list that starts at first.
func appendComma(dst []byte, first int) []byte {
	if len(dst) == first {
		return dst
	}
	return append(dst, ", "...)
}

func appendWKTRun(dst []byte, ordinates []float64, stride int) []byte {
	first := len(dst)
	for ; len(ordinates) > 0; ordinates = ordinates[stride:] {
		dst = appendWKTNumber(appendComma(dst, first), ordinates[0])
		for _, value := range ordinates[1:stride] {
			dst = appendWKTNumber(append(dst, ' '), value)
		}
	}
	return dst
}

func appendWKTNumber(dst []byte, value float64) []byte {
	switch size := math.Abs(value); {
	case size == 0 || 1e-4 <= size && size < 1e16:
		return AppendDigits(dst, value)
	case math.IsNaN(value):
		return append(dst, "nan"...)
	case math.IsInf(value, 1):
		return append(dst, "inf"...)
	case math.IsInf(value, -1):
		return append(dst, "-inf"...)
	}
	return strconv.AppendFloat(dst, value, 'e', -1, 64)
}
