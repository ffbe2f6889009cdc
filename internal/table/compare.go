package table

import (
	"bytes"
	"cmp"
)

// Comparer orders row i of one column against row j of another.
type Comparer func(i, j int) int

// Compare orders the values of two columns of one type. Bytes compare
// bytewise, NaN comes after every number, and NULL after everything.
func Compare(a, b *Column) Comparer {
	values := compareValues(a, b)
	if a.Nulls == nil && b.Nulls == nil {
		return values
	}
	return func(i, j int) int {
		if left, right := a.IsNull(i), b.IsNull(j); left || right {
			return compareBools(left, right)
		}
		return values(i, j)
	}
}

func compareValues(a, b *Column) Comparer {
	switch a.Type.Kind {
	case Int8:
		return compareWith(a, b, cmp.Compare[int8])
	case Int16:
		return compareWith(a, b, cmp.Compare[int16])
	case Int32, Date:
		return compareWith(a, b, cmp.Compare[int32])
	case Int64, Time, Timestamp, TimestampTZ, TimestampNanos:
		return compareWith(a, b, cmp.Compare[int64])
	case Bool, Uint8:
		return compareWith(a, b, cmp.Compare[uint8])
	case Uint16:
		return compareWith(a, b, cmp.Compare[uint16])
	case Uint32:
		return compareWith(a, b, cmp.Compare[uint32])
	case Uint64:
		return compareWith(a, b, cmp.Compare[uint64])
	case Float32:
		return compareWith(a, b, compareFloats[float32])
	case Float64:
		return compareWith(a, b, compareFloats[float64])
	case Int128, Decimal:
		return compareWith(a, b, Wide.Cmp)
	case Interval:
		return compareWith(a, b, Span.Compare)
	case Text, JSON, Blob, Geometry:
		return func(i, j int) int { return bytes.Compare(a.Bytes(i), b.Bytes(j)) }
	case List:
		return compareLists(a, b)
	default:
		members := make([]Comparer, len(a.Children))
		for i := range members {
			members[i] = Compare(a.Children[i], b.Children[i])
		}
		return InTurn(members)
	}
}

// CompareKeys orders the rows of one batch against those of another, as [Sort] would.
func CompareKeys(a, b []SortKey) Comparer {
	comparers := make([]Comparer, len(a))
	for k, key := range a {
		other, values := b[k].Column, Compare(key.Column, b[k].Column)
		comparers[k] = func(i, j int) int {
			reversed := key.Descending
			if key.Column.IsNull(i) || other.IsNull(j) {
				reversed = key.NullsFirst
			}
			if reversed {
				return -values(i, j)
			}
			return values(i, j)
		}
	}
	return InTurn(comparers)
}

// InTurn orders by the first comparer, its ties by the second, and so on.
func InTurn(comparers []Comparer) Comparer {
	return func(i, j int) int {
		for _, compare := range comparers {
			if order := compare(i, j); order != 0 {
				return order
			}
		}
		return 0
	}
}

func compareWith[T Fixed](a, b *Column, compare func(x, y T) int) Comparer {
	left, right := Values[T](a), Values[T](b)
	return func(i, j int) int { return compare(left[i], right[j]) }
}

func compareLists(a, b *Column) Comparer {
	items := Compare(a.Children[0], b.Children[0])
	return func(i, j int) int {
		left, right := a.Offsets[i+1]-a.Offsets[i], b.Offsets[j+1]-b.Offsets[j]
		for k := range min(left, right) {
			if order := items(a.Offsets[i]+k, b.Offsets[j]+k); order != 0 {
				return order
			}
		}
		return cmp.Compare(left, right)
	}
}

// compareFloats orders numbers with NaN last.
func compareFloats[T float32 | float64](x, y T) int { return cmp.Compare(-y, -x) }

func compareBools(x, y bool) int {
	switch {
	case x == y:
		return 0
	case x:
		return 1
	}
	return -1
}

// MicrosPerDay is the length of a day in times and timestamps.
const MicrosPerDay = 24 * 60 * 60 * 1_000_000

// Compare orders intervals, counting a month as 30 days.
func (s Span) Compare(o Span) int {
	days := func(s Span) int64 { return int64(s.Months)*30 + int64(s.Days) + s.Micros/MicrosPerDay }
	return cmp.Or(cmp.Compare(days(s), days(o)), cmp.Compare(s.Micros%MicrosPerDay, o.Micros%MicrosPerDay))
}
