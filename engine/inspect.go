package engine

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/gander-geo/gander/engine/internal/exec"
	"github.com/gander-geo/gander/engine/internal/plan"
	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/shapes"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
	"github.com/gander-geo/gander/io/input"
)

// InspectOptions say what to inspect, and how closely.
type InspectOptions struct {
	// Source is read as a pipeline would read it, and needs no ID. With no
	// Layer, every layer is described.
	Source
	// Rows is how many sample rows to give of each layer.
	Rows int
	// Quick leaves out the count and extent, which take a scan of every row.
	Quick bool
	// NamesOnly stops at the layers' names, if there are several.
	NamesOnly bool
}

// Dataset describes a file, service or database.
type Dataset struct {
	Format string      `json:"format"`
	Layers []LayerInfo `json:"layers"`
}

// LayerInfo describes one layer of a dataset.
type LayerInfo struct {
	// Name is empty if the format has no layers.
	Name string `json:"name"`
	// Error is why the layer cannot be read, where others can.
	Error string `json:"error,omitempty"`
	// Columns has any geometry last.
	Columns     []Column `json:"columns"`
	HasGeometry bool     `json:"has_geometry"`
	CRS         string   `json:"crs,omitempty"`
	// Guess is set for a table whose columns seem to hold geometry.
	Guess *Guess `json:"guess,omitempty"`
	// Rows is nil after a quick look.
	Rows *int64 `json:"rows,omitempty"`
	// Extent is xmin, ymin, xmax and ymax in the layer's own coordinates; nil
	// after a quick look, or if there are none.
	Extent []float64 `json:"extent,omitempty"`
	// Sample is the first rows; nil if the layer was not read.
	Sample *Table `json:"-"`
}

// Literal spells a path or URL so that a pipeline does not take ${…} in it for a parameter.
func Literal(uri string) string { return strings.ReplaceAll(uri, "${", "$${") }

// Inspect describes a source. Of the options, Params, Inputs and Only do not apply.
func (e *Engine) Inspect(ctx context.Context, o Options, what InspectOptions) (*Dataset, error) {
	in := newInspection(e, o, what)
	if o.Cache == nil {
		in.options.Cache = NewCache(sharedBytes)
		defer in.options.Cache.Close()
	}
	dataset := &Dataset{}
	if f, err := input.Choose(e.registry.Formats, what.Format, what.URI); err == nil {
		dataset.Format = f.Name
	}
	only, err := in.describe(ctx, what.Layer)
	several, _ := errors.AsType[*format.LayerError](err)
	if several == nil || what.Layer != "" {
		dataset.Layers = []LayerInfo{only}
		if err != nil {
			return nil, err
		}
		return dataset, nil
	}
	for _, name := range several.Layers {
		layer := LayerInfo{Name: name}
		if !what.NamesOnly {
			if layer, err = in.describe(ctx, name); err != nil {
				layer = LayerInfo{Name: name, Error: err.Error()}
			}
		}
		dataset.Layers = append(dataset.Layers, layer)
	}
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	return dataset, nil
}

// inspection looks at a source through small pipelines, so that it sees what a run would.
type inspection struct {
	engine  *Engine
	options Options
	what    InspectOptions
}

func newInspection(e *Engine, o Options, what InspectOptions) *inspection {
	what.ID, what.MakeValid = "input", new(false)
	o.Params, o.Inputs, o.Only = nil, nil, nil
	if warn := o.OnWarning; warn != nil {
		var told []string
		o.OnWarning = func(d *Diagnostic) {
			if !slices.Contains(told, d.Message) {
				told = append(told, d.Message)
				warn(d.Unplaced())
			}
		}
	}
	return &inspection{e, o, what}
}

func (in *inspection) describe(ctx context.Context, layer string) (LayerInfo, error) {
	info, source := LayerInfo{Name: layer}, in.what.Source
	source.Layer = layer
	err := in.run(ctx, source, nil, func(w *work.Worker, e *exec.Execution) error {
		if names := e.Plan().Pipelines[0].Base.Source.Layers(); layer == "" && len(names) == 1 {
			info.Name = names[0]
		}
		info.Sample = in.engine.newTable(e.Plan().Pipelines[0].Layers[0].Layer)
		e.UseSample(&exec.Sample{Rows: max(in.what.Rows, rowsToGuessBy)})
		return e.Run(w, handOver(func(format.Layer) func(*table.Batch) error { return info.Sample.add }))
	})
	if err != nil {
		return LayerInfo{}, err
	}
	info.Columns, info.HasGeometry, info.CRS = info.Sample.Columns(), info.Sample.HasGeometry(), info.Sample.CRS()
	if !info.HasGeometry && source.Geometry == nil && in.takesGeometryColumns() {
		info.Guess = guessGeometry(info.Sample)
	}
	if info.Sample = info.Sample.head(in.what.Rows); in.what.Quick {
		return info, nil
	}
	info.Guess.Apply(&source)
	info.Rows, info.Extent, err = in.survey(ctx, source)
	return info, err
}

func (in *inspection) takesGeometryColumns() bool {
	f, err := input.Choose(in.engine.registry.Formats, in.what.Format, in.what.URI)
	return err == nil && slices.Contains(f.Keys, "geom_field")
}

// survey counts the rows and bounds their geometry, reading no other column.
func (in *inspection) survey(ctx context.Context, source Source) (count *int64, extent []float64, err error) {
	rows, bounds := int64(0), geom.EmptyBox()
	err = in.run(ctx, source, []Item{{To: "one", Const: Const(1)}}, func(w *work.Worker, e *exec.Execution) error {
		return e.Run(w, handOver(func(layer format.Layer) func(*table.Batch) error {
			return func(b *table.Batch) error {
				rows += int64(b.Len)
				if geometry := layer.Schema.Geometry(); geometry >= 0 {
					bounds = bounds.Union(shapes.Bounds(b.Columns[geometry]))
				}
				return nil
			}
		}))
	})
	if err != nil {
		return nil, nil, err
	}
	if !bounds.IsEmpty() {
		extent = []float64{bounds.MinX, bounds.MinY, bounds.MaxX, bounds.MaxY}
	}
	return &rows, extent, nil
}

func (in *inspection) run(ctx context.Context, source Source, mapping []Item, use func(*work.Worker, *exec.Execution) error) error {
	pipeline, err := in.engine.Build(File{Pipelines: []Job{{
		Flow:        Flow{Sources: []Source{source}, Base: step.SourceID(source.ID), Mapping: mapping},
		Destination: Destination{Layer: "rows"},
	}}})
	if err != nil {
		return err
	}
	r := pipeline.newRun(in.options, plan.Previewing)
	_, err = r.do(ctx, use)
	if problems, ok := errors.AsType[Diagnostics](err); ok {
		return problems.Unplaced()
	}
	return err
}

func (t *Table) head(rows int) *Table {
	head := &Table{layer: t.layer, catalog: t.catalog}
	for _, b := range t.batches {
		_ = head.add(b.Slice(0, min(b.Len, max(rows-head.Len(), 0)))) // never fails
	}
	return head
}
