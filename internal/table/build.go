package table

import (
	"slices"
	"unsafe"
)

// NewColumn starts a column with room for some rows. Only its maker may append
// to it, and only until it is handed on.
func NewColumn(t Type, rows int) *Column {
	c := &Column{Type: t, Data: make([]byte, 0, rows*t.Kind.Width())}
	if t.Kind.IsBytes() || t.Kind == List {
		c.Offsets = make([]int, 1, rows+1)
	}
	for _, f := range t.Fields {
		c.Children = append(c.Children, NewColumn(f.Type, rows))
	}
	return c
}

// NullColumn is a column of nothing but NULL.
func NullColumn(t Type, rows int) *Column {
	c := NewColumn(t, rows)
	for range rows {
		c.AppendNull()
	}
	return c
}

// TextColumn is a column of the given texts.
func TextColumn(values ...string) *Column {
	c := NewColumn(Text.Type(), len(values))
	for _, value := range values {
		c.AppendText(value)
	}
	return c
}

// Reserve makes room for more bytes of Data, and returns c.
func (c *Column) Reserve(bytes int) *Column {
	c.Data = slices.Grow(c.Data, bytes)
	return c
}

// Append adds a value of fixed width.
func Append[T Fixed](c *Column, value T) {
	c.Data = append(c.Data, unsafe.Slice((*byte)(unsafe.Pointer(&value)), unsafe.Sizeof(value))...)
	c.Len++
}

// AppendBytes adds a value of a kind that [Kind.IsBytes].
func (c *Column) AppendBytes(value []byte) {
	c.Data = append(c.Data, value...)
	c.EndBytes()
}

// AppendText is AppendBytes for a string.
func (c *Column) AppendText(value string) {
	c.Data = append(c.Data, value...)
	c.EndBytes()
}

// EndBytes ends a value that was appended straight to Data.
func (c *Column) EndBytes() {
	c.Offsets = append(c.Offsets, len(c.Data))
	c.Len++
}

// EndGeometry is EndBytes, except that a value of no bytes is NULL.
func (c *Column) EndGeometry() {
	if len(c.Data) == c.Offsets[c.Len] {
		c.Nulls.Add(c.Len)
	}
	c.EndBytes()
}

// EndNested ends a list or struct whose contents were appended to the children.
func (c *Column) EndNested() {
	if c.Type.Kind == List {
		c.Offsets = append(c.Offsets, c.Children[0].Len)
	}
	c.Len++
}

// AppendNull adds a NULL.
func (c *Column) AppendNull() {
	c.Nulls.Add(c.Len)
	if c.Offsets != nil {
		c.Offsets = append(c.Offsets, c.Offsets[c.Len])
	} else {
		c.Data = append(c.Data, make([]byte, c.Type.Kind.Width())...)
		for _, member := range c.Children {
			member.AppendNull()
		}
	}
	c.Len++
}

// AppendRows copies rows from up to, but without, to from a column of c's type.
func (c *Column) AppendRows(src *Column, from, to int) {
	c.Nulls.addRange(src.Nulls, from, to, c.Len)
	if c.Offsets != nil {
		shift := c.Offsets[c.Len] - src.Offsets[from]
		c.Offsets = append(c.Offsets, src.Offsets[from+1:to+1]...)
		added := c.Offsets[c.Len+1:]
		for i := range added {
			added[i] += shift
		}
	}
	c.Len += to - from
	if c.Offsets != nil {
		from, to = src.Offsets[from], src.Offsets[to]
	}
	if c.Type.Kind.IsBytes() {
		c.Data = append(c.Data, src.Data[from:to]...)
		return
	}
	width := c.Type.Kind.Width()
	c.Data = append(c.Data, src.Data[from*width:to*width]...)
	for i, child := range c.Children {
		child.AppendRows(src.Children[i], from, to)
	}
}

// ConcatColumns joins columns of one type, of which there is at least one.
func ConcatColumns(parts []*Column) *Column {
	if len(parts) == 1 {
		return parts[0]
	}
	rows, bytes := 0, 0
	for _, part := range parts {
		rows += part.Len
		if part.Type.Kind.IsBytes() {
			bytes += part.Offsets[part.Len] - part.Offsets[0]
		}
	}
	whole := NewColumn(parts[0].Type, rows)
	if bytes > 0 {
		whole.Data = make([]byte, 0, bytes) // unlike Reserve, does not clear fresh memory
	}
	for _, part := range parts {
		whole.AppendRows(part, 0, part.Len)
	}
	return whole
}
