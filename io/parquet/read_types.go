package parquet

import (
	"encoding/binary"
	"math"
	"time"

	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/decimal256"
	"github.com/parquet-go/parquet-go/deprecated"
	pq "github.com/parquet-go/parquet-go/format"

	"github.com/gander-geo/gander/internal/arrowconv"
	"github.com/gander-geo/gander/internal/cast"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
)

const int96Size, uuidSize = 12, 16

// converter turns values without NULLs from their physical type into a leaf's
// own, whose Type the caller sets. Byte arrays of either sort have Offsets. It
// is nil where the two are laid out alike.
type converter func(c *table.Column) (*table.Column, error)

// leafType says how a leaf is read. An annotation that does not suit the
// physical type, or is not known, is ignored.
func leafType(e *pq.SchemaElement) (table.Type, converter, error) {
	physical, logical := e.Type.V, logicalType(e)
	if !e.Type.Valid || physical < pq.Boolean || physical > pq.FixedLenByteArray || physical == pq.FixedLenByteArray && e.TypeLength.V <= 0 {
		return table.Type{}, nil, damaged("it has no valid type")
	}
	isInteger, isBytes := physical == pq.Int32 || physical == pq.Int64, physical >= pq.ByteArray
	if d, ok := logical.(*pq.DecimalType); ok && (isInteger || isBytes) {
		return decimalType(d, physical)
	}
	var kind table.Kind
	var conversion converter
	switch physical {
	case pq.Boolean:
		kind = table.Bool
	case pq.Int32:
		kind, conversion = int32Kind(logical)
	case pq.Int64:
		kind, conversion = int64Kind(logical)
	case pq.Int96:
		kind, conversion = table.Timestamp, mapValues(fromInt96)
	case pq.Float:
		kind = table.Float32
	case pq.Double:
		kind = table.Float64
	default:
		kind, conversion = bytesKind(e, logical)
	}
	return kind.Type(), conversion, nil
}

// logicalType gives an element's annotation in the present notation.
func logicalType(e *pq.SchemaElement) pq.LogicalTypeValue {
	if e.LogicalType.Value != nil || !e.ConvertedType.Valid {
		return e.LogicalType.Value
	}
	switch converted := e.ConvertedType.V; converted {
	case deprecated.UTF8, deprecated.Enum:
		return &pq.StringType{}
	case deprecated.Json:
		return &pq.JsonType{}
	case deprecated.Decimal:
		return &pq.DecimalType{Precision: e.Precision.V, Scale: e.Scale.V}
	case deprecated.Date:
		return &pq.DateType{}
	case deprecated.TimeMillis, deprecated.TimeMicros:
		return &pq.TimeType{}
	case deprecated.TimestampMillis:
		return &pq.TimestampType{IsAdjustedToUTC: true, Unit: pq.TimeUnit{Value: &pq.MilliSeconds{}}}
	case deprecated.TimestampMicros:
		return &pq.TimestampType{IsAdjustedToUTC: true, Unit: pq.TimeUnit{Value: &pq.MicroSeconds{}}}
	default:
		if i := int(converted - deprecated.Uint8); i >= 0 && i < len(convertedIntegers()) {
			return integerType(convertedIntegers()[i])
		}
		return nil
	}
}

func integerType(kind table.Kind) *pq.IntType {
	return &pq.IntType{BitWidth: int8(8 * kind.Width()), IsSigned: kind < table.Uint8}
}

func int32Kind(logical pq.LogicalTypeValue) (table.Kind, converter) {
	switch t := logical.(type) {
	case *pq.DateType:
		return table.Date, nil
	case *pq.TimeType:
		return table.Time, mapValues(func(millis int32) int64 { return int64(millis) * 1000 })
	case *pq.IntType:
		switch *t {
		case *integerType(table.Int8):
			return table.Int8, narrow[int8]
		case *integerType(table.Int16):
			return table.Int16, narrow[int16]
		case *integerType(table.Uint8):
			return table.Uint8, narrow[uint8]
		case *integerType(table.Uint16):
			return table.Uint16, narrow[uint16]
		case *integerType(table.Uint32):
			return table.Uint32, nil
		}
	}
	return table.Int32, nil
}

func narrow[T integer](c *table.Column) (*table.Column, error) {
	return convert[int32, T](c, table.Null), nil
}

func int64Kind(logical pq.LogicalTypeValue) (table.Kind, converter) {
	switch t := logical.(type) {
	case *pq.IntType:
		if !t.IsSigned {
			return table.Uint64, nil
		}
	case *pq.TimeType:
		return table.Time, toMicros(t.Unit)
	case *pq.TimestampType:
		if t.IsAdjustedToUTC {
			return table.TimestampTZ, toMicros(t.Unit)
		}
		if _, nanos := t.Unit.Value.(*pq.NanoSeconds); nanos {
			return table.TimestampNanos, nil
		}
		return table.Timestamp, toMicros(t.Unit)
	}
	return table.Int64, nil
}

func toMicros(unit pq.TimeUnit) converter {
	if unit.Value == nil || unit.Value.Duration() == time.Microsecond {
		return nil
	}
	return func(c *table.Column) (*table.Column, error) {
		return c, arrowconv.ToMicros(table.Values[int64](c), unit.Value.Duration())
	}
}

func bytesKind(e *pq.SchemaElement, logical pq.LogicalTypeValue) (table.Kind, converter) {
	hasSize := func(size int32) bool { return e.Type.V == pq.FixedLenByteArray && e.TypeLength.V == size }
	switch logical.(type) {
	case *pq.StringType, *pq.EnumType:
		return table.Text, checkText
	case *pq.JsonType:
		return table.JSON, checkText
	case *pq.UUIDType:
		if hasSize(uuidSize) {
			return table.Text, fromUUID
		}
	case *pq.Float16Type:
		if hasSize(2) {
			return table.Float32, mapValues(arrowconv.HalfToFloat)
		}
	}
	if e.ConvertedType.Valid && e.ConvertedType.V == deprecated.Interval && hasSize(intervalSize) {
		return table.Interval, mapValues(func(parts [3]int32) table.Span {
			return table.Span{Months: parts[0], Days: parts[1], Micros: int64(uint32(parts[2])) * 1000}
		})
	}
	return table.Blob, nil
}

// mapValues converts values of fixed width one by one.
func mapValues[From any, To table.Fixed](change func(From) To) converter {
	return func(c *table.Column) (*table.Column, error) {
		out := make([]To, c.Len)
		for i, value := range table.View[From](c.Data)[:c.Len] {
			out[i] = change(value)
		}
		return table.FromValues(table.Type{}, out, nil), nil
	}
}

// fromInt96 reads nanoseconds of the day, and then a Julian day.
func fromInt96(value [int96Size]byte) int64 {
	const julian1970 = 2440588
	nanos, day := int64(binary.LittleEndian.Uint64(value[:])), int32(binary.LittleEndian.Uint32(value[8:]))
	return (int64(day)-julian1970)*table.MicrosPerDay + nanos/1000
}

func fromUUID(c *table.Column) (*table.Column, error) {
	out := table.NewColumn(table.Text.Type(), c.Len)
	for i := range c.Len {
		out.Data = cast.AppendUUID(out.Data, c.Bytes(i))
		out.EndBytes()
	}
	return out, nil
}

func checkText(c *table.Column) (*table.Column, error) { return c, arrowconv.CheckText(c) }

// decimalType is DOUBLE for more digits than a DECIMAL has.
func decimalType(d *pq.DecimalType, physical pq.Type) (table.Type, converter, error) {
	if d.Precision < 1 || d.Scale < 0 || d.Scale > d.Precision {
		return table.Type{}, nil, damaged("DECIMAL(%d,%d) is no type", d.Precision, d.Scale)
	}
	t := table.DecimalOf(int(min(d.Precision, wideDigits)), int(d.Scale))
	switch {
	case physical == pq.Int32 && d.Precision <= wideDigits:
		return t, mapValues(func(n int32) table.Wide { return decimal128.FromI64(int64(n)) }), nil
	case physical == pq.Int64 && d.Precision <= wideDigits:
		return t, mapValues(decimal128.FromI64), nil
	case physical < pq.ByteArray || d.Precision > decimal256.MaxPrecision:
		return table.Type{}, nil, diag.Errorf("DECIMAL(%d,%d) has more digits than gander reads", d.Precision, d.Scale)
	case d.Precision > wideDigits:
		return table.Float64.Type(), fromBigEndian(4, func(w [4]uint64) float64 {
			return decimal256.New(w[3], w[2], w[1], w[0]).ToFloat64(d.Scale)
		}), nil
	}
	return t, fromBigEndian(2, func(w [4]uint64) table.Wide { return decimal128.New(int64(w[1]), w[0]) }), nil
}

// fromBigEndian converts signed integers that fit in some words, given least first.
func fromBigEndian[T table.Fixed](words int, change func([4]uint64) T) converter {
	return func(c *table.Column) (*table.Column, error) {
		out := make([]T, c.Len)
		for i := range out {
			value, sign := c.Bytes(i), uint64(0)
			if len(value) > 0 && value[0] >= 0x80 {
				sign = math.MaxUint64
			}
			number := [4]uint64{sign, sign, sign, sign}
			digits := table.View[byte](number[:words])
			for at, b := range value {
				if place := len(value) - 1 - at; place < len(digits) {
					digits[place] = b
				} else if b != byte(sign) {
					return nil, damaged("a decimal has more digits than its type")
				}
			}
			out[i] = change(number)
		}
		return table.FromValues(table.Type{}, out, nil), nil
	}
}
