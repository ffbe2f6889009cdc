package step

import (
	"time"

	"github.com/gander-geo/gander/geom/crs"
	"github.com/gander-geo/gander/internal/table"
)

// Planner is what a step consults while it is planned.
//
// A key is a pointer to one of the step's fields, or to anything inside them,
// and stands for that value's place in the pipeline file; nil is the step
// itself. Methods report their own errors and return a harmless stand-in, whose
// type is NULL. Asking for a column is what makes the reader load it.
type Planner interface {
	// Errorf reports a problem. Advice may be added to what it returns.
	Errorf(key any, format string, args ...any) *Diagnostic
	// Warnf reports something that does not stop the run.
	Warnf(key any, format string, args ...any) *Diagnostic
	// Given reports whether the key was written, even if as null.
	Given(key any) bool
	// Within is a planner whose messages, and those of what it compiles, start
	// with subject, such as `column "area"`.
	Within(subject string) Planner

	// Column finds a column of in by name, ignoring case.
	Column(in Schema, key any, name string) Column
	// Geometry finds the geometry of the step's rows, or of its source.
	Geometry(in Schema) Column
	// Use has columns loaded that the step reads without naming them.
	Use(fields ...Field)

	// Value compiles an expression that gives a value for each row. It and the
	// next three take SQL that was written at key, or built from what was.
	Value(in Schema, key any, sql SQL) Expr
	// Windowed is Value where window functions are allowed.
	Windowed(in Schema, key any, sql SQL) Expr
	// Condition compiles an expression that is true for the rows to keep.
	Condition(in Schema, key any, sql SQL) Expr
	// Aggregate compiles an expression that gives a value for each group.
	// Outside its aggregate functions it can use only the groups' keys.
	Aggregate(in, keys Schema, key any, sql SQL) Aggregation

	// Source finds the rows that id names, as they stand at this step.
	Source(id *SourceID) Input
	// Snapshot names the rows that reach the step, as a new branch.
	Snapshot(id *string)
	// Rejects declares the layer for rejected rows, and reports whether it is set.
	Rejects(name *LayerName, rows Schema) bool

	// Projected refuses a geographic working CRS. Use names what measures
	// distance or area, as a user would find it: "buffer", "func area".
	Projected(key any, use string)
	// WorkingCRS is nil if no CRS is known anywhere.
	WorkingCRS() *crs.CRS
	// CRS looks a code up; nil if it is unknown.
	CRS(code *CRSCode) *crs.CRS
	// Transformer is nil if the two CRSs are equivalent. Needing one from or to
	// an unknown working CRS is an error.
	Transformer(key any, from, to *crs.CRS) *crs.Transformer

	// Expand replaces each ${name} in text by that parameter or environment variable.
	Expand(text string) (string, error)
	// Allow asks whether the run may reach a URL. It stays usable while the
	// pipeline runs, from any goroutine.
	Allow(url string) error
	// Previewing reports whether the rows are only for a look, so that a step
	// may keep its costs down.
	Previewing() bool
	// Table reads a whole local file, as a source with no other keys would.
	Table(key any, path, format string) (Schema, *Batch)
}

// Column is a field that a step has been granted.
type Column struct {
	Field
	Index int // -1 for a stand-in
}

// Of picks the column out of a batch.
func (c Column) Of(b *Batch) *table.Column { return b.Columns[c.Index] }

// Input is rows that a step reads beside its chain.
type Input interface {
	Schema() Schema
	// Larger reports whether it is likely to have more rows than the chain.
	Larger() bool
}

// Expr is a compiled expression, which any number of workers may evaluate.
type Expr interface {
	Type() table.Type
	// HasWindow reports whether Eval must be given all the rows as one batch.
	HasWindow() bool
	// Partition is a [KeyFunc] for the rows that its windows need together.
	Partition(w *Worker, b *Batch) ([]*table.Column, error)
	// IsPartitioned reports whether Partition gives any keys.
	IsPartitioned() bool
	// Constant is a column of the one value that all rows get; else nil.
	Constant() *table.Column
	Eval(w *Worker, b *Batch) (*table.Column, error)
	// Select lists, in order, the rows for which a condition is true.
	Select(w *Worker, b *Batch) ([]int32, error)
}

// Aggregation is a compiled expression over groups of rows.
type Aggregation interface {
	Type() table.Type
	// Buffers reports whether an accumulator may keep something of every row.
	Buffers() bool
	// Inputs evaluates what the aggregate functions take, for the given rows of
	// b, or all if rows is nil. Any number of workers may call it.
	Inputs(w *Worker, b *Batch, rows []int32) ([]*table.Column, error)
	// Start makes an accumulator in which every group is empty.
	Start() Accumulator
}

// Accumulator folds rows into groups. It is for one goroutine at a time.
type Accumulator = interface {
	// Add adds each row of inputs to its group. Rows must come in row order.
	Add(inputs []*table.Column, groups []int32) error
	// Size is the bytes that it holds beyond a value for each group.
	Size() int
	// Result is a value for each row of keys, which has a row for each group.
	Result(w *Worker, keys *Batch) (*table.Column, error)
}

// Run is what an operator works with while the pipeline runs.
type Run interface {
	// Worker is the worker that the operator was called on.
	Worker() *Worker
	// Started is the run's one reading of the clock.
	Started() time.Time
	// Warnf tells the user something, naming the step, from any goroutine.
	Warnf(format string, args ...any)
	// TempDir makes a folder for scratch files, which the run removes.
	TempDir() (string, error)
	// Drop accounts for rows that leave the chain outside a [Process].
	Drop(rows int)
	// CountAdded accounts for rows that the step gives beyond one for each that
	// came in, and CountMerged for rows that live on only as part of others. A run
	// fails unless in + added = out + rejected + dropped + merged. Any goroutine
	// may call them, and [Pairs.Emit] does its own counting.
	CountAdded(rows int)
	CountMerged(rows int)
	// Preceding is for a step that goes by the places of its rows, and is asked
	// just before the Map that counts them: how many rows come before the first
	// that it will see. That is 0 unless a cluster shares the rows.
	Preceding() int
	// Undivided is asked first by a step that keeps any other state from batch
	// to batch, so that a cluster gives it all the rows. The error is for the
	// operator to return.
	Undivided() error

	// Load reads all of a source. Other steps may share the batch.
	Load(source Input) (*Batch, error)
	// Shared builds what a step derives from a loaded source, such as an
	// index, once for all the steps that ask by the same name. Later and
	// concurrent runs may get it too, so it must hold nothing of a worker's.
	Shared(source Input, name string, build func(rows *Batch) (any, error)) (any, error)
	// Stream reads a source without holding it.
	Stream(source Input) (Stream, error)

	// Map is the rows that process emits. It is fused with the steps around it.
	// Any ends are called after the last batch.
	Map(in Stream, process Process, ends ...func() error) Stream
	// Drain gives every batch to process, and returns when it has had them all.
	Drain(in Stream, process Process) error
	// Collect reads all of a stream, whose columns are those of s.
	Collect(in Stream, s Schema) (*Batch, error)
	// Rows streams batches from memory, cut to size.
	Rows(batches ...*Batch) Stream
	// Sort is the rows in order, however many they are. Ties keep their order.
	Sort(in Stream, order Order) (Stream, error)
	// Spool starts a place to set rows aside in.
	Spool(s Schema) Spool
	// Divide runs an operator, in parts if it is too large for memory. It first
	// gives back what the step has reserved.
	Divide(in Stream, d Division, operator Operator) (Stream, error)
	// Reserve claims memory that the step needs beyond the rows that it loads or
	// collects, such as GEOS's, until its last row has left. Any goroutine may
	// call it. The error is for the operator to return.
	Reserve(bytes int) error
	// Spare is how many bytes could be reserved now.
	Spare() int
}

// Spool keeps rows in order, on disk if they are many. It is for one goroutine at a time.
type Spool interface {
	Add(b *Batch) error
	// Done gives the rows, which can be read like a source's until the pipeline ends.
	Done() (Input, error)
}
