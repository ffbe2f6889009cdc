package table

import "math/bits"

// Mask is a set of rows, a bit each. Rows past its end are not in it, so the
// nil Mask is the empty set of any length.
type Mask []uint64

// Has reports whether row is in the set.
func (m Mask) Has(row int) bool {
	word := uint(row) >> 6
	return word < uint(len(m)) && m[word]&(1<<(uint(row)&63)) != 0
}

// Add puts row in the set.
func (m *Mask) Add(row int) {
	word := row >> 6
	if word >= len(*m) {
		*m = append(*m, make(Mask, word+1-len(*m))...)
	}
	(*m)[word] |= 1 << (uint(row) & 63)
}

// Count is the number of rows in the set.
func (m Mask) Count() int {
	n := 0
	for _, word := range m {
		n += bits.OnesCount64(word)
	}
	return n
}

// Rows yields the rows in the set, in order.
func (m Mask) Rows(yield func(int) bool) {
	for i, word := range m {
		for ; word != 0; word &= word - 1 {
			if !yield(i<<6 + bits.TrailingZeros64(word)) {
				return
			}
		}
	}
}

// Union is a new set of the rows in either.
func (m Mask) Union(o Mask) Mask {
	if len(m) < len(o) {
		m, o = o, m
	}
	both := append(Mask(nil), m...)
	for i, word := range o {
		both[i] |= word
	}
	return both
}

// addRange adds those of o's rows from up to to, moved so that from lands on at.
func (m *Mask) addRange(o Mask, from, to, at int) {
	for row := from; row < min(to, len(o)<<6); row++ {
		if o.Has(row) {
			m.Add(at + row - from)
		}
	}
}
