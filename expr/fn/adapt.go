package fn

import (
	"errors"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
)

// ErrNull is returned for a row to make its result NULL.
var ErrNull = errors.New("the result is NULL")

// Row is the arguments of one row, none of which is NULL. Each must be read by
// the method for its kind. What they return is shared: do not change it.
type Row struct {
	Worker *work.Worker

	args    []*table.Column
	strides []int
	index   int
	memo    map[string]any
	scratch any
}

// Scratch is memory that one call reuses from row to row. It asks for one type only.
func Scratch[T any](r *Row) *T {
	if r.scratch == nil {
		r.scratch = new(T)
	}
	return r.scratch.(*T)
}

// Len is the number of arguments.
func (r *Row) Len() int { return len(r.args) }

// At finds an argument of any kind.
func (r *Row) At(arg int) (c *table.Column, row int) { return r.args[arg], r.index & r.strides[arg] }

// Text reads text.
func (r *Row) Text(arg int) string { return r.args[arg].Text(r.index & r.strides[arg]) }

// Bytes reads a blob, or text.
func (r *Row) Bytes(arg int) []byte { return r.args[arg].Bytes(r.index & r.strides[arg]) }

// Geometry reads a geometry.
func (r *Row) Geometry(arg int) geom.WKB { return r.Bytes(arg) }

// Int reads an [Integer], or the microseconds of a time or timestamp.
func (r *Row) Int(arg int) int64 { return Get[int64](r, arg) }

// Float reads a [Double].
func (r *Row) Float(arg int) float64 { return Get[float64](r, arg) }

// Bool reads a [Boolean].
func (r *Row) Bool(arg int) bool { return Get[bool](r, arg) }

// Get reads an argument of fixed width.
func Get[T table.Fixed](r *Row, arg int) (value T) {
	return *(*T)(unsafe.Pointer(&r.args[arg].Data[(r.index&r.strides[arg])*int(unsafe.Sizeof(value))]))
}

// EachRow is the result of calling add for each row that has no NULL argument.
// Add appends one value to out, or appends nothing and returns an error, which
// need not name the function.
func (c *Call) EachRow(t table.Type, add func(r *Row, out *table.Column) error) *Expr {
	return c.Apply(t, eachRow(c.Name, t, add))
}

// EachText is [Call.EachRow] for a costly function of its first argument, which is
// text. Where texts repeat and the other arguments do not vary, add sees each only once.
func (c *Call) EachText(t table.Type, add func(r *Row, out *table.Column) error) *Expr {
	const sample, leastRepeats = 512, 32
	kernel := eachRow(c.Name, t, add)
	return c.Apply(t, func(w *work.Worker, rows int, args []*table.Column) (*table.Column, error) {
		if args[0].Len < sample || slices.ContainsFunc(args[1:], func(arg *table.Column) bool { return arg.Len > 1 }) {
			return kernel(w, rows, args)
		}
		if _, firsts := distinct(args[0].Slice(0, sample)); len(firsts) > sample-leastRepeats {
			return kernel(w, rows, args)
		}
		groups, firsts := distinct(args[0])
		out, err := kernel(w, len(firsts), slices.Concat([]*table.Column{args[0].Take(firsts)}, args[1:]))
		if err == nil {
			return Take(out, groups)
		}
		if fault, ok := errors.AsType[*diag.RowError](err); ok {
			fault.Row = int(firsts[fault.Row])
		}
		return nil, err
	})
}

// distinct numbers the values of a column, and lists the first row of each.
func distinct(c *table.Column) (groups, firsts []int32) {
	grouper := table.NewGrouper()
	return grouper.Assign(grouper.Keys(c.Len, c))
}

func eachRow(name string, t table.Type, add func(r *Row, out *table.Column) error) Kernel {
	return func(w *work.Worker, rows int, args []*table.Column) (*table.Column, error) {
		l := rowLoop{name: name, add: add, args: args, strides: make([]int, len(args)), nulls: NullsOf(rows, args...)}
		for i, arg := range args {
			l.strides[i] = Stride(arg)
			l.given += arg.Size()
		}
		if slices.ContainsFunc(args, func(arg *table.Column) bool { return arg.Type.Kind == Geometry }) {
			return l.share(w, t, rows)
		}
		out := table.NewColumn(t, rows)
		if t.Kind == Text && len(args) > 0 && args[0].Type.Kind == Text {
			out.Reserve(args[0].Offsets[args[0].Len] - args[0].Offsets[0])
		}
		return out, l.run(w, new(Row), out, 0, rows)
	}
}

// rowLoop is one call of a function on one batch.
type rowLoop struct {
	name    string
	add     func(r *Row, out *table.Column) error
	args    []*table.Column
	strides []int
	nulls   table.Mask
	given   int          // bytes of arguments
	made    atomic.Int64 // bytes of results, in the spans that have ended
}

// share lets idle cores take rows, since one geometry can cost as much as a batch of numbers.
func (l *rowLoop) share(w *work.Worker, t table.Type, rows int) (*table.Column, error) {
	var own work.Local[Row]
	parts, err := work.Gather(w, rows,
		func(rows int) *table.Column { return table.NewColumn(t, rows) },
		func(w *work.Worker, out *table.Column, from, to int) error {
			return l.run(w, own.Get(w), out, from, to)
		})
	if err != nil {
		return nil, err
	}
	return table.ConcatColumns(parts), nil
}

func (l *rowLoop) run(w *work.Worker, r *Row, out *table.Column, from, to int) error {
	r.Worker, r.args, r.strides = w, l.args, l.strides
	start := len(out.Data)
	elsewhere := int(l.made.Load()) - start
	for r.index = from; r.index < to; r.index++ {
		if l.nulls.Has(r.index) {
			out.AppendNull()
		} else if err := l.add(r, out); err != nil {
			if !errors.Is(err, ErrNull) {
				return diag.RowErrorf(r.index, "%s: %w", l.name, err)
			}
			out.AppendNull()
		} else if made := elsewhere + len(out.Data); made > MaxBatch {
			if err := CheckGrowth(r.index, made-4*l.given); err != nil {
				return err
			}
		}
	}
	l.made.Add(int64(len(out.Data) - start))
	return nil
}

// PerRow is [Call.EachRow] for a function whose parameters are as for [Call.Want].
func PerRow(result table.Type, add func(r *Row, out *table.Column) error, params ...table.Kind) Impl {
	return func(c *Call) (*Expr, error) {
		if err := c.Want(params...); err != nil {
			return nil, err
		}
		return c.EachRow(result, add), nil
	}
}

// Writing is a function that appends its result, of a kind made of bytes, to dst.
func Writing(result table.Kind, write func(dst []byte, r *Row) ([]byte, error), params ...table.Kind) Impl {
	return PerRow(result.Type(), func(r *Row, out *table.Column) error {
		data, err := write(out.Data, r)
		if err == nil {
			out.Data = data
			out.EndBytes()
		}
		return err
	}, params...)
}

// Value is a Go type that stands for an SQL one.
type Value interface {
	bool | int8 | int32 | int64 | float64 | string | geom.WKB
}

func kindOf[T Value]() table.Kind {
	switch any(*new(T)).(type) {
	case bool:
		return Boolean
	case int8:
		return table.Int8
	case int32:
		return table.Int32
	case int64:
		return Integer
	case float64:
		return Double
	case string:
		return Text
	}
	return Geometry
}

// A Value wider than a word is bytes, and starts as a string does. The compiler
// settles these tests of size, so reading and writing cost no more than by hand.
const wordSize = 8

func read[T Value](r *Row, arg int) (value T) {
	if size := int(unsafe.Sizeof(value)); size <= wordSize {
		return *(*T)(unsafe.Pointer(&r.args[arg].Data[(r.index&r.strides[arg])*size]))
	}
	bytes := r.Bytes(arg)
	return *(*T)(unsafe.Pointer(&bytes))
}

func write[T Value](out *table.Column, value T) {
	if size := unsafe.Sizeof(value); size <= wordSize {
		out.Data = append(out.Data, unsafe.Slice((*byte)(unsafe.Pointer(&value)), size)...)
		out.Len++
	} else {
		out.AppendText(*(*string)(unsafe.Pointer(&value)))
	}
}

// Rowwise is a function that reads its arguments from a [Row].
func Rowwise[R Value](f func(r *Row) (R, error), params ...table.Kind) Impl {
	return PerRow(kindOf[R]().Type(), func(r *Row, out *table.Column) error {
		value, err := f(r)
		if err == nil {
			write(out, value)
		}
		return err
	}, params...)
}

// Unary is a Go function of one argument.
func Unary[A, R Value](f func(A) R) Impl {
	return PerRow(kindOf[R]().Type(), func(r *Row, out *table.Column) error {
		write(out, f(read[A](r, 0)))
		return nil
	}, kindOf[A]())
}

// Binary is a Go function of two arguments.
func Binary[A, B, R Value](f func(A, B) R) Impl {
	return PerRow(kindOf[R]().Type(), func(r *Row, out *table.Column) error {
		write(out, f(read[A](r, 0), read[B](r, 1)))
		return nil
	}, kindOf[A](), kindOf[B]())
}

// Prepare compiles a text argument, such as a pattern: now if it is constant,
// and otherwise when rows bring new values. A call may prepare only one.
func Prepare[T any](c *Call, arg int, compile func(string) (T, error)) (func(*Row) (T, error), error) {
	const remembered = 1000
	if err := c.WantAt(arg, Text.Type()); err != nil {
		return nil, err
	}
	if fixed := c.Args[arg].Constant; fixed != nil && !fixed.IsNull(0) {
		compiled, err := compile(fixed.Text(0))
		if err != nil {
			return nil, c.Args[arg].Errorf("%s: %v", c.Name, err)
		}
		return func(*Row) (T, error) { return compiled, nil }, nil
	}
	return func(r *Row) (T, error) {
		if compiled, ok := r.memo[r.Text(arg)]; ok {
			return compiled.(T), nil
		}
		if r.memo == nil || len(r.memo) == remembered {
			r.memo = map[string]any{}
		}
		compiled, err := compile(r.Text(arg))
		if err == nil {
			r.memo[r.Text(arg)] = compiled
		}
		return compiled, err
	}, nil
}
