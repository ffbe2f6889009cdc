package pmtiles_test

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gander-geo/gander/engine"
	"github.com/gander-geo/gander/internal/testkit"
)

// write turns rows of name;wkt, in longitude and latitude, into dir/out.pmtiles.
func write(t *testing.T, options engine.Options, header, rows, layers string) (*engine.Report, error) {
	t.Helper()
	testkit.NoError(t, os.WriteFile(filepath.Join(options.Dir, "in.csv"), []byte("name;wkt\n"+rows), 0o644))
	e := engine.New(engine.Builtins())
	defer e.Close()
	pipeline, err := e.Parse("p.yaml", []byte(header+`
name: test
output: out.pmtiles
pipelines:
  - {name: p, base: s, mapping: [], sources: [{id: s, uri: in.csv, geom_field: wkt, crs: 'EPSG:4326'}], layers: [`+layers+"]}"))
	testkit.NoError(t, err)
	return pipeline.Run(t.Context(), options)
}

// query has GDAL read one zoom level, and gives the values of its answer.
func query(t *testing.T, dir string, zoom int, sql string) string {
	t.Helper()
	prefix, err := exec.Command(cmp.Or(os.Getenv("PKG_CONFIG"), "pkg-config"), "--variable=prefix", "gdal").Output()
	testkit.NoError(t, err)
	command := exec.Command(filepath.Join(strings.TrimSpace(string(prefix)), "bin/ogr2ogr"), "-f", "CSV", "/vsistdout/", filepath.Join(dir, "out.pmtiles"),
		"-oo", fmt.Sprint("ZOOM_LEVEL=", zoom), "-dialect", "SQLite", "-sql", sql, "-lco", "STRING_QUOTING=IF_NEEDED")
	var problems bytes.Buffer
	command.Stderr = &problems
	out, err := command.Output()
	if err != nil || problems.Len() > 0 {
		t.Fatalf("ogr2ogr: %v\n%s", err, &problems)
	}
	_, rows, _ := strings.Cut(string(out), "\n")
	return strings.Join(strings.Fields(rows), " ")
}

func expect(t *testing.T, dir string, zoom int, sql, want string) {
	t.Helper()
	if got := query(t, dir, zoom, sql); got != want {
		t.Errorf("%s at zoom %d\n got: %s\nwant: %s", sql, zoom, got, want)
	}
}

// header gives the archive and the numbers of its header, from the offset of the root directory on.
func header(t *testing.T, dir string) (file []byte, numbers [11]uint64) {
	t.Helper()
	file, err := os.ReadFile(filepath.Join(dir, "out.pmtiles"))
	testkit.NoError(t, err)
	_, err = binary.Decode(file[8:], binary.LittleEndian, &numbers)
	testkit.NoError(t, err)
	return file, numbers
}

const leavesLength, addressedTiles, tileEntries, tileContents = 5, 8, 9, 10

func TestLayers(t *testing.T) {
	dir := t.TempDir()
	_, err := write(t, engine.Options{Dir: dir}, "", "town;POINT (10 60)\nspeck;POLYGON ((11 60, 11.0000001 60, 11 60.0000001, 11 60))\n",
		"{layer: all, max_zoom: 9}, {layer: towns, crs: 'EPSG:25833', min_zoom: 3, max_zoom: 9, filter: name = 'town', "+
			"mapping: [{to: n, const: 7}, {to: big, const: true}]}, {layer: none, filter: 'false', max_zoom: 9}")
	testkit.NoError(t, err)
	expect(t, dir, 9, `SELECT name FROM "all" ORDER BY name`, "speck town")
	expect(t, dir, 2, `SELECT name FROM "all" UNION ALL SELECT n FROM towns UNION ALL SELECT name FROM none`, "town")
	// In Web Mercator the town is at 1113195, 8399738, and a unit of this level is 19 m.
	expect(t, dir, 9, "SELECT n + 1, big, abs(ST_MinX(geometry) - 1113195) < 10, abs(ST_MinY(geometry) - 8399738) < 10 FROM towns", "8,1,1,1")
}

func TestEqualTilesAreStoredOnce(t *testing.T) {
	dir := t.TempDir()
	_, err := write(t, engine.Options{Dir: dir}, "", "land;POLYGON ((1 1, 89 1, 89 66, 1 66, 1 1))\n", "{layer: land, min_zoom: 6, max_zoom: 6}")
	testkit.NoError(t, err)
	// Of 16 by 16 tiles, there are four corners, four sides and the inside, whose rings may start anywhere.
	if _, h := header(t, dir); h[addressedTiles] != 256 || h[tileContents] > 18 || h[tileEntries] > 100 {
		t.Errorf("%d tiles in %d entries have %d contents", h[addressedTiles], h[tileEntries], h[tileContents])
	}
	expect(t, dir, 6, "SELECT count(*) FROM land", "256")
}

func TestManyRows(t *testing.T) {
	const count = 51_000
	var rows strings.Builder
	random := rand.New(rand.NewPCG(5, 6))
	for i := range count {
		fmt.Fprintf(&rows, "%d;POINT (%.4f %.4f)\n", i, 1+random.Float64()*50, 1+random.Float64()*50)
	}
	const layers = "{layer: crowd, max_zoom: 1}, {layer: spread, min_zoom: 10, max_zoom: 10}"
	dir, again := t.TempDir(), t.TempDir()
	report, err := write(t, engine.Options{Dir: dir}, "", rows.String(), layers)
	testkit.NoError(t, err)
	if !strings.Contains(report.Warnings.Error(), "thinned 1 crowded tile") {
		t.Errorf("warnings: %v", report.Warnings)
	}
	expect(t, dir, 0, "SELECT count(*) BETWEEN 24000 AND 27000 FROM crowd", "1")
	expect(t, dir, 1, "SELECT count(DISTINCT name) FROM crowd", fmt.Sprint(count))
	expect(t, dir, 10, "SELECT count(DISTINCT name) FROM spread", fmt.Sprint(count))

	_, err = write(t, engine.Options{Dir: again, Threads: 1, BatchRows: 777}, "", rows.String(), layers)
	testkit.NoError(t, err)
	first, h := header(t, dir)
	if second, _ := header(t, again); !bytes.Equal(first, second) || h[leavesLength] == 0 {
		t.Errorf("the files differ, or have %d bytes of leaf directories", h[leavesLength])
	}
}

func TestNoRows(t *testing.T) {
	dir := t.TempDir()
	_, err := write(t, engine.Options{Dir: dir}, "", "", "{layer: none}")
	testkit.NoError(t, err)
	expect(t, dir, 0, "SELECT count(*) FROM none", "0")
}

func TestRefusals(t *testing.T) {
	options := engine.Options{Dir: t.TempDir()}
	const rows = "a;POINT (1 2)\nb;\nc;POINT EMPTY\n"
	_, err := write(t, options, "", rows, "{layer: l}")
	if err == nil || !strings.Contains(err.Error(), "row 2") {
		t.Errorf("a NULL geometry gave %v", err)
	}
	_, err = write(t, options, "", rows, "{layer: l, filter: NOT ST_IsEmpty(geom)}")
	testkit.NoError(t, err)
}

func TestKeep(t *testing.T) {
	const keep = "overwrite: false"
	options := engine.Options{Dir: t.TempDir()}
	_, err := write(t, options, keep, "old;POINT (10 60)\n", "{layer: a}, {layer: b}")
	testkit.NoError(t, err)
	_, err = write(t, options, keep, "new;POINT (10 60)\nfar;POINT (-70 -30)\n", "{layer: b}, {layer: c}")
	testkit.NoError(t, err)
	expect(t, options.Dir, 0, "SELECT name FROM a UNION ALL SELECT name FROM b UNION ALL SELECT name FROM c", "old old new far new far")

	for _, layer := range []string{"{layer: b, max_zoom: 3}", "{layer: b, mapping: [{to: name, const: 1}]}"} {
		if _, err = write(t, options, keep, "x;POINT (0 0)\n", layer); err == nil || !strings.Contains(err.Error(), "cannot append") {
			t.Errorf("%s gave %v", layer, err)
		}
	}
	file, h := header(t, options.Dir)
	for _, at := range []uint64{0, h[0] + 20, h[2] + 20, h[6] + 20} { // the header, the root, the metadata and a tile
		damaged := bytes.Clone(file)
		damaged[at] ^= 0x55
		testkit.NoError(t, os.WriteFile(filepath.Join(options.Dir, "out.pmtiles"), damaged, 0o644))
		if _, err = write(t, options, keep, "x;POINT (0 0)\n", "{layer: b}"); err == nil || !strings.Contains(err.Error(), "cannot add") {
			t.Errorf("damage at byte %d gave %v", at, err)
		}
	}
}
