package mvt

import (
	"slices"
	"testing"

	decoder "github.com/paulmach/orb/encoding/mvt"

	"github.com/gander-geo/gander/geom"
)

func liveRows(t *testing.T, live *Live, at Tile) map[string][]int {
	tile, err := live.Tile(t.Context(), at)
	if err != nil {
		t.Fatal(err)
	}
	layers, err := decoder.Unmarshal(tile)
	if err != nil {
		t.Fatal(err)
	}
	rows := map[string][]int{}
	for _, layer := range layers {
		for _, feature := range layer.Features {
			rows[layer.Name] = append(rows[layer.Name], feature.Properties.MustInt("row"))
		}
	}
	return rows
}

func TestLiveThinsOnlyCrowdedTiles(t *testing.T) {
	shapes := [][]byte{nil, geom.AppendPoint(nil, geom.Point{X: 500_000, Y: 0}), geom.AppendBox(nil, geom.Box{MinX: -100, MinY: 20, MaxX: -60, MaxY: 50})}
	for i := range crowd {
		shapes = append(shapes, geom.AppendPoint(nil, geom.Point{X: 90, Y: float64(i%2*80 - 40)}))
	}
	live := NewLive(len(shapes), func(row int) []byte { return shapes[row] })
	if got := live.Bounds(); !slices.Equal(got, []float64{-100, -40, 90, 50}) || live.BoundsOf(0) != nil || live.BoundsOf(1) != nil {
		t.Errorf("the bounds are %v", got)
	}
	if world := liveRows(t, live, Tile{}); !slices.Equal(world["rows"], []int{2}) || len(world["specks"]) != 2 {
		t.Errorf("the world has %v", world)
	}
	southEast := liveRows(t, live, Tile{1, 1, 1})
	if rows := southEast["rows"]; len(rows) != crowd/2 || rows[0] != 3 || rows[len(rows)-1] != crowd+1 || southEast["specks"] != nil {
		t.Errorf("the south-east has %d rows and %d specks", len(rows), len(southEast["specks"]))
	}
	if southWest := liveRows(t, live, Tile{1, 0, 1}); len(southWest) > 0 {
		t.Errorf("the south-west has %v", southWest)
	}
}
