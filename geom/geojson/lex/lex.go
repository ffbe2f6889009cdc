// Package lex walks JSON text in memory, checking it as it goes, without allocating.
//
// A [Lexer] keeps its first error and then acts as if the text had ended, so
// loops stop by themselves and callers check Err once:
//
//	for more := l.Enter('{'); more; more = l.More('}') {
//		key, value := l.Key(), l.Skip()
//	}
//
// The grammar is RFC 8259's, but that values which are only skipped may also be
// NaN, Infinity and -Infinity, as Python and GDAL write them.
package lex

import (
	"bytes"
	"fmt"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// MaxDepth is the deepest that arrays and objects may lie inside one value.
const MaxDepth = 100

// Lexer is a place in JSON text.
type Lexer struct {
	Data []byte
	At   int
	Err  *Error
}

// Error is a fault in the text.
type Error struct {
	Offset  int
	Message string
	// Truncated is set if the only fault is that the text ends.
	Truncated bool
}

func (e *Error) Error() string { return e.Message }

// Failf records a fault at the current place, unless there already is one.
func (l *Lexer) Failf(format string, args ...any) {
	if l.Err == nil {
		l.Err = &Error{Offset: l.At, Message: fmt.Sprintf(format, args...)}
	}
	l.At = len(l.Data)
}

// Expected records that the current place holds something other than what.
func (l *Lexer) Expected(what string) {
	if l.Err == nil && l.At >= len(l.Data) {
		l.Err = &Error{Offset: len(l.Data), Message: "the JSON is cut short: expected " + what, Truncated: true}
	}
	found, _ := utf8.DecodeRune(l.Data[min(l.At, len(l.Data)):])
	l.Failf("expected %s, but found %q", what, found)
}

// Peek passes white space and gives the next byte; 0 at the end.
func (l *Lexer) Peek() byte {
	for ; l.At < len(l.Data); l.At++ {
		if c := l.Data[l.At]; c > ' ' || whiteSpace>>c&1 == 0 {
			return c
		}
	}
	return 0
}

const whiteSpace uint64 = 1<<' ' | 1<<'\n' | 1<<'\r' | 1<<'\t'

// End checks that only white space is left.
func (l *Lexer) End() {
	if l.Peek(); l.At < len(l.Data) {
		l.Expected("the end of the text")
	}
}

// Enter passes the bracket that opens an array or object, and reports whether
// it holds anything. If not, it passes the closing one too.
func (l *Lexer) Enter(opening byte) bool {
	if l.Peek() != opening {
		l.Expected(fmt.Sprintf("%q", opening))
		return false
	}
	l.At++
	switch l.Peek() {
	case opening + 2: // in ASCII, so lie both closing brackets
		l.At++
		return false
	case 0:
		l.Expected("a value")
		return false
	}
	return true
}

// More passes the comma or closing bracket after a value, and reports whether it was a comma.
func (l *Lexer) More(closing byte) bool {
	c := l.Peek()
	if c != ',' && c != closing {
		l.Expected(fmt.Sprintf("',' or %q", closing))
		return false
	}
	l.At++
	return c == ','
}

// Key reads a member's name and its colon.
func (l *Lexer) Key() []byte {
	key := l.Text()
	if l.Peek() != ':' {
		l.Expected("':'")
		return nil
	}
	l.At++
	return key
}

// Text reads a string's value, which is part of Data unless it has escapes.
func (l *Lexer) Text() []byte {
	quoted, escaped := l.quoted()
	switch {
	case escaped:
		return AppendText(nil, quoted)
	case quoted == nil:
		return nil
	}
	return quoted[1 : len(quoted)-1]
}

// AppendText appends the value of a string that a Lexer has passed. Half a
// surrogate pair becomes U+FFFD.
func AppendText(dst, quoted []byte) []byte {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return append(dst, quoted[1:len(quoted)-1]...)
	}
	dst, _ = jsontext.AppendUnquote(dst, quoted) // only such a half can be wrong
	return dst
}

func (l *Lexer) quoted() (quoted []byte, escaped bool) {
	if l.Peek() != '"' {
		l.Expected("a string in double quotes")
		return nil, false
	}
	data, start, all := l.Data, l.At, byte(0)
	for at := start + 1; at < len(data); at++ {
		c := data[at]
		if all |= c; c > '"' && c != '\\' {
			continue
		}
		switch {
		case c == '"':
			if all >= utf8.RuneSelf && !utf8.Valid(data[start:at]) {
				l.Failf("the text is not valid UTF-8, which JSON must be")
				return nil, false
			}
			l.At = at + 1
			return data[start:l.At], escaped
		case c == '\\':
			if at, escaped = l.escape(at+1), true; l.Err != nil {
				return nil, false
			}
		case c < ' ':
			l.At = at
			l.Expected("a closing quote")
			return nil, false
		}
	}
	l.At = len(data)
	l.Expected("a closing quote")
	return nil, false
}

// escape checks what follows a backslash, and returns where its last byte is.
func (l *Lexer) escape(at int) int {
	allowed, last := `"\/bfnrt`, at
	if at < len(l.Data) && l.Data[at] == 'u' {
		allowed, at, last = "0123456789abcdefABCDEF", at+1, at+4
	}
	for ; at <= last; at++ {
		if at == len(l.Data) || bytes.IndexByte([]byte(allowed), l.Data[at]) < 0 {
			l.At = at
			l.Expected("a valid escape after the backslash")
			break
		}
	}
	return last
}

// Null passes a null, if that is what comes next.
func (l *Lexer) Null() bool {
	if l.Peek() != 'n' {
		return false
	}
	l.word("null")
	return true
}

func (l *Lexer) word(word string) {
	for i := range len(word) {
		if l.At == len(l.Data) || l.Data[l.At] != word[i] {
			l.Expected(word)
			return
		}
		l.At++
	}
}

// Skip passes any value and gives its text; nil on an error.
func (l *Lexer) Skip() []byte {
	l.Peek()
	start := l.At
	if l.skip(0); l.Err != nil {
		return nil
	}
	return l.Data[start:l.At]
}

// Descend reports whether an array or object may start at a depth, and records a fault if not.
func (l *Lexer) Descend(depth int) bool {
	if depth >= MaxDepth {
		l.Failf("the JSON is nested more than %d deep", MaxDepth)
	}
	return depth < MaxDepth
}

func (l *Lexer) skip(depth int) {
	switch c := l.Peek(); c {
	case '"':
		l.quoted()
	case '{', '[':
		for more := l.Descend(depth) && l.Enter(c); more; more = l.More(c + 2) {
			if c == '{' {
				l.Key()
			}
			l.skip(depth + 1)
		}
	case 't':
		l.word("true")
	case 'f':
		l.word("false")
	case 'n':
		l.word("null")
	case 'N':
		l.word("NaN")
	case 'I':
		l.word("Infinity")
	default:
		if c == '-' && bytes.HasPrefix(l.Data[l.At:], []byte("-I")) {
			l.word("-Infinity")
		} else {
			l.number("a value")
		}
	}
}

// AppendOneLine appends a value that a Lexer has passed, with nothing between
// its tokens or, if spaced, as GDAL spaces them: { "a": [ 1, 2 ] }.
func AppendOneLine(dst, value []byte, spaced bool) []byte {
	for l, last := (Lexer{Data: value}), byte(0); l.Peek() != 0; last = dst[len(dst)-1] {
		c := value[l.At]
		if spaced && (last == '{' || last == '[' || last == ',' || last == ':' || c == '}' || c == ']') {
			dst = append(dst, ' ')
		}
		if c == '"' {
			quoted, _ := l.quoted()
			dst = append(dst, quoted...)
		} else {
			dst = append(dst, c)
			l.At++
		}
	}
	return dst
}
