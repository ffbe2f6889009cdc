package cast

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/gander-geo/gander/internal/table"
)

func isNumeric(k table.Kind) bool { return k == table.Bool || k.IsNumber() }

// hubOf is the widest type of t's family. Numbers convert by way of these:
// BIGINT, DOUBLE, and the 128-bit HUGEINT and DECIMAL.
func hubOf(t table.Type) table.Type {
	switch {
	case t.Kind == table.Decimal:
		return t
	case t.Kind == table.Int128 || t.Kind == table.Uint64:
		return table.Int128.Type()
	case t.Kind.IsFloat():
		return table.Float64.Type()
	}
	return table.Int64.Type()
}

func betweenNumbers(from, to table.Type) Func {
	if to.Kind == table.Bool {
		nonZero := eachValue(to, func(v float64) (bool, bool) { return v != 0, true })
		return chain(betweenNumbers(from, table.Float64.Type()), nonZero)
	}
	return chain(chain(toHub(from), betweenHubs(hubOf(from), hubOf(to))), fromHub(to))
}

func toHub(from table.Type) Func {
	hub := hubOf(from)
	switch from.Kind {
	case table.Bool, table.Uint8:
		return widen[uint8, int64](hub)
	case table.Uint16:
		return widen[uint16, int64](hub)
	case table.Uint32:
		return widen[uint32, int64](hub)
	case table.Int8:
		return widen[int8, int64](hub)
	case table.Int16:
		return widen[int16, int64](hub)
	case table.Int32:
		return widen[int32, int64](hub)
	case table.Float32:
		return widen[float32, float64](hub)
	case table.Uint64:
		return eachValue(hub, func(v uint64) (table.Wide, bool) { return decimal128.FromU64(v), true })
	default:
		return relabel(hub)
	}
}

func fromHub(to table.Type) Func {
	switch to.Kind {
	case table.Uint8:
		return narrow[uint8](to)
	case table.Uint16:
		return narrow[uint16](to)
	case table.Uint32:
		return narrow[uint32](to)
	case table.Int8:
		return narrow[int8](to)
	case table.Int16:
		return narrow[int16](to)
	case table.Int32:
		return narrow[int32](to)
	case table.Float32:
		return eachValue(to, func(v float64) (float32, bool) {
			return float32(v), math.IsInf(v, 0) || !math.IsInf(float64(float32(v)), 0)
		})
	case table.Uint64:
		return eachValue(to, func(v table.Wide) (uint64, bool) { return v.LowBits(), v.HighBits() == 0 })
	default:
		return relabel(to)
	}
}

func betweenHubs(from, to table.Type) Func {
	scale := int(from.Scale)
	switch {
	case from.Equal(to):
		return relabel(to)
	case from.Kind == table.Int64 && to.Kind == table.Float64:
		return widen[int64, float64](to)
	case from.Kind == table.Int64:
		return eachValue(to, func(v int64) (table.Wide, bool) { return Rescale(decimal128.FromI64(v), 0, to) })
	case from.Kind == table.Float64 && to.Kind == table.Int64:
		return eachValue(to, func(v float64) (int64, bool) {
			return int64(math.RoundToEven(v)), -0x1p63 <= v && v < 0x1p63
		})
	case from.Kind == table.Float64:
		return eachValue(to, func(v float64) (table.Wide, bool) { return floatToWide(v, to) })
	case to.Kind == table.Float64:
		return eachValue(to, func(v table.Wide) (float64, bool) { return DecimalToFloat(v, scale), true })
	case to.Kind == table.Int64:
		return eachValue(to, func(v table.Wide) (int64, bool) {
			whole, _ := Rescale(v, scale, table.Int128.Type())
			return wideToInt(whole)
		})
	}
	return eachValue(to, func(v table.Wide) (table.Wide, bool) { return Rescale(v, scale, to) })
}

type smallInteger interface {
	int8 | int16 | int32 | uint8 | uint16 | uint32
}

func widen[F smallInteger | int64 | float32, T int64 | float64](to table.Type) Func {
	return always(func(c *table.Column) *table.Column {
		values := make([]T, c.Len)
		for row, value := range table.Values[F](c) {
			values[row] = T(value)
		}
		return table.FromValues(to, values, c.Nulls)
	})
}

func narrow[T smallInteger](to table.Type) Func {
	return eachValue(to, func(v int64) (T, bool) { return T(v), int64(T(v)) == v })
}
