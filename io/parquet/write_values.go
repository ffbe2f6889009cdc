package parquet

import (
	"encoding/binary"
	"slices"

	pq "github.com/parquet-go/parquet-go/format"

	"github.com/gander-geo/gander/internal/table"
)

// lengthSize is the bytes before each byte array in the PLAIN encoding.
const lengthSize = 4

// stored converts values without NULLs to the layout of their physical type.
// Fixed-length byte arrays are only Data and Len.
func stored(c *table.Column, physical pq.Type) *table.Column {
	switch c.Type.Kind {
	case table.Int8:
		return convert[int8, int32](c, table.Int32)
	case table.Int16:
		return convert[int16, int32](c, table.Int32)
	case table.Uint8:
		return convert[uint8, int32](c, table.Int32)
	case table.Uint16:
		return convert[uint16, int32](c, table.Int32)
	case table.Interval:
		parts := make([][3]uint32, c.Len)
		for i, span := range table.Values[table.Span](c) {
			parts[i], _ = intervalParts(span)
		}
		return &table.Column{Len: c.Len, Data: table.View[byte](parts)}
	case table.Int128, table.Decimal:
		return storedWide(table.Values[table.Wide](c), physical)
	}
	return c
}

func storedWide(values []table.Wide, physical pq.Type) *table.Column {
	if physical == pq.FixedLenByteArray {
		data := make([]byte, 0, wideSize*len(values))
		for _, n := range values {
			data = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(data, uint64(n.HighBits())), n.LowBits())
		}
		return &table.Column{Len: len(values), Data: data}
	}
	low := make([]int64, len(values))
	for i, n := range values {
		low[i] = int64(n.LowBits())
	}
	c := table.FromValues(table.Int64.Type(), low, nil)
	if physical == pq.Int32 {
		return convert[int64, int32](c, table.Int32)
	}
	return c
}

type integer interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64
}

// convert changes the size of integers that have no NULLs.
func convert[From, To integer](c *table.Column, kind table.Kind) *table.Column {
	out := make([]To, c.Len)
	for i, value := range table.Values[From](c) {
		out[i] = To(value)
	}
	return table.FromValues(kind.Type(), out, nil)
}

// plainSize is the size of byte arrays in the PLAIN encoding.
func plainSize(c *table.Column) int { return lengthSize*c.Len + c.Offsets[c.Len] - c.Offsets[0] }

// appendPlain writes stored values in the PLAIN encoding.
func appendPlain(dst []byte, c *table.Column) []byte {
	switch kind := c.Type.Kind; {
	case kind.IsBytes():
		at, size := len(dst), plainSize(c)
		dst = slices.Grow(dst, size)[:at+size]
		for i := range c.Len {
			value := c.Data[c.Offsets[i]:c.Offsets[i+1]]
			binary.LittleEndian.PutUint32(dst[at:], uint32(len(value)))
			at += 4 + copy(dst[at+4:], value)
		}
		return dst
	case kind == table.Bool:
		at := len(dst)
		dst = append(dst, make([]byte, (c.Len+7)/8)...)
		for i, value := range c.Data[:c.Len] {
			dst[at+i>>3] |= value << (i & 7)
		}
		return dst
	case kind.Width() > 0:
		return append(dst, c.Data[:c.Len*kind.Width()]...)
	}
	return append(dst, c.Data...)
}
