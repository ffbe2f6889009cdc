package mvt

import (
	"math"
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
		if i%2 == 0 {
			shapes = append(shapes, geom.AppendPoint(nil, geom.Point{X: 90, Y: -40}))
		} else {
			shapes = append(shapes, geom.AppendBox(nil, geom.Box{MinX: 89.9, MinY: 40, MaxX: 90, MaxY: 40.1}))
		}
	}
	live := NewLive(len(shapes), func(row int) []byte { return shapes[row] })
	if got := live.Bounds(); !slices.Equal(got, []float64{-100, -40, 90, 50}) || live.BoundsOf(0) != nil || live.BoundsOf(1) != nil {
		t.Errorf("the bounds are %v", got)
	}
	if world := liveRows(t, live, Tile{}); len(world["rows"]) != 2 || world["rows"][0] != 2 || len(world["specks"]) != 1 {
		t.Errorf("the world has %d rows and %d specks", len(world["rows"]), len(world["specks"]))
	}
	southEast := liveRows(t, live, Tile{1, 1, 1})
	if rows := southEast["rows"]; len(rows) != crowd/2 || rows[0] != 3 || rows[len(rows)-1] != crowd+1 || southEast["specks"] != nil {
		t.Errorf("the south-east has %d rows and %d specks", len(rows), len(southEast["specks"]))
	}
	if southWest := liveRows(t, live, Tile{1, 0, 1}); len(southWest) > 0 {
		t.Errorf("the south-west has %v", southWest)
	}
}

func TestPlaneKeepsProportions(t *testing.T) {
	for _, side := range []float64{0.01, 50, 6e6, 3e12} {
		square := geom.AppendBox(nil, geom.Box{MinX: -side, MaxY: side})
		original := slices.Clone(square)
		shape := func(row int) []byte { return [][]byte{nil, square}[row] }
		b := NewPlane(2, shape, Reach(2, shape)).Bounds()
		low, high := project(geom.Point{X: b[0], Y: b[3]}), project(geom.Point{X: b[2], Y: b[1]})
		width, height := high[0]-low[0], high[1]-low[1]
		if width < 1e-4 || math.Abs(width/height-1) > 1e-9 || !slices.Equal(square, original) {
			t.Errorf("a square of %g covers %g by %g of the map", side, width, height)
		}
	}
}
