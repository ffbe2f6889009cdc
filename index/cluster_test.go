package index

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestClustersMatchBruteForce(t *testing.T) {
	for seed := range 60 {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		boxes := make([]Box, seed*seed/8)
		for i := range boxes {
			x, y := float64(random.IntN(60)), float64(random.IntN(60))
			boxes[i] = Box{x, y, x + float64(random.IntN(6)-1), y + float64(random.IntN(4))} // some are empty
		}
		ids, ends := Build(boxes).Clusters()
		var got [][]int32
		from := 0
		for _, to := range ends {
			got, from = append(got, slices.Sorted(slices.Values(ids[from:to]))), to
		}
		if want := floodClusters(boxes); !slices.EqualFunc(got, want, slices.Equal) {
			t.Fatalf("seed %d: got %v, want %v", seed, got, want)
		}
	}
}

func floodClusters(boxes []Box) (clusters [][]int32) {
	taken := make([]bool, len(boxes))
	for seed := range boxes {
		if taken[seed] || boxes[seed].IsEmpty() {
			continue
		}
		members := []int32{int32(seed)}
		taken[seed] = true
		for next := 0; next < len(members); next++ {
			for id, box := range boxes {
				if !taken[id] && !box.IsEmpty() && box.Intersects(boxes[members[next]]) {
					members, taken[id] = append(members, int32(id)), true
				}
			}
		}
		slices.Sort(members)
		clusters = append(clusters, members)
	}
	return clusters
}
