package postgres

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/gander-geo/gander/internal/cast"
	"github.com/gander-geo/gander/internal/table"
)

// storedAs is the type that values take on their way to the server. The active geometry has rules of its own.
func storedAs(t table.Type) table.Type {
	switch t.Kind {
	case table.Null:
		return table.Text.Type()
	case table.Int8, table.Uint8:
		return table.Int16.Type()
	case table.Uint16:
		return table.Int32.Type()
	case table.Uint32:
		return table.Int64.Type()
	case table.Uint64:
		return table.DecimalOf(20, 0)
	case table.Int128:
		return table.DecimalOf(cast.MaxPrecision, 0)
	case table.TimestampNanos:
		return table.Timestamp.Type()
	case table.List:
		if !isJSON(t) {
			return table.ListOf(storedAs(t.Item()))
		}
	}
	return t
}

// isJSON reports whether values of a type are too nested for an array.
func isJSON(t table.Type) bool {
	return t.Kind == table.Struct || t.Kind == table.List && (t.Item().Kind == table.List || t.Item().Kind == table.Struct)
}

// serverType gives the name of a kind, and the number that an array states for items of it.
func serverType(kind table.Kind) (name string, oid uint32) {
	switch kind {
	case table.Bool:
		return "boolean", 16
	case table.Int16:
		return "smallint", 21
	case table.Int32:
		return "integer", 23
	case table.Int64:
		return "bigint", 20
	case table.Float32:
		return "real", 700
	case table.Float64:
		return "double precision", 701
	case table.Decimal:
		return "numeric", 1700
	case table.Date:
		return "date", 1082
	case table.Time:
		return "time without time zone", 1083
	case table.Timestamp:
		return "timestamp without time zone", 1114
	case table.TimestampTZ:
		return "timestamp with time zone", 1184
	case table.Interval:
		return "interval", 1186
	case table.Text:
		return "text", 25
	case table.Blob, table.Geometry:
		return "bytea", 17
	}
	return "json", 114
}

// typeSQL spells a type from storedAs as the server does.
func typeSQL(t table.Type) string {
	switch name, _ := serverType(t.Kind); {
	case t.Kind == table.List && !isJSON(t):
		return typeSQL(t.Item()) + "[]"
	case t.Kind == table.Decimal:
		return fmt.Sprintf("%s(%d,%d)", name, t.Precision, t.Scale)
	default:
		return name
	}
}

var (
	errNUL  = errors.New("PostgreSQL text cannot hold the character NUL")
	errDate = errors.New("PostgreSQL cannot hold a date before 4713 BC")
)

// earliestDay is 24 November 4714 BC, where the server's calendar starts.
const earliestDay = -2_440_588

// appendValue writes a value of a type from storedAs, behind its size.
func appendValue(dst []byte, c *table.Column, row int) (_ []byte, err error) {
	order := binary.BigEndian
	if c.IsNull(row) {
		return order.AppendUint32(dst, math.MaxUint32), nil
	}
	start := len(dst) + 4
	dst = append(dst, 0, 0, 0, 0)
	switch c.Type.Kind {
	case table.Bool:
		dst = append(dst, c.Data[row])
	case table.Int16:
		dst = order.AppendUint16(dst, binary.NativeEndian.Uint16(c.Data[2*row:]))
	case table.Int32, table.Float32:
		dst = order.AppendUint32(dst, binary.NativeEndian.Uint32(c.Data[4*row:]))
	case table.Int64, table.Float64, table.Time:
		dst = order.AppendUint64(dst, binary.NativeEndian.Uint64(c.Data[8*row:]))
	case table.Date:
		days := table.Values[int32](c)[row]
		if dst = order.AppendUint32(dst, uint32(days-epochDays)); days < earliestDay {
			err = errDate
		}
	case table.Timestamp, table.TimestampTZ:
		micros := table.Values[int64](c)[row]
		if dst = order.AppendUint64(dst, uint64(micros-epochMicros)); micros < earliestDay*table.MicrosPerDay {
			err = errDate
		}
	case table.Interval:
		span := table.Values[table.Span](c)[row]
		dst = order.AppendUint32(order.AppendUint32(order.AppendUint64(dst, uint64(span.Micros)), uint32(span.Days)), uint32(span.Months))
	case table.Decimal:
		dst = appendNumeric(dst, table.Values[table.Wide](c)[row], int(c.Type.Scale))
	case table.Text, table.JSON:
		if dst = append(dst, c.Bytes(row)...); bytes.IndexByte(dst[start:], 0) >= 0 {
			err = errNUL
		}
	case table.Blob, table.Geometry:
		dst = append(dst, c.Bytes(row)...)
	default:
		dst, err = appendNested(dst, c, row)
	}
	order.PutUint32(dst[start-4:], uint32(len(dst)-start))
	return dst, err
}

func appendNested(dst []byte, c *table.Column, row int) (_ []byte, err error) {
	if isJSON(c.Type) {
		return cast.AppendJSON(dst, c, row), nil
	}
	const dimensions, flags, lowerBound = 1, 0, 1
	_, oid := serverType(c.Type.Item().Kind)
	from, to := c.Offsets[row], c.Offsets[row+1]
	for _, word := range [...]uint32{dimensions, flags, oid, uint32(to - from), lowerBound} {
		dst = binary.BigEndian.AppendUint32(dst, word)
	}
	for item := from; item < to && err == nil; item++ {
		dst, err = appendValue(dst, c.Children[0], item)
	}
	return dst, err
}

// appendNumeric writes the number of digits, the power of the first, the sign
// and the scale, and then the digits, in base 10000 and aligned on the point.
func appendNumeric(dst []byte, value table.Wide, scale int) []byte {
	var room [cast.MaxPrecision + 4]byte
	text, negative := bytes.CutPrefix(cast.AppendDecimal(room[:0], value, scale), []byte("-"))
	whole := len(text)
	if scale > 0 {
		whole -= scale + 1
	}
	before, after, sign := (whole+3)/4, (scale+3)/4, 0
	if negative {
		sign = 0x4000
	}
	for _, word := range [...]int{before + after, before - 1, sign, scale} {
		dst = binary.BigEndian.AppendUint16(dst, uint16(word))
	}
	for group := -before; group < after; group++ {
		digit := uint16(0)
		for place := whole + 4*group; place < whole+4*group+4; place++ {
			at := place
			if digit *= 10; group >= 0 {
				at++ // past the point
			}
			if 0 <= at && at < len(text) {
				digit += uint16(text[at] - '0')
			}
		}
		dst = binary.BigEndian.AppendUint16(dst, digit)
	}
	return dst
}

// appendGeometry writes EWKB. PostGIS also reads ISO's numbers for Z and M in it.
func appendGeometry(dst []byte, c *table.Column, row, srid int) []byte {
	g := c.Geometry(row)
	if g.IsNull() {
		return binary.BigEndian.AppendUint32(dst, math.MaxUint32)
	}
	dst = append(binary.BigEndian.AppendUint32(dst, uint32(len(g)+4)), g[0])
	dst = binary.LittleEndian.AppendUint32(dst, binary.LittleEndian.Uint32(g[1:])|sridFlag)
	return append(binary.LittleEndian.AppendUint32(dst, uint32(srid)), g[5:]...)
}
