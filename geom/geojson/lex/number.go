package lex

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
)

// mostDigits is how many decimal digits always fit 64 bits.
const mostDigits = 19

var powersOfTen = [mostDigits + 1]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9,
	1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19}

// Float reads a number, correctly rounded. One too large for a float64 is a fault.
func (l *Lexer) Float() float64 {
	negative, start := l.Peek() == '-', l.At
	digits, decimals := l.number("a number")
	if decimals < 0 {
		return l.anyFloat(start)
	}
	value := quotient(digits, powersOfTen[decimals])
	if negative {
		return -value
	}
	return value
}

func (l *Lexer) anyFloat(start int) float64 {
	if l.Err != nil {
		return 0
	}
	value, err := strconv.ParseFloat(string(l.Data[start:l.At]), 64)
	if err != nil {
		l.Failf("a number is out of range")
	}
	return value
}

// quotient is a/b, correctly rounded: the integer division gives at least 62
// bits, the last of which is set if any remain, and the conversion rounds once.
func quotient(a, b uint64) float64 {
	shiftA, shiftB := bits.LeadingZeros64(a)&63, bits.LeadingZeros64(b)&63
	a, b = a<<shiftA, b<<shiftB
	q, rest := bits.Div64(a>>2, a<<62, b)
	const exponentBias, mantissaBits = 1023, 52
	scale := math.Float64frombits(uint64(exponentBias+shiftB-shiftA-62) << mantissaBits)
	return float64(int64(q|min(rest, 1))) * scale
}

// number passes a number. If it has no exponent and its digits fit, its size is
// digits / 10^decimals; otherwise decimals is -1.
func (l *Lexer) number(expected string) (digits uint64, decimals int) {
	data, at := l.Data, l.At
	if at < len(data) && data[at] == '-' {
		at++
	}
	first := at
	digits, at = readDigits(data, at, 0)
	count := at - first
	if count == 0 {
		return l.notNumber(at, expected)
	}
	if data[first] == '0' && count > 1 {
		return l.notNumber(first, "a number with no leading zero")
	}
	if at < len(data) && data[at] == '.' {
		first = at + 1
		if digits, at = readDigits(data, first, digits); at == first {
			return l.notNumber(at, "a digit")
		}
		decimals = at - first
	}
	if at < len(data) && data[at]|0x20 == 'e' {
		if first = at + 1; first < len(data) && (data[first] == '+' || data[first] == '-') {
			first++
		}
		if _, at = readDigits(data, first, 0); at == first {
			return l.notNumber(at, "a digit")
		}
		count = mostDigits + 1
	}
	if l.At = at; count+decimals > mostDigits {
		return 0, -1
	}
	return digits, decimals
}

func (l *Lexer) notNumber(at int, expected string) (uint64, int) {
	l.At = at
	l.Expected(expected)
	return 0, -1
}

// readDigits appends a run of digits to value, eight at a time, and returns where it ends.
func readDigits(data []byte, at int, value uint64) (uint64, int) {
	const ones = 0x0101010101010101
	for at+8 <= len(data) {
		word := binary.LittleEndian.Uint64(data[at:]) ^ ones*'0'
		count := bits.TrailingZeros64((word+ones*(0x80-10)|word)&(ones*0x80)) >> 3
		if count == 0 {
			return value, at
		}
		word <<= (64 - 8*count) & 63
		word = (word & (ones * 0x0f)) * (10<<8 + 1) >> 8
		word = (word & 0x00ff00ff00ff00ff) * (100<<16 + 1) >> 16
		word = (word & 0x0000ffff0000ffff) * (10000<<32 + 1) >> 32
		if value, at = value*powersOfTen[count]+word, at+count; count < 8 {
			return value, at
		}
	}
	for ; at < len(data) && data[at]-'0' <= 9; at++ {
		value = value*10 + uint64(data[at]-'0')
	}
	return value, at
}
