package output_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gander-geo/gander/engine"
	"github.com/gander-geo/gander/io/gdal"
)

// folder is where a test's pipelines run.
type folder struct {
	*testing.T
	dir    string
	engine *engine.Engine
}

func newFolder(t *testing.T) folder {
	registry := engine.Builtins()
	registry.Formats = append(registry.Formats, gdal.Formats()...)
	f := folder{t, t.TempDir(), engine.New(registry)}
	t.Cleanup(f.engine.Close)
	f.write("seed.csv", "x,y\n500000,2")
	return f
}

func (f folder) check(err error) {
	if f.Helper(); err != nil {
		f.Fatal(err)
	}
}

func (f folder) write(name, text string) {
	f.check(os.WriteFile(filepath.Join(f.dir, name), []byte(text), 0o600))
}

func (f folder) bytes(name string) string {
	text, err := os.ReadFile(filepath.Join(f.dir, name))
	f.check(err)
	return string(text)
}

func (f folder) pipeline(text string) *engine.Pipeline {
	p, err := f.engine.Parse("p.yaml", []byte(text))
	f.check(err)
	return p
}

// add writes one point, with columns given as name=SQL.
func (f folder) add(path, keys string, columns ...string) error {
	var mapping []string
	for _, column := range columns {
		name, sql, _ := strings.Cut(column, "=")
		mapping = append(mapping, fmt.Sprintf("{to: %s, expr: %q}", name, sql))
	}
	_, err := f.pipeline(fmt.Sprintf("sources: [{id: s, uri: seed.csv, x_field: x, y_field: y, crs: 'EPSG:32631'}]\nbase: s\nmapping: [%s]\noutput: {path: '%s', %s}",
		strings.Join(mapping, ", "), path, keys)).Run(f.Context(), engine.Options{Dir: f.dir})
	return err
}

func (f folder) expect(sourceKeys, want string) {
	f.Helper()
	tables, _, err := f.pipeline("sources: [{id: s, "+sourceKeys+"}]\nbase: s\noutput: {layer: out}").Collect(f.Context(), engine.Options{Dir: f.dir})
	f.check(err)
	var rows []string
	for row := range tables[0].Len() {
		var cells []string
		for i, column := range tables[0].Columns() {
			if cell, _ := tables[0].Text(row, i); column.Name != "fid" {
				cells = append(cells, cell)
			}
		}
		rows = append(rows, strings.Join(cells, ","))
	}
	if got := strings.Join(rows, " | "); got != want {
		f.Errorf("%s holds\n%s, want\n%s", sourceKeys, got, want)
	}
}

func (f folder) refused(err error, want string) {
	if f.Helper(); err == nil || !strings.Contains(err.Error(), want) {
		f.Errorf("got %v, want %q", err, want)
	}
}

const (
	keep  = "layer: out, overwrite: false, crs: 'EPSG:32631'"
	point = ",POINT (500000 2)"
)

func TestAppending(t *testing.T) {
	for _, suffix := range []string{"parquet", "gpkg", "csv", "geojson", "geojsonl", "shp", "fgb"} {
		t.Run(suffix, func(t *testing.T) {
			f, name := newFolder(t), "out."+suffix
			row := func(n string) []string {
				return []string{"a_rather_long_name=" + n, "t='å'", "d=DATE '1950-01-02'", "v=CAST(2 AS DOUBLE)"}
			}
			f.check(f.add(name, keep, row("7")...))
			f.check(f.add(name, keep, row("7")...))
			one := "7,å,1950-01-02,2.0" + point
			if suffix == "fgb" { // it has no type for a date alone
				one = strings.Replace(one, "-02", "-02 00:00:00", 1)
			}
			f.expect("uri: "+name, one+" | "+one)
			before := f.bytes(name)
			f.refused(f.add(name, keep, "other=1"), "other")
			f.refused(f.add(name, keep, row("7")[:3]...), "column")
			if suffix != "csv" {
				f.refused(f.add(name, keep, row("'text'")...), "a_rather_l")
				f.refused(f.add(name, strings.Replace(keep, "32631", "32632", 1), row("7")...), "32632")
			}
			if f.bytes(name) != before {
				t.Error("a refused run changed the file")
			}
		})
	}
}

func TestAppendingKeepsTheOrderOfRowsAndColumns(t *testing.T) {
	f := newFolder(t)
	old := "b,A,geom\n"
	var rows strings.Builder
	for i := range 300_000 {
		fmt.Fprintf(&rows, "%07d,x,y\n", i)
	}
	f.write("out.csv", "b,A,geom\r\n"+rows.String()) // not as gander starts it, so it is read and written
	f.check(f.add("out.csv", keep, "a=[1, 2]", "b=TIMESTAMP '2020-01-02 03:04:05'"))
	if got, want := f.bytes("out.csv"), old+rows.String()+`2020-01-02T03:04:05,"[1,2]"`+point+"\n"; got != want {
		t.Errorf("it ends %q", got[max(len(got)-99, 0):])
	}
}

func TestAppendingToCSV(t *testing.T) {
	f := newFolder(t)
	const old = "a,b,geom\n,\"\",\"x\"\n"
	f.write("out.csv", old)
	if f.check(f.add("out.csv", keep, "a=1", "b=NULL")); f.bytes("out.csv") != old+"1,"+point+"\n" {
		t.Errorf("got %q", f.bytes("out.csv"))
	}
	f.write("open.csv", "a,geom\n"+strings.Repeat("1,x\n", 99)+"1,\"x\n")
	f.refused(f.add("open.csv", keep, "a=1"), "quote")
	f.write("semicolons.csv", "a;geom\n1,5;x\n")
	f.refused(f.add("semicolons.csv", keep, "a=1"), "semicolons")
}

func TestAppendingToGeoJSON(t *testing.T) {
	f := newFolder(t)
	f.check(f.add("out.geojson", keep, "n=CAST(NULL AS INTEGER)", "t='2020-01-02'", "l=[1]", "s={'a': 1}"))
	f.check(f.add("out.geojson", keep, "n=5", "t='word'", "l=[2]", "s={'a': 2}"))
	f.expect("uri: out.geojson", `,2020-01-02,[1],{ "a": 1 }`+point+` | 5,word,[2],{ "a": 2 }`+point)
	f.write("other.geojson", `{"type":"Feature","id":77,"note":"keep me","properties":{"n":1},"geometry":null}`)
	f.refused(f.add("other.geojson", "layer: out, overwrite: false", "n=2"), "without changing what it holds")
	f.check(f.add("text.geojson", keep, "n='007'"))
	f.refused(f.add("text.geojson", keep, "n=2"), `column "n"`)
}

func TestKeepingOtherLayers(t *testing.T) {
	f := newFolder(t)
	f.check(f.add("out.gpkg", "layer: first", "n=1"))
	f.check(f.add("out.gpkg", keep, "m=2"))
	f.expect("uri: out.gpkg, layer: first", "1"+point)
	f.expect("uri: out.gpkg, layer: out", "2"+point)
	for range 2 {
		f.check(f.add("many.parquet", "overwrite: false, layers: [{layer: a}, {layer: b}]", "n=1"))
	}
	f.expect("uri: many/b.parquet", "1"+point+" | 1"+point)
}
