package geom_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/geos"
)

func exactDifference(a, b float64) *big.Rat {
	return new(big.Rat).Sub(new(big.Rat).SetFloat64(a), new(big.Rat).SetFloat64(b))
}

func exactTurn(a, b, c geom.Point) *big.Rat {
	left := new(big.Rat).Mul(exactDifference(b.X, a.X), exactDifference(c.Y, a.Y))
	return left.Sub(left, new(big.Rat).Mul(exactDifference(b.Y, a.Y), exactDifference(c.X, a.X)))
}

// almostOn is a point as near to the line through s as rounding allows.
func almostOn(random *rand.Rand, s geom.Segment) geom.Point {
	along := random.Float64()
	return geom.Point{X: s.A.X + along*(s.B.X-s.A.X), Y: s.A.Y + along*(s.B.Y-s.A.Y)}
}

func randomSegment(draw func() float64) geom.Segment {
	return geom.Segment{A: geom.Point{X: draw(), Y: draw()}, B: geom.Point{X: draw(), Y: draw()}}
}

func TestOrientIsExact(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, scale := range []float64{1, 1e-7, 1e7, 1e-115, 1e-160, 1e-320, 1e115, 1e300} {
		for _, offset := range []float64{-0.5, 1000} {
			for range 300 {
				s := randomSegment(func() float64 { return scale * (offset + random.NormFloat64()) })
				for _, c := range []geom.Point{almostOn(random, s), s.A, {X: s.A.X, Y: s.B.Y}} {
					if got, want := geom.Orient(s.A, s.B, c), exactTurn(s.A, s.B, c).Sign(); got != want {
						t.Fatalf("Orient(%v, %v, %v) = %d, want %d", s.A, s.B, c, got, want)
					}
				}
			}
		}
	}
}

func TestSegmentsAgreeWithGEOS(t *testing.T) {
	random, c := rand.New(rand.NewPCG(2, 2)), geos.NewContext()
	defer c.Close()
	read := func(s geom.Segment) geos.Geom {
		if s.A == s.B {
			return c.Point(s.A)
		}
		return c.Read(geom.AppendLine(nil, geom.XY, geom.Ordinates([]geom.Point{s.A, s.B})))
	}
	draw := func() float64 { return float64(random.IntN(4)) }
	for range 4000 {
		s, o := randomSegment(draw), randomSegment(draw)
		meeting, shared := s.Meet(o), read(s).Intersection(read(o))
		var right bool
		switch meeting {
		case geom.Apart:
			right = shared.IsEmpty()
		case geom.Cross:
			right = s.A != s.B && o.A != o.B && read(s).Crosses(read(o)) && shared.Distance(c.Point(s.Crossing(o))) < 1e-15
		case geom.Touch:
			right = !read(s).Crosses(read(o)) && shared.Equals(c.Point(s.TouchPoint(o)))
		case geom.Overlap:
			right = shared.Dimension() == 1 && shared.Equals(read(s.SharedStretch(o)))
		}
		if !right {
			t.Fatalf("%v meets %v as %d, but they share %s", s, o, meeting, shared.WKT())
		}
		if got, want := s.Distance(o), read(s).Distance(read(o)); math.Abs(got-want) > 1e-14 {
			t.Fatalf("%v is %v from %v, want %v", s, got, o, want)
		}
		want, _, _ := read(s).NearestPoints(c.Point(o.A))
		if got, fraction := s.Closest(o.A); got.Distance(want) > 1e-14 || math.Abs(fraction*s.A.Distance(s.B)-s.A.Distance(want)) > 1e-14 {
			t.Fatalf("on %v, %v at %v is closest to %v, want %v", s, got, fraction, o.A, want)
		}
		if err := c.Release(); err != nil {
			t.Fatal(err)
		}
	}
}

func TestCrossingIsSymmetricAndAccurateAtAnyAngle(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for crossings := 0; crossings < 2000; {
		s, o := randomSegment(random.Float64), randomSegment(random.Float64)
		if crossings%2 == 0 {
			o = geom.Segment{A: almostOn(random, s), B: almostOn(random, s)}
		}
		if s.Meet(o) != geom.Cross {
			continue
		}
		crossings++
		got, back := s.Crossing(o), geom.Segment{A: s.B, B: s.A}
		if o.Crossing(s) != got || back.Crossing(o) != got || o.Crossing(back) != got {
			t.Fatalf("the crossing of %v and %v depends on their order", s, o)
		}
		fromA := exactTurn(o.A, o.B, s.A)
		along, _ := new(big.Rat).Quo(fromA, new(big.Rat).Sub(fromA, exactTurn(o.A, o.B, s.B))).Float64()
		if want := (geom.Point{X: s.A.X + along*(s.B.X-s.A.X), Y: s.A.Y + along*(s.B.Y-s.A.Y)}); got.Distance(want) > 1e-15 {
			t.Fatalf("%v crosses %v at %v, want %v", s, o, got, want)
		}
	}
}

func TestLocateInRing(t *testing.T) {
	ring := []geom.Point{{0, 0}, {4, 0}, {4, 4}, {3, 2}, {2, 2}, {2, 2}, {2, 4}, {0, 2}, {0, 0}}
	// The lattice from (-1, 4) to (5, 0).
	for row, want := range []string{
		"...+.+.",
		"..++.+.",
		".+#+++.",
		".+###+.",
		".+++++.",
	} {
		got := ""
		for x := -1.0; x <= 5; x++ {
			got += string(".+#"[geom.LocateInRing(geom.Point{X: x, Y: float64(4 - row)}, ring)])
		}
		if got != want {
			t.Errorf("at y = %d: %s, want %s", 4-row, got, want)
		}
	}
}
