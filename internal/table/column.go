package table

import (
	"unsafe"

	"github.com/gander-geo/gander/geom"
)

// Column is the values of one field for a run of rows.
type Column struct {
	Type  Type
	Len   int
	Nulls Mask // holds no row past Len
	// Data is the values, back to back. A NULL of fixed width may hold anything.
	Data []byte
	// Offsets has Len+1 entries for bytes and lists: value i lies between
	// entries i and i+1, in Data or the child. The first need not be 0. A NULL
	// takes no room.
	Offsets []int
	// Children are a list's items, or a struct's members.
	Children []*Column
}

// Fixed is the Go type of a value of fixed width: see [Kind].
type Fixed interface {
	bool | int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | float32 | float64 | Wide | Span
}

// Values views a column of fixed width. T must be the Go type of its kind.
func Values[T Fixed](c *Column) []T {
	var value T
	data := c.Data[:c.Len*int(unsafe.Sizeof(value))]
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), c.Len)
}

// FromValues makes a column of fixed width that owns values.
func FromValues[T Fixed](t Type, values []T, nulls Mask) *Column {
	return &Column{Type: t, Len: len(values), Nulls: nulls, Data: View[byte](values)}
}

// View reads the memory of a slice as values of another type.
func View[To, From any](values []From) []To {
	var to To
	var from From
	size := len(values) * int(unsafe.Sizeof(from))
	if size < int(unsafe.Sizeof(to)) {
		return []To{} // a pointer to the first would reach past the memory
	}
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(values))), size/int(unsafe.Sizeof(to)))
}

// IsNull reports whether a row is NULL.
func (c *Column) IsNull(row int) bool { return c.Nulls.Has(row) }

// Bytes is a value of a kind that [Kind.IsBytes]; empty if NULL.
func (c *Column) Bytes(row int) []byte {
	from, to := c.Offsets[row], c.Offsets[row+1]
	return c.Data[from:to:to]
}

// Text is Bytes as a string, which shares the column's memory.
func (c *Column) Text(row int) string {
	value := c.Bytes(row)
	return unsafe.String(unsafe.SliceData(value), len(value))
}

// Geometry is a value of a Geometry column.
func (c *Column) Geometry(row int) geom.WKB { return c.Bytes(row) }

const offsetSize = 8

// Size is the memory that the column's values take, in bytes.
func (c *Column) Size() int { return c.sizeOf(0, c.Len) }

func (c *Column) sizeOf(from, to int) int {
	size := (to - from) * c.Type.Kind.Width()
	if c.Offsets != nil {
		size = (to - from) * offsetSize
		from, to = c.Offsets[from], c.Offsets[to]
	}
	if c.Type.Kind.IsBytes() {
		size += to - from
	}
	for _, child := range c.Children {
		size += child.sizeOf(from, to)
	}
	return size
}

func (c *Column) sizeOfRows(rows []int32) int {
	size := len(rows) * c.Type.Kind.Width()
	switch {
	case c.Type.Kind.IsBytes():
		for _, row := range rows {
			if size += offsetSize; row >= 0 {
				size += c.Offsets[row+1] - c.Offsets[row]
			}
		}
	case c.Children != nil:
		for _, row := range rows {
			if row >= 0 {
				size += c.sizeOf(int(row), int(row)+1)
			}
		}
	}
	return size
}

// Slice views the rows from up to, but without, to.
func (c *Column) Slice(from, to int) *Column {
	if from == 0 && to == c.Len {
		return c
	}
	part := &Column{Type: c.Type, Len: to - from}
	part.Nulls.addRange(c.Nulls, from, to, 0)
	if c.Offsets != nil {
		part.Data, part.Offsets, part.Children = c.Data, c.Offsets[from:to+1], c.Children
		return part
	}
	width := c.Type.Kind.Width()
	part.Data = c.Data[from*width : to*width]
	for _, child := range c.Children {
		part.Children = append(part.Children, child.Slice(from, to))
	}
	return part
}
