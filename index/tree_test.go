package index

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tidwall/rtree"
)

// randomBoxes lie on a lattice, so that many touch and many distances tie.
func randomBoxes(random *rand.Rand, n, side int) []Box {
	boxes := make([]Box, n)
	for i := range boxes {
		x, y := float64(random.IntN(side)), float64(random.IntN(side))
		boxes[i] = Box{x, y, x + float64(random.IntN(4)), y + float64(random.IntN(4))}
	}
	return boxes
}

func eachSample(check func(random *rand.Rand, boxes []Box, tree *Tree)) {
	random := rand.New(rand.NewPCG(1, 2))
	odd := []Box{EmptyBox(), {1e300, -1e300, 1e308, 0}, {math.Inf(-1), 5, math.Inf(1), 6}, {math.NaN(), 0, 1, 1}}
	for _, n := range []int{0, 1, 2, 8, 9, 64, 65, 127, 128, 513, 3000} {
		for _, side := range []int{1, 60} {
			boxes := randomBoxes(random, n, side)
			check(random, boxes, Build(boxes))
			boxes = slices.Insert(boxes, n/2, odd...)
			check(random, boxes, Build(boxes))
		}
	}
}

func TestSearchAgreesWithAScan(t *testing.T) {
	eachSample(func(random *rand.Rand, boxes []Box, tree *Tree) {
		for _, query := range append(randomBoxes(random, 40, 60), EmptyBox(), tree.Bounds()) {
			want := []int32{-1}
			for id, box := range boxes {
				if !query.IsEmpty() && box.Intersects(query) {
					want = append(want, int32(id))
				}
			}
			got := tree.Search([]int32{-1}, query)
			if slices.Sort(got); !slices.Equal(got, want) {
				t.Fatalf("of %d boxes, %v meets %v, want %v", len(boxes), query, got, want)
			}
			if finished := tree.Visit(query, func(int32) bool { return false }); finished != (len(want) == 1) {
				t.Fatalf("Visit finished = %v with %d hits", finished, len(want)-1)
			}
			got = got[:1]
			new(Queue).VisitInOrder(tree, query, func(p Place) bool {
				got = append(got, tree.ID(p))
				return len(got) < 9
			})
			if want = want[:min(len(want), 9)]; !slices.Equal(got, want) {
				t.Fatalf("of %d boxes, %v first meets %v, want %v", len(boxes), query, got, want)
			}
		}
	})
}

func TestSearchesAgreeWithAScan(t *testing.T) {
	const most = 200
	var searches Searches
	entered, givenUp := 0, 0
	eachSample(func(random *rand.Rand, boxes []Box, tree *Tree) {
		for round := range 8 {
			if round == 2 && tree.Len() > 0 && tree.entrancesFor(make([]Box, 4096)) != nil {
				entered++
			}
			queries := append(randomBoxes(random, 20, 70), EmptyBox(), tree.Bounds(), Box{math.Inf(-1), -9, 2, math.Inf(1)})
			for _, box := range randomBoxes(random, 20, 70) {
				queries = append(queries, Box{box.MinX - 5, box.MinY - 4.5, box.MinX - 5, box.MinY - 4})
			}
			searches.Run(tree, queries, most)
			for i, query := range queries {
				var got, want []int32
				for id, box := range boxes {
					if !query.IsEmpty() && box.Intersects(query) {
						want = append(want, int32(id))
					}
				}
				places, ok := searches.Found(i)
				for _, place := range places {
					got = append(got, tree.ID(place))
				}
				if slices.Sort(got); ok && !slices.Equal(got, want) || !ok && len(boxes) <= most {
					t.Fatalf("of %d boxes, %v meets %v (%v), want %v", len(boxes), query, got, ok, want)
				}
				givenUp += bit(!ok)
			}
		}
	})
	if entered < 10 || givenUp < 10 {
		t.Errorf("only %d trees had entrances, and %d searches were given up", entered, givenUp)
	}
}

func TestRunNearFindsTheNearestAndFewMore(t *testing.T) {
	const k, rounds, window = 5, 200, 100
	random := rand.New(rand.NewPCG(3, 4))
	boxes := randomBoxes(random, 300, 1000)
	tree, total := Build(boxes), 0
	var searches Searches
	for round := range rounds {
		queries, reaches, limit := []Box{EmptyBox()}, make([]float64, window), []float64{math.Inf(1), 30}[round%2]
		for len(queries) < window {
			x, y := 1100*random.Float64()-50, 1100*random.Float64()-50
			queries = append(queries, Box{x, y, x + float64(4*random.IntN(2)), y})
		}
		searches.RunNear(tree, queries, reaches, k, limit, len(boxes))
		for i, from := range queries[1:] {
			places, _ := searches.Found(i + 1)
			reach, within := reaches[i+1], 0
			for place := range Place(tree.Len()) {
				if from.Distance(*tree.Box(place)) > reach {
					continue
				}
				if within++; !slices.Contains(places, place) {
					t.Fatalf("%v is within %v of %v, and was not found", tree.Box(place), reach, from)
				}
			}
			if total += len(places); reach > limit || within < k && reach < limit {
				t.Fatalf("only %d boxes lie within %v of %v", within, reach, from)
			}
		}
	}
	if listed := tree.vicinities.Load().used.Load(); total > 3*k*rounds*window || listed < 1000 {
		t.Errorf("%d places were found for a box on average, and %d are listed", total/(rounds*window), listed)
	}
}

func TestConcentricAgreesWithACount(t *testing.T) {
	eachSample(func(_ *rand.Rand, boxes []Box, tree *Tree) {
		centre := func(b Box) (at [2]float64) {
			at[0], at[1] = b.quarterCentre()
			return at
		}
		counts := map[[2]float64]int{}
		for _, box := range boxes {
			counts[centre(box)] += bit(!box.IsEmpty())
		}
		var want []int32
		for id, box := range boxes {
			if !box.IsEmpty() && counts[centre(box)] > 1 {
				want = append(want, int32(id))
			}
		}
		if got := tree.Concentric(); !slices.Equal(got, want) {
			t.Fatalf("of %d boxes, got %v, want %v", len(boxes), got, want)
		}
	})
}

func TestNearestAgreesWithASort(t *testing.T) {
	var queue Queue
	eachSample(func(random *rand.Rand, boxes []Box, tree *Tree) {
		for _, from := range randomBoxes(random, 20, 70) {
			k, limit := 1+random.IntN(3)*random.IntN(20), []float64{0, 5, math.Inf(1)}[random.IntN(3)]
			measure := func(id int32, _ *Box, _ float64) float64 {
				if id%7 == 3 {
					return math.NaN()
				}
				box := boxes[id]
				return from.Distance(box) + float64(id%2)*min(1, box.MaxX-box.MinX)
			}
			var want []Neighbor
			for id, box := range boxes {
				if distance := measure(int32(id), &box, 0); !box.IsEmpty() && distance <= limit {
					want = append(want, Neighbor{int32(id), distance})
				}
			}
			slices.SortStableFunc(want, func(a, b Neighbor) int { return cmp.Compare(a.Distance, b.Distance) })
			want = want[:min(k, len(want))]
			if got := queue.Nearest(nil, tree, from, k, limit, measure); !slices.Equal(got, want) {
				t.Fatalf("of %d boxes, the %d nearest to %v are %v, want %v", len(boxes), k, from, got, want)
			}
			if tree.Len() > MostAmong {
				continue
			}
			var places []Place
			for _, place := range random.Perm(tree.Len()) {
				places = append(places, Place(place))
			}
			if got := queue.NearestAmong(nil, tree, places, from, k, limit, measure); !slices.Equal(got, want) {
				t.Fatalf("among %d boxes, the %d nearest to %v are %v, want %v", len(boxes), k, from, got, want)
			}
		}
	})
}

func TestNearestMeasuresFewOfAPile(t *testing.T) {
	boxes, measured := slices.Repeat([]Box{{3, 4, 3, 4}, {6, 8, 6, 8}}, 20_000), 0
	got := new(Queue).Nearest(nil, Build(boxes), Box{}, 2, math.Inf(1), func(id int32, _ *Box, _ float64) float64 {
		if measured++; id == 0 {
			return math.NaN()
		}
		return Box{}.Distance(boxes[id])
	})
	if want := []Neighbor{{2, 5}, {4, 5}}; !slices.Equal(got, want) || measured > 100 {
		t.Errorf("got %v after measuring %d, want %v", got, measured, want)
	}
}

func TestHilbertOrderStepsBetweenNeighbours(t *testing.T) {
	const side = 64
	for _, stray := range []Box{EmptyBox(), {1e30, 1e30, 1e30, 1e30}} {
		boxes := []Box{stray}
		for i := range side * side {
			boxes = append(boxes, EmptyBox().Extend(float64(i%side), float64(i/side)))
		}
		order := slices.DeleteFunc(HilbertOrder(boxes), func(id int32) bool { return id == 0 })
		if len(order) != side*side {
			t.Fatalf("ordered %d boxes, want %d", len(order), side*side)
		}
		for i := 1; i < len(order); i++ {
			if a, b := boxes[order[i-1]], boxes[order[i]]; a.Distance(b) != 1 {
				t.Fatalf("with a stray at %v, the curve jumps from %v to %v", stray, a, b)
			}
		}
	}
}

func BenchmarkAgainstTidwall(b *testing.B) {
	const n = 1 << 20
	random := rand.New(rand.NewPCG(3, 4))
	boxes, queries := randomBoxes(random, n, 5000), randomBoxes(random, n, 5000)
	corners := func(box Box) (low, high [2]float64) {
		return [2]float64{box.MinX, box.MinY}, [2]float64{box.MaxX, box.MaxY}
	}
	buildPeer := func() *rtree.RTreeG[int32] {
		var peer rtree.RTreeG[int32]
		for id, box := range boxes {
			low, high := corners(box)
			peer.Insert(low, high, int32(id))
		}
		return &peer
	}
	tree, peer := Build(boxes), buildPeer()
	var (
		ids     []int32
		queue   Queue
		nearest []Neighbor
	)
	run := func(name string, call func(query Box)) {
		b.Run(name, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				call(queries[i%n])
			}
		})
	}
	run("build/index", func(Box) { Build(boxes) })
	run("build/tidwall", func(Box) { buildPeer() })
	run("search/index", func(query Box) { ids = tree.Search(ids[:0], query) })
	run("search/tidwall", func(query Box) {
		low, high := corners(query)
		ids = ids[:0]
		peer.Search(low, high, func(_, _ [2]float64, id int32) bool {
			ids = append(ids, id)
			return true
		})
	})
	run("nearest/index", func(query Box) {
		nearest = queue.Nearest(nearest[:0], tree, query, 1, math.Inf(1), func(id int32, _ *Box, _ float64) float64 { return query.Distance(boxes[id]) })
	})
	run("nearest/tidwall", func(query Box) {
		low, high := corners(query)
		peer.Nearby(rtree.BoxDist[float64, int32](low, high, nil), func(_, _ [2]float64, _ int32, _ float64) bool { return false })
	})
}
