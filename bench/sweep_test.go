package main

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gander-geo/gander/engine"
	gdalformats "github.com/gander-geo/gander/io/gdal"
)

func TestSweepHasEveryStepAndFormat(t *testing.T) {
	// These wait for a server, whose answers the GeoJSON and GML readers decode.
	// The format "gdal" is the reader of "shp" and "gml" under other suffixes.
	untimed := []string{"http_lookup", "oapif", "arcgis_rest", "gdal"}
	cases := sweepCases()
	need := func(name, text string) {
		if !slices.Contains(untimed, name) && !slices.ContainsFunc(cases, func(c sweepCase) bool {
			return c.name == text || strings.Contains(c.steps, text+",") || strings.Contains(c.steps, text+"}")
		}) {
			t.Errorf("the sweep has no case with %q", text)
		}
	}
	registry := engine.Builtins()
	for _, s := range registry.Steps {
		need(s.Name, "type: "+s.Name)
	}
	for _, f := range append(registry.Formats, gdalformats.Formats()...) {
		if f.Open != nil && f.Name != "parquet" { // every other case reads it
			need(f.Name, "format.read_"+f.Name)
		}
		if f.Create != nil {
			need(f.Name, "format.write_"+f.Name)
		}
	}
}

func TestSweepListsTheWorstFirst(t *testing.T) {
	got := sweepTable([]finding{
		{name: "cheap", small: cost{cpu: 0.1}, large: cost{cpu: 1, cores: 2, units: 1e8}},
		{name: "costly", small: cost{cpu: 0.02}, large: cost{cpu: 0.5, cores: 1, units: 1000}},
		{name: "stuck", err: context.DeadlineExceeded},
	})
	const want = "| stuck |  | **timed out** |  |  |  |\n" +
		"| costly | 1000 | 0.500 s | 500000 | 25x | 1.0 |\n| cheap | 100000000 | 1.000 s | 10 | 10x | 2.0 |\n"
	if !strings.Contains(got, want) {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestPublishMergesReportsIntoAPage(t *testing.T) {
	dir := t.TempDir()
	save := func(file string, scale, seconds float64, names ...string) string {
		r := report{Settings: &settings{Scale: scale}}
		for _, name := range names {
			r.Workloads = append(r.Workloads, result{Name: name, Target: 4, Attempts: []attempt{{Program: gander, Seconds: seconds}, {Program: duckDB, Seconds: 12}}})
		}
		if err := r.save(filepath.Join(dir, file)); err != nil {
			t.Fatal(err)
		}
		return filepath.Join(dir, file)
	}
	page, first := filepath.Join(dir, "speed.md"), save("a.json", 1, 4, "erase", "buffer")
	if err := os.WriteFile(page, []byte("Above\n"+resultsStart+"stale\n"+resultsEnd+"Below\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := publish([]string{page, first, save("b.json", 1, 2, "buffer")}); err != nil {
		t.Fatal(err)
	}
	for file, wanted := range map[string][]string{
		"speed.md":         {"Above\n", "| erase | 4.00 s", "| buffer | 2.00 s", "Below\n"},
		"images/speed.svg": {">3.0x", ">6.0x"},
	} {
		text, err := os.ReadFile(filepath.Join(dir, file))
		for _, want := range wanted {
			if !strings.Contains(string(text), want) || strings.Contains(string(text), "stale") {
				t.Errorf("%s lacks %q: %v\n%s", file, want, err, text)
			}
		}
	}
	if publish([]string{page, first, save("c.json", 0.5, 1, "erase")}) == nil {
		t.Error("results at two scales are merged")
	}
}
