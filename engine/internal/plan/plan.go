// Package plan checks a config against its data, and fixes every column's type.
//
// [Build] opens the sources that are used, asks each step for its columns and
// operator, and reports all the problems that it finds together. It reads no
// rows beyond what a source needs to describe itself.
package plan

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/gander-geo/gander/engine/internal/config"
	"github.com/gander-geo/gander/engine/internal/load"
	"github.com/gander-geo/gander/engine/internal/store"
	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/expr"
	"github.com/gander-geo/gander/geom/crs"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
	"github.com/gander-geo/gander/io/output"
)

// Env is what a config is planned with.
type Env struct {
	Formats   []format.Format
	Functions *expr.Functions
	Catalog   *crs.Catalog
	// Dir is where relative paths start; empty for the current folder.
	Dir string
	// Set replaces the defaults of parameters.
	Set       map[string]string
	LookupEnv func(name string) (string, bool)
	Started   time.Time
	// Offline is for a check: it opens nothing remote, and only warns of missing files.
	Offline bool
	TempDir func() (string, error)
	// Warn takes warnings, from any goroutine and for as long as the plan runs.
	Warn func(*diag.Diagnostic)
}

// Plan is a config that is ready to run.
type Plan struct {
	Env       Env
	Config    *config.Config
	Output    *output.Layout
	Pipelines []*Pipeline

	opened map[string]format.Source // by all that a request consists of
}

// Pipeline is the graph of one pipeline.
type Pipeline struct {
	Name string
	// Nodes are the sources and steps that run, each after those that it reads.
	Nodes []*Node
	// Layers are in the order of writing: the pipeline's own, then its rejects.
	Layers []*Layer
}

// Node is rows at one point of a pipeline: a source's, or what a step makes of
// those of other nodes.
type Node struct {
	Label    string // for messages: `step 2 (buffer)`
	Position diag.Position
	Schema   table.Schema
	Rows     int // a guess at how many

	Source   *load.Source // set for a source, and Input and Operator for all others
	Input    *Node
	Sides    []*Node
	Operator step.Operator
	Rejects  *Layer

	// Held rows are kept for the several nodes that read them. Others stream
	// by, and a source is scanned again for each.
	Held bool
	// Whole is set if the operator needs all rows at once for a window function.
	Whole bool
}

// Layer is an output layer, and the nodes that only it needs.
type Layer struct {
	format.Layer
	IsRejects bool
	// From is the rows that it is made of; for rejects, the step that rejects them.
	From *Node
	// Stages filter, map and reproject those rows, in this order.
	Stages []*Node
	// Copy, if set, also gets the rows, for a later pipeline to read.
	Copy *store.Store
}

// builder is the planning of one config.
type builder struct {
	*Plan
	worker   *work.Worker
	places   *config.Places
	problems diag.List
	params   map[string]*table.Column
	used     []bool // by table.Field.Origin
}

// Build plans a config. The error is a [diag.List]. The caller closes the plan.
func Build(w *work.Worker, c *config.Config, env Env) (*Plan, error) {
	b := &builder{
		Plan:   &Plan{Env: env, Config: c, opened: map[string]format.Source{}},
		worker: w, places: c.Places, problems: slices.Clone(c.Problems), used: make([]bool, 1),
	}
	b.planParams()
	b.planOutput()
	for i := range c.Jobs {
		b.Pipelines = append(b.Pipelines, b.planJob(&c.Jobs[i]))
	}
	b.problems.Sort()
	// A value that an alias repeats, or that several layers share, is checked more than once.
	b.problems = slices.CompactFunc(b.problems, func(a, b *diag.Diagnostic) bool { return a.Error() == b.Error() })
	for _, problem := range b.problems {
		if problem.Warning {
			env.Warn(problem)
		}
	}
	if problems := b.problems.Errors(); len(problems) > 0 {
		_ = b.Close() // nothing was written, and the problems matter more
		return nil, problems
	}
	return b.Plan, nil
}

// Close closes the sources.
func (p *Plan) Close() (err error) {
	for _, source := range p.opened {
		err = errors.Join(err, source.Close())
	}
	return err
}

func (b *builder) report(at diag.Position, err error) *diag.Diagnostic {
	problem := diag.From(err)
	problem.Position = at
	b.problems = append(b.problems, problem)
	return problem
}

func (b *builder) errorf(key any, format string, args ...any) *diag.Diagnostic {
	return b.report(b.places.Of(key), diag.Errorf(format, args...))
}

func (b *builder) planOutput() {
	names := b.Config.LayerNames
	if key := b.Config.Output; key != nil {
		uri, err := b.expand(*key)
		if err == nil {
			b.Output, err = output.Locate(b.Env.Formats, b.Env.Dir, uri, len(names))
		}
		if err != nil {
			b.report(b.places.Of(key), err)
		}
	}
	first := map[string]*step.LayerName{}
	for _, name := range names {
		folded := strings.ToLower(string(*name))
		if other := first[folded]; other != nil {
			b.errorf(name, "there is already a layer %q", *other).
				Hintf("it is on line %d; names must differ in more than case", b.places.Of(other).Line)
			continue
		}
		first[folded] = name
		if b.Output != nil {
			if err := b.Output.CheckName(string(*name)); err != nil {
				b.report(b.places.Of(name), err)
			}
		}
	}
}
