package exec

import (
	"cmp"
	"maps"

	"github.com/gander-geo/gander/engine/internal/plan"
	"github.com/gander-geo/gander/engine/internal/store"
	"github.com/gander-geo/gander/engine/internal/stream"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/table"
)

// Preceding is 0, as a run sees all the rows that it is given.
func (*nodeRun) Preceding() int { return 0 }

// Undivided is always granted.
func (*nodeRun) Undivided() error { return nil }

// NewStore makes a store that lasts until the execution is closed.
func (e *Execution) NewStore() *store.Store { return e.depot.New() }

// RunPart runs a graph that was made of the plan's, and counts its rows as
// those of the originals. A node with no source and no input gets no rows.
// If ranked is set, the rows come with ranks, and keep them.
func (e *Execution) RunPart(w *work.Worker, graph *plan.Pipeline, out Output, ranked bool) error {
	part := &Execution{
		plan: e.plan, settings: e.settings, budget: e.budget, depot: e.depot, scratch: e.scratch,
		counts: maps.Clone(e.counts), written: maps.Clone(e.written),
	}
	run := part.newPipelineRun(w, graph)
	if ranked {
		run.depth = 1
	}
	for _, node := range graph.Nodes {
		if part.counts[node] = cmp.Or(e.counts[node.Original], &stream.Counts{}); node.Source == nil && node.Input == nil {
			run.loaded[node] = &table.Batch{}
		}
	}
	for _, layer := range graph.Layers {
		part.written[layer] = cmp.Or(e.written[layer.Original], &stream.Counts{})
		for _, node := range layer.Stages {
			part.counts[node] = cmp.Or(e.counts[node.Original], &stream.Counts{})
		}
	}
	defer e.plan.PassOnWarnings()
	return run.run(out)
}
