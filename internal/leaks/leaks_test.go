package leaks_test

import (
	"context"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/gander-geo/gander/engine"
	"github.com/gander-geo/gander/internal/leaks"
	"github.com/gander-geo/gander/io/gdal"
)

// The bow tie goes to GEOS for repair, which brings a warning.
const plots = `id,wkt
1,"POLYGON ((500000 0, 500010 0, 500010 10, 500000 10, 500000 0))"
2,"POLYGON ((500005 5, 500020 20, 500020 5, 500005 20, 500005 5))"
x,"LINESTRING (500000 0, 500030 30)"
`

type job struct {
	source, steps, output string
	spill, cancels, fails bool
}

const reshape = "{type: simplify, tolerance: 1}, {type: snap_to_grid, grid_size: 0.5}, {type: buffer, distance: -1}"

// Later jobs read what earlier ones wrote.
var jobs = []job{
	{source: "plots.csv, geom_field: wkt", output: "plots.gpkg"},
	{source: "plots.gpkg", steps: "{type: buffer, distance: 1}", output: "plots.fgb"},
	{source: "plots.fgb", steps: reshape + ", {type: dissolve}", output: "out.parquet"},
	{source: "plots.gpkg", steps: "{type: intersect_overlay, source: s, keep: both}, {type: sort, by: [id]}", output: "out.geojson", spill: true},
	{source: "plots.fgb", steps: reshape + ", {type: filter, where: 'id::INT > 0'}", output: "out.gpkg", fails: true},
	{source: "plots.gpkg", steps: "{type: sort, by: [id]}, {type: filter, where: 'id::INT > 0'}", output: "out.fgb", spill: true, fails: true},
	{source: "plots.csv, geom_field: wkt", steps: "{type: sort, by: [id]}, " + reshape, output: "out.gpkg", cancels: true, fails: true},
	{source: "plots.csv, geom_field: wkt", steps: "{type: dissolve, by: [id]}", output: "out.fgb", spill: true, cancels: true, fails: true},
}

func (j job) run(t *testing.T, e *engine.Engine, dir string) {
	pipeline, err := e.Parse("p.yaml", fmt.Appendf(nil, `
working_crs: EPSG:32631
sources: [{id: s, uri: %s}]
base: s
steps: [%s]
output: {path: %s, layer: out, crs: 'EPSG:4326'}`, j.source, j.steps, j.output))
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	report, err := pipeline.Run(ctx, engine.Options{Dir: dir, TempDir: dir, Threads: 2, Spill: j.spill, OnWarning: func(*engine.Diagnostic) {
		if j.cancels {
			cancel()
		}
	}})
	if (err != nil) != j.fails || len(report.Pipelines) == 0 {
		t.Fatalf("%+v: %v", j, err)
	}
}

func TestAThousandRunsLeakNothing(t *testing.T) {
	// C's allocator counts each thread's cache of freed blocks as in use, unless a process starts without.
	const noCaches = "glibc.malloc.tcache_count=0"
	if os.Getenv("GLIBC_TUNABLES") != noCaches {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run", t.Name())
		child.Env = append(os.Environ(), "GLIBC_TUNABLES="+noCaches)
		output, err := child.CombinedOutput()
		if t.Logf("%s", output); err != nil {
			t.Error(err)
		}
		return
	}
	registry, dir := engine.Builtins(), t.TempDir()
	registry.Formats = append(registry.Formats, gdal.Formats()...)
	e := engine.New(registry)
	defer e.Close()
	if err := os.WriteFile(filepath.Join(dir, "plots.csv"), []byte(plots), 0o600); err != nil {
		t.Fatal(err)
	}
	after := func(runs int) leaks.Held {
		for i := range runs {
			jobs[i%len(jobs)].run(t, e, dir)
		}
		held, err := leaks.Measure()
		if err != nil {
			t.Fatal(err)
		}
		return held
	}
	// Caches fill now and then, as threads come and go, but a leak grows in every round.
	const rounds, runs, slack = 5, 200, 16 << 10
	before, least := after(runs), leaks.Held{GoBytes: math.MaxInt, CBytes: math.MaxInt, Goroutines: math.MaxInt, Files: math.MaxInt}
	for range rounds - 1 {
		now := after(runs)
		t.Logf("from %+v to %+v", before, now)
		least.GoBytes, least.CBytes = min(least.GoBytes, now.GoBytes-before.GoBytes), min(least.CBytes, now.CBytes-before.CBytes)
		least.Goroutines, least.Files = min(least.Goroutines, now.Goroutines-before.Goroutines), min(least.Files, now.Files-before.Files)
		before = now
	}
	if least.GoBytes > slack || least.CBytes > slack || least.Goroutines > 0 || least.Files > 0 {
		t.Errorf("every %d runs add at least %+v", runs, least)
	}
}
