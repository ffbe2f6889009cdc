package relate

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/geomtest"
	"github.com/gander-geo/gander/geom/work"
)

func TestFeaturesAnswerFromTheLayersGrid(t *testing.T) {
	geomtest.OnWorker(t, 2, func(w *work.Worker) {
		for name, g := range hardPolygons() {
			random, alone := rand.New(rand.NewPCG(5, 5)), Prepare(g)
			other := geom.AppendPolygon(nil, blob(random, probe(random, alone), 20, 500))
			l, oracle := layerOf(t, w, []geom.WKB{other, g, nil, other}), w.GEOS().Read(g).Prepare()
			l.areas()
			p := l.Prepared(1, new(Prepared))
			for range 300 {
				at := probe(random, alone)
				if got, want := p.Locate(at), locateByGEOS(oracle, at); got != want {
					t.Fatalf("%s: %v is at location %d, want %d", name, at, got, want)
				}
				box := at.Box().Grow([]float64{0, 0.1, 1, 5}[random.IntN(4)])
				if got, want := p.Edges(nil, box), alone.Edges(nil, box); !slices.Equal(got, want) {
					t.Fatalf("%s: the edges in %v are %v, want %v", name, box, got, want)
				}
			}
		}
	})
}

func TestAGridIsTheSameInAnyNumberOfBands(t *testing.T) {
	polygons := hardPolygons()
	var features []*Prepared
	extent := geom.EmptyBox()
	for _, name := range slices.Sorted(maps.Keys(polygons)) {
		features = append(features, Prepare(polygons[name]))
		extent = extent.Union(features[len(features)-1].Box)
	}
	build := func(bands int) *grid {
		return newGrid(extent, len(features), func(id int, _ *Prepared) *Prepared { return features[id] }, bands, func(n int, do func(from, to int)) {
			for i := n - 1; i >= 0; i-- {
				do(i, i+1)
			}
		})
	}
	want := build(1)
	for _, bands := range []int{2, 3, 8} {
		if got := build(bands); !slices.Equal(got.root.cells, want.root.cells) || !slices.Equal(got.root.lists, want.root.lists) || !slices.Equal(got.origins, want.origins) {
			t.Errorf("%d bands give another grid than one", bands)
		}
	}
}
