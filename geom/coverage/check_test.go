package coverage_test

import (
	"slices"
	"testing"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/coverage"
	"github.com/gander-geo/gander/geom/geomtest"
	"github.com/gander-geo/gander/geom/geos"
	"github.com/gander-geo/gander/geom/valid"
	"github.com/gander-geo/gander/geom/work"
)

// patchwork draws boxes and triangles on a lattice, which often share part of a side.
func patchwork(g *geomtest.Generator, count int) (shapes []geom.WKB) {
	for range count {
		x, y := g.Origin.X+float64(g.Rand.IntN(8)), g.Origin.Y+float64(g.Rand.IntN(8))
		ring := []geom.Point{{X: x, Y: y}, {X: x + float64(1+g.Rand.IntN(3)), Y: y}, {}, {X: x, Y: y + float64(1+g.Rand.IntN(3))}, {X: x, Y: y}}
		if ring[2] = (geom.Point{X: ring[1].X, Y: ring[3].Y}); g.Rand.IntN(4) == 0 {
			ring = slices.Delete(ring, 2, 3)
		}
		shapes = append(shapes, geom.AppendPolygon(nil, ring))
	}
	return shapes
}

// problemByGEOS compares a row with every other. It gives no place for an overlap.
func problemByGEOS(c *geos.Context, shapes []geom.WKB, row int) (problem valid.Problem) {
	own := shapes[row]
	for i, other := range shapes {
		if i == row {
			continue
		}
		if c.Read(own).Relate(c.Read(other))[0] != 'F' {
			return valid.Problem{Name: "overlap"}
		}
		shared := c.Read(own).Intersection(c.Read(other))
		for _, p := range append(unmatched(own, other), unmatched(other, own)...) {
			for j := range shared.NumMembers() {
				if m := shared.Member(j); m.Length() > 0 && m.Intersects(c.Point(p)) && (problem.Name == "" || p.Before(problem.At)) {
					problem = valid.Problem{Name: "edge_mismatch", At: p}
				}
			}
		}
	}
	return problem
}

func TestCheckAgreesWithGEOS(t *testing.T) {
	c := geomtest.Context(t)
	seen := map[string]bool{}
	for seed := range 200 {
		g := geomtest.NewGenerator(t, seed)
		shapes := patchwork(g, 8)
		if seed%5 == 0 {
			shapes = heap(g, 3)
		}
		var problems []valid.Problem
		if err := work.Run(t.Context(), 2, func(w *work.Worker) (err error) {
			problems, err = coverage.Check(w, shapes, 0)
			return err
		}); err != nil {
			t.Fatal(err)
		}
		for row, got := range problems {
			if seen[got.Name] = true; got.Name == "overlap" {
				if covering := slices.DeleteFunc(slices.Clone(shapes), func(g geom.WKB) bool { return !c.Read(g).Intersects(c.Point(got.At)) }); len(covering) < 2 {
					t.Errorf("seed %d: %v is in no overlap", seed, got.At)
				}
				got.At = geom.Point{}
			}
			if want := problemByGEOS(c, shapes, row); got != want {
				t.Errorf("seed %d, row %d: got %v, want %v", seed, row, got, want)
			}
		}
		if err := c.Release(); err != nil {
			t.Fatal(err)
		}
	}
	if len(seen) != 3 {
		t.Errorf("only these came up: %v", seen)
	}
}

func TestAPileOverlapsAndGoesToItsFirstRow(t *testing.T) {
	c := geomtest.Context(t)
	shapes := slices.Repeat(parse(t, "POLYGON ((0 0, 8 0, 8 8, 0 8, 0 0))", "POLYGON ((6 1, 16 1, 16 9, 6 9, 6 1))"), 12)
	if row := firstDifference(c, cleaned(t, shapes, 0, 0), c.ReadCollection(shapes).CoverageClean(geos.DefaultSnapDistance, 0), 0); row >= 0 {
		t.Errorf("row %d is not as GEOS cleans it", row)
	}
	geomtest.OnWorker(t, 2, func(w *work.Worker) {
		problems, err := coverage.Check(w, shapes, 0)
		for row, problem := range problems {
			if err != nil || problem.Name != "overlap" || !c.Read(shapes[row]).Intersects(c.Point(problem.At)) {
				t.Errorf("row %d has %v, %v", row, problem, err)
			}
		}
	})
}

func TestCheckFindsAnOverlapOfOneRounding(t *testing.T) {
	shapes := parse(t, "POLYGON ((0 0, 8 0, 8 8, 0 8, 0 0))", "POLYGON ((8 0, 16 0, 8 8, 7.999999999999999 4, 8 0))")
	err := work.Run(t.Context(), 1, func(w *work.Worker) error {
		problems, err := coverage.Check(w, shapes, 0)
		if len(problems) != 2 || problems[0].Name != "overlap" || problems[1].Name != "overlap" {
			t.Errorf("got %v", problems)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
