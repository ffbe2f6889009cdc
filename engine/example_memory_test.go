package engine_test

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/paulmach/orb"
	"github.com/paulmach/orb/geojson"

	"github.com/gander-geo/gander/engine"
)

// Arrow in and Arrow out, with no files.
func ExampleFromArrow() {
	ctx, e := context.Background(), engine.New(engine.Builtins())
	defer e.Close()
	schema := arrow.NewSchema([]arrow.Field{{Name: "wkt", Type: arrow.BinaryTypes.String}}, nil)
	reader := array.NewJSONReader(strings.NewReader(`{"wkt": "LINESTRING (0 0, 3 4)"}`), schema)
	defer reader.Release()

	pipeline := must(e.Parse("lengths", []byte(`
sources: [{id: lines, geom_field: wkt}]
base: lines
mapping: [{to: length, expr: ST_Length(geom)}]
output: {layer: lengths}`)))
	options := engine.Options{Inputs: map[string]engine.Input{"lines": engine.FromArrow(reader)}}
	must(pipeline.Stream(ctx, options, func(layer string, batch arrow.RecordBatch) error {
		fmt.Println(layer, batch.Column(0))
		return nil
	}))
	// Output: lengths [5]
}

// Features of orb in and out.
func ExampleFromFeatures() {
	ctx, e := context.Background(), engine.New(engine.Builtins())
	defer e.Close()
	pipeline := must(e.Parse("centres", []byte(`
sources: [{id: fields}]
base: fields
steps: [{type: centroid}]
output: {layer: centres}`)))

	field := geojson.NewFeature(orb.Polygon{{{0, 0}, {4, 0}, {4, 2}, {0, 2}, {0, 0}}})
	field.Properties["crop"] = "barley"
	inputs := map[string]engine.Input{"fields": engine.FromFeatures([]*geojson.Feature{field})}
	layers, _, err := pipeline.Collect(ctx, engine.Options{Inputs: inputs})
	for _, centre := range must(must(layers, err)[0].Features()) {
		fmt.Println(centre.Properties["crop"], centre.Geometry)
	}
	// Output: barley [2 1]
}

// With a cache, the districts are read and indexed once, for all the calls.
func ExampleCache() {
	ctx, dir := context.Background(), sampleTown()
	defer func() { _ = os.RemoveAll(dir) }()
	e := engine.New(engine.Builtins())
	defer e.Close()
	pipeline := must(e.Parse("locate", []byte(`
sources:
  - {id: places, crs: 'EPSG:25832'}
  - {id: districts, uri: data/districts.geojson}
base: places
steps: [{type: spatial_join, source: districts, fields: {district: name}}]
output: {layer: located}`)))

	cache := engine.NewCache(256 << 20)
	defer cache.Close()
	for _, place := range []orb.Point{{500680, 6200460}, {500100, 6200600}} {
		inputs := map[string]engine.Input{"places": engine.FromFeatures([]*geojson.Feature{geojson.NewFeature(place)})}
		layers, _, err := pipeline.Collect(ctx, engine.Options{Dir: dir, Inputs: inputs, Cache: cache})
		district, _ := must(layers, err)[0].Text(0, 0)
		fmt.Println(district)
	}
	// Output:
	// Old Town
	// Westfield
}
