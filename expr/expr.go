// Package expr compiles and evaluates the SQL of pipelines.
//
// [Compile] and [CompileCondition] give a [Program], which has a value for each
// row of a batch; [CompileAggregate] gives an [Aggregation], which has one for
// each group. Types are settled when compiling, and a mistake is an [*Error]. A
// fault in the data is a [diag.RowError]. What is compiled never changes, so any
// number of workers may share it.
//
// Functions are declared with package [fn]. An expression may nest 1,000 deep,
// and what it may make is bounded by [fn.MaxValue] and [fn.MaxBatch].
package expr

import (
	"time"

	"github.com/gander-geo/gander/expr/fn"
	"github.com/gander-geo/gander/geom/crs"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/table"
)

// Error is a mistake in an expression, with its place in the source.
type Error = fn.Error

// Env is what an expression may refer to.
type Env struct {
	// Schema is the rows' columns. If it is Partial, any other name is taken for
	// a column, and whatever rests on one has the type NULL.
	Schema table.Schema
	// Use, if set, is called for each column read. A batch may lack the others.
	Use       func(column int)
	Params    map[string]*table.Column // one row each
	Functions *Functions
	Now       func() time.Time
	Catalog   *crs.Catalog
	Windows   bool // whether window functions are allowed
}

// Program is an expression that gives a value for each row.
type Program struct {
	root      *fn.Expr
	windows   []*window
	partition []*fn.Expr // the one that all windows have, if they do
}

// Compile checks an expression.
func Compile(src string, env Env) (*Program, error) {
	c := newChecker(src, env)
	root, err := c.checkSource()
	if err != nil {
		return nil, err
	}
	return &Program{root: root, windows: c.windows, partition: sharedPartition(src, c.windows)}, nil
}

// CompileCondition is [Compile] for an expression that is true or false.
func CompileCondition(src string, env Env) (*Program, error) {
	p, err := Compile(src, env)
	if err != nil {
		return nil, err
	}
	if p.root, err = p.root.Condition(); err != nil {
		return nil, err
	}
	if p.root.Fault != nil {
		return nil, p.root.Fault
	}
	return p, nil
}

// Type is the type of the values.
func (p *Program) Type() table.Type { return p.root.Type }

// HasWindow reports whether Eval must be given all the rows as one batch.
func (p *Program) HasWindow() bool { return len(p.windows) > 0 }

// Partition evaluates keys such that Eval may be given just the rows that agree
// on them. There are none unless all windows have the same PARTITION BY.
func (p *Program) Partition(w *work.Worker, b *table.Batch) ([]*table.Column, error) {
	return evalAll(fn.NewFrame(w, b), p.partition)
}

// IsPartitioned reports whether Partition gives any keys.
func (p *Program) IsPartitioned() bool { return len(p.partition) > 0 }

// Constant is a column of the one value that all rows get; else nil.
func (p *Program) Constant() *table.Column { return p.root.Constant }

// Eval gives a value for each row of b.
func (p *Program) Eval(w *work.Worker, b *table.Batch) (*table.Column, error) {
	f := fn.NewFrame(w, b)
	// Windows come first, since they see all rows, whichever reach them.
	for _, window := range p.windows {
		if err := window.bind(f); err != nil {
			return nil, err
		}
	}
	return p.root.EvalAll(f)
}

// Select lists, in order, the rows of b for which a condition is true.
func (p *Program) Select(w *work.Worker, b *table.Batch) ([]int32, error) {
	passed, err := p.Eval(w, b)
	if err != nil {
		return nil, err
	}
	return fn.TrueRows(passed), nil
}
