package geom

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
)

var powersOfTen = [...]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16}

// AppendDigits writes the shortest digits that read back as value, with no
// exponent. It gives what strconv does, but several times as fast for the sizes
// that coordinates have.
func AppendDigits(dst []byte, value float64) []byte {
	size := math.Abs(value)
	if !(1 <= size && size < 1e8) {
		return strconv.AppendFloat(dst, value, 'f', -1, 64)
	}
	if value < 0 {
		dst = append(dst, '-')
	}
	const zeros = 0x3030303030303030
	whole := eightDigits(uint64(int64(size)))
	leading := bits.TrailingZeros64(whole) / 8
	dst = binary.LittleEndian.AppendUint64(dst, (whole|zeros)>>(8*leading))
	dst = dst[:len(dst)-leading]

	fraction := shortestFraction(size)
	if fraction == 0 {
		return dst
	}
	first, second := eightDigits(fraction/1e8), eightDigits(fraction%1e8)
	trailing := bits.LeadingZeros64(second) / 8
	if second == 0 {
		trailing += bits.LeadingZeros64(first) / 8
	}
	dst = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(append(dst, '.'), first|zeros), second|zeros)
	return dst[:len(dst)-trailing]
}

// shortestFraction gives the digits after the point of a size from 1 to 2^52, padded to 16.
func shortestFraction(size float64) uint64 {
	raw := math.Float64bits(size)
	fractionBits := 1075 - raw>>52
	// Numbers with this many places lie further apart than floats, so at most one
	// reads back as size. With one place more, the nearest always does.
	places := fractionBits * 1233 >> 12 // times log10(2), rounded down
	digits, rest := bits.Mul64(raw<<(64-fractionBits), powersOfTen[places])
	switch halfGap := powersOfTen[places] << (63 - fractionBits); {
	case rest < halfGap:
		digits *= 10
	case -rest < halfGap:
		digits = (digits + 1) * 10
	default:
		last, rest := bits.Mul64(rest, 10)
		if digits = digits*10 + last; rest|last&1 > 1<<63 { // a tie goes to the even digit
			digits++
		}
	}
	return digits * powersOfTen[15-places]
}

// eightDigits spreads a number below 10^8 over a word, a digit in each byte, with the first in the lowest.
func eightDigits(n uint64) uint64 {
	fours := n/10000 | n%10000<<32
	hundreds := fours * 10486 >> 20 & 0x0000007f0000007f
	twos := hundreds | (fours-100*hundreds)<<16
	tens := twos * 103 >> 10 & 0x000f000f000f000f
	return tens | (twos-10*tens)<<8
}
