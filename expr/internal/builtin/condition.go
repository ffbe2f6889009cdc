package builtin

import (
	"errors"
	"slices"

	"github.com/gander-geo/gander/expr/fn"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
)

func conditionFuncs() []fn.Func {
	return []fn.Func{{
		Name: "coalesce", Params: "value, ...", Impl: coalesce,
		Doc:     "The first value that is not NULL.",
		Example: example("coalesce(NULL, 'b', 'c')", "b"),
	}, {
		Name: "ifnull", Params: "value, otherwise", Impl: coalesce,
		Doc:     "The value, or otherwise if it is NULL.",
		Example: example("ifnull(NULL, 0)", "0"),
	}, {
		Name: "nullif", Params: "value, other", Impl: nullIf,
		Doc:     "NULL if the two are equal, and else the value.",
		Example: example("nullif('', '')", "NULL"),
	}, {
		Name: "if", Aliases: []string{"iff"}, Params: "condition, then, otherwise", Impl: searchedCase,
		Doc:     "One value if the condition is true, and the other if it is false or NULL.",
		Example: example("if(1 > 2, 'yes', 'no')", "no"),
	}, {
		Name: "least", Params: "value, ...", Impl: extreme(-1),
		Doc:     "The smallest value. NULLs are skipped.",
		Example: example("least(3, NULL, 2)", "2"),
	}, {
		Name: "greatest", Params: "value, ...", Impl: extreme(1),
		Doc:     "The largest value. NULLs are skipped.",
		Example: example("greatest(3, NULL, 2)", "3"),
	}, {
		Name: "typeof", Params: "value", Impl: typeOf,
		Doc:     "The name of the value's type.",
		Example: example("typeof(1.5)", "DECIMAL(2,1)"),
	}, {
		Name: "error", Params: "message", Impl: fn.PerRow(table.Null.Type(), raise, fn.Text),
		Doc:     "Stops the run with a message, if any row reaches it.",
		Example: example("if(1 < 0, error('negative'), 1)", "1"),
	}}
}

func example(sql, result string) fn.Example { return fn.Example{SQL: sql, Result: result} }

func typeOf(c *fn.Call) (*fn.Expr, error) {
	return fn.Constant(table.TextColumn(c.Args[0].Type.String())), nil
}

func raise(r *fn.Row, _ *table.Column) error { return errors.New(r.Text(0)) }

// patchwork builds a column from parts that each cover some of its rows.
type patchwork struct {
	parts []*table.Column
	picks []int32 // for each row, its place among the parts' values
	count int32
}

// add gives rows their values, replacing any that they had.
func (p *patchwork) add(rows []int32, values *table.Column) {
	stride := fn.Stride(values)
	for i, row := range rows {
		p.picks[row] = p.count + int32(i&stride)
	}
	p.parts = append(p.parts, values)
	p.count += int32(values.Len)
}

func (p *patchwork) column() (*table.Column, error) {
	if len(p.parts) == 1 {
		return p.parts[0], nil
	}
	return fn.Take(table.ConcatColumns(p.parts), p.picks)
}

func coalesce(c *fn.Call) (*fn.Expr, error) {
	t, err := c.Unify()
	if err != nil {
		return nil, err
	}
	return c.Lazy(t, 1, func(f *fn.Frame) (*table.Column, error) {
		result, open := patchwork{picks: make([]int32, f.Len)}, table.Sequence(f.Len)
		for i := 0; i < len(c.Args) && len(open) > 0; i++ {
			values, err := c.Args[i].EvalRows(f, open)
			if err != nil {
				return nil, err
			}
			result.add(open, values)
			still := open[:0]
			for place := range fn.NullsOf(len(open), values).Rows {
				still = append(still, open[place])
			}
			open = still
		}
		return result.column()
	}), nil
}

// searchedCase takes pairs of a condition and a value, and then a last value.
func searchedCase(c *fn.Call) (*fn.Expr, error) {
	tests, values := c.With(), c.With()
	for i, arg := range c.Args {
		if i%2 == 0 && i+1 < len(c.Args) {
			tests.Args = append(tests.Args, arg)
		} else {
			values.Args = append(values.Args, arg)
		}
	}
	if err := wantConditions(tests); err != nil {
		return nil, err
	}
	t, err := values.Unify()
	if err != nil {
		return nil, err
	}
	return c.With(slices.Concat(tests.Args, values.Args)...).Lazy(t, 1, func(f *fn.Frame) (*table.Column, error) {
		return choose(f, tests.Args, values.Args)
	}), nil
}

func choose(f *fn.Frame, tests, values []*fn.Expr) (*table.Column, error) {
	result, open := patchwork{picks: make([]int32, f.Len)}, table.Sequence(f.Len)
	room := make([]int32, f.Len)
	for i := 0; len(open) > 0; i++ {
		var chosen []int32
		if i == len(tests) {
			chosen, open = open, nil
		} else {
			passed, err := tests[i].EvalRows(f, open)
			if err != nil {
				return nil, err
			}
			chosen, open = partition(open, room, passed)
		}
		if len(chosen) > 0 {
			part, err := values[i].EvalRows(f, chosen)
			if err != nil {
				return nil, err
			}
			result.add(chosen, part)
		}
	}
	return result.column()
}

// partition moves the rows that pass a test to room, and closes up the rest.
func partition(rows, room []int32, test *table.Column) (passed, rest []int32) {
	values, stride, count := table.Values[bool](test), fn.Stride(test), 0
	for i, row := range rows {
		room[count], rows[i-count] = row, row
		count += oneIf(values[i&stride]) &^ oneIf(test.IsNull(i&stride))
	}
	return room[:count], rows[:len(rows)-count]
}

func simpleCase(c *fn.Call) (*fn.Expr, error) {
	return c.Let(c.Args[0], func(value *fn.Expr) (_ *fn.Expr, err error) {
		searched := c.With(c.Args[1:]...)
		searched.Name = "CASE"
		for i := 0; i+1 < len(searched.Args); i += 2 {
			if searched.Args[i], err = equals(searched.With(value, searched.Args[i])); err != nil {
				return nil, err
			}
		}
		return searchedCase(searched)
	})
}

func nullIf(c *fn.Call) (*fn.Expr, error) {
	return c.Let(c.Args[0], func(value *fn.Expr) (*fn.Expr, error) {
		same, err := equals(c.With(value, c.Args[1]))
		if err != nil {
			return nil, err
		}
		return searchedCase(c.With(same, fn.Null(value.Type), value))
	})
}

// extreme is greatest if direction is 1, and least if it is -1.
func extreme(direction int) fn.Impl {
	return func(c *fn.Call) (*fn.Expr, error) {
		t, err := c.Unify()
		if err != nil {
			return nil, err
		}
		return c.Apply(t, func(_ *work.Worker, rows int, args []*table.Column) (*table.Column, error) {
			all, best := table.ConcatColumns(args), slices.Repeat([]int32{table.NoRow}, rows)
			compare, first := table.Compare(all, all), 0
			for _, arg := range args {
				stride := fn.Stride(arg)
				for row, held := range best {
					if at := first + row&stride; !all.IsNull(at) && (held < 0 || compare(at, int(held))*direction > 0) {
						best[row] = int32(at)
					}
				}
				first += arg.Len
			}
			return fn.Take(all, best)
		}), nil
	}
}

// try evaluates runs of rows, which grow while all is well and shrink around
// each fault, so that no row is evaluated more than a few times.
func try(c *fn.Call) (*fn.Expr, error) {
	e := c.Args[0]
	return c.Lazy(e.Type, 0, func(f *fn.Frame) (*table.Column, error) {
		out, rows := table.NewColumn(e.Type, f.Len), table.Sequence(f.Len)
		for size := f.Len; len(rows) > 0; {
			size = min(size, len(rows))
			values, err := e.EvalAll(f.Take(rows[:size]))
			fault, inRow := errors.AsType[*diag.RowError](err)
			switch {
			case err == nil:
				out.AppendRows(values, 0, size)
				rows, size = rows[size:], 2*size
				if err := fn.CheckGrowth(out.Len, out.Size()-values.Size()); err != nil {
					return nil, err
				}
			case !inRow || f.Worker.Context().Err() != nil:
				return nil, err
			case fault.Row > 0:
				size = fault.Row
			default:
				out.AppendNull()
				rows, size = rows[1:], size/2+1
			}
		}
		return out, nil
	}), nil
}
