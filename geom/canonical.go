package geom

import (
	"bytes"
	"cmp"
	"math"
	"slices"
)

// AppendCanonical appends a form of g that has the same bytes for any geometry
// that differs only in where rings start, in direction, or in the order of
// parts and holes. A closed line counts as a ring.
func AppendCanonical(dst []byte, g WKB) []byte {
	if g.IsNull() {
		return dst
	}
	kind := g.Type()
	if kind == TypePoint && g.IsEmpty() {
		return AppendEmpty(dst, kind, g.Layout())
	}
	dst = AppendHeader(dst, kind, g.Layout(), g.countAt(headerSize))
	var few [16]span
	pieces := few[:0]
	if !kind.IsSingle() {
		for member := range g.Members {
			from := len(dst)
			dst = AppendCanonical(dst, member)
			pieces = append(pieces, span{from, len(dst)})
		}
		return sortSpans(dst, pieces)
	}
	g.EachRun(func(ordinates []float64, stride int) {
		from := len(dst)
		if kind == TypePolygon {
			dst = AppendCount(dst, len(ordinates)/stride)
		}
		dst = appendCanonicalRun(dst, ordinates, stride)
		pieces = append(pieces, span{from, len(dst)})
	})
	return sortSpans(dst, pieces[min(1, len(pieces)):])
}

type span struct{ from, to int }

// sortSpans sorts consecutive spans of dst by their bytes.
func sortSpans(dst []byte, spans []span) []byte {
	if len(spans) < 2 {
		return dst
	}
	start, end := spans[0].from, len(dst)
	slices.SortFunc(spans, func(a, b span) int { return bytes.Compare(dst[a.from:a.to], dst[b.from:b.to]) })
	for _, s := range spans {
		dst = append(dst, dst[s.from:s.to]...)
	}
	return append(dst[:start], dst[end:]...)
}

// tour reads n vertices in a circle, from any start and in either direction.
type tour struct {
	ordinates   []float64
	stride, n   int
	start, step int
}

func (t *tour) at(i int) []float64 {
	return t.ordinates[(t.start+t.step*i+2*t.n)%t.n*t.stride:][:t.stride]
}

func compareVertices(a, b []float64) int { return slices.CompareFunc(a, b, cmp.Compare) }

// startAtLeast moves the start to where the tour reads least, in linear time
// however often a vertex repeats.
func (t *tour) startAtLeast() {
	a, b, same := 0, 1, 0
	for a < t.n && b < t.n && same < t.n {
		order := compareVertices(t.at(a+same), t.at(b+same))
		if order == 0 {
			same++
			continue
		}
		if order > 0 {
			a += same + 1
		} else {
			b += same + 1
		}
		if same = 0; a == b {
			b++
		}
	}
	t.start = (t.start + t.step*min(a, b) + t.n) % t.n
}

func appendCanonicalRun(dst []byte, ordinates []float64, stride int) []byte {
	count := len(ordinates) / stride
	least := tour{ordinates, stride, count, 0, 1}
	reversed := tour{ordinates, stride, count, count - 1, -1}
	if count > 1 && compareVertices(least.at(0), reversed.at(0)) == 0 {
		least.n, reversed.n, reversed.start = count-1, count-1, 0
		least.startAtLeast()
		reversed.startAtLeast()
	}
	order := 0
	for i := 0; i < count && order == 0; i++ {
		order = compareVertices(least.at(i), reversed.at(i))
	}
	if order > 0 {
		least = reversed
	}
	for i := range count {
		for _, value := range least.at(i) {
			switch { // equal values get equal bits
			case value == 0:
				value = 0
			case math.IsNaN(value):
				value = math.NaN()
			}
			dst = AppendOrdinates(dst, value)
		}
	}
	return dst
}
