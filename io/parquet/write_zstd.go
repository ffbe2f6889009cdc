package parquet

import (
	"math"
	"math/bits"
	"slices"

	"github.com/klauspost/compress/zstd"

	"github.com/gander-geo/gander/internal/shapes"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/parquet/internal/frame"
)

// compressor makes ZSTD frames.
type compressor struct {
	matcher *zstd.Encoder
	shapes  *shapeMatcher
	blocks  frame.Writer
	runs    []frame.Match
	trial   []byte
	packed  []byte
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
	c.packed = c.matcher.EncodeAll(src, slices.Grow(c.packed[:0], c.matcher.MaxEncodedSize(len(src))))
	return append(dst, c.packed...), nil
}

// compressFloats stores floats as they are if a sample of them does not shrink, as few measurements do.
func (c *compressor) compressFloats(dst, page []byte) (_ []byte, err error) {
	const sample = 2 << 10
	if len(page) < 4*sample || len(page) > math.MaxInt32 {
		return c.compress(dst, page)
	}
	// A sample from several places is not misled by one odd stretch.
	c.trial = c.trial[:0]
	for part := range 4 {
		c.trial = append(c.trial, page[part*(len(page)/32*8):][:sample/4]...)
	}
	if tried, err := c.compress(c.trial[sample:], c.trial); err != nil || len(tried) < sample {
		return c.compress(dst, page)
	}
	return c.blocks.AppendBlocks(frame.AppendHeader(dst, len(page)), page, 0, nil, true), nil
}

// compressSides is compressFloats for a page that ends with so many sides of
// boxes. All that repeats in those is the box of the row before, as after a join.
func (c *compressor) compressSides(dst, page []byte, count int) ([]byte, error) {
	const size, stride = 4, 31 // the sample's stride is prime, so as not to keep step with the runs
	first := len(page) - size*count
	sides, runs, repeats := table.View[uint32](page[first:]), c.runs[:0], 0
	for i := 1; i < count; i += stride {
		if sides[i] == sides[i-1] {
			repeats += stride
		}
	}
	if repeats <= count/4 || count < smallRows {
		return c.compressFloats(dst, page)
	}
	for i := 1; i < len(sides); i++ {
		from := i
		for i < len(sides) && sides[i] == sides[i-1] {
			i++
		}
		if i > from {
			runs = append(runs, frame.Match{Start: int32(first + size*from), End: int32(first + size*i), Offset: size})
		}
	}
	c.runs, c.blocks.CodeLiterals = runs, true
	c.packed = c.blocks.AppendBlocks(frame.AppendHeader(c.packed[:0], len(page)), page, 0, runs, true)
	return append(dst, c.packed...), nil
}

// wellMatched is the percentage of a page that is left if a shapeMatcher finds most of what it looks for.
const wellMatched = 85

// compressShapes is compress for a page that ends with a column of shapes in PLAIN.
func (c *compressor) compressShapes(dst, page []byte, column *table.Column) (_ []byte, err error) {
	if len(page) < smallBytes || len(page) > math.MaxInt32 {
		return c.compress(dst, page)
	}
	if c.shapes == nil {
		c.shapes = new(shapeMatcher)
	}
	if !c.shapes.digitsRepeat(column) {
		if c.packed = c.shapes.appendFrame(c.packed[:0], page, column); len(c.packed) <= len(page)*wellMatched/100 {
			return append(dst, c.packed...), nil
		}
	}
	return c.compress(dst, page)
}

// A column of points repeats itself every record, in a way that a general
// matcher takes ten times as long to find as it takes to spell out.
const (
	pointHeader    = pointSize - xySize
	pointSize      = shapes.PointSize
	pointRecord    = lengthSize + pointSize // in PLAIN
	pointsPerBlock = 4096
	// trialPoints are compressed in the general way, to see if that does much better.
	trialPoints = 256
)

// varyingBytes is how many bytes of x and y differ among plain points, given that the top ones of y often do not.
func varyingBytes(points []byte) int {
	first, differ := word(points, pointSize-8), uint64(0)
	for at := pointSize - 8; at < len(points); at += pointSize {
		differ |= word(points, at) ^ first
	}
	return 8 + (bits.Len64(differ)+7)/8
}

// compressPoints appends the frame of a page's levels and its points in PLAIN. It
// appends nothing if they are not many points whose digits are all but random.
func (c *compressor) compressPoints(dst, levels []byte, points *table.Column) (_ []byte, ok bool, err error) {
	if points.Len < smallRows || len(levels) > smallBytes {
		return dst, false, nil
	}
	data := shapes.PlainPoints(points)
	if data == nil {
		return dst, false, nil
	}
	varying := varyingBytes(data)
	c.trial = appendPlain(c.trial[:0], points.Slice(points.Len/2, points.Len/2+trialPoints))
	if tried, err := c.compress(dst, c.trial); err != nil || len(tried)-len(dst) < trialPoints*varying*9/10 {
		return dst, false, err
	}
	dst = frame.AppendHeader(dst, len(levels)+points.Len*pointRecord)

	// All up to the second point's x is given as it is, and so are the last x and y.
	// Each record between them runs from one point's x to the next one's.
	c.trial = appendPlain(append(c.trial[:0], levels...), points.Slice(0, 2))
	dst = frame.AppendRaw(dst, c.trial[:len(c.trial)-xySize], false)
	records := frame.Records{Size: pointRecord, Literals: varying}
	dst = records.Append(dst, data[pointSize+pointHeader:], 1, pointSize, true)
	for block := range slices.Chunk(data[2*pointSize:len(data)-pointSize], pointsPerBlock*pointSize) {
		dst = records.Append(dst, block[pointHeader:], len(block)/pointSize, pointSize, false)
	}
	return frame.AppendRaw(dst, data[len(data)-xySize:], true), true, nil
}
