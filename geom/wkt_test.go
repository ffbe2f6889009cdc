package geom_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/geomtest"
)

var respelled = map[string]string{
	"point(3.5 51 12)":                                       "POINT Z (3.5 51 12)",
	" SRID=4326;PointM(1 2 3)\n":                             "POINT M (1 2 3)",
	"POINT (1 2 3 4)":                                        "POINT ZM (1 2 3 4)",
	"POINT (+.00001 1E16)":                                   "POINT (1e-05 1e+16)",
	"POINT (0.0001 1e15)":                                    "POINT (0.0001 1000000000000000)",
	"MULTIPOINT ((1 2), EMPTY, 3 4)":                         "MULTIPOINT (1 2, EMPTY, 3 4)",
	"LINESTRING (0 0, 1 1 5)":                                "LINESTRING Z (0 0 0, 1 1 5)",
	"polygon z empty":                                        "POLYGON Z EMPTY",
	"POLYGON (EMPTY)":                                        "POLYGON EMPTY",
	"MULTICURVE ((0 0, 1 1), LINESTRING EMPTY)":              "MULTILINESTRING ((0 0, 1 1), EMPTY)",
	"TIN (((0 0,1 0,1 1,0 0)))":                              "MULTIPOLYGON (((0 0, 1 0, 1 1, 0 0)))",
	"GEOMETRYCOLLECTION M (POINT (1 2 3), MULTIPOINT EMPTY)": "GEOMETRYCOLLECTION M (POINT M (1 2 3), MULTIPOINT M EMPTY)",
}

func TestWKTIsWrittenInOneSpelling(t *testing.T) {
	for text, want := range respelled {
		if got := string(geom.AppendWKT(nil, parse(t, text))); got != want {
			t.Errorf("%s = %s, want %s", text, got, want)
		}
	}
}

func TestWKTAgreesWithGEOS(t *testing.T) {
	for _, text := range geomtest.Awkward() {
		want := geomtest.WKT(t, text)
		if want.IsNull() {
			continue
		}
		if got := geomtest.Text(t, parse(t, text)); got != text {
			t.Errorf("%s was read as %s", text, got)
		}
		if strings.HasPrefix(text, "MULTIPOINT (EMPTY") {
			continue // GEOS cannot read bare points after an empty one
		}
		if got := geom.AppendWKT(nil, want); !bytes.Equal(geomtest.WKT(t, string(got)), want) {
			t.Errorf("%s was written as %s", text, got)
		}
	}
}

func TestParseWKTRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"":                           "a geometry type at character 1",
		"POINT (1)":                  "a number at character 9",
		"POINT Z (1 2)":              "a number",
		"POINT (1 x)":                "a number at character 10",
		"POINT (1 2, 3 4)":           `")" at character 11`,
		"POINT (1 2 3 4 5)":          `")"`,
		"POINT (1 2) x":              "the end",
		"POINTS (1 2)":               `"("`,
		"SRID=4326 POINT (1 2)":      `";"`,
		"MULTIPOLYGON (POINT (1 2))": "cannot hold a POINT",
		strings.Repeat("GEOMETRYCOLLECTION(", 100_000): "nested more than 64",
	} {
		if got, err := geom.ParseWKT(nil, text); err == nil || !strings.Contains(err.Error(), want) || len(got) > 0 {
			t.Errorf("%.40s: got %v, want %q", text, err, want)
		}
	}
}

func FuzzParseWKT(f *testing.F) {
	for text := range respelled {
		f.Add(text)
	}
	f.Add("CURVEPOLYGON (COMPOUNDCURVE (CIRCULARSTRING (0 0, 1 1, 2 0), (2 0, 0 0)))")
	f.Fuzz(func(t *testing.T, text string) {
		if g, err := geom.ParseWKT(nil, text); err == nil {
			checkUsable(t, g)
		}
	})
}
