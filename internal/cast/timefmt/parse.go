package timefmt

import (
	"strings"
	"time"
)

const spaces = " \t\n\v\f\r"

// reading is what has been read of a text so far.
type reading struct {
	rest                         string
	bad                          bool
	year, month, day, yearDay    int
	hour, minute, second, micros int
	half                         int // of the day: 0, 1, or -1 if not given
	offset                       int // in seconds
}

// Parse reads text as microseconds from 1970, as written; less offset, they are
// in UTC. What the pattern leaves out comes from 1900-01-01 00:00.
func (p *Pattern) Parse(text string) (micros, offset int64, ok bool) {
	r := reading{rest: strings.TrimLeft(text, spaces), year: 1900, month: 1, day: 1, half: -1}
	afterSpace := true
	for _, part := range p.parts {
		isSpace := part.verb == 0 && strings.IndexByte(spaces, part.literal) >= 0
		switch {
		case isSpace:
			rest := strings.TrimLeft(r.rest, spaces)
			r.rest, r.bad = rest, !afterSpace && len(rest) == len(r.rest)
		case part.verb == 0:
			r.bad = !r.accept(part.literal)
		default:
			r.directive(part.verb)
		}
		if afterSpace = isSpace; r.bad {
			return 0, 0, false
		}
	}
	t, ok := r.time()
	return t.UnixMicro(), int64(r.offset) * 1e6, ok && strings.TrimLeft(r.rest, spaces) == ""
}

func (r *reading) directive(verb byte) {
	digits := digitsOf(verb)
	switch verb {
	case 'Y':
		r.year = r.number(3, digits, 0, 9999)
	case 'y':
		r.year = (r.number(1, digits, 0, 99)+31)%100 + 1969
	case 'm':
		r.month = r.number(1, digits, 1, 12)
	case 'd':
		r.day = r.number(1, digits, 1, 31)
	case 'j':
		r.yearDay = r.number(1, digits, 1, 366)
	case 'H':
		r.hour = r.number(1, digits, 0, 23)
	case 'I':
		r.hour = r.number(1, digits, 1, 12)
	case 'M':
		r.minute = r.number(1, digits, 0, 59)
	case 'S':
		r.second = r.number(1, digits, 0, 59)
	case 'f':
		before := len(r.rest)
		r.micros = r.number(1, digits, 0, 999999)
		for range digits - (before - len(r.rest)) {
			r.micros *= 10
		}
	case 'B', 'b':
		r.month = 1 + r.name(12, verb == 'b', func(i int) string { return time.Month(i + 1).String() })
	case 'A', 'a':
		r.name(7, verb == 'a', func(i int) string { return time.Weekday(i).String() })
	case 'p':
		r.half = r.name(2, false, halfOfDay)
	case 'z':
		r.zone()
	}
}

func (r *reading) accept(c byte) bool {
	if r.rest == "" || r.rest[0] != c {
		return false
	}
	r.rest = r.rest[1:]
	return true
}

func (r *reading) atDigit() bool { return r.rest != "" && r.rest[0]-'0' <= 9 }

// number reads from fewest to most digits, of a value from low to high.
func (r *reading) number(fewest, most, low, high int) int {
	n, count := 0, 0
	for ; count < most && r.atDigit(); count++ {
		n, r.rest = n*10+int(r.rest[0]-'0'), r.rest[1:]
	}
	r.bad = r.bad || count < fewest || n < low || n > high
	return n
}

// name reads one of count names, or its first three letters, in any case.
func (r *reading) name(count int, short bool, nameOf func(int) string) int {
	for i := range count {
		name := nameOf(i)
		if short {
			name = name[:3]
		}
		if len(r.rest) >= len(name) && strings.EqualFold(r.rest[:len(name)], name) {
			r.rest = r.rest[len(name):]
			return i
		}
	}
	r.bad = true
	return 0
}

func (r *reading) zone() {
	negative := r.accept('-')
	r.bad = !negative && !r.accept('+')
	if r.offset = r.number(2, 2, 0, 23) * 3600; r.accept(':') || r.atDigit() {
		r.offset += r.number(2, 2, 0, 59) * 60
	}
	if negative {
		r.offset = -r.offset
	}
}

func (r *reading) time() (time.Time, bool) {
	if r.half >= 0 {
		if r.hour > 12 {
			return time.Time{}, false
		}
		r.hour = r.hour%12 + 12*r.half
	}
	if r.yearDay > 0 {
		r.month, r.day = 1, r.yearDay
	}
	t := time.Date(r.year, time.Month(r.month), r.day, r.hour, r.minute, r.second, r.micros*1000, time.UTC)
	return t, t.Year() == r.year && (r.yearDay > 0 || t.Day() == r.day)
}
