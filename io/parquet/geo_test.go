package parquet

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/google/go-cmp/cmp"
	pq "github.com/parquet-go/parquet-go/format"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/internal/testkit"
	"github.com/gander-geo/gander/io/format"
)

func shapeRows(shapes ...[]byte) (format.Layer, *table.Batch) {
	c := table.NewColumn(table.Geometry.Type(), len(shapes))
	for _, shape := range shapes {
		c.Data = append(c.Data, shape...)
		c.EndGeometry()
	}
	return format.Layer{Schema: table.Schema{Fields: []table.Field{table.GeometryField()}}}, table.NewBatch(c.Len, c)
}

func point(x, y float64) []byte { return geom.AppendPoint(nil, geom.Point{X: x, Y: y}) }

func withGeo(t *testing.T, path, geo string) string {
	return edited(t, path, func(f *pq.FileMetaData) { f.KeyValueMetadata = []pq.KeyValue{{Key: "geo", Value: geo}} })
}

func TestWriteGeoMetadata(t *testing.T) {
	const covering = `"covering": {"bbox": {"xmin": ["bbox", "xmin"], "ymin": ["bbox", "ymin"], "xmax": ["bbox", "xmax"], "ymax": ["bbox", "ymax"]}}`
	for want, shapes := range map[string][][]byte{
		`"geometry_types": []`:        {nil},
		`"geometry_types": ["Point"]`: {geom.AppendEmpty(nil, geom.TypePoint, geom.XY)},
		`"geometry_types": ["Point", "LineString Z"], "bbox": [-1, 2, 4, 5]`: {
			point(-1, 3), nil, geom.AppendLine(nil, geom.XYZ, []float64{1, 2, 30, 4, 5, 60})},
		`"geometry_types": [], "bbox": [1, 2, 4, 5]`: {point(1, 2), geom.AppendLine(nil, geom.XYM, []float64{1, 2, 30, 4, 5, 60})},
	} {
		layer, b := shapeRows(shapes...)
		_, footer := splitFooter(testkit.Must(write(t, layer, b)))
		stored := map[string]any{}
		for _, entry := range footer.KeyValueMetadata {
			stored[entry.Key] = parseJSON(t, entry.Value)
		}
		if diff := cmp.Diff(parseJSON(t, `{"gander": {"owner": "me"}, "geo": {"version": "1.1.0", "primary_column": "geom",
			"columns": {"geom": {"encoding": "WKB", "crs": null, `+covering+`, `+want+`}}}}`), any(stored)); diff != "" {
			t.Error(diff)
		}
	}
}

func parseJSON(t *testing.T, text string) (value any) {
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func TestNoRowsKeepTheirSchemaAndCRS(t *testing.T) {
	layer, _ := shapeRows()
	layer.Schema.Fields = slices.Insert(layer.Schema.Fields, 0, table.Field{Name: "BBox", Type: table.Text.Type()})
	layer.CRS = testkit.Must(newCatalog(t).Lookup("EPSG:25833"))
	got := testkit.Must(reading{}.read(t, testkit.Must(write(t, layer))))
	fields := got.Schema.Fields
	if !slices.Equal(got.Schema.Names(), []string{"BBox", "geom", "bbox_1"}) || fields[0].Hidden || !fields[2].Hidden ||
		got.Schema.Geometry() != 1 || got.CRS.String() != "EPSG:25833" {
		t.Errorf("got %+v in %v", fields, got.CRS)
	}
}

func TestCoveringHoldsEachGeometry(t *testing.T) {
	layer, b := shapeRows(geom.AppendLine(nil, geom.XY, []float64{1<<24 + 1, -1, 1<<24 + 3, 2}), nil)
	got := spell(arrowRead(t, testkit.Must(write(t, layer, b))).Columns[1])
	if want := "{'xmin': 16777216.0, 'ymin': -1.0, 'xmax': 16777220.0, 'ymax': 2.0}|NULL"; !strings.HasSuffix(got, want) {
		t.Errorf("got %s, want %s", got, want)
	}
	random := rand.New(rand.NewPCG(5, 6))
	for range 10000 {
		x := math.Ldexp(random.NormFloat64(), random.IntN(400)-200)
		if up := roundUp(x); float64(up) < x || float64(math.Nextafter32(up, float32(math.Inf(-1)))) >= x {
			t.Fatalf("%v is rounded up to %v", x, up)
		}
	}
}

func TestBoxSkipsRowGroups(t *testing.T) {
	layer, west := shapeRows(append(slices.Repeat([][]byte{point(1, 1)}, groupRows), geom.AppendEmpty(nil, geom.TypePoint, geom.XY))...)
	_, east := shapeRows(point(100, 1), point(101, 2))
	covered := testkit.Must(write(t, layer, west, east))
	native := edited(t, covered, func(f *pq.FileMetaData) {
		f.KeyValueMetadata, f.Schema[1].LogicalType.Value = nil, &pq.GeometryType{}
		for i, box := range []pq.BoundingBox{{XMin: 1, YMin: 1, XMax: 1, YMax: 1}, {XMin: 100, YMin: 1, XMax: 101, YMax: 2}} {
			f.RowGroups[i].Columns[0].MetaData.GeospatialStatistics.BBox = box
		}
	})
	for _, path := range []string{covered, native} {
		for box, want := range map[geom.Box]int{
			{MinX: 101, MinY: 2, MaxX: 200, MaxY: 9}: 2,
			{MinX: 0, MinY: 0, MaxX: 1, MaxY: 1}:     west.Len,
			{MinX: 0, MinY: 3, MaxX: 200, MaxY: 9}:   0,
		} {
			if got := testkit.Must(reading{box: &box}.read(t, path)).whole().Len; got != want {
				t.Errorf("%v reads %d rows, want %d", box, got, want)
			}
		}
	}
}

func TestReadCRS(t *testing.T) {
	path := arrowFile(t, arrow.BinaryTypes.Binary, `[null]`)
	utm := testkit.Must(newCatalog(t).Lookup("EPSG:32633")).PROJJSON()
	stated := func(keys string) string { return withGeo(t, path, `{"columns": {"v": {"encoding": "WKB"`+keys+`}}}`) }
	native := func(crs string) string {
		return edited(t, path, func(f *pq.FileMetaData) {
			f.KeyValueMetadata, f.Schema[1].LogicalType.Value = []pq.KeyValue{{Key: "mine", Value: utm}}, &pq.GeometryType{CRS: crs}
		})
	}
	for want, paths := range map[string][]string{
		"EPSG:4326":  {stated(""), native("")},
		"":           {stated(`, "crs": null`), native("srid:0")},
		"EPSG:32633": {stated(`, "crs": ` + utm), stated(`, "crs": "EPSG:32633"`), native(utm), native("srid:32633"), native("projjson:mine")},
	} {
		for i, path := range paths {
			got, code := testkit.Must(reading{}.read(t, path)), ""
			if got.CRS != nil {
				code = got.CRS.String()
			}
			if code != want || got.Schema.Fields[0].Type.Kind != table.Geometry {
				t.Errorf("form %d of %q gives %s in %q", i, want, got.Schema.Fields[0].Type, code)
			}
		}
	}
	_, err := reading{}.read(t, native("nonsense"))
	testkit.Fails(t, err, `the CRS of column "v" cannot be read`)
}

func TestGeomFieldPicksAnotherGeometry(t *testing.T) {
	s := table.Schema{Fields: []table.Field{{Name: "a", Type: table.Blob.Type()}, {Name: "b", Type: table.Blob.Type()}}}
	path := withGeo(t, testkit.Must(write(t, format.Layer{Schema: s}, table.NullBatch(s, 1))),
		`{"primary_column": "b", "columns": {"a": {"encoding": "WKB", "crs": "EPSG:3857"}, "b": {"encoding": "WKB"}}}`)
	for field, want := range map[string]string{"": "BLOB GEOMETRY EPSG:4326", "A": "GEOMETRY BLOB EPSG:3857"} {
		var r reading
		r.GeomField = field
		read := testkit.Must(r.read(t, path))
		if got := read.Schema.Fields[0].Type.String() + " " + read.whole().Columns[1].Type.String() + " " + read.CRS.String(); got != want {
			t.Errorf("with geom_field %q, got %s, want %s", field, got, want)
		}
	}
}

func TestReadGeoArrow(t *testing.T) {
	ordinate := func(name string) arrow.Field { return arrow.Field{Name: name, Type: arrow.PrimitiveTypes.Float64} }
	xy, xyz := arrow.StructOf(ordinate("x"), ordinate("y")), arrow.StructOf(ordinate("x"), ordinate("y"), ordinate("z"))
	const ringJSON = `[{"x": 0, "y": 0}, {"x": 1, "y": 0}, {"x": 0, "y": 1}, {"x": 0, "y": 0}]`
	ring := []geom.Point{{}, {X: 1}, {Y: 1}, {}}
	multi := func(t geom.Type, member []byte) []byte {
		return append(geom.AppendHeader(nil, t, geom.XY, 1), member...)
	}
	for _, tt := range []struct {
		encoding string
		typ      arrow.DataType
		value    string
		want     []byte
	}{
		{"point", xy, `{"x": 1, "y": 2}`, point(1, 2)},
		{"linestring", arrow.ListOf(xyz), `[{"x": 1, "y": 2, "z": 3}, {"x": 4, "y": 5, "z": 6}]`, geom.AppendLine(nil, geom.XYZ, []float64{1, 2, 3, 4, 5, 6})},
		{"polygon", arrow.ListOf(arrow.ListOf(xy)), `[]`, geom.AppendPolygon(nil)},
		{"multipoint", arrow.ListOf(xy), `[{"x": 1, "y": 2}]`, multi(geom.TypeMultiPoint, point(1, 2))},
		{"multilinestring", arrow.ListOf(arrow.ListOf(xy)), `[` + ringJSON + `]`, multi(geom.TypeMultiLineString, geom.AppendLine(nil, geom.XY, geom.Ordinates(ring)))},
		{"multipolygon", arrow.ListOf(arrow.ListOf(arrow.ListOf(xy))), `[[` + ringJSON + `,` + ringJSON + `]]`, multi(geom.TypeMultiPolygon, geom.AppendPolygon(nil, ring, ring))},
	} {
		path := arrowFile(t, tt.typ, `[null, `+tt.value+`]`)
		_, want := shapeRows(nil, tt.want)
		checkSame(t, testkit.Must(reading{}.read(t, withGeo(t, path, `{"columns": {"v": {"encoding": "`+tt.encoding+`"}}}`))).whole(), want)
		_, err := reading{}.read(t, withGeo(t, path, `{"columns": {"v": {"encoding": "WKB"}}}`))
		testkit.Fails(t, err, `cannot read as the encoding "WKB"`)
	}
}
