package lex

import (
	"strconv"

	"github.com/gander-geo/gander/geom/decimal"
)

// Float reads a number, correctly rounded. One too large for a float64 is a fault.
func (l *Lexer) Float() float64 {
	negative, start := l.Peek() == '-', l.At
	digits, decimals := l.number("a number")
	if decimals < 0 {
		return l.anyFloat(start)
	}
	value := decimal.Value(digits, decimals)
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

// number passes a number. If it has no exponent and its digits fit, its size is
// digits / 10^decimals; otherwise decimals is -1.
func (l *Lexer) number(expected string) (digits uint64, decimals int) {
	data, at := l.Data, l.At
	if at < len(data) && data[at] == '-' {
		at++
	}
	first := at
	digits, at = decimal.Digits(data, at, 0)
	count := at - first
	if count == 0 {
		return l.notNumber(at, expected)
	}
	if data[first] == '0' && count > 1 {
		return l.notNumber(first, "a number with no leading zero")
	}
	if at < len(data) && data[at] == '.' {
		first = at + 1
		if digits, at = decimal.Digits(data, first, digits); at == first {
			return l.notNumber(at, "a digit")
		}
		decimals = at - first
	}
	if at < len(data) && data[at]|0x20 == 'e' {
		if first = at + 1; first < len(data) && (data[first] == '+' || data[first] == '-') {
			first++
		}
		if _, at = decimal.Digits(data, first, 0); at == first {
			return l.notNumber(at, "a digit")
		}
		count = decimal.MostDigits + 1
	}
	if l.At = at; count+decimals > decimal.MostDigits {
		return 0, -1
	}
	return digits, decimals
}

func (l *Lexer) notNumber(at int, expected string) (uint64, int) {
	l.At = at
	l.Expected(expected)
	return 0, -1
}
