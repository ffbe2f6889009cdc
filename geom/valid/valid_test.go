package valid_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/geomtest"
	"github.com/gander-geo/gander/geom/valid"
)

// latticeRing has whole coordinates, so that touches and overlaps are common.
// Most rings are sorted around their middle, which gives them a chance to be simple.
func latticeRing(r *rand.Rand, x, y, size, vertices int) []geom.Point {
	ring := make([]geom.Point, vertices)
	for i := range ring {
		ring[i] = geom.Point{X: float64(x + r.IntN(size+1)), Y: float64(y + r.IntN(size+1))}
	}
	if r.IntN(4) > 0 {
		angle := func(p geom.Point) float64 {
			return math.Atan2(p.Y-float64(y)-0.45*float64(size), p.X-float64(x)-0.55*float64(size))
		}
		slices.SortFunc(ring, func(a, b geom.Point) int { return int(math.Copysign(1, angle(a)-angle(b))) })
		ring[r.IntN(vertices)].X = float64(x + r.IntN(size+1))
	}
	if r.IntN(2) == 0 {
		slices.Reverse(ring)
	}
	return append(ring, ring[0])
}

func latticePolygons(r *rand.Rand) geom.WKB {
	parts := 1 + r.IntN(5)/2*r.IntN(2)
	g := geom.AppendHeader(nil, geom.TypeMultiPolygon, geom.XY, parts)
	for range parts {
		x, y, size := r.IntN(12), r.IntN(12), 2+r.IntN(20)
		rings := [][]geom.Point{latticeRing(r, x, y, size, 3+r.IntN(10))}
		for range r.IntN(3) * r.IntN(2) {
			rings = append(rings, latticeRing(r, x+size/4+r.IntN(size/3+1), y+size/4+r.IntN(size/3+1), 1+r.IntN(4), 3))
		}
		g = geom.AppendPolygon(g, rings...)
	}
	return g
}

// ringsTouch says by brute force whether two rings of g meet.
func ringsTouch(g geom.WKB) bool {
	var earlier []geom.Segment
	for _, part := range new(geom.Shape).Load(g).Parts {
		for _, ring := range part.Paths {
			others := earlier
			for i, p := range ring.XY[1:] {
				s := geom.Segment{A: ring.XY[i], B: p}
				if slices.ContainsFunc(others, func(o geom.Segment) bool { return s.Meet(o) != geom.Apart }) {
					return true
				}
				earlier = append(earlier, s)
			}
		}
	}
	return false
}

func TestPlainlyIsGEOSUnlessRingsTouch(t *testing.T) {
	r, c := rand.New(rand.NewPCG(1, 2)), geomtest.Context(t)
	var checker valid.Checker
	proven := 0
	for range 100_000 {
		g := latticePolygons(r)
		want := c.Read(g).IsValid() && !ringsTouch(g)
		if err := c.Release(); err != nil {
			t.Fatal(err)
		}
		if got := checker.Plainly(g); got != want {
			t.Fatalf("Plainly(%s) = %v", geomtest.Text(t, g), got)
		}
		if want {
			proven++
		}
	}
	if proven < 10_000 {
		t.Errorf("only %d shapes were valid", proven)
	}
}

func TestPlainly(t *testing.T) {
	const frame = "(0 0, 9 0, 9 9, 0 9, 0 0), (1 1, 8 1, 8 8, 1 8, 1 1)"
	const inner = "(2 2, 3 2, 3 3, 2 2)"
	for text, want := range map[string]bool{
		"NULL":                            true,
		"POINT EMPTY":                     true,
		"POINT (1 inf)":                   false,
		"MULTIPOINT (1 1, nan 2)":         false,
		"LINESTRING (0 0, 0 0, 1 1, 0 0)": true,
		"LINESTRING (0 0, 0 0)":           false,
		"MULTIPOLYGON ((" + frame + "), (" + inner + "))":                                       true,
		"POLYGON (" + frame + ", " + inner + ")":                                                false,
		"POLYGON ((0 3, 2 -3, -3 1, 3 1, -2 -3, 0 3))":                                          false,
		"POLYGON ((1 1, 1 1, 1 1, 1 1, 1 1, 1 1))":                                              false,
		"POLYGON ((1 1, 1 1, 1 1, 1 1))":                                                        false,
		"GEOMETRYCOLLECTION (POLYGON (" + inner + "), POLYGON (" + inner + "))":                 true,
		"MULTIPOLYGON (((0 0, 9 0, 9 9, 0 9, 0 0)), ((20 0, 21 0, 21 1, 20 0), " + inner + "))": false,
	} {
		if got := new(valid.Checker).Plainly(geomtest.WKT(t, text)); got != want {
			t.Errorf("Plainly(%s) = %v", text, got)
		}
	}
}

func TestRepair(t *testing.T) {
	c := geomtest.Context(t)
	for text, want := range map[string]string{
		"POLYGON ((0 0, 4 0, 4 4))":                                                  "POLYGON ((0 0, 4 0, 4 4, 0 0))",
		"POLYGON ((nan 0, 0 0, 4 0, 1 inf, 4 4, nan 0))":                             "POLYGON ((0 0, 4 0, 4 4, 0 0))",
		"POLYGON ((0 0, 4 0, 4 4, 0 0), (3 1))":                                      "POLYGON ((0 0, 4 0, 4 4, 0 0))",
		"POLYGON Z ((0 0 1, 4 0 1))":                                                 "POLYGON Z EMPTY",
		"MULTIPOLYGON (((1 1)))":                                                     "MULTIPOLYGON EMPTY",
		"MULTIPOLYGON (((9 9)), ((0 0, 4 0, 4 4, 0 0)))":                             "POLYGON ((0 0, 4 0, 4 4, 0 0))",
		"POLYGON Z ((5 1 7), (0 0 1, 4 0 2, 4 4 3))":                                 "POLYGON Z ((0 0 1, 4 0 2, 4 4 3, 0 0 1))",
		"MULTIPOLYGON (((9 9)), ((0 0, 8 0, 8 8), (4 1, 6 1, 6 3)))":                 "POLYGON ((0 0, 8 0, 8 8, 0 0), (4 1, 6 1, 6 3, 4 1))",
		"MULTIPOLYGON (((9 9)), ((0 0, 4 0)))":                                       "MULTIPOLYGON EMPTY",
		"LINESTRING (1 2)":                                                           "POINT (1 2)",
		"LINESTRING (0 0, inf 1, 2 2)":                                               "LINESTRING (0 0, 2 2)",
		"LINESTRING (inf 1, 1 nan)":                                                  "LINESTRING EMPTY",
		"POINT (nan 1)":                                                              "POINT EMPTY",
		"POLYGON ((0 0, 4 0, 4 4, 0 0), (2 0, 3 1, 2 1, 2 0))":                       "POLYGON ((0 0, 4 0, 4 4, 0 0), (2 0, 3 1, 2 1, 2 0))",
		"GEOMETRYCOLLECTION (POINT (1 1), POLYGON ((0 0, 4 0, 9 0, 4 0, 4 4, 0 0)))": "GEOMETRYCOLLECTION (POINT (1 1), POLYGON ((0 0, 4 0, 4 4, 0 0)))",
		"POLYGON M ((0 0 0, 4 4 4, 4 0 4, 0 4 0, 0 0 0))":                            "MULTIPOLYGON M (((0 0 0, 2 2 2, 0 4 0, 0 0 0)), ((4 4 4, 4 0 4, 2 2 2, 4 4 4)))",
	} {
		g, err := geom.ParseWKT(nil, text)
		if err != nil {
			t.Fatal(err)
		}
		got, err := new(valid.Checker).Repair(c, nil, g)
		if err != nil || !slices.Equal(geom.AppendCanonical(nil, got), geom.AppendCanonical(nil, geomtest.WKT(t, want))) {
			t.Errorf("Repair(%s) = %s, %v; want %s", text, geom.AppendWKT(nil, got), err, want)
		}
	}
}

func TestRepairGivesValidPolygonsWithGEOSsArea(t *testing.T) {
	r, c := rand.New(rand.NewPCG(3, 4)), geomtest.Context(t)
	var checker valid.Checker
	for range 1000 {
		g := latticePolygons(r)
		got, err := checker.Repair(c, nil, g)
		read := c.Read(got)
		if err != nil || !read.IsValid() || read.Type().Multi() != geom.TypeMultiPolygon || math.Abs(read.Area()-c.Read(g).MakeValid().Area()) > 1e-9 {
			t.Fatalf("Repair(%s) = %s, %v", geomtest.Text(t, g), geomtest.Text(t, got), err)
		}
	}
}

// windingRing wanders in and out as it goes around, as a coastline does.
func windingRing(r *rand.Rand, vertices int) []geom.Point {
	ring, radius := make([]geom.Point, vertices), 0.0
	for i := range ring {
		radius = 0.9*radius + 4*r.NormFloat64()/float64(vertices)
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(vertices))
		ring[i] = geom.Point{X: (1 + radius) * cos, Y: (1+radius)*sin + 3*cos*cos}
	}
	return append(ring, ring[0])
}

func TestLargeRings(t *testing.T) {
	r, c := rand.New(rand.NewPCG(5, 6)), geomtest.Context(t)
	var checker valid.Checker
	for range 300 {
		ring := windingRing(r, 600)
		ring[1+r.IntN(599)].X += 0.03 * r.NormFloat64()
		g := geom.AppendPolygon(nil, ring)
		if got := checker.Plainly(g); got != c.Read(g).IsValid() {
			t.Fatalf("Plainly(%s) = %v", geomtest.Text(t, g), got)
		}
	}
}

// Rounding a winding ring to a lattice gives it repeats, spikes and touches, anywhere along it.
func TestRingsOnALattice(t *testing.T) {
	r, c := rand.New(rand.NewPCG(13, 14)), geomtest.Context(t)
	var checker valid.Checker
	verdicts := map[bool]int{}
	for range 20_000 {
		vertices := 5 + r.IntN(90)
		ring, scale := windingRing(r, vertices)[:vertices], float64(vertices)*(0.1+r.Float64())
		if r.IntN(2) == 0 {
			ring[r.IntN(vertices)] = ring[r.IntN(vertices)]
		}
		for i, p := range ring {
			ring[i] = geom.Point{X: math.Round(p.X * scale), Y: math.Round(p.Y * scale)}
		}
		if r.IntN(4) > 0 {
			ring = slices.Compact(ring)
		}
		first := r.IntN(len(ring))
		g := geom.AppendPolygon(nil, slices.Concat(ring[first:], ring[:first+1]))
		want := len(ring) >= 3 && c.Read(g).IsValid()
		if verdicts[want]++; c.Release() != nil || checker.Plainly(g) != want {
			t.Fatalf("Plainly(%s) = %v", geomtest.Text(t, g), !want)
		}
	}
	if min(verdicts[true], verdicts[false]) < 1000 {
		t.Errorf("the verdicts are %v", verdicts)
	}
}

func TestManyHoles(t *testing.T) {
	r, c := rand.New(rand.NewPCG(9, 10)), geomtest.Context(t)
	var checker valid.Checker
	verdicts := map[bool]int{}
	for range 300 {
		rings := [][]geom.Point{{{X: -1, Y: -1}, {X: 30, Y: -1}, {X: 30, Y: 400}, {X: -1, Y: 400}, {X: -1, Y: -1}}}
		for i := range 100 {
			x, y := float64(r.IntN(10)), float64(4*i)
			rings = append(rings, []geom.Point{{X: x, Y: y}, {X: x + 10, Y: y + 1}, {X: x + 5, Y: y + 2}, {X: x, Y: y}})
		}
		rings[1+r.IntN(100)][1+r.IntN(2)].Y += float64(r.IntN(7))
		g := geom.AppendPolygon(nil, rings...)
		want := c.Read(g).IsValid() && !ringsTouch(g)
		if verdicts[want]++; checker.Plainly(g) != want {
			t.Fatalf("Plainly(%s) = %v", geomtest.Text(t, g), !want)
		}
	}
	if len(verdicts) < 2 {
		t.Errorf("all shapes got one verdict: %v", verdicts)
	}
}

// A comb has so many teeth, of so many lengths, that the sweep's blocks split and empty.
func TestCombs(t *testing.T) {
	r, c := rand.New(rand.NewPCG(11, 12)), geomtest.Context(t)
	var checker valid.Checker
	verdicts := map[bool]int{}
	for range 200 {
		teeth := 1 + r.IntN(600)
		ring := []geom.Point{{X: -1, Y: -1}}
		for i := range teeth {
			y, root, tip := float64(4*i), float64(r.IntN(50)), float64(60+r.IntN(50))
			ring = append(ring, geom.Point{X: root, Y: y}, geom.Point{X: tip, Y: y}, geom.Point{X: tip, Y: y + 2}, geom.Point{X: root, Y: y + 2})
		}
		ring[1+r.IntN(4*teeth)].Y += float64(r.IntN(7) - 3)
		g := geom.AppendPolygon(nil, append(ring, geom.Point{X: -1, Y: float64(4 * teeth)}, ring[0]))
		want := c.Read(g).IsValid()
		if verdicts[want]++; checker.Plainly(g) != want {
			t.Fatalf("Plainly(%s) = %v", geomtest.Text(t, g), !want)
		}
	}
	if len(verdicts) < 2 {
		t.Errorf("all shapes got one verdict: %v", verdicts)
	}
}

func BenchmarkPlainly(b *testing.B) {
	for name, vertices := range map[string]int{"parcels": 28, "zones": 570, "coast": 1_000_000} {
		r, shapes := rand.New(rand.NewPCG(7, 8)), make([]geom.WKB, 1+200_000/vertices)
		for i := range shapes {
			shapes[i] = geom.AppendPolygon(nil, windingRing(r, vertices))
		}
		b.Run(name, func(b *testing.B) {
			var checker valid.Checker
			for i := 0; b.Loop(); i++ {
				checker.Plainly(shapes[i%len(shapes)])
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*vertices), "ns/vertex")
		})
	}
}
