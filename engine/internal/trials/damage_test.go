package trials

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/gander-geo/gander/internal/testkit"
	"github.com/gander-geo/gander/io/format"
	"github.com/gander-geo/gander/testdata/town"
)

func zipped(name, content string) string {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	testkit.Must(io.WriteString(testkit.Must(w.Create(name)), content))
	succeed(w.Close())
	return packed.String()
}

func gzipped(content string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	testkit.Must(io.WriteString(w, content))
	succeed(w.Close())
	return packed.String()
}

// writeSamples makes a folder KIND for each kind of input, which holds data.KIND.
func (s *site) writeSamples() (kinds []string) {
	foreign := testkit.Must(zip.OpenReader("../../../testdata/foreign/files.zip"))
	defer foreign.Close()
	succeed(os.CopyFS(s.Dir, foreign))
	ponds := string(testkit.Must(town.Files.ReadFile("data/ponds.geojson")))
	record := `{"n": 1, "at": {"day": "2020-01-02", "depths": [1.5, 2]}}`
	for kind, content := range map[string]string{
		"geojson.gz": gzipped(ponds), "zip": zipped("data.geojson", ponds),
		"json": "[" + record + ",\n" + record + "]", "jsonl": record + "\n" + record + "\n",
		"topojson": `{"type": "Topology", "arcs": [[[1, 2], [3, 4]]], "objects": {"data": {"type": "GeometryCollection",
			"geometries": [{"type": "LineString", "arcs": [0], "properties": {"n": 1}}]}}}`,
	} {
		s.write(kind+"/data."+kind, content)
	}
	for _, suffix := range slices.DeleteFunc(fileOutputs(), func(suffix string) bool { return suffix == ".pmtiles" }) {
		succeed(s.run(reading("uri: zip/data.zip") + fmt.Sprintf("output: {layer: data, path: %s/data%s}", suffix[1:], suffix)))
	}
	for _, entry := range testkit.Must(os.ReadDir(s.Dir)) {
		kinds = append(kinds, entry.Name())
	}
	for _, f := range everything().Formats {
		has := func(kind string) bool { return format.For([]format.Format{f}, "a."+kind) != nil }
		if f.Open != nil && !f.Service && !slices.ContainsFunc(kinds, has) {
			s.Errorf("there is no sample of format %s", f.Name)
		}
	}
	return kinds
}

// endless are the files that neither state their length nor mark their end.
var endless = []string{".csv", ".geojsonl", ".jsonl", ".gmt", ".mif", ".mid"}

// optional reports a file that readers can do without, or that they never open.
func optional(file string) bool {
	return slices.Contains([]string{".cpg", ".prj", ".xsd"}, path.Ext(file)) || strings.Contains(file, ".gdb/") && !strings.Contains(file, "9.gdbtabl")
}

func TestDamagedFiles(t *testing.T) {
	if !capped(t) {
		return
	}
	s := newSite(t, everything())
	for _, kind := range s.writeSamples() {
		keys := fmt.Sprintf("uri: %s/data.%[1]s", kind)
		if kind == "gpx" {
			keys += ", layer: routes"
		}
		if kind == "dxf" || kind == "dgn" {
			keys += ", crs: 'EPSG:4326'"
		}
		files := s.files(kind)
		whole := spell(testkit.Must(s.collect(reading(keys))))
		for _, file := range slices.Sorted(maps.Keys(files)) {
			if content := files[file]; content != "" {
				s.damage(file, content, func(what string, isCut bool) {
					rows, err := s.collect(reading(keys))
					switch {
					case err != nil && (!isClear(err) || !strings.Contains(err.Error(), "data."+kind)):
						t.Errorf("%s %s: %.2000v", file, what, err)
					case err == nil && isCut && spell(rows) != whole && !slices.Contains(endless, path.Ext(file)) && !optional(file):
						t.Errorf("%s %s of %d gives %d rows and no error", file, what, len(content), rows.Len())
					}
				})
			}
		}
	}
}

// damage cuts a file short and changes its bytes, in many ways, and then mends it.
func (s *site) damage(file, content string, try func(what string, isCut bool)) {
	random, rounds := rand.New(rand.NewPCG(1, 2)), 12
	if optional(file) {
		rounds = 2
	}
	for round := range rounds {
		length := len(content) * round / rounds
		if round%3 == 1 {
			length = max(len(content)-round, 0)
		}
		s.write(file, content[:length])
		try(fmt.Sprint("cut to ", length), true)

		changed := []byte(content)
		for range 1 + round%4 {
			// Most of what matters lies at either end.
			at := random.IntN(min(len(content), 64<<random.IntN(12)))
			if random.IntN(3) == 0 {
				at = len(content) - 1 - at
			}
			changed[at] = []byte{0, 0x7f, 0xff, byte(random.Uint32())}[random.IntN(4)]
		}
		s.write(file, string(changed))
		try(fmt.Sprint("changed in round ", round), false)
	}
	s.write(file, content)
}

func TestAnErrorInTheDataSaysWhere(t *testing.T) {
	s := newSite(t, everything())
	s.BatchRows = 2
	s.write("in.csv", "depth\n1\n2\n3\ndeep\n5\n")
	_, err := s.collect("sources: [{id: ponds, uri: in.csv}]\nbase: ponds\nsteps: [{type: filter, where: \"depth <> '1'\"}, {type: filter, where: 'CAST(depth AS INTEGER) > 0'}]")
	for _, want := range []string{`"ponds"`, "row 4", "step 2 (filter)", "deep"} {
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%v does not say %s", err, want)
		}
	}
}
