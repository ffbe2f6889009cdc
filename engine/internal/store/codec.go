package store

import (
	"encoding/binary"
	"unsafe"

	"github.com/gander-geo/gander/internal/table"
)

// A page on disk is a batch's buffers, each after its length and padded to
// eight bytes. Only the process that wrote it reads it, and uses it in place.

const word = 8

func typesOf(b *table.Batch) []*table.Type {
	types := make([]*table.Type, len(b.Columns))
	for i, c := range b.Columns {
		if c != nil {
			types[i] = new(c.Type)
		}
	}
	return types
}

func appendBatch(dst []byte, b *table.Batch) []byte {
	dst = appendSlice(dst, []int{b.Len, b.Origin.First})
	dst = appendSlice(appendSlice(appendSlice(dst, []byte(b.Origin.Source)), b.Origin.Rows), b.Origin.Ranks)
	for _, c := range b.Columns {
		if c != nil {
			dst = appendColumn(dst, c)
		}
	}
	return dst
}

func appendColumn(dst []byte, c *table.Column) []byte {
	data, children := c.Data, c.Children
	if c.Offsets != nil {
		// A slice shares its values with others, and only its own are written.
		from, to := c.Offsets[0], c.Offsets[c.Len]
		if c.Type.Kind == table.List {
			children = []*table.Column{children[0].Slice(from, to)}
		} else {
			data = data[from:to]
		}
	}
	dst = appendSlice(appendSlice(appendSlice(appendSlice(dst, []int{c.Len}), c.Nulls), c.Offsets), data)
	for _, child := range children {
		dst = appendColumn(dst, child)
	}
	return dst
}

func appendSlice[T any](dst []byte, values []T) []byte {
	data := table.View[byte](values)
	dst = append(binary.LittleEndian.AppendUint64(dst, uint64(len(values))), data...)
	return append(dst, make([]byte, -len(data)&(word-1))...)
}

func readBatch(data []byte, types []*table.Type) *table.Batch {
	head := readSlice[int](&data)
	b := &table.Batch{Len: head[0], Columns: make([]*table.Column, len(types))}
	b.Origin = table.Origin{First: head[1], Source: string(readSlice[byte](&data)), Rows: readSlice[int32](&data), Ranks: readSlice[int64](&data)}
	for i, t := range types {
		if t != nil {
			b.Columns[i] = readColumn(&data, *t)
		}
	}
	return b
}

func readColumn(data *[]byte, t table.Type) *table.Column {
	c := &table.Column{Type: t, Len: readSlice[int](data)[0], Nulls: readSlice[uint64](data), Offsets: readSlice[int](data), Data: readSlice[byte](data)}
	if c.Offsets != nil {
		for i := c.Len; i >= 0; i-- {
			c.Offsets[i] -= c.Offsets[0]
		}
	}
	for _, field := range t.Fields {
		c.Children = append(c.Children, readColumn(data, field.Type))
	}
	return c
}

func readSlice[T any](data *[]byte) []T {
	var value T
	count, rest := int(binary.LittleEndian.Uint64(*data)), (*data)[word:]
	size := count * int(unsafe.Sizeof(value))
	*data = rest[size+(-size&(word-1)):]
	if count == 0 {
		return nil
	}
	return table.View[T](rest[:size])
}
