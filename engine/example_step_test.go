package engine_test

import (
	"context"
	"fmt"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/geojson"

	"github.com/gander-geo/gander/engine"
	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/expr/fn"
	"github.com/gander-geo/gander/io/rows"
)

type countVertices struct {
	To string `yaml:"to" default:"vertices" doc:"The new column."`
}

func (s *countVertices) Plan(p step.Planner, in step.Schema) (step.Schema, step.Operator) {
	geometry := p.Geometry(in)
	if in.Index(s.To) >= 0 {
		p.Errorf(&s.To, "there is already a column %q", s.To)
	}
	out := in.Append(step.Field{Name: s.To, Type: rows.BigInt.Type()})
	return out, step.RowWise(func(t *step.Task, b *step.Batch) error {
		shapes, counts := geometry.Of(b), rows.NewColumn(rows.BigInt, b.Len)
		for row := range b.Len {
			if shapes.IsNull(row) {
				counts.AppendNull()
			} else {
				rows.Append(counts, int64(shapes.Geometry(row).NumPoints()))
			}
		}
		return t.Emit(b.Append(counts))
	})
}

// Register a step of your own.
func ExampleRegistry_step() {
	registry := engine.Builtins()
	registry.Steps = append(registry.Steps, step.Define[countVertices](step.Doc{
		Name: "count_vertices", Summary: "Count each shape's vertices.",
	}))

	fmt.Println(onALine(registry, "steps: [{type: count_vertices}]"))
	// Output: map[vertices:3]
}

// Register a SQL function of your own.
func ExampleRegistry_function() {
	registry := engine.Builtins()
	registry.Functions = append(registry.Functions, fn.Func{
		Name: "to_feet", Params: "metres", Doc: "A length in feet.",
		Impl: fn.Unary(func(metres float64) float64 { return metres / 0.3048 }),
	})

	fmt.Println(onALine(registry, "mapping: [{to: feet, expr: 'round(to_feet(ST_Length(geom)), 1)'}]"))
	// Output: map[feet:23]
}

// onALine runs some keys of a pipeline on one line, 7 long, and gives its properties.
func onALine(registry engine.Registry, keys string) geojson.Properties {
	e := engine.New(registry)
	defer e.Close()
	pipeline := must(e.Parse("line", []byte("sources: [{id: line}]\nbase: line\noutput: {layer: line}\n"+keys)))
	line := engine.FromFeatures([]*geojson.Feature{geojson.NewFeature(orb.LineString{{0, 0}, {3, 0}, {3, 4}})})
	layers, _, err := pipeline.Collect(context.Background(), engine.Options{Inputs: map[string]engine.Input{"line": line}})
	return must(must(layers, err)[0].Features())[0].Properties
}
