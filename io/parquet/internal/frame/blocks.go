package frame

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/klauspost/compress/huff0"
)

// Match says that the bytes from Start to End repeat those that are Offset before them.
// It is at least ShortestMatch long, and its Offset is less than Window.
type Match struct{ Start, End, Offset int32 }

// sequence is some literals and then a match: a code for each of its numbers, and the bits that refine them.
type sequence struct {
	extra                          uint64
	literals, offset, length, bits uint8
}

// Writer is the scratch memory for writing blocks. Its zero value is ready to use.
type Writer struct {
	// CodeLiterals also compresses the bytes between matches, where that pays.
	CodeLiterals bool

	huffman                    *huff0.Scratch
	sequences                  []sequence
	literals, offsets, lengths codeTable
}

// AppendBlocks writes src[from:], given its matches in order, which it may change.
// The frame ends with it if it is last.
func (w *Writer) AppendBlocks(dst, src []byte, from int, matches []Match, last bool) []byte {
	for from < len(src) {
		to := min(from+LargestBlock, len(src))
		count, _ := slices.BinarySearchFunc(matches, to+1, func(m Match, end int) int { return int(m.End) - end })
		within := matches[:count]
		if matches = matches[count:]; len(matches) > 0 {
			// No match may go past the end of its block, so one that is longer than any is cut.
			if next := &matches[0]; int(next.Start) == from {
				to -= ShortestMatch
				within, next.Start = []Match{{next.Start, int32(to), next.Offset}}, int32(to)
			}
			to = min(to, int(matches[0].Start))
		}
		dst, from = w.appendBlock(dst, src, from, to, within, last && to == len(src)), to
	}
	return dst
}

func (w *Writer) appendBlock(dst, src []byte, from, to int, matches []Match, last bool) []byte {
	const headers = 6 // the block's and the literals'
	start := len(dst)
	if len(matches) > 0 {
		dst = slices.Grow(dst, headers+to-from+literalSlack)
		literals := dst[start+headers : cap(dst)]
		size := w.split(literals, src, from, matches)
		size += copy(literals[size:], src[matches[len(matches)-1].End:to])
		dst = w.appendSequences(w.appendLiterals(dst[:start+3], literals[:size]))
		if size = len(dst) - start - 3; size < to-from {
			appendBlockHeader(dst[:start], compressedBlock, size, last)
			return dst
		}
	}
	return AppendRaw(dst[:start], src[from:to], last)
}

// appendLiterals takes literals that lie just past dst and a header of three bytes.
func (w *Writer) appendLiterals(dst, literals []byte) []byte {
	if w.CodeLiterals && len(literals) >= 1<<10 {
		if w.huffman == nil {
			w.huffman = &huff0.Scratch{Reuse: huff0.ReusePolicyNone}
		}
		// It fails only where it would not pay.
		if coded, _, err := huff0.Compress4X(literals, w.huffman); err == nil {
			header := len(coded)<<22 | len(literals)<<4 | codedLiterals
			return append(append(binary.LittleEndian.AppendUint32(dst, uint32(header)), byte(header>>32)), coded...)
		}
	}
	return appendUint24(dst, len(literals)<<4|rawLiterals)[:len(dst)+3+len(literals)]
}

// split copies what lies before each match to literals, gives the size of that, and makes the sequences.
func (w *Writer) split(literals, src []byte, from int, matches []Match) (size int) {
	w.sequences = slices.Grow(w.sequences[:0], len(matches))[:len(matches)]
	sequences, offset := w.sequences[:len(matches)], int32(0)
	for i, m := range matches {
		count, length := int(m.Start)-from, int(m.End-m.Start)-ShortestMatch
		if count < 16 && length < 32 && m.Offset == offset && count > 0 && from+16 <= len(src) {
			*(*[16]byte)(literals[size:]) = [16]byte(src[from:])
			sequences[i] = sequence{literals: uint8(count), length: uint8(length)}
		} else {
			copy(literals[size:], src[from:m.Start])
			stored := uint32(m.Offset) + offsetBias
			if m.Offset == offset && count > 0 {
				stored = sameOffset
			}
			sequences[i].set(count, length, stored)
		}
		size, from, offset = size+count, int(m.End), m.Offset
	}
	return size
}

func (s *sequence) set(literals, length int, offset uint32) {
	const plainLiterals, plainLengths = 16, 32 // counts below these are their own codes
	var literalsBits, lengthBits uint8
	s.literals, literalsBits, literals = countCode(literals, plainLiterals, "\x01\x01\x01\x01\x02\x02\x03\x03\x04\x06\x07\x08\x09\x0a\x0b\x0c\x0d\x0e\x0f\x10")
	s.length, lengthBits, length = countCode(length, plainLengths, "\x01\x01\x01\x01\x02\x02\x03\x03\x04\x04\x05\x07\x08\x09\x0a\x0b\x0c\x0d\x0e\x0f\x10")
	s.offset = uint8(bits.Len32(offset) - 1)
	s.extra = uint64(literals) | (uint64(length)|uint64(offset&^(1<<s.offset))<<lengthBits)<<literalsBits
	s.bits = literalsBits + lengthBits + s.offset
}

// countCode gives n's code, and its place in the range of the code. The ranges from
// first on have a size of two to the power of each of widths.
func countCode(n, first int, widths string) (code, width uint8, rest int) {
	if n < first {
		return uint8(n), 0, 0
	}
	i := 0
	for rest = n - first; rest >= 1<<widths[i]; i++ {
		rest -= 1 << widths[i]
	}
	return uint8(first + i), widths[i], rest
}

// appendSequences writes the tables, and then the sequences from last to first.
func (w *Writer) appendSequences(dst []byte) []byte {
	sequences, literals, offsets, lengths := w.sequences, &w.literals, &w.offsets, &w.lengths
	literals.counts, offsets.counts, lengths.counts = [mostCodes]int32{}, [mostCodes]int32{}, [mostCodes]int32{}
	for i := range sequences {
		s := &sequences[i]
		literals.counts[s.literals%mostCodes]++
		offsets.counts[s.offset%mostCodes]++
		lengths.counts[s.length%mostCodes]++
	}
	const tableEach = 0b10_10_10_00
	dst = append(appendSequenceCount(dst, len(sequences)), tableEach)
	for _, t := range []*codeTable{literals, offsets, lengths} {
		dst = t.build(dst, len(sequences))
	}
	const longest = 12 // bytes of a sequence
	dst = slices.Grow(dst, longest*(len(sequences)+2))
	out := bitWriter{at: len(dst)}
	dst = dst[:cap(dst)]
	last := sequences[len(sequences)-1]
	a, b, c := offsets.first(last.offset), lengths.first(last.length), literals.first(last.literals)
	out = out.add(last.extra, last.bits).flush(dst)
	for i := len(sequences) - 2; i >= 0; i-- {
		s := &sequences[i]
		a, out = offsets.step(a, s.offset, out)
		b, out = lengths.step(b, s.length, out)
		c, out = literals.step(c, s.literals, out)
		if s.bits > 32 {
			out = out.flush(dst)
		}
		out = out.add(s.extra, s.bits).flush(dst)
	}
	out = out.add(uint64(b), accuracy).add(uint64(a), accuracy).add(uint64(c), accuracy)
	return out.add(1, 1).end(dst)
}
