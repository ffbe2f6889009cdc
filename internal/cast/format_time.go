package cast

import (
	"bytes"
	"strconv"

	"github.com/gander-geo/gander/internal/cast/timefmt"
	"github.com/gander-geo/gander/internal/table"
)

const beforeChrist = " (BC)"

// AppendDate writes a date as SQL does: 2024-03-14, or 0044-03-15 (BC).
func AppendDate(dst []byte, days int32) []byte {
	year, month, day := Civil(days)
	if year < 1 {
		return append(appendCivil(dst, 1-year, month, day), beforeChrist...)
	}
	return appendCivil(dst, year, month, day)
}

// appendISODate is [AppendDate], except that years before 1 count on: 0000, -0001.
func appendISODate(dst []byte, days int32) []byte {
	year, month, day := Civil(days)
	if year < 0 {
		dst, year = append(dst, '-'), -year
	}
	return appendCivil(dst, year, month, day)
}

func appendCivil(dst []byte, year, month, day int) []byte {
	return appendPair(appendPair(appendTwo(appendAtLeastTwo(dst, uint64(year/100)), year%100), '-', month), '-', day)
}

func appendPair(dst []byte, separator byte, n int) []byte {
	return appendTwo(append(dst, separator), n)
}

func appendTwo(dst []byte, n int) []byte { return append(dst, '0'+byte(n)/10, '0'+byte(n)%10) }

func appendAtLeastTwo(dst []byte, n uint64) []byte {
	if n < 100 {
		return appendTwo(dst, int(n))
	}
	return strconv.AppendUint(dst, n, 10)
}

// AppendTime writes 08:30:00, with a fraction only if there is one.
func AppendTime(dst []byte, micros int64) []byte {
	size := uint64(micros)
	if micros < 0 {
		dst, size = append(dst, '-'), -size
	}
	return appendClock(dst, size/microsPerSecond, size%microsPerSecond*nanosPerMicro)
}

func appendClock(dst []byte, seconds, nanos uint64) []byte {
	dst = appendPair(appendPair(appendAtLeastTwo(dst, seconds/3600), ':', int(seconds/60%60)), ':', int(seconds%60))
	if nanos == 0 {
		return dst
	}
	return bytes.TrimRight(appendPadded(append(dst, '.'), nanos, 9), "0")
}

// AppendTimestamp writes a timestamp as SQL does: 2024-03-14 08:30:00.
func AppendTimestamp(dst []byte, micros int64) []byte {
	return AppendTime(append(AppendDate(dst, DayOf(micros)), ' '), timeOfDay(micros))
}

// appendISOTimestamp writes 2024-03-14T08:30:00. For an instant, add Z.
func appendISOTimestamp(dst []byte, micros int64) []byte {
	return AppendTime(append(appendISODate(dst, DayOf(micros)), 'T'), timeOfDay(micros))
}

func appendInstant(dst []byte, instant int64) []byte {
	local := ToLocal(instant)
	return timefmt.AppendOffset(AppendTimestamp(dst, local), int((local-instant)/microsPerSecond))
}

func appendNanos(dst []byte, nanos int64, separator byte) []byte {
	const nanosPerSecond = nanosPerMicro * microsPerSecond
	days := DayOf(floorDiv(nanos, nanosPerMicro))
	clock := uint64(nanos - int64(days)*table.MicrosPerDay*nanosPerMicro)
	return appendClock(append(AppendDate(dst, days), separator), clock/nanosPerSecond, clock%nanosPerSecond)
}

func appendInterval(dst []byte, span table.Span) []byte {
	start := len(dst)
	amounts := [...]int32{span.Months / 12, span.Months % 12, span.Days}
	for i, unit := range [...]string{" year", " month", " day"} {
		if n := amounts[i]; n != 0 {
			if dst = append(strconv.AppendInt(dst, int64(n), 10), unit...); n != 1 && n != -1 {
				dst = append(dst, 's')
			}
			dst = append(dst, ' ')
		}
	}
	if span.Micros == 0 && len(dst) > start {
		return dst[:len(dst)-1]
	}
	return AppendTime(dst, span.Micros)
}

// AppendISO is [AppendText], except that dates and timestamps are in the form
// of ISO 8601, and a TIMESTAMPTZ is in UTC: 2024-03-14T08:30:00Z.
func AppendISO(dst []byte, c *table.Column, row int) []byte {
	if c.IsNull(row) {
		return dst
	}
	switch c.Type.Kind {
	case table.Date:
		return appendISODate(dst, table.Values[int32](c)[row])
	case table.Timestamp:
		return appendISOTimestamp(dst, table.Values[int64](c)[row])
	case table.TimestampTZ:
		return append(appendISOTimestamp(dst, table.Values[int64](c)[row]), 'Z')
	case table.TimestampNanos:
		return appendNanos(dst, table.Values[int64](c)[row], 'T')
	default:
		return AppendText(dst, c, row)
	}
}
