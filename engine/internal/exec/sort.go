package exec

import (
	"slices"
	"sync/atomic"

	"github.com/gander-geo/gander/engine/internal/store"
	"github.com/gander-geo/gander/engine/internal/stream"
	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
)

// leastRunShare keeps runs from being tiny when other steps have all the memory.
const leastRunShare = 32

// sorter sorts as many rows at a time as memory allows, and merges those runs.
// The keys travel as further columns, so that each is evaluated once.
type sorter struct {
	*nodeRun
	own     int             // columns before the keys
	keys    []table.SortKey // without their columns
	pending []*table.Batch  // each in order
	cost    atomic.Int64
	runs    []*store.Store
}

func (r *nodeRun) Sort(in stream.Stream, order step.Order) (stream.Stream, error) {
	s, room := &sorter{nodeRun: r}, int64(max(r.budget.Left(), r.settings.Memory/leastRunShare))
	if r.settings.Spill {
		room = forcedRunSize
	}
	err := r.Drain(in, func(t *stream.Task, b *table.Batch) error {
		keys, err := order(t.Worker, b)
		if err != nil {
			return err
		}
		for _, key := range keys {
			b = b.Append(key.Column)
		}
		if b, err = b.Sorted(t.Worker, keys); err != nil {
			return err
		}
		err = t.Later(func() error {
			s.add(b, keys)
			return nil
		})
		if err != nil || s.cost.Load() < room {
			return err
		}
		return t.InOrder(func() error {
			if s.cost.Load() < room {
				return nil // an earlier batch has seen to it
			}
			return s.spill(t.Worker)
		})
	})
	if err != nil {
		return in, err
	}
	sorted, err := s.finish()
	return r.Map(sorted, func(t *stream.Task, b *table.Batch) error { return t.Emit(b.WithColumns(b.Columns[:s.own]...)) }), err
}

func (s *sorter) add(b *table.Batch, keys []table.SortKey) {
	s.own = len(b.Columns) - len(keys)
	for i := range keys {
		keys[i].Column = nil
	}
	s.keys, s.pending = keys, append(s.pending, b)
	s.cost.Add(int64(cost(b.Len, b.Size(), loadWeight)))
}

func (s *sorter) keysOf(b *table.Batch) []table.SortKey {
	keys := slices.Clone(s.keys)
	for i := range keys {
		keys[i].Column = b.Columns[s.own+i]
	}
	return keys
}

// sortPending takes the rows that have come since the last spill, in order.
func (s *sorter) sortPending() stream.Stream {
	pending := s.pending
	s.pending = nil
	return stream.Scan(func(w *work.Worker, _ table.Limits) (format.Scanner, error) {
		return store.MergeBatches(w, pending, s.keysOf, table.DefaultLimits().Bytes)
	})
}

func (s *sorter) spill(w *work.Worker) error {
	s.cost.Store(0)
	if err := s.addRun(w, s.sortPending()); err != nil || len(s.runs) < mostParts {
		return err
	}
	all := s.mergedRuns()
	s.runs = nil
	return s.addRun(w, all)
}

func (s *sorter) addRun(w *work.Worker, sorted stream.Stream) error {
	run := s.depot.New()
	s.runs = append(s.runs, run)
	if err := stream.Drain(w, s.runLimits(), sorted, stream.Each(run.Add)); err != nil {
		return err
	}
	return run.Seal()
}

func (s *sorter) mergedRuns() stream.Stream {
	runs := s.runs
	return stream.Scan(func(*work.Worker, table.Limits) (format.Scanner, error) { return store.Merge(runs, s.keysOf), nil })
}

func (s *sorter) finish() (stream.Stream, error) {
	if len(s.runs) == 0 && s.claim(int(s.cost.Load())) == nil {
		return s.sortPending(), nil
	}
	err := s.spill(s.worker)
	return s.mergedRuns(), err
}

// runLimits keep pages small, as a merge holds one of every run.
func (r *nodeRun) runLimits() table.Limits {
	return table.Limits{Rows: r.settings.Limits.Rows, Bytes: r.settings.Limits.Bytes / 4}
}
