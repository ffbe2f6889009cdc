package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/gander-geo/gander/engine/internal/cluster"
	"github.com/gander-geo/gander/engine/internal/exec"
	"github.com/gander-geo/gander/engine/internal/plan"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/io/output"
)

// RunPart runs one of several shares of the base source, counting from 1. Each
// file of the output becomes a folder, in which it writes one file. The parts in
// turn have the rows of [Pipeline.Run]. A step that needs all rows is an error.
func (p *Pipeline) RunPart(ctx context.Context, o Options, part, parts int) (*Report, error) {
	r := p.newPartRun(o)
	return r.do(ctx, func(w *work.Worker, e *exec.Execution) (err error) {
		if part < 1 || part > parts || parts > output.MostParts {
			return fmt.Errorf("there is no part %d of %d: parts count from 1, to at most %d", part, parts, output.MostParts)
		}
		job, err := cluster.New(w, e.Plan(), cluster.Settings{Parts: parts, Task: part - 1, Alone: true})
		if err != nil {
			return err
		}
		target, err := e.Target()
		if err != nil {
			return err
		}
		out, err := e.Plan().Output.StartPart(w.Context(), target, slices.Sorted(maps.Keys(job.Layers())), part-1, parts)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, out.Close()) }()
		if err := job.RunAlone(e, out); err != nil {
			return err
		}
		return out.Commit(w, r.approve)
	})
}

func (p *Pipeline) newPartRun(o Options) *run {
	r := p.newRun(o, plan.Writing)
	r.env.InParts = true
	return r
}
