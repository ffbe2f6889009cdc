package reshape_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/geomtest"
	"github.com/gander-geo/gander/geom/reshape"
	"github.com/gander-geo/gander/geom/work"
)

func load(t *testing.T, text string) *geom.Shape { return new(geom.Shape).Load(geomtest.WKT(t, text)) }

func TestDensify(t *testing.T) {
	for text, want := range map[string]string{
		"NULL": "NULL",
		"LINESTRING ZM (6 0 0 9, 0 0 3 0, 0 2 3 0)":                                                        "LINESTRING ZM (6 0 0 9, 4 0 1 6, 2 0 2 3, 0 0 3 0, 0 2 3 0)",
		"GEOMETRYCOLLECTION (POINT (1 1), MULTIPOLYGON (EMPTY, ((0 0, 3 0, 3 1, 0 0))), LINESTRING EMPTY)": "GEOMETRYCOLLECTION (POINT (1 1), MULTIPOLYGON (EMPTY, ((0 0, 1.5 0, 3 0, 3 1, 1.5 0.5, 0 0))), LINESTRING EMPTY)",
	} {
		got, err := reshape.Densify(nil, load(t, text), 2)
		if err != nil || geomtest.Text(t, got) != want {
			t.Errorf("%s became %s, %v", text, geomtest.Text(t, got), err)
		}
	}
	if _, err := reshape.Densify(nil, load(t, "LINESTRING (0 0, 1 1)"), 1e-300); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("got %v, want the limit", err)
	}
}

func TestDensifyGivesTheSameVerticesEitherWay(t *testing.T) {
	there, _ := reshape.Densify(nil, load(t, "LINESTRING (0.1 0.7, 91.3 17.9)"), 0.7)
	back, _ := reshape.Densify(nil, load(t, "LINESTRING (91.3 17.9, 0.1 0.7)"), 0.7)
	if geom.WKB(there).NumPoints() != 134 || !bytes.Equal(geom.AppendCanonical(nil, there), geom.AppendCanonical(nil, back)) {
		t.Errorf("got %s and %s", geomtest.Text(t, there), geomtest.Text(t, back))
	}
}

func TestFillHoles(t *testing.T) {
	const (
		shell  = "(0 0, 20 0, 20 20, 0 20, 0 0)"
		lake   = "(1 1, 9 1, 1 9, 1 1)"   // 32
		pond   = "(9 9, 9 4, 4 9, 9 9)"   // 12.5, within the lake's box
		island = "((2 2, 3 2, 2 3, 2 2))" // in the lake
		islet  = "((8 8, 7 8, 8 7, 8 8))" // in the pond
		all    = "MULTIPOLYGON (" + island + ", (" + shell + ", " + lake + ", " + pond + "), " + islet + ")"
	)
	for maxArea, want := range map[float64]string{
		12.5:        all,
		32:          "MULTIPOLYGON (" + island + ", (" + shell + ", " + lake + "))",
		math.Inf(1): "MULTIPOLYGON ((" + shell + "))",
	} {
		got, err := reshape.FillHoles(geomtest.Context(t), nil, load(t, all), maxArea)
		if err != nil || geomtest.Text(t, got) != want {
			t.Errorf("under %v: got %s, %v", maxArea, geomtest.Text(t, got), err)
		}
	}
}

func subdivide(t *testing.T, g geom.WKB, maxVertices int) (pieces []geom.WKB) {
	err := work.Run(t.Context(), 2, func(w *work.Worker) error {
		return reshape.Subdivide(w, &new(geom.Shape).Load(g).Parts[0], maxVertices, func(piece geom.WKB) { pieces = append(pieces, slices.Clone(piece)) })
	})
	if err != nil {
		t.Fatal(err)
	}
	return pieces
}

func TestSubdivideCutsLinesAtVertices(t *testing.T) {
	var got []string
	for _, piece := range subdivide(t, geomtest.WKT(t, "LINESTRING M (0 0 0, 1 0 1, 2 0 2, 3 0 3, 4 0 4)"), 3) {
		got = append(got, geomtest.Text(t, piece))
	}
	if want := []string{"LINESTRING M (0 0 0, 1 0 1, 2 0 2)", "LINESTRING M (2 0 2, 3 0 3, 4 0 4)"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestSubdividedPolygonsAreSmallAndAddUp(t *testing.T) {
	r, c := rand.New(rand.NewPCG(1, 2)), geomtest.Context(t)
	for range 30 {
		var ring []float64
		for i := range 100 {
			sin, cos := math.Sincos(2 * math.Pi * float64(i) / 100)
			radius := 10 + 90*r.Float64()
			ring = append(ring, radius*cos, radius*sin, radius*cos, radius*sin)
		}
		g := geom.AppendRing(geom.AppendHeader(nil, geom.TypePolygon, geom.XYZM, 1), geom.XYZM, append(ring, ring[:4]...))
		maxVertices, area := 8+r.IntN(30), 0.0
		for _, piece := range subdivide(t, g, maxVertices) {
			area += c.Read(piece).Area()
			if text := geomtest.Text(t, piece); piece.NumPoints() > maxVertices || !c.Read(piece).IsValid() ||
				!strings.HasPrefix(text, "POLYGON ZM") || strings.Contains(text, "NaN") {
				t.Fatalf("a piece of at most %d vertices is %s", maxVertices, text)
			}
		}
		if want := c.Read(g).Area(); math.Abs(area-want) > 1e-9*want {
			t.Errorf("the pieces have area %v, want %v", area, want)
		}
	}
}
