package geojson_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/geojson"
	"github.com/gander-geo/gander/geom/geomtest"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		`null`: "NULL",
		`{"type":"Point","coordinates":[1,-2.5]}`:                                             "POINT (1 -2.5)",
		`{"type":"point","coordinates":[]}`:                                                   "POINT EMPTY",
		`{"type":"Polygon","coordinates":null}`:                                               "POLYGON EMPTY",
		`{"type":"Polygon","coordinates":[[]]}`:                                               "POLYGON EMPTY",
		`{ "coordinates" : [ [0,0] , [1,1,5] ] , "bbox":[0,0,1,1], "type" : "LineString" }`:   "LINESTRING Z (0 0 0, 1 1 5)",
		`{"type":"MultiPoint","coordinates":[[1,2,3],[4,5,6,7,8]]}`:                           "MULTIPOINT ZM ((1 2 3 0), (4 5 6 7))",
		`{"type":"MultiPolygon","coordinates":[[],[[[0,0],[1,0],[1,1],[0,0]]]]}`:              "MULTIPOLYGON (EMPTY, ((0 0, 1 0, 1 1, 0 0)))",
		`{"geometries":[{"coordinates":[1,2,3],"type":"Point"}],"type":"GeometryCollection"}`: "GEOMETRYCOLLECTION Z (POINT Z (1 2 3))",
		`{"geometry":{"type":"Point","coordinates":[1,2]},"properties":{},"type":"Feature"}`:  "POINT (1 2)",
		`{"type":"Feature","geometry":null}`:                                                  "NULL",
	} {
		got, err := geojson.Parse([]byte("kept"), []byte(text))
		if err != nil || string(got[:4]) != "kept" || geomtest.Text(t, got[4:]) != geomtest.Text(t, geomtest.WKT(t, want)) {
			t.Errorf("%s gives %x, %v; want %s", text, got, err, want)
		}
	}
}

func TestParseFaults(t *testing.T) {
	for text, want := range map[string]string{
		``:                                      "cut short",
		`{"x":1,"y":2}`:                         `needs a "type"`,
		`{"type":"Circle"}`:                     "not a GeoJSON geometry type",
		`{"type":"Point"}`:                      `needs "coordinates"`,
		`{"type":"Point","coordinates":[1]}`:    "two numbers",
		`{"type":"Point","coordinates":[1,2]}x`: "expected the end",
		`{"type":"Point","coordinates":[1,1e999]}`:       "out of range",
		`{"type":"Point","coordinates":[[1,2]]}`:         "expected a number",
		`{"coordinates":[[0,0],[1,1]],"type":"Polygon"}`: "expected '['",
		`{"type":"LineString","coordinates":[[],[1,2]]}`: "two numbers",
		strings.Repeat(`{"geometries":[`, 1000):          "nested more than",
		`{"coordinates":` + strings.Repeat(`[`, 1000):    "nested more than",
	} {
		if got, err := geojson.Parse(nil, []byte(text)); got != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s gives %x, %v; want %q", text, got, err, want)
		}
	}
}

func TestAppend(t *testing.T) {
	for wkt, want := range map[string]string{
		"NULL":                        `null`,
		"POINT EMPTY":                 `{"type":"Point","coordinates":[]}`,
		"POINT ZM (1 2.5 1e-9 4)":     `{"type":"Point","coordinates":[1.0,2.5,1e-09]}`,
		"LINESTRING M (0 0 7, 1 1 8)": `{"type":"LineString","coordinates":[[0.0,0.0],[1.0,1.0]]}`,
		"GEOMETRYCOLLECTION (MULTIPOINT (EMPTY, (1 2)))": `{"type":"GeometryCollection","geometries":[{"type":"MultiPoint","coordinates":[[1.0,2.0]]}]}`,
	} {
		if got := geojson.Append(nil, geomtest.WKT(t, wkt)); string(got) != want {
			t.Errorf("%s gives %s, want %s", wkt, got, want)
		}
	}
}

func TestAppendWound(t *testing.T) {
	const right, wrong = "((0 0, 9 0, 9 9, 0 0), (5 1, 8 4, 8 1, 5 1))", "((0 0, 9 9, 9 0, 0 0), (5 1, 8 1, 8 4, 5 1))"
	got := geojson.AppendWound(nil, geomtest.WKT(t, "MULTIPOLYGON ("+wrong+", "+right+")"))
	if want := geojson.Append(nil, geomtest.WKT(t, "MULTIPOLYGON ("+right+", "+right+")")); !bytes.Equal(got, want) {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestRoundTrip(t *testing.T) {
	for seed := range 8 {
		draw := geomtest.NewGenerator(t, seed)
		draw.EmptyRate = 0
		for range 100 {
			want := draw.Any()
			if got, err := geojson.Parse(nil, geojson.Append(nil, want)); err != nil || !bytes.Equal(got, want) {
				t.Fatalf("%s comes back as %x, %v", geomtest.Text(t, want), got, err)
			}
		}
	}
}

func FuzzParseGivesNormalWKB(f *testing.F) {
	f.Add(`{"type":"MultiPolygon","coordinates":[[],[[[0,0],[1,0,2],[1,1],[0,0]]]]}`)
	f.Add(`{"geometry":{"geometries":[{"coordinates":[],"type":"Point"}],"type":"GeometryCollection"},"type":"Feature"}`)
	f.Fuzz(func(t *testing.T, text string) {
		got, err := geojson.Parse(nil, []byte(text))
		if err != nil || len(got) == 0 {
			return
		}
		if normal, err := geom.Normalize(nil, got); err != nil || !bytes.Equal(normal, got) {
			t.Fatalf("%s gives %x, which normalizes to %x, %v", text, got, normal, err)
		}
	})
}
