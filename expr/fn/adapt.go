package fn

import (
	"errors"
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
	name := c.Name
	return c.Apply(t, func(w *work.Worker, rows int, args []*table.Column) (*table.Column, error) {
		r, given := &Row{Worker: w, args: args, strides: make([]int, len(args))}, 0
		for i, arg := range args {
			r.strides[i] = Stride(arg)
			given += arg.Size()
		}
		out, nulls := table.NewColumn(t, rows), NullsOf(rows, args...)
		if t.Kind == Text && len(args) > 0 && args[0].Type.Kind == Text {
			out.Reserve(args[0].Offsets[args[0].Len] - args[0].Offsets[0])
		}
		for ; r.index < rows; r.index++ {
			if nulls.Has(r.index) {
				out.AppendNull()
			} else if err := add(r, out); err != nil {
				if !errors.Is(err, ErrNull) {
					return nil, diag.RowErrorf(r.index, "%s: %w", name, err)
				}
				out.AppendNull()
			} else if len(out.Data) > MaxBatch {
				if err := CheckGrowth(r.index, len(out.Data)-4*given); err != nil {
					return nil, err
				}
			}
		}
		return out, nil
	})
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
