// Package plan checks a config against its data, and fixes every column's type.
//
// [Build] opens the sources that are used, asks each step for its columns and
// operator, and reports all the problems that it finds together. It reads no
// rows beyond what a source needs to describe itself.
package plan

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/gander-geo/gander/engine/internal/cache"
	"github.com/gander-geo/gander/engine/internal/config"
	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/expr"
	"github.com/gander-geo/gander/geom/crs"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/secret"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
	"github.com/gander-geo/gander/io/input"
	"github.com/gander-geo/gander/io/output"
	"github.com/gander-geo/gander/io/web"
)

// Purpose is what a plan is for.
type Purpose int

// The purposes.
const (
	// Writing runs the pipelines into the config's output.
	Writing Purpose = iota
	// Checking opens nothing remote, and only warns of missing files.
	Checking
	// Collecting runs the pipelines for the caller, and needs no output.
	Collecting
	// Previewing is Collecting as far as Env.Point, whatever is wrong beyond it.
	Previewing
)

// Env is what a config is planned with.
type Env struct {
	Purpose   Purpose
	Formats   []format.Format
	Functions *expr.Functions
	Catalog   *crs.Catalog
	Cache     *cache.Cache
	// InParts is set if each file of the output is to be a folder of parts.
	InParts bool
	// Dir is where relative paths start; empty for the current folder.
	Dir string
	// Set replaces the defaults of parameters.
	Set map[string]string
	// Supplied stands in for the sources of these ids. Each is scanned at most once.
	Supplied map[string]format.Source
	// Only, unless empty, names the pipelines to plan. Those that they read from follow.
	Only      []string
	Point     Point
	LookupEnv func(name string) (string, bool)
	// Secrets is told of every value that messages must not show.
	Secrets *secret.Set
	// Guard, if set, may refuse any URI that is to be read or written.
	Guard   func(uri string) error
	Started time.Time
	// TempDir is the folder for scratch files; empty for the system's.
	TempDir string
	// Warn takes warnings, from any goroutine and for as long as the plan runs.
	Warn func(*diag.Diagnostic)
}

// Clock is the time that expressions and funcs see: the start, in the whole
// milliseconds that a GeoPackage holds.
func (e Env) Clock() time.Time { return e.Started.Truncate(time.Millisecond) }

// Plan is a config that is ready to run.
type Plan struct {
	Env       Env
	Config    *config.Config
	Output    *output.Layout // may be nil, unless the purpose is Writing or Checking
	Pipelines []*Pipeline
	// Previewed is the layer that holds the rows at Env.Point.
	Previewed *Layer

	inputs *input.Opener
	lease  *cache.Lease
	uses   map[*opened]*use
}

// builder is the planning of one config.
type builder struct {
	*Plan
	worker   *work.Worker
	places   *config.Places
	problems diag.List
	params   map[string]*table.Column
	used     []bool      // by table.Field.Origin
	planned  []*Pipeline // by job; nil until needed
}

// Build plans a config. The error is a [diag.List]. The caller closes the plan.
func Build(w *work.Worker, c *config.Config, env Env) (*Plan, error) {
	b := &builder{
		Plan:   &Plan{Env: env, Config: c, lease: env.Cache.Lease(), uses: map[*opened]*use{}},
		worker: w, places: c.Places, problems: slices.Clone(c.Problems),
		used: make([]bool, 1), planned: make([]*Pipeline, len(c.Jobs)),
	}
	b.inputs = input.NewOpener(env.Formats, env.Dir, env.TempDir, web.DefaultPolicy())
	b.planParams()
	b.planOutput()
	for _, job := range b.chooseJobs() {
		b.pipelineOf(job)
	}
	b.Pipelines = slices.DeleteFunc(b.planned, func(p *Pipeline) bool { return p == nil })
	b.problems.Sort()
	// A value that an alias repeats, or that several layers share, is checked more than once.
	b.problems = slices.CompactFunc(b.problems, func(a, b *diag.Diagnostic) bool { return a.Error() == b.Error() })
	for _, problem := range b.problems {
		if problem.Warning {
			env.Warn(problem)
		}
	}
	problems := b.problems.Errors()
	if env.Purpose == Previewing && b.Previewed == nil && len(problems) == 0 {
		problems = diag.List{diag.Errorf("there is nothing to preview at %s", env.Point)}
	}
	if len(problems) > 0 && b.Previewed == nil {
		b.Close()
		return nil, problems
	}
	return b.Plan, nil
}

// Close lets go of the sources.
func (p *Plan) Close() {
	p.lease.Release()
	_ = p.inputs.Close() // it holds only copies
}

func (b *builder) chooseJobs() (jobs []int) {
	var names []string
	for i, job := range b.Config.Jobs {
		names = append(names, job.Name)
		chosen := len(b.Env.Only) == 0 || slices.Contains(b.Env.Only, job.Name)
		if b.Env.Purpose == Previewing {
			chosen = i+1 == max(b.Env.Point.Pipeline, 1)
		}
		if chosen {
			jobs = append(jobs, i)
		}
	}
	for _, name := range b.Env.Only {
		if !slices.Contains(names, name) {
			b.errorf(nil, "there is no pipeline %q", name).Hintf("the pipelines are %s", strings.Join(names, ", ")).Suggest(name, names)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(b.Env.Supplied)) {
		if !slices.ContainsFunc(b.Config.Jobs, func(job config.Job) bool {
			return slices.ContainsFunc(job.Sources, func(s config.Source) bool { return s.ID == id })
		}) {
			b.errorf(nil, "rows were supplied for source %q, but there is none", id)
		}
	}
	return jobs
}

func (b *builder) pipelineOf(job int) *Pipeline {
	if b.planned[job] == nil {
		b.planned[job] = b.planJob(job)
	}
	return b.planned[job]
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
	names, key := b.Config.LayerNames, b.Config.Output
	writes := b.Env.Purpose == Writing || b.Env.Purpose == Checking
	uri, err := b.expand(*key)
	if err == nil && *key != "" {
		b.Output, err = output.Locate(b.Env.Formats, b.Env.Dir, uri, len(names))
	}
	var layers []string
	for _, name := range names {
		if err == nil && writes && b.Output != nil && b.Output.CheckName(string(*name)) == nil {
			layers, err = append(layers, string(*name)), b.allow(b.Output.PathOf(string(*name)))
		}
	}
	if err == nil && b.Env.Purpose == Writing && !b.Env.InParts && b.Output != nil {
		err = b.Output.Prepare(layers)
	}
	switch {
	case writes && err != nil:
		b.report(b.places.Of(key), err)
	case writes && *key == "" && !b.places.Broken(b.Config.OutputOwner):
		b.errorf(b.Config.OutputOwner, "there is no output path").Hintf("name a file to write, such as result.gpkg")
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
		if writes && b.Output != nil {
			if err := b.Output.CheckName(string(*name)); err != nil {
				b.report(b.places.Of(name), err)
			}
		}
	}
}
