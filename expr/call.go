package expr

import (
	"errors"
	"slices"
	"strings"

	"github.com/gander-geo/gander/expr/fn"
	"github.com/gander-geo/gander/expr/internal/syntax"
)

func (c *checker) call(n *syntax.Node) (*fn.Expr, error) {
	f := c.Functions.Find(n.Text)
	if f == nil {
		return nil, c.unknownFunction(n)
	}
	if err := arrange(n, f); err != nil {
		return nil, err
	}
	switch {
	case f.Reduce == nil && (n.Star || n.Distinct || n.Order != nil || n.Filter != nil):
		return nil, n.Errorf("%s is not an aggregate function, so it takes no *, DISTINCT, ORDER BY or FILTER", n.Text)
	case n.Over != nil:
		return c.window(n, f)
	case f.Window != nil:
		return nil, n.Errorf("%s is a window function", n.Text).Hintf("add OVER (ORDER BY …) after it")
	case f.Reduce != nil:
		return c.grouped(n, f)
	}
	return c.apply(n, n.Text, func(call *fn.Call) (*fn.Expr, error) {
		call.Volatile = f.Volatile
		return f.Impl(call)
	})
}

func (c *checker) unknownFunction(n *syntax.Node) error {
	err := n.Errorf("unknown function %q", n.Text)
	if lower := strings.ToLower(n.Text); strings.HasSuffix(lower, "_sphere") || strings.HasSuffix(lower, "_spheroid") {
		return err.Hintf("to measure on the ellipsoid, use func geodesic_area or geodesic_length")
	}
	return suggest(err, n.Text, c.Functions.names())
}

// arrange checks the number of arguments, and moves named ones to their places.
func arrange(n *syntax.Node, f *Func) error {
	params, required, variadic := f.Parameters()
	count := len(n.Args)
	if count < required || count > len(params) && !variadic || n.Star && count > 0 {
		return n.Errorf("wrong number of arguments to %s: %d", n.Text, count).Hintf("it is %s", f.Signature())
	}
	args := make([]*syntax.Node, count)
	for i, arg := range n.Args {
		place := i
		if i < len(n.Names) && n.Names[i] != "" {
			if place = slices.Index(params, strings.ToLower(n.Names[i])); place < 0 {
				return arg.Errorf("%s has no parameter %q", n.Text, n.Names[i]).Hintf("it is %s", f.Signature())
			}
		}
		if place >= count || args[place] != nil {
			return arg.Errorf("an argument of %s is missing or given twice", n.Text).Hintf("it is %s", f.Signature())
		}
		args[place] = arg
	}
	n.Args, n.Names = args, nil
	return nil
}

func (c *checker) apply(n *syntax.Node, name string, impl fn.Impl) (*fn.Expr, error) {
	e, known, err := bind(c, n, name, impl)
	if err == nil && (!known || e.Unknown) {
		return unknown(), nil
	}
	return e, err
}

// bind checks n's arguments and hands them to a function. If the type of one
// cannot be told, the result is not known, and only faults of the others count.
func bind[T any](c *checker, n *syntax.Node, name string, impl func(*fn.Call) (T, error)) (result T, known bool, err error) {
	args, err := c.checkAll(n.Args)
	if err != nil {
		return result, false, err
	}
	result, err = impl(&fn.Call{Span: n.Span, Name: name, Args: slices.Clone(args), Now: c.Now, Catalog: c.Catalog})
	known = !slices.ContainsFunc(args, func(arg *fn.Expr) bool { return arg.Unknown })
	if err == nil {
		return result, known, nil
	}
	mistake, ok := errors.AsType[*Error](err)
	if !ok {
		mistake = n.Errorf("%s: %v", name, err)
	}
	if !known && !slices.ContainsFunc(args, func(arg *fn.Expr) bool {
		return !arg.Unknown && arg.Offset <= mistake.Offset && mistake.Offset+mistake.Width <= arg.Offset+arg.Width
	}) {
		return result, false, nil
	}
	return result, known, mistake
}

// enter starts on the arguments of an aggregate or window function, which have a
// value for each row. Leave undoes that.
func (c *checker) enter(n *syntax.Node) (leave func(), err error) {
	if c.within != "" {
		return nil, n.Errorf("%s cannot be used inside %s", n.Text, c.within)
	}
	keys, locals := c.keys, c.locals
	c.within, c.keys, c.locals = n.Text, nil, nil
	return func() { c.within, c.keys, c.locals = "", keys, locals }, nil
}
