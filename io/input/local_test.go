package input_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/gander-geo/gander/engine"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/testkit"
	"github.com/gander-geo/gander/io/csv"
	"github.com/gander-geo/gander/io/format"
)

func TestGlobs(t *testing.T) {
	dir := files{
		"in/B.csv": "n\nB", "in/a.csv": "m,N,n\nx,a,again", "in/.hidden.csv": "n\nhidden", "in/sub/c.csv": "n\nc", "in/sub/deep/d.csv": "n\nd",
		"odd[1]/e[1].csv": "n\nliteral", "odd[1]/e1.csv": "n\npattern", "bad/1.csv": "n\n1", "bad/2.csv": "n,m\n\"open",
		"gz/1.csv.gz": gzipped("n\n1"), "gz/2.csv.gz": gzipped("n\n2"),
		"mixed/a.csv": "n\n1", "mixed/b.csv/part.csv": "n\n2",
		"json/1.json": `[{"v": 1}]`, "json/2.json": `[{"v": 2.5}]`,
	}.folder(t)
	for uri, want := range map[string]string{
		"in/*.csv":            "n=B |n=a m=x n_1=again |",
		"./in/../in/[!a].csv": "n=B |",
		"in/*/c.csv":          "n=c |",
		"in/sub/**/*.csv":     "n=c |n=d |",
		"odd[1]/e[1].csv":     "n=literal |",
		"odd[1]/e?.csv":       "n=pattern |",
		"gz/*.csv.gz":         "n=1 |n=2 |",
		"json/*.json":         "v=1.0 |v=2.5 |",
		"mixed/*.csv":         "mixed/b.csv: ",
		"in/z*.csv":           "no file matches",
		"nowhere/*.csv":       "no file matches",
		"in/[.csv":            "not a valid glob",
		"bad/*.csv":           "bad/2.csv: ",
		"ftp://h/a.csv":       "cannot be read from ftp://",
	} {
		expect(t, read(t, dir, "uri: '"+uri+"'", ""), want)
	}
}

func TestAGlobReprojectsToItsFirstFile(t *testing.T) {
	dir := files{
		"a.parquet": converted(t, "n,wkt\na,POINT (1 2)", "a.parquet", "EPSG:32631")["a.parquet"],
		"b.parquet": converted(t, "n,wkt\nb,POINT (3 0)", "b.gpkg", "EPSG:4326")["b.gpkg"],
	}.folder(t)
	const rounded = "mapping: [{to: x, expr: 'round(ST_X(geom))'}]"
	// The zone's central meridian, 3° E, lies at its false easting.
	expect(t, read(t, dir, "uri: '*.parquet', bbox: [400000, -1, 600000, 1]", rounded), "x=500000.0 geom=POINT (500000")
	expect(t, read(t, dir, "uri: '*.parquet', crs: 'EPSG:32631'", rounded), "x=1.0 geom=POINT (1 2) |x=3.0 geom=POINT (3 0) |")
}

type countedSource struct {
	format.Source
	open *int
}

func (s countedSource) Close() error {
	*s.open--
	return s.Source.Close()
}

func TestAGlobKeepsFewFilesOpen(t *testing.T) {
	many := files{}
	for i := range 200 {
		many[fmt.Sprintf("%03d.csv", i)] = "n\n1"
	}
	registry, counted, open, most := engine.Builtins(), csv.Format(), 0, 0
	counted.Open = func(w *work.Worker, r format.Request) (format.Source, error) {
		open++
		most = max(most, open)
		return countedSource{testkit.Must(csv.Format().Open(w, r)), &open}, nil
	}
	registry.Formats = []format.Format{counted}
	e := engine.New(registry)
	defer e.Close()
	tables, _, err := testkit.Must(e.Parse("p.yaml", []byte("sources: [{id: s, uri: '*.csv'}]\nbase: s\noutput: {layer: out}"))).
		Collect(t.Context(), engine.Options{Dir: many.folder(t), Threads: 2})
	if err != nil || tables[0].Len() != 200 || most > 20 || open != 0 {
		t.Errorf("%v: %d open at once, and %d at the end", err, most, open)
	}
}

func TestAGlobMayNotMatchTheOutput(t *testing.T) {
	_, err := pipeline(t, "sources: [{id: s, uri: '*.csv'}]\nbase: s\noutput: {path: ./b.csv, layer: out}").
		Run(t.Context(), engine.Options{Dir: files{"a.csv": "n\n1", "b.csv": "n\n2"}.folder(t)})
	expect(t, fmt.Sprint(err), "both an input and the output")
}

// bomb says that it holds a terabyte.
func bomb() string {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	testkit.Must(w.CreateRaw(&zip.FileHeader{Name: "a.csv", Method: zip.Deflate, UncompressedSize64: 1 << 40}))
	testkit.Must(0, w.Close())
	return packed.String()
}

func TestArchives(t *testing.T) {
	shapefile := files{"__MACOSX/d/._p.shp": "junk", "d/p.shp.xml": "<a/>", "readme.pdf": "words"}
	for name, content := range converted(t, "n,wkt\nå,POINT (1 2)", "p.shp", "EPSG:32631") {
		shapefile["d/"+name] = content
	}
	two := files{"d/a.csv": "n\n1", "d/a.csvt": "Real", `d\b.csv`: "n\nb", "g.geojson": `{"type":"Feature","properties":{"n":"g"},"geometry":null}`}.zip()
	packed := gzipped("n\n" + strings.Repeat("1\n", 999))
	dir := files{
		"shape.ZIP": shapefile.zip(), "two.zip": two, "short.zip": two[:len(two)/2], "none.zip": files{"a.pdf": "x"}.zip(),
		"old.zip": files{"\x86.csv": "n\nold"}.zip(), "up.zip": files{"../../up.csv": "n\nup"}.zip(), "bomb.zip": bomb(),
		"outer.zip": files{"two.zip": two, "c.csv.gz": gzipped("n\nc")}.zip(), "folder.zip/a.csv": "n\nplain",
		"short.csv.gz": packed[:len(packed)-9], "plain.csv.gz": "n\n1234567890",
	}.folder(t)
	for keys, want := range map[string]string{
		"uri: shape.ZIP":                           "n=å geom=POINT (1 2) |",
		"uri: shape.ZIP/d/p.shp":                   "n=å geom=POINT (1 2) |",
		"uri: shape.ZIP, delimiter: ';'":           "`delimiter` means nothing to format shp",
		"uri: two.zip":                             "set `layer` to one of: a, b, g",
		"uri: two.zip, layer: B":                   "n=b |",
		"uri: two.zip, format: geojson":            "n=g |",
		"uri: two.zip/d, layer: b":                 "n=b |",
		"uri: /vsizip/two.zip/d/a.csv":             "n=1.0 |",
		"uri: /vsizip/" + dir + "/two.zip/d/b.csv": "n=b |",
		"uri: 't*.zip/d/*.csv'":                    "n=1.0 |n=b |",
		"uri: two.zip/c.csv":                       "it holds d/a.csv, d/a.csvt, d/b.csv, g.geojson",
		"uri: gone.zip/c.csv":                      "there is no gone.zip",
		"uri: old.zip/å.csv":                       "n=old |",
		"uri: up.zip":                              "n=up |",
		"uri: outer.zip":                           "n=c |",
		"uri: outer.zip/two.zip/d/a.csv":           "inside another",
		"uri: folder.zip/a.csv":                    "n=plain |",
		"uri: short.zip":                           "not a whole zip file",
		"uri: none.zip":                            "holds no data set",
		"uri: bomb.zip":                            "the most that gander allows",
		"uri: short.csv.gz":                        "cut short",
		"uri: plain.csv.gz":                        "not a gzip file",
	} {
		expect(t, read(t, dir, keys, ""), want)
	}
	if got := len(testkit.Must(os.ReadDir(dir))); got != 11 {
		t.Errorf("%d files lie beside the inputs, want their own 11", got)
	}
}
