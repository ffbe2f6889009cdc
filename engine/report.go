package engine

import (
	"errors"
	"time"

	"github.com/gander-geo/gander/engine/internal/exec"
	"github.com/gander-geo/gander/engine/internal/plan"
	"github.com/gander-geo/gander/internal/diag"
)

// Report says what a run did, as far as it got.
type Report struct {
	Name      string
	Pipelines int
	// Output is the file written, or the folder of several.
	Output   string
	Started  time.Time
	Duration time.Duration
	Steps    []StepReport
	Layers   []LayerReport
	Warnings Diagnostics
}

// StepReport accounts for the rows of one source or step.
type StepReport struct {
	Pipeline, Label            string
	In, Out, Rejected, Dropped int64
	// Time is summed over the cores.
	Time time.Duration
}

// LayerReport describes one layer written.
type LayerReport struct {
	Pipeline, Layer string
	Path            string
	Rows            int64
	Rejects         bool
}

func (r *Report) count(built *plan.Plan, execution *exec.Execution) {
	for _, pipeline := range built.Pipelines {
		for _, node := range pipeline.Nodes {
			c := execution.Counts(node)
			s := StepReport{
				Pipeline: pipeline.Name, Label: node.Label, Time: time.Duration(c.Nanoseconds.Load()),
				In: c.In.Load(), Out: c.Out.Load(), Rejected: c.Rejected.Load(), Dropped: c.Dropped.Load(),
			}
			if node.Source != nil {
				s.In = s.Out + s.Dropped
			}
			r.Steps = append(r.Steps, s)
		}
		for _, layer := range pipeline.Layers {
			r.Layers = append(r.Layers, LayerReport{
				Pipeline: pipeline.Name, Layer: layer.Name, Path: built.Output.PathOf(layer.Name),
				Rows: execution.Written(layer), Rejects: layer.IsRejects,
			})
		}
	}
}

// asDiagnostics gives every failure one form. Its cause stays within reach of errors.Is.
func asDiagnostics(err error) error {
	if err == nil {
		return nil
	}
	if list, ok := errors.AsType[Diagnostics](err); ok {
		return list
	}
	return Diagnostics{diag.From(err)}
}
