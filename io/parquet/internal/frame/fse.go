package frame

import (
	"encoding/binary"
	"math/bits"
)

const (
	// accuracy is the bits in a state of a codeTable.
	accuracy, leastAccuracy = 6, 5
	states                  = 1 << accuracy
	// mostCodes is more than there are of any sort.
	mostCodes = 64
)

// codeTable is ZSTD's entropy coding, FSE, for one sort of code in a block.
type codeTable struct {
	counts [mostCodes]int32
	// moves has, by code and by the state that the decoder reaches after it, the way there.
	moves [mostCodes][states]move
}

// move is a state that stands for a code, and the bits that lead on from it.
type move struct{ state, bits, value, _ uint8 }

// build shares out the states by the counts, which add up to total, and appends their description.
func (t *codeTable) build(dst []byte, total int) []byte {
	shares := t.shares(total)
	var codes [states]uint8
	at := 0
	for code, share := range shares {
		for range share {
			codes[at], at = uint8(code), (at+states/2+states/8+3)%states
		}
	}
	dst = appendShares(dst, &shares)
	for state, code := range codes {
		width := accuracy + 1 - bits.Len(uint(shares[code]))
		reached := t.moves[code][shares[code]<<width-states:][:1<<width]
		for value := range reached {
			reached[value] = move{state: uint8(state), bits: uint8(width), value: uint8(value)}
		}
		shares[code]++
	}
	return dst
}

// shares gives each code that occurs at least one state.
func (t *codeTable) shares(total int) (shares [mostCodes]int) {
	left, commonest := states, 0
	for code, count := range t.counts {
		if count > 0 {
			shares[code], left = 1, left-1
		}
		if count > t.counts[commonest] {
			commonest = code
		}
	}
	if left == states-1 { // a table must have two codes
		shares[1-min(commonest, 1)], left = 1, left-1
	}
	spare := left
	for code, count := range t.counts {
		more := int(count) * spare / total
		shares[code], left = shares[code]+more, left-more
	}
	shares[commonest] += left
	return shares
}

func appendShares(dst []byte, shares *[mostCodes]int) []byte {
	out := bitWriter{at: len(dst)}.add(accuracy-leastAccuracy, 4)
	dst = append(dst, make([]byte, 2*mostCodes)...)
	for code, left := 0, states; left > 0; code++ {
		// The least values take a bit less, as far as the greatest possible one allows.
		value, width := shares[code]+1, bits.Len(uint(left+1))
		if short := 1<<width - 1 - (left + 1); value < short {
			width--
		} else if value >= 1<<(width-1) {
			value += short
		}
		out, left = out.add(uint64(value), uint8(width)), left-shares[code]
		// A share of none is followed by how many more of them come, up to three at a time.
		for more := shares[code] == 0; more; {
			zeros := 0
			for ; zeros < 3 && shares[code+1] == 0; code++ {
				zeros++
			}
			out, more = out.add(uint64(zeros), 2), zeros == 3
		}
		out = out.flush(dst)
	}
	return out.end(dst)
}

// first is a state for the code that is decoded last.
func (t *codeTable) first(code uint8) uint8 { return t.moves[code][0].state }

// step puts a code before a state.
func (t *codeTable) step(state, code uint8, out bitWriter) (uint8, bitWriter) {
	m := &t.moves[code%mostCodes][state%states]
	return m.state, out.add(uint64(m.value), m.bits)
}

// bitWriter packs bits, lowest first. It is passed by value so that it stays in registers.
type bitWriter struct {
	pending uint64
	count   uint8
	at      int
}

func (w bitWriter) add(value uint64, count uint8) bitWriter {
	return bitWriter{w.pending | value<<(w.count%64), w.count + count, w.at}
}

// flush leaves fewer than eight bits pending. It needs eight bytes of room in dst.
func (w bitWriter) flush(dst []byte) bitWriter {
	binary.LittleEndian.PutUint64(dst[w.at:], w.pending)
	return bitWriter{w.pending >> (w.count & 56), w.count % 8, w.at + int(w.count/8)}
}

func (w bitWriter) end(dst []byte) []byte { return dst[:w.add(0, 7).flush(dst).at] }
