package coverage_test

import (
	"slices"
	"testing"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/coverage"
	"github.com/gander-geo/gander/geom/geomtest"
	"github.com/gander-geo/gander/geom/geos"
	"github.com/gander-geo/gander/geom/work"
)

// mergeByGEOS compares every sliver with every other shape.
func mergeByGEOS(c *geos.Context, shapes []geom.WKB, slivers []int32, winner coverage.Winner) (merged []geos.Geom, kept []int32) {
	for row, g := range shapes {
		merged, kept = append(merged, c.Read(g)), append(kept, int32(row))
	}
	for _, sliver := range slivers {
		target, best := -1, 0.0
		for row, g := range shapes {
			score := c.Read(shapes[sliver]).Boundary().Intersection(c.Read(g).Boundary()).Length()
			if score > 0 && winner == coverage.LargestArea {
				score = c.Read(g).Area()
			}
			if score > best && !slices.Contains(slivers, int32(row)) {
				target, best = row, score
			}
		}
		if target >= 0 {
			merged[target] = merged[target].Union(merged[sliver])
			kept = slices.DeleteFunc(kept, func(row int32) bool { return row == sliver })
		}
	}
	return merged, kept
}

func TestMergeSliversAgreesWithGEOS(t *testing.T) {
	c := geomtest.Context(t)
	for seed := range 96 {
		g := geomtest.NewGenerator(t, seed)
		shapes, winner := patchwork(g, 14), coverage.Winner(g.Rand.IntN(2))
		if seed%3 == 0 && !g.Lattice { // where no lengths tie
			shapes = winding(c, g, 4, 0)
		}
		var slivers, kept []int32
		for row := range shapes {
			if g.Rand.IntN(3) == 0 {
				slivers = append(slivers, int32(row))
			}
		}
		got := run(t, func(w *work.Worker) (merged []geom.WKB, err error) {
			merged, kept, err = coverage.MergeSlivers(w, shapes, slivers, winner)
			return merged, err
		})
		want, wantKept := mergeByGEOS(c, shapes, slivers, winner)
		if !slices.Equal(kept, wantKept) {
			t.Fatalf("seed %d: kept %v, want %v", seed, kept, wantKept)
		}
		for _, row := range kept {
			if shape := c.Read(got[row]); !shape.IsValid() || shape.SymDifference(want[row]).Area() > 1e-6 {
				t.Fatalf("seed %d: got %s, want %s", seed, shape.WKT(), want[row].WKT())
			}
		}
		if err := c.Release(); err != nil {
			t.Fatal(err)
		}
	}
}
