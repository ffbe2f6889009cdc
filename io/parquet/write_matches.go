package parquet

import (
	"encoding/binary"
	"math/bits"
	"unsafe"

	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/parquet/internal/frame"
)

const (
	xySize                         = 16
	vertexHashBits, endingHashBits = 15, 12
)

// shapeMatcher finds what repeats in a page of WKB, by looking only where it
// is likely to: the start of a shape is like that of another as long, a vertex
// may have come before, and if not its y begins like the last one's. A general
// matcher takes several times as long, and misses the last of these as too short.
type shapeMatcher struct {
	blocks   frame.Writer
	page     []byte
	matches  []frame.Match
	matched  int // where the last match ends
	previous int // where the last vertex starts
	starts   [256]int32
	vertices [1 << vertexHashBits]int32
	endings  [1 << endingHashBits]uint64 // an ordinate's low bits, under a hash of its vertex
}

// digitsRepeat reports whether different vertices often end in the same bits, as they do
// if they are rounded or in line. Only a general matcher makes use of that.
func (m *shapeMatcher) digitsRepeat(shapes *table.Column) bool {
	const places, perPlace, lowBits = 8, 128, 1<<24 - 1
	clear(m.endings[:])
	sampled, repeats := 0, 0
	for place := range places {
		enough := sampled + perPlace
		for row := shapes.Len * place / places; row < shapes.Len*(place+1)/places && sampled < enough; row++ {
			shapes.Geometry(row).EachRun(func(ordinates []float64, stride int) {
				for words := table.View[uint64](ordinates); len(words) > 0 && sampled < enough; words = words[stride:] {
					for _, ordinate := range words[:stride] {
						ending := ordinate&lowBits | (words[0]+3*words[1])*goldenRatio&^lowBits
						slot := &m.endings[ending&lowBits*goldenRatio>>(64-endingHashBits)]
						if differ := *slot ^ ending; differ != 0 && differ&lowBits == 0 {
							repeats++
						}
						*slot, sampled = ending, sampled+1
					}
				}
			})
		}
	}
	return repeats > sampled/64
}

// appendFrame compresses a page that ends with shapes in PLAIN.
func (m *shapeMatcher) appendFrame(dst, page []byte, shapes *table.Column) []byte {
	m.page, m.matches, m.matched, m.previous = page, m.matches[:0], 0, 0
	clear(m.starts[:])
	clear(m.vertices[:])
	dst = frame.AppendHeader(dst, len(page))
	at, written := len(page)-plainSize(shapes), 0
	for row := range shapes.Len {
		shape := shapes.Geometry(row)
		end := at + lengthSize + len(shape)
		if end > m.matched {
			// Blocks are written while their bytes are in the cache.
			if upTo := max(at, m.matched); end-written > frame.LargestBlock && upTo > written {
				dst, m.matches, written = m.blocks.AppendBlocks(dst, page[:upTo], written, m.matches, false), m.matches[:0], upTo
				m.matched = upTo
			}
			m.findStart(at, len(shape))
		}
		if end > m.matched {
			shape.EachRun(func(ordinates []float64, stride int) {
				from := at + lengthSize + offsetIn(shape, ordinates)
				m.findVertices(from, from+8*len(ordinates), 8*stride)
			})
		}
		at = end
	}
	return m.blocks.AppendBlocks(dst, page, written, m.matches, true)
}

// offsetIn is where the ordinates start in the bytes that they are a view of.
func offsetIn(shape []byte, ordinates []float64) int {
	return int(uintptr(unsafe.Pointer(&ordinates[0])) - uintptr(unsafe.Pointer(&shape[0])))
}

func (m *shapeMatcher) findStart(at, size int) {
	slot := &m.starts[uint32(size)*0x9e3779b1>>24]
	if like := int(*slot); like > 0 {
		m.add(at, at-like)
	}
	*slot = int32(at)
}

func (m *shapeMatcher) findVertices(at, end, size int) {
	page, previous := m.page, m.previous
	lastY := word(page, previous+8)
	for ; at < end; previous, at = at, at+size {
		xy := (*[xySize]byte)(page[at:])
		x, y := binary.LittleEndian.Uint64(xy[:]), binary.LittleEndian.Uint64(xy[8:])
		alike := bits.LeadingZeros64(y^lastY) / 8
		if lastY = y; at+xySize <= m.matched {
			continue
		}
		slot := &m.vertices[(x+bits.RotateLeft64(y, 29))*goldenRatio>>(64-vertexHashBits)]
		if seen := int(*slot); word(page, seen) == x && word(page, seen+8) == y && m.add(at, at-seen) {
			continue
		}
		*slot = int32(at)
		if start := at + xySize - alike; alike >= frame.ShortestMatch && start >= m.matched && at-previous < frame.Window {
			m.note(start, at+xySize, at-previous)
		}
	}
	m.previous = previous
}

// add notes the longest match from at on, if there is one.
func (m *shapeMatcher) add(at, offset int) bool {
	if offset <= 0 || offset >= frame.Window {
		return false
	}
	page, start := m.page, max(at, m.matched)
	end := start
	for end+8 <= len(page) {
		if differ := word(page, end) ^ word(page, end-offset); differ != 0 {
			end += bits.TrailingZeros64(differ) / 8
			break
		}
		end += 8
	}
	if end-start <= frame.ShortestMatch {
		return false
	}
	m.note(start, end, offset)
	return true
}

func (m *shapeMatcher) note(start, end, offset int) {
	m.matches, m.matched = append(m.matches, frame.Match{Start: int32(start), End: int32(end), Offset: int32(offset)}), end
}

func word(data []byte, at int) uint64 { return binary.LittleEndian.Uint64(data[at : at+8]) }
