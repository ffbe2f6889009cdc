package table

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"math"
	"math/bits"
	"unsafe"
)

// Grouper numbers distinct keys from 0, in order of first appearance. NULL
// equals NULL, NaN equals NaN, and the two zeros are equal.
//
// Keys and Find may run on many goroutines at once, but not beside Assign.
type Grouper struct {
	seed  maphash.Seed
	keys  *Column // each group's encoded key
	slots []slot  // open addressing; the length is a power of two
}

type slot struct {
	head  uint64 // the key's first bytes, which settle a short one with no further look-up
	hash  uint32
	group int32 // plus one, so that 0 is a free slot
}

// Keys are rows' keys, made ready for one [Grouper].
type Keys struct {
	encoded *Column
	hashes  []uint32
}

// NewGrouper starts with no groups.
func NewGrouper() *Grouper {
	return &Grouper{seed: maphash.MakeSeed(), keys: NewColumn(Blob.Type(), 0), slots: make([]slot, 64)}
}

// Len is the number of groups.
func (g *Grouper) Len() int { return g.keys.Len }

// Size is the memory that g holds, in bytes.
func (g *Grouper) Size() int { return g.keys.Size() + int(unsafe.Sizeof(slot{}))*len(g.slots) }

// Keys prepares the keys that the columns make up. Every call must give
// columns of the same types; with none, all rows have one key.
func (g *Grouper) Keys(rows int, columns ...*Column) Keys {
	size := 0
	for _, c := range columns {
		size += c.Size() + rows
	}
	keys := Keys{encoded: NewColumn(Blob.Type(), rows).Reserve(size + headSize), hashes: make([]uint32, rows)}
	for row := range rows {
		for _, c := range columns {
			keys.encoded.Data = c.AppendKey(keys.encoded.Data, row)
		}
		keys.encoded.EndBytes()
	}
	// Hashing apart from encoding keeps loads from waiting on the stores just made.
	keys.encoded.Data = append(keys.encoded.Data, make([]byte, headSize)...)
	salt := maphash.Bytes(g.seed, nil)
	for row := range rows {
		if key, head := keys.at(row); len(key) > headSize {
			keys.hashes[row] = uint32(maphash.Bytes(g.seed, key))
		} else {
			const odd = 0x9E3779B97F4A7C15
			high, low := bits.Mul64(head^salt, odd)
			keys.hashes[row] = uint32((high ^ low) * odd >> 32)
		}
	}
	return keys
}

const headSize = 8

// at gives a row's encoded key, and its first bytes as a number.
func (k *Keys) at(row int) (key []byte, head uint64) {
	from, to := k.encoded.Offsets[row], k.encoded.Offsets[row+1]
	return k.encoded.Data[from:to], binary.LittleEndian.Uint64(k.encoded.Data[from:]) & (1<<(8*uint(to-from)) - 1)
}

// Assign gives each row its group, and lists the rows that began a new one.
func (g *Grouper) Assign(keys Keys) (groups, founders []int32) {
	groups = make([]int32, len(keys.hashes))
	for row, hash := range keys.hashes {
		key, head := keys.at(row)
		s := g.slotOf(hash, head, key)
		if s.group == 0 {
			g.keys.AppendBytes(key)
			*s = slot{head, hash, int32(g.keys.Len)}
			founders = append(founders, int32(row))
		}
		groups[row] = s.group - 1
		if 2*g.keys.Len > len(g.slots) {
			g.grow()
		}
	}
	return groups, founders
}

// Find gives each row its group, or [NoRow] if its key was never assigned.
func (g *Grouper) Find(keys Keys) []int32 {
	const ahead = 128
	groups, mask := make([]int32, len(keys.hashes)), uint32(len(g.slots)-1)
	for from := 0; from < len(groups); from += ahead {
		hashes := keys.hashes[from:min(from+ahead, len(groups))]
		// With no branch on what they bring, these loads wait for memory together.
		for i, hash := range hashes {
			groups[from+i] = g.slots[hash&mask].group
		}
		for i, hash := range hashes {
			key, head := keys.at(from + i)
			if groups[from+i] != 0 {
				groups[from+i] = g.slotOf(hash, head, key).group
			}
			groups[from+i]--
		}
	}
	return groups
}

// slotOf finds the key's slot, or the free one where it belongs.
func (g *Grouper) slotOf(hash uint32, head uint64, key []byte) *slot {
	mask := uint32(len(g.slots) - 1)
	for at := hash & mask; ; at = (at + 1) & mask {
		s := &g.slots[at]
		if s.group == 0 || s.head == head && (len(key) <= headSize || s.hash == hash && bytes.Equal(key, g.keys.Bytes(int(s.group-1)))) {
			return s
		}
	}
}

func (g *Grouper) grow() {
	old := g.slots
	g.slots = make([]slot, 2*len(old))
	mask := uint32(len(g.slots) - 1)
	for _, s := range old {
		if s.group != 0 {
			at := s.hash & mask
			for g.slots[at].group != 0 {
				at = (at + 1) & mask
			}
			g.slots[at] = s
		}
	}
}

// AppendKey writes a value as bytes that are the same just for values that a
// [Grouper] holds equal, and that never begin another value's.
func (c *Column) AppendKey(dst []byte, row int) []byte {
	if c.IsNull(row) {
		return append(dst, 0)
	}
	switch kind := c.Type.Kind; {
	case kind.IsBytes():
		value := c.Bytes(row)
		return append(binary.AppendUvarint(dst, uint64(len(value))+1), value...)
	case kind == Float64:
		return appendFloatKey(dst, Values[float64](c)[row])
	case kind == Float32:
		return appendFloatKey(dst, float64(Values[float32](c)[row]))
	case kind == List:
		from, to := c.Offsets[row], c.Offsets[row+1]
		dst = binary.AppendUvarint(dst, uint64(to-from)+1)
		for item := from; item < to; item++ {
			dst = c.Children[0].AppendKey(dst, item)
		}
		return dst
	default:
		width := kind.Width()
		dst = append(append(dst, 1), c.Data[row*width:(row+1)*width]...)
		for _, member := range c.Children {
			dst = member.AppendKey(dst, row)
		}
		return dst
	}
}

func appendFloatKey(dst []byte, value float64) []byte {
	switch {
	case value == 0:
		value = 0
	case math.IsNaN(value):
		value = math.NaN()
	}
	return binary.LittleEndian.AppendUint64(append(dst, 1), math.Float64bits(value))
}

// Members lists the rows of each group, in row order.
type Members struct {
	starts []int32
	rows   []int32
}

// MembersOf inverts the rows' groups, of which there are count. A row whose
// group is [NoRow] is in none.
func MembersOf(groups []int32, count int) Members {
	starts := make([]int32, count+2)
	for _, group := range groups {
		if group >= 0 {
			starts[group+2]++
		}
	}
	for i := 2; i < len(starts); i++ {
		starts[i] += starts[i-1]
	}
	rows := make([]int32, starts[count+1])
	for row, group := range groups {
		if group >= 0 {
			rows[starts[group+1]] = int32(row)
			starts[group+1]++
		}
	}
	return Members{starts, rows}
}

// Of is the rows of one group.
func (m Members) Of(group int) []int32 { return m.rows[m.starts[group]:m.starts[group+1]] }
