package grid

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/geos"
)

func cells(t *testing.T, box geom.Box, size float64, hexagons bool) (indexes [][2]int64, polygons []geom.WKB) {
	g, err := New(box, size, hexagons)
	if err != nil {
		t.Fatal(err)
	}
	for position := range g.Positions() {
		if polygon, i, j := g.AppendCell(nil, position); len(polygon) > 0 {
			indexes, polygons = append(indexes, [2]int64{i, j}), append(polygons, polygon)
		}
	}
	return indexes, polygons
}

func TestSquares(t *testing.T) {
	for box, want := range map[geom.Box][][2]int64{
		geom.EmptyBox():                          nil,
		{MinX: 10, MinY: 20, MaxX: 10, MaxY: 20}: {{1, 2}},
		{MinX: -1, MinY: 0, MaxX: 10, MaxY: 11}:  {{-1, 0}, {0, 0}, {-1, 1}, {0, 1}},
	} {
		if got, _ := cells(t, box, 10, false); !slices.Equal(got, want) {
			t.Errorf("%v has cells %v, want %v", box, got, want)
		}
	}
}

func TestHexagonsAreThoseThatMeetTheBoxAndFitExactly(t *testing.T) {
	r, c := rand.New(rand.NewPCG(1, 2)), geos.NewContext()
	defer c.Close()
	const size = 0.7
	indexes, polygons := cells(t, geom.Box{MinX: -4, MinY: -4, MaxX: 4, MaxY: 4}, size, true)
	union := c.ReadCollection(polygons).CoverageUnion()
	if want := float64(len(polygons)) * size * size * math.Sqrt(3) / 2; union.Type() != geom.TypePolygon || math.Abs(union.Area()-want) > 1e-9 {
		t.Errorf("the cells make a %s of area %v, want %v", union.Type(), union.Area(), want)
	}
	for range 200 {
		x, y := float64(r.IntN(8)-6)*size/2, 3*r.Float64()-2
		box := geom.Box{MinX: x, MinY: y, MaxX: x + 2*r.Float64(), MaxY: y + 2*r.Float64()}
		outline := c.Read(geom.AppendLine(nil, geom.XY, []float64{x, y, box.MaxX, box.MaxY})).Envelope()
		var want [][2]int64
		for k, polygon := range polygons {
			if c.Read(polygon).Intersects(outline) {
				want = append(want, indexes[k])
			}
		}
		if got, _ := cells(t, box, size, true); !slices.Equal(got, want) {
			t.Fatalf("%v has cells %v, want %v", box, got, want)
		}
	}
}

func TestLimits(t *testing.T) {
	for _, box := range []geom.Box{{MaxX: 1e5, MaxY: 1e5}, {MaxX: math.Inf(1)}, {MinX: 1e18, MaxX: 1e18}} {
		if _, err := New(box, 1, false); err == nil {
			t.Errorf("%v was accepted", box)
		}
	}
}
