package parquet

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/klauspost/compress/huff0"
)

// The ZSTD library takes no matches but its own. These are the parts of RFC 8878
// needed to write a frame from ours.
const (
	frameMagic = 0xfd2fb528
	// sizedFrame describes a frame with a window, no checksum, and its size in four bytes.
	sizedFrame                = 0b1000_0000
	windowLog, leastWindowLog = 22, 10
	largestBlock              = 128 << 10
	rawBlock, compressedBlock = 0, 2
	rawLiterals               = 0b1100 // with their size in twenty bits
	codedLiterals             = 0b1110 // in four streams, with both their sizes in eighteen bits
	// An offset is stored as three more than itself, and 1 repeats the last.
	offsetBias, sameOffset = 3, 1
	shortestMatch          = 3
)

func appendFrameHeader(dst []byte, size int) []byte {
	dst = append(binary.LittleEndian.AppendUint32(dst, frameMagic), sizedFrame, (windowLog-leastWindowLog)<<3)
	return binary.LittleEndian.AppendUint32(dst, uint32(size))
}

func appendBlockHeader(dst []byte, kind, size int, last bool) []byte {
	header := size<<3 | kind<<1
	if last {
		header |= 1
	}
	return appendUint24(dst, header)
}

func appendUint24(dst []byte, n int) []byte { return append(dst, byte(n), byte(n>>8), byte(n>>16)) }

// appendSequenceCount takes fewer than 0x7f00, which is more than a block has vertices and shapes, or runs of floats.
func appendSequenceCount(dst []byte, count int) []byte {
	if count >= 128 {
		dst = append(dst, byte(count>>8)+128)
	}
	return append(dst, byte(count))
}

// match says that the bytes from start to end repeat those that are offset before them.
type match struct{ start, end, offset int32 }

// sequence is some literals and then a match: a code for each of its numbers, and the bits that refine them.
type sequence struct {
	extra                          uint64
	literals, offset, length, bits uint8
}

// blockWriter is the scratch memory for writing blocks.
type blockWriter struct {
	huffman                    *huff0.Scratch // nil to leave literals as they are
	sequences                  []sequence
	literals, offsets, lengths codeTable
}

// appendBlocks writes src[from:], given its matches in order. The frame ends with it if it is last.
func (w *blockWriter) appendBlocks(dst, src []byte, from int, matches []match, last bool) []byte {
	for from < len(src) {
		to := min(from+largestBlock, len(src))
		count, _ := slices.BinarySearchFunc(matches, to+1, func(m match, end int) int { return int(m.end) - end })
		within := matches[:count]
		if matches = matches[count:]; len(matches) > 0 {
			// No match may go past the end of its block, so one that is longer than any is cut.
			if next := &matches[0]; int(next.start) == from {
				to -= shortestMatch
				within, next.start = []match{{next.start, int32(to), next.offset}}, int32(to)
			}
			to = min(to, int(matches[0].start))
		}
		dst, from = w.appendBlock(dst, src, from, to, within, last && to == len(src)), to
	}
	return dst
}

func (w *blockWriter) appendBlock(dst, src []byte, from, to int, matches []match, last bool) []byte {
	const headers = 6 // the block's and the literals'
	start := len(dst)
	if len(matches) > 0 {
		dst = slices.Grow(dst, headers+to-from+literalSlack)
		literals := dst[start+headers : cap(dst)]
		size := w.split(literals, src, from, matches)
		size += copy(literals[size:], src[matches[len(matches)-1].end:to])
		dst = w.appendSequences(w.appendLiterals(dst[:start+3], literals[:size]))
		if size = len(dst) - start - 3; size < to-from {
			appendBlockHeader(dst[:start], compressedBlock, size, last)
			return dst
		}
	}
	return append(appendBlockHeader(dst[:start], rawBlock, to-from, last), src[from:to]...)
}

// appendLiterals takes literals that lie just past dst and a header of three bytes.
func (w *blockWriter) appendLiterals(dst, literals []byte) []byte {
	if w.huffman != nil && len(literals) >= 1<<10 {
		// It fails only where it would not pay.
		if coded, _, err := huff0.Compress4X(literals, w.huffman); err == nil {
			header := len(coded)<<22 | len(literals)<<4 | codedLiterals
			return append(append(binary.LittleEndian.AppendUint32(dst, uint32(header)), byte(header>>32)), coded...)
		}
	}
	return appendUint24(dst, len(literals)<<4|rawLiterals)[:len(dst)+3+len(literals)]
}

// literalSlack is the room that lets a few literals be copied in a move of fixed size.
const literalSlack = 16

// split copies what lies before each match to literals, gives the size of that, and makes the sequences.
func (w *blockWriter) split(literals, src []byte, from int, matches []match) (size int) {
	w.sequences = resized(w.sequences, len(matches))
	sequences, offset := w.sequences[:len(matches)], int32(0)
	for i, m := range matches {
		count, length := int(m.start)-from, int(m.end-m.start)-shortestMatch
		if count < 16 && length < 32 && m.offset == offset && count > 0 && from+16 <= len(src) {
			*(*[16]byte)(literals[size:]) = [16]byte(src[from:])
			sequences[i] = sequence{literals: uint8(count), length: uint8(length)}
		} else {
			copy(literals[size:], src[from:m.start])
			stored := uint32(m.offset) + offsetBias
			if m.offset == offset && count > 0 {
				stored = sameOffset
			}
			sequences[i].set(count, length, stored)
		}
		size, from, offset = size+count, int(m.end), m.offset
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
func (w *blockWriter) appendSequences(dst []byte) []byte {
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
