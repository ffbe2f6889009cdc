package cast

import (
	"math"
	"strconv"
	"strings"
	"unsafe"

	"github.com/gander-geo/gander/geom/decimal"
	"github.com/gander-geo/gander/internal/table"
)

// View is b as a string, without a copy. b must not change while it is in use.
func View(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

func isDigit(c byte) bool { return c-'0' <= 9 }

func isSpace(c byte) bool { return c == ' ' || '\t' <= c && c <= '\r' }

func trimLeft(s string) string {
	for s != "" && isSpace(s[0]) {
		s = s[1:]
	}
	return s
}

func trim(s string) string {
	for s != "" && isSpace(s[len(s)-1]) {
		s = s[:len(s)-1]
	}
	return trimLeft(s)
}

// IsBlank reports whether text is empty or nothing but white space.
func IsBlank(s string) bool { return trimLeft(s) == "" }

func cutSign(s string) (rest string, negative bool) {
	if s != "" && (s[0] == '-' || s[0] == '+') {
		return s[1:], s[0] == '-'
	}
	return s, false
}

// ParseBool reads true, t, yes, y or 1, or their opposites, in any case.
func ParseBool(s string) (value, ok bool) {
	for i, word := range [...]string{"true", "false", "t", "f", "1", "0", "yes", "no", "y", "n"} {
		if len(s) == len(word) && strings.EqualFold(s, word) {
			return i%2 == 0, true
		}
	}
	return false, false
}

// ParseInt reads text as a cast to BIGINT does: a fraction is rounded.
func ParseInt(s string) (int64, bool) {
	digits, negative := cutSign(s)
	n, i := int64(0), 0
	for ; i < len(digits) && isDigit(digits[i]); i++ {
		n = n*10 + int64(digits[i]-'0')
	}
	if i == 0 || i < len(digits) || i >= wordDigits {
		wide, ok := ParseDecimal(s, table.Int128.Type())
		n, fits := wideToInt(wide)
		return n, ok && fits
	}
	if negative {
		n = -n
	}
	return n, true
}

// ParseFloat reads text as a cast to DOUBLE does.
func ParseFloat(s string) (float64, bool) {
	if v, end := decimal.Read(unsafe.Slice(unsafe.StringData(s), len(s)), 0); end == len(s) && end > 0 {
		return v, true
	}
	s = trim(s)
	if _, ok := scanNumeral(s); ok {
		v, _ := strconv.ParseFloat(s, 64) // out of range is infinite
		return v, true
	}
	switch word, negative := cutSign(s); {
	case strings.EqualFold(word, "nan"):
		return math.NaN(), true
	case !strings.EqualFold(word, "inf") && !strings.EqualFold(word, "infinity"):
		return 0, false
	case negative:
		return math.Inf(-1), true
	}
	return math.Inf(1), true
}

// numeral is a number in decimal notation. Its digits may have _ between them.
type numeral struct {
	negative        bool
	whole, fraction string
	exponent        int
}

func scanNumeral(s string) (n numeral, ok bool) {
	s, n.negative = cutSign(s)
	if n.whole, s = cutDigits(s); s != "" && s[0] == '.' {
		n.fraction, s = cutDigits(s[1:])
	}
	if s != "" && s[0]|0x20 == 'e' {
		const beyondAnyText = 1 << 40
		digits, negative := cutSign(s[1:])
		if digits, s = cutDigits(digits); digits == "" {
			return n, false
		}
		for i := range len(digits) {
			if digits[i] != '_' {
				n.exponent = min(n.exponent*10+int(digits[i]-'0'), beyondAnyText)
			}
		}
		if negative {
			n.exponent = -n.exponent
		}
	}
	return n, s == "" && (n.whole != "" || n.fraction != "")
}

func cutDigits(s string) (digits, rest string) {
	i := 0
	for i < len(s) && (isDigit(s[i]) || s[i] == '_' && i > 0 && i+1 < len(s) && isDigit(s[i+1])) {
		i++
	}
	return s[:i], s[i:]
}

// scaled is the size of n × 10^scale, rounded half up.
func (n numeral) scaled(scale int) (m magnitude, ok bool) {
	wanted := len(n.whole) - strings.Count(n.whole, "_") + n.exponent + scale
	if wanted < 0 {
		return m, true
	}
	for _, digits := range [...]string{n.whole, n.fraction} {
		for i := range len(digits) {
			if digits[i] == '_' {
				continue
			}
			digit := uint64(digits[i] - '0')
			if wanted == 0 {
				return m.mulAdd(1, digit/5)
			}
			if m, ok = m.mulAdd(10, digit); !ok {
				return m, false
			}
			wanted--
		}
	}
	return m.shift(wanted)
}

// ParseDecimal reads text as a cast to a DECIMAL or HUGEINT does.
func ParseDecimal(s string, to table.Type) (table.Wide, bool) {
	s = trim(s)
	if to.Kind != table.Decimal && len(s) > 2 && s[0] == '0' && (s[1]|0x20 == 'x' || s[1]|0x20 == 'b') {
		n, err := strconv.ParseUint(s, 0, 64)
		v, _ := magnitude{lo: n}.as(to, false)
		return v, err == nil
	}
	n, ok := scanNumeral(s)
	if !ok {
		return table.Wide{}, false
	}
	m, ok := n.scaled(int(to.Scale))
	v, fits := m.as(to, n.negative)
	return v, ok && fits
}

// appendPointed writes a number such as "1 234,5" as "1234.5". Spaces, no-break
// ones too, are dropped at the ends and before a group of three whole digits.
func appendPointed(dst []byte, s string) []byte {
	const spaces = " \u00a0\u202f"
	s = strings.Trim(s, spaces)
	for whole := true; s != ""; s = s[1:] {
		if whole && (s[0] == ' ' || s[0] >= 0x80) {
			if group := strings.TrimLeft(s, spaces); startsWithGroup(group) {
				s = group
			}
		}
		c := s[0]
		if c == ',' {
			c = '.'
		}
		dst, whole = append(dst, c), whole && c != '.'
	}
	return dst
}

func startsWithGroup(s string) bool {
	digits, _ := cutDigits(s)
	return len(digits) == 3
}
