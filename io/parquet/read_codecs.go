package parquet

import (
	"bytes"
	"encoding/binary"
	"io"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	pq "github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"

	"github.com/gander-geo/gander/internal/diag"
)

// zstdSlack is the room past its output that lets the decoder use its fastest copies.
const zstdSlack = 32

// decompressor calls the codecs so that none makes more than a page's stated size.
type decompressor struct {
	zstd *zstd.Decoder
}

// decompress fills dst exactly.
func (d *decompressor) decompress(dst, src []byte, codec pq.CompressionCodec) (err error) {
	n := 0
	switch {
	case len(dst) == 0:
	case codec == pq.Uncompressed:
		n = copy(dst, src)
	case codec == pq.Zstd:
		n, err = d.fromZstd(dst, src)
	case codec == pq.Snappy:
		if n, err = s2.DecodedLen(src); err == nil && n == len(dst) {
			_, err = s2.Decode(dst, src)
		}
	case codec == pq.Gzip:
		n, err = fromGzip(dst, src)
	case codec == pq.Brotli:
		n, err = io.ReadFull(brotli.NewReader(bytes.NewReader(src)), dst)
	case codec == pq.Lz4 && fromHadoopLZ4(dst, src):
		n = len(dst)
	case codec == pq.Lz4 || codec == pq.Lz4Raw:
		n, err = lz4.UncompressBlock(src, dst)
	default:
		return diag.Errorf("gander cannot read its compression, %s", codec).Hintf("write the file with ZSTD or Snappy")
	}
	if err != nil || n != len(dst) {
		return errCodec(codec)
	}
	return nil
}

func errCodec(codec pq.CompressionCodec) error { return damaged("a page is not valid %s", codec) }

func (d *decompressor) fromZstd(dst, src []byte) (n int, err error) {
	if d.zstd == nil {
		d.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true))
		if err != nil {
			return 0, err
		}
	}
	out, err := d.zstd.DecodeAll(src, dst[:0])
	if len(out) == len(dst) && &out[0] != &dst[0] {
		copy(dst, out)
	}
	return len(out), err
}

func fromGzip(dst, src []byte) (int, error) {
	r, err := gzip.NewReader(bytes.NewReader(src))
	if err != nil {
		return 0, err
	}
	// Asking for a byte too many reaches the checksum.
	out := bytes.NewBuffer(dst[:0])
	n, err := io.Copy(out, io.LimitReader(r, int64(len(dst))+1))
	copy(dst, out.Bytes())
	return int(n), err
}

// fromHadoopLZ4 reads blocks that each follow their two sizes. Writers have used
// the one codec number both for that and for a bare block.
func fromHadoopLZ4(dst, src []byte) bool {
	for len(src) >= 8 {
		unpacked, packed := int(binary.BigEndian.Uint32(src)), int(binary.BigEndian.Uint32(src[4:]))
		if src = src[8:]; unpacked > len(dst) || packed > len(src) {
			return false
		}
		if n, err := lz4.UncompressBlock(src[:packed], dst[:unpacked]); err != nil || n != unpacked {
			return false
		}
		dst, src = dst[unpacked:], src[packed:]
	}
	return len(dst) == 0 && len(src) == 0
}
