package geom_test

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/gander-geo/gander/geom"
)

func TestAppendDigitsGivesWhatStrconvDoes(t *testing.T) {
	check := func(near float64) {
		for _, value := range []float64{near, -math.Nextafter(near, 0), math.Nextafter(near, 1e9)} {
			if got, want := geom.AppendDigits(nil, value), strconv.FormatFloat(value, 'f', -1, 64); string(got) != want {
				t.Fatalf("got %s, want %s", got, want)
			}
		}
	}
	for power := range 30 {
		check(math.Ldexp(1, power))
		check(math.Pow10(power))
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 100_000 {
		value := math.Ldexp(random.Float64(), random.IntN(29))
		check(value)
		// Few decimals, and few bits, which is where ties arise.
		for _, scale := range []float64{math.Pow10(random.IntN(16)), math.Ldexp(1, random.IntN(24))} {
			check(math.Round(value*scale) / scale)
		}
	}
}
