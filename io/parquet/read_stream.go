package parquet

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"hash/crc32"
	"io"
	"slices"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	pq "github.com/parquet-go/parquet-go/format"
)

const (
	// A page above hugePage, such as DuckDB writes, is read as parts of about partSize.
	hugePage, partSize = 24 << 20, 512 << 10
	// largestWindow is what ZSTD's own decoder allows a stream.
	largestWindow = 128 << 20
)

// pageStream decompresses a huge page of byte arrays for one part after another.
type pageStream struct {
	whole *page
	// Only the pager uses these two.
	planned int // entries
	last    *page

	body     *io.LimitedReader
	fetched  int     // of the bytes stored
	checksum uint32  // of those
	failure  error   // in fetching them
	def      []uint8 // of the parts to come; nil if all their entries have values
	begun    []byte  // what has been read of them
}

func (p *page) isHuge() bool {
	return p.header.UncompressedPageSize > hugePage && p.header.Type == pq.DataPage && p.encoding == pq.Plain &&
		p.leaf.element.Type.V == pq.ByteArray && p.leaf.rep == 0 && p.header.DataPageHeader.V.DefinitionLevelEncoding == pq.RLE &&
		(p.codec == pq.Zstd || p.codec == pq.Snappy || p.codec == pq.Uncompressed)
}

// nextPart plans a part, and reports whether more follow.
func (s *pageStream) nextPart() (part *page, more bool) {
	whole, size := s.whole, s.whole.entrySize()
	part = &page{leaf: whole.leaf, encoding: pq.Plain, perRow: 1, stream: s, previous: s.last, done: make(chan struct{})}
	part.entries = min(whole.entries-s.planned, 1+partSize/max(size, 1))
	part.header.UncompressedPageSize = int32(part.entries * size)
	s.planned, s.last = s.planned+part.entries, part
	more = s.planned < whole.entries
	part.endsStream, part.endsGroup = !more, !more && whole.endsGroup
	return part, more
}

// readPart sets a part's levels and gives its values, once the parts before it are decoded.
func (s *pageStream) readPart(d *decoder, part *page) (body []byte, err error) {
	if previous := part.previous; previous == nil {
		err = s.open(d)
	} else {
		previous.begin(d)
		<-previous.done
		err, part.previous = previous.err, nil
	}
	if err != nil {
		return nil, err
	}
	count := part.entries
	if s.def != nil {
		part.def, s.def = s.def[:count], s.def[count:]
		count = bytes.Count(part.def, []byte{part.leaf.def})
	}
	if body, err = s.arrays(count, int(part.header.UncompressedPageSize)); err != nil || !part.endsStream {
		return body, err
	}
	if _, err := io.Copy(io.Discard, s); err != nil {
		return nil, err
	}
	if stated := uint32(s.whole.header.CRC); stated != 0 && s.checksum != stated {
		return nil, errChecksum()
	}
	return body, nil
}

// Read gives the page as it is stored.
func (s *pageStream) Read(dst []byte) (int, error) {
	if dst = dst[:min(len(dst), int(s.whole.header.CompressedPageSize)-s.fetched)]; len(dst) == 0 {
		return 0, io.EOF
	}
	if s.failure = s.whole.source.read(dst, s.whole.offset+int64(s.fetched)); s.failure != nil {
		return 0, s.failure
	}
	s.fetched, s.checksum = s.fetched+len(dst), crc32.Update(s.checksum, crc32.IEEETable, dst)
	return len(dst), nil
}

func (s *pageStream) open(d *decoder) (err error) {
	p := s.whole
	stored := bufio.NewReaderSize(s, partSize)
	s.body = &io.LimitedReader{R: stored, N: int64(p.header.UncompressedPageSize)}
	switch p.codec {
	case pq.Zstd:
		s.body.R, err = zstd.NewReader(stored, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(uint64(max(s.body.N, largestWindow))))
	case pq.Snappy:
		_, err = binary.ReadUvarint(stored)
		s.body.R = &snappyStream{page: p, stored: stored}
	}
	if err != nil || p.leaf.def == 0 {
		return s.explain(err)
	}
	levels, err := s.arrays(1, 0) // they follow their length too
	if err == nil {
		s.def, _, err = p.levels(d, levels, p.leaf.def, pq.RLE, 0)
	}
	return err
}

// arrays reads the next byte arrays in PLAIN, which may be of about the size expected.
func (s *pageStream) arrays(count, expected int) (_ []byte, err error) {
	const margin = 16 << 10
	body, end := append(make([]byte, 0, max(expected, len(s.begun))+margin), s.begun...), 0
	for ; count > 0; count-- {
		if body, err = s.fill(body, end+lengthSize); err != nil {
			return nil, err
		}
		end += lengthSize + int(binary.LittleEndian.Uint32(body[end:]))
		if body, err = s.fill(body, end); err != nil {
			return nil, err
		}
	}
	s.begun = append(s.begun[:0], body[end:]...)
	return body[:end], nil
}

// fill reads on until body has at least size bytes.
func (s *pageStream) fill(body []byte, size int) ([]byte, error) {
	if size <= len(body) {
		return body, nil
	}
	if int64(size-len(body)) > s.body.N {
		return nil, errShortPage()
	}
	body = slices.Grow(body, size-len(body))
	n, err := io.ReadAtLeast(s.body, body[len(body):min(cap(body), size+partSize/8)], size-len(body))
	return body[:len(body)+n], s.explain(err)
}

// explain blames the codec for any error that is not the file's own.
func (s *pageStream) explain(err error) error {
	if err == nil {
		return nil
	}
	return cmp.Or(s.failure, errCodec(s.whole.codec))
}

// snappyStream decodes a block in pieces. Most writers compress each 64 KB on
// its own; the block of any other is decoded whole once that shows.
type snappyStream struct {
	page       *page
	stored     *bufio.Reader
	piece, out []byte
	unread     []byte
	made       int
}

func (s *snappyStream) Read(dst []byte) (n int, err error) {
	if len(s.unread) == 0 {
		if s.unread = s.nextPiece(); s.unread == nil {
			whole, err := s.page.unpack(new(decoder))
			if err != nil {
				return 0, err
			}
			s.unread = whole[s.made:]
		}
		s.made += len(s.unread)
	}
	n = copy(dst, s.unread)
	s.unread = s.unread[n:]
	return n, nil
}

// nextPiece is nil if no piece stands alone.
func (s *snappyStream) nextPiece() []byte {
	const fragment = 64 << 10
	tags, _ := s.stored.Peek(2 * fragment) // decoding it whole reports any fault
	size, end := min(fragment, int(s.page.header.UncompressedPageSize)-s.made), 0
	for left := size; left > 0; {
		if end >= len(tags) {
			return nil
		}
		stored, made := snappyElement(tags[end:])
		end, left = end+stored, left-made
	}
	s.piece = append(binary.AppendUvarint(s.piece[:0], uint64(size)), tags[:min(end, len(tags))]...)
	var err error
	if s.out, err = s2.Decode(s.out, s.piece); err != nil {
		return nil
	}
	_, _ = s.stored.Discard(end) // it has been peeked at
	return s.out
}

// snappyElement measures the literal or copy that starts tags, as stored and as decoded.
func snappyElement(tags []byte) (stored, made int) {
	const longLiteral = 60
	switch kind, n := tags[0]&3, int(tags[0]>>2); {
	case kind == 1:
		return 2, 4 + n&7
	case kind > 1:
		return 2*int(kind) - 1, n + 1
	case n < longLiteral:
		return n + 2, n + 1
	default:
		var length [4]byte
		width := copy(length[:n-longLiteral+1], tags[1:])
		made = int(binary.LittleEndian.Uint32(length[:])) + 1
		return 1 + width + made, made
	}
}
