package json

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
	"github.com/gander-geo/gander/io/internal/charset"
	"github.com/gander-geo/gander/io/internal/textfile/texttest"
)

// read gives the columns and then the rows, with ~ between values and / between
// rows, having checked that tiny blocks kept on disk give the same.
func read(t *testing.T, r format.Request, features bool) (string, error) {
	t.Helper()
	var first texttest.Result
	var firstErr error
	for i, size := range []int{1 << 20, 1, 90} {
		got, err := texttest.Read(t, func(w *work.Worker, r format.Request) (format.Source, error) {
			file, err := charset.Find(r.Path, "")
			if err != nil {
				return nil, err
			}
			how := newLoading(r, features)
			how.blockSize, how.inMemory = size, int64(size)
			l, err := how.load(w, file)
			if err != nil {
				return nil, err
			}
			return l.source(nil)
		}, r, size)
		if i == 0 {
			first, firstErr = got, err
		} else if (err == nil) != (firstErr == nil) || !reflect.DeepEqual(got, first) {
			t.Fatalf("in blocks of %d: %v, %v; whole: %v, %v", size, got, err, first, firstErr)
		}
	}
	text := strings.Join(first.Columns, "~")
	for _, row := range first.Values {
		text += "/" + strings.Join(row, "~")
	}
	return text, firstErr
}

func collection(features ...string) string {
	return `{"type":"FeatureCollection","features":[` + "\n" + strings.Join(features, ",\n") + "\n]}"
}

const point = `{"type":"Feature","properties":{"a":"}\"{"},"geometry":{"type":"Point","coordinates":[1,2]}}`

func TestLayouts(t *testing.T) {
	const columns, row = `OGC_FID BIGINT~a VARCHAR~geom GEOMETRY`, `~}"{~POINT (1 2)`
	const one, two = columns + "/0" + row, columns + "/0" + row + "/1" + row
	for text, want := range map[string]string{
		collection():                           "OGC_FID BIGINT~geom GEOMETRY",
		collection(point, point):               two,
		collection(point) + collection(point):  two,
		"\ufeff" + point:                       one,
		point + "\r\n\r\n" + point + "\r\n":    two,
		"\x1e" + point + "\n\x1e" + point:      two,
		"[" + point + " , " + point + "]":      two,
		`{"type":"Point","coordinates":[1,2]}`: "OGC_FID BIGINT~geom GEOMETRY/0~POINT (1 2)",
		`{"links":[{"features":1}],"features":[` + point + `],"type":"FeatureCollection"}`:     one,
		collection(`{"type":"Feature"}`, `{"properties":[],"geometry":null,"type":"Feature"}`): "OGC_FID BIGINT~geom GEOMETRY/0~NULL/1~NULL",
	} {
		if got, err := read(t, texttest.Request(t, "t.geojson", text), true); err != nil || got != want {
			t.Errorf("%s\ngot %s, %v\nwant %s", text, got, err, want)
		}
		if !GeoJSON().Recognize([]byte(text)) && text[0] != '[' {
			t.Errorf("%s is not recognized", text)
		}
	}
}

func TestTypes(t *testing.T) {
	for _, tt := range []struct{ values, want, asRecords string }{
		{values: `null`, want: "VARCHAR/NULL"},
		{values: `true|null|false`, want: "BOOLEAN/true/NULL/false"},
		{values: `-9223372036854775808|9223372036854775807`, want: "BIGINT/-9223372036854775808/9223372036854775807"},
		{values: `1|9223372036854775808`, want: "VARCHAR/1/9223372036854775808"},
		{values: `1|2.0|1e2|NaN|-Infinity`, want: "DOUBLE/1.0/2.0/100.0/nan/-inf"},
		{values: `1.50|true|"\u00e5\""|""`, want: `VARCHAR/1.50/true/å"/`},
		{values: `"1888-02-29"`, want: "DATE/1888-02-29"},
		{values: `"2021-02-28"|"2021-02-29"`, want: "VARCHAR/2021-02-28/2021-02-29"},
		{values: `"2021-2-3"`, want: "VARCHAR/2021-2-3"},
		{values: `"2021-02-03 04:05 on site"`, want: "VARCHAR/2021-02-03 04:05 on site"},
		{values: `"07:30"|"23:59:59.25"`, want: "TIME/07:30:00/23:59:59.25"},
		{values: `"07:30:00+01:00"`, want: "VARCHAR/07:30:00+01:00"},
		{values: `"2001-01-01"|"2001-01-01T10:00"|"2001-01-01 10:00:00+02:00"`, want: "TIMESTAMP/2001-01-01 00:00:00/2001-01-01 10:00:00/2001-01-01 08:00:00"},
		{values: `[1,null]|[]|[2.5]`, want: "DOUBLE[]/[1.0, NULL]/[]/[2.5]"},
		{values: `["2001-01-01"]`, want: "VARCHAR[]/[2001-01-01]", asRecords: "DATE[]/[2001-01-01]"},
		{values: `[1,"a"]|2`, want: `VARCHAR/[ 1, "a" ]/2`, asRecords: `VARCHAR/[1,"a"]/2`},
		{values: `[[1],[2]]`, want: "VARCHAR/[ [ 1 ], [ 2 ] ]", asRecords: "BIGINT[][]/[[1], [2]]"},
		{values: `{"x":1}|null|{"y":[{"z":true}],"x":2}`, want: `VARCHAR/{ "x": 1 }/NULL/{ "y": [ { "z": true } ], "x": 2 }`,
			asRecords: "STRUCT(y STRUCT(z BOOLEAN)[], x BIGINT)/{'y': NULL, 'x': 1}/NULL/{'y': [{'z': true}], 'x': 2}"},
		{values: `{}`, want: "VARCHAR/{ }", asRecords: "VARCHAR/{}"},
		{values: `1,"v":2|3`, want: "BIGINT/2/3"},
	} {
		var features, records string
		for value := range strings.SplitSeq(tt.values, "|") {
			features, records = features+`{"properties":{"v":`+value+"}}\n", records+`{"v":`+value+"}\n"
		}
		result, err := texttest.Read(t, openGeoJSON, texttest.Request(t, "t.geojson", features), 99)
		if err != nil {
			t.Fatal(tt.values, err)
		}
		got := result.Columns[1]
		for _, row := range result.Values {
			got += "/" + row[1]
		}
		if got != "v "+tt.want {
			t.Errorf("%s: got %s, want %s", tt.values, got, tt.want)
		}
		if tt.asRecords != "" {
			tt.want = tt.asRecords
		}
		if got, err := read(t, texttest.Request(t, "t.json", records), false); err != nil || got != "v "+tt.want {
			t.Errorf("%s as records: got %s, %v; want %s", tt.values, got, err, tt.want)
		}
	}
}

func TestFirstTimeDecidesTheZone(t *testing.T) {
	r := texttest.Request(t, "t.json", `{"v":null} {"v":"1970-01-01T01:00:01+01:00"} {"v":"1970-01-01T00:00:02"}`)
	_, err := texttest.Scan(t, openRecords, r, 99, func(b *table.Batch) {
		if c := b.Columns[0]; c.Type.Kind != table.TimestampTZ || !reflect.DeepEqual(table.Values[int64](c)[1:], []int64{1e6, 2e6}) {
			t.Errorf("got %s %v", c.Type, table.Values[int64](c))
		}
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestColumnOrder(t *testing.T) {
	got, err := read(t, texttest.Request(t, "t.json", `{"b":1,"e":1} {"c":1,"d":1,"e":1,"f":1} {"g":1} {"e":1,"a":1,"b":1}`), false)
	if names, _, _ := strings.Cut(strings.ReplaceAll(got, " BIGINT", ""), "/"); err != nil || names != "a~b~c~d~e~f~g" {
		t.Errorf("got %s, %v", names, err)
	}
}

func TestObjectsWithVeryManyNamesStayJSON(t *testing.T) {
	var text strings.Builder
	for n := range mostMembers + 1 {
		fmt.Fprintf(&text, `{"v":{"%d":1}}`, n)
	}
	if got, err := read(t, texttest.Request(t, "t.json", text.String()), false); err != nil || !strings.HasPrefix(got, `v VARCHAR/{"0":1}/{"1":1}`) {
		t.Errorf("got %.50s, %v", got, err)
	}
}

func TestFeatureIDs(t *testing.T) {
	for text, want := range map[string]string{
		`{"id":7,"properties":{}} {"properties":{}}`:          "OGC_FID BIGINT~geom GEOMETRY/7~NULL/1~NULL",
		`{"id":7,"properties":{}} {"properties":{},"id":"x"}`: "OGC_FID BIGINT~id VARCHAR~geom GEOMETRY/0~7~NULL/1~x~NULL",
		`{"id":"x","properties":{"id":"x"}}`:                  "OGC_FID BIGINT~id VARCHAR~geom GEOMETRY/0~x~NULL",
		`{"id":"x","properties":{"id":5}}`:                    "OGC_FID BIGINT~id VARCHAR~id BIGINT~geom GEOMETRY/0~x~5~NULL",
		`{"properties":{"ogc_fid":5}}`:                        "OGC_FID_1 BIGINT~ogc_fid BIGINT~geom GEOMETRY/0~5~NULL",
	} {
		if got, err := read(t, texttest.Request(t, "t.geojson", text), true); err != nil || got != want {
			t.Errorf("%s\ngot %s, %v\nwant %s", text, got, err, want)
		}
	}
}

func TestCRSAndName(t *testing.T) {
	const named = `{"type":"name","properties":{"name":"urn:ogc:def:crs:EPSG::3857"}}`
	for text, want := range map[string]string{
		`{"features":[],"crs":null}`:                                                          "EPSG:4326 [t]",
		`{"features":[],"name":"wells","crs":` + named + `}`:                                  "EPSG:3857 [wells]",
		`{"features":[],"crs":{"type":"EPSG","properties":{"code":27700}}}`:                   "EPSG:27700 [t]",
		`{"type":"Feature","crs":` + named + `}`:                                              "EPSG:3857 [t]",
		`{"type":"Feature","geometry":{"type":"Point","crs":` + named + `,"coordinates":[]}}`: "EPSG:3857 [t]",
	} {
		got, err := texttest.Read(t, openGeoJSON, texttest.Request(t, "t.geojson", text), 99)
		if err != nil || fmt.Sprint(got.CRS, got.Layers) != want {
			t.Errorf("%s: got %v %v, %v; want %s", text, got.CRS, got.Layers, err, want)
		}
	}
}

func TestGeoJSONFaults(t *testing.T) {
	for text, want := range map[string]string{
		"\r\n":                         "empty",
		"<xml>":                        "line 1: expected an object",
		collection(point, point+point): "line 3: expected ',' or ']'",
		collection(point, ""):          "line 4: expected an object",
		collection(point, `{"type":"Feature}`, point):                            "line 3: expected a closing quote",
		collection(point, `{"type":"Feature"`, point):                            "line 4: expected a string",
		collection(point, `{"a":tru}`, point+point):                              "line 3: expected true",
		collection("{\"properties\":{\"a\":\"\xe5\"}}"):                          "line 2: the text is not valid UTF-8",
		collection(`{"attributes":{},"geometry":null}`):                          "line 2: expected a GeoJSON Feature",
		collection(point) + "\n]":                                                "line 4: expected '{'",
		`{"type":"Topology","objects":{}}`:                                       `found the type "Topology"`,
		`{"type":"FeatureCollection"}`:                                           `needs "features"`,
		`{"features":[],"crs":{"type":"link"}}`:                                  "names no CRS",
		`{"features":[{"type":"Feature","crs":"EPSG:3857"}],"crs":"EPSG:27700"}`: "name both",
		`{"x":` + strings.Repeat("[", 500):                                       "nested more than 100",
		collection(`{"properties":{"a":` + strings.Repeat("[", 500) + "}}"):      "nested more than 100",
	} {
		if _, err := read(t, texttest.Request(t, "t.geojson", text), true); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.200s\ngot %v, want %q", text, err, want)
		}
	}
}

func TestTextThatLooksLikeTheEndOfARow(t *testing.T) {
	run := strings.Repeat(`{"a":1},`, 14)
	for _, c := range []struct{ text, records, want string }{
		{`[` + run + `{"a":2,"b":[` + run + `{}]}]`, "", strings.Repeat("/1~NULL", 14) + "/2~["},
		{`{"x":[{"a":1},{"a":1},{"a":2}],"y":[` + run + run + `{}]}`, "x", "a BIGINT/1/1/2"},
	} {
		r := texttest.Request(t, "t.json", c.text)
		r.Records = c.records
		if got, err := read(t, r, false); err != nil || !strings.Contains(got, c.want) || strings.Count(got, "/") != strings.Count(c.want, "/") {
			t.Errorf("%s gives %s, %v", c.text, got, err)
		}
	}
	for _, joint := range []string{``, `,,`, ",\x1e", `,1,`, `],[`} {
		text := `[{"a":1},{"a":1},{"a":1},{"a":1}` + joint + run + run + `{}]`
		if got, err := read(t, texttest.Request(t, "t.json", text), false); err == nil {
			t.Errorf("%q between rows gives %s", joint, got)
		}
	}
}

func TestEveryTruncationIsAFault(t *testing.T) {
	text := collection(point, point)
	for size := 1; size < len(text); size++ {
		if _, err := read(t, texttest.Request(t, "t.geojson", text[:size]), true); err == nil || !strings.Contains(err.Error(), "cut short") {
			t.Errorf("%s: got %v", text[:size], err)
		}
	}
}

func TestRecordsPath(t *testing.T) {
	const text = `{"n":12345,"a":{"skipped":[{"rows":[]}],"b.c":{"rows":[{"v":1,"G":{"type":"Point"}}]}}}`
	for path, want := range map[string]string{
		"a.b.c.rows": `v BIGINT~G VARCHAR/1~{"type":"Point"}`,
		"a.rows":     `there is no "rows"`,
		"n":          "not an array",
	} {
		r := texttest.Request(t, "t.json", text)
		r.Records, r.GeomField = path, "g"
		if got, err := read(t, r, false); !strings.Contains(fmt.Sprint(got, err), want) {
			t.Errorf("%s: got %s, %v; want %s", path, got, err, want)
		}
	}
}

func TestACollectionNamedJSONIsGeoJSON(t *testing.T) {
	got, err := texttest.Read(t, openRecords, texttest.Request(t, "t.json", collection(point, point)), 99)
	if err != nil || len(got.Values) != 2 || got.Schema.Geometry() < 0 {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestPagesShareTypesAndNumbering(t *testing.T) {
	var paths []string
	for _, page := range []string{collection(`{"properties":{"a":1}}`), collection(), collection(`{"properties":{"a":1.5}}`)} {
		paths = append(paths, texttest.Request(t, "page", page).Path)
	}
	got, err := texttest.Read(t, func(w *work.Worker, r format.Request) (format.Source, error) {
		return OpenPages(w, r, paths)
	}, texttest.Request(t, "unused", ""), 99)
	if err != nil || fmt.Sprint(got.Values) != "[[0 1.0 NULL] [1 1.5 NULL]]" {
		t.Errorf("got %v, %v", got.Values, err)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(collection(point, `{"id":"a","properties":{"t":"2001-01-01T00:00Z","l":[1,2.5]}}`), true)
	f.Add(`[{"a":{"b":[{"c":"10:00"}]}},{"a":{"b":[],"d":1e3}}]`, false)
	f.Fuzz(func(t *testing.T, text string, features bool) {
		_, _ = read(t, texttest.Request(t, "t.json", text), features) // it compares sizes of block
	})
}

func BenchmarkReadGeoJSON(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 2))
	features := make([]string, 30_000)
	for n := range features {
		line := make([]string, 12)
		for i := range line {
			line[i] = fmt.Sprintf("[ %.10f, %.9f ]", 5e5+1e5*random.Float64(), 66e5+1e5*random.Float64())
		}
		features[n] = fmt.Sprintf(`{ "type": "Feature", "properties": { "id": %d, "name": "Long Lane", "class": "minor", "speed": 40 }, `+
			`"geometry": { "type": "LineString", "coordinates": [ %s ] } }`, n, strings.Join(line, ", "))
	}
	text := collection(features...)
	r := texttest.Request(b, "t.geojson", text)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		if _, err := texttest.Scan(b, openGeoJSON, r, 1<<20, func(*table.Batch) {}); err != nil {
			b.Fatal(err)
		}
	}
}
