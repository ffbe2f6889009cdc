package parquet

import (
	"encoding/binary"
	"hash/maphash"
	"slices"
	"unsafe"

	"github.com/gander-geo/gander/internal/table"
)

const (
	// dictionaryTrial is how many values are coded between checks that they repeat.
	dictionaryTrial = 1 << 10
	// mostDistinct bounds the work that a page leaves to be done in order.
	mostDistinct = 8 << 10
	// shortText is the length from which a value no longer fits in a key.
	shortText = 8
	// goldenRatio spreads the bits of a key to the top of their product.
	goldenRatio = 0x9e3779b97f4a7c15
)

// dictionary numbers distinct doubles, or runs of bytes.
// Unlike a table.Grouper it copies
// and hashes nothing to find a short one, which is most of what repeats.
type dictionary struct {
	values *table.Column
	slots  []dictionarySlot
	seed   maphash.Seed
	codes  []int32 // scratch
	// lenient is for the pages of small batches. Their few values prove little,
	// and must not rule out a dictionary for the pages after them.
	lenient bool
}

type dictionarySlot struct {
	key  uint64 // a double; a short value, with its length; or a long one's hash, with the top bit set
	code int32  // from 1; 0 in a free slot
}

func (d *dictionary) reset(t table.Type) {
	if d.values == nil {
		d.seed, d.slots = maphash.MakeSeed(), make([]dictionarySlot, 256)
	}
	clear(d.slots)
	d.values = table.NewColumn(t, 0)
}

// size is the memory that the dictionary holds.
func (d *dictionary) size() int { return d.values.Size() + len(d.slots)*int(unsafe.Sizeof(d.slots[0])) }

// encode gives c's distinct values and a code for each row; nil if too few repeat.
func (d *dictionary) encode(c *table.Column) (distinct *table.Column, codes []int32) {
	d.reset(c.Type)
	d.codes = resized(d.codes, c.Len)
	for from := 0; from < c.Len; from += dictionaryTrial {
		to := min(from+dictionaryTrial, c.Len)
		d.code(d.codes[from:to], c, from)
		if d.values.Len > mostDistinct || d.values.Len > to-to/32 && (!d.lenient || to >= dictionaryTrial) {
			return nil, nil
		}
	}
	return d.values, slices.Clone(d.codes)
}

// code fills codes for the rows of c that start at from, adding new values.
func (d *dictionary) code(codes []int32, c *table.Column, from int) {
	if c.Type.Kind == table.Float64 {
		d.codeWords(codes, table.Values[uint64](c)[from:])
	} else {
		d.codeBytes(codes, c, from)
	}
}

func (d *dictionary) codeWords(codes []int32, words []uint64) {
	for i, key := range words[:len(codes)] {
		at := d.home(key)
		for d.slots[at].key != key && d.slots[at].code != 0 {
			at = (at + 1) & (len(d.slots) - 1)
		}
		if codes[i] = d.slots[at].code - 1; codes[i] < 0 {
			table.Append(d.values, key)
			codes[i] = d.claim(at, key)
		}
	}
}

func (d *dictionary) codeBytes(codes []int32, c *table.Column, from int) {
	data, offsets := c.Data, c.Offsets[from:from+len(codes)+1]
	for i := range codes {
		start, end := offsets[i], offsets[i+1]
		value := data[start:end]
		var key uint64
		switch size := uint(len(value)); {
		case size >= shortText:
			key = maphash.Bytes(d.seed, value) | 1<<63
		case start+shortText <= len(data):
			key = binary.LittleEndian.Uint64(data[start:])&(1<<(8*size)-1) | uint64(size)<<56
		default:
			var padded [shortText]byte
			copy(padded[:], value)
			key = binary.LittleEndian.Uint64(padded[:]) | uint64(size)<<56
		}
		for at := d.home(key); ; at = (at + 1) & (len(d.slots) - 1) {
			slot := d.slots[at]
			if slot.code == 0 {
				d.values.AppendBytes(value)
				codes[i] = d.claim(at, key)
				break
			}
			if slot.key == key && (len(value) < shortText || string(value) == d.values.Text(int(slot.code-1))) {
				codes[i] = slot.code - 1
				break
			}
		}
	}
}

// home is the first slot to try for a key.
func (d *dictionary) home(key uint64) int {
	return int((key^key>>29)*goldenRatio>>36) & (len(d.slots) - 1)
}

// claim gives a free slot to the last of the values, and returns its code.
func (d *dictionary) claim(at int, key uint64) int32 {
	d.slots[at] = dictionarySlot{key, int32(d.values.Len)}
	if 4*d.values.Len > len(d.slots) {
		d.grow()
	}
	return int32(d.values.Len - 1)
}

func (d *dictionary) grow() {
	old := d.slots
	d.slots = make([]dictionarySlot, 2*len(old))
	for _, slot := range old {
		if slot.code != 0 {
			at := d.home(slot.key)
			for d.slots[at].code != 0 {
				at = (at + 1) & (len(d.slots) - 1)
			}
			d.slots[at] = slot
		}
	}
}
