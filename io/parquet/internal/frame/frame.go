// Package frame writes ZSTD frames (RFC 8878) from matches that the caller has
// found, since the ZSTD library takes no matches but its own.
//
// A frame is [AppendHeader] and then blocks: [Writer.AppendBlocks] for any
// matches, [Records.Append] for the same match over and over, and [AppendRaw] for
// none. Nothing checks that the matches are true, or that the blocks add up to
// the size in the header.
package frame

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// The limits of a frame, in bytes.
const (
	Window        = 1 << windowLog
	LargestBlock  = 128 << 10
	ShortestMatch = 3
)

const (
	magic = 0xfd2fb528
	// sizedFrame describes a frame with a window, no checksum, and its size in four bytes.
	sizedFrame                = 0b1000_0000
	windowLog, leastWindowLog = 22, 10
	rawBlock, compressedBlock = 0, 2
	rawLiterals               = 0b1100 // with their size in twenty bits
	codedLiterals             = 0b1110 // in four streams, with both their sizes in eighteen bits
	// An offset is stored as three more than itself, and 1 repeats the last.
	offsetBias, sameOffset = 3, 1
	// literalSlack is the room that lets a few literals be copied in a move of fixed size.
	literalSlack = 16
)

// AppendHeader starts a frame that decodes to size bytes.
func AppendHeader(dst []byte, size int) []byte {
	dst = append(binary.LittleEndian.AppendUint32(dst, magic), sizedFrame, (windowLog-leastWindowLog)<<3)
	return binary.LittleEndian.AppendUint32(dst, uint32(size))
}

// AppendRaw writes one block, as it is. The frame ends with it if it is last.
func AppendRaw(dst, src []byte, last bool) []byte {
	return append(appendBlockHeader(dst, rawBlock, len(src), last), src...)
}

// Records are stretches of Size bytes, fewer than 35. The first Literals of each,
// from 1 to 16, are its own. The rest, at least ShortestMatch, repeat the record before.
type Records struct{ Size, Literals int }

// Append writes one block of records, whose literals start every stride
// bytes in src, with 16 bytes to read at each. The first of a frame's records
// needs a block of its own, since it states the offset that the others reuse.
func (r Records) Append(dst, src []byte, count, stride int, first bool) []byte {
	const oneSymbolEach = 0b01_01_01_00 // all of a block's sequences have the same codes
	start, size, offset := len(dst), count*r.Literals, uint8(sameOffset)
	if first {
		offset = uint8(r.Size + offsetBias)
	}
	dst = appendUint24(appendBlockHeader(dst, compressedBlock, 0, false), size<<4|rawLiterals)
	at := len(dst)
	dst = slices.Grow(dst, size+literalSlack)[:at+size+literalSlack]
	for i := range count {
		*(*[16]byte)(dst[at+i*r.Literals:]) = [16]byte(src[i*stride:])
	}
	dst = append(appendSequenceCount(dst[:at+size], count), oneSymbolEach,
		byte(r.Literals), byte(bits.Len8(offset)-1), byte(r.Size-r.Literals-ShortestMatch))
	// A length of 16 literals takes an extra bit, 0. The offset's top bit marks the end of the bits.
	zeros := count * (r.Literals / 16)
	dst = append(append(dst, make([]byte, zeros/8)...), offset<<(zeros%8))
	appendBlockHeader(dst[:start], compressedBlock, len(dst)-start-3, false)
	return dst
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
