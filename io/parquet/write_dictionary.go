package parquet

import (
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"slices"

	"github.com/gander-geo/gander/internal/table"
)

const (
	// dictionaryTrial is how many values are coded between checks that they repeat.
	dictionaryTrial = 1 << 10
	// mostDistinct bounds the work that a page leaves for the end of its row group.
	mostDistinct = 8 << 10
	// shortText is the length from which a value no longer fits in a key.
	shortText = 16
	// slotsPerKey keeps collisions, which the processor cannot predict, rare.
	slotsPerKey = 8
	// goldenRatio spreads the bits of a key to the top of their product.
	goldenRatio = 0x9e3779b97f4a7c15
)

// dictionary numbers distinct doubles, or runs of bytes. Unlike a table.Grouper
// it copies and hashes nothing to find a short one, which is most of what repeats.
type dictionary struct {
	values *table.Column // is overwritten after the next reset
	// keys are by code plus one. A search puts what it looks for first, where a free slot leads.
	keys  []dictionaryKey
	slots []int32
	seed  maphash.Seed
	codes []int32 // scratch
	// lenient is for the pages of small batches. Their few values prove little,
	// and must not rule out a dictionary for the pages after them.
	lenient bool
}

// dictionaryKey is a double; a short value, with its length on top; or a long one's hash, with all of high set.
type dictionaryKey struct{ low, high uint64 }

func (d *dictionary) reset(t table.Type) {
	if d.values == nil {
		d.seed, d.values = maphash.MakeSeed(), new(table.Column)
	}
	*d.values = table.Column{Type: t, Data: d.values.Data[:0], Offsets: append(d.values.Offsets[:0], 0)}
	d.keys, d.slots = resized(d.keys, 1), d.slots[:0]
}

// encode gives c's distinct values and a code for each row; nil if too few repeat.
func (d *dictionary) encode(c *table.Column) (distinct *table.Column, codes []uint16) {
	d.reset(c.Type)
	d.codes = resized(d.codes, c.Len)
	for from := 0; from < c.Len; from += dictionaryTrial {
		to := min(from+dictionaryTrial, c.Len)
		d.code(d.codes[from:to], c, from)
		if d.values.Len > mostDistinct || d.values.Len > to-to/32 && (!d.lenient || to >= dictionaryTrial) {
			return nil, nil
		}
	}
	codes = make([]uint16, c.Len)
	for i, code := range d.codes {
		codes[i] = uint16(code)
	}
	distinct = &table.Column{Type: c.Type, Len: d.values.Len, Data: slices.Clone(d.values.Data)}
	if c.Type.Kind.IsBytes() {
		distinct.Offsets = slices.Clone(d.values.Offsets)
	}
	return distinct, codes
}

// code fills codes for the rows of c that start at from, adding new values.
func (d *dictionary) code(codes []int32, c *table.Column, from int) {
	d.makeRoom(len(codes))
	if c.Type.Kind == table.Float64 {
		d.codeWords(codes, table.Values[uint64](c)[from:])
	} else {
		d.codeBytes(codes, c, from)
	}
}

func (d *dictionary) makeRoom(more int) {
	d.keys = slices.Grow(d.keys, more)
	if needed := slotsPerKey / 2 * (len(d.keys) + more); needed > len(d.slots) {
		d.slots = resized(d.slots, 2<<bits.Len(uint(needed)))
		clear(d.slots)
		for i, key := range d.keys[1:] {
			at := key.home(d.slots)
			for d.slots[at] != 0 {
				at = (at + 1) & (len(d.slots) - 1)
			}
			d.slots[at] = int32(i + 1)
		}
	}
}

// codeWords adds every value, and keeps the new ones, so that no branch depends on which are.
func (d *dictionary) codeWords(codes []int32, words []uint64) {
	keys, slots, next := d.keys[:cap(d.keys)], d.slots, int32(len(d.keys))
	for i, word := range words[:len(codes)] {
		key := dictionaryKey{low: word}
		keys[0], keys[next] = key, key
		at := key.home(slots)
		for keys[slots[at]].low != word {
			at = (at + 1) & (len(slots) - 1)
		}
		found := slots[at]
		isNew := (found - 1) >> 31
		found, next = found|next&isNew, next-isNew
		slots[at], codes[i] = found, found-1
	}
	for _, key := range keys[len(d.keys):next] {
		d.values.Data = binary.LittleEndian.AppendUint64(d.values.Data, key.low)
	}
	d.keys, d.values.Len = keys[:next], int(next-1)
}

func (d *dictionary) codeBytes(codes []int32, c *table.Column, from int) {
	data, offsets, keys, slots := c.Data, c.Offsets[from:from+len(codes)+1], d.keys, d.slots
	for i := range codes {
		start, end := offsets[i], offsets[i+1]
		value := data[start:end]
		var key dictionaryKey
		switch {
		case len(value) >= shortText:
			key = dictionaryKey{maphash.Bytes(d.seed, value), 1<<64 - 1}
		case start+shortText <= len(data):
			key = shortKey((*[shortText]byte)(data[start:]), uint64(len(value)))
		default:
			var padded [shortText]byte
			key = shortKey(&padded, uint64(copy(padded[:], value)))
		}
		for at := key.home(slots); ; at = (at + 1) & (len(slots) - 1) {
			found := slots[at]
			if found == 0 {
				d.values.AppendBytes(value)
				slots[at], codes[i], keys = int32(len(keys)), int32(len(keys)-1), append(keys, key)
				break
			}
			if keys[found] == key && (len(value) < shortText || string(value) == d.values.Text(int(found-1))) {
				codes[i] = found - 1
				break
			}
		}
	}
	d.keys = keys
}

// shortKey ignores what follows the first size bytes.
func shortKey(value *[shortText]byte, size uint64) dictionaryKey {
	whole, part := -(size >> 3), uint64(1)<<(size&7*8)-1
	return dictionaryKey{binary.LittleEndian.Uint64(value[:]) & (whole | part), binary.LittleEndian.Uint64(value[8:])&whole&part | size<<56}
}

// home is the first slot to try for a key.
func (k dictionaryKey) home(slots []int32) int {
	mixed := k.low + k.high*goldenRatio
	return int((mixed^mixed>>29)*goldenRatio>>36) & (len(slots) - 1)
}
