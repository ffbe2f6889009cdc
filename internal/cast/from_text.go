package cast

import (
	"strconv"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/decimal"
	"github.com/gander-geo/gander/internal/table"
)

func fromText(from, to table.Type, dayFirst bool) Func {
	switch to.Kind {
	case table.Bool:
		return eachText(to, ParseBool)
	case table.Date:
		return eachText(to, func(s string) (int32, bool) { return parseDate(s, dayFirst) })
	case table.Time:
		return eachText(to, ParseTime)
	case table.Timestamp, table.TimestampTZ:
		return eachText(to, func(s string) (int64, bool) {
			micros, zoned, ok := parseTimestamp(s, dayFirst)
			if ok && !zoned && to.Kind == table.TimestampTZ {
				micros = FromLocal(micros)
			}
			return micros, ok
		})
	case table.TimestampNanos:
		return chain(fromText(from, table.Timestamp.Type(), dayFirst), betweenMoments(table.Timestamp, to.Kind))
	case table.Interval:
		return eachText(to, parseInterval)
	case table.JSON:
		return eachRow(to.Kind, appendValidJSON)
	case table.Blob:
		return eachRow(to.Kind, appendUnescaped)
	case table.Geometry:
		return eachRow(to.Kind, func(dst []byte, c *table.Column, row int) ([]byte, bool) {
			dst, err := geom.ParseWKT(dst, c.Text(row))
			return dst, err == nil
		})
	case table.List, table.Struct:
		return splitNested(table.Text.Type(), to, dayFirst)
	case table.Null:
		return loseAll(to)
	default:
		return textToNumber(from, to)
	}
}

func textToNumber(from, to table.Type) Func {
	var read Func
	switch hub := hubOf(to); hub.Kind {
	case table.Int64:
		read = eachNumber(hub, ParseInt)
	case table.Float64:
		read = eachNumber(hub, ParseFloat)
	default:
		read = eachText(hub, func(s string) (table.Wide, bool) { return ParseDecimal(s, hub) })
	}
	if from.DecimalComma {
		read = chain(eachRow(table.Text, func(dst []byte, c *table.Column, row int) ([]byte, bool) {
			return appendPointed(dst, c.Text(row)), true
		}), read)
	}
	return chain(read, fromHub(to))
}

// eachNumber is eachText with a shortcut for short numbers.
func eachNumber[T int64 | float64](to table.Type, parse func(string) (T, bool)) Func {
	return func(c *table.Column) (out *table.Column, lost table.Mask) {
		values := make([]T, c.Len)
		for row := range values {
			switch digits, places, ok := decimal.Short(c.Data, c.Offsets[row], c.Offsets[row+1]); {
			case ok && to.Kind == table.Float64:
				values[row] = T(decimal.Value(digits, places))
			case ok && places == 0:
				values[row] = T(digits)
			default:
				if values[row], ok = parse(c.Text(row)); !ok && !c.IsNull(row) {
					lost.Add(row)
				}
			}
		}
		return table.FromValues(to, values, c.Nulls.Union(lost)), lost
	}
}

// appendUnescaped reads a blob as appendBlob writes it.
func appendUnescaped(dst []byte, c *table.Column, row int) ([]byte, bool) {
	for s := c.Text(row); s != ""; {
		switch {
		case s[0] < 0x80 && s[0] != '\\':
			dst, s = append(dst, s[0]), s[1:]
		case len(s) >= 4 && s[:2] == `\x`:
			b, err := strconv.ParseUint(s[2:4], 16, 8)
			if err != nil {
				return nil, false
			}
			dst, s = append(dst, byte(b)), s[4:]
		default:
			return nil, false
		}
	}
	return dst, true
}

func blobToGeometry() Func {
	return eachRow(table.Geometry, func(dst []byte, c *table.Column, row int) ([]byte, bool) {
		dst, err := geom.Normalize(dst, c.Bytes(row))
		return dst, err == nil
	})
}
