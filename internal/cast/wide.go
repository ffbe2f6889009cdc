package cast

import (
	"math"
	"math/bits"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/gander-geo/gander/internal/table"
)

// MaxPrecision is the most digits that a DECIMAL has.
const MaxPrecision = 38

const (
	wordDigits     = 19      // 10^19 is the greatest power of ten in 64 bits
	exactMantissa  = 1 << 53 // a double holds every whole number up to this
	exactFloatTens = 22      // and every power of ten up to this
)

func tenTo(n int) uint64 { return decimal128.GetScaleMultiplier(n).LowBits() }

// magnitude is an unsigned 128-bit integer. The decimal128 package divides by
// way of big.Int, and does not report overflow.
type magnitude struct{ hi, lo uint64 }

func magnitudeOf(v table.Wide) (m magnitude, negative bool) {
	abs := v.Abs()
	return magnitude{uint64(abs.HighBits()), abs.LowBits()}, v.HighBits() < 0
}

// mulAdd is m × factor + term, unless that overflows.
func (m magnitude) mulAdd(factor, term uint64) (magnitude, bool) {
	middle, lo := bits.Mul64(m.lo, factor)
	over, hi := bits.Mul64(m.hi, factor)
	lo, carry := bits.Add64(lo, term, 0)
	hi, carry = bits.Add64(hi, middle, carry)
	return magnitude{hi, lo}, over|carry == 0
}

func (m magnitude) divide(by uint64) (quotient magnitude, remainder uint64) {
	quotient.hi = m.hi / by
	quotient.lo, remainder = bits.Div64(m.hi%by, m.lo, by)
	return quotient, remainder
}

// shift multiplies by 10^places, and rounds half up.
func (m magnitude) shift(places int) (magnitude, bool) {
	if places < 0 {
		for left := -places - 1; left > 0; left -= wordDigits {
			m, _ = m.divide(tenTo(min(left, wordDigits)))
		}
		m, digit := m.divide(10)
		return m.mulAdd(1, digit/5)
	}
	ok := true
	for ; places > 0 && ok && m != (magnitude{}); places -= wordDigits {
		m, ok = m.mulAdd(tenTo(min(places, wordDigits)), 0)
	}
	return m, ok
}

// as gives m a sign, and reports whether it fits to, a DECIMAL or HUGEINT.
func (m magnitude) as(to table.Type, negative bool) (table.Wide, bool) {
	v := decimal128.New(int64(m.hi), m.lo)
	fits := v.HighBits() >= 0
	if to.Kind == table.Decimal {
		fits = fits && v.Less(decimal128.GetScaleMultiplier(int(to.Precision)))
	} else if negative && m == (magnitude{hi: 1 << 63}) {
		return v, true
	}
	if negative {
		v = v.Negate()
	}
	return v, fits
}

// Rescale converts a decimal of the given scale to a DECIMAL or HUGEINT,
// rounding half away from zero. It reports whether the result fits.
func Rescale(v table.Wide, scale int, to table.Type) (table.Wide, bool) {
	m, negative := magnitudeOf(v)
	m, ok := m.shift(int(to.Scale) - scale)
	v, fits := m.as(to, negative)
	return v, ok && fits
}

func wideToInt(v table.Wide) (int64, bool) {
	n := int64(v.LowBits())
	return n, v.HighBits() == n>>63
}

func floatToWide(v float64, to table.Type) (table.Wide, bool) {
	size := math.RoundToEven(math.Abs(v))
	if to.Kind == table.Decimal {
		size = math.Round(math.Abs(v) * math.Pow10(int(to.Scale)))
	}
	if !(size < 0x1p128) {
		return table.Wide{}, false
	}
	hi := math.Floor(size / 0x1p64)
	return magnitude{uint64(hi), uint64(size - hi*0x1p64)}.as(to, v < 0)
}

// DecimalToFloat is the double nearest to a decimal.
func DecimalToFloat(v table.Wide, scale int) float64 {
	if n, ok := wideToInt(v); ok && -exactMantissa <= n && n <= exactMantissa && scale <= exactFloatTens {
		return float64(n) / math.Pow10(scale)
	}
	var room [MaxPrecision + 4]byte
	nearest, _ := strconv.ParseFloat(View(AppendDecimal(room[:0], v, scale)), 64)
	return nearest
}

// AppendDecimal writes a decimal with all the digits of its scale.
func AppendDecimal(dst []byte, v table.Wide, scale int) []byte {
	m, negative := magnitudeOf(v)
	if negative {
		dst = append(dst, '-')
	}
	if m.hi == 0 {
		dst = appendPadded(dst, m.lo, scale+1)
	} else {
		high, low := m.divide(tenTo(wordDigits))
		dst = appendPadded(appendPadded(dst, high.lo, scale+1-wordDigits), low, wordDigits)
	}
	if scale > 0 {
		point := len(dst) - scale
		dst = append(dst, 0)
		copy(dst[point+1:], dst[point:])
		dst[point] = '.'
	}
	return dst
}

// appendPadded writes at least width digits.
func appendPadded(dst []byte, n uint64, width int) []byte {
	for ; width > 1 && (width-1 > wordDigits || n < tenTo(width-1)); width-- {
		dst = append(dst, '0')
	}
	return strconv.AppendUint(dst, n, 10)
}
