package expr

import (
	"slices"

	"github.com/gander-geo/gander/expr/fn"
	"github.com/gander-geo/gander/expr/internal/syntax"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
)

// Aggregation is an expression that gives a value for each group of rows.
type Aggregation struct {
	root       *fn.Expr
	aggregates []*aggregate
}

// Accumulator folds rows into groups, which are numbered from 0 and may come in
// any order. It is for one goroutine at a time.
type Accumulator = interface {
	// Add adds each row of inputs to its group. Rows must come in row order.
	Add(inputs []*table.Column, groups []int32) error
	// Size is the bytes that it holds beyond a value for each group.
	Size() int
	// Result is a value for each row of keys, which has a row for each group.
	Result(w *work.Worker, keys *table.Batch) (*table.Column, error)
}

// CompileAggregate checks an expression whose aggregate functions read the
// rows of env. Outside them it can use only the groups' keys.
func CompileAggregate(src string, env Env, keys table.Schema) (*Aggregation, error) {
	env.Windows = false
	c := newChecker(src, env)
	c.keys = &keys
	root, err := c.checkSource()
	if err != nil {
		return nil, err
	}
	return &Aggregation{root: root, aggregates: c.aggregates}, nil
}

// Type is the type of the values.
func (a *Aggregation) Type() table.Type { return a.root.Type }

// Buffers reports whether an accumulator may keep something of every row.
func (a *Aggregation) Buffers() bool {
	return slices.ContainsFunc(a.aggregates, func(g *aggregate) bool { return !g.Folds || g.distinct || g.order.keys != nil })
}

// Inputs evaluates what the aggregate functions take, for the given rows of b,
// or all if rows is nil.
func (a *Aggregation) Inputs(w *work.Worker, b *table.Batch, rows []int32) ([]*table.Column, error) {
	f := fn.NewFrame(w, b)
	if rows != nil {
		f = f.Take(rows)
	}
	var inputs []*table.Column
	for _, g := range a.aggregates {
		own, err := g.inputs(f)
		if err != nil && rows != nil {
			err = diag.InRows(err, rows)
		}
		if err != nil {
			return nil, err
		}
		inputs = append(inputs, own...)
	}
	return inputs, nil
}

// Start makes an accumulator in which every group is empty.
func (a *Aggregation) Start() Accumulator {
	acc := &accumulator{Aggregation: a}
	for _, g := range a.aggregates {
		acc.states = append(acc.states, g.start())
	}
	return acc
}

type accumulator struct {
	*Aggregation
	states []fn.State
	count  int
}

func (a *accumulator) Add(inputs []*table.Column, groups []int32) error {
	if len(groups) == 0 {
		return nil
	}
	a.count = max(a.count, int(slices.Max(groups))+1)
	for i, g := range a.aggregates {
		if err := a.states[i].Add(inputs[:g.width()], groups, a.count); err != nil {
			return err
		}
		inputs = inputs[g.width():]
	}
	return nil
}

func (a *accumulator) Size() (size int) {
	for _, state := range a.states {
		size += fn.SizeOf(state)
	}
	return size
}

func (a *accumulator) Result(w *work.Worker, keys *table.Batch) (*table.Column, error) {
	f := fn.NewFrame(w, keys)
	for i, g := range a.aggregates {
		values, err := a.states[i].Result(w, keys.Len)
		if err != nil {
			return nil, err
		}
		f.Bind(&g.result, values)
	}
	return a.root.EvalAll(f)
}

// aggregate is one use of an aggregate function.
type aggregate struct {
	fn.Reducer
	args     []*fn.Expr
	distinct bool
	order    ordering
	filter   *fn.Expr
	result   fn.Variable
}

func (c *checker) grouped(n *syntax.Node, f *Func) (*fn.Expr, error) {
	if c.keys == nil && c.within == "" {
		err := n.Errorf("%s is an aggregate function, but a value for each row is needed here", n.Text)
		if c.Windows && f.Windowed {
			err.Hint = "add OVER () after it to take it over all rows"
		}
		return nil, err
	}
	leave, err := c.enter(n)
	if err != nil {
		return nil, err
	}
	defer leave()
	g, err := c.aggregate(n, f)
	if g == nil {
		return unknown(), err
	}
	c.aggregates = append(c.aggregates, g)
	return g.result.Expr(g.Type), nil
}

// aggregate is nil if the type of an argument cannot be told.
func (c *checker) aggregate(n *syntax.Node, f *Func) (*aggregate, error) {
	g := &aggregate{distinct: n.Distinct}
	reducer, known, err := bind(c, n, n.Text, func(call *fn.Call) (fn.Reducer, error) {
		defer func() { g.args = call.Args }()
		return f.Reduce(call)
	})
	if err != nil {
		return nil, err
	}
	g.Reducer = reducer
	if g.order, err = c.ordering(n.Order); err != nil {
		return nil, err
	}
	if n.Filter != nil {
		if g.filter, err = c.check(n.Filter); err == nil {
			g.filter, err = g.filter.Condition()
		}
	}
	if err != nil || !known {
		return nil, err
	}
	return g, nil
}

// inputs is the arguments, then the ORDER BY keys, then any filter.
func (g *aggregate) inputs(f *fn.Frame) ([]*table.Column, error) {
	wanted := slices.Concat(g.args, g.order.keys)
	if g.filter == nil {
		return evalAll(f, wanted)
	}
	passed, err := g.filter.EvalAll(f)
	if err != nil {
		return nil, err
	}
	// Rows that fail the filter must raise no errors, so they get NULL.
	rows := fn.TrueRows(passed)
	inputs, err := evalAll(f.Take(rows), wanted)
	if err != nil {
		return nil, diag.InRows(err, rows)
	}
	places := slices.Repeat([]int32{table.NoRow}, f.Len)
	for place, row := range rows {
		places[row] = int32(place)
	}
	return append(takeAll(inputs, places), passed), nil
}

// width is the number of inputs.
func (g *aggregate) width() int {
	if g.filter != nil {
		return len(g.args) + len(g.order.keys) + 1
	}
	return len(g.args) + len(g.order.keys)
}

func (g *aggregate) start() fn.State {
	state := g.Start()
	if g.order.keys != nil {
		state = &orderedState{aggregate: g}
	}
	if g.distinct {
		state = &distinctState{State: state, args: len(g.args), seen: table.NewGrouper()}
	}
	if g.filter != nil {
		state = filteredState{state}
	}
	return state
}

func evalAll(f *fn.Frame, all []*fn.Expr) (columns []*table.Column, err error) {
	columns = make([]*table.Column, len(all))
	for i, e := range all {
		if columns[i], err = e.EvalAll(f); err != nil {
			return nil, err
		}
	}
	return columns, nil
}

func takeAll(columns []*table.Column, rows []int32) []*table.Column {
	taken := make([]*table.Column, len(columns))
	for i, c := range columns {
		taken[i] = c.Take(rows)
	}
	return taken
}
