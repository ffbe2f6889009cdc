package arrowconv

import (
	"math"
	"time"
	"unicode/utf8"

	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
)

// ToMicros turns counts of a unit into microseconds, in place, rounding down.
func ToMicros(values []int64, unit time.Duration) error {
	if unit == time.Nanosecond {
		for i, nanos := range values {
			values[i] = nanos/1000 + nanos%1000>>63
		}
		return nil
	}
	factor := unit.Microseconds()
	most := math.MaxInt64 / factor
	for i, count := range values {
		if count > most || count < -most {
			return diag.Errorf("it has a time more than 290,000 years from 1970")
		}
		values[i] = count * factor
	}
	return nil
}

// HalfToFloat widens the bits of a 16-bit float, subnormal ones included.
func HalfToFloat(half uint16) float32 {
	const (
		infinite = 0x7c00
		rebias   = 1 << (127 - 15)
	)
	sign, rest := uint32(half&0x8000)<<16, uint32(half&0x7fff)<<13
	if half&infinite == infinite {
		return math.Float32frombits(sign | rest | 0xff<<23)
	}
	return math.Float32frombits(sign|rest) * rebias
}

// IsUTF8 reports whether every value in a column of bytes is UTF-8.
func IsUTF8(c *table.Column) bool {
	end := c.Offsets[c.Len]
	for _, offset := range c.Offsets {
		if offset < end && !utf8.RuneStart(c.Data[offset]) {
			return false
		}
	}
	return utf8.Valid(c.Data[c.Offsets[0]:end])
}
