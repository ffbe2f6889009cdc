package table

// Taker is [Batch.Take] for a batch that is taken from many times, out of
// order, and never with [NoRow]. Where all of a column's values are equally
// long, as points are, it finds them without their offsets: a cache miss fewer.
func (b *Batch) Taker() func(rows []int32) *Batch {
	uneven, widths := b.Append(), make([]int, len(b.Columns))
	for i, c := range b.Columns {
		if widths[i] = evenWidth(c); widths[i] > 0 {
			uneven.Columns[i] = nil
		}
	}
	return func(rows []int32) *Batch {
		out := uneven.Take(rows).Append()
		for i, width := range widths {
			if width > 0 {
				out.Columns[i] = b.Columns[i].takeEven(rows, width)
			}
		}
		return out
	}
}

// evenWidth is the length that all of a column's bytes share, if it is short, or else 0.
func evenWidth(c *Column) int {
	if c == nil || !c.Type.Kind.IsBytes() || c.Len == 0 {
		return 0
	}
	width := c.Offsets[1] - c.Offsets[0]
	for row := range c.Len {
		if c.Offsets[row+1]-c.Offsets[row] != width || width > ShortCopy {
			return 0
		}
	}
	return width
}

func (c *Column) takeEven(rows []int32, width int) *Column {
	size := len(rows) * width
	data, values, offsets := make([]byte, size+ShortCopy), c.Data[c.Offsets[0]:], make([]int, len(rows)+1)
	for i := range offsets {
		offsets[i] = i * width
	}
	for i, row := range rows {
		CopyValue(data[i*width:], values[int(row)*width:], width)
	}
	return &Column{Type: c.Type, Len: len(rows), Data: data[:size:size], Offsets: offsets}
}
