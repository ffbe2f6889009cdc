package builtin

import (
	"github.com/gander-geo/gander/expr/fn"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/table"
)

func aggregateFuncs() []fn.Func {
	return []fn.Func{{
		Name: "count", Params: "[value]", Reduce: count, Windowed: true,
		Doc:     "The number of values that are not NULL, or with * of rows.",
		Example: example("count(s)", "2"),
	}, {
		Name: "count_if", Params: "condition", Reduce: countIf,
		Doc:     "The number of rows for which a condition is true.",
		Example: example("count_if(n > 1)", "2"),
	}, {
		Name: "sum", Params: "number", Reduce: sum, Windowed: true,
		Doc:     "The total. That of integers has 128 bits.",
		Example: example("sum(n)", "5"),
	}, {
		Name: "avg", Params: "number", Reduce: average, Windowed: true,
		Doc:     "The mean.",
		Example: example("round(avg(n), 2)", "1.67"),
	}, {
		Name: "min", Params: "value", Reduce: best(-1), Windowed: true,
		Doc:     "The smallest value.",
		Example: example("min(s)", "a"),
	}, {
		Name: "max", Params: "value", Reduce: best(1), Windowed: true,
		Doc:     "The largest value.",
		Example: example("max(n)", "2"),
	}, {
		Name: "arg_min", Aliases: []string{"min_by"}, Params: "value, by", Reduce: best(-1),
		Doc:     "The value of the first row with the smallest by. A row in which either is NULL is skipped.",
		Example: example("arg_min(s, n)", "b"),
	}, {
		Name: "arg_max", Aliases: []string{"max_by"}, Params: "value, by", Reduce: best(1), Windowed: true,
		Doc:     "The value of the first row with the largest by. A row in which either is NULL is skipped.",
		Example: example("arg_max(s, n)", "a"),
	}, {
		Name: "any_value", Params: "value", Reduce: keeping(preference{skipNulls: true}), Windowed: true,
		Doc:     "The first value that is not NULL.",
		Example: example("any_value(s)", "b"),
	}, {
		Name: "first", Params: "value", Reduce: keeping(preference{}),
		Doc:     "The value of the first row, even if NULL.",
		Example: example("first(s ORDER BY n DESC)", "a"),
	}, {
		Name: "last", Params: "value", Reduce: keeping(preference{latest: true}),
		Doc:     "The value of the last row, even if NULL.",
		Example: example("last(s)", "NULL"),
	}, {
		Name: "mode", Params: "value", Reduce: mode, Windowed: true,
		Doc:     "The most frequent value; of several, the one that appears first.",
		Example: example("mode(n)", "2"),
	}, {
		Name: "bool_and", Params: "condition", Reduce: truthOf(-1), Windowed: true,
		Doc:     "Whether every value is true.",
		Example: example("bool_and(n > 1)", "false"),
	}, {
		Name: "bool_or", Params: "condition", Reduce: truthOf(1), Windowed: true,
		Doc:     "Whether any value is true.",
		Example: example("bool_or(n > 1)", "true"),
	}, {
		Name: "string_agg", Params: "value[, separator]", Reduce: joinGroup, Windowed: true,
		Doc:     "The values as text, with a comma or another separator between.",
		Example: example("string_agg(s, '+' ORDER BY s)", "a+b"),
	}, {
		Name: "list", Aliases: []string{"array_agg"}, Params: "value", Reduce: listGroup, Windowed: true,
		Doc:     "The values as a list, NULLs included.",
		Example: example("list(s)", "[b, a, NULL]"),
	}, {
		Name: "median", Params: "value", Reduce: func(c *fn.Call) (fn.Reducer, error) { return quantileAt(c, 0.5) },
		Doc:     "The middle value, or the mean of the middle two.",
		Example: example("median(n)", "2.0"),
	}, {
		Name: "quantile_cont", Params: "value, fraction", Reduce: quantile,
		Doc:     "The value a fraction of the way from the smallest to the largest, interpolated between neighbours.",
		Example: example("quantile_cont(n, 0.25)", "1.5"),
	}, {
		Name: "variance", Params: "number", Reduce: spread(false),
		Doc:     "The sample variance; NULL for fewer than two values.",
		Example: example("round(variance(n), 3)", "0.333"),
	}, {
		Name: "stddev", Params: "number", Reduce: spread(true),
		Doc:     "The sample standard deviation; NULL for fewer than two values.",
		Example: example("round(stddev(n), 3)", "0.577"),
	}}
}

// grown is state with zero values added, up to count.
func grown[T any](state []T, count int) []T {
	return append(state, make([]T, max(count-len(state), 0))...)
}

// folding is an aggregate with a small state S for each group, which starts as zero.
type folding[S any, R table.Fixed] struct {
	t      table.Type
	states []S
	add    func(states []S, args []*table.Column, groups []int32) error
	result func(state *S) (R, bool)
}

func folded[S any, R table.Fixed](t table.Type, add func([]S, []*table.Column, []int32) error, result func(*S) (R, bool)) fn.Reducer {
	return fn.Reducer{Type: t, Folds: true, Start: func() fn.State { return &folding[S, R]{t: t, add: add, result: result} }}
}

func (f *folding[S, R]) Add(args []*table.Column, groups []int32, count int) error {
	f.states = grown(f.states, count)
	return f.add(f.states, args, groups)
}

func (f *folding[S, R]) Result(_ *work.Worker, count int) (*table.Column, error) {
	f.states = grown(f.states, count)
	values, nulls := make([]R, count), table.Mask(nil)
	for group := range values {
		var ok bool
		if values[group], ok = f.result(&f.states[group]); !ok {
			nulls.Add(group)
		}
	}
	return table.FromValues(f.t, values, nulls), nil
}

func count(*fn.Call) (fn.Reducer, error) {
	return folded(fn.Integer.Type(), func(counts []int64, args []*table.Column, groups []int32) error {
		for _, group := range groups {
			counts[group]++
		}
		for _, arg := range args {
			for row := range arg.Nulls.Rows {
				counts[groups[row]]--
			}
		}
		return nil
	}, func(n *int64) (int64, bool) { return *n, true }), nil
}

func joinGroup(c *fn.Call) (_ fn.Reducer, err error) {
	separator := ","
	if len(c.Args) > 1 {
		if separator, err = c.FixedText(1); err != nil {
			return fn.Reducer{}, err
		}
	}
	c.Args = []*fn.Expr{c.Args[0].Cast(fn.Text.Type())}
	return fn.Buffered(fn.Text.Type(), func(_ *work.Worker, args []*table.Column, rows []int32, out *table.Column) error {
		joined := false
		for _, row := range rows {
			if args[0].IsNull(int(row)) {
				continue
			}
			if joined {
				out.Data = append(out.Data, separator...)
			}
			out.Data, joined = append(out.Data, args[0].Bytes(int(row))...), true
		}
		if joined {
			out.EndBytes()
		} else {
			out.AppendNull()
		}
		return nil
	}), nil
}

func listGroup(c *fn.Call) (fn.Reducer, error) {
	return fn.Buffered(table.ListOf(c.Args[0].Type), func(_ *work.Worker, args []*table.Column, rows []int32, out *table.Column) error {
		for _, row := range rows {
			out.Children[0].AppendRows(args[0], int(row), int(row)+1)
		}
		out.EndNested()
		return nil
	}), nil
}
