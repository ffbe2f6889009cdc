package cast

import (
	"math"
	"time"

	"github.com/gander-geo/gander/internal/cast/timefmt"
	"github.com/gander-geo/gander/internal/table"
)

const (
	microsPerSecond = 1_000_000
	nanosPerMicro   = 1000
	secondsPerDay   = 24 * 60 * 60
)

// DateOf counts the days from 1970 to a Gregorian date of any year, 0 being
// 1 BC. It reports whether there is such a date.
func DateOf(year, month, day int) (int32, bool) {
	const farthestYear = 5_800_000 // days still fit in 32 bits
	if month < 1 || month > 12 || day < 1 || year <= -farthestYear || year > farthestYear {
		return 0, false
	}
	// Count from a March long ago, so that nothing is negative and leap days come last.
	const daysPer400Years, marchOfYear0 = 146_097, -719_468
	years, months := uint(year+farthestYear+(month-3)>>63), uint(month+9)%12 // a year less before March
	days := int(years*365+years/4-years/100+years/400+(153*months+2)/5) + day - 1
	exists := day <= int(monthDays[month-1]) || month == 2 && day == 29 && year%4 == 0 && (year%100 != 0 || year%400 == 0)
	return int32(days - farthestYear/400*daysPer400Years + marchOfYear0), exists
}

var monthDays = [...]uint8{31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}

// Civil is the inverse of [DateOf].
func Civil(days int32) (year, month, day int) {
	year, m, day := time.Unix(int64(days)*secondsPerDay, 0).UTC().Date()
	return year, int(m), day
}

// DayOf is the date that a timestamp falls on.
func DayOf(micros int64) int32 { return int32(floorDiv(micros, table.MicrosPerDay)) }

func timeOfDay(micros int64) int64 { return micros - int64(DayOf(micros))*table.MicrosPerDay }

func floorDiv(n, by int64) int64 { return n/by + n%by>>63 }

// midnightOf leaves room for a time of day and an offset to be added.
func midnightOf(days int32) (int64, bool) {
	const farthest = math.MaxInt64/table.MicrosPerDay - 3
	return int64(days) * table.MicrosPerDay, -farthest <= days && days <= farthest
}

// ToLocal is the timestamp that the local zone's clocks show at an instant.
func ToLocal(instant int64) int64 {
	_, offset := time.UnixMicro(instant).Zone()
	return instant + int64(offset)*microsPerSecond
}

// FromLocal is the instant at which the local zone's clocks show a timestamp.
func FromLocal(micros int64) int64 {
	t := time.UnixMicro(micros).UTC()
	year, month, day := t.Date()
	return time.Date(year, month, day, t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), time.Local).UnixMicro()
}

func isMoment(k table.Kind) bool {
	return k == table.Date || k == table.Timestamp || k == table.TimestampTZ || k == table.TimestampNanos
}

// betweenMoments converts by way of TIMESTAMP.
func betweenMoments(from, to table.Kind) Func {
	stamp := table.Timestamp.Type()
	first := relabel(stamp)
	switch {
	case from == table.Date:
		first = eachValue(stamp, midnightOf)
	case from == table.TimestampNanos:
		first = eachValue(stamp, func(v int64) (int64, bool) { return floorDiv(v, nanosPerMicro), true })
	case from == table.TimestampTZ && (to == table.Date || to == table.Time):
		first = eachValue(stamp, func(v int64) (int64, bool) { return ToLocal(v), true })
	}
	switch to {
	case table.Date:
		return chain(first, eachValue(to.Type(), func(v int64) (int32, bool) { return DayOf(v), true }))
	case table.Time:
		return chain(first, eachValue(to.Type(), func(v int64) (int64, bool) { return timeOfDay(v), true }))
	case table.TimestampTZ:
		return chain(first, eachValue(to.Type(), func(v int64) (int64, bool) { return FromLocal(v), true }))
	case table.TimestampNanos:
		return chain(first, eachValue(to.Type(), func(v int64) (int64, bool) {
			return v * nanosPerMicro, v*nanosPerMicro/nanosPerMicro == v
		}))
	default:
		return first
	}
}

// byPattern reads text as a DATE, which is the one written, or a TIMESTAMP.
func byPattern(pattern *timefmt.Pattern, to table.Kind) Func {
	read := eachText(table.Timestamp.Type(), func(s string) (int64, bool) {
		micros, offset, ok := pattern.Parse(s)
		if to == table.Date {
			return micros, ok
		}
		return micros - offset, ok
	})
	return chain(read, betweenMoments(table.Timestamp, to))
}
