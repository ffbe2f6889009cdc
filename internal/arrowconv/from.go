package arrowconv

import (
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/encoded"

	"github.com/gander-geo/gander/internal/cast"
	"github.com/gander-geo/gander/internal/table"
)

// FromRecord views a record as a batch of the schema that [FromSchema] gave, in
// which a Geometry may have been made a Blob or the reverse. The batch shares the
// record's memory, which must therefore be Go's and never be reused.
func FromRecord(s table.Schema, r arrow.RecordBatch) (*table.Batch, error) {
	b := &table.Batch{Len: int(r.NumRows()), Columns: make([]*table.Column, len(s.Fields))}
	for i, f := range s.Fields {
		var err error
		if b.Columns[i], err = fromArray(f.Type, r.Column(i)); err != nil {
			return nil, fmt.Errorf("column %q: %w", f.Name, err)
		}
	}
	return b, nil
}

// CopyRecord is [FromRecord] for a record whose memory will be freed or reused.
func CopyRecord(s table.Schema, r arrow.RecordBatch) (*table.Batch, error) {
	b, err := FromRecord(s, r)
	if err != nil {
		return nil, err
	}
	return Clone(b), nil
}

// Clone copies a batch that lacks no column, so that it shares memory with nothing.
func Clone(b *table.Batch) *table.Batch {
	return b.WithColumns(mapped(b.Columns, func(c *table.Column) *table.Column {
		own := table.NewColumn(c.Type, c.Len)
		own.AppendRows(c, 0, c.Len)
		return own
	})...)
}

func fromArray(t table.Type, from arrow.Array) (c *table.Column, err error) {
	if t.Kind == table.Null || from.Len() == 0 {
		return table.NullColumn(t, from.Len()), nil
	}
	c = &table.Column{Type: t, Len: from.Len()}
	switch a := from.(type) {
	case array.ExtensionArray:
		return fromArray(t, a.Storage())
	case *array.Dictionary:
		return fromRows(t, a.Dictionary(), a, a.GetValueIndex)
	case *array.RunEndEncoded:
		return fromRows(t, a.Values(), a, func(row int) int { return encoded.FindPhysicalIndex(a.Data(), a.Offset()+row) })
	case *array.Struct:
		c.Nulls = nullsOf(a)
		return c, fillStruct(c, a)
	case array.ListLike:
		c.Nulls = nullsOf(a)
		return c, fillList(c, a)
	}
	if c.Nulls = nullsOf(from); t.Kind.IsBytes() {
		return fillBytes(c, from)
	}
	c.Data, err = fixedValues(t, from, c.Nulls)
	return c, err
}

func nullsOf(a arrow.Array) table.Mask {
	if a.NullN() == 0 {
		return nil
	}
	nulls := make(table.Mask, (a.Len()+63)/64)
	bitutil.InvertBitmap(a.NullBitmapBytes(), a.Data().Offset(), a.Len(), table.View[byte](nulls), 0)
	nulls[len(nulls)-1] &= ^uint64(0) >> (-a.Len() & 63)
	return nulls
}

// fromRows reads an array whose rows each name one of some values.
func fromRows(t table.Type, values, a arrow.Array, index func(row int) int) (*table.Column, error) {
	distinct, err := fromArray(t, values)
	if err != nil {
		return nil, err
	}
	rows := make([]int32, a.Len())
	for row := range rows {
		if a.IsNull(row) {
			rows[row] = table.NoRow
		} else if i := index(row); i >= 0 && i < distinct.Len {
			rows[row] = int32(i)
		} else {
			return nil, fmt.Errorf("the code %d is not in its dictionary", i)
		}
	}
	return distinct.Take(rows), nil
}

// blanked is c with the given rows NULL, and taking no room.
func blanked(c *table.Column, nulls table.Mask) *table.Column {
	if nulls == nil {
		return c
	}
	rows := table.Sequence(c.Len)
	for row := range nulls.Rows {
		rows[row] = table.NoRow
	}
	return c.Take(rows)
}

func fillStruct(c *table.Column, a *array.Struct) error {
	for i, f := range c.Type.Fields {
		member, err := fromArray(f.Type, a.Field(i))
		if err != nil {
			return err
		}
		c.Children = append(c.Children, blanked(member, c.Nulls))
	}
	return nil
}

// fillList copies the items only if the lists do not follow one another.
func fillList(c *table.Column, a array.ListLike) error {
	first, last, inOrder := int64(a.ListValues().Len()), int64(0), true
	c.Offsets = make([]int, c.Len+1)
	for row := range c.Len {
		c.Offsets[row+1] = c.Offsets[row]
		if from, to := a.ValueOffsets(row); from < to && !c.IsNull(row) {
			inOrder = inOrder && (c.Offsets[row] == 0 || from == last)
			first, last = min(first, from), max(last, to)
			c.Offsets[row+1] += int(to - from)
		}
	}
	used := array.NewSlice(a.ListValues(), min(first, last), last)
	defer used.Release()
	items, err := fromArray(c.Type.Item(), used)
	if err == nil && !inOrder {
		var rows []int32
		for row := range c.Len {
			from, _ := a.ValueOffsets(row)
			for i := range c.Offsets[row+1] - c.Offsets[row] {
				rows = append(rows, int32(from-first)+int32(i))
			}
		}
		items = items.Take(rows)
	}
	c.Children = []*table.Column{items}
	return err
}

func fillBytes(c *table.Column, from arrow.Array) (*table.Column, error) {
	widen := func(offset int32) int { return int(offset) }
	switch a := from.(type) {
	case *array.String, *array.Binary:
		c.Offsets, c.Data = mapped(buffer[int32](a, c.Len+1), widen), bytesAfterOffsets(a)
	case *array.LargeString, *array.LargeBinary:
		c.Offsets, c.Data = buffer[int](a, c.Len+1), bytesAfterOffsets(a)
	case *array.StringView:
		appendEach(c, func(dst []byte, row int) []byte { return append(dst, a.Value(row)...) })
	case *array.BinaryView:
		appendEach(c, func(dst []byte, row int) []byte { return append(dst, a.Value(row)...) })
	case *array.FixedSizeBinary:
		appendEach(c, func(dst []byte, row int) []byte {
			if c.Type.Kind == table.Text {
				return cast.AppendUUID(dst, a.Value(row))
			}
			return append(dst, a.Value(row)...)
		})
	default:
		return nil, errType(c.Type, from)
	}
	if !slices.IsSorted(c.Offsets) || c.Offsets[0] < 0 || c.Offsets[c.Len] > len(c.Data) {
		return nil, fmt.Errorf("its offsets do not fit its %d bytes", len(c.Data))
	}
	for row := range c.Nulls.Rows {
		if len(c.Bytes(row)) > 0 {
			c = blanked(c, c.Nulls)
			break
		}
	}
	if c.Type.Kind == table.Text || c.Type.Kind == table.JSON {
		return c, CheckText(c)
	}
	return c, nil
}

// buffer views count entries of an array's values or offsets.
func buffer[T any](a arrow.Array, count int) []T {
	return table.View[T](a.Data().Buffers()[1].Bytes())[a.Data().Offset():][:count]
}

func bytesAfterOffsets(a arrow.Array) []byte {
	if data := a.Data().Buffers()[2]; data != nil {
		return data.Bytes()
	}
	return nil
}

func appendEach(c *table.Column, appendValue func(dst []byte, row int) []byte) {
	c.Offsets = make([]int, c.Len+1)
	for row := range c.Len {
		if !c.IsNull(row) {
			c.Data = appendValue(c.Data, row)
		}
		c.Offsets[row+1] = len(c.Data)
	}
}

func errType(t table.Type, a arrow.Array) error {
	return fmt.Errorf("it is %s, but its schema says %s", a.DataType(), t)
}
