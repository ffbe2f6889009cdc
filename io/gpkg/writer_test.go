package gpkg

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/io/format"
)

func TestWriteTypes(t *testing.T) {
	for _, tt := range []struct{ kind, value, declared, stored string }{
		{"BOOLEAN", "true", "BOOLEAN", "1"},
		{"TINYINT", "-128", "TINYINT", "-128"},
		{"UTINYINT", "255", "SMALLINT", "255"},
		{"SMALLINT", "-32768", "SMALLINT", "-32768"},
		{"USMALLINT", "65535", "MEDIUMINT", "65535"},
		{"INTEGER", "-2147483648", "MEDIUMINT", "-2147483648"},
		{"UINTEGER", "4294967295", "INTEGER", "4294967295"},
		{"UBIGINT", "9223372036854775807", "INTEGER", "9223372036854775807"},
		{"HUGEINT", "-9223372036854775808", "INTEGER", "-9223372036854775808"},
		{"FLOAT", "1.5", "FLOAT", "1.5"},
		{"DOUBLE", "0.1", "REAL", "0.1"},
		{"DECIMAL(5,2)", "1.25", "REAL", "1.25"},
		{"VARCHAR", "", "TEXT", "''"},
		{"VARCHAR", "007", "TEXT", "'007'"},
		{"BLOB", "ab", "BLOB", "X'6162'"},
		{"DATE", "1111-11-11", "DATE", "'1111-11-11'"},
		{"TIME", "08:30:00", "TEXT", "'08:30:00'"},
		{"TIMESTAMP", "1931-05-04 09:00:00.5", "DATETIME", "'1931-05-04T09:00:00.500'"},
		{"TIMESTAMP", "1931-05-04 09:00:00.000001", "DATETIME", "'1931-05-04T09:00:00.000001'"},
		{"TIMESTAMPTZ", "2024-01-01 00:30:00.25+01:00", "DATETIME", "'2023-12-31T23:30:00.250Z'"},
		{"INTEGER[]", "[1, 2]", "TEXT", "'[1,2]'"},
	} {
		t.Run(tt.kind, func(t *testing.T) {
			f := newFixture(t)
			f.must(f.write(2, layer{name: "t", columns: "v " + tt.kind, rows: []string{tt.value, "NULL"}}))
			f.want(f.query("SELECT name, type FROM pragma_table_info('t')"), "fid|INTEGER", "v|"+tt.declared)
			f.want(f.query("SELECT fid, quote(v) FROM t"), "1|"+tt.stored, "2|NULL")
			f.want(f.query("SELECT data_type, srs_id, (SELECT count(*) FROM gpkg_geometry_columns) FROM gpkg_contents"), "attributes|NULL|0")
		})
	}
}

func TestWriteRefusals(t *testing.T) {
	for want, l := range map[string]layer{
		`column "n" holds 9223372036854775808`:  {name: "t", columns: "n UBIGINT", rows: []string{"9223372036854775808"}},
		`column "n" holds -9223372036854775809`: {name: "t", columns: "n HUGEINT", rows: []string{"-9223372036854775809"}},
		"start with gpkg_":                      {name: "GPKG_contents", columns: "n INT"},
		"start with rtree_":                     {name: "rtree_t_geom", columns: "n INT"},
	} {
		f := newFixture(t)
		f.wantError(f.write(1, l), want)
	}
	f := newFixture(t)
	f.must(os.WriteFile(f.path, []byte(strings.Repeat("not a database", 100)), 0o600))
	f.wantError(f.write(1), "cannot be added to")
}

func TestWriteReportsNaN(t *testing.T) {
	f := newFixture(t)
	f.must(f.write(1, layer{name: "t", columns: "a DOUBLE|b DOUBLE", rows: []string{"1|nan", "inf|nan"}}))
	f.want(f.query("SELECT a, b FROM t"), "1.0|NULL", "inf|NULL")
	f.want(strings.Join(f.warnings, "\n"), `layer "t": a GeoPackage cannot hold NaN, so column "b" has NULL in its place`)
}

func TestWriteKeys(t *testing.T) {
	for name, tt := range map[string]struct {
		kind   string
		values [3]string
		want   []string
	}{
		"unique":   {"INT", [3]string{"9", "-2", "4"}, []string{"-2|b|1.0", "4|c|2.0", "9|a|0.0"}},
		"repeated": {"INT", [3]string{"9", "4", "9"}, []string{"1|a|9|0.0", "2|b|4|1.0", "3|c|9|2.0"}},
		"null":     {"INT", [3]string{"9", "4", "NULL"}, []string{"1|a|9|0.0", "2|b|4|1.0", "3|c|NULL|2.0"}},
		"text":     {"TEXT", [3]string{"9", "4", "5"}, []string{"1|a|9|0.0", "2|b|4|1.0", "3|c|5|2.0"}},
	} {
		for batchRows := 1; batchRows <= 3; batchRows++ {
			t.Run(fmt.Sprint(name, batchRows), func(t *testing.T) {
				f := newFixture(t)
				l := layer{name: "t", columns: "value TEXT|FID " + tt.kind + "|geom"}
				for i, value := range tt.values {
					l.rows = append(l.rows, fmt.Sprintf("%c|%s|POINT (%d 0)", 'a'+i, value, i))
				}
				other := l
				other.name = "u"
				f.must(f.write(batchRows, l, other))
				columns := "fid, value, FID_1"
				if name == "unique" {
					columns = "fid, value"
				}
				f.want(f.query("SELECT "+columns+", minx FROM t JOIN rtree_t_geom ON id = fid ORDER BY fid"), tt.want...)
				f.want(f.readLayer("u").rows, f.readLayer("t").rows)
				f.want(f.query("PRAGMA integrity_check"), "ok")
			})
		}
	}
}

func TestWriteDeclaresGeometry(t *testing.T) {
	for want, rows := range map[string][]string{
		"POINT|POINT|0|0|1.0|2.0|3.0|4.0":                   {"POINT (1 4)", "NULL", "POINT EMPTY", "POINT (3 2)"},
		"POINT|POINT|1|2|1.0|2.0|1.0|2.0":                   {"POINT Z (1 2 3)", "POINT ZM (1 2 3 4)"},
		"GEOMETRY|GEOMETRY|0|0|0.0|0.0|1.0|2.0":             {"POINT (1 2)", "MULTIPOINT (0 0)"},
		"MULTIPOLYGON|MULTIPOLYGON|0|0|NULL|NULL|NULL|NULL": {"MULTIPOLYGON EMPTY"},
		"GEOMETRY|GEOMETRY|0|0|NULL|NULL|NULL|NULL":         nil,
	} {
		f := newFixture(t)
		const name = `it's "{geom} GEOMETRY`
		f.must(f.write(1, layer{name: name, columns: "geom", rows: rows}))
		f.want(f.query(`SELECT (SELECT type FROM pragma_table_info(table_name) WHERE name = 'geom'), geometry_type_name, z, m, min_x, min_y, max_x, max_y
			FROM gpkg_contents JOIN gpkg_geometry_columns USING (table_name)`), want)
		f.want(f.query("SELECT count(*) FROM sqlite_master WHERE type = 'trigger'"), "7")
		f.want(f.readLayer(name).columns, "fid BIGINT|geom GEOMETRY")
	}
}

func TestWriteCRS(t *testing.T) {
	const custom = `GEOGCS["Pond",DATUM["Pond",SPHEROID["Pond",6000000,300]],PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433]]`
	f := newFixture(t)
	var layers []layer
	for i, system := range []string{"", "EPSG:25833", "OGC:CRS84", custom, "EPSG:4979", custom, "ESRI:54009", "EPSG:25833"} {
		layers = append(layers, layer{name: fmt.Sprint("t", i), crs: system, columns: "geom"})
	}
	f.must(f.write(1, layers...))
	f.want(f.query("SELECT group_concat(srs_id, ' ') FROM gpkg_contents"), "-1 25833 4326 100000 4979 100000 54009 25833")
	for _, l := range layers {
		if want, _ := f.parse(l); !f.catalog.Equivalent(f.readLayer(l.name).CRS, want.CRS) {
			t.Errorf("%q came back as %s", l.crs, f.readLayer(l.name).CRS)
		}
	}
}

// The counts lie around those that fill one, two and three levels of nodes.
func TestIndexFindsWhatBruteForceDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, count := range []int{1, 51, 52, 2601, 2602, 70000} {
		f := newFixture(t)
		l, box := layer{name: "t", columns: "geom"}, geom.Box{MinX: 7e6 + 200, MinY: -300, MaxX: 7e6 + 700, MaxY: -100}
		var want []string
		for i := range count {
			// Whole numbers and a half, so that rounding outwards reaches no further box.
			p := geom.Point{X: 7e6 + float64(random.IntN(1000)) + 0.5, Y: -float64(random.IntN(400)) - 0.5}
			if l.rows = append(l.rows, fmt.Sprintf("POINT (%.1f %.1f)", p.X, p.Y)); box.Covers(p.Box()) {
				want = append(want, fmt.Sprintf("%d|%s", i+1, l.rows[i]))
			}
		}
		half := l
		half.rows, l.rows = l.rows[:count/2], l.rows[count/2:]
		f.must(f.write(1000, half))
		f.must(f.write(1000, l))
		f.want(f.query("SELECT rtreecheck('rtree_t_geom'), count(*) FROM rtree_t_geom"), fmt.Sprint("ok|", count))
		got, err := f.read(named("t"), format.Selection{Box: &box})
		f.must(err)
		f.want(got.rows, want...)

		f.script("DELETE FROM rtree_t_geom WHERE id % 3 = 0; INSERT INTO rtree_t_geom VALUES (0, 1, 2, 3, 4)")
		f.want(f.query("SELECT rtreecheck('rtree_t_geom')"), "ok")
	}
}

func TestIndexRoundsOutwards(t *testing.T) {
	f := newFixture(t)
	f.must(f.write(1, layer{name: "t", columns: "geom", rows: []string{"POINT (7000000.2 -7000000.2)"}}))
	f.want(f.query("SELECT * FROM rtree_t_geom"), "1|7000000.0|7000000.5|-7000000.5|-7000000.0")
}

func TestAppend(t *testing.T) {
	f := newFixture(t)
	f.metadata = []byte(`{"name":"first"}`)
	f.must(f.write(1, layer{"t", "EPSG:25833", "fid INT|a BIGINT|b TEXT|geom", []string{"7|1|x|POINT (1 2)"}}))
	f.metadata = []byte(`{"name":"second"}`)
	f.must(f.write(1,
		layer{"T", "EPSG:25833", "B TEXT|a INT|fid INT|geom", []string{"y|2|7|LINESTRING (3 4, 5 6)"}},
		layer{name: "other", columns: "n INT", rows: []string{"5"}}))
	got := f.readLayer("t")
	f.want(got.columns, "fid BIGINT|a BIGINT|b VARCHAR|geom GEOMETRY|fid_1 INTEGER")
	f.want(got.rows, "7|1|x|POINT (1 2)|NULL", "8|2|y|LINESTRING (3 4, 5 6)|7")
	f.want(f.readLayer("other").rows, "1|5")
	f.want(f.query("SELECT geometry_type_name, min_x, max_y FROM gpkg_contents JOIN gpkg_geometry_columns USING (table_name)"), "GEOMETRY|1.0|6.0")
	f.want(f.query("SELECT * FROM rtree_t_geom ORDER BY id"), "7|1.0|1.0|2.0|2.0", "8|3.0|5.0|4.0|6.0")
	f.want(f.query("SELECT count(*) FROM sqlite_master WHERE type = 'trigger'"), "7")
	f.want(f.query("SELECT metadata, reference_scope FROM gpkg_metadata JOIN gpkg_metadata_reference ON md_file_id = id"), `{"name":"second"}|geopackage`)
}

func TestAppendMismatch(t *testing.T) {
	for want, l := range map[string]layer{
		"its CRS is EPSG:25833, not EPSG:4326":     {crs: "EPSG:4326", columns: "a INT|geom"},
		`lack its column "a"`:                      {crs: "EPSG:25833", columns: "geom"},
		`no column "b"`:                            {crs: "EPSG:25833", columns: "a INT|b INT|geom"},
		`its column "a" is MEDIUMINT, not INTEGER`: {crs: "EPSG:25833", columns: "a BIGINT|geom"},
		"the new rows have none":                   {columns: "a INT"},
	} {
		f := newFixture(t)
		f.must(f.write(1, layer{name: "t", crs: "EPSG:25833", columns: "a INT|geom"}))
		l.name = "t"
		f.wantError(f.write(1, l), want)
	}
}

func TestIndexTriggersFollowTheVersion(t *testing.T) {
	for version, want := range map[string]string{
		"10200": "delete insert update1 update2 update3 update4",
		"10400": "delete insert update2 update4 update5 update6 update7",
	} {
		f := newFixture(t)
		f.script("PRAGMA user_version = " + version)
		f.must(f.write(1, layer{name: "t", columns: "geom"}))
		f.want(f.query("SELECT group_concat(replace(name, 'rtree_t_geom_', ''), ' ' ORDER BY name) FROM sqlite_master WHERE type = 'trigger'"), want)
	}
}
