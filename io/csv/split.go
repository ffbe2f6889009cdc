package csv

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
)

// A span is where a cell's value lies in its block.
type span struct{ from, to int32 }

// A splitter finds the cells of the records in a block.
type splitter struct {
	delimiter []byte
	block     block
	cells     []span
	// marks has a bit for each of the stretch of bytes before seen that may end a cell, and is not yet passed.
	marks uint64
	seen  int
}

// record appends the cells of the record that starts at at, and returns where
// the next one starts. Quoted values are unescaped in place.
func (s *splitter) record(at int) (int, error) {
	data, cells, first := s.block.padded(), s.cells, s.delimiter[0]
	marks, seen := s.marks, s.seen
	if at == 0 {
		marks, seen = 0, 0
	}
	for more := true; more; {
		cell, quoted := span{from: int32(at)}, data[at] == '"'
		if !quoted {
			for ; marks == 0; seen += stretch {
				seen = max(seen, at)
				marks = stops((*[stretch]byte)(data[seen:]), first)
			}
			at, marks = seen-stretch+bits.TrailingZeros64(marks), marks&(marks-1)
			cell.to = int32(at)
			if c := data[at]; c == '\n' || c == first && len(s.delimiter) == 1 {
				cells, at, more = append(cells, cell), at+1, c == first
				continue
			}
			at = s.cellEnd(at)
			cell.to = int32(at)
		} else {
			var err error
			if cell, at, err = s.quoted(at); err != nil {
				return 0, err
			}
		}
		cells, more = append(cells, cell), data[at] == first
		at += s.separatorSize(at)
		marks &= math.MaxUint64 << uint(at-(seen-stretch))
	}
	s.cells, s.marks, s.seen = cells, marks, seen
	return at, nil
}

// separatorSize is that of the delimiter or line end that follows a cell.
func (s *splitter) separatorSize(at int) int {
	switch data := s.block.data; {
	case data[at] == s.delimiter[0]:
		return len(s.delimiter)
	case data[at] == '\r' && at+1 < len(data) && data[at+1] == '\n':
		return 2
	}
	return 1
}

// stops has a bit for each byte that is the delimiter, a line end or a control character below those.
func stops(text *[stretch]byte, delimiter byte) (marks uint64) {
	const ones, lows, gather = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f, 0x0002040810204081
	delimiters := ones * uint64(delimiter)
	for at := 0; at < stretch; at += 8 {
		word := binary.LittleEndian.Uint64(text[at:])
		other := word ^ delimiters
		plain := (other&lows + lows | other) & (word&lows + ones*(0x7f-'\r') | word)
		marks = marks>>8 | ^(plain|lows)*gather>>56<<56
	}
	return marks
}

// cellEnd finds the next delimiter or line end.
func (s *splitter) cellEnd(at int) int {
	for data := s.block.data; ; at++ {
		if c := data[at]; isLineEnd(c) || c == s.delimiter[0] && bytes.HasPrefix(data[at:], s.delimiter) {
			return at
		}
	}
}

func isLineEnd(c byte) bool { return c == '\n' || c == '\r' }

// quoted reads the cell whose opening quote is at open, and returns where it ends.
func (s *splitter) quoted(open int) (cell span, end int, err error) {
	data := s.block.data
	closing, escaped := closingQuote(data, open)
	if closing < 0 {
		return cell, 0, s.block.faultf(open, "a quote is never closed").WithHint(quoteHint)
	}
	end = s.cellEnd(closing + 1)
	value, after := data[open+1:closing], data[closing+1:end]
	if len(after) > 0 && len(bytes.TrimSpace(after)) > 0 {
		// Either the cell merely starts with a quotation, or a quote was left
		// open and has swallowed the cells up to the next one.
		if bytes.Contains(value, s.delimiter) || bytes.ContainsAny(value, "\r\n") {
			return cell, 0, s.block.faultf(open, "a quote is not closed at the end of its cell").WithHint(quoteHint)
		}
		return span{int32(open), int32(end)}, end, nil
	}
	size := len(value)
	if escaped || bytes.IndexByte(value, '\r') >= 0 {
		size = unescape(value)
	}
	if len(after) > 0 {
		size += copy(data[open+1+size:], after)
	}
	return span{int32(open + 1), int32(open + 1 + size)}, end, nil
}

const quoteHint = `close the quote, and write a quote inside a quoted cell as ""`

// closingQuote finds the quote that closes the one at open; -1 if none does.
func closingQuote(data []byte, open int) (at int, escaped bool) {
	for at = open + 1; ; at, escaped = at+2, true {
		next := bytes.IndexByte(data[at:], '"')
		if next < 0 {
			return -1, false
		}
		if at += next; at+1 == len(data) || data[at+1] != '"' {
			return at, escaped
		}
	}
}

// unescape turns "" into " and CRLF into LF, and returns the new length.
func unescape(value []byte) int {
	size := 0
	for i := 0; i < len(value); i++ {
		if value[i] == '"' || value[i] == '\r' && i+1 < len(value) && value[i+1] == '\n' {
			i++
		}
		value[size] = value[i]
		size++
	}
	return size
}

// allBlank reports whether the cells hold nothing but white space.
func (s *splitter) allBlank(cells []span) bool {
	for _, cell := range cells {
		value := s.block.data[cell.from:cell.to]
		if len(value) > 0 && (value[0]-'!' <= '~'-'!' || len(bytes.TrimSpace(value)) > 0) {
			return false
		}
	}
	return true
}

// lastRecordEnd finds where the last whole record in data ends; 0 if there is
// none. The data starts with a record.
func lastRecordEnd(data, delimiter []byte) int {
	const tail = 4 << 10
	data = bytes.TrimSuffix(data, []byte{'\r'}) // its LF may be yet to come
	if len(data) > tail {
		if end := lastRecordEndFrom(data, delimiter, outsideQuotes(data, delimiter, len(data)-tail)); end > 0 {
			return end
		}
	}
	return lastRecordEndFrom(data, delimiter, 0)
}

// outsideQuotes finds a place after from that is outside quotes whatever came
// before, or else returns 0. A lone quote in the midst of a cell marks one: it
// either closes the cell or is a stray.
func outsideQuotes(data, delimiter []byte, from int) int {
	for at := from; ; at++ {
		next := bytes.IndexByte(data[at:len(data)-1], '"')
		if next < 0 {
			return 0
		}
		if at += next; data[at-1] != '"' && data[at+1] != '"' && !startsCell(data, delimiter, at) {
			return at + 1
		}
	}
}

// lastRecordEndFrom is lastRecordEnd, looking no further back than at, which is outside quotes.
func lastRecordEndFrom(data, delimiter []byte, at int) (end int) {
	for {
		quote := len(data)
		if next := bytes.IndexByte(data[at:], '"'); next >= 0 {
			quote = at + next
		}
		for i := quote; i > at; i-- {
			if isLineEnd(data[i-1]) {
				end = i
				break
			}
		}
		if quote < len(data) && startsCell(data, delimiter, quote) {
			quote, _ = closingQuote(data, quote)
		}
		if quote < 0 || quote == len(data) {
			return end
		}
		at = quote + 1
	}
}

func startsCell(data, delimiter []byte, at int) bool {
	return at == 0 || isLineEnd(data[at-1]) || bytes.HasSuffix(data[:at], delimiter)
}
