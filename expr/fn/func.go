// Package fn declares the functions of SQL expressions.
//
// A [Func] is all that the checker, the evaluator and the reference know of a
// function. Its Impl is called once for each use, with typed arguments, and
// gives an [Expr]. From simplest to most general, make one with:
//
//   - [Unary] or [Binary], from a plain Go function;
//   - [Rowwise] or [Writing], which may fail, give NULL or take optional arguments;
//   - [Call.Want] and then [Call.EachRow], to look at constants first;
//   - [Call.Apply], with a [Kernel] over whole columns.
//
// All but the last give NULL when an argument is NULL. All fold calls whose
// arguments are constant. An aggregate has a Reduce instead: see [Buffered].
package fn

import (
	"slices"
	"strings"
	"time"

	"github.com/gander-geo/gander/expr/internal/syntax"
	"github.com/gander-geo/gander/geom/crs"
	"github.com/gander-geo/gander/internal/table"
)

// Func is a scalar, aggregate or window function. Exactly one of Impl, Reduce
// and Window is set.
type Func struct {
	Name    string
	Aliases []string
	Group   string // the heading that it has in the reference
	// Params names the arguments, and so fixes how many there may be:
	// "text, start[, count]" or "value, ...". One named lambda is a lambda.
	Params  string
	Doc     string
	Example Example

	Impl     Impl
	Volatile bool // gives a new value each time, so is never folded

	Reduce   func(c *Call) (Reducer, error)
	Windowed bool // the aggregate may take OVER

	Window func(c *Call) (Window, error)
}

// Impl checks one use of a scalar function, and builds its value.
type Impl func(c *Call) (*Expr, error)

// Example is a use of a function, and its result as text. That of an aggregate
// or window function reads three rows, in which n is 1, 2, 2 and s is 'b', 'a',
// NULL; a window's results are joined by spaces.
type Example struct{ SQL, Result string }

// Signature is the function's name with its parameters.
func (f *Func) Signature() string { return f.Name + "(" + f.Params + ")" }

// Parameters takes Params apart.
func (f *Func) Parameters() (names []string, required int, variadic bool) {
	split := func(list string) []string {
		return strings.FieldsFunc(list, func(r rune) bool { return strings.ContainsRune(", [].", r) })
	}
	needed, _, _ := strings.Cut(f.Params, "[")
	return split(f.Params), len(split(needed)), strings.Contains(f.Params, "...")
}

// InGroup puts funcs under one heading.
func InGroup(group string, funcs []Func) []Func {
	for i := range funcs {
		funcs[i].Group = group
	}
	return funcs
}

// Error is a mistake in an expression, with its place in the source.
type Error = syntax.Error

// Call is one use of a function, while its expression is checked.
type Call struct {
	syntax.Span
	Name     string
	Args     []*Expr // named arguments are in their parameters' places
	Volatile bool
	Now      func() time.Time // the run's one reading of the clock
	Catalog  *crs.Catalog
}

// The kinds of parameter that the adapters read.
const (
	Boolean  = table.Bool
	Integer  = table.Int64
	Double   = table.Float64
	Text     = table.Text
	Blob     = table.Blob
	Geometry = table.Geometry
)

// Want converts each argument to its kind, as [Expr.As] does. The last kind
// also serves any further arguments; kinds past the arguments are ignored.
func (c *Call) Want(kinds ...table.Kind) error {
	for i := range c.Args {
		if err := c.WantAt(i, kinds[min(i, len(kinds)-1)].Type()); err != nil {
			return err
		}
	}
	return nil
}

// WantAt converts one argument.
func (c *Call) WantAt(arg int, t table.Type) error {
	converted, err := c.Args[arg].As(t, c.Name)
	if err == nil {
		c.Args[arg] = converted
	}
	return err
}

// Fixed is the value, as a column of one row, of an argument that must be the
// same for all rows and not NULL.
func (c *Call) Fixed(arg int) (*table.Column, error) {
	e := c.Args[arg]
	switch {
	case e.Fault != nil:
		return nil, e.Fault
	case e.Constant == nil || e.Constant.IsNull(0):
		return nil, e.Errorf("this argument of %s must be a constant, and not NULL", c.Name)
	}
	return e.Constant, nil
}

// FixedText is Fixed for an argument that must be text.
func (c *Call) FixedText(arg int) (string, error) {
	if err := c.WantAt(arg, Text.Type()); err != nil {
		return "", err
	}
	value, err := c.Fixed(arg)
	if err != nil {
		return "", err
	}
	return value.Text(0), nil
}

// With is a call in the same place with other arguments, to build one
// function out of others.
func (c *Call) With(args ...*Expr) *Call {
	other := *c
	other.Args = slices.Clone(args)
	return &other
}
