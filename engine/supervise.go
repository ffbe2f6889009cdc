package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gander-geo/gander/engine/internal/cache"
	"github.com/gander-geo/gander/engine/internal/exec"
	"github.com/gander-geo/gander/engine/internal/plan"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/io/format"
)

const (
	progressInterval = 100 * time.Millisecond
	// patience is how long a cancelled run may take to stop before it is left
	// to clean up by itself: some calls into C cannot be interrupted.
	patience = 500 * time.Millisecond
	// sharedBytes is how much of one pipeline's loaded sources a run with no
	// cache keeps for the next, if that is no more than a share of its memory.
	sharedBytes = 64 << 20
	sharedShare = 32
)

// run is one call of a pipeline's methods.
type run struct {
	pipeline *Pipeline
	options  Options
	env      plan.Env

	execution atomic.Pointer[exec.Execution] // nil until the plan is made

	mu       sync.Mutex // guards all below, and calls into the caller's code
	warnings Diagnostics
	returned bool
}

func (p *Pipeline) newRun(o Options, purpose plan.Purpose) *run {
	r := &run{pipeline: p, options: o}
	r.env = plan.Env{
		Purpose: purpose, Formats: p.engine.registry.Formats, Functions: p.engine.functions, Catalog: p.engine.catalog,
		Dir: o.Dir, Set: o.Params, Only: o.Only, LookupEnv: o.LookupEnv, Guard: o.Guard,
		Started: time.Now(), TempDir: o.TempDir, Warn: r.warn, Secrets: secretsOf(p.text),
	}
	if o.LookupEnv == nil {
		r.env.LookupEnv = os.LookupEnv
	}
	return r
}

// do plans the pipeline, and hands the plan to use on a goroutine of its own.
func (r *run) do(ctx context.Context, use func(*work.Worker, *exec.Execution) error) (*Report, error) {
	if r.options.OwnsProcess {
		var end func()
		ctx, end = r.ownProcess(ctx)
		defer end()
	}
	done := make(chan error, 1)
	release := r.pipeline.engine.hold()
	go func() {
		defer release()
		done <- work.Run(ctx, r.options.threads(), func(w *work.Worker) error { return r.plan(w, use) })
	}()
	err := r.await(ctx, done)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.returned = true
	return r.report(), asDiagnostics(err, r.env.Secrets)
}

func (r *run) await(ctx context.Context, done <-chan error) error {
	var tick <-chan time.Time
	if r.options.OnProgress != nil {
		tick = time.Tick(progressInterval)
	}
	for {
		select {
		case err := <-done:
			return err
		case <-tick:
			r.mu.Lock()
			r.options.OnProgress(r.report())
			r.mu.Unlock()
		case <-ctx.Done():
			select {
			case err := <-done:
				return err
			case <-time.After(patience):
				if execution := r.execution.Load(); execution != nil && execution.IsSwapping() {
					return <-done // the output may be the new one, and the caller must know
				}
				return context.Cause(ctx)
			}
		}
	}
}

func (r *run) plan(w *work.Worker, use func(*work.Worker, *exec.Execution) error) error {
	env := r.env
	if r.options.Cache != nil {
		env.Cache = r.options.Cache.items
	} else {
		env.Cache = cache.New(min(sharedBytes, r.options.memory()/sharedShare))
		defer env.Cache.Close()
	}
	env.Supplied = make(map[string]format.Source, len(r.options.Inputs))
	for id, input := range r.options.Inputs {
		source, err := input.open(env.Catalog)
		if err != nil {
			return fmt.Errorf("the rows supplied for source %q: %w", id, err)
		}
		env.Supplied[id] = source
	}
	built, err := plan.Build(w, r.pipeline.config, env)
	if err != nil {
		return err
	}
	defer built.Close()
	if err := r.approve(); err != nil {
		return err
	}
	execution := exec.New(built, r.options.settings())
	r.execution.Store(execution)
	if err = use(w, execution); err == nil && env.Purpose != plan.Writing {
		err = r.approve()
	}
	return errors.Join(err, execution.Close())
}

// callOut runs the caller's code, unless the call that it was given to has returned.
func (r *run) callOut(call func() error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.returned {
		return context.Canceled
	}
	return call()
}

func (r *run) warn(d *Diagnostic) {
	d = r.env.Secrets.MaskDiagnostic(d)
	_ = r.callOut(func() error {
		if r.warnings = append(r.warnings, d); r.options.OnWarning != nil {
			r.options.OnWarning(d)
		}
		return nil
	})
}

// approve fails a strict run that has had a warning.
func (r *run) approve() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.options.Strict || len(r.warnings) == 0 {
		return nil
	}
	problems := slices.Clone(r.warnings)
	for i, warning := range problems {
		problems[i] = new(*warning)
		problems[i].Warning = false
		problems[i].Hintf("a strict run fails on any warning")
	}
	return problems
}
