package lines

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/geomtest"
	"github.com/gander-geo/gander/geom/relate"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/testkit"
)

// routes start at a hub or pass it. Some come in along the same segment, and some end
// in line with others or just short of them.
func routes(r *rand.Rand, count int, unit float64) (shapes []geom.WKB) {
	at := func(x, y int) geom.Point { return geom.Point{X: 5e5 + unit*float64(x), Y: 6e6 + unit*float64(y)} }
	for range count {
		x, y := r.IntN(81)-40, r.IntN(81)-40
		line := [][]geom.Point{
			{at(0, 0), at(x, y)},
			{at(x+r.IntN(3), y+r.IntN(3)), at(x, y), at(0, 0)},
			{at(-9, 1), at(0, 0), at(x, y)},
			{at(1, 0), at(0, 0), at(0, 0), at(x, y)},
			{at(x, -50), at(x+30, 50)},
		}[r.IntN(5)]
		shapes = append(shapes, geom.AppendLine(nil, geom.XY, geom.Ordinates(line)))
	}
	return shapes
}

func TestSheavesFindWhatBoxesDo(t *testing.T) {
	for seed := range uint64(4) {
		geomtest.OnWorker(t, 2, func(w *work.Worker) {
			shapes, tolerance := routes(rand.New(rand.NewPCG(seed, 1)), 300, []float64{1, 0.7}[seed%2]), []float64{0, 1.2}[seed/2]
			quick := testkit.Must(NewOverlay(w, testkit.Must(relate.NewLayer(w, shapes))))
			if quick.index.sheaves() == nil {
				t.Fatal("the scene is not crowded")
			}
			plain := *quick
			plain.index = testkit.Must(indexShapes(w, shapes))
			plain.index.sheaves = func() *sheaves { return nil }
			x := testkit.Must(indexShapes(w, shapes))
			var same twins
			for id, p := range x.paths {
				for name, find := range map[string]func(*Index) []cut{
					"split": func(x *Index) []cut { return slices.Compact(new(splitter).find(p.points, x, int32(id), tolerance)) },
					"union": func(x *Index) []cut { return new(uniter).find(x, int32(id), &same) },
					"node": func(x *Index) []cut {
						var n noder
						n.find(x, int32(id), firstReach, &same)
						return n.cuts
					},
				} {
					if got, want := places(find(x)), places(find(plain.index)); !slices.Equal(got, want) {
						t.Fatalf("seed %d: %s cuts %v at %v, not %v", seed, name, p.points, got, want)
					}
				}
				got, want := new(Cutter).Mark(shapes[id], quick, tolerance+0.01), new(Cutter).Mark(shapes[id], &plain, tolerance+0.01)
				if !slices.EqualFunc(got, want, func(a, b Piece) bool { return a.Feature == b.Feature && a.to == b.to }) {
					t.Fatalf("seed %d: %v is marked %v, not %v", seed, p.points, got, want)
				}
			}
		})
	}
}

func places(cuts []cut) (all []geom.Position) {
	for _, c := range cuts {
		all = append(all, c.Position)
	}
	return slices.Compact(all)
}

func TestOverlayTakesTheFirstOfAPile(t *testing.T) {
	geomtest.OnWorker(t, 2, func(w *work.Worker) {
		line, area := geomtest.WKT(t, "LINESTRING (0 0, 4 0)"), geomtest.WKT(t, "POLYGON ((-9 -9, 9 -9, 9 9, -9 9, -9 -9))")
		o := testkit.Must(NewOverlay(w, testkit.Must(relate.NewLayer(w, slices.Repeat([]geom.WKB{nil, line, area}, 500)))))
		pieces := new(Cutter).Mark(geomtest.WKT(t, "LINESTRING (1 0, 6 0)"), o, DefaultTolerance)
		if len(o.index.paths) != 2 || len(pieces) != 2 || pieces[0].Feature != 1 || pieces[1].Feature != 2 || pieces[0].to.At.X != 4 {
			t.Errorf("%d paths give %v", len(o.index.paths), pieces)
		}
	})
}
