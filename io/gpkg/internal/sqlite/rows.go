package sqlite

import (
	"fmt"
	"math"
	"slices"
)

// Class is how SQLite stores a value, whatever its column declares.
type Class int32

// The classes, numbered as in SQLite but for Null.
const (
	Null Class = iota
	Integer
	Real
	Text
	Blob
)

// Cell is one value; the zero Cell is NULL. Text and blobs lie in [Rows.Data].
type Cell struct {
	Class Class
	size  uint32
	bits  int64
}

// IntegerCell holds an integer.
func IntegerCell(v int64) Cell { return Cell{Class: Integer, bits: v} }

// RealCell holds a float. SQLite stores NaN as NULL.
func RealCell(v float64) Cell { return Cell{Class: Real, bits: int64(math.Float64bits(v))} }

// Integer is the value of a cell of that class.
func (c Cell) Integer() int64 { return c.bits }

// Real is the value of a cell of that class.
func (c Cell) Real() float64 { return math.Float64frombits(uint64(c.bits)) }

// Size is the length of text or a blob, and otherwise 0.
func (c Cell) Size() int { return int(c.size) }

// Rows is a block of values that crosses to or from C in one call.
type Rows struct {
	Width int
	Cells []Cell // row after row
	Data  []byte
}

// Reset makes r the given number of rows, and keeps its memory. The caller must set every cell.
func (r *Rows) Reset(rows, width int) {
	r.Width, r.Cells, r.Data = width, slices.Grow(r.Cells[:0], rows*width)[:rows*width], r.Data[:0]
}

// Len is the number of rows.
func (r *Rows) Len() int { return len(r.Cells) / r.Width }

// At is the cell in a row and column.
func (r *Rows) At(row, column int) *Cell { return &r.Cells[row*r.Width+column] }

// Since is a cell of text or a blob, for what was appended to Data from start on.
func (r *Rows) Since(class Class, start int) Cell {
	// SQLite refuses a value long before its size reaches the cap.
	return Cell{Class: class, size: uint32(min(len(r.Data)-start, math.MaxUint32)), bits: int64(start)}
}

// Bytes views a cell of text or a blob.
func (r *Rows) Bytes(c Cell) []byte { return r.Data[c.bits:][:c.size] }

// Text copies a value if it is text, and is otherwise empty.
func (r *Rows) Text(row, column int) string {
	if c := *r.At(row, column); c.Class == Text {
		return string(r.Bytes(c))
	}
	return ""
}

func rowOf(values []any) *Rows {
	r := &Rows{Width: len(values), Cells: make([]Cell, len(values))}
	for i, value := range values {
		switch v := value.(type) {
		case nil:
		case int:
			r.Cells[i] = IntegerCell(int64(v))
		case int64:
			r.Cells[i] = IntegerCell(v)
		case float64:
			r.Cells[i] = RealCell(v)
		case string:
			r.Data = append(r.Data, v...)
			r.Cells[i] = r.Since(Text, len(r.Data)-len(v))
		default:
			panic(fmt.Sprintf("sqlite: an argument of type %T", value))
		}
	}
	return r
}
