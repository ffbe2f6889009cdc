package parquet

import (
	"encoding/binary"
	"hash/crc32"
	"math"
	"math/bits"

	"github.com/parquet-go/parquet-go/encoding/delta"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	pq "github.com/parquet-go/parquet-go/format"

	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
)

const (
	// headerRoom exceeds the longest page header that is written, of about 50 bytes.
	headerRoom = 64
	// mostFree is how many buffers a leaf keeps for later pages: about a row group's.
	mostFree = 32
)

// outPage is one leaf's share of a batch.
type outPage struct {
	entries, nulls int
	levels         []byte

	// Values that repeat are left as codes for the distinct ones, since their
	// row group's dictionary is not known yet. Others are sealed at once.
	distinct *table.Column
	codes    []uint16
	sealed   sealedPage
	bounds   bounds // of the values in sealed
}

// size is the memory that the page holds.
func (p *outPage) size() int {
	if p.distinct == nil {
		return len(p.sealed.bytes)
	}
	return len(p.levels) + p.distinct.Size() + 2*len(p.codes)
}

// sealedPage is a page as it lies in the file.
type sealedPage struct {
	buffer   []byte // which ends with bytes
	bytes    []byte
	unpacked int // its size without compression
	encoding pq.Encoding
}

// encoder is the scratch memory for making pages.
type encoder struct {
	compressor
	seen           dictionary
	body, coded    []byte
	codes, numbers []int32
}

// pages encodes a batch as a page for each leaf.
func (e *encoder) pages(leaves []*outLeaf, b *table.Batch) ([]*outPage, error) {
	pages := make([]*outPage, 0, len(leaves))
	var err error
	for _, c := range b.Columns {
		shred(c, entries{}, func(at entries, values *table.Column) {
			if err == nil {
				page := &outPage{}
				err = e.fill(page, leaves[len(pages)], at, values)
				pages = append(pages, page)
			}
		})
	}
	return pages, err
}

func (e *encoder) fill(p *outPage, leaf *outLeaf, at entries, values *table.Column) (err error) {
	p.entries = max(values.Len, len(at.rows))
	p.nulls, values = p.entries-values.Len, stored(values, leaf.physical)
	if leaf.maxRep > 0 {
		if p.levels, err = e.appendLevels(p.levels, at.rep, leaf.maxRep, p.entries); err != nil {
			return err
		}
	}
	if p.levels, err = e.appendLevels(p.levels, at.def, leaf.maxDef, p.entries); err != nil {
		return err
	}
	if leaf.kind == table.Geometry {
		p.bounds.unknown = true
		return e.sealShapes(p, values, leaf)
	}
	if leaf.physical == pq.ByteArray || leaf.physical == pq.Double {
		if p.distinct, p.codes = e.seen.encode(values); p.distinct != nil {
			return nil
		}
	}
	return e.sealValues(p, values, leaf)
}

// appendLevels writes count levels, which are all the highest if levels is nil.
func (e *encoder) appendLevels(dst, levels []uint8, highest uint8, count int) (_ []byte, err error) {
	if levels == nil {
		e.coded = append(binary.AppendUvarint(e.coded[:0], uint64(count)<<1), highest)
	} else {
		e.coded, err = (&rle.Encoding{BitWidth: bits.Len8(highest)}).EncodeLevels(e.coded, levels)
	}
	return append(binary.LittleEndian.AppendUint32(dst, uint32(len(e.coded))), e.coded...), err
}

// sealValues makes a page that needs no dictionary.
func (e *encoder) sealValues(p *outPage, values *table.Column, leaf *outLeaf) (err error) {
	encoding := pq.Plain
	p.bounds = boundsOf(values, leaf)
	e.body, e.coded = append(e.body[:0], p.levels...), e.coded[:0]
	switch {
	case values.Len == 0:
	case leaf.physical == pq.Int32:
		encoding = pq.DeltaBinaryPacked
		e.coded, err = new(delta.BinaryPackedEncoding).EncodeInt32(e.coded, table.Values[int32](values))
	case leaf.physical == pq.Int64:
		encoding = pq.DeltaBinaryPacked
		e.coded, err = new(delta.BinaryPackedEncoding).EncodeInt64(e.coded, table.Values[int64](values))
	default:
		e.body = appendPlain(e.body, values)
	}
	if err != nil {
		return err
	}
	e.body = append(e.body, e.coded...)
	buffer := leaf.buffer()
	switch {
	case leaf.covering:
		buffer, err = e.compressSides(buffer, e.body, values.Len)
	case leaf.kind.IsFloat():
		buffer, err = e.compressFloats(buffer, e.body)
	default:
		buffer, err = e.compress(buffer, e.body)
	}
	if err == nil {
		p.sealed, err = withHeader(p.header(encoding), buffer, len(e.body), leaf)
	}
	return err
}

// sealCoded gives pages one dictionary, which it leaves in e.seen, and returns its page.
func (e *encoder) sealCoded(pages []*outPage, leaf *outLeaf) (_ sealedPage, err error) {
	e.seen.reset(pages[0].distinct.Type)
	for _, p := range pages {
		e.numbers = resized(e.numbers, p.distinct.Len)
		e.seen.code(e.numbers, p.distinct, 0)
		if e.coded, err = new(rle.DictionaryEncoding).EncodeInt32(e.coded, e.renumbered(p.codes, e.numbers)); err != nil {
			return sealedPage{}, err
		}
		e.body = append(append(e.body[:0], p.levels...), e.coded...)
		if p.sealed, err = e.seal(p.header(pq.RLEDictionary), leaf); err != nil {
			return sealedPage{}, err
		}
	}
	e.body = appendPlain(e.body[:0], e.seen.values)
	return e.seal(pq.PageHeader{Type: pq.DictionaryPage,
		DictionaryPageHeader: thrift.New(pq.DictionaryPageHeader{NumValues: int32(e.seen.values.Len)})}, leaf)
}

// renumbered gives the number for each code, in scratch memory.
func (e *encoder) renumbered(codes []uint16, numbers []int32) []int32 {
	e.codes = resized(e.codes, len(codes))
	out := e.codes[:len(codes)]
	for i, code := range codes {
		out[i] = numbers[code]
	}
	return out
}

func (p *outPage) header(encoding pq.Encoding) pq.PageHeader {
	return pq.PageHeader{Type: pq.DataPage, DataPageHeader: thrift.New(pq.DataPageHeader{
		NumValues: int32(p.entries), Encoding: encoding, DefinitionLevelEncoding: pq.RLE, RepetitionLevelEncoding: pq.RLE,
		Statistics: pq.Statistics{NullCount: int64(p.nulls)},
	})}
}

// seal compresses the body, and puts the header in front of it.
func (e *encoder) seal(header pq.PageHeader, leaf *outLeaf) (sealedPage, error) {
	buffer, err := e.compress(leaf.buffer(), e.body)
	if err != nil {
		return sealedPage{}, err
	}
	return withHeader(header, buffer, len(e.body), leaf)
}

func (e *encoder) sealShapes(p *outPage, values *table.Column, leaf *outLeaf) error {
	buffer, done, err := e.compressPoints(leaf.buffer(), p.levels, values)
	if !done && err == nil {
		e.body = appendPlain(append(e.body[:0], p.levels...), values)
		buffer, err = e.compressShapes(buffer, e.body, values)
	}
	if err == nil {
		p.sealed, err = withHeader(p.header(pq.Plain), buffer, len(p.levels)+plainSize(values), leaf)
	}
	return err
}

// withHeader completes a buffer that holds a body, compressed from size bytes.
func withHeader(header pq.PageHeader, buffer []byte, size int, leaf *outLeaf) (sealedPage, error) {
	packed := buffer[headerRoom:]
	if max(size, len(packed)) > math.MaxInt32 {
		return sealedPage{}, diag.Errorf("column %q has a value of 2 GB or more, which Parquet cannot hold", leaf.path[0])
	}
	header.UncompressedPageSize, header.CompressedPageSize = int32(size), int32(len(packed))
	header.CRC = int32(crc32.ChecksumIEEE(packed))
	head, err := thrift.Marshal(new(thrift.CompactProtocol), &header)
	page := buffer[headerRoom-len(head):]
	copy(page, head)
	return sealedPage{buffer, page, len(head) + size, header.DataPageHeader.V.Encoding}, err
}

// buffer gives memory for a page, with room left for the header.
func (l *outLeaf) buffer() []byte {
	select {
	case buffer := <-l.free:
		return buffer[:headerRoom]
	default:
		return make([]byte, headerRoom)
	}
}

func (l *outLeaf) recycle(buffer []byte) {
	select {
	case l.free <- buffer:
	default:
	}
}
