package engine

import (
	"cmp"
	"context"
	"errors"
	"os"
	"runtime"
	"sync"
	"time"

	"github.com/gander-geo/gander/engine/internal/exec"
	"github.com/gander-geo/gander/engine/internal/plan"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/table"
)

// Options are the settings of one run. The zero value is the defaults.
type Options struct {
	// Dir is where relative paths start; the current folder if empty.
	Dir string
	// Params replaces the defaults of the file's parameters.
	Params map[string]string
	// Threads is how many cores to use; all if 0. It never changes the result.
	Threads int
	// BatchRows is the most rows in a batch. It never changes the result.
	BatchRows int
	// TempDir is where scratch files go; the system's folder if empty.
	TempDir string
	// OnWarning, if set, gets each warning as it arises, one at a time.
	OnWarning func(*Diagnostic)
}

// Check validates the pipeline, and the local files that it reads, without
// running it. The report is never nil.
func (p *Pipeline) Check(ctx context.Context, o Options) (*Report, error) {
	return p.withPlan(ctx, o, true, func(*work.Worker, *plan.Plan, *Report) error { return nil })
}

// Run validates the pipeline and writes its output. If it fails or is
// cancelled, the previous output stays as it was. The report is never nil.
func (p *Pipeline) Run(ctx context.Context, o Options) (*Report, error) {
	return p.withPlan(ctx, o, false, func(w *work.Worker, built *plan.Plan, report *Report) error {
		limits := table.DefaultLimits()
		limits.Rows = cmp.Or(max(o.BatchRows, 0), limits.Rows)
		execution := exec.New(built, limits)
		defer report.count(built, execution)
		return execution.Write(w)
	})
}

func (p *Pipeline) withPlan(ctx context.Context, o Options, offline bool, use func(*work.Worker, *plan.Plan, *Report) error) (*Report, error) {
	report := &Report{Name: p.config.Name, Pipelines: len(p.config.Jobs), Started: time.Now()}
	scratch := scratch{parent: o.TempDir}
	var warning sync.Mutex
	env := plan.Env{
		Formats: p.engine.registry.Formats, Functions: p.engine.functions, Catalog: p.engine.catalog,
		Dir: o.Dir, Set: o.Params, LookupEnv: os.LookupEnv, Started: report.Started, Offline: offline, TempDir: scratch.newDir,
		Warn: func(d *Diagnostic) {
			warning.Lock()
			defer warning.Unlock()
			if report.Warnings = append(report.Warnings, d); o.OnWarning != nil {
				o.OnWarning(d)
			}
		},
	}
	err := work.Run(ctx, cmp.Or(max(o.Threads, 0), runtime.GOMAXPROCS(0)), func(w *work.Worker) error {
		built, err := plan.Build(w, p.config, env)
		if err != nil {
			return err
		}
		defer built.Close() // sources are only read, so closing them can lose nothing
		report.Output = built.Output.Path
		return use(w, built, report)
	})
	err = errors.Join(err, scratch.remove())
	report.Duration = time.Since(report.Started)
	return report, asDiagnostics(err)
}

// scratch is a run's folder of temporary files, made when first needed.
type scratch struct {
	parent string
	mu     sync.Mutex
	root   string
}

func (s *scratch) newDir() (dir string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.root == "" {
		if s.root, err = os.MkdirTemp(s.parent, "gander-"); err != nil {
			return "", err
		}
	}
	return os.MkdirTemp(s.root, "")
}

func (s *scratch) remove() error { return os.RemoveAll(s.root) }
