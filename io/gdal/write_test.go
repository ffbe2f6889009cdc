package gdal

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/internal/testkit"
)

func TestValuesSurvive(t *testing.T) {
	columns := [][]string{
		{"OGC_FID INTEGER", "-2147483648", "7", "NULL"},
		{"big BIGINT", "999999999999999999", "-9007199254740993", "NULL"},
		{"real DOUBLE", "1e-20", "1.2345678901234568e+30", "NULL"},
		{"single FLOAT", "0.5", "-3.25", "NULL"},
		{"ok BOOLEAN", "true", "false", "NULL"},
		{"name VARCHAR", "Ærø 湖", strings.Repeat("é", 127), "NULL"},
		{"dug DATE", "1931-05-04", "0001-01-01", "NULL"},
		{"geom", "LINESTRING ZM (0 0 1 2, 1 1 3 4)", "NULL", "MULTILINESTRING ZM ((0 0 1 2, 1 1 3 4), (5 5 1 2, 6 6 3 4))"},
	}
	for name, d := range map[string]dialect{"a.SHP": newShapefileDialect(), "a.flatgeobuf": &flatGeobufDialect{}} {
		got := read(t, request(t, made(t, d, name, columns...)))
		testkit.Equal(t, got.CRS.String(), "EPSG:25833")
		testkit.Equal(t, got.Schema.Names()[:2], []string{"OGC_FID_1", "OGC_FID"})
		for i, column := range columns {
			for row, want := range column[1:] {
				// FlatGeobuf has one type for dates and times.
				testkit.Equal(t, strings.TrimSuffix(got.Values[row][i+1], " 00:00:00"), want)
			}
		}
	}
}

func TestTimestamps(t *testing.T) {
	columns := [][]string{
		{"plain TIMESTAMP", "NULL", "1899-12-31 23:59:59.123"},
		{"instant TIMESTAMPTZ", "NULL", "2024-03-01 01:00:00+02"},
		{"fine TIMESTAMP", "NULL", "2024-03-01 01:00:00.000001"},
	}
	path, warnings, err := write(t, &flatGeobufDialect{}, "a.fgb", columns...)
	testkit.Equal(t, err, nil)
	testkit.Equal(t, len(warnings), 1)
	got := read(t, request(t, path))
	testkit.Equal(t, got.Columns[1:4], []string{"plain TIMESTAMP", "instant TIMESTAMP WITH TIME ZONE", "fine VARCHAR"})
	testkit.Equal(t, got.Values[1][1], "1899-12-31 23:59:59.123")
	testkit.Equal(t, bytes.Contains(testkit.Must(os.ReadFile(path)), []byte("2024-02-29T23:00:00Z")), true)

	got = read(t, request(t, made(t, newShapefileDialect(), "a.shp", columns...)))
	testkit.Equal(t, got.Values[1][1:4], []string{"1899-12-31T23:59:59.123", "2024-02-29T23:00:00Z", "2024-03-01T01:00:00.000001"})
}

func TestShapefileRefusals(t *testing.T) {
	for words, column := range map[string][]string{
		`"a": a Shapefile cannot hold text of over 254`: {"a VARCHAR", strings.Repeat("é", 128)},
		"NUL character":      {"a VARCHAR", "x\x00y"},
		"over 18 characters": {"a BIGINT", "1000000000000000000"},
		"beyond 64 bits":     {"a UBIGINT", "18446744073709551615"},
		"only finite":        {"a DOUBLE", "inf"},
		"needs 402 digits":   {"a DOUBLE", "1e200", "1e-200"},
		"years 1 to 9999":    {"a DATE", "10000-01-01"},
		"which is BLOB":      {"a BLOB", "x"},
		"LINESTRING in one":  {"geom", "POINT (0 0)", "LINESTRING (0 0, 1 1)"},
		"XYZ coordinates":    {"geom", "POINT (0 0)", "POINT Z (0 0 1)"},
		"GEOMETRYCOLLECTION": {"geom", "GEOMETRYCOLLECTION (POINT (0 0))"},
	} {
		_, _, err := write(t, newShapefileDialect(), "a.shp", column)
		testkit.Fails(t, err, words)
	}
}

func TestShapefileNames(t *testing.T) {
	path, warnings, err := write(t, newShapefileDialect(), "a.shp",
		[]string{"population_2020 INT"}, []string{"population INT"}, []string{"population_2021 INT"}, []string{"aåååååå INT"})
	testkit.Equal(t, err, nil)
	got := read(t, request(t, path))
	testkit.Equal(t, got.Schema.Names()[1:5], []string{"populati_1", "population", "populati_2", "aåååå"})
	testkit.Equal(t, len(warnings), 3)
	testkit.Equal(t, len(got.Values), 0)
}

func TestPromotion(t *testing.T) {
	points := []string{"geom", "POINT (1 2)", "MULTIPOINT ((3 4), (5 6))", "POLYGON EMPTY"}
	got := read(t, request(t, made(t, newShapefileDialect(), "a.shp", []string{"n INT", "1", "2", "3"}, points)))
	testkit.Equal(t, got.Values, [][]string{{"0", "1", "MULTIPOINT (1 2)"}, {"1", "2", "MULTIPOINT (3 4, 5 6)"}, {"2", "3", "NULL"}})
	got = read(t, request(t, made(t, &flatGeobufDialect{}, "a.fgb", points)))
	testkit.Equal(t, got.Values, [][]string{{"0", "POINT (1 2)"}, {"1", "MULTIPOINT (3 4, 5 6)"}, {"2", "NULL"}})
}

func TestFlatGeobufOfNoRows(t *testing.T) {
	path := made(t, &flatGeobufDialect{}, "a.fgb", []string{"n INT"}, []string{"geom"})
	got := read(t, request(t, path))
	testkit.Equal(t, got.Schema.Fields[1].Name, "n")
	testkit.Equal(t, len(got.Values), 0)
	testkit.Equal(t, bytes.Contains(testkit.Must(os.ReadFile(path)), []byte(`\"by\":\"us\"`)), true)
}

// The reference is GDAL's own file of all the rows.
func TestJoinedShapefileIsWhole(t *testing.T) {
	shapes := []string{"geom", "LINESTRING ZM (3 4 1 9, 5 6 2 8)", "NULL", "NULL", "LINESTRING ZM (7 1 -4 7, 5 6 2 8, 4 4 4 6)", "LINESTRING ZM (9 9 1 9, 5 6 2 8)"}
	for _, columns := range [][][]string{{shapes}, {{"name VARCHAR", "a", "NULL", "bcd", "e", "f"}, shapes}} {
		joined, whole := made(t, newShapefileDialect(), "a.shp", columns...), made(t, &wholeDialect{dialect: newShapefileDialect(), plan: planShapefile}, "a.shp", columns...)
		for _, suffix := range []string{".shp", ".shx", ".dbf"} {
			const afterDate = 4
			testkit.Equal(t, testkit.Must(os.ReadFile(withSuffix(joined, suffix)))[afterDate:], testkit.Must(os.ReadFile(withSuffix(whole, suffix)))[afterDate:])
		}
	}
}

func TestFlatGeobufIndexFindsEveryFeature(t *testing.T) {
	for _, count := range []int{1, 16, 17, 257, 2100} {
		numbers, points := []string{"n INT"}, []string{"geom"}
		for n := range count {
			numbers, points = append(numbers, fmt.Sprint(n)), append(points, fmt.Sprintf("POINT (%d %d)", 1+n%50, 2+n/50))
		}
		r := request(t, made(t, &flatGeobufDialect{}, "a.fgb", numbers, points))
		rows := read(t, r).Values
		testkit.Equal(t, len(rows), count)
		for x := 0; x < 50; x += 10 {
			var want []string
			for _, row := range rows {
				n := testkit.Must(strconv.Atoi(row[1]))
				if testkit.Equal(t, row[2], points[n+1]); n%50/10 == x/10 {
					want = append(want, row[0])
				}
			}
			testkit.Equal(t, idsIn(t, r, geom.Box{MinX: float64(x + 1), MinY: 0, MaxX: float64(x + 10), MaxY: 100}), want)
		}
		extent := geom.AppendOrdinates(nil, 1, 2, float64(min(count, 50)), float64(2+(count-1)/50))
		header, index := splitHeader(testkit.Must(os.ReadFile(r.Path)))
		testkit.Equal(t, bytes.Contains(header, extent) && bytes.HasPrefix(index, extent), true)
	}
}
