package step

import (
	"github.com/gander-geo/gander/internal/table"
)

// Division says which rows an operator needs to see together. With it, a job
// that is too large for memory can be done in parts, with the same result.
//
// The operator must give its rows in the order of the rows that they come from,
// and make them with [Batch.Take] and the like, which keep a row's origin. It
// must load its source before it reads its own rows. With a source, what it
// makes of one row may not depend on the chain's other rows.
type Division struct {
	// Source is the source that the operator reads, if any.
	Source Input
	// Keys, on the chain's rows, and SourceKeys, on the source's, give columns
	// of the same types. Rows with equal keys belong together.
	Keys, SourceKeys KeyFunc
	// Keyless is set if Keys gives no columns, so that all rows belong together.
	Keyless bool
	// Near, in place of keys, has each row belong with the features near it.
	Near *Nearness

	// Weight is for an operator that keeps state of its own, rather than
	// collecting or loading its rows: how many bytes it may need for each byte
	// that it reads of its source or, without one, of the chain.
	// What the operator reserves is taken from that first.
	Weight int
	// Streams is set if that state is at most about the rows' keys. Rows that
	// are expected to be few enough are then not weighed first.
	Streams bool
	// Grows is set if no rows need be weighed first, as the operator reserves its
	// state as it goes. If that fails, it must set the rest of its own rows aside,
	// or else return the error before it has read any.
	Grows bool
	// Oversized, if set, takes over for rows that all belong together and yet
	// are too large. Without it, they fail the run.
	Oversized Operator
}

// KeyFunc evaluates keys for each row, on any worker.
type KeyFunc func(w *Worker, b *Batch) ([]*table.Column, error)

// Nearness is how far from a row the features that matter to it can lie.
type Nearness struct {
	Chain, Source Column // the geometries
	Reach         float64
	// Bound, if set, tightens the reach. It gets some of the source's rows, and
	// gives a function that finds each row's reach, on any worker.
	Bound func(w *Worker, sample *Batch) (func(w *Worker, rows *Batch) ([]float64, error), error)
}

// Divisible is an operator that may be run on parts of its rows.
func Divisible(d Division, operator Operator) Operator {
	return func(r Run, in Stream) (Stream, error) { return r.Divide(in, d, operator) }
}

// Order evaluates the keys to sort by, on any worker.
type Order func(w *Worker, b *Batch) ([]table.SortKey, error)
