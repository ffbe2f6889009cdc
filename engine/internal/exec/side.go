package exec

import (
	"github.com/gander-geo/gander/engine/internal/cache"
	"github.com/gander-geo/gander/engine/internal/plan"
	"github.com/gander-geo/gander/engine/internal/store"
	"github.com/gander-geo/gander/engine/internal/stream"
	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/internal/table"
)

func (r *nodeRun) Stream(source step.Input) (stream.Stream, error) {
	defer r.stopClock()()
	return r.rows(source.(plan.Side).Node)
}

// keptRows are loaded rows, with the counts of their node and of those that it reads.
type keptRows struct {
	rows   *table.Batch
	counts []*stream.Counts
}

// recallCounts reports, for nodes that the cache has spared a run, what they did before.
func (p *pipelineRun) recallCounts() {
	for node, before := range p.recalled {
		if now := p.counts[node]; !p.started[node] {
			now.In.Store(before.In.Load())
			now.Out.Store(before.Out.Load())
			now.Dropped.Store(before.Dropped.Load())
		}
	}
}

func (r *nodeRun) Load(source step.Input) (*table.Batch, error) {
	node := source.(plan.Side).Node
	if all := r.loaded[node]; all != nil {
		return all, nil
	}
	fresh := false
	value, err := r.cached(node, "", func() (any, int, error) {
		all, err := r.loadSide(node)
		if fresh = true; err != nil {
			return nil, 0, err
		}
		kept := keptRows{rows: all}
		for n := node; n != nil; n = n.Input {
			kept.counts = append(kept.counts, r.Counts(n))
		}
		return kept, all.Size(), nil
	})
	if err != nil {
		return nil, err
	}
	all := value.(keptRows).rows
	if !fresh {
		if err := r.makeRoomForSide(cost(all.Len, all.Size(), loadWeight)); err != nil {
			return nil, err
		}
		n := node
		for _, counts := range value.(keptRows).counts {
			r.recalled[n], n = counts, n.Input
		}
	}
	r.loaded[node] = all
	return all, nil
}

// makeRoomForSide reserves memory until the pipeline ends, as later steps may share the rows.
func (r *nodeRun) makeRoomForSide(bytes int) error {
	err := r.makeRoom(bytes)
	if err == nil {
		r.loadedCost += bytes
		r.reserved.Add(-int64(bytes))
	}
	return err
}

// spool is a [step.Spool].
type spool struct {
	*store.Store
	run    *pipelineRun
	schema table.Schema
}

func (r *nodeRun) Spool(s table.Schema) step.Spool { return spool{r.depot.New(), r.pipelineRun, s} }

func (s spool) Add(b *table.Batch) error {
	if b.Len == 0 {
		return nil
	}
	return s.Store.Add(b)
}

func (s spool) Done() (step.Input, error) {
	node := &plan.Node{Schema: s.schema, Rows: s.Rows, Held: true}
	s.run.held[node] = s.Store
	return plan.Side{Node: node}, s.Seal()
}

// holdSide has a source's rows in a store, for the rest of the pipeline.
func (r *nodeRun) holdSide(node *plan.Node) (*store.Store, error) {
	defer r.stopClock()()
	rows, err := r.rows(node)
	if held := r.held[node]; err != nil || held != nil && r.loaded[node] == nil {
		return held, err
	}
	held, err := r.hold(rows)
	if err == nil {
		r.held[node] = held
	}
	return held, err
}

func (r *nodeRun) loadSide(node *plan.Node) (*table.Batch, error) {
	held, err := r.holdSide(node)
	if err == nil {
		err = r.makeRoomForSide(costOf(held, loadWeight))
	}
	if err != nil {
		return nil, err
	}
	all, err := r.unite(held, node.Schema)
	held.Replace(all) // a stream that was made of it may be yet to run
	return all, err
}

func (r *nodeRun) Shared(source step.Input, name string, build func(*table.Batch) (any, error)) (any, error) {
	key := sharedKey{source.(plan.Side).Node, name}
	if built, ok := r.shared[key]; ok {
		return built, nil
	}
	all, err := r.Load(source)
	if err != nil {
		return nil, err
	}
	built, err := r.cached(key.node, name, func() (any, int, error) {
		built, err := build(all)
		return built, all.Size(), step.At(err, all) // an index keeps its rows alive
	})
	if err == nil {
		r.shared[key] = built
	}
	return built, err
}

// cached builds something of a node's rows, unless an earlier pipeline or run has.
func (r *nodeRun) cached(node *plan.Node, name string, build func() (value any, size int, err error)) (any, error) {
	if node.Identity == "" || r.depth > 0 || r.sample != nil && r.pipeline.Base == node.Root() && !r.pipeline.Base.Held {
		value, _, err := build()
		return value, err
	}
	return r.lease.Get(r.worker.Context(), node.Identity+"\x00"+name, func() (item cache.Item, err error) {
		item.Value, item.Size, err = build()
		return item, err
	})
}
