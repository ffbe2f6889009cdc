package json

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/gander-geo/gander/geom/crs"
	"github.com/gander-geo/gander/geom/geomtest"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
	"github.com/gander-geo/gander/io/internal/textfile/texttest"
)

// twoRows has a row of ordinary values, and then one with the given ones.
func twoRows(t *testing.T, code string, number float64, wkt string) (format.Layer, *table.Batch) {
	t.Helper()
	catalog := crs.NewCatalog()
	t.Cleanup(catalog.Close)
	system, err := catalog.Lookup(code)
	if err != nil {
		t.Fatal(err)
	}
	numbers := table.FromValues(table.Float64.Type(), []float64{1, number}, nil)
	times := table.FromValues(table.TimestampTZ.Type(), []int64{0, 0}, table.Mask{0b10})
	shapes := table.NewColumn(table.Geometry.Type(), 2)
	for _, text := range []string{"POLYGON ((0 0, 1 1, 1 0, 0 0))", wkt} {
		shapes.Data = append(shapes.Data, geomtest.WKT(t, text)...)
		shapes.EndGeometry()
	}
	fields := []table.Field{{Name: `"n"`, Type: numbers.Type}, {Name: "at", Type: times.Type}, table.GeometryField()}
	return format.Layer{Name: "l", Schema: table.Schema{Fields: fields}, CRS: system}, table.NewBatch(2, numbers, times, shapes)
}

func TestWrite(t *testing.T) {
	const (
		start  = `{"type":"Feature",`
		first  = `"properties":{"\"n\"":1.0,"at":"1970-01-01T00:00:00Z"},"geometry":{"type":"Polygon","coordinates":[[[0.0,0.0],[1.0,0.0],[1.0,1.0],[0.0,0.0]]]}}`
		second = `"properties":{"\"n\"":0.5,"at":null},"geometry":null}`
		member = `"crs":{"type":"name","properties":{"name":"urn:ogc:def:crs:EPSG::3857"}},`
		rows   = `"features":[` + "\n" + start + first + ",\n" + start + second + "\n]}\n"
	)
	for _, tt := range []struct{ name, code, want string }{
		{"t.geojson", "EPSG:4326", `{"type":"FeatureCollection","name":"l",` + rows},
		{"t.geojson", "EPSG:3857", `{"type":"FeatureCollection","name":"l",` + member + rows},
		{"t.geojsonl", "EPSG:3857", start + member + first + "\n" + start + member + second + "\n"},
	} {
		layer, b := twoRows(t, tt.code, 0.5, "NULL")
		for _, batches := range [][]*table.Batch{{b}, {b.Slice(0, 1), b.Slice(1, 2)}} {
			if got, err := texttest.Write(t, GeoJSON(), tt.name, layer, batches...); err != nil || got != tt.want {
				t.Errorf("got %s, %v\nwant %s", got, err, tt.want)
			}
		}
	}
}

func TestWhatGeoJSONCannotHold(t *testing.T) {
	for _, tt := range []struct {
		number    float64
		wkt, want string
	}{
		{math.Inf(1), "NULL", `column "\"n\"" holds NaN or an infinity`},
		{0, "POINT M (1 2 3)", "M values"},
		{0, "LINESTRING (0 0, inf 1)", "not a finite number"},
	} {
		layer, b := twoRows(t, crs.LonLat, tt.number, tt.wkt)
		_, err := texttest.Write(t, GeoJSON(), "t.geojson", layer, b)
		if fault, ok := errors.AsType[*diag.RowError](err); !ok || fault.Row != 1 || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("got %v, want %q in row 1", err, tt.want)
		}
	}
}
