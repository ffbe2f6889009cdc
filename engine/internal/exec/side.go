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

func (r *nodeRun) Load(source step.Input) (*table.Batch, error) {
	node := source.(plan.Side).Node
	if all := r.loaded[node]; all != nil {
		return all, nil
	}
	all, err := r.cached(node, "", func() (any, int, error) {
		all, err := r.loadSide(node)
		if err != nil {
			return nil, 0, err
		}
		return all, all.Size(), nil
	})
	if err != nil {
		return nil, err
	}
	r.loaded[node] = all.(*table.Batch)
	r.Counts(node).Out.CompareAndSwap(0, int64(r.loaded[node].Len)) // if it came from the cache
	return r.loaded[node], nil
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
		err = r.makeRoom(held, loadWeight)
	}
	if err != nil {
		return nil, err
	}
	// Later steps may share the rows, so their memory is the pipeline's.
	r.loadedCost += costOf(held, loadWeight)
	r.reserved.Add(-int64(costOf(held, loadWeight)))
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
