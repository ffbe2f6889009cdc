// Package exec runs a plan: it calls the operators, drains their streams into
// the output, and keeps count.
package exec

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/gander-geo/gander/engine/internal/plan"
	"github.com/gander-geo/gander/engine/internal/store"
	"github.com/gander-geo/gander/engine/internal/stream"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/memory"
	"github.com/gander-geo/gander/internal/scratch"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
	"github.com/gander-geo/gander/io/output"
)

// Output takes the layers of a run.
type Output interface {
	Layer(w *work.Worker, layer format.Layer) (format.LayerWriter, error)
}

// Execution is one run of a plan. Its counts may be read while it runs.
type Execution struct {
	plan     *plan.Plan
	settings Settings
	budget   *memory.Budget
	depot    *store.Depot
	counts   map[*plan.Node]*stream.Counts
	written  map[*plan.Layer]*stream.Counts
	scratch  *scratch.Space
	sample   *Sample // nil to read every row
	// operating is the node whose operator has been called and has not returned.
	operating atomic.Pointer[plan.Node]
	output    atomic.Pointer[output.Output] // nil unless the run writes one
}

// Settings are the bounds that a run keeps to.
type Settings struct {
	Limits table.Limits
	Memory int // in bytes
	// Spill has every step that can work on disk do so.
	Spill bool
}

// New prepares to run a plan. The caller closes the execution.
func New(p *plan.Plan, settings Settings) *Execution {
	e := &Execution{
		plan: p, settings: settings, budget: memory.NewBudget(settings.Memory / stepShare), scratch: scratch.New(p.Env.TempDir),
		counts: map[*plan.Node]*stream.Counts{}, written: map[*plan.Layer]*stream.Counts{},
	}
	inMemory := settings.Memory / storeShare
	if settings.Spill {
		inMemory = 0
	}
	e.depot = store.NewDepot(inMemory, e.scratch.Dir)
	for _, pipeline := range p.Pipelines {
		for _, node := range pipeline.Nodes {
			e.counts[node] = &stream.Counts{}
		}
		for _, layer := range pipeline.Layers {
			if e.written[layer] = (&stream.Counts{}); layer.Reread {
				layer.Copy = e.depot.New()
			}
			for _, node := range layer.Stages {
				e.counts[node] = &stream.Counts{}
			}
		}
	}
	return e
}

// Close removes the scratch files.
func (e *Execution) Close() error {
	e.depot.Close()
	return e.scratch.Remove()
}

// Counts is what a node has done.
func (e *Execution) Counts(node *plan.Node) *stream.Counts { return e.counts[node] }

// Writing is what a layer's writer has done.
func (e *Execution) Writing(layer *plan.Layer) *stream.Counts { return e.written[layer] }

// AtWork is the step or source that is most likely to be using memory now; nil if none is at work.
func (e *Execution) AtWork() *plan.Node {
	if node := e.operating.Load(); node != nil {
		return node
	}
	for _, pipeline := range e.plan.Pipelines {
		for _, node := range slices.Backward(pipeline.Nodes) {
			if e.counts[node].Busy.Load() > 0 {
				return node
			}
		}
	}
	return nil
}

// Plan is the plan being run.
func (e *Execution) Plan() *plan.Plan { return e.plan }

// Write runs every pipeline into the plan's output, which changes only if all succeed
// and approve, which is called last, finds no fault.
func (e *Execution) Write(w *work.Worker, approve func() error) (err error) {
	name := e.plan.Output.Path
	target, err := e.Target()
	if err != nil {
		return err
	}
	scratch.Sweep(e.plan.Env.TempDir)
	out, err := e.plan.Output.Start(target)
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", name, err)
	}
	e.output.Store(out)
	defer func() { err = errors.Join(err, out.Close()) }()
	if err := e.Run(w, out); err != nil {
		return err
	}
	if err := out.Commit(w, approve); err != nil {
		return fmt.Errorf("cannot write %s: %w", name, err)
	}
	return nil
}

// IsSwapping is [output.Output.IsSwapping].
func (e *Execution) IsSwapping() bool {
	out := e.output.Load()
	return out != nil && out.IsSwapping()
}

// Discard is [output.Output.Discard].
func (e *Execution) Discard() {
	if out := e.output.Load(); out != nil {
		out.Discard()
	}
}

// Target is what the output's files are started with.
func (e *Execution) Target() (target format.Target, err error) {
	env := e.plan.Env
	target = format.Target{Keep: e.plan.Config.Keep, Catalog: env.Catalog, TempDir: e.scratch.Dir, Warn: func(message string) {
		env.Warn(&diag.Diagnostic{Warning: true, Message: e.plan.Output.Path + ": " + message})
	}}
	// The layers of the pipelines that do not run must outlast a file that is replaced.
	if f := e.plan.Output.Format; len(e.plan.Pipelines) < len(e.plan.Config.Jobs) && !target.Keep && f.Layered && !f.Service {
		target.Keep, target.Replace = true, true
	}
	if metadata := e.plan.Config.Metadata; metadata != nil {
		target.Metadata, err = json.Marshal(metadata)
	}
	return target, err
}

// Run runs every pipeline, in order.
func (e *Execution) Run(w *work.Worker, out Output) error {
	for _, pipeline := range e.plan.Pipelines {
		if err := e.newPipelineRun(w, pipeline).run(out); err != nil {
			return err
		}
	}
	e.plan.PassOnWarnings()
	return nil
}
