package engine_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/paulmach/orb"
	"github.com/paulmach/orb/geojson"

	"github.com/gander-geo/gander/engine"
	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/engine/steps"
)

const wards = `ward,wkt
west,"POLYGON ((0 0, 10 0, 10 10, 0 10, 0 0))"
east,"POLYGON ((10 0, 20 0, 20 10, 10 10, 10 0))"
`

const joinToWards = `
working_crs: EPSG:32631
sources: [{id: calls, crs: 'EPSG:32631'}, {id: wards, uri: wards.csv, geom_field: wkt, crs: 'EPSG:32631'}]
base: calls
steps: [{type: spatial_join, source: wards, fields: {ward: ward}}]
output: {layer: out}
`

func parse(t testing.TB, text string) *engine.Pipeline {
	e := engine.New(engine.Builtins())
	t.Cleanup(e.Close)
	pipeline, err := e.Parse("p.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return pipeline
}

func callsAt(xs ...float64) map[string]engine.Input {
	var features []*geojson.Feature
	for _, x := range xs {
		features = append(features, &geojson.Feature{Geometry: orb.Point{x, 5}, Properties: geojson.Properties{"x": x}})
	}
	return map[string]engine.Input{"calls": engine.FromFeatures(features)}
}

func column(table *engine.Table, i int) string {
	var cells []string
	for row := range table.Len() {
		text, _ := table.Text(row, i)
		cells = append(cells, text)
	}
	return strings.Join(cells, ",")
}

func TestACacheServesManyGoroutinesUntilItsFileChanges(t *testing.T) {
	pipeline, cache := parse(t, joinToWards), engine.NewCache(1<<20)
	defer cache.Close()
	dir := layOut(t, map[string]string{"wards.csv": wards})
	expect := func(want string) {
		tables, _, err := pipeline.Collect(t.Context(), engine.Options{Dir: dir, Cache: cache, Inputs: callsAt(15, 5, 25)})
		if err != nil || column(tables[0], 1) != want {
			t.Errorf("want %s, got %v, %v", want, tables, err)
		}
	}
	var callers sync.WaitGroup
	for range 16 {
		callers.Go(func() { expect("east,west,") })
	}
	callers.Wait()

	path := filepath.Join(dir, "wards.csv")
	before, _ := os.Stat(path)
	rewrite := func(from, to string) {
		if err := errors.Join(os.WriteFile(path, []byte(strings.Replace(wards, from, to, 1)), 0o666),
			os.Chtimes(path, before.ModTime(), before.ModTime())); err != nil {
			t.Fatal(err)
		}
	}
	rewrite("east", "EAST") // the same size and time, so only a cache can still say "east"
	expect("east,west,")
	rewrite("east", "eastern")
	expect("eastern,west,")
}

func TestArrowRecordsKeepTheirCRSFromRunToRun(t *testing.T) {
	dir := layOut(t, map[string]string{"wards.csv": wards})
	var records []arrow.RecordBatch
	_, err := parse(t, joinToWards).Stream(t.Context(), engine.Options{Dir: dir, BatchRows: 1, Inputs: callsAt(15, 5)},
		func(_ string, rows arrow.RecordBatch) error {
			records = append(records, rows)
			return nil
		})
	if err != nil || len(records) != 2 {
		t.Fatal(records, err)
	}
	reader, _ := array.NewRecordReader(records[0].Schema(), records)
	tables, _, err := parse(t, `
sources: [{id: in}]
base: in
steps: [{type: nearest_neighbor, source: in, exclude_same: x, distance_field: d}]
output: {layer: out}`).Collect(t.Context(), engine.Options{Inputs: map[string]engine.Input{"in": engine.FromArrow(reader)}})
	if err != nil {
		t.Fatal(err)
	}
	features, err := tables[0].Features()
	if got := fmt.Sprint(tables[0].CRS(), features[1].Geometry, features[1].Properties, err); got != "EPSG:32631[5 5] map[d:10 ward:west x:5] <nil>" {
		t.Error(got)
	}
}

func TestAPipelineCanBeBuiltOfStructs(t *testing.T) {
	e := engine.New(engine.Builtins())
	defer e.Close()
	pipeline, err := e.Build(engine.File{Pipelines: []engine.Job{{
		Flow: engine.Flow{
			Sources: []engine.Source{{ID: "calls", CRS: "EPSG:32631"}}, Base: "calls",
			Steps: engine.Steps(&steps.Sort{By: []steps.SortKey{{Column: "x"}}}, &steps.AttributeJoin{
				Source: "calls", Left: []step.SQL{"x + 10"}, Right: []step.SourceColumn{"x"},
				Fields: steps.JoinFields{{Key: "next", Value: steps.JoinField{Column: "x"}}},
			}),
			Mapping: []engine.Item{{To: "next", From: "next"}, {To: "code", Const: engine.Const("007")}},
		},
		Destination: engine.Destination{Layer: "out"},
	}}})
	if err != nil {
		t.Fatal(err)
	}
	tables, _, err := pipeline.Collect(t.Context(), engine.Options{Inputs: callsAt(15, 5)})
	if err != nil || column(tables[0], 0) != "15.0," || column(tables[0], 1) != "007,007" {
		t.Error(tables, err)
	}
}

func TestPreviews(t *testing.T) {
	dir := layOut(t, map[string]string{"n.csv": "n\n1\n2\n3\n4\n5\n6\n"})
	pipeline := parse(t, `
sources: [{id: s, uri: n.csv}, {id: lost, uri: lost.csv}]
base: s
steps:
  - {type: filter, where: n <> 2, rejects: two}
  - {type: sort, by: [{from: n, descending: true}]}
  - {type: filter, where: nope}
output: {path: out.parquet, layer: out}`)
	for _, tt := range []struct {
		at   engine.PreviewOptions
		want string
	}{
		{engine.PreviewOptions{Point: engine.Point{Source: "s"}, Rows: 6}, "1,2,3,4,5,6 false false"},
		{engine.PreviewOptions{Point: engine.Point{Step: 1}, Rows: 2}, "1,3 true false"},
		{engine.PreviewOptions{Point: engine.Point{Step: 1}, Sample: 3}, "1,3 true false"},
		{engine.PreviewOptions{Point: engine.Point{Step: 2}, Rows: 2}, "6,5 true false"},
		{engine.PreviewOptions{Point: engine.Point{Step: 2}, Sample: 3}, "3,1 true true"},
		{engine.PreviewOptions{Point: engine.Point{Layer: "two"}}, "2 false false"},
		{engine.PreviewOptions{Point: engine.Point{Step: 3}}, `unknown column "nope"`},
		{engine.PreviewOptions{}, `unknown column "nope"`},
		{engine.PreviewOptions{Point: engine.Point{Step: 4}}, "nothing to preview at step 4"},
	} {
		preview, _, err := pipeline.Preview(t.Context(), engine.Options{Dir: dir, BatchRows: 2}, tt.at)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(column(preview.Table, 0), " ", preview.More, preview.Distorted)
		}
		if got != tt.want && (err == nil || !strings.Contains(got, tt.want)) {
			t.Errorf("%+v: got %s, want %s", tt.at, got, tt.want)
		}
	}
}

func TestARefusedRunLeavesNothing(t *testing.T) {
	refusal := errors.New("not there")
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for name, tt := range map[string]struct {
		ctx     context.Context
		options engine.Options
		want    string
	}{
		"strict":    {t.Context(), engine.Options{Strict: true}, "west"},
		"guarded":   {t.Context(), engine.Options{Guard: func(string) error { return refusal }}, "not there"},
		"cancelled": {cancelled, engine.Options{}, "canceled"},
		"only":      {t.Context(), engine.Options{Only: []string{"other"}}, `no pipeline "other"`},
	} {
		tt.options.Dir = layOut(t, map[string]string{"wards.csv": wards})
		_, err := parse(t, `
sources: [{id: wards, uri: wards.csv}]
base: wards
mapping: [{to: n, from: ward, cast: INTEGER}]
output: {path: new/out.parquet, layer: out}`).Run(tt.ctx, tt.options)
		if files, _ := os.ReadDir(tt.options.Dir); len(files) != 1 || !strings.Contains(fmt.Sprint(err), tt.want) {
			t.Errorf("%s: left %v, with error %v", name, files, err)
		}
	}
}

func BenchmarkPreparedJoin(b *testing.B) {
	pipeline, cache := parse(b, joinToWards), engine.NewCache(1<<20)
	defer cache.Close()
	options := engine.Options{Dir: layOut(b, map[string]string{"wards.csv": wards}), Cache: cache, Inputs: callsAt(make([]float64, 100)...)}
	for b.Loop() {
		if _, _, err := pipeline.Collect(b.Context(), options); err != nil {
			b.Fatal(err)
		}
	}
}

func TestACheckOpensNoURL(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("asked for %s", r.URL) }))
	defer server.Close()
	_, err := parse(t, `
sources: [{id: s, uri: '`+server.URL+`/s.csv'}]
base: s
mapping: [{to: a, codelist: {source: kind, file: '`+server.URL+`/kinds.csv', file_match_col: k, file_value_col: v}}]
output: {path: out.csv, layer: out}`).Check(t.Context(), engine.Options{})
	if err != nil {
		t.Error(err)
	}
}

func TestCachedSourcesKeepTheirCounts(t *testing.T) {
	pipeline, cache := parse(t, strings.Replace(joinToWards, "geom_field: wkt", "geom_field: wkt, where: ward = 'east'", 1)), engine.NewCache(1<<20)
	defer cache.Close()
	dir := layOut(t, map[string]string{"wards.csv": wards})
	for range 2 {
		_, report, err := pipeline.Collect(t.Context(), engine.Options{Dir: dir, Cache: cache, Inputs: callsAt(15)})
		if err != nil {
			t.Fatal(err)
		}
		if read, kept := report.Pipelines[0].Steps[1], report.Pipelines[0].Steps[2]; read.Out != 2 || kept.Out != 1 || kept.Dropped != 1 {
			t.Errorf("counted %+v and %+v", read, kept)
		}
	}
}
