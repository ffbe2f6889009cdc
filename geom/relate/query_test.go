package relate

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/geomtest"
	"github.com/gander-geo/gander/geom/geos"
	"github.com/gander-geo/gander/geom/work"
)

// mixedShapes are valid shapes of every kind. Many lie on a lattice, where they
// touch; others are in general position, and some are big enough to be indexed.
func mixedShapes(t *testing.T, c *geos.Context, seed uint64, n int) []geom.WKB {
	random := rand.New(rand.NewPCG(seed, seed))
	point := func() geom.Point { return geom.Point{X: float64(random.IntN(7)), Y: float64(random.IntN(7))} }
	single := func(dimension int) geos.Geom {
		at := point()
		switch {
		case dimension == 0:
			return c.Point(at)
		case random.IntN(2) == 0:
			ring := blob(random, at, 6*random.Float64()*random.Float64(), []int{4, 9, 90}[random.IntN(3)])
			if dimension == 1 {
				return c.Read(geom.AppendLine(nil, geom.XY, geom.Ordinates(ring[1:])))
			}
			return c.Read(geom.AppendPolygon(nil, ring))
		}
		g := c.Read(geom.AppendPolygon(nil, square(at.X, at.Y, float64(1+random.IntN(4)))))
		if dimension == 1 {
			g = c.Read(geom.AppendLine(nil, geom.XY, []float64{at.X, at.Y, at.X + 2, at.Y + float64(2*random.IntN(2))}))
		}
		return g.Densify([]float64{9, 0.25}[random.IntN(2)])
	}
	var shapes []geom.WKB
	for _, text := range geomtest.Awkward() {
		shapes = append(shapes, geomtest.WKT(t, text))
	}
	generator := geomtest.NewGenerator(t, int(seed))
	shapes = append(shapes, generator.Coverage(3, 3)...)
	for range n / 4 {
		shapes = append(shapes, generator.Any())
	}
	for range n {
		dimension := random.IntN(3)
		g := single(dimension)
		switch random.IntN(6) {
		case 0:
			g = g.Union(single(dimension))
		case 1:
			g = g.Difference(single(dimension))
		case 2:
			g = c.Collect(g, single(random.IntN(3)))
		}
		shapes = append(shapes, g.AppendWKB(nil))
	}
	return shapes
}

var oracles = []func(a, b geos.Geom) bool{
	Intersects: geos.Geom.Intersects, Contains: geos.Geom.Contains, Within: geos.Geom.Within,
	Touches: geos.Geom.Touches, Crosses: geos.Geom.Crosses, Overlaps: geos.Geom.Overlaps,
	Covers: geos.Geom.Covers, CoveredBy: geos.Geom.CoveredBy, Equals: geos.Geom.Equals,
}

// The shapes are squares on a lattice, whose unions are exact.
func TestCollectionsAreUnions(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	geomtest.OnWorker(t, 2, func(w *work.Worker) {
		var shapes []geom.WKB
		var unions []geos.Geom
		for i := range 40 {
			g := geom.AppendHeader(nil, geom.TypeCollection, geom.XY, 1+i%3)
			for range 1 + i%3 {
				g = geom.AppendPolygon(g, square(float64(random.IntN(3)), float64(random.IntN(3)), float64(1+random.IntN(4))))
			}
			shapes, unions = append(shapes, g), append(unions, w.GEOS().Read(g).UnaryUnion().Keep())
		}
		l, q := layerOf(t, w, shapes), new(Query)
		for i, oracle := range oracles {
			for row, g := range shapes {
				var want []int32
				for id := range shapes {
					if oracle(unions[row], unions[id]) {
						want = append(want, int32(id))
					}
				}
				if got, err := q.All(w, l, g, Condition{Predicate: Predicate(i)}); err != nil || !slices.Equal(got, want) {
					t.Fatalf("predicate %d from %s: %v, %v, want %v", i, geomtest.Text(t, g), got, err, want)
				}
			}
		}
	})
}

func TestPredicatesAgreeWithGEOS(t *testing.T) {
	geomtest.OnWorker(t, 2, func(w *work.Worker) {
		c, q := w.GEOS(), new(Query)
		shapes := mixedShapes(t, c, 1, 130)
		l, kept := layerOf(t, w, shapes), keepAll(c, shapes)
		var overlapping []bool
		for _, g := range shapes {
			overlapping = append(overlapping, !g.IsEmpty() && Prepare(g).mayOverlapItself())
		}
		for i, oracle := range oracles {
			condition, matches := Condition{Predicate: Predicate(i)}, 0
			for row, g := range shapes {
				if row%2 == 0 {
					q.Expect(l, condition, (*list)(&shapes), row, len(shapes))
				}
				all, err := q.All(w, l, g, condition)
				if err != nil || !slices.IsSorted(all) {
					t.Fatal(all, err)
				}
				for id, feature := range shapes {
					if overlapping[row] && overlapping[id] {
						continue // GEOS is no oracle: see TestCollectionsAreUnions
					}
					want := !g.IsEmpty() && !feature.IsEmpty() && oracle(kept[row], kept[id])
					if overlapping[id] {
						want = !g.IsEmpty() && oracles[condition.Predicate.Converse()](kept[id], kept[row])
					}
					if slices.Contains(all, int32(id)) != want {
						t.Fatalf("predicate %d should be %v from\n%s to\n%s", i, want, kept[row].WKT(), kept[id].WKT())
					}
				}
				want := slices.Clone(all[:min(len(all), 1)])
				if matches += len(all); len(want) > 0 {
					if first, err := q.First(w, l, g, condition); err != nil || !slices.Equal(first, want) {
						t.Fatalf("predicate %d: the first match is %v, %v, want %v", i, first, err, want)
					}
				}
			}
			if matches < 50 {
				t.Errorf("predicate %d held only %d times", i, matches)
			}
		}
	})
}

// On a tiny lattice, nearly all polygons touch, and their own rings often do.
func TestTouchingPolygonsAgreeWithGEOS(t *testing.T) {
	c, g := geomtest.Context(t), geomtest.NewGenerator(t, 1)
	g.Size, g.Lattice = 4, true
	var shapes []geom.WKB
	for range 120 {
		first, second := c.Read(g.Polygons()), c.Read(g.Polygons())
		for _, shape := range []geos.Geom{first, first.Union(second), first.Difference(second)} {
			if made := Prepare(shape.AppendWKB(nil)); made.Is(geom.TypePolygon) && isUnrounded(made) {
				shapes = append(shapes, made.WKB)
			}
		}
	}
	kept, held, left := keepAll(c, shapes), map[Predicate]int{}, 0
	for i, a := range shapes {
		for j, b := range shapes {
			for _, predicate := range []Predicate{Touches, Contains, CoveredBy, Overlaps, Equals} {
				holds, decided := decide(Prepare(a), predicate, Prepare(b))
				if held[predicate], left = held[predicate]+int(bit(holds)), left+int(bit(!decided)); decided && holds != oracles[predicate](kept[i], kept[j]) {
					t.Fatalf("predicate %d should be %v from\n%s to\n%s", predicate, !holds, kept[i].WKT(), kept[j].WKT())
				}
			}
		}
	}
	if pairs := len(shapes) * len(shapes); held[Touches] < 200 || held[Contains] < len(shapes)+100 || left > 2*pairs {
		t.Errorf("of %d pairs, these held: %v, and %d questions were left to GEOS", pairs, held, left)
	}
}

// isUnrounded is false where GEOS, which rounds crossings, is no exact oracle.
func isUnrounded(p *Prepared) bool {
	return p.Vertices > 0 && p.VisitEdges(p.Box, func(e Edge) bool { return math.Mod(e.A.X, 0.25) == 0 && math.Mod(e.A.Y, 0.25) == 0 })
}

func keepAll(c *geos.Context, shapes []geom.WKB) (kept []geos.Geom) {
	for _, g := range shapes {
		kept = append(kept, c.Read(g).Keep())
	}
	return kept
}

func TestDistancesAgreeWithGEOS(t *testing.T) {
	geomtest.OnWorker(t, 2, func(w *work.Worker) {
		shapes := mixedShapes(t, w.GEOS(), 2, 130)
		l, kept, q, ahead := layerOf(t, w, shapes), keepAll(w.GEOS(), shapes), new(Query), new(Query)
		for row, g := range shapes {
			all := slices.Clone(q.Nearest(l, g, len(shapes), math.Inf(1), nil))
			if want := l.Tree().Len() * int(bit(!g.IsEmpty())); len(all) != want {
				t.Fatalf("%s has %d neighbours, want %d", kept[row].WKT(), len(all), want)
			}
			var inRange []int32
			for _, n := range all {
				if want := kept[row].Distance(kept[n.ID]); math.Abs(n.Distance-want) > 1e-12*(1+want) {
					t.Fatalf("%s is %v from %s, want %v", kept[row].WKT(), n.Distance, kept[n.ID].WKT(), want)
				}
				if n.Distance <= 2 {
					inRange = append(inRange, n.ID)
				}
			}
			odd := func(id int32) bool { return id%2 == 1 }
			want := slices.DeleteFunc(slices.Clone(inRange), odd)
			var got []int32
			for _, n := range q.Nearest(l, g, 25, 2, odd) {
				got = append(got, n.ID)
			}
			if want = want[:min(25, len(want))]; !slices.Equal(got, want) {
				t.Fatalf("the nearest even features to %s are %v, want %v", kept[row].WKT(), got, want)
			}
			ahead.ExpectNearest(l, 3, math.Inf(1), (*list)(&shapes), row, len(shapes))
			if got := ahead.Nearest(l, g, 3, math.Inf(1), nil); !slices.Equal(got, all[:min(3, len(all))]) {
				t.Fatalf("the 3 nearest to %s are %v, of %v", kept[row].WKT(), got, all)
			}
			slices.Sort(inRange)
			if row%2 == 0 {
				q.Expect(l, Condition{Distance: 2}, (*list)(&shapes), row, len(shapes))
			}
			if got, err := q.All(w, l, g, Condition{Distance: 2}); err != nil || !slices.Equal(got, inRange) {
				t.Fatalf("within 2 of %s are %v, %v, want %v", kept[row].WKT(), got, err, inRange)
			}
		}
	})
}

func TestAPileOfCopies(t *testing.T) {
	geomtest.OnWorker(t, 2, func(w *work.Worker) {
		inner, outer := geom.AppendPolygon(nil, square(1, 1, 2)), geom.AppendPolygon(nil, square(0, 0, 4))
		shapes := append(slices.Repeat([]geom.WKB{inner}, 500), slices.Repeat([]geom.WKB{outer, inner}, 500)...)
		l, q := layerOf(t, w, shapes), new(Query)
		if got, err := q.First(w, l, outer, Condition{Predicate: Within}); err != nil || !slices.Equal(got, []int32{500}) {
			t.Errorf("the first match is %v, %v", got, err)
		}
		distinct, err := l.Distinct(w)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := q.All(w, distinct, inner, Condition{}); err != nil || !slices.Equal(got, []int32{0, 500}) {
			t.Errorf("the distinct matches are %v, %v", got, err)
		}
	})
}

// BenchmarkPointsInZones includes the cost of indexing, spread over 4 M points.
func BenchmarkPointsInZones(b *testing.B) {
	const side, points = 55, 4_000_000
	random := rand.New(rand.NewPCG(1, 1))
	var zones []geom.WKB
	for i := range side * side {
		zones = append(zones, geom.AppendPolygon(nil, blob(random, geom.Point{X: float64(i % side), Y: float64(i / side)}, 0.75, 560)))
	}
	rows := make(list, points)
	for row := range rows {
		rows[row] = geom.AppendPoint(nil, geom.Point{X: side * random.Float64(), Y: side * random.Float64()})
	}
	geomtest.OnWorker(b, 2, func(w *work.Worker) {
		for b.Loop() {
			l, q := layerOf(b, w, zones), new(Query)
			for row, point := range rows {
				q.Expect(l, Condition{}, &rows, row, points)
				if _, err := q.First(w, l, point, Condition{}); err != nil {
					b.Fatal(err)
				}
			}
		}
		b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*points), "ns/point")
	})
}
