package parquet

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/klauspost/compress/zstd"

	"github.com/gander-geo/gander/internal/table"
)

// compressor makes ZSTD frames.
type compressor struct {
	matcher *zstd.Encoder
	trial   []byte
	frame   []byte
}

func (c *compressor) compress(dst, src []byte) (_ []byte, err error) {
	if c.matcher == nil {
		c.matcher, err = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1),
			zstd.WithEncoderCRC(false), zstd.WithZeroFrames(true), zstd.WithWindowSize(1<<20))
		if err != nil {
			return nil, err
		}
	}
	// Pages are kept until their row group is written, so dst grows once, to what it needs.
	c.frame = c.matcher.EncodeAll(src, slices.Grow(c.frame[:0], c.matcher.MaxEncodedSize(len(src))))
	return append(dst, c.frame...), nil
}

// A column of points repeats itself every record, in a way that a general
// matcher takes ten times as long to find as it takes to spell out. These
// are the parts of RFC 8878 needed to do that.
const (
	frameMagic = 0xfd2fb528
	// oneSegment describes a frame with no checksum, and its size in four bytes.
	oneSegment                = 0b1010_0000
	rawBlock, compressedBlock = 0, 2
	rawLiterals               = 0b1100 // with their size in twenty bits
	// oneSymbolEach says that all of a block's sequences have the same codes.
	oneSymbolEach = 0b01_01_01_00
	// An offset is stored as three more than itself, and 1 repeats the last.
	offsetBias, sameOffset = 3, 1
	shortestMatch          = 3

	pointHeader    = 5
	pointSize      = pointHeader + 16
	pointRecord    = 4 + pointSize // in PLAIN
	pointsPerBlock = 4096
	// trialPoints are compressed in the general way, to see if that does much better.
	trialPoints = 256
)

// varyingBytes is how many bytes of x and y differ among plain points, given that
// the top ones of y often do not. It is 0 if c holds anything else.
func varyingBytes(c *table.Column) int {
	data := c.Data[c.Offsets[0]:c.Offsets[c.Len]]
	if len(data) != c.Len*pointSize {
		return 0
	}
	word := binary.LittleEndian.Uint64
	var headers, ys uint64
	for i, offset := range c.Offsets[:c.Len] {
		if offset != c.Offsets[0]+i*pointSize {
			return 0
		}
		p := data[i*pointSize:][:pointSize]
		headers, ys = headers|(word(p)^word(data)), ys|(word(p[pointSize-8:])^word(data[pointSize-8:]))
	}
	if headers&(1<<(8*pointHeader)-1) != 0 {
		return 0
	}
	return 8 + (bits.Len64(ys)+7)/8
}

// compressPoints appends the frame of a page's levels and its points in PLAIN. It
// appends nothing if they are not many points whose digits are all but random.
func (c *compressor) compressPoints(dst, levels []byte, points *table.Column) (_ []byte, ok bool, err error) {
	if points.Len < smallRows || len(levels) > smallBytes {
		return dst, false, nil
	}
	varying := varyingBytes(points)
	if varying == 0 {
		return dst, false, nil
	}
	c.trial = appendPlain(c.trial[:0], points.Slice(points.Len/2, points.Len/2+trialPoints))
	if tried, err := c.compress(dst, c.trial); err != nil || len(tried)-len(dst) < trialPoints*varying*9/10 {
		return dst, false, err
	}
	data := points.Data[points.Offsets[0]:points.Offsets[points.Len]]
	dst = append(binary.LittleEndian.AppendUint32(dst, frameMagic), oneSegment)
	dst = binary.LittleEndian.AppendUint32(dst, uint32(len(levels)+points.Len*pointRecord))

	// All up to the second point's x is given as it is, and so are the last x and y.
	start := appendPlain(c.trial[:0], points.Slice(0, 2))[:2*pointRecord-16]
	dst = append(append(appendBlockHeader(dst, rawBlock, len(levels)+len(start), false), levels...), start...)
	dst = appendPointBlock(dst, data[pointSize:2*pointSize], varying, pointRecord+offsetBias)
	for block := range slices.Chunk(data[2*pointSize:len(data)-pointSize], pointsPerBlock*pointSize) {
		dst = appendPointBlock(dst, block, varying, sameOffset)
	}
	return append(appendBlockHeader(dst, rawBlock, 16, true), data[len(data)-16:]...), true, nil
}

// appendPointBlock writes a sequence for each point: its varying bytes as
// literals, and then a match that runs to the next point's x. Only a block of one
// point may have an offset other than sameOffset.
func appendPointBlock(dst, points []byte, varying int, offset uint8) []byte {
	count, start := len(points)/pointSize, len(dst)
	dst = appendUint24(appendBlockHeader(dst, compressedBlock, 0, false), count*varying<<4|rawLiterals)
	at := len(dst)
	dst = slices.Grow(dst, count*varying+16)[:at+count*varying+16]
	for i := range count {
		*(*[16]byte)(dst[at+i*varying:]) = [16]byte(points[i*pointSize+pointHeader:])
	}
	if dst = dst[:len(dst)-16]; count >= 128 {
		dst = append(dst, byte(count>>8)+128)
	}
	dst = append(dst, byte(count), oneSymbolEach, byte(varying), byte(bits.Len8(offset)-1), byte(pointRecord-varying-shortestMatch))
	// A length of 16 literals takes an extra bit, 0. The offset's top bit marks the end of the bits.
	zeros := count * (varying / 16)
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
