package engine

import (
	"context"

	"github.com/gander-geo/gander/geom/crs"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/memory"
	"github.com/gander-geo/gander/internal/scratch"
)

// Preload opens the database of CRSs, which otherwise holds up the first run in a
// process by some milliseconds. A short-lived program may call it in a goroutine as it starts.
func Preload() { crs.Preload() }

// ownProcess does what [Options.OwnsProcess] promises, until end is called.
func (r *run) ownProcess(ctx context.Context) (_ context.Context, end func()) {
	// With all scratch files in one folder, they can go without the run's help.
	files := scratch.New(r.env.TempDir)
	scratch.Sweep(r.env.TempDir)
	if dir, err := files.Dir(); err == nil { // else a run that needs files will say why
		r.env.TempDir = dir
	}
	ctx, stop := context.WithCancelCause(ctx)
	watched := make(chan struct{})
	go func() {
		defer close(watched)
		if limit := r.options.memory(); memory.Watch(ctx, limit) {
			stop(r.outOfMemory(limit))
		}
	}()
	return ctx, func() {
		stop(nil)
		<-watched
		if execution := r.execution.Load(); execution != nil {
			execution.Discard()
		}
		_ = files.Remove() // else the next run sweeps them up
	}
}

func (r *run) outOfMemory(limit int) error {
	problem := diag.Errorf("out of memory: the run needs more than its limit of %s", memory.Size(limit)).
		Hintf("raise --memory, or lower --threads")
	if execution := r.execution.Load(); execution != nil {
		if node := execution.AtWork(); node != nil {
			problem.Message, problem.Position = node.Label+": "+problem.Message, node.Position
		}
	}
	return problem
}
