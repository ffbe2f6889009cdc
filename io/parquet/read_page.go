package parquet

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"math/bits"
	"sync/atomic"

	pq "github.com/parquet-go/parquet-go/format"

	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/table"
)

// page is decoded once, by whichever worker begins it, and shared by its chunks.
type page struct {
	source     *source
	leaf       *node
	codec      pq.CompressionCodec
	header     pq.PageHeader
	encoding   pq.Encoding
	entries    int
	offset     int64
	packed     []byte // nil if it has yet to be read
	dictionary *page
	endsGroup  bool
	perRow     int // entries, on average in its row group
	// A part of a huge page is read from a stream, after the previous part.
	stream     *pageStream
	previous   *page
	endsStream bool

	begun atomic.Bool
	done  chan struct{} // closed once all below is set
	err   error
	// def is nil if every entry has a value, and rep if the leaf is in no list.
	def, rep []uint8
	values   *table.Column
	// picks has each entry's row of values, or table.NoRow; nil stands for 0, 1, 2, ….
	picks []int32
}

// decoder is the scratch memory for decoding pages.
type decoder struct {
	decompressor
	packed, body []byte
	padded       []byte
	levels       []int32
}

func (p *page) entrySize() int { return int(p.header.UncompressedPageSize) / max(p.entries, 1) }

// rowSize estimates the bytes that a row takes once it is decoded.
func (p *page) rowSize() int {
	entry := p.leaf.typ.Kind.Width()
	if entry == 0 {
		entry = 8 + p.entrySize()
		if p.dictionary != nil && p.isCoded() {
			entry += p.dictionary.entrySize()
		}
	}
	return entry * p.perRow
}

func (p *page) isCoded() bool {
	return p.encoding == pq.RLEDictionary || p.encoding == pq.PlainDictionary //nolint:staticcheck // the older name is still written
}

// begin decodes the page, unless some worker has begun to.
func (p *page) begin(d *decoder) {
	if p.begun.CompareAndSwap(false, true) {
		p.err = work.Guard(func() error { return p.decode(d) })
		close(p.done)
	}
}

func (p *page) isDone() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

func (p *page) decode(d *decoder) error {
	if p.isCoded() && p.dictionary != nil {
		p.dictionary.begin(d)
	}
	body, err := p.readLevels(d)
	if err != nil {
		return err
	}
	count := p.entries
	if p.def != nil {
		count = bytes.Count(p.def, []byte{p.leaf.def})
	}
	if p.isCoded() && count > 0 {
		err = p.decodeCodes(d, body, count)
	} else {
		p.values, err = d.decodeValues(p.leaf, p.encoding, body, count)
	}
	if err == nil && p.header.Type == pq.DictionaryPage && p.leaf.typ.Kind.IsBytes() {
		p.values.Data = append(p.values.Data, make([]byte, table.ShortCopy)...)
	}
	if err == nil && count < p.entries {
		p.spread(count)
	}
	return err
}

// readLevels sets the levels, and gives the values as they are encoded.
func (p *page) readLevels(d *decoder) ([]byte, error) {
	if p.stream != nil {
		return p.stream.readPart(d, p)
	}
	body, err := p.unpack(d)
	if err != nil || p.header.Type == pq.DictionaryPage {
		return body, err
	}
	return p.decodeLevels(d, body)
}

// unpack gives the levels and the values, uncompressed.
func (p *page) unpack(d *decoder) (body []byte, err error) {
	packed := p.packed
	if packed == nil {
		d.packed = resized(d.packed, int(p.header.CompressedPageSize))
		packed = d.packed
		if err := p.source.read(packed, p.offset); err != nil {
			return nil, err
		}
	}
	if p.header.CRC != 0 && crc32.ChecksumIEEE(packed) != uint32(p.header.CRC) {
		return nil, errChecksum()
	}
	size, bare, codec := int(p.header.UncompressedPageSize), 0, p.codec
	if v2 := &p.header.DataPageHeaderV2.V; p.header.Type == pq.DataPageV2 {
		bare = int(v2.RepetitionLevelsByteLength) + int(v2.DefinitionLevelsByteLength)
		if v2.RepetitionLevelsByteLength < 0 || v2.DefinitionLevelsByteLength < 0 || bare > min(size, len(packed)) {
			return nil, damaged("a page's levels are longer than the page")
		}
		if v2.IsCompressed.Valid && !v2.IsCompressed.V {
			codec = pq.Uncompressed
		}
	}
	if p.encoding == pq.Plain && p.leaf.element.Type.V == pq.ByteArray {
		body = make([]byte, size, size+zstdSlack) // which becomes the column's
	} else {
		d.body = resized(d.body, size+zstdSlack)
		body = d.body[:size]
	}
	copy(body, packed[:bare])
	return body, d.decompress(body[bare:], packed[bare:], codec)
}

// decodeLevels returns the rest of body.
func (p *page) decodeLevels(d *decoder, body []byte) (_ []byte, err error) {
	v1, v2 := &p.header.DataPageHeader.V, &p.header.DataPageHeaderV2.V
	if p.rep, body, err = p.levels(d, body, p.leaf.rep, v1.RepetitionLevelEncoding, v2.RepetitionLevelsByteLength); err != nil {
		return nil, err
	}
	if p.rep == nil && p.leaf.rep > 0 {
		p.rep = bytes.Repeat([]byte{p.leaf.rep}, p.entries)
	}
	p.def, body, err = p.levels(d, body, p.leaf.def, v1.DefinitionLevelEncoding, v2.DefinitionLevelsByteLength)
	return body, err
}

// levels reads one sort of level. They may be nil if all are the highest.
func (p *page) levels(d *decoder, body []byte, highest uint8, v1Encoding pq.Encoding, v2Size int32) (levels, rest []byte, err error) {
	width, size := bits.Len8(highest), int(v2Size)
	oldPacking := p.header.Type == pq.DataPage && v1Encoding == pq.BitPacked
	switch {
	case p.header.Type == pq.DataPageV2:
	case highest == 0:
		size = 0
	case oldPacking:
		size = (p.entries*width + 7) / 8
	case len(body) < 4:
		return nil, nil, errShortPage()
	default:
		size, body = int(binary.LittleEndian.Uint32(body)), body[4:]
	}
	if size > len(body) {
		return nil, nil, errShortPage()
	}
	coded, rest := body[:size], body[size:]
	if highest == 0 || !oldPacking && isOneRun(coded, p.entries, highest) {
		return nil, rest, nil
	}
	d.levels = resized(d.levels, p.entries)
	if oldPacking {
		unpackHighFirst(d.levels, coded, width)
	} else if err := d.decodeRuns(d.levels, coded, width); err != nil {
		return nil, nil, err
	}
	levels = make([]uint8, p.entries)
	for i, level := range d.levels {
		if uint32(level) > uint32(highest) {
			return nil, nil, damaged("a value is nested deeper than its type")
		}
		levels[i] = uint8(level)
	}
	return levels, rest, nil
}

func (p *page) decodeCodes(d *decoder, body []byte, count int) error {
	if p.dictionary == nil || len(body) == 0 {
		return damaged("a page lacks its dictionary or its codes")
	}
	p.picks = make([]int32, count, p.entries)
	if err := d.decodeRuns(p.picks, body[1:], int(body[0])); err != nil {
		return err
	}
	if <-p.dictionary.done; p.dictionary.err != nil {
		return p.dictionary.err
	}
	p.values = p.dictionary.values
	if _, most := extremes(table.View[uint32](p.picks)); int(most) >= p.values.Len {
		return damaged("a code is not in its dictionary")
	}
	return nil
}

// spread makes room among the picks of count values for the entries that have none.
func (p *page) spread(count int) {
	if p.picks == nil {
		p.picks = table.Sequence(p.entries)
	}
	p.picks = p.picks[:p.entries]
	for i := p.entries - 1; i >= count; i-- {
		if p.def[i] == p.leaf.def {
			count--
			p.picks[i] = p.picks[count]
		} else {
			p.picks[i] = table.NoRow
		}
	}
}

func errShortPage() error { return damaged("a page ends early") }

func errChecksum() error { return damaged("a page does not match its checksum") }
