package expr

import (
	"maps"
	"slices"
	"strings"

	"github.com/gander-geo/gander/expr/fn"
	"github.com/gander-geo/gander/expr/internal/builtin"
	"github.com/gander-geo/gander/expr/internal/syntax"
	"github.com/gander-geo/gander/internal/cast"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
)

// checker turns a syntax tree into a typed expression.
type checker struct {
	Env
	src     string
	columns map[int]*fn.Variable
	locals  []local // lambda parameters, innermost last

	// keys is set while the expression being checked has a value for each group.
	keys *table.Schema
	// within names the aggregate or window function being checked, if any.
	within string

	aggregates []*aggregate
	windows    []*window
}

type local struct {
	name  string
	value *fn.Expr
}

func newChecker(src string, env Env) *checker {
	if env.Functions == nil {
		env.Functions = NewFunctions(Builtins()...)
	}
	return &checker{Env: env, src: src, columns: map[int]*fn.Variable{}}
}

func (c *checker) checkSource() (*fn.Expr, error) {
	tree, err := syntax.Parse(c.src, c.Functions.isLambda)
	if err != nil {
		return nil, err
	}
	root, err := c.check(tree)
	if err == nil && root.Fault != nil {
		return nil, root.Fault
	}
	return root, err
}

func (c *checker) check(n *syntax.Node) (e *fn.Expr, err error) {
	switch n.Kind {
	case syntax.Name:
		e, err = c.name(n)
	case syntax.Param:
		e, err = c.param(n)
	case syntax.String, syntax.Number, syntax.Constant:
		e = literal(n)
	case syntax.Lambda:
		e = c.lambda(n)
	case syntax.Call:
		e, err = c.call(n)
	case syntax.Cast, syntax.TryCast:
		e, err = c.cast(n)
	case syntax.Struct:
		e, err = c.apply(n, "a struct", builtin.Struct(n.Names))
	case syntax.Operator:
		e, err = c.apply(n, strings.ToUpper(strings.TrimPrefix(n.Text, "unary ")), builtin.Operator(n.Text))
	}
	if err != nil {
		return nil, err
	}
	if budget := maxTypeParts; !withinBudget(e.Type, &budget) {
		return nil, n.Errorf("the value's type has more than %d parts", maxTypeParts)
	}
	return e.At(n.Span), nil
}

// maxTypeParts bounds a type, which lambdas could otherwise double at every level.
const maxTypeParts = 100_000

func withinBudget(t table.Type, budget *int) bool {
	*budget--
	return *budget >= 0 && !slices.ContainsFunc(t.Fields, func(f table.Field) bool { return !withinBudget(f.Type, budget) })
}

func (c *checker) checkAll(nodes []*syntax.Node) (all []*fn.Expr, err error) {
	all = make([]*fn.Expr, len(nodes))
	for i, n := range nodes {
		if all[i], err = c.check(n); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// unknown stands for a value whose type cannot be told.
func unknown() *fn.Expr {
	e := (&fn.Variable{}).Expr(table.Type{})
	e.Unknown = true
	return e
}

func (c *checker) name(n *syntax.Node) (*fn.Expr, error) {
	for _, l := range slices.Backward(c.locals) {
		if strings.EqualFold(l.name, n.Text) {
			return l.value, nil
		}
	}
	schema := c.Schema
	if c.keys != nil {
		schema = *c.keys
	}
	index := schema.Index(n.Text)
	switch {
	case index >= 0:
		return c.column(schema, index), nil
	case c.keys != nil && c.Schema.Index(n.Text) >= 0:
		return nil, n.Errorf("column %q is not a key, so it must be inside an aggregate function", n.Text).
			Hintf("try any_value(%s)", c.text(n.Span))
	case c.Schema.Partial:
		return unknown(), nil
	}
	err := n.Errorf("unknown column %q", n.Text)
	err.Column = n.Text
	if c.src[n.Offset] == '"' {
		err.Hint = "double quotes name a column; text goes in single quotes"
	}
	return nil, suggest(err, n.Text, c.Schema.Names())
}

func (c *checker) column(schema table.Schema, index int) *fn.Expr {
	field := schema.Fields[index]
	if c.keys == nil && c.Use != nil {
		c.Use(index)
	}
	if field.Type.Kind == table.Null {
		if c.Schema.Partial {
			return unknown()
		}
		return fn.Null(field.Type)
	}
	if c.columns[index] == nil {
		c.columns[index] = &fn.Variable{Column: index}
	}
	e := c.columns[index].Expr(field.Type)
	e.Column = field.Name
	return e
}

func (c *checker) text(s syntax.Span) string { return c.src[s.Offset : s.Offset+s.Width] }

func suggest(err *Error, name string, candidates []string) *Error {
	if nearest, ok := diag.Nearest(name, candidates); ok {
		return err.Hintf("did you mean %q?", nearest)
	}
	return err
}

func (c *checker) param(n *syntax.Node) (*fn.Expr, error) {
	value, ok := c.Params[n.Text]
	if !ok {
		err := n.Errorf("unknown parameter $%s", n.Text).Hintf("declare it under params")
		return nil, suggest(err, n.Text, slices.Sorted(maps.Keys(c.Params)))
	}
	e := fn.Constant(value)
	e.Literal = value.Type.Kind == table.Text && !value.IsNull(0)
	return e, nil
}

func literal(n *syntax.Node) *fn.Expr {
	switch {
	case n.Kind == syntax.String:
		e := fn.Constant(table.TextColumn(n.Text))
		e.Literal = true
		return e
	case n.Kind == syntax.Number:
		return fn.NumberLiteral(n.Text)
	case n.Text == "null":
		return fn.Null(table.Type{})
	}
	return fn.ConstantOf(table.Bool, n.Text == "true")
}

func (c *checker) cast(n *syntax.Node) (*fn.Expr, error) {
	t, err := cast.ParseType(n.Text)
	if err != nil {
		return nil, n.Errorf("%v", err).Hintf("%s", diag.From(err).Hint)
	}
	return c.apply(n, "CAST", func(call *fn.Call) (*fn.Expr, error) {
		convert := call.Args[0].Cast
		if n.Kind == syntax.TryCast {
			convert = call.Args[0].TryCast
		}
		converted := *convert(t)
		converted.Literal = false
		return &converted, nil
	})
}

// lambda puts off checking the body until its function says what the parameters are.
func (c *checker) lambda(n *syntax.Node) *fn.Expr {
	return &fn.Expr{Lambda: func(params ...*fn.Expr) (*fn.Expr, error) {
		if len(n.Names) == 0 || len(n.Names) > len(params) {
			return nil, n.Errorf("this lambda must have from 1 to %d parameters", len(params))
		}
		defer func(outer []local) { c.locals = outer }(c.locals)
		for i, name := range n.Names {
			c.locals = append(c.locals, local{name, params[i]})
		}
		return c.check(n.Args[0])
	}}
}
