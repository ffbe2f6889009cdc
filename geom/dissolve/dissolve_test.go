package dissolve

import (
	"bytes"
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/geomtest"
	"github.com/gander-geo/gander/geom/geos"
	"github.com/gander-geo/gander/geom/relate"
	"github.com/gander-geo/gander/geom/work"
)

var seeds = flag.Int("seeds", 160, "how many scenes each property test draws")

func tryUnite(t testing.TB, threads int, shapes []geom.WKB) (union geom.WKB, err error) {
	err = work.Run(t.Context(), threads, func(w *work.Worker) error {
		union, err = new(Uniter).Append(w, nil, shapes)
		return err
	})
	return union, err
}

func unite(t testing.TB, threads int, shapes []geom.WKB) geom.WKB {
	t.Helper()
	union, err := tryUnite(t, threads, shapes)
	if err != nil {
		t.Fatalf("%v\n%s", err, texts(t, shapes))
	}
	return union
}

// isUnitedInGo reports whether polygons need no overlay by GEOS.
func isUnitedInGo(t testing.TB, shapes []geom.WKB) (done bool) {
	err := work.Run(t.Context(), 1, func(w *work.Worker) error {
		s := new(Uniter).scratchOf(w)
		if err := s.group.load(&s.shape, shapes); err != nil || len(s.group.others) == 0 {
			return err
		}
		union, err := s.uniteInGo(s.group.others)
		done = !union.IsNull()
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return done
}

func parse(t testing.TB, list string) (shapes []geom.WKB) {
	for text := range strings.SplitSeq(list, ";") {
		shapes = append(shapes, geomtest.WKT(t, strings.TrimSpace(text)))
	}
	return shapes
}

func texts(t testing.TB, shapes []geom.WKB) string {
	var all []string
	for _, g := range shapes[:min(len(shapes), 40)] {
		all = append(all, geomtest.Text(t, g))
	}
	return strings.Join(all, ";\n")
}

// checkAgainstGEOS compares the union with GEOS's, and gives it.
func checkAgainstGEOS(t *testing.T, seed int, shapes []geom.WKB) geom.WKB {
	t.Helper()
	c := geos.NewContext()
	defer c.Close()
	union := unite(t, 1, shapes)
	got, want := c.Read(union), c.ReadCollection(shapes).UnaryUnion()
	fault := difference(got, want)
	if fault != "" && !slices.ContainsFunc(shapes, isNotPolygonal) && difference(got, unionOfFaces(c, shapes)) == "" {
		fault = ""
	}
	if fault != "" {
		t.Fatalf("seed %d: %s\n got %.2000s\nwant %.2000s\nfrom %s", seed, fault, got.WKT(), want.WKT(), texts(t, shapes))
	}
	if err := c.Release(); err != nil {
		t.Fatal(err)
	}
	return union
}

func isNotPolygonal(g geom.WKB) bool { return g.Type().Multi() != geom.TypeMultiPolygon }

// unionOfFaces cuts all rings at once. The plain union, which goes pair by pair, can
// leave a crack where it rounds a point on only one side of a shared edge.
func unionOfFaces(c *geos.Context, shapes []geom.WKB) geos.Geom {
	var read, rings, covered []geos.Geom
	for _, g := range shapes {
		read, rings = append(read, c.Read(g)), append(rings, c.Read(g).Boundary())
	}
	faces := c.Collect(rings...).UnaryUnion().Polygonize()
	for i := range faces.NumMembers() {
		if face := faces.Member(i); slices.ContainsFunc(read, face.PointOnSurface().Intersects) {
			covered = append(covered, face)
		}
	}
	return c.Collect(covered...).UnaryUnion()
}

func difference(got, want geos.Geom) string {
	const tolerance = 1e-6
	var g, w geom.Shape
	g.Load(got.AppendWKB(nil))
	w.Load(want.AppendWKB(nil))
	switch {
	case got.IsEmpty() && want.IsEmpty():
		return ""
	case !got.IsValid():
		return "not valid"
	case math.Abs(g.Area()-w.Area()) > tolerance*(1+w.Perimeter()):
		return "another area"
	case math.Abs(g.Perimeter()-w.Perimeter()) > 100*tolerance || math.Abs(g.Length()-w.Length()) > 100*tolerance:
		return "another length"
	case len(g.Parts) != len(w.Parts):
		return "another number of parts"
	case g.WKB.NumPoints() < 1000 && got.HausdorffDistance(want) > tolerance:
		return "another outline"
	}
	return ""
}

// checkHeights checks that Z lies on the generator's plane.
func checkHeights(t *testing.T, g *geomtest.Generator, union geom.WKB) {
	t.Helper()
	if !union.IsEmpty() && union.Layout() != g.Layout {
		t.Fatalf("layout %d, want %d", union.Layout(), g.Layout)
	}
	union.EachRun(func(run []float64, stride int) {
		for v := range slices.Chunk(run, stride) {
			if want := 100 + v[0] - g.Origin.X + 2*(v[1]-g.Origin.Y); stride > 2 && !(math.Abs(v[2]-want) < 1e-6) {
				t.Fatalf("vertex %v should have height %v", v, want)
			}
		}
	})
}

func draw(n int, next func() geom.WKB) (shapes []geom.WKB) {
	for range n {
		shapes = append(shapes, next())
	}
	return shapes
}

func TestOverlappingPolygonsMatchGEOS(t *testing.T) {
	inGo := 0
	for seed := range *seeds {
		g := geomtest.NewGenerator(t, seed)
		shapes := draw(2+seed/8%9, g.Polygons)
		checkHeights(t, g, checkAgainstGEOS(t, seed, shapes))
		inGo += int(bit(isUnitedInGo(t, shapes)))
	}
	if t.Logf("%d of %d in Go", inGo, *seeds); inGo < *seeds*9/10 {
		t.Error("too many were left to GEOS")
	}
}

func TestLinesMatchGEOS(t *testing.T) {
	for seed := range *seeds {
		g := geomtest.NewGenerator(t, seed)
		checkHeights(t, g, checkAgainstGEOS(t, seed, draw(1+seed/8%5, g.Lines)))
	}
}

func TestMixturesMatchGEOS(t *testing.T) {
	for seed := range *seeds {
		g := geomtest.NewGenerator(t, seed)
		checkHeights(t, g, checkAgainstGEOS(t, seed, draw(1+seed/8%5, g.Any)))
	}
}

func TestCoveragesKeepTheirArea(t *testing.T) {
	for seed := range *seeds {
		g := geomtest.NewGenerator(t, seed)
		cells := slices.DeleteFunc(g.Coverage(7, 6), func(geom.WKB) bool { return g.Rand.IntN(10) < seed/8%6 })
		union := checkAgainstGEOS(t, seed, cells)
		checkHeights(t, g, union)
		var shape geom.Shape
		area := 0.0
		for _, cell := range cells {
			area += shape.Load(cell).Area()
		}
		if got := shape.Load(union).Area(); math.Abs(got-area) > 1e-9*area || !isUnitedInGo(t, cells) {
			t.Fatalf("seed %d: area %v, want %v; in Go: %v", seed, got, area, isUnitedInGo(t, cells))
		}
	}
}

func TestFaultyCoveragesMatchGEOS(t *testing.T) {
	for seed := range *seeds {
		g := geomtest.NewGenerator(t, seed)
		cells := slices.DeleteFunc(g.Coverage(5, 5), func(geom.WKB) bool { return g.Rand.IntN(4) == 0 })
		g.Size = 5 * geomtest.CellSize
		cells = append(cells, draw(seed/8%3, func() geom.WKB { return cells[g.Rand.IntN(len(cells))] })...)
		checkHeights(t, g, checkAgainstGEOS(t, seed, append(cells, draw(seed/24%3, g.Polygons)...)))
	}
}

func TestRectanglesOnALatticeNeedNoGEOS(t *testing.T) {
	for seed := range *seeds {
		g := geomtest.NewGenerator(t, 2*seed)
		shapes := draw(2+seed%60, func() geom.WKB {
			p := g.Position()
			return geom.AppendBox(nil, geom.Box{MinX: p.X, MinY: p.Y, MaxX: p.X + float64(1+g.Rand.IntN(3)), MaxY: p.Y + float64(1+g.Rand.IntN(3))})
		})
		if checkAgainstGEOS(t, seed, shapes); !isUnitedInGo(t, shapes) {
			t.Fatalf("seed %d was left to GEOS:\n%s", seed, texts(t, shapes))
		}
	}
}

// Turned far from the origin, the rectangles' common edges only all but coincide.
func TestTurnedRectanglesCoverTheirCells(t *testing.T) {
	const size = 30
	turn := func(x, y float64) geom.Point { return geom.Point{X: 6e5 + 0.8*x - 0.6*y, Y: 66e5 + 0.6*x + 0.8*y} }
	split := 0
	for seed := range *seeds / 20 {
		random, covered := rand.New(rand.NewPCG(uint64(seed), 0)), map[[2]float64]bool{}
		shapes := draw(300, func() geom.WKB {
			x, y, width, height := float64(random.IntN(size)), float64(random.IntN(size)), 1+random.IntN(3), 1+random.IntN(3)
			for cell := range width * height {
				covered[[2]float64{x + float64(cell%width), y + float64(cell/width)}] = true
			}
			east, north := x+float64(width), y+float64(height)
			return geom.AppendPolygon(nil, []geom.Point{turn(x, y), turn(east, y), turn(east, north), turn(x, north), turn(x, y)})
		})
		split += int(bit(!isUnitedInGo(t, shapes)))
		union := relate.Prepare(unite(t, 1, shapes))
		for cell := range covered {
			if union.Locate(turn(cell[0]+0.5, cell[1]+0.5)) != geom.Inside {
				t.Fatalf("seed %d: cell %v is missing", seed, cell)
			}
		}
		c := geos.NewContext()
		if math.Abs(union.Area()-float64(len(covered))) > 1e-4 || !c.Read(union.WKB).IsValid() || !bytes.Equal(union.WKB, unite(t, 8, shapes)) {
			t.Errorf("seed %d: want a valid area of %d on any threads, got %v", seed, len(covered), union.Area())
		}
		c.Close()
	}
	if split == 0 {
		t.Error("no scene was hard enough to be split")
	}
}

func discs(g *geomtest.Generator, n int, radius float64) []geom.WKB {
	return draw(n, func() geom.WKB {
		centre, ring := g.Position(), make([]geom.Point, 33)
		for i := range ring {
			sin, cos := math.Sincos(float64(i%32) * math.Pi / 16)
			ring[i] = geom.Point{X: centre.X + radius*cos, Y: centre.Y + radius*sin}
		}
		return geom.AppendPolygon(nil, ring)
	})
}

// comb is a bar that n teeth cross.
func comb(n int) []geom.WKB {
	shapes := []geom.WKB{geom.AppendPolygon(nil, []geom.Point{{X: -1}, {X: float64(2*n + 1), Y: 1}, {X: -1, Y: 2}, {X: -1}})}
	for i := range n {
		shapes = append(shapes, geom.AppendBox(nil, geom.Box{MinX: float64(2 * i), MinY: -1, MaxX: float64(2*i + 1), MaxY: 3}))
	}
	return shapes
}

func TestLargeGroupsAreTheSameOnAnyThreads(t *testing.T) {
	g, lattice := geomtest.NewGenerator(t, 3), geomtest.NewGenerator(t, 2)
	for name, shapes := range map[string][]geom.WKB{
		"coverage":         slices.DeleteFunc(g.Coverage(50, 50), func(geom.WKB) bool { return g.Rand.IntN(5) == 0 }),
		"scattered discs":  discs(g, 600, 0.25),
		"pile of discs":    discs(g, 600, 4),
		"discs on lattice": discs(lattice, 200, 1),
		"comb":             comb(300),
		"lines":            draw(60, g.Lines),
	} {
		t.Run(name, func(t *testing.T) {
			if !bytes.Equal(checkAgainstGEOS(t, 0, shapes), unite(t, 8, shapes)) {
				t.Error("one thread and eight differ")
			}
		})
	}
}

func TestExamples(t *testing.T) {
	for _, tt := range []struct{ shapes, want string }{
		{"POLYGON EMPTY; POINT Z EMPTY", "GEOMETRYCOLLECTION EMPTY"},
		{"MULTIPOLYGON (((0 0, 1 0, 1 1, 0 0)), EMPTY)", "POLYGON ((0 0, 1 0, 1 1, 0 0))"},
		{"POINT (0 1); MULTIPOINT (2 2, -0 1)", "MULTIPOINT (0 1, 2 2)"},
		{"POINT Z (1 1 5); POINT Z (1 1 6)", "POINT Z (1 1 5)"},
		{"POINT (0 0); POINT Z (1 1 5); POINT Z (9 9 6)", "MULTIPOINT Z (0 0 5, 1 1 5, 9 9 6)"},
		{"LINESTRING (0 0, 9 3); LINESTRING (1 0, 1 1); POINT (3 1)",
			"MULTILINESTRING ((0 0, 1 0.3333333333333333), (1 0.3333333333333333, 9 3), (1 0, 1 0.3333333333333333), (1 0.3333333333333333, 1 1))"},
		{"POINT (0 0); POINT Z EMPTY", "POINT (0 0)"},
		{"LINESTRING (0 0, 2 2, 2 0, 0 2)", "MULTILINESTRING ((0 0, 1 1), (1 1, 2 2, 2 0, 1 1), (1 1, 0 2))"},
		{"LINESTRING (0 0, 1 0, 1 0, 2 0, 4 0); LINESTRING (3 0, 5 0); LINESTRING (7 7, 7 7)",
			"GEOMETRYCOLLECTION (POINT (7 7), LINESTRING (0 0, 1 0, 1 0, 2 0, 3 0), LINESTRING (3 0, 4 0), LINESTRING (4 0, 5 0))"},
		{"LINESTRING Z (0 1 0, 2 1 2); LINESTRING Z (1 0 9, 1 2 9)",
			"MULTILINESTRING Z ((0 1 0, 1 1 1), (1 1 1, 2 1 2), (1 0 9, 1 1 9), (1 1 9, 1 2 9))"},
		{"LINESTRING (0 0, 2 0); POINT (1 0); POINT (1 1)", "GEOMETRYCOLLECTION (POINT (1 1), LINESTRING (0 0, 2 0))"},
		{
			"POLYGON M ((0 0 0, 2 0 2, 2 2 2, 0 2 0, 0 0 0)); POLYGON M ((1 1 1, 3 1 3, 3 3 3, 1 3 1, 1 1 1))",
			"POLYGON M ((0 0 0, 0 2 0, 1 2 1, 1 3 1, 3 3 3, 3 1 3, 2 1 2, 2 0 2, 0 0 0))",
		},
	} {
		got := unite(t, 1, append(parse(t, tt.shapes), nil))
		if !bytes.Equal(geom.AppendCanonical(nil, got), geom.AppendCanonical(nil, geomtest.WKT(t, tt.want))) {
			t.Errorf("%s: got %s, want %s", tt.shapes, geomtest.Text(t, got), tt.want)
		}
	}
}

func TestBrokenShapesAreRefused(t *testing.T) {
	square := geom.AppendBox(nil, geom.Box{MinX: 1, MinY: -1, MaxX: 3, MaxY: 3})
	for name, ring := range map[string][]geom.Point{
		"bow tie":  {{}, {X: 8, Y: 8}, {X: 8}, {Y: 8}, {}},
		"unclosed": {{}, {X: 8}, {X: 8, Y: 8}, {Y: 8}},
		"NaN":      {{}, {X: 8}, {X: math.NaN(), Y: 8}, {}},
		"infinite": {{}, {X: 8}, {X: 8, Y: math.Inf(1)}, {}},
	} {
		union, err := tryUnite(t, 1, []geom.WKB{square, geom.AppendPolygon(nil, ring)})
		if err == nil || !strings.Contains(err.Error(), "make_valid") {
			t.Errorf("%s: got %s and error %v", name, geomtest.Text(t, union), err)
		}
	}
}

func BenchmarkUnion(b *testing.B) {
	g := geomtest.NewGenerator(b, 3)
	for name, shapes := range map[string][]geom.WKB{
		"coverage":  g.Coverage(300, 300),
		"scattered": discs(g, 20_000, 0.06),
		"pile":      discs(g, 20_000, 3),
		"comb":      comb(20_000),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				unite(b, 1, shapes)
			}
		})
	}
}
