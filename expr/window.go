package expr

import (
	"slices"

	"github.com/gander-geo/gander/expr/fn"
	"github.com/gander-geo/gander/expr/internal/syntax"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/table"
)

// window is one use of a function with OVER.
type window struct {
	fn.Window
	inputs    func(*fn.Frame) ([]*table.Column, error)
	partition []*fn.Expr
	over      []*syntax.Node // the partition, as written
	order     ordering
	result    fn.Variable
}

func (c *checker) window(n *syntax.Node, f *Func) (*fn.Expr, error) {
	switch {
	case f.Window == nil && !f.Windowed:
		return nil, n.Errorf("%s cannot be used with OVER", n.Text)
	case !c.Windows:
		return nil, n.Errorf("window functions (%s with OVER) are not allowed here", n.Text).
			Hintf("make it a column with an attributes step first")
	}
	leave, err := c.enter(n)
	if err != nil {
		return nil, err
	}
	defer leave()
	win := &window{over: n.Over.Partition}
	if win.partition, err = c.checkAll(n.Over.Partition); err != nil {
		return nil, err
	}
	if win.order, err = c.ordering(n.Over.Order); err != nil {
		return nil, err
	}
	if known, err := c.windowFunction(win, n, f); err != nil || !known {
		return unknown(), err
	}
	c.windows = append(c.windows, win)
	return win.result.Expr(win.Type), nil
}

func (c *checker) windowFunction(win *window, n *syntax.Node, f *Func) (known bool, err error) {
	if f.Reduce == nil {
		win.Window, known, err = bind(c, n, n.Text, func(call *fn.Call) (fn.Window, error) {
			win.inputs = func(f *fn.Frame) ([]*table.Column, error) { return evalAll(f, call.Args) }
			return f.Window(call)
		})
		return known, err
	}
	g, err := c.aggregate(n, f)
	if g == nil {
		return false, err
	}
	win.Type, win.inputs, win.Eval = g.Type, g.inputs, g.overPartitions
	if n.Over.Order != nil {
		win.Eval = g.running
	}
	return true, nil
}

func sharedPartition(src string, windows []*window) []*fn.Expr {
	sameText := func(a, b *syntax.Node) bool { return src[a.Offset:a.Offset+a.Width] == src[b.Offset:b.Offset+b.Width] }
	if len(windows) == 0 || slices.ContainsFunc(windows, func(w *window) bool { return !slices.EqualFunc(w.over, windows[0].over, sameText) }) {
		return nil
	}
	return windows[0].partition
}

// bind computes the window's value for every row of f.
func (win *window) bind(f *fn.Frame) error {
	if f.Len == 0 {
		return nil
	}
	order, err := win.arrange(f)
	if err != nil {
		return err
	}
	inputs, err := win.inputs(f)
	if err != nil {
		return err
	}
	values, err := win.Eval(f.Worker, inputs, order)
	f.Bind(&win.result, values)
	return err
}

func (win *window) arrange(f *fn.Frame) (*fn.Order, error) {
	columns, err := evalAll(f, slices.Concat(win.partition, win.order.keys))
	if err != nil {
		return nil, err
	}
	split := len(win.partition)
	keys, comparers := make([]table.SortKey, split), make([]table.Comparer, len(columns))
	for i, c := range columns {
		if comparers[i] = table.Compare(c, c); i < split {
			keys[i].Column = c
		}
	}
	rows, err := table.Sort(f.Worker, f.Len, append(keys, win.order.over(columns[split:])...))
	if err != nil {
		return nil, err
	}
	order := &fn.Order{Rows: rows, Starts: []int{0}}
	partitions, ties := table.InTurn(comparers[:split]), table.InTurn(comparers[split:])
	for i := 1; i < len(rows); i++ {
		if before, row := int(rows[i-1]), int(rows[i]); partitions(before, row) != 0 {
			order.Starts = append(order.Starts, i)
		} else if ties(before, row) == 0 {
			order.Tied.Add(i)
		}
	}
	order.Starts = append(order.Starts, len(rows))
	return order, nil
}

// overPartitions gives each row the aggregate of its whole partition.
func (g *aggregate) overPartitions(w *work.Worker, inputs []*table.Column, order *fn.Order) (*table.Column, error) {
	groups, count := make([]int32, len(order.Rows)), len(order.Starts)-1
	for group := range count {
		for _, row := range order.Rows[order.Starts[group]:order.Starts[group+1]] {
			groups[row] = int32(group)
		}
	}
	state := g.start()
	if err := state.Add(inputs, groups, count); err != nil {
		return nil, err
	}
	results, err := state.Result(w, count)
	if err != nil {
		return nil, err
	}
	return fn.Take(results, groups)
}

// running gives each row the aggregate of its partition up to it and its ties.
func (g *aggregate) running(w *work.Worker, inputs []*table.Column, order *fn.Order) (*table.Column, error) {
	sorted := table.NewBatch(len(order.Rows), takeAll(inputs, order.Rows)...)
	zeros, given := make([]int32, sorted.Len), sorted.Size()
	start := func(int) *table.Column { return table.NewColumn(g.Type, 0) }
	parts, err := work.Gather(w, len(order.Starts)-1, start, func(w *work.Worker, out *table.Column, first, last int) error {
		for partition := first; partition < last; partition++ {
			state, end := g.start(), order.Starts[partition+1]
			for from, to := order.Starts[partition], 0; from < end; from = to {
				to = from + 1
				for order.Tied.Has(to) {
					to++
				}
				if err := addResult(w, state, sorted.Slice(from, to).Columns, zeros[:to-from], out); err != nil {
					return err
				}
				if err := fn.CheckGrowth(out.Len, out.Size()-given); err != nil {
					return err
				}
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	results, result := make([]int32, sorted.Len), int32(-1)
	for i, row := range order.Rows {
		if !order.Tied.Has(i) {
			result++
		}
		results[row] = result
	}
	return fn.Take(table.ConcatColumns(parts), results)
}

// addResult adds rows to a state's one group, and appends its new value to out.
func addResult(w *work.Worker, state fn.State, inputs []*table.Column, zeros []int32, out *table.Column) error {
	if err := state.Add(inputs, zeros, 1); err != nil {
		return err
	}
	value, err := state.Result(w, 1)
	if err != nil {
		return err
	}
	out.AppendRows(value, 0, 1)
	return w.Context().Err()
}
