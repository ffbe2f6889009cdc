package parquet

import (
	"bytes"
	"math"

	pq "github.com/parquet-go/parquet-go/format"

	"github.com/gander-geo/gander/internal/table"
)

// longestBound keeps long text out of the footer.
const longestBound = 256

// bounds are the least and greatest of some values, as statistics hold them.
type bounds struct {
	least, most []byte
	less        func(a, b []byte) bool // nil if there are no values
	unknown     bool
}

func (b bounds) union(o bounds) bounds {
	switch {
	case b.unknown || o.less == nil && !o.unknown:
		return b
	case o.unknown || b.less == nil:
		return o
	}
	if b.less(o.least, b.least) {
		b.least = o.least
	}
	if b.less(b.most, o.most) {
		b.most = o.most
	}
	return b
}

// boundsOf measures stored values.
func boundsOf(c *table.Column, leaf *outLeaf) bounds {
	switch {
	case c.Len == 0:
		return bounds{}
	case leaf.kind == table.Text:
		return textBounds(c)
	case leaf.kind == table.Uint32:
		return boundsFrom(extremes(table.Values[uint32](c)))
	case leaf.kind == table.Uint64:
		return boundsFrom(extremes(table.Values[uint64](c)))
	case leaf.physical == pq.Int32:
		return boundsFrom(extremes(table.Values[int32](c)))
	case leaf.physical == pq.Int64:
		return boundsFrom(extremes(table.Values[int64](c)))
	case leaf.physical == pq.Float:
		return floatBounds(table.Values[float32](c), leaf.covering)
	case leaf.physical == pq.Double:
		return floatBounds(table.Values[float64](c), leaf.covering)
	}
	return bounds{unknown: true}
}

func extremes[T integer](values []T) (least, most T) {
	least, most = values[0], values[0]
	for _, value := range values {
		least, most = min(least, value), max(most, value)
	}
	return least, most
}

// floatBounds gives up at a NaN, which readers that order it last would filter
// away on the strength of the bounds. In a covering, NaN is just no place.
func floatBounds[T float32 | float64](values []T, skipNaN bool) bounds {
	least, most := T(math.Inf(1)), T(math.Inf(-1))
	for _, value := range values {
		if value >= least && value <= most {
			continue
		}
		if !math.IsNaN(float64(value)) {
			least, most = min(least, value), max(most, value)
		} else if !skipNaN {
			return bounds{unknown: true}
		}
	}
	if least > most {
		return bounds{}
	}
	// The format asks that a bound of zero cover both zeros.
	if least == 0 {
		least = T(math.Copysign(0, -1))
	}
	if most == 0 {
		most = 0
	}
	return boundsFrom(least, most)
}

func boundsFrom[T integer | float32 | float64](least, most T) bounds {
	return bounds{least: table.View[byte]([]T{least}), most: table.View[byte]([]T{most}),
		less: func(a, b []byte) bool { return table.View[T](a)[0] < table.View[T](b)[0] }}
}

func textBounds(c *table.Column) bounds {
	least, most := c.Text(0), c.Text(0)
	for i := range c.Len {
		if value := c.Text(i); value < least {
			least = value
		} else if value > most {
			most = value
		}
	}
	if max(len(least), len(most)) > longestBound {
		return bounds{unknown: true}
	}
	return bounds{least: []byte(least), most: []byte(most), less: func(a, b []byte) bool { return bytes.Compare(a, b) < 0 }}
}
