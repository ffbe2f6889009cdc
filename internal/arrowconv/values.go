package arrowconv

import (
	"math"
	"slices"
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

// CheckText returns an error unless every value in a column of bytes is UTF-8.
func CheckText(c *table.Column) error {
	end := c.Offsets[c.Len]
	splitsRune := func(offset int) bool { return offset < end && !utf8.RuneStart(c.Data[offset]) }
	if !utf8.Valid(c.Data[c.Offsets[0]:end]) || slices.ContainsFunc(c.Offsets, splitsRune) {
		return diag.Errorf("it has text that is not UTF-8").Hintf("export the data again with its text in UTF-8")
	}
	return nil
}
