// Package work spreads a run over the cores.
//
// All of a run's code executes on a [Worker], which carries the run's
// cancellation and a GEOS context of its own. [Worker.ForEach] shares a loop
// with whichever cores are idle, and may be nested freely.
package work

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/gander-geo/gander/geom/geos"
)

// Worker is what one goroutine may use without locking.
type Worker struct {
	pool *pool
	geos *geos.Context
}

type pool struct {
	ctx     context.Context
	threads int
	idle    atomic.Int32 // cores that no worker is using

	mu       sync.Mutex
	resting  []*Worker
	contexts []*geos.Context
}

// Run calls task on a worker that may keep up to threads cores busy. A panic
// on any worker is returned as an error.
func Run(ctx context.Context, threads int, task func(*Worker) error) error {
	p := &pool{ctx: ctx, threads: threads}
	p.idle.Store(int32(threads - 1))
	stop := context.AfterFunc(ctx, func() { p.eachContext((*geos.Context).Interrupt) })
	defer p.close()
	defer stop()
	err := Guard(func() error { return task(&Worker{pool: p}) })
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx) // not the symptom that an interrupted call reported
	}
	return err
}

// Guard calls task, and returns a panic in it as a [Bug].
func Guard(task func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = &Bug{Cause: cause, Stack: debug.Stack()}
		}
	}()
	return task()
}

// Bug is a panic, caught so that the run can clean up after itself.
type Bug struct {
	Cause any
	Stack []byte
}

func (b *Bug) Error() string {
	return fmt.Sprintf("internal error, which is a bug in gander: %v\n%s", b.Cause, b.Stack)
}

// Context is the run's context. Long loops should check its Err now and then.
func (w *Worker) Context() context.Context { return w.pool.ctx }

// Threads is the most cores that the run keeps busy.
func (w *Worker) Threads() int { return w.pool.threads }

// GEOS is the worker's own context, which lasts as long as the run.
func (w *Worker) GEOS() *geos.Context {
	if w.geos == nil {
		w.geos = geos.NewContext()
		w.pool.mu.Lock()
		defer w.pool.mu.Unlock()
		w.pool.contexts = append(w.pool.contexts, w.geos)
		if w.pool.ctx.Err() != nil {
			w.geos.Interrupt()
		}
	}
	return w.geos
}

func (p *pool) eachContext(visit func(*geos.Context)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, c := range p.contexts {
		visit(c)
	}
}

func (p *pool) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, c := range p.contexts {
		c.Close()
	}
	p.contexts = nil
}

// recruit claims an idle core, if there is one.
func (p *pool) recruit() *Worker {
	if idle := p.idle.Load(); idle <= 0 || !p.idle.CompareAndSwap(idle, idle-1) {
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if last := len(p.resting) - 1; last >= 0 {
		w := p.resting[last]
		p.resting = p.resting[:last]
		return w
	}
	return &Worker{pool: p}
}

func (p *pool) dismiss(w *Worker) {
	p.mu.Lock()
	p.resting = append(p.resting, w)
	p.mu.Unlock()
	p.idle.Add(1)
}

// Idle lends w's core to other workers' loops for as long as wait blocks.
func (w *Worker) Idle(wait func()) {
	w.pool.idle.Add(1)
	defer w.pool.idle.Add(-1)
	wait()
}
