package geom_test

import (
	"bytes"
	"encoding/hex"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/geomtest"
)

// unhex reads hex in which 1. and 2. stand for little-endian doubles, and .1
// and .2 for big-endian ones.
func unhex(t testing.TB, text string) []byte {
	t.Helper()
	raw, err := hex.DecodeString(strings.NewReplacer(" 0.", "0000000000000000", " 1.", "000000000000f03f", " 2.", "0000000000000040",
		" .1", "3ff0000000000000", " .2", "4000000000000000", " ", "").Replace(text))
	if err != nil {
		t.Fatal(err)
	}
	return raw
}

var foreignWKB = map[string]string{
	"00 00000001 .1 .2":                                              "POINT (1 2)",
	"01 01000020 e6100000 1. 2.":                                     "POINT (1 2)",
	"01 01000080 1. 2. 1.":                                           "POINT Z (1 2 1)",
	"00 60000001 000010e6 .1 .2 .2":                                  "POINT M (1 2 2)",
	"00 00000bb9 .1 .2 .2 .1":                                        "POINT ZM (1 2 2 1)",
	"01 01000000 1. 2. 0000":                                         "POINT (1 2)",
	"01 03000000 01000000 00000000":                                  "POLYGON EMPTY",
	"00 00000002 00000002 .1 .2 .2 .1":                               "LINESTRING (1 2, 2 1)",
	"01 04000000 02000000 01 d1070000 1. 2. 2. 00 80000001 .2 .1 .1": "MULTIPOINT ZM ((1 2 0 2), (2 1 1 0))",
	"01 10000000 01000000 01 11000000 01000000 04000000 0. 0. 1. 0. 1. 1. 0. 0.":             "MULTIPOLYGON (((0 0, 1 0, 1 1, 0 0)))",
	"01 09000000 02000000 01 02000000 02000000 0. 0. 1. 0. 01 02000000 02000000 1. 0. 2. 2.": "LINESTRING (0 0, 1 0, 2 2)",
}

func TestNormalizeReadsEveryFlavour(t *testing.T) {
	for text, want := range foreignWKB {
		raw := unhex(t, text)
		got, err := geom.Normalize([]byte("kept"), raw)
		if err != nil || geom.IsNormal(raw) || !bytes.Equal(got, append([]byte("kept"), geomtest.WKT(t, want)...)) {
			t.Errorf("%s = %x, %v; want %s", text, got, err, want)
		}
	}
}

func TestNormalizeRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"":                                            "ends too early",
		"02 01000000 1. 2.":                           "byte order 2",
		"01 63000000 1. 2.":                           "type 99",
		"01 01010000 1. 2.":                           "type 257",
		"01 02000000 ffffffff":                        "ends too early",
		"01 07000000 ffffffff":                        "ends too early",
		"01 01000000 1. 2. 07":                        "after its end",
		"01 05000000 01000000 01 01000000 1. 2.":      "MULTILINESTRING cannot hold a POINT",
		"01 08000000 02000000 1. 2. 2. 1.":            "3, 5, 7",
		strings.Repeat("010700000001000000", 100_000): "nested more than 64",
	} {
		if got, err := geom.Normalize(nil, unhex(t, text)); err == nil || !strings.Contains(err.Error(), want) || len(got) > 0 {
			t.Errorf("%.60s: got %v, want %q", text, err, want)
		}
	}
}

func TestNormalShapesPassAndTheirStumpsDoNot(t *testing.T) {
	for _, text := range geomtest.Awkward() {
		g := geomtest.WKT(t, text)
		if geom.IsNormal(g) == g.IsNull() {
			t.Errorf("IsNormal(%s) = %v", text, g.IsNull())
		}
		for size := range len(g) {
			if _, err := geom.Normalize(nil, g[:size]); err == nil {
				t.Errorf("the first %d bytes of %s were read", size, text)
			}
		}
	}
}

func parse(t testing.TB, text string) geom.WKB {
	t.Helper()
	g, err := geom.ParseWKT(nil, text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return g
}

// The expected vertices are those of GDAL's GetLinearGeometry.
func TestArcsAreStrokedAsGDALDoes(t *testing.T) {
	for _, tt := range []struct {
		text     string
		vertices int
		second   []float64
	}{
		{"CIRCULARSTRING (0 0, 1 1, 2 0)", 46, []float64{0.0024359497, 0.0697564737}},
		{"CIRCULARSTRING (0 0, 2 0, 0 0)", 92, []float64{0.0023827277, -0.0689911444}},
		{"CIRCULARSTRING (1 0, 0.6 0.8, 0 1)", 24, []float64{0.9976687692, 0.0682424134}},
		{"CIRCULARSTRING Z (0 0 0, 1 0.1 10, 4 0 4)", 8, []float64{0.5693627043, 0.0651848783, 0.5714285714}},
		{"CIRCULARSTRING (0 0, 1 1, 3 3)", 3, []float64{1, 1}},
		{"MULTISURFACE (CURVEPOLYGON (COMPOUNDCURVE (CIRCULARSTRING (0 0, 1 1, 2 0), (2 0, 0 0))))", 47, []float64{0.0024359497, 0.0697564737}},
	} {
		path := new(geom.Shape).Load(parse(t, tt.text)).Parts[0].Paths[0]
		if len(path.XY) != tt.vertices || !slices.EqualFunc(path.Vertices(1, 2), tt.second, func(a, b float64) bool { return math.Abs(a-b) < 1e-7 }) {
			t.Errorf("%s has %d vertices, the second %v", tt.text, len(path.XY), path.Vertices(1, 2))
		}
	}
}

func TestAppendFlat(t *testing.T) {
	g := geomtest.WKT(t, "GEOMETRYCOLLECTION ZM (POINT ZM (1 2 3 4), LINESTRING ZM (0 0 5 6, 1 1 7 8))")
	for keep, want := range map[geom.Layout]string{
		geom.XY:  "GEOMETRYCOLLECTION (POINT (1 2), LINESTRING (0 0, 1 1))",
		geom.XYZ: "GEOMETRYCOLLECTION Z (POINT Z (1 2 3), LINESTRING Z (0 0 5, 1 1 7))",
		geom.XYM: "GEOMETRYCOLLECTION M (POINT M (1 2 4), LINESTRING M (0 0 6, 1 1 8))",
	} {
		if got := geomtest.Text(t, geom.AppendFlat(nil, g, keep)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

// checkUsable runs what trusts a normal geometry, and reads its text back.
func checkUsable(t *testing.T, g geom.WKB) {
	t.Helper()
	if !geom.IsNormal(g) {
		t.Fatalf("%x is not normal", []byte(g))
	}
	if centroid := new(geom.Shape).Load(g).AppendCentroid(nil); !geom.IsNormal(centroid) {
		t.Errorf("the centroid %x is not normal", centroid)
	}
	text := string(geom.AppendWKT(nil, g))
	if again := parse(t, text); !bytes.Equal(geom.AppendCanonical(nil, again), geom.AppendCanonical(nil, g)) {
		t.Errorf("%s reads back as %s", text, geom.AppendWKT(nil, again))
	}
}

func FuzzNormalize(f *testing.F) {
	for text := range foreignWKB {
		f.Add(unhex(f, text))
	}
	f.Add(unhex(f, "01 0a000000 01000000 01 08000000 03000000 0. 0. 1. 1. 0. 0."))
	f.Fuzz(func(t *testing.T, raw []byte) {
		if g, err := geom.Normalize(nil, raw); err == nil {
			checkUsable(t, g)
		}
	})
}
