package builtin

import (
	"math"
	"slices"
	"strings"

	"github.com/gander-geo/gander/expr/fn"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/cast"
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
		return compare(c, wanted, func(out []bool, a, b *table.Column) table.Mask { return fn.NullsOf(len(out), a, b) })
	}
}

func equals(c *fn.Call) (*fn.Expr, error) { return comparison(equal)(c) }

// compare tests the call's two arguments. Settle deals with the rows in which
// either is NULL, and says which results are.
func compare(c *fn.Call, wanted outcomes, settle func(out []bool, a, b *table.Column) table.Mask) (*fn.Expr, error) {
	apply := func(c *fn.Call, order orderer) *fn.Expr {
		return c.Apply(fn.Boolean.Type(), func(_ *work.Worker, rows int, args []*table.Column) (*table.Column, error) {
			out := make([]bool, rows)
			order(out, args, wanted)
			return table.FromValues(fn.Boolean.Type(), out, settle(out, args[0], args[1])), nil
		})
	}
	if !needsExactText(c.Args[0], c.Args[1]) {
		order, err := makeComparable(c, wanted == equal || wanted == less|greater)
		if err != nil {
			return nil, err
		}
		return apply(c, order), nil
	}
	return c.Let(c.Args[0], func(a *fn.Expr) (*fn.Expr, error) {
		return c.Let(c.Args[1], func(b *fn.Expr) (*fn.Expr, error) {
			double := fn.Double.Type()
			return apply(c.With(a.Numeric().Cast(double), b.Numeric().Cast(double), a, b), orderWholeText), nil
		})
	})
}

// makeComparable converts a call's two arguments to one type. In a test for
// equality, any text converts to what is beside it.
func makeComparable(c *fn.Call, equality bool) (orderer, error) {
	for i, arg := range c.Args {
		if other := c.Args[1-i]; equality && arg.IsText() && !other.IsText() && other.Type.Kind != table.Null && !other.Type.Kind.IsNumber() {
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

// needsExactText reports whether one value is text, and the other an integer that a double may not hold.
func needsExactText(a, b *fn.Expr) bool {
	if b.IsText() {
		a, b = b, a
	}
	if !a.IsText() || a.IsQuoted() || !b.Type.Kind.IsInteger() || b.Type.Kind.Width() <= 4 {
		return false
	}
	return b.Constant == nil || math.Abs(table.Values[float64](b.Cast(fn.Double.Type()).Constant)[0]) >= exactWhole
}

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

// orderWholeText compares two doubles, and where large ones tie, the values they came from.
func orderWholeText(out []bool, args []*table.Column, wanted outcomes) {
	orderNumbers[float64](out, args, wanted)
	a, b := table.Values[float64](args[0]), table.Values[float64](args[1])
	for row := range out {
		if x := a[row&fn.Stride(args[0])]; x == b[row&fn.Stride(args[1])] && max(x, -x) >= exactWhole {
			left, leftWhole := wholeAt(args[2], row)
			right, rightWhole := wholeAt(args[3], row)
			if leftWhole && rightWhole {
				out[row] = wanted.allows(left.Less(right), right.Less(left))
			}
		}
	}
}

func wholeAt(c *table.Column, row int) (table.Wide, bool) {
	return fn.ParseWhole(cast.View(cast.AppendText(nil, c, row&fn.Stride(c))))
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
			if needsExactText(value, item) || right == nil || right.IsNull(0) {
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
