package gpkg

import (
	"bytes"
	"math"
	"slices"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/internal/cast"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/gpkg/internal/sqlite"
)

// block is a batch, ready to be inserted.
type block struct {
	rows    sqlite.Rows
	boxes   []box
	shapes  shapes
	lostNaN table.Mask // the fields that have a NaN
}

func (bl *block) encode(b *table.Batch, schema table.Schema, srs int32) error {
	bl.rows.Reset(b.Len, max(1, len(b.Columns)))
	bl.boxes, bl.shapes, bl.lostNaN = bl.boxes[:0], noShapes(), nil
	if len(b.Columns) == 0 {
		clear(bl.rows.Cells)
	}
	geometry := schema.Geometry()
	for at, c := range b.Columns {
		if at == geometry {
			bl.encodeGeometry(at, c, srs)
		} else if row := bl.encodeColumn(at, c); row >= 0 {
			return diag.RowErrorf(row, "column %q holds %s, which is beyond the 64 bits of an integer in a GeoPackage: cast it to DOUBLE or VARCHAR",
				schema.Fields[at].Name, cast.AppendText(nil, c, row))
		}
		for row := range c.Nulls.Rows {
			*bl.rows.At(row, at) = sqlite.Cell{}
		}
	}
	return nil
}

// encodeColumn returns the first row whose integer is too large, or -1. The
// cells of NULLs may be left with any value.
func (bl *block) encodeColumn(at int, c *table.Column) int {
	switch c.Type.Kind {
	case table.Bool, table.Uint8:
		encodeIntegers[uint8](&bl.rows, at, c)
	case table.Int8:
		encodeIntegers[int8](&bl.rows, at, c)
	case table.Int16:
		encodeIntegers[int16](&bl.rows, at, c)
	case table.Uint16:
		encodeIntegers[uint16](&bl.rows, at, c)
	case table.Int32:
		encodeIntegers[int32](&bl.rows, at, c)
	case table.Uint32:
		encodeIntegers[uint32](&bl.rows, at, c)
	case table.Int64:
		encodeIntegers[int64](&bl.rows, at, c)
	case table.Uint64:
		return encodeLarge(&bl.rows, at, c, func(v uint64) (int64, bool) { return int64(v), v <= math.MaxInt64 })
	case table.Int128:
		return encodeLarge(&bl.rows, at, c, func(v table.Wide) (int64, bool) { return int64(v.LowBits()), v.HighBits() == int64(v.LowBits())>>63 })
	case table.Float32:
		encodeFloats[float32](bl, at, c)
	case table.Float64:
		encodeFloats[float64](bl, at, c)
	case table.Decimal:
		for row, v := range table.Values[table.Wide](c) {
			*bl.rows.At(row, at) = sqlite.RealCell(cast.DecimalToFloat(v, int(c.Type.Scale)))
		}
	case table.Text, table.JSON:
		bl.encodeBytes(at, c, sqlite.Text, appendBytes)
	case table.Blob, table.Geometry:
		bl.encodeBytes(at, c, sqlite.Blob, appendBytes)
	case table.List, table.Struct:
		bl.encodeBytes(at, c, sqlite.Text, cast.AppendJSON)
	case table.Timestamp, table.TimestampTZ, table.TimestampNanos:
		bl.encodeBytes(at, c, sqlite.Text, appendDateTime)
	default:
		bl.encodeBytes(at, c, sqlite.Text, cast.AppendISO)
	}
	return -1
}

func encodeIntegers[T int8 | int16 | int32 | int64 | uint8 | uint16 | uint32](rows *sqlite.Rows, at int, c *table.Column) {
	for row, v := range table.Values[T](c) {
		*rows.At(row, at) = sqlite.IntegerCell(int64(v))
	}
}

func encodeLarge[T uint64 | table.Wide](rows *sqlite.Rows, at int, c *table.Column, narrow func(T) (int64, bool)) int {
	for row, v := range table.Values[T](c) {
		n, fits := narrow(v)
		if !fits && !c.IsNull(row) {
			return row
		}
		*rows.At(row, at) = sqlite.IntegerCell(n)
	}
	return -1
}

func encodeFloats[T float32 | float64](bl *block, at int, c *table.Column) {
	for row, v := range table.Values[T](c) {
		if math.IsNaN(float64(v)) && !c.IsNull(row) {
			bl.lostNaN.Add(at)
		}
		*bl.rows.At(row, at) = sqlite.RealCell(float64(v))
	}
}

func (bl *block) encodeBytes(at int, c *table.Column, class sqlite.Class, appendValue func([]byte, *table.Column, int) []byte) {
	for row := range c.Len {
		if start := len(bl.rows.Data); !c.IsNull(row) {
			bl.rows.Data = appendValue(bl.rows.Data, c, row)
			*bl.rows.At(row, at) = bl.rows.Since(class, start)
		}
	}
}

func appendBytes(dst []byte, c *table.Column, row int) []byte { return append(dst, c.Bytes(row)...) }

// appendDateTime writes a fraction with at least the three digits that the standard asks for.
func appendDateTime(dst []byte, c *table.Column, row int) []byte {
	start := len(dst)
	dst = cast.AppendISO(dst, c, row)
	if point := bytes.IndexByte(dst[start:], '.'); point >= 0 {
		for end := len(bytes.TrimSuffix(dst, []byte("Z"))); end <= start+point+3; end++ {
			dst = slices.Insert(dst, end, '0')
		}
	}
	return dst
}

func (bl *block) encodeGeometry(at int, c *table.Column, srs int32) {
	bl.rows.Data = slices.Grow(bl.rows.Data, c.Size()+c.Len*(blobHeaderSize+envelopeXYSize))
	for row := range c.Len {
		g, bounds := c.Geometry(row), geom.EmptyBox()
		if start := len(bl.rows.Data); !g.IsNull() {
			bounds = g.Bounds()
			bl.shapes.add(g, bounds)
			bl.rows.Data = appendBlob(bl.rows.Data, g, bounds, srs)
			*bl.rows.At(row, at) = bl.rows.Since(sqlite.Blob, start)
		} else {
			*bl.rows.At(row, at) = sqlite.Cell{}
		}
		bl.boxes = append(bl.boxes, boxAround(bounds))
	}
}
