package geom_test

import (
	"bytes"
	"math"
	"slices"
	"testing"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/geomtest"
	"github.com/gander-geo/gander/geom/geos"
)

func TestMeasuresAreGEOSs(t *testing.T) {
	c := geos.NewContext()
	defer c.Close()
	var s geom.Shape
	for _, text := range append(geomtest.Awkward(),
		"POLYGON ((0 0, 0 9, 9 9, 9 0, 0 0), (1 1, 1 4, 3 4, 1 1), (5 5, 8 5, 8 8, 5 5))",
		"MULTIPOLYGON (((0 0, 4 0, 9 0, 0 0)), ((0 5, 0 6, 0 7, 0 5)))",
		"MULTILINESTRING ((1 1, 1 1), (5 3, 5 3))",
		"POLYGON ((500000.001 7000000.001, 500000.004 7000000.001, 500000.001 7000000.007, 500000.001 7000000.001))",
	) {
		g := geomtest.WKT(t, text)
		s.Load(g)
		want, wanted := geom.WKB(c.Read(g).Centroid().AppendWKB(nil)).AsPoint()
		if got, ok := s.Centroid(); ok != wanted || ok && got.Distance(want) > 1e-8 {
			t.Errorf("the centroid of %s is %v, want %v", text, got, want)
		}
		if got, want := s.Area(), c.Read(g).Area(); math.Abs(got-want) > 1e-12*want {
			t.Errorf("the area of %s is %v, want %v", text, got, want)
		}
		if got, want := s.Length()+s.Perimeter(), c.Read(g).Length(); math.Abs(got-want) > 1e-12*want {
			t.Errorf("the length of %s is %v, want %v", text, got, want)
		}
	}
}

func TestRingAreaIsPositiveAnticlockwise(t *testing.T) {
	ring := []geom.Point{{0, 0}, {4, 0}, {0, 3}, {0, 0}}
	forwards := geom.RingArea(ring)
	if slices.Reverse(ring); forwards != 6 || geom.RingArea(ring) != -6 {
		t.Errorf("got %v and %v", forwards, geom.RingArea(ring))
	}
}

func TestCentroidAveragesZAndM(t *testing.T) {
	for text, want := range map[string]string{
		"MULTIPOINT M ((0 0 2), (2 4 6))":           "POINT M (1 2 4)",
		"LINESTRING ZM (0 0 0 8, 2 0 4 8, 8 0 4 0)": "POINT ZM (4 0 3.5 5)",
		"POLYGON Z ((0 0 3, 6 0 3, 0 6 12, 0 0 3))": "POINT Z (2 2 6)",
		"MULTILINESTRING Z EMPTY":                   "POINT Z EMPTY",
	} {
		if got := geomtest.Text(t, new(geom.Shape).Load(parse(t, text)).AppendCentroid(nil)); got != want {
			t.Errorf("the centroid of %s is %s, want %s", text, got, want)
		}
	}
}

func TestCanonicalForms(t *testing.T) {
	const shell = "(0 0, 9 0, 9 9, 0 0)"
	groups := [][]string{ // the same within a group, and different between them
		{"POINT (0 0)", "POINT (-0 0)"},
		{"MULTIPOINT (0 0)"},
		{"POINT Z (0 0 1)"}, {"POINT Z (0 0 2)"}, {"POINT M (0 0 1)"},
		{"LINESTRING (0 0, 2 2)", "LINESTRING (2 2, 0 0)"},
		{"LINESTRING (0 0, 1 1, 2 2)"},
		{"LINESTRING (0 0, 2 0, 1 1, 0 0, 0 3, 0 0)", "LINESTRING (0 0, 0 3, 0 0, 2 0, 1 1, 0 0)", "LINESTRING (1 1, 2 0, 0 0, 0 3, 0 0, 1 1)"},
		{"POLYGON (" + shell + ")", "POLYGON ((9 9, 9 0, 0 0, 9 9))"},
		{"POLYGON Z ((0 0 1, 9 0 2, 9 9 3, 0 0 1))", "POLYGON Z ((9 0 2, 0 0 1, 9 9 3, 9 0 2))"},
		{"POLYGON (" + shell + ", (3 1, 4 1, 4 2, 3 1), (6 1, 7 1, 7 2, 6 1))", "POLYGON (" + shell + ", (7 1, 6 1, 7 2, 7 1), (3 1, 4 1, 4 2, 3 1))"},
		{"GEOMETRYCOLLECTION (POINT (1 1), MULTIPOINT (2 2, 3 3))", "GEOMETRYCOLLECTION (MULTIPOINT (3 3, 2 2), POINT (1 1))"},
	}
	for i, group := range groups {
		for j, others := range groups {
			for _, text := range group {
				if same := bytes.Equal(geom.AppendCanonical(nil, parse(t, text)), geom.AppendCanonical(nil, parse(t, others[0]))); same != (i == j) {
					t.Errorf("%s the same as %s: %v", text, others[0], same)
				}
			}
		}
	}
}

func TestRestoreLayout(t *testing.T) {
	original := parse(t, "LINESTRING ZM (0 0 0 10, 8 0 8 50, 8 8 0 0)")
	for derived, want := range map[string]string{
		"LINESTRING (2 1, 8 0)": "LINESTRING ZM (2 1 2 20, 8 0 8 50)",
		"POINT Z (4 0 7)":       "POINT ZM (4 0 7 30)",
		"POLYGON ZM ((0 0 1 2, 8 0 nan 3, 8 8 4 5, 0 0 1 nan))": "POLYGON ZM ((0 0 1 2, 8 0 8 3, 8 8 4 5, 0 0 1 2))",
	} {
		got := geom.RestoreLayout(append([]byte{9}, parse(t, derived)...), 1, original)
		if text := string(geom.AppendWKT(nil, got[1:])); text != want {
			t.Errorf("%s became %s, want %s", derived, text, want)
		}
	}
}
