package gpkg

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/gander-geo/gander/internal/arrowconv"
	"github.com/gander-geo/gander/internal/cast"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/gpkg/internal/sqlite"
)

// decode makes a batch of rows whose cells are the feature id and then the given fields.
func (s *source) decode(rows *sqlite.Rows, fields []int) (*table.Batch, error) {
	schema := s.info.Schema.Fields
	b := table.NewBatch(rows.Len(), make([]*table.Column, len(schema))...)
	for i, field := range fields {
		var misfit int
		if b.Columns[field], misfit = decodeColumn(rows, i, schema[field].Type.Kind); misfit >= 0 {
			where := fmt.Sprintf("%s %s", schema[0].Name, appendCell(nil, rows, *rows.At(misfit, 0)))
			return nil, misfitError(where, schema[field], rows, *rows.At(misfit, i))
		}
	}
	return b, nil
}

func misfitError(where string, field table.Field, rows *sqlite.Rows, c sqlite.Cell) error {
	value := appendCell(nil, rows, c)
	if field.Type.Kind == table.Geometry {
		_, err := blobWKB(value)
		return fmt.Errorf("the geometry at %s cannot be read: %w", where, err)
	}
	holds := "VARCHAR"
	if !utf8.Valid(value) {
		holds = "BLOB"
	}
	return diag.Errorf("column %q is declared %s, but at %s it holds %.100q", field.Name, field.Type, where, value).
		Hintf("to read it as it is, give the source `types: {%q: %s}`", field.Name, holds)
}

// decodeColumn also returns the first row whose value the kind cannot hold, or -1.
func decodeColumn(rows *sqlite.Rows, at int, kind table.Kind) (*table.Column, int) {
	switch kind {
	case table.Bool:
		return decodeFixed(rows, at, kind, asBool)
	case table.Int16:
		return decodeFixed(rows, at, kind, asInteger[int16])
	case table.Int32:
		return decodeFixed(rows, at, kind, asInteger[int32])
	case table.Int64:
		return decodeFixed(rows, at, kind, asInteger[int64])
	case table.Float32:
		return decodeFixed(rows, at, kind, asFloat[float32])
	case table.Float64:
		return decodeFixed(rows, at, kind, asFloat[float64])
	case table.Date:
		return decodeFixed(rows, at, kind, asDate)
	case table.Timestamp, table.TimestampTZ:
		return decodeFixed(rows, at, kind, asTimestamp)
	default:
		return decodeBytes(rows, at, kind)
	}
}

func decodeFixed[T table.Fixed](rows *sqlite.Rows, at int, kind table.Kind, convert func(sqlite.Cell, string) (T, bool)) (*table.Column, int) {
	values := make([]T, rows.Len())
	var nulls table.Mask
	for row := range values {
		c, text := *rows.At(row, at), ""
		if c.Class == sqlite.Text {
			text = cast.View(rows.Bytes(c))
		}
		if c.Class == sqlite.Null || c.Class == sqlite.Text && cast.IsBlank(text) {
			nulls.Add(row)
			continue
		}
		var fits bool
		if values[row], fits = convert(c, text); !fits {
			return nil, row
		}
	}
	return table.FromValues(kind.Type(), values, nulls), -1
}

func asBool(c sqlite.Cell, text string) (value, fits bool) {
	if c.Class == sqlite.Integer {
		return c.Integer() == 1, c.Integer() == 0 || c.Integer() == 1
	}
	return cast.ParseBool(text)
}

// asInteger reads no text: in a column of numbers, SQLite has converted all that it could.
func asInteger[T int16 | int32 | int64](c sqlite.Cell, _ string) (T, bool) {
	return T(c.Integer()), c.Class == sqlite.Integer && int64(T(c.Integer())) == c.Integer()
}

func asFloat[T float32 | float64](c sqlite.Cell, _ string) (T, bool) {
	if c.Class == sqlite.Integer {
		v := T(c.Integer())
		return v, v < math.MaxInt64 && int64(v) == c.Integer()
	}
	return T(c.Real()), c.Class == sqlite.Real && float64(T(c.Real())) == c.Real()
}

// asDate takes a time of day only if it is midnight.
func asDate(_ sqlite.Cell, text string) (int32, bool) {
	days, ok := cast.ParseDate(text)
	if colon := strings.IndexByte(text, ':'); ok && colon >= 0 {
		clock, isTime := cast.ParseTime(text[strings.LastIndexAny(text[:colon], "T ")+1:])
		ok = isTime && clock == 0
	}
	return days, ok
}

func asTimestamp(_ sqlite.Cell, text string) (int64, bool) {
	micros, _, ok := cast.ParseTimestamp(text)
	return micros, ok
}

func decodeBytes(rows *sqlite.Rows, at int, kind table.Kind) (*table.Column, int) {
	count, size := rows.Len(), 0
	for row := range count {
		size += rows.At(row, at).Size()
	}
	out := table.NewColumn(kind.Type(), count).Reserve(size)
	for row := range count {
		switch c := *rows.At(row, at); {
		case c.Class == sqlite.Null, kind == table.Geometry && c.Class >= sqlite.Text && c.Size() == 0:
			out.AppendNull()
		case kind == table.Geometry:
			if c.Class < sqlite.Text {
				return nil, row
			}
			wkb, err := blobWKB(rows.Bytes(c))
			if err != nil {
				return nil, row
			}
			out.AppendBytes(wkb)
		case c.Class >= sqlite.Text:
			out.AppendBytes(rows.Bytes(c))
		default:
			out.Data = appendCell(out.Data, rows, c)
			out.EndBytes()
		}
	}
	if kind == table.Text && arrowconv.CheckText(out) != nil {
		return nil, slices.IndexFunc(table.Sequence(count), func(row int32) bool { return !utf8.Valid(out.Bytes(int(row))) })
	}
	return out, -1
}

// appendCell writes a number as text, and text and blobs as they are.
func appendCell(dst []byte, rows *sqlite.Rows, c sqlite.Cell) []byte {
	switch c.Class {
	case sqlite.Integer:
		return strconv.AppendInt(dst, c.Integer(), 10)
	case sqlite.Real:
		return cast.AppendFloat(dst, c.Real())
	case sqlite.Null:
		return append(dst, "NULL"...)
	default:
		return append(dst, rows.Bytes(c)...)
	}
}
