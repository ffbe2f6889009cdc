package table

import (
	"encoding/binary"
	"math"

	"github.com/gander-geo/gander/geom/work"
)

// Taker is [Batch.Take] for a batch that is taken from many times, out of
// order, and never with [NoRow]. Values that are all equally long, as points
// are, or all very short, it finds without their offsets: a cache miss fewer.
func (b *Batch) Taker(w *work.Worker) (func(rows []int32) *Batch, error) {
	rest, takers := b.Append(), make([]func([]int32) *Column, len(b.Columns))
	err := w.ForEach(len(takers), func(w *work.Worker, i int) (err error) {
		if takers[i], err = quickTaker(w, b.Columns[i]); takers[i] != nil {
			rest.Columns[i] = nil
		}
		return err
	})
	return func(rows []int32) *Batch {
		out := rest.Take(rows).Append()
		for i, take := range takers {
			if take != nil {
				out.Columns[i] = take(rows)
			}
		}
		return out
	}, err
}

// packedBytes is the longest value that fits a word, beside its length.
const packedBytes = 7

// quickTaker is nil for a column that has no quicker way than [Column.Take].
func quickTaker(w *work.Worker, c *Column) (func([]int32) *Column, error) {
	if c == nil || !c.Type.Kind.IsBytes() {
		return nil, nil
	}
	least, most := math.MaxInt, 0
	for row := range c.Len {
		width := c.Offsets[row+1] - c.Offsets[row]
		least, most = min(least, width), max(most, width)
		if most > ShortCopy || most > packedBytes && least < most {
			return nil, nil
		}
	}
	if least == most && most > 0 { // so none is NULL
		return func(rows []int32) *Column { return c.takeEven(rows, most) }, nil
	}
	words := make([]uint64, c.Len)
	packed := FromValues(Uint64.Type(), words, c.Nulls)
	t := c.Type
	return func(rows []int32) *Column { return unpack(t, packed.Take(rows)) },
		w.ForSpans(c.Len, sortSpan, func(_ *work.Worker, from, to int) error {
			for row := from; row < to; row++ {
				words[row] = textWord(c.Bytes(row))
			}
			return nil
		})
}

func unpack(t Type, packed *Column) *Column {
	data, offsets, end := make([]byte, packed.Len*packedBytes+1), make([]int, packed.Len+1), 0
	for i, word := range Values[uint64](packed) {
		binary.BigEndian.PutUint64(data[end:], word)
		end += int(uint8(word))
		offsets[i+1] = end
	}
	return &Column{Type: t, Len: packed.Len, Nulls: packed.Nulls, Data: data[:end:end], Offsets: offsets}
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
