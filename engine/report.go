package engine

import (
	"slices"
	"time"

	"github.com/gander-geo/gander/engine/internal/exec"
	"github.com/gander-geo/gander/engine/internal/plan"
	"github.com/gander-geo/gander/geom/crs"
	"github.com/gander-geo/gander/internal/secret"
	"github.com/gander-geo/gander/internal/table"
)

// Report describes a run's plan, and what it has done so far.
type Report struct {
	Name string `json:"name"`
	// Output is the file to write, or the folder of several.
	Output   string        `json:"output,omitempty"`
	Started  time.Time     `json:"started"`
	Duration time.Duration `json:"duration_ns"`
	// Pipelines is empty until the plan is made, and so if that fails.
	Pipelines []PipelineReport `json:"pipelines"`
	Warnings  Diagnostics      `json:"warnings"`

	secrets *secret.Set
}

// PipelineReport describes one pipeline.
type PipelineReport struct {
	Name       string `json:"name"`
	Number     int    `json:"number"` // in the file, from 1
	WorkingCRS string `json:"working_crs,omitempty"`
	// Steps are the sources and steps that run, each after those that it reads.
	Steps  []StepReport  `json:"steps"`
	Layers []LayerReport `json:"layers"`
}

// StepReport accounts for the rows of one source or step.
type StepReport struct {
	Label string `json:"label"`
	// Step is its number in the pipeline, from 1. Source is set instead for a
	// source or derived source, and for what their keys do.
	Step   int    `json:"step,omitempty"`
	Source string `json:"source,omitempty"`
	// Reads are indexes into the pipeline's Steps: the chain, then any others.
	Reads   []int    `json:"reads,omitempty"`
	Columns []Column `json:"columns"`
	// Expected is a guess at how many rows a source has; 0 if there is none.
	Expected int64 `json:"expected,omitempty"`
	Counts
}

// Counts are rows, and the time spent on them, summed over the cores. Rejected
// rows went to a rejects layer, and dropped ones nowhere. Added rows are those
// beyond one for each that came in, and merged ones live on as part of others.
// Once a run has succeeded, In + Added = Out + Rejected + Dropped + Merged.
type Counts struct {
	In       int64         `json:"in"`
	Out      int64         `json:"out"`
	Rejected int64         `json:"rejected"`
	Dropped  int64         `json:"dropped"`
	Added    int64         `json:"added,omitempty"`
	Merged   int64         `json:"merged,omitempty"`
	Time     time.Duration `json:"time_ns"`
}

// LayerReport describes one layer. Its counts are those of its filter, mapping and writer.
type LayerReport struct {
	Name    string `json:"name"`
	Path    string `json:"path,omitempty"`
	CRS     string `json:"crs,omitempty"`
	Rejects bool   `json:"rejects,omitempty"`
	// From is the index of the step whose rows, or rejects, it has.
	From    int      `json:"from"`
	Columns []Column `json:"columns"`
	Counts
}

// Column is a column's name, and its type as SQL spells it.
type Column struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

// report is the run as it stands. The caller holds its lock.
func (r *run) report() *Report {
	report := &Report{
		Name: r.pipeline.config.Name, Started: r.env.Started, Duration: time.Since(r.env.Started), Warnings: slices.Clone(r.warnings),
		secrets: r.env.Secrets,
	}
	execution := r.execution.Load()
	if execution == nil {
		return report
	}
	built := execution.Plan()
	if built.Output != nil {
		report.Output = report.Mask(built.Output.Path)
	}
	for _, pipeline := range built.Pipelines {
		described := PipelineReport{Name: pipeline.Name, Number: pipeline.Number, WorkingCRS: nameOf(pipeline.WorkingCRS)}
		for _, node := range pipeline.Nodes {
			described.Steps = append(described.Steps, describeStep(execution, pipeline, node))
		}
		for _, layer := range pipeline.Layers {
			described.Layers = append(described.Layers, describeLayer(execution, pipeline, layer))
		}
		report.Pipelines = append(report.Pipelines, described)
	}
	return report
}

func describeStep(e *exec.Execution, pipeline *plan.Pipeline, node *plan.Node) StepReport {
	s := StepReport{Label: node.Label, Step: node.Step, Source: node.ID, Columns: columnsOf(node.Schema), Counts: countsOf(e, node)}
	if node.Source != nil {
		s.In, s.Expected = s.Out+s.Dropped, int64(node.Rows)
		return s
	}
	for _, read := range append([]*plan.Node{node.Input}, node.Sides...) {
		s.Reads = append(s.Reads, slices.Index(pipeline.Nodes, read))
	}
	return s
}

func describeLayer(e *exec.Execution, pipeline *plan.Pipeline, layer *plan.Layer) LayerReport {
	l := LayerReport{
		Name: layer.Name, CRS: nameOf(layer.CRS), Rejects: layer.IsRejects,
		From: slices.Index(pipeline.Nodes, layer.From), Columns: columnsOf(layer.Schema),
	}
	if output := e.Plan().Output; output != nil {
		l.Path = e.Plan().Env.Secrets.Mask(output.PathOf(layer.Name))
	}
	writing := e.Writing(layer)
	l.Out, l.Time = writing.Out.Load(), time.Duration(writing.Nanoseconds.Load())
	l.In = l.Out
	for _, stage := range layer.Stages {
		c := countsOf(e, stage)
		l.In, l.Dropped, l.Time = max(l.In, c.In), l.Dropped+c.Dropped, l.Time+c.Time
	}
	return l
}

func countsOf(e *exec.Execution, node *plan.Node) Counts {
	c := e.Counts(node)
	return Counts{
		In: c.In.Load(), Out: c.Out.Load(), Rejected: c.Rejected.Load(), Dropped: c.Dropped.Load(),
		Added: c.Added.Load(), Merged: c.Merged.Load(), Time: time.Duration(c.Nanoseconds.Load()),
	}
}

func columnsOf(s table.Schema) []Column {
	columns := make([]Column, len(s.Fields))
	for i, field := range s.Fields {
		columns[i] = Column{field.Name, field.Type.String()}
	}
	return columns
}

func nameOf(system *crs.CRS) string {
	if system == nil {
		return ""
	}
	return system.String()
}
