package postgres_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gander-geo/gander/engine"
	"github.com/gander-geo/gander/internal/testkit"
)

const toDB = "output: $DB"

func TestServer(t *testing.T) {
	s := startServer(t)
	s.sql(t, `
CREATE TABLE sites (part int, id int, name text, shape geometry(Geometry, 25833), PRIMARY KEY (id, part));
INSERT INTO sites VALUES (2, 1, 'b', 'SRID=25833;POINT(500010 6600000)'), (1, 3, 'd', 'SRID=25833;LINESTRING(500000 6600000, 500050 6600050)'),
	(1, 1, 'a', 'SRID=25833;POINT(500000 6600000)'), (1, 2, 'c', NULL), (1, 4, 'e', 'SRID=25833;POLYGON EMPTY')`)
	for name, test := range map[string]func(*testing.T, *server){
		"types": testTypes, "written types": testWrittenTypes, "order and box": testOrderAndBox, "geometry": testGeometry, "names": testNames,
		"replace": testReplace, "failure": testFailure, "append": testAppend, "same table": testSameTable, "addresses": testAddresses,
		"two databases": testTwoDatabases,
	} {
		t.Run(name, func(t *testing.T) { test(t, s) })
	}
	s.expect(t, `SELECT count(*) FROM pg_class WHERE relname LIKE 'gander\_%' AND relkind = 'r'`, "0")
}

// read gives a source's rows as CSV, without the header.
func (s *server) read(t *testing.T, source, layerKeys string) (string, *engine.Report) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "out.csv")
	report, err := s.copy(t, "output: "+path, source, "{layer: out, "+layerKeys+"}")
	testkit.NoError(t, err)
	text, err := os.ReadFile(path)
	testkit.NoError(t, err)
	_, rows, _ := strings.Cut(strings.ReplaceAll(string(text), "\r", ""), "\n")
	return strings.TrimSpace(rows), report
}

func (s *server) types(t *testing.T, table string) string {
	return s.sql(t, "SELECT string_agg(format_type(atttypid, atttypmod), ' ' ORDER BY attnum) FROM pg_attribute WHERE attnum > 0 AND attrelid = '"+table+"'::regclass")
}

// Each value is read as a known type with a known text, and comes back the same when written.
func testTypes(t *testing.T, s *server) {
	s.sql(t, "CREATE TYPE mood AS ENUM ('glad'); CREATE DOMAIN price AS numeric(6,2); CREATE DOMAIN fee AS price")
	cases := []struct{ declared, value, read, text, back string }{
		{"bool", "t", "BOOLEAN", "true", ""},
		{"int2", "-32768", "SMALLINT", "", ""},
		{"int4", "-7", "INTEGER", "", ""},
		{"int8", "9007199254740993", "BIGINT", "", ""},
		{"real", "1.5", "FLOAT", "", ""},
		{"float8", "-0.1", "DOUBLE", "", ""},
		{"numeric(12,5)", "-1234567.00120", "DECIMAL(12,5)", "", ""},
		{"numeric(38,0)", "99999999999999999999999999999999999999", "DECIMAL(38,0)", "", ""},
		{"numeric(3,3)", "0.007", "DECIMAL(3,3)", "", ""},
		{"numeric", "2.5", "DOUBLE", "", ""},
		{"numeric", "12345678901234567890.12", "DECIMAL(38,2)", "", ""},
		{"numeric", "1" + strings.Repeat("0", 40) + "1", "VARCHAR", "", ""},
		{"fee", "9.50", "DECIMAL(6,2)", "", ""},
		{"varchar(9)", "Tromsø", "VARCHAR", "", ""},
		{"char(4)", "ab", "VARCHAR", "", ""},
		{"mood", "glad", "VARCHAR", "", ""},
		{"uuid", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", "VARCHAR", "", ""},
		{"int4range", "[1,5)", "VARCHAR", "", ""},
		{"jsonb", `{"a": [1]}`, "JSON", "", ""},
		{"bytea", `\x4100`, "BLOB", `A\x00`, ""},
		{"date", "1969-12-31", "DATE", "", ""},
		{"date", "0044-03-15 BC", "DATE", "0044-03-15 (BC)", ""},
		{"date", "infinity", "DATE", "9999-12-31", "9999-12-31"},
		{"timestamp", "-infinity", "TIMESTAMP", "0001-01-01 00:00:00", "0001-01-01 00:00:00"},
		{"time", "08:30:00.25", "TIME", "", ""},
		{"timestamp", "2024-03-14 08:30:00.000001", "TIMESTAMP", "", ""},
		{"timestamptz", "2024-03-14 08:30:00+00", "TIMESTAMP WITH TIME ZONE", "", ""},
		{"interval", "1 year 2 mons 3 days 04:05:06", "INTERVAL", "1 year 2 months 3 days 04:05:06", ""},
		{"int4[]", "{1,NULL,3}", "INTEGER[]", "[1, NULL, 3]", ""},
		{"text[]", "{}", "VARCHAR[]", "[]", ""},
		{"mood[]", "{glad}", "VARCHAR[]", "[glad]", ""},
		{"numeric(4,1)[]", "{1.5}", "DECIMAL(4,1)[]", "[1.5]", ""},
		{"date[]", "{2001-02-03}", "DATE[]", "[2001-02-03]", ""},
		{"int4[][]", "{{1},{2}}", "JSON", "[[1],[2]]", "[[1],[2]]"},
	}
	var columns, values, mapping []string
	for i, c := range cases {
		columns, values = append(columns, fmt.Sprintf("c%d %s", i, c.declared)), append(values, "'"+c.value+"'")
		mapping = append(mapping, fmt.Sprintf("{to: c%d, expr: 'CAST(c%[1]d AS VARCHAR)'}", i))
	}
	s.sql(t, "CREATE TABLE kinds ("+strings.Join(columns, ",")+"); INSERT INTO kinds VALUES ("+strings.Join(values, ",")+"); INSERT INTO kinds DEFAULT VALUES")
	report, err := s.copy(t, toDB, "uri: $DB, layer: kinds", "{layer: kinds_back}, {layer: kinds_text, mapping: ["+strings.Join(mapping, ",")+"]}")
	testkit.NoError(t, err)
	row := func(table string) []string { return strings.Split(s.sql(t, "SELECT * FROM "+table+" LIMIT 1"), "|") }
	back, texts := row("kinds_back"), row("kinds_text")
	orValue := func(text, value string) string { return map[bool]string{true: value, false: text}[text == ""] }
	for i, c := range cases {
		equal(t, "type of "+c.declared, report.Pipelines[0].Layers[0].Columns[i].Type, c.read)
		equal(t, "written back from "+c.declared, back[i], orValue(c.back, c.value))
		if c.declared != "timestamptz" { // its text depends on the local zone
			equal(t, "text of "+c.declared, texts[i], orValue(c.text, c.value))
		}
	}
	s.expect(t, "SELECT count(*) FROM kinds_back t WHERE t IS NULL", "1")
	failsWith(t, report.Warnings, "2 infinite dates")

	s.sql(t, "CREATE TABLE odd (n numeric(4,1), a int[]); INSERT INTO odd VALUES ('NaN', '{{1},{2}}')")
	_, err = s.copy(t, toDB, "uri: $DB, layer: odd", "{layer: odd_back}")
	failsWith(t, err, `column "n": it holds NaN`)
	_, err = s.copy(t, toDB, "uri: $DB, layer: odd, types: {n: DOUBLE}", "{layer: odd_back}")
	failsWith(t, err, "several dimensions")
	_, err = s.copy(t, toDB, "uri: $DB, layer: odd, types: {n: DOUBLE, a: JSON}", "{layer: odd_back}")
	testkit.NoError(t, err)
	s.expect(t, "TABLE odd_back", "NaN|[[1],[2]]")
}

func testWrittenTypes(t *testing.T, s *server) {
	write := func(expressions ...string) error {
		var mapping []string
		for i, expression := range expressions {
			mapping = append(mapping, fmt.Sprintf(`{to: c%d, expr: "%s"}`, i, expression))
		}
		_, err := s.copy(t, toDB, "uri: $DB, layer: sites, geometry: false", "{layer: made, mapping: ["+strings.Join(mapping, ",")+"]}")
		return err
	}
	testkit.NoError(t, write("CAST(-5 AS TINYINT)", "CAST('18446744073709551615' AS UBIGINT)", "CAST(-10000 AS HUGEINT)", "{'a': 1}", "[[1], [2]]", "[CAST(1 AS TINYINT)]"))
	s.expect(t, "TABLE made LIMIT 1", `-5|18446744073709551615|-10000|{"a":1}|[[1],[2]]|{1}`)
	equal(t, "types", s.types(t, "made"), "smallint numeric(20,0) numeric(38,0) json json smallint[]")
	failsWith(t, write("chr(0)"), `column "c0": PostgreSQL text cannot hold the character NUL`)
}

func testOrderAndBox(t *testing.T, s *server) {
	const names = "mapping: [{to: name, from: name}]"
	rows, _ := s.read(t, "uri: $DB, layer: public.Sites, geometry: false", names)
	equal(t, "order", rows, "a\nb\nc\nd\ne")
	rows, _ = s.read(t, "uri: $DB, layer: sites, geometry: false", "mapping: [{to: one, const: 1}]")
	equal(t, "no columns", rows, "1\n1\n1\n1\n1")
	rows, report := s.read(t, "uri: $DB, layer: sites, bbox: [500010, 6599000, 500020, 6600001]", names)
	equal(t, "box", rows, "b,POINT (500010 6600000)")
	equal(t, "rows sent, which the line's box adds to", fmt.Sprint(report.Pipelines[0].Steps[0].In), "2")

	s.sql(t, "CREATE VIEW risky AS SELECT name, 1 / (id - id) AS boom FROM sites WHERE id = 3")
	rows, _ = s.read(t, "uri: $DB, layer: risky", names)
	equal(t, "a view's unused column is not computed", rows, "d")
	_, err := s.copy(t, toDB, "uri: $DB, layer: risky", "{layer: never}")
	failsWith(t, err, "division by zero")
	_, err = s.copy(t, toDB, "uri: $DB, layer: sits", "{layer: never}")
	failsWith(t, err, "sites")
}

func testGeometry(t *testing.T, s *server) {
	const described = "SELECT type, coord_dimension, srid FROM geometry_columns WHERE f_table_name = 'shaped'"
	for _, c := range []struct {
		shapes []string
		want   string
	}{
		{[]string{"POINT(1 2)", "POINT EMPTY", "POINT(3 4)"}, "POINT|2|4258"},
		{[]string{"NULL", "NULL", "MULTIPOLYGON Z (((0 0 1,1 0 2,1 1 3,0 0 1)))"}, "MULTIPOLYGON|3|4258"},
		{[]string{"LINESTRING M (0 0 5,1 1 6)"}, "LINESTRINGM|3|4258"},
		{[]string{"MULTIPOINT((1 2))", "MULTIPOINT((1 2))", "POINT(3 4)"}, "GEOMETRY|2|4258"},
		{[]string{"POINT(1 2)", "POINT(1 2)", "GEOMETRYCOLLECTION ZM (POINT ZM (1 2 3 4))"}, "GEOMETRY|2|4258"},
	} {
		s.sql(t, "DROP TABLE IF EXISTS shapes; CREATE TABLE shapes AS SELECT st_geomfromtext(nullif(w, 'NULL'), 4258) g FROM unnest(ARRAY['"+strings.Join(c.shapes, "','")+"']) w")
		_, err := s.copy(t, toDB, "uri: $DB, layer: shapes", "{layer: shaped, crs: 'EPSG:4258'}")
		testkit.NoError(t, err)
		s.expect(t, "SELECT st_astext(geom) FROM shaped", c.shapes...)
		s.expect(t, described, c.want)
		s.expect(t, "SELECT indexdef FROM pg_indexes WHERE tablename = 'shaped'", "CREATE INDEX shaped_geom_idx ON public.shaped USING gist (geom)")
	}
	s.sql(t, "INSERT INTO shapes VALUES ('SRID=4326;POINT(0 0)')")
	_, err := s.copy(t, toDB, "uri: $DB, layer: shapes", "{layer: shaped}")
	failsWith(t, err, "mixes the SRIDs 4258 and 4326")

	s.sql(t, "CREATE TABLE globe (g geography, other geometry); INSERT INTO globe VALUES ('POINT(15 0)', 'SRID=3857;POINT(1 2)'), ('POINT(20 0)', NULL)")
	_, err = s.copy(t, toDB, "uri: $DB, layer: globe, bbox: [14, -1, 16, 1]", "{layer: flat, crs: 'EPSG:32633'}, {layer: moon, crs: 'IGNF:WGS84G'}")
	testkit.NoError(t, err)
	s.expect(t, "SELECT st_asewkt(geom, 3), st_asewkt(st_geomfromwkb(other)) FROM flat", "SRID=32633;POINT(500000 0)|POINT(1 2)")

	s.sql(t, "DELETE FROM spatial_ref_sys WHERE srid = 3035")
	_, err = s.copy(t, toDB, "uri: $DB, layer: sites", "{layer: europe, crs: 'EPSG:3035'}")
	testkit.NoError(t, err)
	s.expect(t, "SELECT auth_name, auth_srid FROM spatial_ref_sys WHERE srid = find_srid('public', 'europe', 'geom')", "EPSG|3035")
}

func testNames(t *testing.T, s *server) {
	const source = "uri: $DB, layer: sites, where: id = 3"
	report, err := s.copy(t, toDB, source, `{layer: 'New "s".a; b.c', mapping: [{to: 'x"; --', from: id}, {to: xmin, from: id}]}`)
	testkit.NoError(t, err)
	s.expect(t, `SELECT "x""; --", xmin_1 FROM "New ""s"""."a; b.c"`, "3|3")
	failsWith(t, report.Warnings, `"xmin" is written as "xmin_1"`)
	rows, _ := s.read(t, `uri: $DB, layer: 'New "s".a; b.c', geometry: false`, "")
	equal(t, "read back", rows, "3,3")

	long := strings.Repeat("ø", 32)
	for layers, want := range map[string]string{
		"{layer: " + long + "}":                               "a table named",
		"{layer: x, mapping: [{to: " + long + ", from: id}]}": "a column named",
		"{layer: twice}, {layer: public.twice}":               "the same table as",
		"{layer: geometry_columns}":                           "is not a table",
	} {
		_, err = s.copy(t, toDB, source, layers)
		failsWith(t, err, want)
	}
}

func testReplace(t *testing.T, s *server) {
	s.sql(t, "CREATE TABLE nightly (old int); CREATE ROLE reader; GRANT SELECT ON nightly TO reader; COMMENT ON TABLE nightly IS 'it''s ours'")
	_, err := s.copy(t, toDB, "uri: $DB, layer: sites", "{layer: nightly}, {layer: evens, filter: id % 2 = 0}, {layer: none, filter: id < 0}")
	testkit.NoError(t, err)
	s.expect(t, "SELECT string_agg(name, '') FROM nightly UNION ALL SELECT string_agg(name, '') FROM evens UNION ALL SELECT min(name) FROM none", "abcde", "ce", "NULL")
	s.expect(t, "SELECT has_table_privilege('reader', 'nightly', 'SELECT'), obj_description('nightly'::regclass)", "t|it's ours")

	s.sql(t, "CREATE VIEW latest AS SELECT * FROM nightly")
	_, err = s.copy(t, toDB, "uri: $DB, layer: latest, where: id = 1", "{layer: nightly}")
	testkit.NoError(t, err)
	s.expect(t, "SELECT name FROM latest", "a", "b")
	_, err = s.copy(t, toDB, "uri: $DB, layer: sites", "{layer: nightly, mapping: [{to: name, from: name}]}")
	failsWith(t, err, "view latest depends on it")

	s.sql(t, "CREATE TABLE dots (id int, geom geometry(Point, 25833)); CREATE VIEW dot_count AS SELECT count(*) FROM dots")
	_, err = s.copy(t, toDB, "uri: $DB, layer: sites", "{layer: dots, mapping: [{to: id, from: id}]}")
	failsWith(t, err, "does not match column type")

	s.sql(t, "CREATE TABLE parent (id int PRIMARY KEY); CREATE TABLE child (id int REFERENCES parent ON DELETE CASCADE)")
	_, err = s.copy(t, toDB, "uri: $DB, layer: sites", "{layer: parent}")
	failsWith(t, err, "a foreign key of child")
}

// A later pipeline fails, and on the way warns: at that moment the old table must still be readable.
func testFailure(t *testing.T, s *server) {
	s.sql(t, "CREATE TABLE kept AS SELECT 7 AS old")
	var during []byte
	_, err := s.run(t, engine.Options{OnWarning: func(*engine.Diagnostic) { during, _ = s.Psql("TABLE kept").CombinedOutput() }}, toDB+`
pipelines:
  - {name: a, base: s, mapping: [], sources: [{id: s, uri: $DB, layer: sites}], layers: [{layer: kept}, {layer: fresh.table}]}
  - {name: b, base: s, sources: [{id: s, uri: $DB, layer: sites}], layer: broken, mapping: [{to: xmax, expr: "CASE WHEN id = 4 THEN chr(0) END"}]}`)
	failsWith(t, err, "NUL")
	equal(t, "during the run", string(during), "7\n")
	s.expect(t, "SELECT old, to_regnamespace('fresh'), to_regclass('broken') FROM kept", "7|NULL|NULL")
}

func testAppend(t *testing.T, s *server) {
	const keep = toDB + "\noverwrite: false"
	for _, where := range []string{"id = 1", "id = 3"} {
		_, err := s.copy(t, keep, "uri: $DB, layer: sites, where: "+where, "{layer: log}")
		testkit.NoError(t, err)
	}
	s.sql(t, "ALTER TABLE log ADD CONSTRAINT small CHECK (id < 4)")
	for layer, want := range map[string]string{
		"crs: 'EPSG:4326'":                   "SRID 25833, not 4326",
		"mapping: [{to: name, from: name}]":  "which the layer lacks",
		"mapping: [{to: name, from: id}]":    "is text, not integer",
		"mapping: [{to: other, from: name}]": `no column "other"`,
		"":                                   `violates check constraint "small"`,
	} {
		_, err := s.copy(t, keep, "uri: $DB, layer: sites", "{layer: log, "+layer+"}")
		failsWith(t, err, want)
	}
	s.expect(t, "SELECT name, geometrytype(geom) FROM log", "a|POINT", "b|POINT", "d|LINESTRING")
}

func testSameTable(t *testing.T, s *server) {
	for _, source := range []string{
		"uri: $DB, layer: public.SITES",
		fmt.Sprintf("format: postgres, layer: sites, uri: 'host=127.0.0.1 port=%s user=gis dbname=postgres password=%s'", s.Port, password),
		"layer: sites, uri: " + strings.Replace(s.URL(), "127.0.0.1", "localhost", 1),
	} {
		_, err := s.copy(t, toDB, source, "{layer: sites}")
		failsWith(t, err, "both an input and the output")
	}
	s.sql(t, "CREATE DATABASE other")
	_, err := s.copy(t, "output: "+strings.TrimSuffix(s.URL(), "postgres")+"other", "uri: $DB, layer: sites, geometry: false", "{layer: sites}")
	testkit.NoError(t, err)
	_, err = s.copy(t, "output: "+strings.TrimSuffix(s.URL(), "postgres")+"other", "uri: $DB, layer: sites", "{layer: sites}")
	failsWith(t, err, "CREATE EXTENSION postgis")

	_, err = s.run(t, engine.Options{}, toDB+`
pipelines:
  - {name: a, base: s, mapping: [], sources: [{id: s, uri: $DB, layer: sites, where: id = 3}], layer: first}
  - {name: b, base: s, mapping: [], sources: [{id: s, uri: $DB, layer: public.first}], layer: second}`)
	testkit.NoError(t, err)
	s.expect(t, "SELECT name FROM second", "d")
}

// A session is passed on from source to source only if the address is the same.
func testTwoDatabases(t *testing.T, s *server) {
	s.sql(t, "CREATE DATABASE twin")
	s.sql(t, "CREATE TABLE place AS SELECT 'here' AS name")
	twin := strings.TrimSuffix(s.URL(), "postgres") + "twin"
	_, err := s.copy(t, "output: "+twin, "uri: $DB, layer: place", "{layer: place, mapping: [{to: name, const: there}]}")
	testkit.NoError(t, err)
	_, err = s.run(t, engine.Options{}, toDB+`
pipelines:
  - {name: a, base: s, mapping: [], sources: [{id: s, uri: $DB, layer: place}], layer: near}
  - {name: b, base: s, mapping: [], sources: [{id: s, uri: `+twin+`, layer: place}], layer: far}`)
	testkit.NoError(t, err)
	s.expect(t, "SELECT near.name, far.name FROM near, far", "here|there")
}

func testAddresses(t *testing.T, s *server) {
	address := fmt.Sprintf("127.0.0.1:%s/postgres", s.Port)
	for uri, want := range map[string]string{
		"postgresql://gis:hunter2@" + address:                    "password authentication failed",
		"postgresql://gis:hunter2@" + address + "?sslmode=never": "not a PostgreSQL address",
		"postgresql://gis:hunter2%zz@" + address:                 "not a PostgreSQL address",
	} {
		for _, keys := range [][2]string{{toDB, uri}, {"output: " + uri, "$DB"}} {
			_, err := s.copy(t, keys[0], "layer: sites, uri: '"+keys[1]+"'", "{layer: never}")
			if failsWith(t, err, want); strings.Contains(fmt.Sprint(err), "hunter2") {
				t.Errorf("the password shows: %v", err)
			}
		}
	}
	t.Setenv("PGPASSWORD", password)
	t.Setenv("PGUSER", "gis")
	rows, _ := s.read(t, "layer: sites, geometry: false, where: id = 2, uri: postgres://"+address, "")
	equal(t, "with libpq's variables", rows, "1,2,c")
}
