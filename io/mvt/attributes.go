package mvt

import (
	"encoding/binary"
	"math"

	"github.com/gander-geo/gander/internal/cast"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
)

// Attributes are the values of some rows, in the types that tiles have. They
// serve one goroutine at a time.
type Attributes struct {
	columns     []*table.Column // nil where there is nothing to write
	value, text []byte
}

// storedAs is the kind that values of a type have in a tile.
func storedAs(t table.Type) table.Kind {
	switch kind := t.Kind; {
	case kind == table.Bool, kind == table.Uint64, kind.IsFloat():
		return kind
	case kind.IsInteger(), kind == table.Decimal && t.Scale == 0 && t.Precision <= 18:
		return table.Int64
	case kind == table.Decimal:
		return table.Float64
	}
	return table.Text
}

// FieldType is what TileJSON calls the values of a type: Number, Boolean or String.
func FieldType(t table.Type) string {
	switch storedAs(t) {
	case table.Bool:
		return "Boolean"
	case table.Text:
		return "String"
	}
	return "Number"
}

// AttributesOf prepares every column but the active geometry. Dates and times
// become ISO text, and lists and structs JSON.
func AttributesOf(schema table.Schema, rows *table.Batch) (*Attributes, error) {
	a := &Attributes{columns: make([]*table.Column, len(schema.Fields))}
	for i, column := range rows.Columns {
		if column == nil || i == schema.Geometry() {
			continue
		}
		if kind := storedAs(column.Type); kind != table.Text && kind != column.Type.Kind {
			convert, err := cast.New(column.Type, kind.Type(), cast.Options{})
			if err != nil {
				return nil, err
			}
			var lost table.Mask
			column, lost = convert(column)
			for row := range lost.Rows {
				return nil, diag.RowErrorf(row, "column %q holds an integer beyond the 64 bits that vector tiles allow", schema.Fields[i].Name)
			}
		}
		a.columns[i] = column
	}
	return a, nil
}

// Append writes a row's values, but for NULL ones, as [Builder.Add] takes them.
func (a *Attributes) Append(dst []byte, row int) []byte {
	for i, column := range a.columns {
		if column != nil && !column.IsNull(row) {
			a.value = a.appendValue(a.value[:0], column, row)
			dst = appendAttribute(dst, uint64(i), a.value)
		}
	}
	return dst
}

func appendAttribute(dst []byte, field uint64, value []byte) []byte {
	return append(binary.AppendUvarint(binary.AppendUvarint(dst, field), uint64(len(value))), value...)
}

func (a *Attributes) appendValue(dst []byte, c *table.Column, row int) []byte {
	switch c.Type.Kind {
	case table.Bool:
		return append(dst, valueBool, c.Data[row])
	case table.Int64:
		return binary.AppendVarint(append(dst, valueSint), table.Values[int64](c)[row])
	case table.Uint64:
		return binary.AppendUvarint(append(dst, valueUint), table.Values[uint64](c)[row])
	case table.Float32:
		return binary.LittleEndian.AppendUint32(append(dst, valueFloat), math.Float32bits(table.Values[float32](c)[row]))
	case table.Float64:
		return binary.LittleEndian.AppendUint64(append(dst, valueDouble), math.Float64bits(table.Values[float64](c)[row]))
	case table.Text, table.JSON:
		return appendField(dst, valueString, c.Bytes(row))
	case table.List, table.Struct:
		a.text = cast.AppendJSON(a.text[:0], c, row)
	default:
		a.text = cast.AppendISO(a.text[:0], c, row)
	}
	return appendField(dst, valueString, a.text)
}
