package arrowconv

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/decimal256"

	"github.com/gander-geo/gander/internal/table"
)

// fixedValues gives the Data of a column of fixed width.
func fixedValues(t table.Type, from arrow.Array, nulls table.Mask) ([]byte, error) {
	n := from.Len()
	switch a := from.(type) {
	case *array.Boolean:
		values := make([]bool, n)
		for i := range values {
			values[i] = a.Value(i)
		}
		return table.View[byte](values), nil
	case *array.Float16:
		return table.View[byte](mapped(buffer[uint16](a, n), HalfToFloat)), nil
	case *array.Date64:
		const millisPerDay = table.MicrosPerDay / 1000
		return table.View[byte](mapped(buffer[int64](a, n), func(ms int64) int32 { return int32(ms/millisPerDay + ms%millisPerDay>>63) })), nil
	case *array.Decimal32, *array.Decimal64, *array.Decimal128, *array.Decimal256:
		return decimals(t, a), nil
	case *array.MonthInterval, *array.DayTimeInterval, *array.MonthDayNanoInterval:
		return table.View[byte](spans(a)), nil
	}
	if timed, ok := from.DataType().(arrow.TemporalWithUnit); ok && t.Kind != table.TimestampNanos {
		micros, err := microsOf(from, timed.TimeUnit(), nulls)
		if t.Kind == table.Interval {
			return table.View[byte](mapped(micros, func(n int64) table.Span { return table.Span{Micros: n} })), err
		}
		return table.View[byte](micros), err
	}
	width := t.Kind.Width()
	if fixed, ok := from.DataType().(arrow.FixedWidthDataType); !ok || fixed.Bytes() != width {
		return nil, errType(t, from)
	}
	return from.Data().Buffers()[1].Bytes()[from.Data().Offset()*width:][:n*width], nil
}

func microsOf(a arrow.Array, unit arrow.TimeUnit, nulls table.Mask) ([]int64, error) {
	var values []int64
	switch {
	case a.DataType().ID() == arrow.TIME32:
		values = mapped(buffer[int32](a, a.Len()), func(n int32) int64 { return int64(n) })
	case unit == arrow.Microsecond:
		return buffer[int64](a, a.Len()), nil
	default:
		values = slices.Clone(buffer[int64](a, a.Len()))
	}
	for row := range nulls.Rows {
		values[row] = 0
	}
	return values, ToMicros(values, unit.Multiplier())
}

func spans(from arrow.Array) []table.Span {
	switch a := from.(type) {
	case *array.MonthInterval:
		return mapped(buffer[int32](a, a.Len()), func(months int32) table.Span { return table.Span{Months: months} })
	case *array.DayTimeInterval:
		return mapped(a.DayTimeIntervalValues(), func(v arrow.DayTimeInterval) table.Span {
			return table.Span{Days: v.Days, Micros: int64(v.Milliseconds) * 1000}
		})
	}
	return mapped(buffer[arrow.MonthDayNanoInterval](from, from.Len()), func(v arrow.MonthDayNanoInterval) table.Span {
		return table.Span{Months: v.Months, Days: v.Days, Micros: v.Nanoseconds / 1000}
	})
}

func decimals(t table.Type, from arrow.Array) []byte {
	n, scale := from.Len(), from.DataType().(arrow.DecimalType).GetScale()
	var wide []table.Wide
	switch a := from.(type) {
	case *array.Decimal32:
		wide = mapped(buffer[int32](a, n), func(v int32) table.Wide { return decimal128.FromI64(int64(v)) })
	case *array.Decimal64:
		wide = mapped(buffer[int64](a, n), decimal128.FromI64)
	case *array.Decimal256:
		if t.Kind == table.Float64 {
			return table.View[byte](mapped(a.Values(), func(v decimal256.Num) float64 { return v.ToFloat64(scale) }))
		}
		wide = mapped(a.Values(), func(v decimal256.Num) table.Wide { return decimal128.New(int64(v.Array()[1]), v.LowBits()) })
	default:
		wide = buffer[table.Wide](a, n)
	}
	if t.Kind == table.Float64 {
		return table.View[byte](mapped(wide, func(v table.Wide) float64 { return v.ToFloat64(scale) }))
	}
	return table.View[byte](wide)
}
