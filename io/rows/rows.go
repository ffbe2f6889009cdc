// Package rows names the columns and batches that steps, functions and formats
// exchange, for code outside this module.
//
// A [Batch] is a [Column] for each [Field] of a [Schema]. Read a column with its
// methods IsNull, Text, Bytes and Geometry, or with [Values]. Build one with
// [NewColumn], and then its methods AppendNull, AppendText and AppendBytes, or
// [Append]. A column must not change once it has been handed on.
package rows

import (
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
)

type (
	// Schema has Fields. Its methods Index and Geometry find one, and Append
	// and Replace give a changed copy.
	Schema = table.Schema
	// Field is a column's Name and Type.
	Field = table.Field
	// Type is a column's Kind, with any details. A kind's method Type gives the plain one.
	Type = table.Type
	// Kind is a family of types.
	Kind = table.Kind
	// Batch is Len rows, in Columns. Its methods Append, Replace, Slice and Take give a changed copy.
	Batch = table.Batch
	// Column is the values of one field in one batch.
	Column = table.Column
)

// The usual kinds. The comments give the Go type of a value.
const (
	Boolean     = table.Bool        // bool
	Integer     = table.Int32       // int32
	BigInt      = table.Int64       // int64
	Double      = table.Float64     // float64
	Date        = table.Date        // int32 days from 1970
	Timestamp   = table.Timestamp   // int64 microseconds from 1970, with no zone
	TimestampTZ = table.TimestampTZ // int64 microseconds from 1970 UTC
	Text        = table.Text        // UTF-8 bytes
	Blob        = table.Blob        // bytes
	Geometry    = table.Geometry    // geom.WKB
)

// NewBatch makes a batch of columns that each have count rows.
func NewBatch(count int, columns ...*Column) *Batch { return table.NewBatch(count, columns...) }

// NewColumn starts an empty column, with room for count rows.
func NewColumn(kind Kind, count int) *Column { return table.NewColumn(kind.Type(), count) }

// Append adds a value to a column. T must be the Go type of its kind.
func Append[T table.Fixed](c *Column, value T) { table.Append(c, value) }

// Values views a column. T must be the Go type of its kind. A NULL may hold anything.
func Values[T table.Fixed](c *Column) []T { return table.Values[T](c) }

// Errorf reports a fault in one row of the batch at hand. The engine adds its
// source and its number there.
func Errorf(row int, format string, args ...any) error { return diag.RowErrorf(row, format, args...) }
