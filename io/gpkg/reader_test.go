package gpkg

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
)

func listed(names ...string) (sql string) {
	for _, name := range names {
		sql += fmt.Sprintf("; INSERT INTO gpkg_contents (table_name, data_type) VALUES ('%s', 'attributes');", name)
	}
	return sql
}

func (f *fixture) oneColumn(declared, values string) {
	f.script("CREATE TABLE t (v " + declared + ", id INTEGER PRIMARY KEY); INSERT INTO t (v) VALUES " + values + listed("t"))
}

func TestReadTypes(t *testing.T) {
	for _, tt := range []struct{ declared, values, kind, want string }{
		{"BOOLEAN", "(1), ('false')", "BOOLEAN", "true false"},
		{"MEDIUMINT", "('12'), ('')", "INTEGER", "12 NULL"},
		{"FLOAT", "(1.5), (2)", "FLOAT", "1.5 2.0"},
		{"FLOAT", "(1.5), (1234567.891)", "DOUBLE", "1.5 1234567.891"},
		{"text(5)", "(12), (x'c3a5')", "VARCHAR", "12 å"},
		{"DATE", "('0001-01-01'), ('2020-05-01T00:00:00.000+02:00')", "DATE", "0001-01-01 2020-05-01"},
		{"DATE", "('-0044-03-15'), ('12345-06-07')", "DATE", "-0044-03-15 12345-06-07"},
		{"DATETIME", "('1931-05-04T09:00:00'), ('2020-01-01T09:00:00-05:00')", "TIMESTAMP", "1931-05-04T09:00:00 2020-01-01T14:00:00"},
		{"DATETIME", "(''), ('1969-12-31T23:59Z'), ('2020-01-01 09:00:00')", "TIMESTAMP WITH TIME ZONE", "NULL 1969-12-31T23:59:00Z 2020-01-01T09:00:00Z"},
		{"", "(1), (NULL)", "BIGINT", "1 NULL"},
		{"NUMERIC", "(1), (2.5)", "DOUBLE", "1.0 2.5"},
		{"", "(9007199254740993), (2.5)", "VARCHAR", "9007199254740993 2.5"},
	} {
		f := newFixture(t)
		f.oneColumn(tt.declared, tt.values)
		got := f.readLayer("")
		f.want(got.columns, "id BIGINT|v "+tt.kind)
		var want []string
		for i, value := range strings.Fields(tt.want) {
			want = append(want, fmt.Sprintf("%d|%s", i+1, value))
		}
		f.want(got.rows, want...)
	}
}

func TestReadMisfits(t *testing.T) {
	for _, tt := range []struct{ declared, value, asItIs string }{
		{"INTEGER", "'n/a'", "n/a"},
		{"INTEGER", "1.5", "1.5"},
		{"MEDIUMINT", "5000000000", "5000000000"},
		{"BOOLEAN", "2", "2"},
		{"DATE", "'2020-01-01T09:00:00'", "2020-01-01T09:00:00"},
		{"DATETIME", "'soon'", "soon"},
		{"TEXT", "CAST(x'e5' AS TEXT)", `\xE5`},
	} {
		f := newFixture(t)
		f.oneColumn(tt.declared, "(NULL), ("+tt.value+")")
		_, err := f.read(format.Request{}, format.Selection{})
		f.wantError(err, "at id 2 it holds")

		got, err := f.read(format.Request{}, format.Selection{Columns: []bool{true, false}})
		f.must(err)
		f.want(got.rows, "1", "2")

		got, err = f.read(format.Request{Retyped: []string{"V"}}, format.Selection{})
		f.must(err)
		f.want(got.rows, "1|NULL", "2|"+tt.asItIs)
	}
}

func TestReadLayers(t *testing.T) {
	f := newFixture(t)
	f.script(`CREATE TABLE a (fid INTEGER PRIMARY KEY, n INT); INSERT INTO a VALUES (5, 10), (6, 20);
		CREATE TABLE layer_styles (id INTEGER PRIMARY KEY); INSERT INTO layer_styles VALUES (3)` + listed("a", "layer_styles", "dropped"))
	f.want(f.readLayer("").rows, "5|10", "6|20")
	f.want(f.readLayer("layer_styles").rows, "3")

	f.script(`CREATE VIEW v AS SELECT fid, n / 4.0 AS part FROM a ORDER BY n DESC;
		CREATE TABLE keyless (name TEXT PRIMARY KEY); INSERT INTO keyless VALUES ('z'), ('y')` + listed("v", "keyless"))
	_, err := f.read(format.Request{}, format.Selection{})
	f.wantError(err, "several layers")
	_, err = f.read(named("b"), format.Selection{})
	f.wantError(err, `no layer "b"`)
	view, keyless := f.readLayer("V"), f.readLayer("keyless")
	f.want(strings.Join(view.Layers, " "), "a v keyless")
	f.want(view.rows, "6|5.0", "5|2.5")
	f.want(keyless.columns, "OGC_FID BIGINT|name VARCHAR")
	f.want(keyless.rows, "0|z", "1|y")
}

func TestReadChunksOfSparseKeys(t *testing.T) {
	f := newFixture(t)
	f.script(`CREATE TABLE t (fid INTEGER PRIMARY KEY);
		WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 500) INSERT INTO t SELECT iif(i < 250, i, i * 1000000) FROM n;
		INSERT INTO t VALUES (-9223372036854775808), (9223372036854775807)` + listed("t"))
	got, err := f.read(format.Request{}, format.Selection{Limits: table.Limits{Rows: 50, Bytes: 1 << 20}})
	f.must(err)
	f.want(got.rows, f.query("SELECT fid FROM t"))
	if got.Rows != 502 || len(got.chunks) > 12 || slices.Max(got.chunks) > 50 {
		t.Errorf("%d rows expected, in chunks of %v", got.Rows, got.chunks)
	}
}

func TestReadChunksOfLargeRows(t *testing.T) {
	f := newFixture(t)
	f.oneColumn("TEXT", strings.Repeat("(printf('%.*c', 10000, 'x')), ", 99)+"('last')")
	got, err := f.read(format.Request{}, format.Selection{Limits: table.Limits{Rows: 1000, Bytes: 50000}})
	f.must(err)
	f.want(got.rows, f.query("SELECT id, v FROM t"))
	if slices.Max(got.chunks) > 5 {
		t.Errorf("chunks of %v rows", got.chunks)
	}
}

func (f *fixture) folder() map[string]string {
	paths, err := filepath.Glob(filepath.Join(filepath.Dir(f.path), "*"))
	f.must(err)
	files := map[string]string{}
	for _, path := range paths {
		content, err := os.ReadFile(path)
		f.must(err)
		files[strings.TrimPrefix(path, f.path)] = string(content)
	}
	return files
}

func TestReadWithLogChangesNothing(t *testing.T) {
	live := newFixture(t)
	live.oneColumn("INT", "(10)")
	db := live.connect()
	live.must(db.Script("PRAGMA journal_mode = WAL; INSERT INTO t (v) VALUES (20); BEGIN; INSERT INTO t (v) VALUES (30)"))
	live.want(live.readLayer("t").rows, "1|10", "2|20")
	files := live.folder()
	live.must(db.Close())

	for want, suffixes := range map[string][][]string{"1|10": {{""}}, "1|10\n2|20": {{"", "-wal"}, {"", "-wal", "-shm"}}} {
		for _, copied := range suffixes {
			f := newFixture(t)
			for _, suffix := range copied {
				f.must(os.WriteFile(f.path+suffix, []byte(files[suffix]), 0o600))
			}
			before := f.folder()
			f.want(f.readLayer("t").rows, want)
			if !maps.Equal(before, f.folder()) {
				t.Errorf("reading %q changed the folder", copied)
			}
		}
	}
}

func TestReadDamagedFiles(t *testing.T) {
	f := newFixture(t)
	f.oneColumn("TEXT", strings.Repeat("(printf('%.*c', 1000, 'x')), ", 99)+"('last')")
	whole := f.folder()[""]
	const page = 16384
	for content, want := range map[string]string{
		whole[:len(whole)-1]: "damaged or cut short",
		whole[:len(whole)/2]: "damaged or cut short",
		whole[:len(whole)-3*page] + strings.Repeat("\xff", page) + whole[len(whole)-2*page:]: "damaged or cut short",
		whole[:50]:                   "not a GeoPackage",
		strings.Repeat("a,b\n", 100): "not a GeoPackage",
	} {
		f.must(os.WriteFile(f.path, []byte(content), 0o600))
		_, err := f.read(format.Request{}, format.Selection{})
		f.wantError(err, want)
	}
}

func TestReadBadGeometry(t *testing.T) {
	f := newFixture(t)
	f.script(`CREATE TABLE t (fid INTEGER PRIMARY KEY, shape POINT); INSERT INTO t VALUES (4, x'` + pointHex + `')` + listed("t") +
		"INSERT INTO gpkg_geometry_columns VALUES ('t', 'SHAPE', 'POINT', 0, 0, 0)")
	got, err := f.read(format.Request{}, format.Selection{})
	f.wantError(err, "the geometry at fid 4 cannot be read")
	if got.CRS != nil {
		t.Errorf("the undefined system was read as %s", got.CRS)
	}
}
