package parquet

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/parquet-go/bitpack"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/encoding/alp"
	"github.com/parquet-go/parquet-go/encoding/bytestreamsplit"
	"github.com/parquet-go/parquet-go/encoding/delta"
	pq "github.com/parquet-go/parquet-go/format"

	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
)

// decodeValues reads count values as the leaf's type. PLAIN byte arrays keep
// body as their memory; nothing else does.
func (d *decoder) decodeValues(leaf *node, e pq.Encoding, body []byte, count int) (c *table.Column, err error) {
	if count == 0 {
		return table.NewColumn(leaf.typ, 0), nil
	}
	c = &table.Column{Len: count}
	switch physical := leaf.element.Type.V; {
	case physical == pq.Boolean:
		c.Data, err = d.decodeBooleans(e, body, count)
	case physical == pq.ByteArray && e == pq.Plain:
		c.Data, c.Offsets, err = decodePlainBytes(body, count)
	case physical == pq.ByteArray:
		c.Data, c.Offsets, err = decodeDeltaBytes(e, body, count)
	default:
		err = decodeFixed(c, leaf.element, e, body)
	}
	if err == nil && leaf.convert != nil {
		c, err = leaf.convert(c)
	}
	if err != nil {
		return nil, err
	}
	c.Type = leaf.typ
	return c, nil
}

func (d *decoder) decodeBooleans(e pq.Encoding, body []byte, count int) ([]byte, error) {
	d.levels = resized(d.levels, count)
	switch {
	case e == pq.RLE && len(body) >= 4:
		if err := d.decodeRuns(d.levels, body[4:], 1); err != nil {
			return nil, err
		}
	case e == pq.Plain && 8*len(body) >= count:
		d.unpack(d.levels, body, 1)
	case e == pq.Plain || e == pq.RLE:
		return nil, errShortPage()
	default:
		return nil, errEncoding(e)
	}
	values := make([]byte, count)
	for i, value := range d.levels {
		values[i] = byte(value & 1)
	}
	return values, nil
}

// decodePlainBytes closes up the values over their lengths, in place.
func decodePlainBytes(body []byte, count int) (data []byte, offsets []int, err error) {
	if len(body) < 4*count {
		return nil, nil, errShortPage()
	}
	offsets = make([]int, count+1)
	from, end := 0, 0
	for i := range count {
		if len(body)-from < 4 {
			return nil, nil, errShortPage()
		}
		size := int(binary.LittleEndian.Uint32(body[from:]))
		if from += 4; size > len(body)-from {
			return nil, nil, errShortPage()
		}
		// Once enough lengths are out of the way, a short move may go past the value's end.
		if size <= table.ShortCopy && from-end >= table.ShortCopy && from+table.ShortCopy <= len(body) {
			low, high := [16]byte(body[from:]), [16]byte(body[from+16:])
			*(*[16]byte)(body[end:]), *(*[16]byte)(body[end+16:]) = low, high
		} else {
			copy(body[end:end+size], body[from:from+size])
		}
		from, end = from+size, end+size
		offsets[i+1] = end
	}
	return body[:end], offsets, nil
}

func decodeDeltaBytes(e pq.Encoding, body []byte, count int) (data []byte, offsets []int, err error) {
	decoding, err := libraryEncoding(e, body, count)
	if err != nil {
		return nil, nil, err
	}
	data, ends, err := decoding.DecodeByteArray(nil, body, nil)
	if err != nil || len(ends) != count+1 || !slices.IsSorted(ends) || int(ends[count]) > len(data) {
		return nil, nil, errValues(e)
	}
	offsets = make([]int, len(ends))
	for i, end := range ends {
		offsets[i] = int(end)
	}
	return data, offsets, nil
}

// decodeFixed fills c with values of a physical type of fixed width.
func decodeFixed(c *table.Column, element *pq.SchemaElement, e pq.Encoding, body []byte) error {
	physical := element.Type.V
	width := [...]int{pq.Int32: 4, pq.Int64: 8, pq.Int96: int96Size, pq.Float: 4, pq.Double: 8,
		pq.FixedLenByteArray: int(element.TypeLength.V)}[physical]
	if e == pq.Plain {
		c.Data = bytes.Clone(body)
	} else {
		decoding, err := libraryEncoding(e, body, c.Len)
		if err != nil {
			return err
		}
		if c.Data, err = decodeWith(decoding, physical, width, body); err != nil {
			return errValues(e)
		}
	}
	if len(c.Data) < c.Len*width {
		return errShortPage()
	}
	c.Data = c.Data[:c.Len*width]
	if physical == pq.FixedLenByteArray {
		c.Offsets = make([]int, c.Len+1)
		for i := range c.Offsets {
			c.Offsets[i] = i * width
		}
	}
	return nil
}

func decodeWith(e encoding.Encoding, physical pq.Type, width int, body []byte) ([]byte, error) {
	switch physical {
	case pq.Int32:
		if e.Encoding() == pq.DeltaBinaryPacked {
			// DuckDB writes differences of 33 bits where others let them wrap around.
			wide, err := e.DecodeInt64(nil, body)
			return convert[int64, int32](table.FromValues(table.Int64.Type(), wide, nil), table.Int32).Data, err
		}
		return asBytes(e.DecodeInt32(nil, body))
	case pq.Int64:
		return asBytes(e.DecodeInt64(nil, body))
	case pq.Float:
		return asBytes(e.DecodeFloat(nil, body))
	case pq.Double:
		return asBytes(e.DecodeDouble(nil, body))
	}
	return e.DecodeFixedLenByteArray(nil, body, width)
}

func asBytes[T any](values []T, err error) ([]byte, error) { return table.View[byte](values), err }

// libraryEncoding picks a decoder. The delta ones allocate as many values as
// their header states, so that must be the number expected.
func libraryEncoding(e pq.Encoding, body []byte, count int) (decoding encoding.Encoding, err error) {
	switch e {
	case pq.ByteStreamSplit:
		return new(bytestreamsplit.Encoding), nil
	case pq.ALP:
		return new(alp.Encoding), nil
	case pq.DeltaBinaryPacked:
		decoding = new(delta.BinaryPackedEncoding)
	case pq.DeltaLengthByteArray:
		decoding = new(delta.LengthByteArrayEncoding)
	case pq.DeltaByteArray:
		decoding = new(delta.ByteArrayEncoding)
	default:
		return nil, errEncoding(e)
	}
	var stated uint64
	header := bytes.NewReader(body)
	for range 3 { // the size of a block, its miniblocks, and the count
		stated, err = binary.ReadUvarint(header)
	}
	if err != nil || stated != uint64(count) {
		return nil, errValues(e)
	}
	return decoding, nil
}

func errEncoding(e pq.Encoding) error {
	return diag.Errorf("gander cannot read its type in encoding number %d", int(e))
}

func errValues(e pq.Encoding) error { return damaged("a page's values are not valid %s", e) }

// decodeRuns fills dst from the hybrid of runs and packed bits. The library's
// decoder has no bound but the runs' own lengths, which may be damaged.
func (d *decoder) decodeRuns(dst []int32, src []byte, width int) error {
	if width > 32 {
		return errValues(pq.RLE)
	}
	for len(dst) > 0 {
		header, n := binary.Uvarint(src)
		if n <= 0 {
			return errShortPage()
		}
		src = src[n:]
		length, isPacked := int(min(header>>1, mostEntries)), header&1 == 1
		count, size := min(length, len(dst)), (width+7)/8
		if isPacked {
			count = min(8*length, len(dst))
			size = (count*width + 7) / 8
		}
		if size > len(src) {
			return errShortPage()
		}
		if run := dst[:count]; isPacked {
			d.unpack(run, src, width)
		} else {
			var word [4]byte
			copy(word[:], src[:size])
			value := int32(binary.LittleEndian.Uint32(word[:]))
			for i := range run {
				run[i] = value
			}
		}
		dst, src = dst[count:], src[size:]
	}
	return nil
}

// unpack fills dst from values of width bits, which src must hold.
func (d *decoder) unpack(dst []int32, src []byte, width int) {
	if width == 0 || len(dst) == 0 {
		clear(dst)
		return
	}
	if size := (len(dst)*width+7)/8 + bitpack.PaddingInt32; len(src) < size {
		d.padded = resized(d.padded, size)
		copy(d.padded, src)
		src = d.padded
	}
	bitpack.Unpack(dst, src, uint(width))
}

// isOneRun reports whether src is a run of at least count of one level.
func isOneRun(src []byte, count int, level uint8) bool {
	header, n := binary.Uvarint(src)
	return n > 0 && n < len(src) && header&1 == 0 && header>>1 >= uint64(count) && src[n] == level
}

// unpackHighFirst reads the old BIT_PACKED encoding of levels.
func unpackHighFirst(dst []int32, src []byte, width int) {
	clear(dst)
	for bit := range len(dst) * width {
		dst[bit/width] = dst[bit/width]<<1 | int32(src[bit/8]>>(7-bit%8)&1)
	}
}
