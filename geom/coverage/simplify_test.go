package coverage_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/geomtest"
)

func TestSimplifyAgreesWithGEOS(t *testing.T) {
	c := geomtest.Context(t)
	for seed := range 96 {
		g := geomtest.NewGenerator(t, seed)
		side := 4
		if seed == 0 {
			side = 30 // more than one task
		}
		shapes := winding(c, g, side, []float64{0, 1, 0.3}[seed%3])
		wasClean := isClean(c, shapes)
		for _, tolerance := range []float64{0.3, 2, 50} {
			keepOuter := g.Rand.IntN(3) == 0
			got, want := simplified(t, shapes, tolerance, keepOuter), c.ReadCollection(shapes).CoverageSimplify(tolerance, keepOuter)
			if row := firstDifference(c, got, want, 0); row >= 0 {
				t.Fatalf("seed %d, tolerance %g: got %s, want %s", seed, tolerance, geomtest.Text(t, got[row]), want.Member(row).WKT())
			}
			if wasClean && !isClean(c, got) {
				t.Fatalf("seed %d, tolerance %g: the coverage is no longer valid", seed, tolerance)
			}
		}
		if err := c.Release(); err != nil {
			t.Fatal(err)
		}
	}
}

func TestSimplifyAgreesWithGEOSOnLongBorders(t *testing.T) {
	c, r := geomtest.Context(t), rand.New(rand.NewPCG(1, 2))
	// A spiral band whose turns come close, on whole numbers so that areas tie.
	const vertices = 6000
	ring := make([]geom.Point, vertices+1)
	for i := range vertices / 2 {
		sin, cos := math.Sincos(float64(i) / 100)
		for side, at := range [...]int{i, vertices - 1 - i} {
			radius := 1000 + float64(i)/25 + 12*float64(side) + 9*r.Float64()
			ring[at] = geom.Point{X: math.Round(radius * cos), Y: math.Round(radius * sin)}
		}
	}
	ring[vertices] = ring[0]
	shapes := []geom.WKB{geom.AppendPolygon(nil, ring)}
	for _, tolerance := range []float64{0, 3, 40, 1e6} {
		if firstDifference(c, simplified(t, shapes, tolerance, false), c.ReadCollection(shapes).CoverageSimplify(tolerance, false), 0) >= 0 {
			t.Errorf("tolerance %g leaves other vertices", tolerance)
		}
	}
}

// Cleaned heaps of shapes have borders that crowd and touch each other, and raw ones are no coverage at all.
func TestSimplifyAgreesWithGEOSOnHeaps(t *testing.T) {
	c := geomtest.Context(t)
	for seed := range 200 {
		shapes := heap(geomtest.NewGenerator(t, seed), 6)
		if seed%16 < 12 {
			shapes = cleaned(t, shapes, 0, 0)
		}
		got, want := simplified(t, shapes, 3, false), c.ReadCollection(shapes).CoverageSimplify(3, false)
		if row := firstDifference(c, got, want, 0); row >= 0 {
			t.Fatalf("seed %d: got %s, want %s", seed, geomtest.Text(t, got[row]), want.Member(row).WKT())
		}
		if isClean(c, shapes) && !isClean(c, got) {
			t.Fatalf("seed %d: the coverage is no longer valid", seed)
		}
		if err := c.Release(); err != nil {
			t.Fatal(err)
		}
	}
}

func TestSimplifyKeepsRepeatedVerticesAsGEOSDoes(t *testing.T) {
	c := geomtest.Context(t)
	shapes := parse(t,
		"POLYGON ((0 0, 5 0.1, 5 0.1, 10 0, 10.1 3, 10.1 3, 10.2 6, 10 10, 0 10, 0.1 5, 0 0))",
		"POLYGON ((15 0.1, 20 0, 20 10, 10 10, 10.2 6, 10.1 3, 10 0, 15 0.1, 15 0.1))")
	got, want := simplified(t, shapes, 2, false), c.ReadCollection(shapes).CoverageSimplify(2, false)
	if row := firstDifference(c, got, want, 0); row >= 0 {
		t.Errorf("got %s, want %s", geomtest.Text(t, got[row]), want.Member(row).WKT())
	}
}

func TestSimplifyALongStraightBorder(t *testing.T) {
	var ring []geom.Point
	for i := range 200_001 {
		ring = append(ring, geom.Point{X: float64(i)})
	}
	ring = append(ring, geom.Point{Y: 1000}, geom.Point{})
	got := simplified(t, []geom.WKB{geom.AppendPolygon(nil, ring)}, 1, false)
	if text := geomtest.Text(t, got[0]); text != "POLYGON ((0 0, 200000 0, 0 1000, 0 0))" {
		t.Errorf("got %.200s", text)
	}
}
