package builtin

import (
	"slices"
	"strings"

	"github.com/gander-geo/gander/expr/fn"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/table"
)

// outcomes is a set of the ways in which two values may compare.
type outcomes uint8

const (
	less outcomes = 1 << iota
	equal
	greater
)

func (o outcomes) allows(below, above bool) bool { return o>>uint8(1+oneIf(above)-oneIf(below))&1 != 0 }

// orderer says for each row whether two arguments compare in a wanted way,
// with no regard for NULL.
type orderer func(out []bool, args []*table.Column, wanted outcomes)

func comparison(wanted outcomes) fn.Impl {
	return func(c *fn.Call) (*fn.Expr, error) {
		order, err := makeComparable(c, wanted == equal || wanted == less|greater)
		if err != nil {
			return nil, err
		}
		return c.Apply(fn.Boolean.Type(), func(_ *work.Worker, rows int, args []*table.Column) (*table.Column, error) {
			out := make([]bool, rows)
			order(out, args, wanted)
			return table.FromValues(fn.Boolean.Type(), out, fn.NullsOf(rows, args[:2]...)), nil
		}), nil
	}
}

func equals(c *fn.Call) (*fn.Expr, error) { return comparison(equal)(c) }

// makeComparable converts a call's two arguments to one type, and may add more
// for the orderer. In a test for equality, any text converts to what is beside it.
func makeComparable(c *fn.Call, equality bool) (orderer, error) {
	for i, arg := range c.Args {
		switch other := c.Args[1-i]; {
		case !arg.IsText() || arg.IsQuoted() || other.IsText() || other.Type.Kind == table.Null:
		case exceedsDouble(other):
			exact := []*fn.Expr{c.Args[0].Cast(fn.Text.Type()), c.Args[1].Cast(fn.Text.Type())}
			c.Args[i], c.Args[1-i] = arg.Numeric(), other.Cast(fn.Double.Type())
			c.Args = append(c.Args, exact...)
			return orderWholeText, nil
		case equality && !other.Type.Kind.IsNumber():
			c.Args[i] = arg.Cast(other.Type)
		}
	}
	t, err := c.Unify()
	switch t.Kind {
	case table.Int32, table.Date:
		return orderNumbers[int32], err
	case table.Int64, table.Timestamp, table.TimestampTZ:
		return orderNumbers[int64], err
	case table.Float64:
		return orderNumbers[float64], err
	case table.Text:
		return orderTexts, err
	}
	return orderAny, err
}

// exactWhole is the size from which two whole numbers may be the same double.
const exactWhole = 1 << 53

// exceedsDouble reports whether e is an integer that a double may not hold.
func exceedsDouble(e *fn.Expr) bool { return e.Type.Kind.IsInteger() && e.Type.Kind.Width() > 4 }

// plainNumber is the values that have loops of their own; the rest go by [table.Compare].
type plainNumber interface {
	uint8 | int32 | int64 | float64
}

func orderNumbers[T plainNumber](out []bool, args []*table.Column, wanted outcomes) {
	a, b := table.Values[T](args[0]), table.Values[T](args[1])
	sa, sb := fn.Stride(args[0]), fn.Stride(args[1])
	for row := range out {
		x, y := a[row&sa], b[row&sb]
		out[row] = wanted.allows(x < y, x > y)
		if xNaN, yNaN := isNaN(x), isNaN(y); xNaN != yNaN {
			out[row] = wanted.allows(yNaN, xNaN)
		}
	}
}

func isNaN[T plainNumber](x T) bool {
	same := x
	return x != same
}

func orderTexts(out []bool, args []*table.Column, wanted outcomes) {
	a, b := args[0], args[1]
	sa, sb := fn.Stride(a), fn.Stride(b)
	if wanted == equal || wanted == less|greater {
		for row := range out {
			out[row] = (a.Text(row&sa) == b.Text(row&sb)) == (wanted == equal)
		}
		return
	}
	for row := range out {
		order := strings.Compare(a.Text(row&sa), b.Text(row&sb))
		out[row] = wanted.allows(order < 0, order > 0)
	}
}

func orderAny(out []bool, args []*table.Column, wanted outcomes) {
	compare, sa, sb := table.Compare(args[0], args[1]), fn.Stride(args[0]), fn.Stride(args[1])
	for row := range out {
		order := compare(row&sa, row&sb)
		out[row] = wanted.allows(order < 0, order > 0)
	}
}

// orderWholeText compares two doubles, and where large ones tie, the texts they came from.
func orderWholeText(out []bool, args []*table.Column, wanted outcomes) {
	orderNumbers[float64](out, args, wanted)
	a, b := table.Values[float64](args[0]), table.Values[float64](args[1])
	for row := range out {
		if x := a[row&fn.Stride(args[0])]; x == b[row&fn.Stride(args[1])] && max(x, -x) >= exactWhole {
			left, leftWhole := fn.ParseWhole(args[2].Text(row & fn.Stride(args[2])))
			right, rightWhole := fn.ParseWhole(args[3].Text(row & fn.Stride(args[3])))
			if leftWhole && rightWhole {
				out[row] = wanted.allows(left.Less(right), right.Less(left))
			}
		}
	}
}

func between(c *fn.Call) (*fn.Expr, error) {
	return c.Let(c.Args[0], func(value *fn.Expr) (*fn.Expr, error) {
		low, err := comparison(greater | equal)(c.With(value, c.Args[1]))
		if err != nil {
			return nil, err
		}
		high, err := comparison(less | equal)(c.With(value, c.Args[2]))
		if err != nil {
			return nil, err
		}
		return connective(false)(c.With(low, high))
	})
}

// valueSet is constants of one type that a value is looked for among.
type valueSet struct {
	value   *fn.Expr
	members []*table.Column
}

// in is a test for each item, except that constants of a type share one.
func in(c *fn.Call) (*fn.Expr, error) {
	return c.Let(c.Args[0], func(value *fn.Expr) (*fn.Expr, error) {
		var sets []valueSet
		var tests []*fn.Expr
		for _, item := range c.Args[1:] {
			pair := c.With(value, item)
			test, err := equals(pair)
			if err != nil {
				return nil, err
			}
			left, right := pair.Args[0], pair.Args[1].Constant
			if len(pair.Args) > 2 || right == nil || right.IsNull(0) {
				tests = append(tests, test)
				continue
			}
			i := slices.IndexFunc(sets, func(s valueSet) bool { return s.value.Type.Equal(left.Type) })
			if i < 0 {
				i, sets = len(sets), append(sets, valueSet{value: left})
			}
			sets[i].members = append(sets[i].members, right)
		}
		for _, set := range sets {
			tests = slices.Insert(tests, 0, c.With(set.value).Apply(fn.Boolean.Type(), lookUp(table.ConcatColumns(set.members))))
		}
		if len(tests) == 1 {
			return tests[0], nil
		}
		return connective(true)(c.With(tests...))
	})
}

func lookUp(members *table.Column) fn.Kernel {
	set := make(map[string]bool, members.Len)
	for row := range members.Len {
		set[string(members.AppendKey(nil, row))] = true
	}
	return func(_ *work.Worker, _ int, args []*table.Column) (*table.Column, error) {
		out, key := make([]bool, args[0].Len), []byte(nil)
		for row := range out {
			key = args[0].AppendKey(key[:0], row)
			out[row] = set[string(key)]
		}
		return table.FromValues(fn.Boolean.Type(), out, args[0].Nulls), nil
	}
}
