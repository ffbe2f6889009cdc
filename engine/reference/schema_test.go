package reference_test

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"github.com/gander-geo/gander/engine"
	"github.com/gander-geo/gander/engine/internal/config"
)

func newEngine(t *testing.T) *engine.Engine {
	e := engine.New(engine.Builtins())
	t.Cleanup(e.Close)
	return e
}

func validator(t *testing.T) func(pipeline string) error {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(newEngine(t).Schema()))
	compiler := jsonschema.NewCompiler()
	if err != nil || compiler.AddResource("schema.json", document) != nil {
		t.Fatal("the schema is not JSON:", err)
	}
	schema, err := compiler.Compile("schema.json")
	if err != nil {
		t.Fatal(err)
	}
	return func(pipeline string) error {
		var root yaml.Node
		var value any
		// The parser knows no directive for the version that it is taken to read.
		if err := yaml.Unmarshal([]byte(strings.Replace(pipeline, "%YAML 1.2", "", 1)), &root); err != nil {
			t.Fatal(err)
		}
		datesAsText(&root)
		if err := root.Decode(&value); err != nil {
			t.Fatal(err)
		}
		return schema.Validate(value)
	}
}

// datesAsText reads dates as YAML 1.2 does, and editors with it.
func datesAsText(node *yaml.Node) {
	if node.Tag == "!!timestamp" {
		node.Tag = "!!str"
	}
	for _, child := range node.Content {
		datesAsText(child)
	}
}

func TestSchemaAcceptsEveryCaseThatRuns(t *testing.T) {
	validate := validator(t)
	paths, _ := filepath.Glob("../../testdata/cases/*/*.txtar")
	if len(paths) == 0 {
		t.Fatal("no cases")
	}
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		fails := slices.ContainsFunc(archive.Files, func(f txtar.File) bool { return f.Name == "error" })
		for _, file := range archive.Files {
			if file.Name != "pipeline.yaml" || fails {
				continue
			}
			if err := validate(string(file.Data)); err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
}

func TestSchemaAgreesWithTheDecoder(t *testing.T) {
	const short = "sources: [{id: a, uri: a.csv}]\nbase: a\noutput: {path: o.gpkg, layer: o}\n"
	const job = "pipelines: [{sources: [{id: a, uri: a.csv}], base: a, layer: o}]\n"
	steps := func(list string) string { return short + "steps: [" + list + "]" }
	validate := validator(t)
	for text, valid := range map[string]bool{
		short:                                true,
		short + "x-note: [1]":                true,
		short + "note: 1":                    false,
		short + "name: 2024":                 true,
		short + "name: [a]":                  false,
		short + "steps:":                     true,
		short + "overwrite: No":              true,
		short + "overwrite: 1":               true,
		short + "overwrite: 2":               false,
		short + "overwrite: maybe":           false,
		short + "params: {a: 1, b: null}":    true,
		short + "params: [a]":                false,
		"output: o.gpkg\n" + job:             true,
		"output: {path: o.gpkg}\n" + job:     false,
		"base: a\noutput: o.gpkg\n" + job:    false,
		"sources: [{id: a}]\nbase: a":        false,
		steps("null"):                        false,
		steps("{where: x}"):                  false,
		steps("{type: filtre, where: x}"):    false,
		steps("{type: filter}"):              false,
		steps("{type: filter, where: null}"): false,
		steps("{type: filter, where: true, x-why: a, branch: ~}"):                 true,
		steps("{type: filter, where: x, count: 1}"):                               false,
		steps("{type: limit, count: '12'}"):                                       true,
		steps("{type: limit, count: 1.5}"):                                        false,
		steps("{type: limit, count: -1}"):                                         false,
		steps("{type: limit, count: many}"):                                       false,
		steps("{type: simplify, tolerance: 0}"):                                   false,
		steps("{type: simplify, tolerance: '1e-3'}"):                              true,
		steps("{type: buffer, distance: 1, cap: null}"):                           true,
		steps("{type: buffer, distance: 1, cap: pointed}"):                        false,
		steps("{type: sort, by: [a, {from: b, descending: yes}]}"):                true,
		steps("{type: sort, by: a}"):                                              false,
		steps("{type: sort, by: [{column: a}]}"):                                  false,
		steps("{type: attribute_join, source: a, left: k, right: [k]}"):           true,
		steps("{type: attribute_join, source: a, left: {}, right: [k]}"):          false,
		steps("{type: spatial_join, source: a, fields: {n: {how: count}, m: m}}"): true,
		steps("{type: spatial_join, source: a, fields: [m]}"):                     false,
	} {
		parsed, err := config.Parse("p.yaml", []byte(text), engine.Builtins().Steps)
		if decodes := err == nil && len(parsed.Problems) == 0; decodes != valid {
			t.Errorf("the decoder accepts = %v:\n%s", decodes, text)
		}
		if err := validate(text); (err == nil) != valid {
			t.Errorf("the schema gives %v:\n%s", err, text)
		}
	}
	for _, text := range []string{short + "mapping: [{to: a, func: aria}]", strings.Replace(short, "a.csv", "a, format: cvs", 1)} {
		if validate(text) == nil {
			t.Errorf("the schema accepts an unknown name:\n%s", text)
		}
	}
}

func TestSchemaAnnotations(t *testing.T) {
	var schema any
	if err := json.Unmarshal(newEngine(t).Schema(), &schema); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]any{
		"step.filter/x-order":                                                     []any{"type", "branch", "where", "rejects"},
		"step.filter/x-group":                                                     "Rows and columns",
		"step.filter/properties/where/x-holds":                                    "SQL",
		"step.buffer/properties/segments/default":                                 8.0,
		"step.attribute_join/properties/left/x-type":                              "list",
		"step.spatial_join/properties/fields/additionalProperties/x-bare/x-holds": "source column",
	} {
		got := schema
		for name := range strings.SplitSeq("definitions/"+path, "/") {
			got = got.(map[string]any)[name]
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s = %v, want %v", path, got, want)
		}
	}
}
