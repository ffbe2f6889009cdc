package table

import (
	"unsafe"
)

// NoRow gives NULL where it stands in a list of rows to take.
const NoRow = -1

// Take copies the given rows, which may repeat or be [NoRow].
func (c *Column) Take(rows []int32) *Column {
	out := &Column{Type: c.Type, Len: len(rows)}
	if c.Nulls != nil || hasNoRow(rows) {
		for i, row := range rows {
			if row < 0 || c.Nulls.Has(int(row)) {
				out.Nulls.Add(i)
			}
		}
	}
	switch kind := c.Type.Kind; {
	case kind.IsBytes():
		out.Offsets = c.takeOffsets(rows)
		out.Data = c.takeBytes(rows, out.Offsets)
	case kind == List:
		out.Offsets = c.takeOffsets(rows)
		out.Children = []*Column{c.Children[0].Take(c.itemRows(rows, out.Offsets[len(rows)]))}
	case kind == Struct:
		for _, member := range c.Children {
			out.Children = append(out.Children, member.Take(rows))
		}
	default:
		out.Data = c.takeFixed(rows)
	}
	return out
}

// hasNoRow looks at all the rows without a branch.
func hasNoRow(rows []int32) bool {
	var signs int32
	for _, row := range rows {
		signs |= row
	}
	return signs < 0
}

// Repeat is a column of the first row, count times.
func (c *Column) Repeat(count int) *Column { return c.Take(make([]int32, count)) }

func (c *Column) takeOffsets(rows []int32) []int {
	offsets := make([]int, len(rows)+1)
	end, starts, ends := 0, c.Offsets, offsets[1:][:len(rows)]
	for i, row := range rows {
		if row >= 0 {
			end += starts[row+1] - starts[row]
		}
		ends[i] = end
	}
	return offsets
}

// ShortCopy is the longest value that [CopyValue] moves with no loop or call,
// which it can where Data goes on for that many bytes from the value's start.
const ShortCopy = 32

func (c *Column) takeBytes(rows []int32, offsets []int) []byte {
	size := offsets[len(rows)]
	data, values, starts := make([]byte, size+ShortCopy), c.Data, c.Offsets
	at, ends := 0, offsets[1:][:len(rows)]
	for i, row := range rows {
		// Most values fit one move, and what it writes beyond them is overwritten.
		if from := starts[max(row, 0)]; ends[i]-at <= ShortCopy && from+ShortCopy <= len(values) {
			moveShort(&data[at], &values[from])
		} else {
			copy(data[at:ends[i]], values[from:])
		}
		at = ends[i]
	}
	return data[:size:size]
}

// moveShort copies ShortCopy bytes, for which both sides must have room. In halves, that takes no call.
func moveShort(to, from *byte) {
	dst, src := (*[2][ShortCopy / 2]byte)(unsafe.Pointer(to)), (*[2][ShortCopy / 2]byte)(unsafe.Pointer(from))
	dst[0], dst[1] = src[0], src[1]
}

// CopyValue copies the first size bytes of src, and may overwrite what follows them in dst.
func CopyValue(dst, src []byte, size int) {
	if size <= ShortCopy && len(src) >= ShortCopy && len(dst) >= ShortCopy {
		moveShort(&dst[0], &src[0])
	} else {
		copy(dst, src[:size])
	}
}

func (c *Column) itemRows(rows []int32, count int) []int32 {
	items := make([]int32, 0, count)
	for _, row := range rows {
		if row >= 0 {
			for item := c.Offsets[row]; item < c.Offsets[row+1]; item++ {
				items = append(items, int32(item))
			}
		}
	}
	return items
}

func (c *Column) takeFixed(rows []int32) []byte {
	switch c.Type.Kind.Width() {
	case 1:
		return gather[uint8](c, rows)
	case 2:
		return gather[uint16](c, rows)
	case 4:
		return gather[uint32](c, rows)
	case 8:
		return gather[uint64](c, rows)
	case 16:
		return gather[Wide](c, rows)
	}
	return nil
}

func gather[T Fixed](c *Column, rows []int32) []byte {
	values, out := Values[T](c), make([]T, len(rows))
	for i, row := range rows {
		if row >= 0 {
			out[i] = values[row]
		}
	}
	return View[byte](out)
}

// Sequence is the rows 0 to count-1.
func Sequence(count int) []int32 {
	rows := make([]int32, count)
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}

// Complement is the rows below count that are not in rows, which are in order.
func Complement(rows []int32, count int) []int32 {
	var rest []int32
	for row := range int32(count) {
		if len(rows) == 0 || rows[0] != row {
			rest = append(rest, row)
		}
		for len(rows) > 0 && rows[0] == row {
			rows = rows[1:]
		}
	}
	return rest
}

// isSequence reports whether taking rows of count would change nothing.
func isSequence(rows []int32, count int) bool {
	if len(rows) != count {
		return false
	}
	for i, row := range rows {
		if int(row) != i {
			return false
		}
	}
	return true
}
