package builtin

import (
	"cmp"
	"fmt"
	"math"

	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/gander-geo/gander/expr/fn"
	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/internal/cast"
	"github.com/gander-geo/gander/internal/table"
)

func roundingFuncs() []fn.Func {
	return []fn.Func{{
		Name: "round", Params: "number[, digits]", Impl: rounding{math.Round, halfAway, false}.impl,
		Doc:     "The nearest number with so many decimals, which may be negative. A half goes away from zero.",
		Example: example("round(2.345, 2)", "2.35"),
	}, {
		Name: "trunc", Params: "number[, digits]", Impl: truncate,
		Doc:     "A number cut to so many decimals.",
		Example: example("trunc(-2.7)", "-2"),
	}, {
		Name: "floor", Params: "number", Impl: rounding{math.Floor, func(rest, _ table.Wide) int { return min(rest.Sign(), 0) }, true}.impl,
		Doc:     "The greatest whole number that is not larger.",
		Example: example("floor(-2.1)", "-3"),
	}, {
		Name: "ceil", Aliases: []string{"ceiling"}, Params: "number",
		Impl:    rounding{math.Ceil, func(rest, _ table.Wide) int { return max(rest.Sign(), 0) }, true}.impl,
		Doc:     "The least whole number that is not smaller.",
		Example: example("ceil(2.1)", "3"),
	}, {
		Name: "abs", Params: "number", Impl: absolute,
		Doc:     "A number without its sign.",
		Example: example("abs(-7)", "7"),
	}, {
		Name: "sign", Params: "number", Impl: fn.Unary(sign),
		Doc:     "-1, 0 or 1, as the number is negative, zero or positive.",
		Example: example("sign(-0.5)", "-1"),
	}}
}

// rounding is one way to drop digits.
type rounding struct {
	float func(float64) float64
	// step is what to add to an exact quotient by unit, given the remainder.
	step            func(rest, unit table.Wide) int
	integerAsDouble bool
}

func halfAway(rest, unit table.Wide) int {
	return rest.Sign() * oneIf(rest.Abs().GreaterEqual(unit.Sub(rest.Abs())))
}

func truncate(c *fn.Call) (*fn.Expr, error) {
	return rounding{math.Trunc, func(_, _ table.Wide) int { return 0 }, false}.impl(c)
}

func (how rounding) impl(c *fn.Call) (*fn.Expr, error) {
	t, err := wantNumber(c)
	if err != nil {
		return nil, err
	}
	floats := t.Kind.IsFloat() || t.Kind.IsInteger() && how.integerAsDouble
	if len(c.Args) == 1 {
		if floats {
			return mapFloats(c, how.float), nil
		}
		if t.Kind.IsInteger() {
			return c.Args[0], nil
		}
		c.Args = append(c.Args, fn.WholeLiteral("0"))
	}
	if err := c.WantAt(1, fn.Integer.Type()); err != nil {
		return nil, err
	}
	if !floats {
		return how.exact(c, t), nil
	}
	return floatLike(c, c.With(c.Args[0].Cast(fn.Double.Type()), c.Args[1]).EachRow(fn.Double.Type(), how.addFloat)), nil
}

func (how rounding) addFloat(r *fn.Row, out *table.Column) error {
	value, digits := r.Float(0), int(bounded(r.Int(1)))
	scale := math.Pow10(max(digits, -digits))
	rounded, otherwise := how.float(value*scale)/scale, value
	if digits < 0 {
		if rounded = how.float(value/scale) * scale; geom.IsFinite(value) {
			otherwise = 0
		}
	}
	if !geom.IsFinite(rounded) {
		rounded = otherwise
	}
	table.Append(out, rounded)
	return nil
}

// exact rounds an integer or a decimal, whose scale shrinks if the digits are constant.
func (how rounding) exact(c *fn.Call, t table.Type) *fn.Expr {
	from := t
	if t.Kind.IsInteger() {
		from = table.Int128.Type()
	}
	to := from
	if fixed := c.Args[1].Constant; fixed != nil && !fixed.IsNull(0) && t.Kind == table.Decimal {
		to.Scale = uint8(min(max(table.Values[int64](fixed)[0], 0), int64(t.Scale)))
		t = to
	}
	return c.With(c.Args[0].Cast(from), c.Args[1]).EachRow(to, func(r *fn.Row, out *table.Column) error {
		value, digits := fn.Get[table.Wide](r, 0), int(min(bounded(r.Int(1)), int64(from.Scale)))
		if dropped := int(from.Scale) - digits; dropped > cast.MaxPrecision {
			value = table.Wide{}
		} else {
			unit := decimal128.GetScaleMultiplier(dropped)
			units, _ := divideWide(value, unit)
			units = units.Add(decimal128.FromI64(int64(how.step(value.Sub(units.Mul(unit)), unit))))
			var fits bool
			if value, fits = cast.Rescale(units, digits, to); !fits {
				return fmt.Errorf("rounding %s overflows %s", fn.Show(r.At(0)), t)
			}
		}
		table.Append(out, value)
		return nil
	}).Cast(t)
}

func absolute(c *fn.Call) (*fn.Expr, error) {
	t, err := wantNumber(c)
	switch {
	case err != nil:
		return nil, err
	case t.Kind.IsFloat():
		return mapFloats(c, math.Abs), nil
	case t.Kind == table.Decimal:
		return c.Apply(t, mapValues(t, table.Wide.Abs)), nil
	}
	return c.Let(c.Args[0], func(value *fn.Expr) (*fn.Expr, error) {
		signs, err := fn.Unary(sign)(c.With(value))
		if err != nil {
			return nil, err
		}
		product := c.With(value, signs.Cast(t))
		product.Name = "*"
		return multiply(product)
	})
}

func sign(v float64) int8 {
	if math.IsNaN(v) {
		return 0
	}
	return int8(cmp.Compare(v, 0))
}
