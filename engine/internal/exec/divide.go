package exec

import (
	"errors"

	"github.com/gander-geo/gander/engine/internal/partition"
	"github.com/gander-geo/gander/engine/internal/plan"
	"github.com/gander-geo/gander/engine/internal/store"
	"github.com/gander-geo/gander/engine/internal/stream"
	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
)

const (
	// mostParts bounds the files and buffers of one division. A part that is
	// still too large is divided again, up to mostDepth times.
	mostParts = 128
	mostDepth = 3
	// keyCost is a generous guess at the state for a row that streams by.
	keyCost = 128
	// A forced spill cuts even a few rows up, so that tests reach this code.
	forcedParts   = 3
	forcedRunSize = 4 << 10
)

// Divide runs the operator on all its rows if it has the memory, and else part by part.
func (r *nodeRun) Divide(in stream.Stream, d step.Division, operator step.Operator) (stream.Stream, error) {
	r.release()
	r.divisible = true
	defer func() { r.divisible = false }()
	in, err := r.weigh(in, d)
	if err == nil {
		var out stream.Stream
		if out, err = operator(r, in); err == nil {
			return out, nil
		}
	}
	// An error that is explained arose while rows were being read, which cannot be done again.
	excess, isExcess := errors.AsType[*tooLarge](err)
	if _, explained := errors.AsType[diag.List](err); !isExcess || explained {
		return in, err
	}
	r.release()
	switch {
	case r.depth < mostDepth:
		job := &dividedJob{nodeRun: r, division: d, operator: operator, chain: excess.chain}
		in, err = job.run(in, err)
	case d.Oversized != nil && excess.chain != nil:
		in, err = d.Oversized(r, once(excess.chain))
	}
	if err != nil {
		return in, r.explain(err, nil)
	}
	return in, nil
}

// weigh reserves the memory for an operator's own state, reading ahead for its size if need be.
func (r *nodeRun) weigh(in stream.Stream, d step.Division) (stream.Stream, error) {
	if d.Weight == 0 || r.depth == 0 && !r.settings.Spill && r.mayStream(d) {
		return in, nil
	}
	defer func() { r.prepaid.Store(r.reserved.Load()) }()
	if d.Source != nil {
		held, err := r.holdSide(d.Source.(plan.Side).Node)
		if err != nil {
			return in, err
		}
		return in, r.makeRoom(costOf(held, d.Weight))
	}
	held, err := r.holdChain(in, d.Weight)
	if err != nil {
		return in, err
	}
	return once(held), nil
}

func (r *nodeRun) mayStream(d step.Division) bool {
	if d.Source != nil {
		return d.Grows && d.Source.(plan.Side).Node.Repeatable()
	}
	return d.Grows || d.Streams && 0 < r.node.Rows && r.node.Rows*keyCost < r.budget.Left()/2
}

// once is a store's rows, after which the store is closed.
func once(held *store.Store) stream.Stream {
	return stream.Scan(held.Scan).Finally(held.Close)
}

// dividedJob is an operator's work, done in parts. Rows are ranked as they
// arrive, and what the parts make of them is merged by rank.
type dividedJob struct {
	*nodeRun
	division      step.Division
	operator      step.Operator
	chain, source *store.Store
}

func (j *dividedJob) run(in stream.Stream, excess error) (_ stream.Stream, err error) {
	chains, sources, err := j.split(in)
	if err != nil {
		return in, err
	}
	var outputs, rejects []*store.Store
	for i, chain := range chains {
		operator := step.Divisible(j.division, j.operator)
		if chain.Rows == j.chain.Rows && (j.source == nil || sources[i].Rows == j.source.Rows) && chain.Rows > 0 && !j.settings.Spill {
			if operator = j.division.Oversized; operator == nil {
				return in, excess // these rows all belong together
			}
		}
		outputs, rejects = append(outputs, j.depot.New()), append(rejects, j.depot.New())
		if err := j.runPart(operator, chain, sources[i], outputs[i], rejects[i]); err != nil {
			return in, err
		}
	}
	return j.merged(outputs), stream.Drain(j.worker, j.settings.Limits, j.merged(rejects), j.rejects)
}

func (j *dividedJob) split(in stream.Stream) (chains, sources []*store.Store, err error) {
	if j.chain == nil {
		if j.chain, err = j.hold(in); err != nil {
			return nil, nil, err
		}
	}
	defer j.chain.Close()
	weight := max(j.division.Weight, loadWeight)
	cost := costOf(j.chain, weight)
	if j.division.Source != nil {
		if j.source, err = j.holdSide(j.division.Source.(plan.Side).Node); err != nil {
			return nil, nil, err
		}
		cost += costOf(j.source, weight)
	}
	// Twice as many parts as would just fit leaves room for their being uneven.
	count := min(2+2*cost/max(j.budget.Left(), 1), mostParts)
	if j.settings.Spill {
		count = max(count, forcedParts)
	}
	parts, err := partition.New(j.worker, j.division, count, j.depth, j.chain, j.source)
	if err != nil {
		return nil, nil, err
	}
	if chains, err = j.scatter(j.ranked(), count, parts.Chain); err != nil || j.source == nil {
		return chains, make([]*store.Store, count), err
	}
	sources, err = j.scatter(stream.Scan(j.source.Scan), count, parts.Source())
	return chains, sources, err
}

// ranked is the chain's rows, numbered in order unless an outer division has done that.
func (j *dividedJob) ranked() stream.Stream {
	rows, next := stream.Scan(j.chain.Scan), int64(0)
	if j.depth > 0 {
		return rows
	}
	return j.Map(rows, func(t *stream.Task, b *table.Batch) error {
		var first int64
		err := t.InOrder(func() error {
			first, next = next, next+int64(b.Len)
			return nil
		})
		if err != nil {
			return err
		}
		return t.Emit(b.Ranked(first))
	})
}

func (j *dividedJob) scatter(rows stream.Stream, count int, route partition.Router) ([]*store.Store, error) {
	parts := make([]*store.Store, count)
	for i := range parts {
		parts[i] = j.depot.New()
	}
	err := j.Drain(rows, func(t *stream.Task, b *table.Batch) error {
		members, err := route(t.Worker, b)
		for i := 0; i < count && err == nil; i++ {
			if len(members[i]) > 0 {
				own := b.Take(members[i])
				err = t.Later(func() error { return parts[i].Add(own) })
			}
		}
		return err
	})
	for _, part := range parts {
		err = errors.Join(err, part.Seal())
	}
	return parts, err
}

func (j *dividedJob) runPart(operator step.Operator, chain, source, output, rejects *store.Store) error {
	pipeline := j.newPipelineRun(j.worker, j.pipeline)
	pipeline.depth = j.depth + 1
	defer pipeline.close()
	part := &nodeRun{pipelineRun: pipeline, node: j.node, counts: j.counts}
	defer part.release()
	if source != nil {
		pipeline.held[j.division.Source.(plan.Side).Node] = source
	}
	if j.rejects != nil {
		part.rejects = stream.Each(rejects.Add)
	}
	if chain.Rows == 0 {
		return nil
	}
	rows, err := operator(part, once(chain))
	if err == nil {
		err = stream.Drain(j.worker, j.runLimits(), rows, stream.Each(output.Add))
	}
	return errors.Join(err, output.Seal(), rejects.Seal())
}

func (j *dividedJob) merged(parts []*store.Store) stream.Stream {
	rows := stream.Scan(func(*work.Worker, table.Limits) (format.Scanner, error) {
		return store.MergeByRank(parts), nil
	})
	if j.depth > 0 {
		return rows
	}
	return rows.Through(&stream.Stage{Process: func(t *stream.Task, b *table.Batch) error {
		return t.Emit(b.Unranked())
	}})
}
