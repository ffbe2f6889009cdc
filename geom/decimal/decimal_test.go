package decimal_test

import (
	"math"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/gander-geo/gander/geom/decimal"
)

// randomText is mostly digits, with the bytes that lie beside them in ASCII or carry in a sum.
func randomText(random *rand.Rand, size int) []byte {
	const others = "....--/:e \x00\xb0\xb9\xff"
	text := make([]byte, size)
	for i := range text {
		if text[i] = byte('0' + random.IntN(10)); random.IntN(8) == 0 {
			text[i] = others[random.IntN(len(others))]
		}
	}
	return text
}

func TestReadGivesWhatStrconvDoes(t *testing.T) {
	texts := []string{"", "-", ".", "-.", "-0", "-0.0", "5.", ".5", "9007199254740993", "9999999999999999999", "18446744073709551617",
		"4503599627370496.5", "4503599627370497.5", "4503599627370496.501", ".0000000000000000001"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 100_000 {
		texts = append(texts, string(randomText(random, random.IntN(30))), strconv.FormatFloat(2e7*random.Float64()-1e7, 'f', -1, 64))
	}
	plain := regexp.MustCompile(`^-?(\d*)\.?(\d*)`)
	for _, text := range texts {
		match := plain.FindStringSubmatch(text)
		want, _ := strconv.ParseFloat(match[0], 64)
		if digits := len(match[1] + match[2]); digits == 0 || digits > 19 {
			match[0], want = "", 0
		}
		if got, end := decimal.Read([]byte("7"+text+strings.Repeat(", 1", random.IntN(9))), 1); math.Float64bits(got) != math.Float64bits(want) || end != 1+len(match[0]) {
			t.Fatalf("%q gives %v up to %d, want %v from %q", text, got, end-1, want, match[0])
		}
	}
}

func TestShortReadsOnlyItsCell(t *testing.T) {
	plain := regexp.MustCompile(`^\d+\.?\d*$`)
	random := rand.New(rand.NewPCG(3, 4))
	for range 200_000 {
		text := randomText(random, 20)
		to := random.IntN(len(text) + 1)
		from := max(to-random.IntN(10), 0)
		cell := string(text[from:to])
		digits, places, ok := decimal.Short(text, from, to)
		whole, fraction, _ := strings.Cut(cell, ".")
		want, _ := strconv.ParseUint(whole+fraction, 10, 64)
		if ok != (plain.MatchString(cell) && len(cell) <= 8 && to >= 8) || ok && (digits != want || places != len(fraction)) {
			t.Fatalf("%q in %q gives %d, %d, %v", cell, text, digits, places, ok)
		}
	}
}
