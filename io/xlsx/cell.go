package xlsx

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/gander-geo/gander/internal/cast"
	"github.com/gander-geo/gander/internal/table"
)

// kind is what a cell holds. Kinds are bits, so that a column's can be gathered.
type kind uint8

const (
	kindText      kind = 1 << iota
	kindBool           // 0 or 1
	kindInteger        // itself
	kindFloat          // its bits
	kindDate           // microseconds from 1970
	kindTimestamp      // likewise
	kindTime           // microseconds from midnight
	kindDuration       // microseconds
)

// columnKind is the type of a column whose cells are of the kinds in k.
func (k kind) columnKind() table.Kind {
	switch k {
	case kindBool:
		return table.Bool
	case kindInteger:
		return table.Int64
	case kindFloat, kindFloat | kindInteger:
		return table.Float64
	case kindDate:
		return table.Date
	case kindTimestamp, kindTimestamp | kindDate:
		return table.Timestamp
	case kindTime:
		return table.Time
	case kindDuration, kindDuration | kindTime:
		return table.Interval
	}
	return table.Text
}

// cell is a value that is not empty.
type cell struct {
	column int
	kind   kind
	value  int64
	text   []byte
}

func (c *cell) float() float64 {
	if c.kind == kindFloat {
		return math.Float64frombits(uint64(c.value))
	}
	return float64(c.value)
}

// appendText spells the cell for a header or a column of mixed cells.
func (c *cell) appendText(dst []byte) []byte {
	switch c.kind {
	case kindBool:
		return strconv.AppendBool(dst, c.value != 0)
	case kindInteger:
		return strconv.AppendInt(dst, c.value, 10)
	case kindFloat:
		return cast.AppendFloat(dst, c.float())
	case kindDate:
		return cast.AppendDate(dst, cast.DayOf(c.value))
	case kindTimestamp:
		return cast.AppendTimestamp(dst, c.value)
	case kindTime:
		return cast.AppendTime(dst, c.value)
	case kindDuration:
		return cast.AppendText(dst, table.FromValues(table.Interval.Type(), []table.Span{{Micros: c.value}}, nil), 0)
	}
	return append(dst, c.text...)
}

// display is what a number format shows a number as.
type display uint8

const (
	asNumber display = iota
	asDate
	asTime
	asDuration
)

// builtinDisplay follows ECMA-376 part 1, 18.8.30, with its East Asian and Thai formats.
func builtinDisplay(id int) display {
	switch {
	case id == 46, id == 79:
		return asDuration
	case 18 <= id && id <= 21, id == 32, id == 33, id == 45, id == 47, id == 75, id == 76, id == 78, id == 80:
		return asTime
	case 14 <= id && id <= 22, 27 <= id && id <= 36, 50 <= id && id <= 58, 71 <= id && id <= 81:
		return asDate
	}
	return asNumber
}

var (
	formatLiterals = regexp.MustCompile(`"[^"]*"|[\\_*].`)
	formatElapsed  = regexp.MustCompile(`\[(?:h+|m+|s+)\]`)
	formatWords    = regexp.MustCompile(`\[[^\]]*\]|general|standard|am/pm`)
)

func displayOf(code string) display {
	code = formatLiterals.ReplaceAllString(strings.ToLower(code), "")
	if formatElapsed.MatchString(code) {
		return asDuration
	}
	switch code = formatWords.ReplaceAllString(code, ""); {
	case strings.Contains(code, "#"), strings.Contains(code, "0") && !strings.Contains(code, "s.0") && !strings.Contains(code, "s,0"):
		return asNumber // whose letters are a unit
	case strings.ContainsAny(code, "dy"):
		return asDate
	case strings.ContainsAny(code, "hs"):
		return asTime
	case strings.Contains(code, "m"):
		return asDate
	}
	return asNumber
}

// Serial numbers count days. The 1900 system has a 29 February 1900, which never was.
const (
	epoch1900, epoch1904 = -25569, -24107 // days from 1970 to serial 0, for dates after that day
	falseLeapDay         = 60
	lastSerial           = 2958465 // 31 December 9999
	largestExactInteger  = 1 << 53
)

// setNumber makes the cell a number or, if it is shown as one, a time to the millisecond.
func (c *cell) setNumber(number float64, shown display, from1904 bool) {
	if shown == asNumber || !(math.Abs(number) < lastSerial+1) {
		c.kind, c.value = kindFloat, int64(math.Float64bits(number))
		if number == math.Trunc(number) && math.Abs(number) <= largestExactInteger {
			c.kind, c.value = kindInteger, int64(number)
		}
		return
	}
	micros := int64(math.Round(number*(table.MicrosPerDay/1000))) * 1000
	switch {
	case shown != asDate && 0 <= micros && micros < table.MicrosPerDay:
		c.kind, c.value = kindTime, micros
	case shown == asDuration, shown == asTime && micros <= table.MicrosPerDay:
		c.kind, c.value = kindDuration, micros
	case from1904:
		c.setTimestamp(micros + epoch1904*table.MicrosPerDay)
	case 1 <= number && number < falseLeapDay:
		c.setTimestamp(micros + (epoch1900+1)*table.MicrosPerDay)
	default:
		c.setTimestamp(micros + epoch1900*table.MicrosPerDay)
	}
}

func (c *cell) setTimestamp(micros int64) {
	if c.kind, c.value = kindTimestamp, micros; micros%table.MicrosPerDay == 0 {
		c.kind = kindDate
	}
}

// serialOf is the number of a time, and reports whether Excel has one for it.
func serialOf(micros int64, from1904 bool) (float64, bool) {
	epoch, least := int64(epoch1900), 1.0
	if from1904 {
		epoch, least = epoch1904, 0
	} else if micros < (epoch1900+falseLeapDay+1)*table.MicrosPerDay {
		epoch++
	}
	serial := float64(micros-epoch*table.MicrosPerDay) / table.MicrosPerDay
	return serial, least <= serial && serial < lastSerial+1
}
