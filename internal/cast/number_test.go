package cast

import (
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/gander-geo/gander/internal/table"
)

func randomNumeral(random *rand.Rand, mostDigits int) string {
	digits := make([]byte, 1+random.IntN(mostDigits))
	for i := range digits {
		digits[i] = "0123456789059"[random.IntN(13)]
	}
	point := 1 + random.IntN(len(digits))
	return strings.TrimSuffix("-"[:random.IntN(2)]+string(digits[:point])+"."+string(digits[point:]), ".")
}

func TestParseFloatAgreesWithStrconv(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 100_000 {
		text := randomNumeral(random, 24)
		want, _ := strconv.ParseFloat(text, 64)
		if got, ok := ParseFloat(text); !ok || got != want {
			t.Fatalf("%s = %v, want %v", text, got, want)
		}
	}
}

// rounded is text as a decimal of type to, by exact arithmetic; "" if it does not fit.
func rounded(text string, to table.Type) string {
	exact, _ := new(big.Rat).SetString(text)
	result := exact.FloatString(int(to.Scale))
	whole, _, _ := strings.Cut(strings.TrimLeft(result, "-0"), ".")
	if len(whole) > int(to.Precision-to.Scale) {
		return ""
	}
	if strings.Trim(result, "-0.") == "" {
		return strings.TrimPrefix(result, "-")
	}
	return result
}

func TestDecimalsAgreeWithExactArithmetic(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	randomType := func() table.Type {
		precision := 1 + random.IntN(MaxPrecision)
		return table.DecimalOf(precision, random.IntN(precision+1))
	}
	spell := func(v table.Wide, fits bool, as table.Type) string {
		if !fits {
			return ""
		}
		return string(AppendDecimal(nil, v, int(as.Scale)))
	}
	for range 30_000 {
		text, first, second := randomNumeral(random, 44), randomType(), randomType()
		v, fits := ParseDecimal(text, first)
		want := rounded(text, first)
		if got := spell(v, fits, first); got != want {
			t.Fatalf("%s as %s = %q, want %q", text, first, got, want)
		}
		if !fits {
			continue
		}
		if nearest, _ := strconv.ParseFloat(want, 64); DecimalToFloat(v, int(first.Scale)) != nearest {
			t.Fatalf("%s is not converted to the nearest double", want)
		}
		v, fits = Rescale(v, int(first.Scale), second)
		if got := spell(v, fits, second); got != rounded(want, second) {
			t.Fatalf("%s as %s = %q, want %q", want, second, got, rounded(want, second))
		}
	}
}
