package crs

import "math"

const (
	geohashAlphabet = "0123456789bcdefghjkmnpqrstuvwxyz"
	geohashLength   = 12
	geohashAxisBits = geohashLength * 5 / 2
)

// AppendGeohash appends the 12-character geohash of a position. A value on a
// cell's edge goes to the upper cell. Out of range, it appends nothing.
func AppendGeohash(dst []byte, lon, lat float64) (out []byte, ok bool) {
	if !(math.Abs(lon) <= 180 && math.Abs(lat) <= 90) {
		return dst, false
	}
	column, row := geohashCell(lon, 180), geohashCell(lat, 90)
	var bits uint64
	for i := geohashAxisBits - 1; i >= 0; i-- {
		bits = bits<<2 | (column>>i&1)<<1 | row>>i&1
	}
	for i := geohashLength - 1; i >= 0; i-- {
		dst = append(dst, geohashAlphabet[bits>>(5*i)&31])
	}
	return dst, true
}

// geohashCell numbers the cell of value along an axis from -limit to limit.
func geohashCell(value, limit float64) uint64 {
	const half = 1 << (geohashAxisBits - 1)
	size := limit / half
	cell := math.Floor(value / size)
	if cell*size > value { // the product is exact, but the quotient may have been rounded up
		cell--
	}
	return uint64(min(cell+half, 2*half-1))
}
