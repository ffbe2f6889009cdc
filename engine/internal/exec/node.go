package exec

import (
	"errors"
	"fmt"
	"sync/atomic"
	"time"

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
	node      *plan.Node
	counts    *stream.Counts
	rejects   []*stream.Stage
	away      time.Duration // of the operator's time, the part spent getting its input
	reserved  atomic.Int64
	prepaid   atomic.Int64 // of that, what is for the operator's state and not yet in use
	divisible bool         // whether the operator at hand can be run in parts
}

func (r *nodeRun) Worker() *work.Worker { return r.worker }

func (r *nodeRun) Started() time.Time { return r.plan.Env.Clock() }

func (r *nodeRun) Warnf(format string, args ...any) {
	r.plan.Env.Warn(&diag.Diagnostic{Position: r.node.Position, Warning: true, Message: r.node.Label + ": " + fmt.Sprintf(format, args...)})
}

func (r *nodeRun) TempDir() (string, error) { return r.scratch.Dir() }

func (r *nodeRun) Drop(rows int) { r.counts.Dropped.Add(int64(rows)) }

func (r *nodeRun) CountAdded(rows int) { r.counts.Added.Add(int64(rows)) }

func (r *nodeRun) CountMerged(rows int) { r.counts.Merged.Add(int64(rows)) }

func (r *nodeRun) stopClock() (restart func()) {
	stopped, before := time.Now(), r.away
	return func() { r.away = before + time.Since(stopped) }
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
	return stream.Drain(r.worker, r.settings.Limits, in, []*stream.Stage{r.stage(process)})
}

func (r *nodeRun) Collect(in stream.Stream, s table.Schema) (*table.Batch, error) {
	held, err := r.holdChain(in, loadWeight)
	if err != nil {
		return nil, err
	}
	defer held.Close()
	return r.unite(held, s)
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
