package arrowconv

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/gander-geo/gander/internal/table"
)

// ToRecord views a batch as a record of the schema that [ToSchema] gave. A column
// that the batch lacks is all NULL. The memory is Go's, so Release is optional.
func ToRecord(s *arrow.Schema, b *table.Batch) arrow.RecordBatch {
	arrays := make([]arrow.Array, len(b.Columns))
	for i, c := range b.Columns {
		if c == nil {
			arrays[i] = array.MakeArrayOfNull(memory.NewGoAllocator(), s.Field(i).Type, b.Len)
		} else {
			arrays[i] = array.MakeFromData(toData(s.Field(i).Type, c))
		}
	}
	return array.NewRecordBatch(s, arrays, int64(b.Len))
}

func toData(t arrow.DataType, c *table.Column) arrow.ArrayData {
	if c.Type.Kind == table.Null {
		return array.NewNull(c.Len).Data()
	}
	nulls := c.Nulls.Count()
	buffers := []*memory.Buffer{nil}
	if nulls > 0 {
		valid := make([]uint64, (c.Len+63)/64)
		copy(valid, c.Nulls)
		for i := range valid {
			valid[i] = ^valid[i]
		}
		buffers[0] = share(valid)
	}
	var children []arrow.ArrayData
	switch kind := c.Type.Kind; {
	case kind.IsBytes():
		buffers = append(buffers, share(fromZero(c.Offsets)), share(c.Data[c.Offsets[0]:c.Offsets[c.Len]]))
	case kind == table.List:
		buffers = append(buffers, share(fromZero(c.Offsets)))
		children = append(children, toData(t.(arrow.ListLikeType).Elem(), c.Children[0].Slice(c.Offsets[0], c.Offsets[c.Len])))
	case kind == table.Struct:
		for i, member := range c.Children {
			children = append(children, toData(t.(*arrow.StructType).Field(i).Type, member))
		}
	case kind == table.Bool:
		packed := make([]byte, (c.Len+7)/8)
		for i, value := range table.Values[bool](c) {
			bitutil.SetBitTo(packed, i, value)
		}
		buffers = append(buffers, share(packed))
	case kind == table.Interval:
		buffers = append(buffers, share(toIntervals(table.Values[table.Span](c))))
	default:
		buffers = append(buffers, share(c.Data[:c.Len*kind.Width()]))
	}
	return array.NewData(t, c.Len, buffers, children, nulls, 0)
}

func share[T any](values []T) *memory.Buffer { return memory.NewBufferBytes(table.View[byte](values)) }

// fromZero gives offsets that start at 0, so that what reads or writes the array
// need not carry the rest of a column that this one is a slice of.
func fromZero(offsets []int) []int {
	if offsets[0] == 0 {
		return offsets
	}
	return mapped(offsets, func(offset int) int { return offset - offsets[0] })
}

func toIntervals(spans []table.Span) []arrow.MonthDayNanoInterval {
	return mapped(spans, func(s table.Span) arrow.MonthDayNanoInterval {
		if max(s.Micros, -s.Micros) > math.MaxInt64/1000 {
			s.Days, s.Micros = s.Days+int32(s.Micros/table.MicrosPerDay), s.Micros%table.MicrosPerDay
		}
		return arrow.MonthDayNanoInterval{Months: s.Months, Days: s.Days, Nanoseconds: s.Micros * 1000}
	})
}

func mapped[From, To any](values []From, change func(From) To) []To {
	out := make([]To, len(values))
	for i, value := range values {
		out[i] = change(value)
	}
	return out
}
