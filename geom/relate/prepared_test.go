package relate

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/geomtest"
	"github.com/gander-geo/gander/geom/geos"
	"github.com/gander-geo/gander/geom/work"
)

func hardPolygons() map[string]geom.WKB {
	random := rand.New(rand.NewPCG(1, 1))
	holed, islands := sieve(40)
	return map[string]geom.WKB{
		"small": geom.AppendPolygon(nil, square(0, 0, 9), square(2, 2, 3)),
		"blob":  geom.AppendPolygon(nil, blob(random, geom.Point{X: 5e5, Y: 7e6}, 100, 20_000)),
		"speck": geom.AppendPolygon(nil, square(-1e12, -1e12, 3e12), blob(random, geom.Point{}, 10, 3000)),
		"comb":  comb(2000, 0), "slanted comb": comb(300, 500), "spiral": spiral(20_000), "sieve": holed, "islands": islands,
	}
}

func locateByGEOS(p geos.Prepared, at geom.Point) geom.Location {
	switch {
	case p.ContainsPoint(at):
		return geom.Inside
	case p.IntersectsPoint(at):
		return geom.Boundary
	}
	return geom.Outside
}

func TestLocateAgreesWithGEOS(t *testing.T) {
	geomtest.OnWorker(t, 2, func(w *work.Worker) {
		for name, g := range hardPolygons() {
			random, p, oracle := rand.New(rand.NewPCG(2, 2)), Prepare(g), w.GEOS().Read(g).Prepare()
			for range 5000 {
				at := probe(random, p)
				if got, want := p.Locate(at), locateByGEOS(oracle, at); got != want {
					t.Fatalf("%s: %v is at location %d, want %d", name, at, got, want)
				}
			}
		}
	})
}

func TestEdgesAndStartsAgreeWithAScan(t *testing.T) {
	for name, g := range hardPolygons() {
		random, p := rand.New(rand.NewPCG(3, 3)), Prepare(g)
		for range 50 {
			box := geom.BoundsOf([]geom.Point{probe(random, p)}).Grow(float64(random.IntN(4)))
			var want []Edge
			starts := 0
			for part := range p.Parts {
				for path, ring := range p.Parts[part].Paths {
					starts += int(bit(box.Covers(ring.XY[0].Box())))
					for i := range len(ring.XY) - 1 {
						if s := (geom.Segment{A: ring.XY[i], B: ring.XY[i+1]}); s.Box().Intersects(box) {
							want = append(want, Edge{s, int32(part), int32(path), int32(i)})
						}
					}
				}
			}
			if got := p.Edges(nil, box); !slices.Equal(got, want) {
				t.Fatalf("%s: the edges in %v are %v, want %v", name, box, got, want)
			}
			p.VisitStarts(box, func(part, path int32, start geom.Point) bool {
				starts -= int(bit(p.Parts[part].Paths[path].XY[0] == start))
				return true
			})
			if starts != 0 {
				t.Fatalf("%s: missed %d starts in %v", name, starts, box)
			}
		}
	}
}

func TestPointsInALayerAgreeWithGEOS(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	holed, islands := sieve(12)
	scattered := []geom.WKB{holed, islands, comb(50, 0), spiral(2000),
		geomtest.WKT(t, "POLYGON Z ((0 0 1, 9 0 2, 9 9 3, 0 0 1))"), geomtest.WKT(t, "POLYGON M ((5 0 1, 0 5 2, -5 0 3, 5 0 1))")}
	var stacked []geom.WKB
	for i := range 400 {
		size := []float64{1, 30, 3000}[i%3]
		centre := geom.Point{X: size * random.NormFloat64(), Y: size * random.NormFloat64()}
		scattered = append(scattered, geom.AppendPolygon(nil, blob(random, centre, size*random.Float64()/3, 4+random.IntN(200))))
		stacked = append(stacked, geom.AppendPolygon(nil, blob(random, geom.Point{}, 10, 9)))
	}
	stray := append(slices.Clone(scattered), geom.AppendPolygon(nil, square(1e30, 1e30, 1e20)))
	geomtest.OnWorker(t, 2, func(w *work.Worker) {
		for _, shapes := range [][]geom.WKB{scattered, stacked, stray} {
			l, q := layerOf(t, w, shapes), new(Query)
			var oracles []geos.Prepared
			for _, g := range shapes {
				oracles = append(oracles, w.GEOS().Read(g).Prepare().Keep())
			}
			points := make(list, 1500)
			for row := range points {
				points[row] = geom.AppendPoint(nil, probe(random, Prepare(shapes[random.IntN(len(shapes))])))
			}
			for row, point := range points {
				// The first search finds the point waiting, and the second does not.
				q.Expect(l, Condition{}, &points, row, len(points))
				at, _ := point.AsPoint()
				want := map[Predicate][]int32{Within: nil, Touches: nil}
				for _, id := range l.Tree().Search(nil, at.Box()) {
					predicate := []Predicate{geom.Outside: Equals, geom.Boundary: Touches, geom.Inside: Within}[locateByGEOS(oracles[id], at)]
					want[predicate] = append(want[predicate], id)
				}
				for _, predicate := range []Predicate{Within, Touches} {
					slices.Sort(want[predicate])
					got, err := q.All(w, l, point, Condition{Predicate: predicate})
					if err != nil || !slices.Equal(got, want[predicate]) {
						t.Fatalf("predicate %d from %v: %v, %v, want %v", predicate, at, got, err, want[predicate])
					}
				}
			}
		}
	})
}
