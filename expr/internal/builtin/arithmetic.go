package builtin

import (
	"math"

	"github.com/gander-geo/gander/expr/fn"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/cast"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
)

// operation is one arithmetic operator, for each way of holding a number. The
// exact ones report whether the result fits.
type operation struct {
	float   func(a, b float64) float64
	integer func(a, b int64) (int64, bool)
	wide    func(a, b table.Wide) (table.Wide, bool)
	// decimal gives the types that two decimals are converted to, and that of the result.
	decimal func(a, b table.Type) (left, right, result table.Type)
}

func add(c *fn.Call) (*fn.Expr, error) {
	if hasTime(c) {
		return addTime(c)
	}
	return calculate(c, operation{func(a, b float64) float64 { return a + b }, addInts, addWide, sumTypes})
}

func subtract(c *fn.Call) (*fn.Expr, error) {
	if hasTime(c) {
		return subtractTime(c)
	}
	return calculate(c, operation{func(a, b float64) float64 { return a - b }, subtractInts, subtractWide, sumTypes})
}

func multiply(c *fn.Call) (*fn.Expr, error) {
	if hasTime(c) {
		return multiplyInterval(c)
	}
	return calculate(c, operation{func(a, b float64) float64 { return a * b }, multiplyInts, multiplyWide, productTypes})
}

func divide(c *fn.Call) (*fn.Expr, error) {
	if c.Args[0].Type.Kind == table.Interval {
		return scaleInterval(c, func(amount, by float64) float64 { return amount / by })
	}
	return calculate(c, operation{float: func(a, b float64) float64 { return a / b }})
}

func divideWhole(c *fn.Call) (*fn.Expr, error) {
	if err := nullIfZero(c, func(table.Kind) bool { return true }); err != nil {
		return nil, err
	}
	return calculate(c, operation{float: func(a, b float64) float64 { return a / b }, integer: divideInts, wide: divideWide})
}

func remainder(c *fn.Call) (*fn.Expr, error) {
	if err := nullIfZero(c, func(k table.Kind) bool { return !k.IsFloat() }); err != nil {
		return nil, err
	}
	return calculate(c, operation{math.Mod, remainderOfInts, remainderOfWide, func(a, b table.Type) (_, _, _ table.Type) {
		t, _ := cast.Common(a, b)
		return t, t, t
	}})
}

// nullIfZero makes a zero divisor NULL, if that applies to the kinds of both operands.
func nullIfZero(c *fn.Call, applies func(table.Kind) bool) (err error) {
	if err := wantNumbers(c); err != nil || !applies(c.Args[0].Type.Kind) || !applies(c.Args[1].Type.Kind) {
		return err
	}
	c.Args[1], err = nullIf(c.With(c.Args[1], fn.WholeLiteral("0")))
	return err
}

func power(c *fn.Call) (*fn.Expr, error) { return fn.Binary(math.Pow)(c) }

func wantNumbers(c *fn.Call) error {
	for i, arg := range c.Args {
		c.Args[i] = arg.Numeric()
		if kind := c.Args[i].Type.Kind; !kind.IsNumber() && kind != table.Null {
			return c.Errorf("%s needs a number, not %s", c.Name, arg.Type)
		}
	}
	return nil
}

// wantNumber makes the first argument a number, of whatever type suits it.
func wantNumber(c *fn.Call) (table.Type, error) {
	first := c.With(c.Args[0])
	err := wantNumbers(first)
	if c.Args[0] = first.Args[0]; c.Args[0].Type.Kind == table.Null {
		c.Args[0] = c.Args[0].Cast(table.Int32.Type())
	}
	return c.Args[0].Type, err
}

func calculate(c *fn.Call, op operation) (*fn.Expr, error) {
	if err := wantNumbers(c); err != nil {
		return nil, err
	}
	a, b := c.Args[0], c.Args[1]
	t, err := c.Unify()
	switch {
	case err != nil:
		return nil, err
	case t.Kind == table.Float32:
		return narrowed(c, applyFloats(c, op)), nil
	case t.Kind == table.Float64 || op.integer == nil || t.Kind == table.Decimal && op.decimal == nil:
		return applyFloats(c.With(a, b), op), nil
	case t.Kind == table.Decimal:
		return applyDecimals(c.With(a, b), op)
	case t.Kind == table.Int128:
		return applyExact(c, t, op.wide), nil
	case t.Kind == table.Uint64:
		return applyExact(castAll(c, table.Int128.Type()), t, func(a, b table.Wide) (uint64, bool) {
			result, fits := op.wide(a, b)
			return result.LowBits(), fits && result.HighBits() == 0
		}), nil
	}
	return applyIntegers(castAll(c, fn.Integer.Type()), t.Kind, op.integer), nil
}

// applyIntegers calculates in 64 bits, for a result that may have fewer.
func applyIntegers(c *fn.Call, kind table.Kind, op func(a, b int64) (int64, bool)) *fn.Expr {
	switch kind {
	case table.Int8:
		return applyNarrow[int8](c, kind, op)
	case table.Int16:
		return applyNarrow[int16](c, kind, op)
	case table.Int32:
		return applyNarrow[int32](c, kind, op)
	case table.Uint8:
		return applyNarrow[uint8](c, kind, op)
	case table.Uint16:
		return applyNarrow[uint16](c, kind, op)
	case table.Uint32:
		return applyNarrow[uint32](c, kind, op)
	}
	return applyExact(c, fn.Integer.Type(), op)
}

func applyNarrow[T int8 | int16 | int32 | uint8 | uint16 | uint32](c *fn.Call, kind table.Kind, op func(a, b int64) (int64, bool)) *fn.Expr {
	return applyExact(c, kind.Type(), func(a, b int64) (T, bool) {
		result, fits := op(a, b)
		return T(result), fits && int64(T(result)) == result
	})
}

func castAll(c *fn.Call, t table.Type) *fn.Call {
	for i, arg := range c.Args {
		c.Args[i] = arg.Cast(t)
	}
	return c
}

// narrowed is a DOUBLE as a FLOAT, which unlike a cast may overflow to infinity.
func narrowed(c *fn.Call, double *fn.Expr) *fn.Expr {
	t := table.Float32.Type()
	return c.With(double).Apply(t, mapValues(t, func(v float64) float32 { return float32(v) }))
}

func applyFloats(c *fn.Call, op operation) *fn.Expr {
	t := fn.Double.Type()
	return castAll(c, t).Apply(t, func(_ *work.Worker, rows int, args []*table.Column) (*table.Column, error) {
		a, b, out := table.Values[float64](args[0]), table.Values[float64](args[1]), make([]float64, rows)
		sa, sb := fn.Stride(args[0]), fn.Stride(args[1])
		for row := range out {
			out[row] = op.float(a[row&sa], b[row&sb])
		}
		return table.FromValues(t, out, fn.NullsOf(rows, args...)), nil
	})
}

// applyExact applies an operation that may overflow.
func applyExact[A, B, R table.Fixed](c *fn.Call, t table.Type, op func(A, B) (R, bool)) *fn.Expr {
	return c.Apply(t, func(_ *work.Worker, rows int, args []*table.Column) (*table.Column, error) {
		a, b, out := table.Values[A](args[0]), table.Values[B](args[1]), make([]R, rows)
		sa, sb, nulls := fn.Stride(args[0]), fn.Stride(args[1]), fn.NullsOf(rows, args...)
		for row := range out {
			var fits bool
			if out[row], fits = op(a[row&sa], b[row&sb]); !fits && !nulls.Has(row) {
				return nil, diag.RowErrorf(row, "%s %s %s overflows %s", fn.Show(args[0], row&sa), c.Name, fn.Show(args[1], row&sb), t)
			}
		}
		return table.FromValues(t, out, nulls), nil
	})
}

func applyDecimals(c *fn.Call, op operation) (*fn.Expr, error) {
	asDecimal := func(t table.Type) table.Type { return table.DecimalOf(cast.WholeDigits(t)+int(t.Scale), int(t.Scale)) }
	left, right, t := op.decimal(asDecimal(c.Args[0].Type), asDecimal(c.Args[1].Type))
	if t.Scale > cast.MaxPrecision {
		return nil, c.Errorf("the result would have more than %d decimals", cast.MaxPrecision).Hintf("cast one side to DOUBLE")
	}
	most := maxDecimal(t)
	return applyExact(c.With(c.Args[0].Cast(left), c.Args[1].Cast(right)), t, func(a, b table.Wide) (table.Wide, bool) {
		result, fits := op.wide(a, b)
		return result, fits && result.LessEqual(most) && result.GreaterEqual(most.Negate())
	}), nil
}

// wordPrecision is the most digits of a DECIMAL that 64 bits hold. As in DuckDB,
// a result stays within it if its operands are, so that written types agree.
const wordPrecision = 18

func boundedDecimal(precision, scale uint8, operands ...table.Type) table.Type {
	if max(operands[0].Precision, operands[1].Precision) <= wordPrecision && scale < wordPrecision {
		precision = min(precision, wordPrecision)
	}
	return table.DecimalOf(int(min(precision, cast.MaxPrecision)), int(scale))
}

func sumTypes(a, b table.Type) (left, right, result table.Type) {
	scale := max(a.Scale, b.Scale)
	t := boundedDecimal(max(a.Precision-a.Scale, b.Precision-b.Scale)+scale+1, scale, a, b)
	return t, t, t
}

func productTypes(a, b table.Type) (left, right, result table.Type) {
	return a, b, boundedDecimal(a.Precision+b.Precision, a.Scale+b.Scale, a, b)
}

func unaryPlus(c *fn.Call) (*fn.Expr, error) {
	_, err := wantNumber(c)
	return c.Args[0], err
}

func negate(c *fn.Call) (*fn.Expr, error) {
	if c.Args[0].Type.Kind == table.Interval {
		return multiplyInterval(c.With(c.Args[0], fn.WholeLiteral("-1")))
	}
	t, err := wantNumber(c)
	switch {
	case err != nil:
		return nil, err
	case t.Kind.IsFloat():
		return mapFloats(c, func(v float64) float64 { return -v }), nil
	case t.Kind == table.Decimal:
		return c.Apply(t, mapValues(t, table.Wide.Negate)), nil
	}
	e, err := subtract(c.With(fn.WholeLiteral("0"), c.Args[0]))
	if err == nil {
		e.Literal = c.Args[0].Literal && e.Constant != nil
	}
	return e, err
}

// mapFloats applies a function to the call's one argument. The result is a
// DOUBLE, unless that is a FLOAT.
func mapFloats(c *fn.Call, f func(float64) float64) *fn.Expr {
	t := fn.Double.Type()
	return floatLike(c, c.With(c.Args[0].Cast(t)).Apply(t, mapValues(t, f)))
}

func floatLike(c *fn.Call, double *fn.Expr) *fn.Expr {
	if c.Args[0].Type.Kind == table.Float32 {
		return narrowed(c, double)
	}
	return double
}
