// Package table holds rows: types, schemas, and batches of columns.
//
// A [Column] keeps its values and offsets in Arrow's buffers, as plain slices,
// so that kernels are loops over memory and Arrow readers and writers share it
// without copying. Columns are immutable once handed on, and pass from batch
// to batch by reference.
package table

import (
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/decimal128"
)

// Kind is a family of types. The comments give the Go type of a value.
type Kind uint8

// The kinds.
const (
	Null           Kind = iota // the type of a bare NULL, and of a column that is not known
	Bool                       // bool
	Int8                       // int8
	Int16                      // int16
	Int32                      // int32
	Int64                      // int64
	Int128                     // Wide
	Uint8                      // uint8
	Uint16                     // uint16
	Uint32                     // uint32
	Uint64                     // uint64
	Float32                    // float32
	Float64                    // float64
	Decimal                    // Wide, times 10^Scale
	Date                       // int32 days from 1970
	Time                       // int64 microseconds from midnight
	Timestamp                  // int64 microseconds from 1970, with no zone
	TimestampTZ                // int64 microseconds from 1970 UTC
	TimestampNanos             // int64 nanoseconds; carried as read, and a Timestamp in calculations
	Interval                   // Span
	Text                       // UTF-8 bytes
	JSON                       // UTF-8 bytes
	Blob                       // bytes
	Geometry                   // geom.WKB
	List                       // a range of rows of the one child
	Struct                     // the same row of every child
)

// Wide is a signed 128-bit integer.
type Wide = decimal128.Num

// Span is a value of kind Interval.
type Span struct {
	Months, Days int32
	Micros       int64
}

var kinds = [...]struct {
	name  string
	width int
}{
	Null: {"NULL", 0}, Bool: {"BOOLEAN", 1},
	Int8: {"TINYINT", 1}, Int16: {"SMALLINT", 2}, Int32: {"INTEGER", 4}, Int64: {"BIGINT", 8}, Int128: {"HUGEINT", 16},
	Uint8: {"UTINYINT", 1}, Uint16: {"USMALLINT", 2}, Uint32: {"UINTEGER", 4}, Uint64: {"UBIGINT", 8},
	Float32: {"FLOAT", 4}, Float64: {"DOUBLE", 8}, Decimal: {"DECIMAL", 16},
	Date: {"DATE", 4}, Time: {"TIME", 8}, Timestamp: {"TIMESTAMP", 8}, TimestampTZ: {"TIMESTAMP WITH TIME ZONE", 8},
	TimestampNanos: {"TIMESTAMP_NS", 8}, Interval: {"INTERVAL", 16},
	Text: {"VARCHAR", 0}, JSON: {"JSON", 0}, Blob: {"BLOB", 0}, Geometry: {"GEOMETRY", 0},
	List: {"LIST", 0}, Struct: {"STRUCT", 0},
}

// String is the kind's name in SQL.
func (k Kind) String() string { return kinds[k].name }

// Type is the type of kind k, which must be one without parameters.
func (k Kind) Type() Type { return Type{Kind: k} }

// Width is the size of a value in bytes; 0 if it has no fixed size.
func (k Kind) Width() int { return kinds[k].width }

// IsInteger reports whether k is an integer of any size or sign.
func (k Kind) IsInteger() bool { return Int8 <= k && k <= Uint64 }

// IsFloat reports whether k is FLOAT or DOUBLE.
func (k Kind) IsFloat() bool { return k == Float32 || k == Float64 }

// IsNumber reports whether k is an integer, a float or a decimal.
func (k Kind) IsNumber() bool { return Int8 <= k && k <= Decimal }

// IsBytes reports whether a value is a run of bytes of any length.
func (k Kind) IsBytes() bool { return Text <= k && k <= Geometry }

// Type is the type of a column.
type Type struct {
	Kind             Kind
	Precision, Scale uint8 // of a Decimal
	// DecimalComma marks Text that also converts to numbers from "1 234,5".
	DecimalComma bool
	// Fields are the members of a Struct, or the one item of a List.
	Fields []Field
}

// DecimalOf is DECIMAL(precision, scale).
func DecimalOf(precision, scale int) Type {
	return Type{Kind: Decimal, Precision: uint8(precision), Scale: uint8(scale)}
}

// ListOf is the type of a list of items.
func ListOf(item Type) Type { return Type{Kind: List, Fields: []Field{{Name: "item", Type: item}}} }

// StructOf is the type of a struct.
func StructOf(fields ...Field) Type { return Type{Kind: Struct, Fields: fields} }

// Item is the type of a list's items.
func (t Type) Item() Type { return t.Fields[0].Type }

// Equal reports whether values of the two types are stored and read alike.
func (t Type) Equal(o Type) bool {
	return t.Kind == o.Kind && t.Precision == o.Precision && t.Scale == o.Scale &&
		slices.EqualFunc(t.Fields, o.Fields, func(a, b Field) bool {
			return (t.Kind == List || a.Name == b.Name) && a.Type.Equal(b.Type)
		})
}

// String is the type as SQL spells it.
func (t Type) String() string {
	switch t.Kind {
	case Decimal:
		return fmt.Sprintf("DECIMAL(%d,%d)", t.Precision, t.Scale)
	case List:
		return t.Item().String() + "[]"
	case Struct:
		members := make([]string, len(t.Fields))
		for i, f := range t.Fields {
			members[i] = f.Name + " " + f.Type.String()
		}
		return "STRUCT(" + strings.Join(members, ", ") + ")"
	}
	return t.Kind.String()
}
