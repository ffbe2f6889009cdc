package lex

import (
	"strconv"

	"github.com/gander-geo/gander/geom/decimal"
)

// Float reads a number, correctly rounded. One too large for a float64 is a fault.
func (l *Lexer) Float() float64 {
	l.Peek()
	data, start := l.Data, l.At
	if value, end := decimal.Read(data, start); end > start && end < len(data) && data[end]|0x20 != 'e' {
		// JSON also wants digits on both sides of a point, and no leading zero.
		first := start
		if data[first] == '-' {
			first++
		}
		if data[first] != '.' && data[end-1] != '.' && (data[first] != '0' || !isDigit(data[first+1])) {
			l.At = end
			return value
		}
	}
	if l.number("a number"); l.Err != nil {
		return 0
	}
	value, err := strconv.ParseFloat(string(data[start:l.At]), 64)
	if err != nil {
		l.Failf("a number is out of range")
	}
	return value
}

// number passes a number.
func (l *Lexer) number(expected string) {
	data, at := l.Data, l.At
	if at < len(data) && data[at] == '-' {
		at++
	}
	if at+1 < len(data) && data[at] == '0' && isDigit(data[at+1]) {
		l.At = at
		l.Expected("a number with no leading zero")
		return
	}
	if at = l.digits(at, expected); at < len(data) && data[at] == '.' {
		at = l.digits(at+1, "a digit")
	}
	if at < len(data) && data[at]|0x20 == 'e' {
		if at++; at < len(data) && (data[at] == '+' || data[at] == '-') {
			at++
		}
		at = l.digits(at, "a digit")
	}
	l.At = at
}

// digits finds the end of a run that must not be empty.
func (l *Lexer) digits(from int, expected string) int {
	data, at := l.Data, from
	for at < len(data) && isDigit(data[at]) {
		at++
	}
	if at == from {
		l.At = at
		l.Expected(expected)
		return l.At
	}
	return at
}

func isDigit(c byte) bool { return c-'0' <= 9 }
