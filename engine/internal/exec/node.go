package exec

import (
	"errors"
	"fmt"
	"time"

	"github.com/gander-geo/gander/engine/internal/cache"
	"github.com/gander-geo/gander/engine/internal/plan"
	"github.com/gander-geo/gander/engine/internal/stream"
	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
)

// nodeRun is the [step.Run] of one node, and its methods are documented there.
type nodeRun struct {
	*pipelineRun
	node    *plan.Node
	counts  *stream.Counts
	rejects []*stream.Stage
	away    time.Duration // of the operator's time, the part spent getting its input
}

func (r *nodeRun) Worker() *work.Worker { return r.worker }

func (r *nodeRun) Started() time.Time { return r.plan.Env.Started }

func (r *nodeRun) Warnf(format string, args ...any) {
	r.plan.Env.Warn(&diag.Diagnostic{Position: r.node.Position, Warning: true, Message: r.node.Label + ": " + fmt.Sprintf(format, args...)})
}

func (r *nodeRun) Drop(rows int) { r.counts.Dropped.Add(int64(rows)) }

func (r *nodeRun) stopClock() (restart func()) {
	stopped, before := time.Now(), r.away
	return func() { r.away = before + time.Since(stopped) }
}

func (r *nodeRun) Stream(source step.Input) (stream.Stream, error) {
	defer r.stopClock()()
	return r.rows(source.(plan.Side).Node)
}

func (r *nodeRun) Load(source step.Input) (*table.Batch, error) {
	node := source.(plan.Side).Node
	if all := r.loaded[node]; all != nil {
		return all, nil
	}
	all, err := r.cached(node, "", func() (any, int, error) {
		rows, err := r.Stream(source)
		if err != nil {
			return nil, 0, err
		}
		all, err := r.Collect(rows, node.Schema)
		if err != nil {
			return nil, 0, err
		}
		return all, all.Size(), nil
	})
	if err != nil {
		return nil, err
	}
	r.loaded[node] = all.(*table.Batch)
	r.Counts(node).Out.CompareAndSwap(0, int64(r.loaded[node].Len)) // if it came from the cache
	delete(r.held, node)
	return r.loaded[node], nil
}

func (r *nodeRun) Shared(source step.Input, name string, build func(*table.Batch) (any, error)) (any, error) {
	key := sharedKey{source.(plan.Side).Node, name}
	if built, ok := r.shared[key]; ok {
		return built, nil
	}
	all, err := r.Load(source)
	if err != nil {
		return nil, err
	}
	built, err := r.cached(key.node, name, func() (any, int, error) {
		built, err := build(all)
		return built, all.Size(), step.At(err, all) // an index keeps its rows alive
	})
	if err == nil {
		r.shared[key] = built
	}
	return built, err
}

// cached builds something of a node's rows, unless an earlier pipeline or run has.
func (r *nodeRun) cached(node *plan.Node, name string, build func() (value any, size int, err error)) (any, error) {
	if node.Identity == "" || r.sample != nil && r.pipeline.Base == node.Root() && !r.pipeline.Base.Held {
		value, _, err := build()
		return value, err
	}
	return r.lease.Get(r.worker.Context(), node.Identity+"\x00"+name, func() (item cache.Item, err error) {
		item.Value, item.Size, err = build()
		return item, err
	})
}

func (r *nodeRun) stage(process stream.Process) *stream.Stage {
	return &stream.Stage{Process: process, Explain: r.explain, Rejects: r.rejects, Counts: r.counts}
}

func (r *nodeRun) Map(in stream.Stream, process stream.Process, ends ...func() error) stream.Stream {
	stage := r.stage(process)
	stage.End = func(*work.Worker) (err error) {
		for _, end := range ends {
			err = errors.Join(err, end())
		}
		return err
	}
	return in.Through(stage)
}

func (r *nodeRun) Drain(in stream.Stream, process stream.Process) error {
	defer r.stopClock()()
	return stream.Drain(r.worker, r.limits, in, []*stream.Stage{r.stage(process)})
}

func (r *nodeRun) Collect(in stream.Stream, s table.Schema) (*table.Batch, error) {
	defer r.stopClock()()
	batches, err := stream.Batches(r.worker, r.limits, in)
	if err != nil {
		return nil, err
	}
	return table.Concat(s, batches), nil
}

func (r *nodeRun) Rows(batches ...*table.Batch) stream.Stream { return stream.Of(batches...) }

func (r *nodeRun) explain(err error, b *table.Batch) error {
	return explain(r.node.Label, r.node.Position, err, b)
}

func explainLayer(layer *plan.Layer, err error, b *table.Batch) error {
	return explain(fmt.Sprintf("layer %q", layer.Name), diag.Position{}, err, b)
}

// explain says which step and row an error arose in. The result is a
// [diag.List], which the steps downstream pass on as it is.
func explain(label string, at diag.Position, err error, b *table.Batch) error {
	if _, done := errors.AsType[diag.List](err); done {
		return err
	}
	if fault, ok := errors.AsType[*diag.RowError](step.At(err, b)); ok && fault.Number > 0 {
		if source := fmt.Sprintf("source %q", fault.Source); fault.Source == "" || source == label {
			label += fmt.Sprintf(", row %d", fault.Number)
		} else {
			label += fmt.Sprintf(", row %d of %s", fault.Number, source)
		}
	}
	problem := diag.From(err)
	problem.Message = label + ": " + problem.Message
	if problem.Position == (diag.Position{}) {
		problem.Position = at
	}
	return diag.List{problem}
}
