package pmtiles

import (
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/gander-geo/gander/io/mvt"
)

// The examples are those of the specification.
func TestTileID(t *testing.T) {
	for id, tile := range map[uint64][3]int{
		0: {0, 0, 0}, 1: {1, 0, 0}, 2: {1, 0, 1}, 3: {1, 1, 1}, 4: {1, 1, 0}, 5: {2, 0, 0}, 19078479: {12, 3423, 1763},
	} {
		if got := tileID(mvt.Tile{Zoom: tile[0], X: tile[1], Y: tile[2]}); got != id {
			t.Errorf("tile %v has id %d, want %d", tile, got, id)
		}
	}
}

func TestSpoolKeepsRowOrderAcrossRuns(t *testing.T) {
	check := func(err error) {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
	}
	s, err := newSpool(func() (string, error) { return t.TempDir(), nil })
	check(err)
	defer func() { check(s.close()) }()
	s.limit = 500
	random, want := rand.New(rand.NewPCG(3, 4)), make([][]byte, 20)
	for range 100 {
		p := s.newPile()
		for range random.IntN(40) {
			key, f := random.IntN(len(want)), feature{shape: []byte{byte(random.Int())}}
			want[key] = f.append(want[key])
			check(p.add(t.Context(), uint64(key), f))
		}
		p.sort()
		check(s.take(t.Context(), p))
	}
	got, last := make([][]byte, len(want)), uint64(0)
	check(s.merge(t.Context(), func(key uint64, features []byte) error {
		if key < last {
			t.Errorf("key %d comes after %d", key, last)
		}
		got[key], last = append(got[key], features...), key
		return nil
	}))
	if !reflect.DeepEqual(got, want) {
		t.Error("the features of some key were lost or reordered")
	}
}
