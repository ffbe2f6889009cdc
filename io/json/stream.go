package json

import (
	"encoding/binary"
	"errors"
	"io"
	"math/bits"
	"slices"

	"github.com/gander-geo/gander/geom/geojson/lex"
	"github.com/gander-geo/gander/io/internal/charset"
)

const (
	largestValue    = 1 << 30
	recordSeparator = 0x1e // before each text of an RFC 8142 sequence
)

// A stream is a lexer over a window that slides along a file. Like a lexer, it
// keeps its first error and then acts as if the text had ended.
type stream struct {
	text   io.Reader
	window int // how much to read at a time
	data   []byte
	offset int64 // of data, in the text
	at     int
	held   int // where the data that must stay starts, if that is before at; else -1
	ended  bool
	err    error
}

func (s *stream) fail(err error) {
	if s.err == nil {
		s.err = err
	}
	s.at, s.ended = len(s.data), true
}

func (s *stream) failf(format string, args ...any) {
	s.fail(charset.Faultf(s.offset+int64(s.at), format, args...))
}

// refill slides the window on, and reports whether there is more in it.
func (s *stream) refill() bool {
	if s.ended {
		return false
	}
	keep := s.at
	if s.held >= 0 {
		keep, s.held = s.held, 0
	}
	have := copy(s.data, s.data[keep:])
	s.data, s.offset, s.at = s.data[:have], s.offset+int64(keep), s.at-keep
	if have >= largestValue {
		s.failf("a JSON value is longer than %d MB", largestValue>>20)
		return false
	}
	size := min(max(s.window, 2*have), largestValue)
	s.data = slices.Grow(s.data, size-have)
	n, err := io.ReadFull(s.text, s.data[have:size])
	s.data, s.ended = s.data[:have+n], err != nil
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		s.fail(err)
		return false
	}
	return n > 0
}

// whole runs read on a lexer, again and again until all that it reads is in the window.
func (s *stream) whole(read func(*lex.Lexer)) {
	for {
		l := lex.Lexer{Data: s.data, At: s.at}
		read(&l)
		if !s.ended && l.At == len(l.Data) && (l.Err == nil || l.Err.Truncated) {
			s.refill()
			continue
		}
		if s.at = l.At; l.Err != nil {
			s.fail(faultOf(l.Err, s.offset))
		}
		return
	}
}

func faultOf(err *lex.Error, offset int64) error {
	return charset.Faultf(offset+int64(err.Offset), "%s", err.Message)
}

// peek passes white space and gives the next byte; 0 at the end.
func (s *stream) peek() byte {
	for {
		l := lex.Lexer{Data: s.data, At: s.at}
		c := l.Peek()
		if s.at = l.At; s.at < len(s.data) || !s.refill() {
			return c
		}
	}
}

// nextText reports whether another top-level value follows.
func (s *stream) nextText() bool {
	for s.peek() == recordSeparator {
		s.at++
	}
	return s.at < len(s.data)
}

// items calls visit at each value in an array or object, which visit must pass.
func (s *stream) items(opening byte, visit func()) {
	more := false
	s.whole(func(l *lex.Lexer) { more = l.Enter(opening) })
	for more && s.err == nil {
		if visit(); s.peek() == ',' {
			s.at++
		} else {
			s.whole(func(l *lex.Lexer) { more = l.More(opening + 2) })
		}
	}
}

func (s *stream) members(visit func(key string)) {
	s.items('{', func() {
		key := ""
		s.whole(func(l *lex.Lexer) { key = string(l.Key()) })
		visit(key)
	})
}

// value passes a value, and gives its text.
func (s *stream) value() (text string) {
	s.whole(func(l *lex.Lexer) { text = string(l.Skip()) })
	return text
}

// string passes a value, and gives it if it is a string.
func (s *stream) string() (text string) {
	if s.peek() == '"' {
		s.whole(func(l *lex.Lexer) { text = string(l.Text()) })
	} else {
		s.skip(0)
	}
	return text
}

// skip passes a value that may be far larger than the window.
func (s *stream) skip(depth int) {
	switch c := s.peek(); {
	case c != '{' && c != '[' || depth == lex.MaxDepth:
		s.whole(func(l *lex.Lexer) {
			if c != '{' && c != '[' || l.Descend(depth) {
				l.Skip()
			}
		})
	case c == '{':
		s.members(func(string) { s.skip(depth + 1) })
	default:
		s.items('[', func() { s.skip(depth + 1) })
	}
}

func (s *stream) expected(what string) { s.whole(func(l *lex.Lexer) { l.Expected(what) }) }

// passLongObject passes an object that runs past the window. That may be only
// because it is malformed, so it is checked as the window grows.
func (s *stream) passLongObject() {
	s.whole(func(l *lex.Lexer) {
		if size := objectSize(l.Data[l.At:]); size > 0 {
			l.At += size
			return
		}
		l.Skip()
	})
}

// objectSize matches the brace that starts data, taking the JSON to be well formed; 0 if nothing does.
func objectSize(data []byte) int {
	depth := 0
	for at := 0; at < len(data); at++ {
		// Coordinates are most of the text, and have no quotes or braces.
		for ; at+8 < len(data); at += 8 {
			word := binary.LittleEndian.Uint64(data[at:])
			if found := firstOf(word, '"') | firstOf(word|ones*('{'^'}'), '{'|'}'); found != 0 {
				at += bits.TrailingZeros64(found) >> 3
				break
			}
		}
		switch data[at] {
		case '"':
			at = closingQuote(data, at+1)
		case '{':
			depth++
		case '}':
			if depth--; depth == 0 {
				return at + 1
			}
		}
	}
	return 0
}

// closingQuote finds the end of the string whose content starts at at; len(data) or more if it has none.
func closingQuote(data []byte, at int) int {
	for ; at < len(data); at++ {
		for ; at+8 < len(data); at += 8 {
			word := binary.LittleEndian.Uint64(data[at:])
			if found := firstOf(word, '"') | firstOf(word, '\\'); found != 0 {
				at += bits.TrailingZeros64(found) >> 3
				break
			}
		}
		switch data[at] {
		case '"':
			return at
		case '\\':
			at++
		}
	}
	return at
}

const ones = 0x0101010101010101

// firstOf marks the first of eight bytes that is c. Later marks mean nothing.
func firstOf(word uint64, c byte) uint64 {
	word ^= ones * uint64(c)
	return (word - ones) &^ word & (ones * 0x80)
}
