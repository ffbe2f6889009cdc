// Package exec runs a plan: it calls the operators, drains their streams into
// the output, and keeps count.
package exec

import (
	"encoding/json"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/gander-geo/gander/engine/internal/plan"
	"github.com/gander-geo/gander/engine/internal/stream"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
)

// Output takes the layers of a run.
type Output interface {
	Layer(w *work.Worker, layer format.Layer) (format.LayerWriter, error)
}

// Execution is one run of a plan. Its counts may be read while it runs.
type Execution struct {
	plan    *plan.Plan
	limits  table.Limits
	counts  map[*plan.Node]*stream.Counts
	written map[*plan.Layer]*atomic.Int64
}

// New prepares to run a plan with batches of the given size.
func New(p *plan.Plan, limits table.Limits) *Execution {
	e := &Execution{plan: p, limits: limits, counts: map[*plan.Node]*stream.Counts{}, written: map[*plan.Layer]*atomic.Int64{}}
	for _, pipeline := range p.Pipelines {
		for _, node := range pipeline.Nodes {
			e.counts[node] = &stream.Counts{}
		}
		for _, layer := range pipeline.Layers {
			e.written[layer] = &atomic.Int64{}
			for _, node := range layer.Stages {
				e.counts[node] = &stream.Counts{}
			}
		}
	}
	return e
}

// Counts is what a node has done.
func (e *Execution) Counts(node *plan.Node) *stream.Counts { return e.counts[node] }

// Written is how many rows a layer has.
func (e *Execution) Written(layer *plan.Layer) int64 { return e.written[layer].Load() }

// Write runs every pipeline into the plan's output, which changes only if all succeed.
func (e *Execution) Write(w *work.Worker) (err error) {
	env, name := e.plan.Env, e.plan.Output.Path
	target := format.Target{Keep: e.plan.Config.Keep, Catalog: env.Catalog, TempDir: env.TempDir, Warn: func(message string) {
		env.Warn(&diag.Diagnostic{Warning: true, Message: name + ": " + message})
	}}
	if metadata := e.plan.Config.Metadata; metadata != nil {
		if target.Metadata, err = json.Marshal(metadata); err != nil {
			return err
		}
	}
	out, err := e.plan.Output.Start(target)
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", name, err)
	}
	defer func() { err = errors.Join(err, out.Close()) }()
	if err := e.Run(w, out); err != nil {
		return err
	}
	if err := out.Commit(w); err != nil {
		return fmt.Errorf("cannot write %s: %w", name, err)
	}
	return nil
}

// Run runs every pipeline, in order.
func (e *Execution) Run(w *work.Worker, out Output) error {
	for _, pipeline := range e.plan.Pipelines {
		if err := e.newPipelineRun(w).run(pipeline, out); err != nil {
			return err
		}
	}
	return nil
}
