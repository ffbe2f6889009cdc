package engine_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/gander-geo/gander/engine"
	"github.com/gander-geo/gander/engine/steps"
	"github.com/gander-geo/gander/io/gdal"
	"github.com/gander-geo/gander/testdata/town"
)

// must keeps the examples short. A real program handles its errors.
func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// sampleTown makes a folder that holds first.yaml and the data of `gander tutorial`.
func sampleTown() string {
	dir := must(os.MkdirTemp("", "town"))
	return must(dir, os.CopyFS(dir, town.Files))
}

// Load a pipeline file, and run it.
func Example() {
	ctx, dir := context.Background(), sampleTown()
	defer func() { _ = os.RemoveAll(dir) }()

	e := engine.New(engine.Builtins())
	defer e.Close()
	pipeline := must(e.Load(dir + "/first.yaml"))
	report := must(pipeline.Run(ctx, engine.Options{Dir: dir}))
	fmt.Println("Wrote", report.Output)
	// Output: Wrote first.gpkg
}

// Make a pipeline of Go values, in place of YAML.
func ExampleEngine_Build() {
	ctx, dir := context.Background(), sampleTown()
	defer func() { _ = os.RemoveAll(dir) }()
	e := engine.New(engine.Builtins())
	defer e.Close()

	pipeline := must(e.Build(engine.File{
		Output: "tall.parquet",
		Pipelines: []engine.Job{{
			Flow: engine.Flow{
				Sources: []engine.Source{{ID: "buildings", URI: "data/buildings.geojson"}},
				Base:    "buildings",
				Steps:   engine.Steps(&steps.Filter{Where: "floors >= 3"}, &steps.Limit{Count: 2}),
			},
			Destination: engine.Destination{Layer: "tall", CRS: "EPSG:4326"},
		}},
	}))
	layer := must(pipeline.Run(ctx, engine.Options{Dir: dir})).Pipelines[0].Layers[0]
	fmt.Println(layer.Out, "rows in", layer.CRS)
	// Output: 2 rows in EPSG:4326
}

// Problems are values, each with its place in the file.
func ExamplePipeline_Check() {
	ctx, dir := context.Background(), sampleTown()
	defer func() { _ = os.RemoveAll(dir) }()
	e := engine.New(engine.Builtins())
	defer e.Close()
	pipeline := must(e.Parse("tall.yaml", []byte(`sources: [{id: buildings, uri: data/buildings.geojson}]
base: buildings
steps: [{type: filter, where: flors >= 3}]
output: {path: tall.gpkg, layer: tall}`)))

	_, err := pipeline.Check(ctx, engine.Options{Dir: dir})
	if problems, ok := errors.AsType[engine.Diagnostics](err); ok {
		for _, p := range problems {
			fmt.Println(p.File, p.Line, p.Column, p.Hint)
		}
	}
	// Output: tall.yaml 3 31 did you mean "floors"?
}

// Follow a run as it goes, and account for its rows afterwards.
func ExampleReport() {
	ctx, dir := context.Background(), sampleTown()
	defer func() { _ = os.RemoveAll(dir) }()
	e := engine.New(engine.Builtins())
	defer e.Close()
	pipeline := must(e.Load(dir + "/first.yaml"))

	report := must(pipeline.Run(ctx, engine.Options{
		Dir:        dir,
		OnProgress: func(r *engine.Report) { log.Println("running for", r.Duration) },
		OnWarning:  func(d *engine.Diagnostic) { log.Println(d) },
	}))
	for _, step := range report.Pipelines[0].Steps {
		fmt.Printf("%s: %d in, %d out\n", step.Label, step.In, step.Out)
	}
	// Output:
	// source "buildings": 14 in, 14 out
	// source "stops": 6 in, 6 out
	// step 1 (nearest_neighbor): 14 in, 14 out
	// step 2 (filter): 14 in, 10 out
}

// See what a file holds.
func ExampleEngine_Inspect() {
	ctx, dir := context.Background(), sampleTown()
	defer func() { _ = os.RemoveAll(dir) }()
	e := engine.New(engine.Builtins())
	defer e.Close()

	what := engine.InspectOptions{Source: engine.Source{URI: "data/stops.csv"}}
	layer := must(e.Inspect(ctx, engine.Options{Dir: dir}, what)).Layers[0]
	fmt.Println(*layer.Rows, "rows, with points in", layer.Guess.XField, "and", layer.Guess.YField)
	// Output: 6 rows, with points in x and y
}

// Add Shapefile, FlatGeobuf and the other formats that need GDAL.
func Example_gdal() {
	ctx, dir := context.Background(), sampleTown()
	defer func() { _ = os.RemoveAll(dir) }()

	registry := engine.Builtins()
	registry.Formats = append(registry.Formats, gdal.Formats()...)
	e := engine.New(registry)
	defer e.Close()

	pipeline := must(e.Parse("copy.yaml", []byte(`
sources: [{id: buildings, uri: data/buildings.geojson}]
base: buildings
output: {path: buildings.shp, layer: buildings}`)))
	fmt.Println("Wrote", must(pipeline.Run(ctx, engine.Options{Dir: dir})).Output)
	// Output: Wrote buildings.shp
}
