package builtin

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/gander-geo/gander/expr/fn"
	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/internal/table"
)

func mathFuncs() []fn.Func {
	return []fn.Func{{
		Name: "sqrt", Params: "number", Impl: partial(math.Sqrt, 0, math.Inf(1)),
		Doc:     "The square root. A negative number is an error.",
		Example: example("sqrt(9)", "3.0"),
	}, {
		Name: "pow", Aliases: []string{"power"}, Params: "base, exponent", Impl: power,
		Doc:     "A base raised to an exponent.",
		Example: example("pow(2, 10)", "1024.0"),
	}, {
		Name: "exp", Params: "number", Impl: fn.Unary(math.Exp),
		Doc:     "e raised to a number.",
		Example: example("exp(0)", "1.0"),
	}, {
		Name: "ln", Params: "number", Impl: ofPositive(math.Log),
		Doc:     "The natural logarithm. A number that is not positive is an error.",
		Example: example("ln(1)", "0.0"),
	}, {
		Name: "log", Params: "base_or_number[, number]", Impl: logarithm,
		Doc:     "The logarithm to base 10, or to the base given first.",
		Example: example("log(2, 16)", "4.0"),
	}, {
		Name: "log10", Params: "number", Impl: ofPositive(log10),
		Doc:     "The logarithm to base 10.",
		Example: example("log10(1000)", "3.0"),
	}, {
		Name: "log2", Params: "number", Impl: ofPositive(math.Log2),
		Doc:     "The logarithm to base 2.",
		Example: example("log2(8)", "3.0"),
	}, {
		Name: "pi", Impl: fn.Rowwise(func(*fn.Row) (float64, error) { return math.Pi, nil }),
		Doc:     "The number π.",
		Example: example("pi()", "3.141592653589793"),
	}, {
		Name: "degrees", Params: "radians", Impl: fn.Unary(func(v float64) float64 { return v * (180 / math.Pi) }),
		Doc:     "An angle in degrees.",
		Example: example("degrees(pi())", "180.0"),
	}, {
		Name: "radians", Params: "degrees", Impl: fn.Unary(func(v float64) float64 { return v * (math.Pi / 180) }),
		Doc:     "An angle in radians.",
		Example: example("radians(180) = pi()", "true"),
	}, {
		Name: "sin", Params: "radians", Impl: ofFinite(math.Sin),
		Doc:     "The sine.",
		Example: example("sin(pi() / 2)", "1.0"),
	}, {
		Name: "cos", Params: "radians", Impl: ofFinite(math.Cos),
		Doc:     "The cosine.",
		Example: example("cos(pi())", "-1.0"),
	}, {
		Name: "tan", Params: "radians", Impl: ofFinite(math.Tan),
		Doc:     "The tangent.",
		Example: example("round(tan(pi() / 4), 6)", "1.0"),
	}, {
		Name: "asin", Params: "number", Impl: partial(math.Asin, -1, 1),
		Doc:     "The angle, in radians, with a given sine. A number outside -1 to 1 is an error.",
		Example: example("degrees(asin(1))", "90.0"),
	}, {
		Name: "acos", Params: "number", Impl: partial(math.Acos, -1, 1),
		Doc:     "The angle, in radians, with a given cosine. A number outside -1 to 1 is an error.",
		Example: example("degrees(acos(-1))", "180.0"),
	}, {
		Name: "atan", Params: "number", Impl: fn.Unary(math.Atan),
		Doc:     "The angle, in radians, with a given tangent.",
		Example: example("degrees(atan(1))", "45.0"),
	}, {
		Name: "atan2", Params: "y, x", Impl: fn.Binary(math.Atan2),
		Doc:     "The angle, in radians, from the x axis to a point.",
		Example: example("degrees(atan2(1, -1))", "135.0"),
	}, {
		Name: "isnan", Params: "number", Impl: fn.Unary(math.IsNaN),
		Doc:     "Whether a number is NaN.",
		Example: example("isnan(0 / 0)", "true"),
	}, {
		Name: "isfinite", Params: "number", Impl: fn.Unary(geom.IsFinite),
		Doc:     "Whether a number is neither infinite nor NaN.",
		Example: example("isfinite(1 / 0)", "false"),
	}, {
		Name: "random", Impl: fn.Rowwise(random), Volatile: true,
		Doc:     "A new number for each row, from 0 up to but without 1.",
		Example: example("random() < 1", "true"),
	}}
}

func random(*fn.Row) (float64, error) { return rand.Float64(), nil } //nolint:gosec // for sampling, not secrets

// partial is a function that is defined only from least to most.
func partial(f func(float64) float64, least, most float64) fn.Impl {
	return fn.PerRow(fn.Double.Type(), func(r *fn.Row, out *table.Column) error {
		v := r.Float(0)
		if v < least || v > most {
			return fmt.Errorf("not defined for %s", fn.Show(r.At(0)))
		}
		table.Append(out, f(v))
		return nil
	}, fn.Double)
}

func ofPositive(f func(float64) float64) fn.Impl {
	return partial(f, math.SmallestNonzeroFloat64, math.Inf(1))
}

func ofFinite(f func(float64) float64) fn.Impl { return partial(f, -math.MaxFloat64, math.MaxFloat64) }

// log10 is exact for powers of ten, which math.Log10 is not.
func log10(v float64) float64 {
	result := math.Log10(v)
	if whole := math.Round(result); geom.IsFinite(whole) && math.Pow10(int(whole)) == v {
		return whole
	}
	return result
}

func logarithm(c *fn.Call) (*fn.Expr, error) {
	if len(c.Args) == 1 {
		return ofPositive(log10)(c)
	}
	return fn.Rowwise(func(r *fn.Row) (float64, error) {
		base, v := r.Float(0), r.Float(1)
		if base <= 0 || base == 1 || v <= 0 {
			return 0, fmt.Errorf("not defined for %s to base %s", fn.Show(r.At(1)), fn.Show(r.At(0)))
		}
		if base == 10 {
			return log10(v), nil
		}
		return math.Log2(v) / math.Log2(base), nil
	}, fn.Double)(c)
}
