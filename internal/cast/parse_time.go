package cast

import (
	"math"
	"strings"

	"github.com/gander-geo/gander/internal/table"
)

// scanner reads the parts of a date or time. After a mismatch, bad stays set.
type scanner struct {
	rest string
	bad  bool
}

// number reads from fewest to most digits.
func (s *scanner) number(fewest, most int) int {
	n, i := 0, 0
	for ; i < most && i < len(s.rest) && isDigit(s.rest[i]); i++ {
		n = n*10 + int(s.rest[i]-'0')
	}
	s.rest, s.bad = s.rest[i:], s.bad || i < fewest
	return n
}

func (s *scanner) peek() byte {
	if s.rest == "" {
		return 0
	}
	return s.rest[0]
}

func (s *scanner) accept(c byte) bool {
	if s.rest == "" || s.rest[0] != c {
		return false
	}
	s.rest = s.rest[1:]
	return true
}

func (s *scanner) expect(c byte) { s.require(s.accept(c)) }

func (s *scanner) require(condition bool) { s.bad = s.bad || !condition }

func (s *scanner) done() bool { return !s.bad && s.rest == "" }

// pair is the number that two digits make, or a very negative one.
func pair(tens, ones byte) int {
	if !isDigit(tens) || !isDigit(ones) {
		return math.MinInt32
	}
	return int(tens-'0')*10 + int(ones-'0')
}

// date reads the usual spelling, 2024-03-14, by position.
func (s *scanner) date(dayFirst bool) int32 {
	const size = len("2024-03-14")
	t := s.rest
	if len(t) < size || t[4] != '-' || t[7] != '-' || len(t) > size && (isDigit(t[size]) || strings.HasPrefix(t[size:], beforeChrist)) {
		return s.anyDate(dayFirst)
	}
	days, ok := DateOf(pair(t[0], t[1])*100+pair(t[2], t[3]), pair(t[5], t[6]), pair(t[8], t[9]))
	if !ok {
		return s.anyDate(dayFirst)
	}
	s.rest = t[size:]
	return days
}

func (s *scanner) anyDate(dayFirst bool) int32 {
	const fewestYearDigits, mostYearDigits = 3, 7
	negative := s.accept('-')
	before := len(s.rest)
	year := s.number(1, mostYearDigits)
	digits, separator := before-len(s.rest), s.peek()
	s.expect(separator)
	month := s.number(1, 2)
	s.expect(separator)
	var day int
	if separator == '.' {
		s.require(dayFirst && !negative && digits <= 2)
		day, year = year, s.number(fewestYearDigits, 4)
	} else {
		s.require(digits >= fewestYearDigits && (separator == '-' || separator == '/' || separator == ' ' || separator == '\\'))
		day = s.number(1, 2)
	}
	s.require(!isDigit(s.peek()))
	if negative {
		year = -year
	} else if rest, ok := strings.CutPrefix(s.rest, beforeChrist); ok {
		s.rest, year = rest, 1-year
	}
	days, ok := DateOf(year, month, day)
	s.require(ok)
	return days
}

// clock reads H:MM[:SS[.ffffff]] with up to hourDigits for the hour.
func (s *scanner) clock(hourDigits int) int64 {
	hour := s.number(1, hourDigits)
	s.expect(':')
	minute, second, micros := s.number(1, 2), 0, 0
	if s.accept(':') {
		if second = s.number(1, 2); s.accept('.') {
			for unit := microsPerSecond / 10; isDigit(s.peek()); unit /= 10 {
				micros += unit * s.number(1, 1)
			}
		}
	}
	s.require(minute < 60 && second < 60)
	return int64(hour*3600+minute*60+second)*microsPerSecond + int64(micros)
}

// zonedTime reads a time of day, and its offset from UTC if it has one.
func (s *scanner) zonedTime() (micros, offset int64, zoned bool) {
	micros = s.clock(2)
	s.require(micros <= table.MicrosPerDay)
	if s.rest == "" {
		return micros, 0, false
	}
	if s.rest = trimLeft(s.rest); s.rest == "Z" || strings.EqualFold(s.rest, "UTC") {
		s.rest = ""
		return micros, 0, true
	}
	sign := int64(-1)
	if !s.accept('-') {
		s.expect('+')
		sign = 1
	}
	hours, minutes, seconds := s.number(2, 2), 0, 0
	if s.accept(':') || s.rest != "" {
		if minutes = s.number(2, 2); s.accept(':') {
			seconds = s.number(2, 2)
		}
	}
	s.require(hours < 24 && minutes < 60 && seconds < 60)
	return micros, sign * int64(hours*3600+minutes*60+seconds) * microsPerSecond, true
}

// ParseDate reads year-month-day as days from 1970. What follows is dropped.
func ParseDate(text string) (int32, bool) { return parseDate(text, false) }

func parseDate(text string, dayFirst bool) (int32, bool) {
	s := scanner{rest: trimLeft(text)}
	days := s.date(false)
	if s.bad && dayFirst {
		micros, _, ok := parseTimestamp(text, true)
		return DayOf(micros), ok
	}
	return days, !s.bad
}

// ParseTime reads a time of day as microseconds from midnight. A date before
// it, or an offset after it, is dropped.
func ParseTime(text string) (int64, bool) {
	s := scanner{rest: trim(text)}
	if micros, _, _ := s.zonedTime(); s.done() {
		return micros, true
	}
	micros, _, ok := parseTimestamp(text, false)
	return timeOfDay(micros), ok
}

// ParseTimestamp reads a date and an optional time as microseconds from 1970.
// If the text has an offset, zoned is set and the result is in UTC.
func ParseTimestamp(text string) (micros int64, zoned, ok bool) { return parseTimestamp(text, false) }

func parseTimestamp(text string, dayFirst bool) (micros int64, zoned, ok bool) {
	s := scanner{rest: trim(text)}
	micros, ok = midnightOf(s.date(dayFirst))
	if s.accept('T') || s.accept(' ') {
		s.rest = trimLeft(s.rest)
		var clock, offset int64
		clock, offset, zoned = s.zonedTime()
		micros += clock - offset
	}
	return micros, zoned, ok && s.done()
}

// parseInterval reads amounts such as "1 year 2.5 days", a time such as
// "36:00:00", or both, and then an optional "ago". A bare number is seconds.
func parseInterval(text string) (table.Span, bool) {
	text, ago := strings.CutSuffix(trim(text), " ago")
	var months, days, micros int64
	for more := true; more; more = text != "" {
		unit, amount, rest, ok := cutAmount(text)
		if !ok {
			return table.Span{}, false
		}
		if ago {
			amount = -amount
		}
		// A fraction of a month is carried to days, and one of a day to time.
		wholeMonths, fraction := math.Modf(amount * float64(unit.Months))
		wholeDays, fraction := math.Modf(amount*float64(unit.Days) + fraction*30)
		clock := math.Round(amount*float64(unit.Micros) + fraction*table.MicrosPerDay)
		if !(math.Abs(float64(months)+wholeMonths) < 0x1p31 && math.Abs(float64(days)+wholeDays) < 0x1p31 &&
			math.Abs(float64(micros))+math.Abs(clock) < 0x1p63) {
			return table.Span{}, false
		}
		months, days, micros, text = months+int64(wholeMonths), days+int64(wholeDays), micros+int64(clock), trimLeft(rest)
	}
	return table.Span{Months: int32(months), Days: int32(days), Micros: micros}, true
}

func cutAmount(text string) (unit table.Span, amount float64, rest string, ok bool) {
	afterNumber := strings.TrimLeft(text, "+-.0123456789")
	if strings.HasPrefix(afterNumber, ":") {
		const mostHourDigits = 9
		digits, negative := cutSign(text)
		s := scanner{rest: digits}
		if unit.Micros = s.clock(mostHourDigits); negative {
			unit.Micros = -unit.Micros
		}
		return unit, 1, s.rest, !s.bad
	}
	amount, ok = ParseFloat(text[:len(text)-len(afterNumber)])
	word, rest, _ := strings.Cut(trimLeft(afterNumber), " ")
	if word == "" {
		word = "second"
	}
	unit, known := intervalUnit(word)
	return unit, amount, rest, ok && known
}

// intervalUnit is one of the named unit, such as "day" or "hours".
func intervalUnit(name string) (table.Span, bool) {
	switch strings.ToLower(name) {
	case "millennium", "millennia":
		return table.Span{Months: 12000}, true
	case "century", "centuries":
		return table.Span{Months: 1200}, true
	case "decade", "decades":
		return table.Span{Months: 120}, true
	case "year", "years", "yr", "yrs", "y":
		return table.Span{Months: 12}, true
	case "quarter", "quarters":
		return table.Span{Months: 3}, true
	case "month", "months", "mon", "mons":
		return table.Span{Months: 1}, true
	case "week", "weeks", "w":
		return table.Span{Days: 7}, true
	case "day", "days", "d":
		return table.Span{Days: 1}, true
	case "hour", "hours", "hr", "hrs", "h":
		return table.Span{Micros: 3600 * microsPerSecond}, true
	case "minute", "minutes", "min", "mins", "m":
		return table.Span{Micros: 60 * microsPerSecond}, true
	case "second", "seconds", "sec", "secs", "s":
		return table.Span{Micros: microsPerSecond}, true
	case "millisecond", "milliseconds", "msec", "msecs", "ms":
		return table.Span{Micros: 1000}, true
	case "microsecond", "microseconds", "usec", "usecs", "us":
		return table.Span{Micros: 1}, true
	}
	return table.Span{}, false
}
