package builtin

import (
	"errors"
	"math"

	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/gander-geo/gander/expr/fn"
	"github.com/gander-geo/gander/internal/cast"
	"github.com/gander-geo/gander/internal/table"
)

// total is the state of sum and avg. Floats are added in row order.
type total[T float64 | table.Wide] struct {
	sum   T
	count int64
}

func addFloats(totals []total[float64], args []*table.Column, groups []int32) error {
	nulls := args[0].Nulls
	for row, value := range table.Values[float64](args[0]) {
		if !nulls.Has(row) {
			t := &totals[groups[row]]
			t.sum += value
			t.count++
		}
	}
	return nil
}

func addExact(totals []total[table.Wide], args []*table.Column, groups []int32) error {
	nulls := args[0].Nulls
	if args[0].Type.Kind == fn.Integer {
		for row, value := range table.Values[int64](args[0]) {
			if !nulls.Has(row) {
				t := &totals[groups[row]]
				t.sum = t.sum.Add(decimal128.New(value>>63, uint64(value)))
				t.count++
			}
		}
		return nil
	}
	decimal, most := args[0].Type.Kind == table.Decimal, decimal128.GetMaxValue(cast.MaxPrecision)
	for row, value := range table.Values[table.Wide](args[0]) {
		if !nulls.Has(row) {
			t := &totals[groups[row]]
			sum, fits := addWide(t.sum, value)
			if !fits || decimal && sum.Abs().Greater(most) {
				return errors.New("a sum overflows 38 digits; cast its values to DOUBLE")
			}
			t.sum = sum
			t.count++
		}
	}
	return nil
}

// wantSummand converts the argument for addFloats or addExact, and gives the type of its sum.
func wantSummand(c *fn.Call) (table.Type, error) {
	t, err := wantNumber(c)
	switch {
	case err != nil:
		return t, err
	case t.Kind == table.Decimal:
		return table.DecimalOf(cast.MaxPrecision, int(t.Scale)), nil
	case t.Kind.IsFloat():
		castAll(c, fn.Double.Type())
		return fn.Double.Type(), nil
	case t.Kind == table.Int128 || t.Kind == table.Uint64:
		castAll(c, table.Int128.Type())
	default:
		castAll(c, fn.Integer.Type())
	}
	return table.Int128.Type(), nil
}

func sumOf[T float64 | table.Wide](t *total[T]) (T, bool) { return t.sum, t.count > 0 }

func countTruths(c *fn.Call) {
	if c.Args[0].Type.Kind == fn.Boolean {
		castAll(c, fn.Integer.Type())
	}
}

func sum(c *fn.Call) (fn.Reducer, error) {
	countTruths(c)
	t, err := wantSummand(c)
	if t.Kind == fn.Double {
		return folded(t, addFloats, sumOf), err
	}
	return folded(t, addExact, sumOf), err
}

func countIf(c *fn.Call) (fn.Reducer, error) {
	if err := wantConditions(c); err != nil {
		return fn.Reducer{}, err
	}
	return sum(c)
}

func average(c *fn.Call) (fn.Reducer, error) {
	t, err := wantSummand(c)
	if t.Kind == fn.Double {
		return folded(t, addFloats, func(s *total[float64]) (float64, bool) { return s.sum / float64(s.count), s.count > 0 }), err
	}
	return folded(fn.Double.Type(), addExact, func(s *total[table.Wide]) (float64, bool) {
		return cast.DecimalToFloat(s.sum, 0) / (float64(s.count) * math.Pow10(int(t.Scale))), s.count > 0
	}), err
}

// moments is the state of Welford's method, which does not lose small spreads of large values.
type moments struct{ count, mean, squares float64 }

func spread(root bool) func(*fn.Call) (fn.Reducer, error) {
	return func(c *fn.Call) (fn.Reducer, error) {
		return folded(fn.Double.Type(), addMoments, func(m *moments) (float64, bool) {
			variance := m.squares / (m.count - 1)
			if root {
				variance = math.Sqrt(variance)
			}
			return variance, m.count > 1
		}), c.Want(fn.Double)
	}
}

func addMoments(states []moments, args []*table.Column, groups []int32) error {
	for row, value := range table.Values[float64](args[0]) {
		if !args[0].IsNull(row) {
			m := &states[groups[row]]
			m.count++
			gap := value - m.mean
			m.mean += gap / m.count
			m.squares += gap * (value - m.mean)
		}
	}
	return nil
}
