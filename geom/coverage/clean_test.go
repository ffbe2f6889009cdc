package coverage_test

import (
	"math"
	"testing"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/geomtest"
	"github.com/gander-geo/gander/geom/geos"
)

func heap(g *geomtest.Generator, count int) (shapes []geom.WKB) {
	for range count {
		shapes = append(shapes, g.Polygons())
	}
	return shapes
}

// misaligned turns and shifts each shape a little, so that no two borders are equally long.
func misaligned(g *geomtest.Generator, shapes []geom.WKB, by float64) []geom.WKB {
	for i, shape := range shapes {
		box := shape.Bounds()
		dx, dy, turn := by*(2*g.Rand.Float64()-1), by*(2*g.Rand.Float64()-1), by*g.Rand.Float64()/50
		shapes[i] = moved(shape, func(v []float64) { v[0], v[1] = v[0]+dx-turn*(v[1]-box.MinY), v[1]+dy+turn*(v[0]-box.MinX) })
	}
	return shapes
}

func TestCleanAgreesWithGEOS(t *testing.T) {
	c := geomtest.Context(t)
	for seed := range 60 {
		g := geomtest.NewGenerator(t, seed)
		shapes := heap(g, 6)
		if seed%3 > 0 {
			shapes = winding(c, g, 3, []float64{0, 0, 0.8}[seed%3])
		}
		shapes = misaligned(g, shapes, 0.4)
		snap, gap := []float64{geos.DefaultSnapDistance, 0.002}[seed%2], []float64{0, 0.3, 1, 4, 30}[seed%5]
		got, want := cleaned(t, shapes, max(snap, 0), gap), c.ReadCollection(shapes).CoverageClean(snap, gap)
		for row, shape := range got {
			if parts := new(geom.Shape).Load(shape).Parts; len(parts) == 1 {
				got[row] = parts[0].WKB // GEOS does not keep a multipolygon of one part
			}
		}
		if row := firstDifference(c, got, want, 1e-7); row >= 0 {
			t.Errorf("seed %d: got %.90s, want %.90s", seed, c.Read(got[row]).Normalize().WKT(), want.Member(row).Normalize().WKT())
		}
		if err := c.Release(); err != nil {
			t.Fatal(err)
		}
	}
}

// Coarse snapping and lattices are full of ties, so only the laws can be checked.
func TestCleanGivesAValidCoverageOfTheSameArea(t *testing.T) {
	c := geomtest.Context(t)
	for seed := range 240 {
		g := geomtest.NewGenerator(t, seed)
		shapes, snap := heap(g, 8), []float64{0, 0.05, 0.7}[seed%3]
		got := cleaned(t, shapes, snap, 0)
		if !isClean(c, got) {
			t.Fatalf("seed %d: the coverage is not valid", seed)
		}
		all := c.ReadCollection(shapes)
		if area, want := c.ReadCollection(got).Area(), all.UnaryUnion().Area(); math.Abs(area-want) > max(snap, 1e-6)*all.Length() {
			t.Fatalf("seed %d: the area is %g, want %g", seed, area, want)
		}
		if !isClean(c, cleaned(t, shapes, snap, 2)) {
			t.Fatalf("seed %d: the coverage is not valid with gaps filled", seed)
		}
		if err := c.Release(); err != nil {
			t.Fatal(err)
		}
	}
}

func TestCleanLeavesACleanCoverage(t *testing.T) {
	c := geomtest.Context(t)
	for seed := range 8 {
		shapes := winding(c, geomtest.NewGenerator(t, seed), 5+20*(seed/7), 0)
		if row := firstDifference(c, cleaned(t, shapes, 0, 0), c.ReadCollection(shapes), 0); row >= 0 {
			t.Errorf("seed %d: row %d has changed", seed, row)
		}
	}
}

func TestCleanMeasuresGaps(t *testing.T) {
	for _, tt := range []struct {
		hole  string
		width float64 // of the largest circle in it
	}{
		{"10 10, 13 10, 10 14, 10 10", 2},
		{"10 10, 50 40, 47 44, 7 14, 10 10", 5},
		{"10 10, 90 10, 90 12, 12 12, 12 90, 10 90, 10 10", 8 - 4*math.Sqrt2},
		{"10 10, 40 10, 40 40, 10 40, 10 10", 30},
	} {
		shapes := parse(t, "POLYGON ((0 0, 100 0, 100 100, 0 100, 0 0), ("+tt.hole+"))")
		for _, factor := range []float64{0.1, 0.999, 1.001, 3} {
			if filled := cleaned(t, shapes, 0, tt.width*factor)[0].NumPoints() == 5; filled != (factor > 1) {
				t.Errorf("the hole %s, with %g times its width: filled is %t", tt.hole, factor, filled)
			}
		}
	}
}

func TestCleanInterpolatesHeights(t *testing.T) {
	got := cleaned(t, parse(t, "POLYGON Z ((0 0 0, 10 0 10, 10 10 10, 0 10 0, 0 0 0))", "POLYGON ((8 -5, 20 -5, 20 1, 8 1, 8 -5))"), 0, 0)
	want := geomtest.WKT(t, "POLYGON Z ((0 0 0, 0 10 0, 10 10 10, 10 1 10, 10 0 10, 8 0 8, 0 0 0))")
	if a, b := geom.AppendCanonical(nil, got[0]), geom.AppendCanonical(nil, want); string(a) != string(b) || got[1].Layout() != geom.XY {
		t.Errorf("got %s and %s", geomtest.Text(t, got[0]), geomtest.Text(t, got[1]))
	}
}

func TestGapWidthsAgreeWithGEOS(t *testing.T) {
	c := geomtest.Context(t)
	for seed := range 100 {
		gap := c.Read(geomtest.NewGenerator(t, seed).Of(geom.TypePolygon))
		if gap.IsEmpty() {
			continue
		}
		frame := c.Read(geom.AppendBox(nil, geom.WKB(gap.AppendWKB(nil)).Bounds().Grow(1)))
		shapes := []geom.WKB{frame.Difference(gap).AppendWKB(nil)}
		width := 2 * gap.MaximumInscribedCircle(1e-3).Length()
		for _, margin := range []float64{-0.002, 0.005} {
			if left := frame.Area() - c.Read(cleaned(t, shapes, 0, width+margin)[0]).Area(); (left < 1e-6) != (margin > 0) {
				t.Errorf("seed %d: filling gaps to %g more than their width leaves %g", seed, margin, left)
			}
		}
	}
}

func TestCleanSettlesBordersThatAllButCoincide(t *testing.T) {
	c := geomtest.Context(t)
	for seed := range 120 {
		shapes, by := heap(geomtest.NewGenerator(t, seed), 1), math.Pow(10, -float64(6+seed%9))
		for i := range 12 {
			shapes = append(shapes, moved(shapes[0], func(v []float64) {
				v[0], v[1] = v[0]+by*math.Sin(v[1]*float64(i+1)), v[1]+by*math.Cos(v[0]*float64(i+3))
			}))
		}
		got := cleaned(t, shapes, 1e-300, 0)
		if area, want := c.ReadCollection(got).Area(), c.Read(shapes[0]).Area(); !isClean(c, got) || math.Abs(area-want) > 1e-3 {
			t.Errorf("seed %d: the coverage is not valid, or its area %g is not %g", seed, area, want)
		}
		if err := c.Release(); err != nil {
			t.Fatal(err)
		}
	}
}
