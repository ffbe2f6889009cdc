package coverage_test

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/coverage"
	"github.com/gander-geo/gander/geom/geomtest"
	"github.com/gander-geo/gander/geom/geos"
	"github.com/gander-geo/gander/geom/work"
)

type change func(w *work.Worker) ([]geom.WKB, error)

// run makes a change on one thread and on four, which must agree.
func run(t *testing.T, c change) []geom.WKB {
	t.Helper()
	var results [2][]geom.WKB
	for i, threads := range []int{1, 4} {
		err := work.Run(t.Context(), threads, func(w *work.Worker) (err error) {
			results[i], err = c(w)
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if !slices.EqualFunc(results[0], results[1], func(a, b geom.WKB) bool { return bytes.Equal(a, b) }) {
		t.Fatal("the result depends on the number of threads")
	}
	return results[0]
}

func simplified(t *testing.T, shapes []geom.WKB, tolerance float64, keepOuter bool) []geom.WKB {
	t.Helper()
	return run(t, func(w *work.Worker) ([]geom.WKB, error) { return coverage.Simplify(w, shapes, tolerance, keepOuter) })
}

func cleaned(t *testing.T, shapes []geom.WKB, snap, gap float64) []geom.WKB {
	t.Helper()
	return run(t, func(w *work.Worker) ([]geom.WKB, error) { return coverage.Clean(w, shapes, snap, gap) })
}

func parse(t *testing.T, texts ...string) (shapes []geom.WKB) {
	t.Helper()
	for _, text := range texts {
		shapes = append(shapes, geomtest.WKT(t, text))
	}
	return shapes
}

// isClean reports whether shapes are valid, and a valid coverage.
func isClean(c *geos.Context, shapes []geom.WKB) bool {
	for _, g := range shapes {
		if !c.Read(g).IsValid() {
			return false
		}
	}
	if valid, _ := c.ReadCollection(shapes).CoverageValidate(0); valid {
		return true
	}
	// GEOS can object wrongly where a hole touches its shell at a junction.
	for i, a := range shapes {
		for _, b := range shapes[:i] {
			if c.Read(a).Relate(c.Read(b))[0] != 'F' || len(unmatched(a, b)) > 0 || len(unmatched(b, a)) > 0 {
				return false
			}
		}
	}
	return true
}

func segments(g geom.WKB) (all []geom.Segment) {
	for _, part := range new(geom.Shape).Load(g).Parts {
		for _, path := range part.Paths {
			for i, p := range path.XY[1:] {
				all = append(all, geom.Segment{A: path.XY[i], B: p})
			}
		}
	}
	return all
}

// unmatched lists the vertices of a that lie inside a segment of b.
func unmatched(a, b geom.WKB) (vertices []geom.Point) {
	others := segments(b)
	for _, s := range segments(a) {
		if slices.ContainsFunc(others, func(o geom.Segment) bool { return s.A != o.A && s.A != o.B && o.Covers(s.A) }) {
			vertices = append(vertices, s.A)
		}
	}
	return vertices
}

// firstDifference is the first row whose vertices are not those of want, or -1.
func firstDifference(c *geos.Context, got []geom.WKB, want geos.Geom, tolerance float64) int {
	for row, g := range got {
		if member := want.Member(row); (!g.IsEmpty() || !member.IsEmpty()) && !c.Read(g).Normalize().EqualsExact(member.Normalize(), tolerance) {
			return row
		}
	}
	return -1
}

// moved is a copy of g with each vertex changed in place.
func moved(g geom.WKB, move func(vertex []float64)) geom.WKB {
	g = slices.Clone(g)
	g.EachRun(func(ordinates []float64, stride int) {
		for vertex := range slices.Chunk(ordinates, stride) {
			move(vertex)
		}
	})
	return g
}

// winding draws a clean coverage with gaps, multipolygons and borders that have
// a vertex about every step.
func winding(c *geos.Context, g *geomtest.Generator, side int, step float64) (shapes []geom.WKB) {
	cells := g.Coverage(side, side)
	if step > 0 {
		for i, cell := range cells {
			cells[i] = moved(c.Read(cell).Densify(step).AppendWKB(nil), func(v []float64) {
				x, y := math.Round((v[0]-g.Origin.X)*4096)/4096, math.Round((v[1]-g.Origin.Y)*4096)/4096
				x += 0.8 * math.Sin(1.3*y)
				v[0], v[1] = g.Origin.X+x, g.Origin.Y+y+0.8*math.Sin(1.1*x)
			})
		}
	}
	g.Rand.Shuffle(len(cells), func(i, j int) { cells[i], cells[j] = cells[j], cells[i] })
	for i := 0; i < len(cells); i++ {
		switch draw := g.Rand.IntN(8); {
		case draw == 0:
		case draw < 3 && i+1 < len(cells):
			shapes = append(shapes, c.ReadCollection(cells[i:i+2]).UnaryUnion().AppendWKB(nil))
			i++
		default:
			shapes = append(shapes, cells[i])
		}
	}
	return shapes
}

func TestOtherShapesPassAndMIsDropped(t *testing.T) {
	shapes := parse(t, "NULL", "POINT M (1 1 7)", "LINESTRING (0 0, 1 0.1, 9 0)", "GEOMETRYCOLLECTION (POLYGON ((0 0, 5 0, 5 5, 0 0)))",
		"POLYGON EMPTY", "POLYGON ZM ((0 0 1 9, 0 9 2 9, 9 9 3 9, 9 0 4 9, 0 0 1 9))", "POLYGON M ((9 0 5, 9 9 5, 20 0 5, 9 0 5))")
	want := slices.Concat(shapes[:5], parse(t, "POLYGON Z ((0 0 1, 0 9 2, 9 9 3, 9 0 4, 0 0 1))", "POLYGON ((9 0, 9 9, 20 0, 9 0))"))
	for _, got := range [][]geom.WKB{simplified(t, shapes, 1, false), cleaned(t, shapes, 0, 1)} {
		for row := range want {
			if !bytes.Equal(geom.AppendCanonical(nil, got[row]), geom.AppendCanonical(nil, want[row])) {
				t.Errorf("got %s, want %s", geomtest.Text(t, got[row]), geomtest.Text(t, want[row]))
			}
		}
	}
}

func TestDegenerateRingsAreSurvived(t *testing.T) {
	c := geomtest.Context(t)
	for seed := range 300 {
		g := geomtest.NewGenerator(t, seed)
		var shapes []geom.WKB
		for range seed % 5 {
			ring := make([]geom.Point, 1+g.Rand.IntN(9))
			for i := range ring {
				ring[i] = geom.Point{X: float64(g.Rand.IntN(4)), Y: float64(g.Rand.IntN(4))}
			}
			if g.Rand.IntN(4) > 0 {
				ring = append(ring, ring[0])
			}
			shapes = append(shapes, geom.AppendPolygon(nil, ring))
		}
		for row, got := range simplified(t, shapes, 2, false) {
			if !geom.IsNormal(got) || got.NumPoints() < min(4, shapes[row].NumPoints()) {
				t.Fatalf("seed %d: simplifying lost the ring of row %d", seed, row)
			}
		}
		if got := cleaned(t, shapes, float64(seed%3)*0.6, 1); len(got) > 0 && !isClean(c, got) {
			t.Fatalf("seed %d: the cleaned coverage is not valid", seed)
		}
	}
}

func TestCoordinatesOffTheMapAreRefused(t *testing.T) {
	for _, bad := range []float64{math.NaN(), math.Inf(-1), 1e300} {
		shapes := []geom.WKB{nil, geom.AppendPolygon(nil, []geom.Point{{}, {X: 1}, {X: 1, Y: bad}, {}})}
		err := work.Run(t.Context(), 1, func(w *work.Worker) error {
			_, err := coverage.Clean(w, shapes, 0, 0)
			return err
		})
		if fault, ok := errors.AsType[*coverage.CoordinateError](err); !ok || fault.Row != 1 {
			t.Errorf("%g gives %v", bad, err)
		}
	}
}
