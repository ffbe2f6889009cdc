package cast

import (
	"bytes"
	"encoding/hex"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/internal/table"
)

func toText(c *table.Column) *table.Column { return written(c, table.Text, AppendText) }

// PlainText converts a column to text, with no zeros at the end of a number's
// fraction: 1.0 is "1".
func PlainText(c *table.Column) *table.Column {
	if kind := c.Type.Kind; !kind.IsFloat() && c.Type.Scale == 0 {
		return toText(c)
	}
	return written(c, table.Text, func(dst []byte, c *table.Column, row int) []byte {
		start := len(dst)
		if dst = AppendText(dst, c, row); bytes.IndexByte(dst[start:], 'e') >= 0 {
			return dst
		}
		return bytes.TrimSuffix(bytes.TrimRight(dst, "0"), []byte("."))
	})
}

func written(c *table.Column, to table.Kind, write func([]byte, *table.Column, int) []byte) *table.Column {
	if c.Type.Kind == table.Text || c.Type.Kind == table.JSON {
		out, _ := relabel(to.Type())(c)
		return out
	}
	out := table.NewColumn(to.Type(), c.Len).Reserve(2 * c.Size())
	for row := range c.Len {
		if !c.IsNull(row) {
			out.Data = write(out.Data, c, row)
		}
		out.EndBytes()
	}
	out.Nulls = c.Nulls
	return out
}

// AppendText writes a value as a cast to VARCHAR does; nothing if it is NULL.
func AppendText(dst []byte, c *table.Column, row int) []byte {
	if c.IsNull(row) {
		return dst
	}
	switch c.Type.Kind {
	case table.Text, table.JSON:
		return append(dst, c.Bytes(row)...)
	case table.Bool:
		return strconv.AppendBool(dst, table.Values[bool](c)[row])
	case table.Date:
		return AppendDate(dst, table.Values[int32](c)[row])
	case table.Time:
		return AppendTime(dst, table.Values[int64](c)[row])
	case table.Timestamp:
		return AppendTimestamp(dst, table.Values[int64](c)[row])
	case table.TimestampTZ:
		return appendInstant(dst, table.Values[int64](c)[row])
	case table.TimestampNanos:
		return appendNanos(dst, table.Values[int64](c)[row], ' ')
	case table.Interval:
		return appendInterval(dst, table.Values[table.Span](c)[row])
	case table.Blob:
		return appendBlob(dst, c.Bytes(row))
	case table.Geometry:
		return geom.AppendWKT(dst, c.Geometry(row))
	case table.List:
		return appendList(dst, c, row, ", ", appendItem)
	case table.Struct:
		return appendStruct(dst, c, row)
	default:
		return appendNumber(dst, c, row)
	}
}

func appendNumber(dst []byte, c *table.Column, row int) []byte {
	var n int64
	switch c.Type.Kind {
	case table.Float64:
		return AppendFloat(dst, table.Values[float64](c)[row])
	case table.Float32:
		return appendFloat(dst, float64(table.Values[float32](c)[row]), 32)
	case table.Int128, table.Decimal:
		return AppendDecimal(dst, table.Values[table.Wide](c)[row], int(c.Type.Scale))
	case table.Uint64:
		return strconv.AppendUint(dst, table.Values[uint64](c)[row], 10)
	case table.Int8:
		n = int64(table.Values[int8](c)[row])
	case table.Int16:
		n = int64(table.Values[int16](c)[row])
	case table.Int32:
		n = int64(table.Values[int32](c)[row])
	case table.Uint8:
		n = int64(table.Values[uint8](c)[row])
	case table.Uint16:
		n = int64(table.Values[uint16](c)[row])
	case table.Uint32:
		n = int64(table.Values[uint32](c)[row])
	default:
		n = table.Values[int64](c)[row]
	}
	return strconv.AppendInt(dst, n, 10)
}

// AppendFloat writes the shortest digits that read back as v: 1.0, 0.25,
// 1e+16, 1e-05, nan, -inf.
func AppendFloat(dst []byte, v float64) []byte { return appendFloat(dst, v, 64) }

func appendFloat(dst []byte, v float64, bits int) []byte {
	least := 1e-4
	if bits == 32 {
		least = float64(float32(least))
	}
	switch size := math.Abs(v); {
	case math.IsNaN(v):
		return append(dst, "nan"...)
	case math.IsInf(v, 1):
		return append(dst, "inf"...)
	case math.IsInf(v, -1):
		return append(dst, "-inf"...)
	case size >= 1e16 || size < least && size != 0:
		return strconv.AppendFloat(dst, v, 'e', -1, bits)
	case v == math.Trunc(v):
		return append(strconv.AppendFloat(dst, v, 'f', -1, bits), ".0"...)
	}
	return strconv.AppendFloat(dst, v, 'f', -1, bits)
}

// AppendUUID writes 16 bytes as the usual five groups of hex digits.
func AppendUUID(dst, id []byte) []byte {
	dst = hex.AppendEncode(dst, id[:4])
	for _, group := range [...][]byte{id[4:6], id[6:8], id[8:10], id[10:16]} {
		dst = hex.AppendEncode(append(dst, '-'), group)
	}
	return dst
}

func appendBlob(dst, blob []byte) []byte {
	const digits = "0123456789ABCDEF"
	for _, b := range blob {
		if b < ' ' || b > '~' || b == '\\' || b == '\'' || b == '"' {
			dst = append(dst, '\\', 'x', digits[b>>4], digits[b&15])
		} else {
			dst = append(dst, b)
		}
	}
	return dst
}

func appendList(dst []byte, c *table.Column, row int, separator string, write func([]byte, *table.Column, int) []byte) []byte {
	dst = append(dst, '[')
	for item := c.Offsets[row]; item < c.Offsets[row+1]; item++ {
		if item > c.Offsets[row] {
			dst = append(dst, separator...)
		}
		dst = write(dst, c.Children[0], item)
	}
	return append(dst, ']')
}

func appendStruct(dst []byte, c *table.Column, row int) []byte {
	dst = append(dst, '{')
	for i, member := range c.Children {
		if i > 0 {
			dst = append(dst, ", "...)
		}
		dst = quoteFrom(append(dst, c.Type.Fields[i].Name...), len(dst))
		dst = appendItem(append(dst, ": "...), member, row)
	}
	return append(dst, '}')
}

// appendItem writes a value inside a list or struct, quoted if it could be misread.
func appendItem(dst []byte, c *table.Column, row int) []byte {
	if c.IsNull(row) {
		return append(dst, "NULL"...)
	}
	start := len(dst)
	dst = AppendText(dst, c, row)
	if kind := c.Type.Kind; kind == table.List || kind == table.Struct || kind == table.JSON {
		return dst
	}
	if s := View(dst[start:]); s == "" || trim(s) != s || strings.EqualFold(s, "null") || strings.ContainsAny(s, `"'(),:=[]{}`) {
		return quoteFrom(dst, start)
	}
	return dst
}

// quoteFrom puts dst[start:] in single quotes.
func quoteFrom(dst []byte, start int) []byte {
	end := len(dst)
	dst = append(dst, '\'')
	for _, b := range dst[start:end] {
		if b == '\'' || b == '\\' {
			dst = append(dst, '\\')
		}
		dst = append(dst, b)
	}
	return slices.Delete(append(dst, '\''), start, end)
}

// Spell converts a column to text for a format that lacks its type: lists and
// structs as JSON, and times in ISO form.
func Spell(c *table.Column) *table.Column {
	appendValue := AppendISO
	if c.Type.Kind == table.List || c.Type.Kind == table.Struct {
		appendValue = AppendJSON
	}
	out := table.NewColumn(table.Text.Type(), c.Len)
	for row := range c.Len {
		if c.IsNull(row) || c.Type.Kind == table.Null {
			out.AppendNull()
		} else {
			out.Data = appendValue(out.Data, c, row)
			out.EndBytes()
		}
	}
	return out
}
