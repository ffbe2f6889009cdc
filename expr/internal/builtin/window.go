package builtin

import (
	"github.com/gander-geo/gander/expr/fn"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/table"
)

func windowFuncs() []fn.Func {
	return []fn.Func{{
		Name: "row_number", Window: ranking{}.window,
		Doc:     "The row's place in its partition, from 1. Ties keep their order.",
		Example: example("row_number() OVER (ORDER BY n DESC)", "3 1 2"),
	}, {
		Name: "rank", Window: ranking{shareTies: true}.window,
		Doc:     "The place of the first row that ties with this one.",
		Example: example("rank() OVER (ORDER BY n DESC)", "3 1 1"),
	}, {
		Name: "dense_rank", Window: ranking{shareTies: true, dense: true}.window,
		Doc:     "As rank, with no gaps after ties.",
		Example: example("dense_rank() OVER (ORDER BY n DESC)", "2 1 1"),
	}, {
		Name: "lag", Params: "value[, offset[, default]]", Window: neighbour(-1),
		Doc:     "The value of the row before, or of one further back; NULL or the default if there is none.",
		Example: example("lag(s) OVER ()", "NULL b a"),
	}, {
		Name: "lead", Params: "value[, offset[, default]]", Window: neighbour(1),
		Doc:     "The value of the row after, or of one further on; NULL or the default if there is none.",
		Example: example("lead(n, 1, 0) OVER ()", "2 2 0"),
	}}
}

// ranking numbers the rows of each partition.
type ranking struct{ shareTies, dense bool }

func (how ranking) window(*fn.Call) (fn.Window, error) {
	return fn.Window{Type: fn.Integer.Type(), Eval: how.eval}, nil
}

func (how ranking) eval(_ *work.Worker, _ []*table.Column, order *fn.Order) (*table.Column, error) {
	ranks := make([]int64, len(order.Rows))
	for i, start := range order.Starts[:len(order.Starts)-1] {
		rank := 0
		for at := start; at < order.Starts[i+1]; at++ {
			switch {
			case how.shareTies && order.Tied.Has(at):
			case how.dense:
				rank++
			default:
				rank = at - start + 1
			}
			ranks[order.Rows[at]] = int64(rank)
		}
	}
	return table.FromValues(fn.Integer.Type(), ranks, nil), nil
}

func neighbour(direction int) func(*fn.Call) (fn.Window, error) {
	eval := func(_ *work.Worker, args []*table.Column, order *fn.Order) (*table.Column, error) {
		offsets, picks := table.Values[int64](args[1]), make([]int32, len(order.Rows))
		for i, end := range order.Starts[1:] {
			for at := order.Starts[i]; at < end; at++ {
				row := order.Rows[at]
				switch other := at + direction*int(bounded(offsets[row])); {
				case args[1].IsNull(int(row)):
					picks[row] = table.NoRow
				case order.Starts[i] <= other && other < end:
					picks[row] = order.Rows[other]
				default:
					picks[row] = int32(len(picks)) + row
				}
			}
		}
		return fn.Take(table.ConcatColumns([]*table.Column{args[0], args[2]}), picks)
	}
	return func(c *fn.Call) (fn.Window, error) {
		c.Args = append(c.Args, []*fn.Expr{fn.WholeLiteral("1"), fn.Null(table.Type{})}[len(c.Args)-1:]...)
		t := c.Args[0].Type
		c.Args[2] = c.Args[2].Cast(t)
		return fn.Window{Type: t, Eval: eval}, c.WantAt(1, fn.Integer.Type())
	}
}
