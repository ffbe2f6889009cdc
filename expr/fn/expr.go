package fn

import (
	"context"
	"errors"
	"slices"

	"github.com/gander-geo/gander/expr/internal/syntax"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
)

// Expr is a checked expression. It never changes, so workers may share it.
type Expr struct {
	syntax.Span
	Type     table.Type
	Constant *table.Column // the one value that all rows get; else nil
	Literal  bool          // written out as text or a number, so it adapts to what is beside it
	Column   string        // the name, if it is just a column
	Unknown  bool          // rests on a column that could not be described
	// Fault is an error that every row to reach the expression will raise.
	Fault *Error
	// Lambda, if set, checks a lambda's body. It is given values for as many
	// parameters as the lambda may have.
	Lambda func(params ...*Expr) (*Expr, error)

	variable *Variable
	eval     func(f *Frame) (*table.Column, error)
}

// Constant is an expression whose value is a column's one row.
func Constant(value *table.Column) *Expr { return &Expr{Type: value.Type, Constant: value} }

// ConstantOf is a constant of fixed width.
func ConstantOf[T table.Fixed](kind table.Kind, value T) *Expr {
	return Constant(table.FromValues(kind.Type(), []T{value}, nil))
}

// Null is a NULL of the given type.
func Null(t table.Type) *Expr { return Constant(table.NullColumn(t, 1)) }

// At is e, placed in the source.
func (e *Expr) At(span syntax.Span) *Expr {
	placed := *e
	placed.Span = span
	return &placed
}

// Eval gives a value for each row of f, or a single one that they all share.
func (e *Expr) Eval(f *Frame) (*table.Column, error) {
	switch {
	case f.Len == 0:
		return table.NewColumn(e.Type, 0), nil
	case e.Constant != nil:
		return e.Constant, nil
	case e.variable != nil:
		return f.value(e.variable)
	}
	return e.eval(f)
}

// EvalAll gives a value for each row of f.
func (e *Expr) EvalAll(f *Frame) (*table.Column, error) {
	values, err := e.Eval(f)
	if err != nil {
		return nil, err
	}
	return Spread(values, f.Len)
}

// EvalRows is Eval for some of f's rows, which are in order.
func (e *Expr) EvalRows(f *Frame, rows []int32) (*table.Column, error) {
	if len(rows) == f.Len {
		return e.Eval(f)
	}
	values, err := e.Eval(f.Take(rows))
	return values, diag.InRows(err, rows)
}

// Kernel computes a value for each of some rows, of which there is at least
// one. An argument may have a single value that all rows share: see [Stride].
// A fault in a row is a [diag.RowError].
type Kernel func(w *work.Worker, rows int, args []*table.Column) (*table.Column, error)

// Stride is a mask that turns a row into its index in a kernel's argument.
func Stride(c *table.Column) int {
	if c.Len == 1 {
		return 0
	}
	return -1
}

// NullsOf is the rows in which any of a kernel's arguments is NULL.
func NullsOf(rows int, args ...*table.Column) (nulls table.Mask) {
	for _, arg := range args {
		if arg.Len == rows {
			nulls = nulls.Union(arg.Nulls)
		} else if arg.IsNull(0) {
			for row := range rows {
				nulls.Add(row)
			}
		}
	}
	return nulls
}

// Apply is the result of a kernel over the call's arguments.
func (c *Call) Apply(t table.Type, kernel Kernel) *Expr {
	args := slices.Clone(c.Args)
	return c.Lazy(t, len(args), func(f *Frame) (*table.Column, error) {
		columns := make([]*table.Column, len(args))
		for i, arg := range args {
			var err error
			if columns[i], err = arg.Eval(f); err != nil {
				return nil, err
			}
		}
		return kernel(f.Worker, f.Len, columns)
	})
}

// Lazy is an expression that evaluates the call's arguments itself. Every row
// reaches the first few of them, as many as reached.
func (c *Call) Lazy(t table.Type, reached int, eval func(f *Frame) (*table.Column, error)) *Expr {
	e := &Expr{Span: c.Span, Type: t, eval: eval}
	for _, arg := range c.Args[:reached] {
		if e.Fault = arg.Fault; e.Fault != nil {
			return e
		}
	}
	if !c.Volatile && !slices.ContainsFunc(c.Args, func(arg *Expr) bool { return arg.Constant == nil }) {
		e.fold()
	}
	return e
}

// fold evaluates e now. If that fails, e stays as it is: perhaps no row will reach it.
func (e *Expr) fold() {
	err := work.Run(context.Background(), 1, func(w *work.Worker) (err error) {
		e.Constant, err = e.eval(&Frame{Worker: w, Len: 1})
		return err
	})
	if err == nil {
		return
	}
	e.Constant, e.Fault = nil, e.Errorf("%v", err)
	if advised, ok := errors.AsType[*diag.Diagnostic](err); ok {
		e.Fault.Hint = advised.Hint
	}
}

// Let builds an expression that uses value more than once, but evaluates it once.
func (c *Call) Let(value *Expr, build func(value *Expr) (*Expr, error)) (*Expr, error) {
	if value.Constant != nil || value.variable != nil {
		return build(value)
	}
	v := &Variable{}
	body, err := build(v.Expr(value.Type).At(value.Span))
	if err != nil {
		return nil, err
	}
	return c.With(value, body).Lazy(body.Type, 2, func(f *Frame) (*table.Column, error) {
		values, err := value.EvalAll(f)
		if err != nil {
			return nil, err
		}
		f.Bind(v, values)
		return body.Eval(f)
	}), nil
}
