package builtin

import (
	"github.com/gander-geo/gander/expr/fn"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/table"
)

func wantConditions(c *fn.Call) (err error) {
	for i, arg := range c.Args {
		if c.Args[i], err = arg.Condition(); err != nil {
			return err
		}
	}
	return nil
}

// connective is OR if decisive is true, and AND if it is false. A row goes no
// further than the first operand that gives it that value.
func connective(decisive bool) fn.Impl {
	return func(c *fn.Call) (*fn.Expr, error) {
		if err := wantConditions(c); err != nil {
			return nil, err
		}
		return c.Lazy(fn.Boolean.Type(), 1, func(f *fn.Frame) (*table.Column, error) {
			out, open := make([]bool, f.Len), table.Sequence(f.Len)
			var doubtful, nulls table.Mask
			for _, arg := range c.Args {
				operand, err := arg.EvalRows(f, open)
				if err != nil {
					return nil, err
				}
				open = undecided(open, operand, decisive, &doubtful)
			}
			for row := range out {
				out[row] = decisive
			}
			for _, row := range open {
				if out[row] = !decisive; doubtful.Has(int(row)) {
					nulls.Add(int(row))
				}
			}
			return table.FromValues(fn.Boolean.Type(), out, nulls), nil
		}), nil
	}
}

// undecided keeps those of rows for which an operand is not decisive, and notes its NULLs.
func undecided(rows []int32, operand *table.Column, decisive bool, nulls *table.Mask) []int32 {
	values, stride, kept := table.Values[bool](operand), fn.Stride(operand), 0
	for i, row := range rows {
		rows[kept] = row
		if operand.IsNull(i & stride) {
			nulls.Add(int(row))
			kept++
		} else {
			kept += oneIf(values[i&stride] != decisive)
		}
	}
	return rows[:kept]
}

// oneIf compiles to no branch.
func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

func not(c *fn.Call) (*fn.Expr, error) {
	if err := wantConditions(c); err != nil {
		return nil, err
	}
	return c.Apply(fn.Boolean.Type(), mapValues(fn.Boolean.Type(), func(v bool) bool { return !v })), nil
}

// mapValues is the kernel of a function of one value that cannot fail.
func mapValues[A, R table.Fixed](t table.Type, f func(A) R) fn.Kernel {
	return func(_ *work.Worker, _ int, args []*table.Column) (*table.Column, error) {
		out := make([]R, args[0].Len)
		for row, value := range table.Values[A](args[0]) {
			out[row] = f(value)
		}
		return table.FromValues(t, out, args[0].Nulls), nil
	}
}

func isNull(c *fn.Call) (*fn.Expr, error) {
	return c.Apply(fn.Boolean.Type(), func(_ *work.Worker, _ int, args []*table.Column) (*table.Column, error) {
		out := make([]bool, args[0].Len)
		for row := range args[0].Nulls.Rows {
			out[row] = true
		}
		return table.FromValues(fn.Boolean.Type(), out, nil), nil
	}), nil
}

func is(wanted bool) fn.Impl {
	return func(c *fn.Call) (*fn.Expr, error) {
		if err := wantConditions(c); err != nil {
			return nil, err
		}
		return isDistinctOrNot(c.With(c.Args[0], fn.ConstantOf(fn.Boolean, wanted)), false)
	}
}

func isDistinct(c *fn.Call) (*fn.Expr, error) { return isDistinctOrNot(c, true) }

func isDistinctOrNot(c *fn.Call, distinct bool) (*fn.Expr, error) {
	wanted := equal
	if distinct {
		wanted = less | greater
	}
	return compare(c, wanted, func(out []bool, a, b *table.Column) table.Mask {
		for row := range fn.NullsOf(len(out), a, b).Rows {
			out[row] = (a.IsNull(row&fn.Stride(a)) != b.IsNull(row&fn.Stride(b))) == distinct
		}
		return nil
	})
}
