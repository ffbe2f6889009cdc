// Package decimal reads numbers in plain decimal notation, eight digits at a time.
//
// [Read] is the way in. It takes the numbers that data mostly has, and leaves
// the rest to strconv. [Short] does the same for cells whose ends are known.
// Every result is correctly rounded.
package decimal

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// mostDigits is how many decimal digits always fit 64 bits.
const mostDigits = 19

var powersOfTen = [mostDigits + 1]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9,
	1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19}

var floatPowers = [mostDigits + 1]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9,
	1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19}

// Read takes a minus, digits, a point and more digits, as far as they are there, and
// returns where they end. That is at itself unless there are from 1 to 19 digits.
func Read(text []byte, at int) (value float64, end int) {
	first, sign := at, uint64(0)
	if at < len(text) && text[at] == '-' {
		first, sign = at+1, 1<<63
	}
	var digits uint64
	var count, places int
	// Coordinates have under 8 digits before the point and under 16 after it, which three loads take with no loop.
	if first+24 <= len(text) {
		window := (*[24]byte)(text[first:])
		if whole, size := leading(window[:]); size < 8 && window[size] == '.' {
			high, highSize := leading(window[size+1:])
			low, lowSize := leading(window[size+9:])
			lowSize &= -(highSize >> 3)
			if places = highSize + lowSize; lowSize < 8 {
				digits = prefix(whole, size)*powersOfTen[places] + prefix(high, highSize)*powersOfTen[lowSize] + prefix(low, lowSize)
				count, end = size+places, first+size+1+places
			}
		}
	}
	if end == 0 {
		digits, end = appendDigits(text, first, 0)
		count, places = end-first, 0
		if end < len(text) && text[end] == '.' {
			first = end + 1
			digits, end = appendDigits(text, first, digits)
			count, places = count+end-first, end-first
		}
	}
	if count == 0 || count > mostDigits {
		return 0, at
	}
	return math.Float64frombits(math.Float64bits(Value(digits, places)) | sign), end
}

// leading gives eight bytes as digits, and how many at their start are that.
func leading(text []byte) (word uint64, count int) {
	word = binary.LittleEndian.Uint64(text) ^ ones*'0'
	return word, bits.TrailingZeros64(notDigits(word)) >> 3
}

// prefix is the number that the first count digits of a word make.
func prefix(word uint64, count int) uint64 { return gather(word << uint(64-8*count)) }

// Value is digits / 10^places, for up to 19 places.
func Value(digits uint64, places int) float64 {
	if digits <= 1<<53 { // both are exact, so the quotient is rounded just once
		return float64(int64(digits)) / floatPowers[places]
	}
	return quotient(digits, powersOfTen[places])
}

// quotient is a/b. The integer division gives at least 62 bits, the last of
// which is set if any remain, and the conversion rounds once.
func quotient(a, b uint64) float64 {
	shiftA, shiftB := bits.LeadingZeros64(a)&63, bits.LeadingZeros64(b)&63
	a, b = a<<shiftA, b<<shiftB
	q, rest := bits.Div64(a>>2, a<<62, b)
	const exponentBias, mantissaBits = 1023, 52
	scale := math.Float64frombits(uint64(exponentBias+shiftB-shiftA-62) << mantissaBits)
	return float64(int64(q|min(rest, 1))) * scale
}

// appendDigits adds a run of digits to value, which may overflow, and returns where the run ends.
func appendDigits(text []byte, at int, value uint64) (uint64, int) {
	for ; at < len(text) && text[at]-'0' <= 9; at++ {
		value = value*10 + uint64(text[at]-'0')
	}
	return value, at
}

// Short reads text[from:to], with no loop, if that is at most eight bytes: digits,
// and perhaps a point after the first. It needs eight bytes up to to.
func Short(text []byte, from, to int) (digits uint64, places int, ok bool) {
	if uint(to-from-1) >= 8 || to < 8 {
		return 0, 0, false
	}
	before := 8 * (8 - (to - from)) & 63
	word := (binary.LittleEndian.Uint64(text[to-8:to]) ^ ones*'0') >> before << before
	marks := notDigits(word)
	if marks == 0 {
		return gather(word), 0, true
	}
	point := bits.TrailingZeros64(marks) & 56
	if marks&(marks-1) != 0 || byte(word>>point) != '.'^'0' || point == before {
		return 0, 0, false
	}
	whole := word & (1<<point - 1)
	return gather(whole<<8 | word&(^uint64(0xff)<<point)), 7 - point>>3, true
}

const ones = 0x0101010101010101

// notDigits marks the bytes of a word that are above 9. After one above 127, others may be marked too.
func notDigits(word uint64) uint64 { return (word + ones*(0x80-10) | word) & (ones * 0x80) }

// gather is the number whose digits are the bytes of a word, with the first in the lowest.
func gather(word uint64) uint64 {
	word = word * (10<<8 + 1) >> 8
	word = (word & 0x00ff00ff00ff00ff) * (100<<16 + 1) >> 16
	return (word & 0x0000ffff0000ffff) * (10000<<32 + 1) >> 32
}
