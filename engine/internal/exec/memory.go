package exec

import (
	"errors"
	"fmt"

	"github.com/gander-geo/gander/engine/internal/store"
	"github.com/gander-geo/gander/engine/internal/stream"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/memory"
	"github.com/gander-geo/gander/internal/table"
)

// Of a run's memory, steps may reserve a half, and stores keep an eighth. The
// rest is for batches on their way, the readers and writers, and garbage.
const (
	stepShare  = 2
	storeShare = 8
)

const (
	// loadWeight is the memory that loaded rows need for each of their bytes:
	// the copy that joins their batches up, and then an index or a result.
	loadWeight = 2
	// rowCost is what each row needs beside, for its place in lists and trees.
	rowCost = 96
)

func costOf(s *store.Store, weight int) int { return cost(s.Rows, s.Bytes, weight) }

func cost(rows, bytes, weight int) int { return bytes*weight + rows*rowCost }

// tooLarge says that a step needs more memory than is left.
type tooLarge struct {
	needed, limit int
	// chain is the step's own rows, if it has read them.
	chain *store.Store
}

func (e *tooLarge) Error() string {
	return fmt.Sprintf("it needs these rows in memory together, which takes a limit of at least %s rather than %s",
		memory.Size(max(e.needed*stepShare, e.limit+e.limit/4)), memory.Size(e.limit))
}

func (e *tooLarge) Unwrap() error {
	return diag.Errorf("out of memory").Hintf("raise --memory, or give the step fewer rows or columns at a time")
}

func (r *nodeRun) Spare() int { return r.budget.Left() }

func (r *nodeRun) Reserve(bytes int) error {
	left := int(r.prepaid.Add(-int64(bytes)))
	if left >= 0 {
		return nil
	}
	lacking := min(-left, bytes)
	r.prepaid.Add(int64(lacking))
	return r.claim(lacking)
}

func (r *nodeRun) claim(bytes int) error {
	if !r.budget.Reserve(bytes) {
		return &tooLarge{needed: bytes + int(r.reserved.Load()), limit: r.settings.Memory}
	}
	r.reserved.Add(int64(bytes))
	return nil
}

// release gives back what the step has reserved.
func (r *nodeRun) release() {
	r.prepaid.Store(0)
	r.budget.Release(int(r.reserved.Swap(0)))
}

// hold reads rows into a store.
func (p *pipelineRun) hold(rows stream.Stream) (*store.Store, error) {
	held := p.depot.New()
	if err := stream.Drain(p.worker, p.settings.Limits, rows, stream.Each(held.Add)); err != nil {
		return nil, err
	}
	return held, held.Seal()
}

// makeRoom reserves what it takes to load rows. A forced division finds none.
func (r *nodeRun) makeRoom(bytes int) error {
	if r.divisible && r.settings.Spill && r.depth == 0 {
		return &tooLarge{}
	}
	return r.claim(bytes)
}

// unite reads a store as one batch.
func (r *nodeRun) unite(held *store.Store, s table.Schema) (*table.Batch, error) {
	batches, err := stream.Batches(r.worker, r.settings.Limits, stream.Scan(held.Scan))
	if err != nil {
		return nil, err
	}
	if len(batches) == 0 {
		return table.NullBatch(s, 0), nil
	}
	return table.JoinLarge(r.worker, batches)
}

// holdChain has the step's own rows in a store, with room to work on them.
func (r *nodeRun) holdChain(in stream.Stream, weight int) (*store.Store, error) {
	defer r.stopClock()()
	held, err := r.hold(in)
	if err != nil {
		return nil, err
	}
	err = r.makeRoom(costOf(held, weight))
	if excess, ok := errors.AsType[*tooLarge](err); ok {
		excess.chain = held
	}
	return held, err
}
