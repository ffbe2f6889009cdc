package parquet

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/klauspost/compress/s2"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	pq "github.com/parquet-go/parquet-go/format"

	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/internal/testkit"
)

// onePageFile has a column of blobs in one page, which pack compresses.
func onePageFile(t *testing.T, c *table.Column, codec pq.CompressionCodec, pack func([]byte) []byte, crcError int32) string {
	var body []byte
	shred(c, entries{}, func(at entries, values *table.Column) {
		body = appendPlain(testkit.Must(new(encoder).appendLevels(nil, at.def, 1, c.Len)), values)
	})
	packed, header := pack(body), (&outPage{entries: c.Len}).header(pq.Plain)
	header.UncompressedPageSize, header.CompressedPageSize = int32(len(body)), int32(len(packed))
	header.CRC = int32(crc32.ChecksumIEEE(packed)) + crcError
	_, footer := splitFooter(testkit.Must(writeColumn(t, c.Slice(0, 1))))
	footer.NumRows, footer.RowGroups[0].NumRows = int64(c.Len), int64(c.Len)
	footer.RowGroups[0].Columns[0].MetaData = pq.ColumnMetaData{Type: pq.ByteArray, Codec: codec, NumValues: int64(c.Len),
		Encoding: []pq.Encoding{pq.Plain}, PathInSchema: []string{"v"}, DataPageOffset: int64(len(magic)), TotalUncompressedSize: int64(len(body))}
	protocol := new(thrift.CompactProtocol)
	tail := testkit.Must(thrift.Marshal(protocol, footer))
	return save(t, slices.Concat([]byte(magic), testkit.Must(thrift.Marshal(protocol, &header)), packed,
		binary.LittleEndian.AppendUint32(tail, uint32(len(tail))), []byte(magic)))
}

// snappyFragments compresses each 64 KB alone, as the reference encoder does.
func snappyFragments(body []byte) []byte {
	packed := binary.AppendUvarint(nil, uint64(len(body)))
	for fragment := range slices.Chunk(body, 64<<10) {
		block := s2.EncodeSnappy(nil, fragment)
		_, n := binary.Uvarint(block)
		packed = append(packed, block[n:]...)
	}
	return packed
}

func TestHugePagesAreReadInParts(t *testing.T) {
	random, want := rand.New(rand.NewPCG(15, 16)), table.NewColumn(table.Blob.Type(), 0)
	for len(want.Data) <= hugePage {
		if want.AppendBytes(line(wander(random, 2+random.IntN(1<<random.IntN(17)), 0.01))); random.IntN(3) == 0 {
			want.AppendNull()
		}
	}
	zstd := func(body []byte) []byte { return testkit.Must(new(compressor).compress(nil, body)) }
	for _, tt := range []struct {
		codec pq.CompressionCodec
		pack  func([]byte) []byte
	}{
		{pq.Uncompressed, bytes.Clone},
		{pq.Zstd, zstd},
		{pq.Snappy, snappyFragments},
		{pq.Snappy, func(body []byte) []byte { return s2.EncodeSnappy(nil, body) }},
	} {
		got := testkit.Must(reading{}.read(t, onePageFile(t, want, tt.codec, tt.pack, 0)))
		checkSame(t, got.whole(), table.NewBatch(want.Len, want))
		for _, b := range got.batches {
			if held := cap(b.Columns[0].Data); held > hugePage/4 {
				t.Fatalf("with %s, a batch holds %d bytes", tt.codec, held)
			}
		}
	}
	_, err := reading{}.read(t, onePageFile(t, want, pq.Uncompressed, bytes.Clone, 1))
	testkit.Fails(t, err, "does not match its checksum")
	for codec, pack := range map[pq.CompressionCodec]func([]byte) []byte{pq.Zstd: zstd, pq.Snappy: snappyFragments} {
		_, err = reading{}.read(t, onePageFile(t, want, codec, func(body []byte) []byte { return pack(body[:partSize]) }, 0))
		testkit.Fails(t, err, "a page is not valid "+codec.String())
	}
}
