package geom_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gander-geo/gander/geom"
)

func TestBoundsOfAnySignSkipNaN(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	values := []float64{math.Inf(-1), -7, -0.5, math.Copysign(0, -1), 0, 0.5, 7, math.Inf(1), math.NaN(), math.Copysign(math.NaN(), -1)}
	for range 20_000 {
		points, want := make([]geom.Point, r.IntN(4)), geom.EmptyBox()
		for i := range points {
			points[i] = geom.Point{X: values[r.IntN(len(values))], Y: values[r.IntN(len(values))]}
			want = want.Extend(points[i].X, points[i].Y)
		}
		if got := geom.BoundsOf(points); got != want {
			t.Fatalf("the bounds of %v are %v, want %v", points, got, want)
		}
	}
}
