// Package timefmt writes and reads timestamps by strftime patterns.
//
// [Compile] checks a pattern once; goroutines may share the result. Names of
// months and days are English.
package timefmt

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// Pattern is a compiled pattern.
type Pattern struct{ parts []part }

// part is a directive, or a literal byte if verb is 0.
type part struct {
	verb    byte
	literal byte
	width   int // digits to pad to
}

// digitsOf is the usual width of a directive that stands for a number, else 0.
func digitsOf(verb byte) int {
	switch verb {
	case 'y', 'm', 'd', 'H', 'I', 'M', 'S':
		return 2
	case 'j':
		return 3
	case 'Y':
		return 4
	case 'f':
		return 6
	}
	return 0
}

// Compile reads a pattern of %Y %y %m %d %B %b %A %a %j %H %I %p %M %S %f %z
// and %%. A number is not padded after a minus, as in %-d.
func Compile(pattern string) (*Pattern, error) {
	p := &Pattern{}
	for pattern != "" {
		directive, isDirective := strings.CutPrefix(pattern, "%")
		if !isDirective || strings.HasPrefix(directive, "%") {
			p.parts, pattern = append(p.parts, part{literal: directive[0]}), directive[1:]
			continue
		}
		directive, unpadded := strings.CutPrefix(directive, "-")
		verb, size := utf8.DecodeRuneInString(directive)
		if !strings.ContainsRune("ymdjHIMS", verb) && (unpadded || !strings.ContainsRune("YBbAapfz", verb)) {
			return nil, fmt.Errorf("unknown directive %q in a time format: use %s",
				pattern[:len(pattern)-len(directive)+size], "%Y %y %m %d %B %b %A %a %j %H %I %p %M %S %f %z or %%")
		}
		next := part{verb: byte(verb)}
		if !unpadded {
			next.width = digitsOf(next.verb)
		}
		p.parts, pattern = append(p.parts, next), directive[1:]
	}
	return p, nil
}

// Zoned reports whether the pattern has an offset from UTC.
func (p *Pattern) Zoned() bool {
	for _, part := range p.parts {
		if part.verb == 'z' {
			return true
		}
	}
	return false
}

// Append writes t, as its zone shows it.
func (p *Pattern) Append(dst []byte, t time.Time) []byte {
	for _, part := range p.parts {
		switch part.verb {
		case 0:
			dst = append(dst, part.literal)
		case 'B':
			dst = append(dst, t.Month().String()...)
		case 'b':
			dst = append(dst, t.Month().String()[:3]...)
		case 'A':
			dst = append(dst, t.Weekday().String()...)
		case 'a':
			dst = append(dst, t.Weekday().String()[:3]...)
		case 'p':
			dst = append(dst, halfOfDay(t.Hour()/12)...)
		case 'z':
			_, offset := t.Zone()
			dst = AppendOffset(dst, offset)
		default:
			dst = appendNumber(dst, numberOf(part.verb, t), part.width)
		}
	}
	return dst
}

func halfOfDay(half int) string { return [...]string{"AM", "PM"}[half] }

func numberOf(verb byte, t time.Time) int {
	switch verb {
	case 'Y':
		return t.Year()
	case 'y':
		return max(t.Year(), -t.Year()) % 100
	case 'm':
		return int(t.Month())
	case 'd':
		return t.Day()
	case 'j':
		return t.YearDay()
	case 'H':
		return t.Hour()
	case 'I':
		return (t.Hour()+11)%12 + 1
	case 'M':
		return t.Minute()
	case 'S':
		return t.Second()
	}
	return t.Nanosecond() / 1000
}

func appendNumber(dst []byte, n, width int) []byte {
	for limit := 10; width > 1 && n >= 0; limit, width = limit*10, width-1 {
		if n < limit {
			dst = append(dst, '0')
		}
	}
	return strconv.AppendInt(dst, int64(n), 10)
}

// AppendOffset writes seconds east of UTC as +01, or +05:30.
func AppendOffset(dst []byte, seconds int) []byte {
	sign := byte('+')
	if seconds < 0 {
		sign, seconds = '-', -seconds
	}
	dst = appendNumber(append(dst, sign), seconds/3600, 2)
	if seconds%3600 != 0 {
		dst = appendNumber(append(dst, ':'), seconds/60%60, 2)
	}
	if seconds%60 != 0 {
		dst = appendNumber(append(dst, ':'), seconds%60, 2)
	}
	return dst
}
