package fn

import (
	"fmt"

	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/table"
)

// Variable stands for values that a [Frame] holds: a column of the batch, or
// whatever was bound to it.
type Variable struct{ Column int }

// Expr reads the variable.
func (v *Variable) Expr(t table.Type) *Expr { return &Expr{Type: t, variable: v} }

// Frame is the rows that an expression is being evaluated for.
type Frame struct {
	Worker *work.Worker
	Len    int

	batch  *table.Batch // if there is no parent
	parent *Frame
	rows   []int32 // of the parent
	bound  map[*Variable]*table.Column
}

// NewFrame is all the rows of a batch.
func NewFrame(w *work.Worker, b *table.Batch) *Frame { return &Frame{Worker: w, Len: b.Len, batch: b} }

// Take is the given rows of f, which may repeat. A column is copied only when it is read.
func (f *Frame) Take(rows []int32) *Frame {
	return &Frame{Worker: f.Worker, Len: len(rows), parent: f, rows: rows}
}

// Bind gives a variable a value for each row.
func (f *Frame) Bind(v *Variable, values *table.Column) {
	if f.bound == nil {
		f.bound = map[*Variable]*table.Column{}
	}
	f.bound[v] = values
}

func (f *Frame) value(v *Variable) (*table.Column, error) {
	if values, ok := f.bound[v]; ok {
		return values, nil
	}
	if f.parent == nil {
		return f.batch.Columns[v.Column], nil
	}
	values, err := f.parent.value(v)
	if err == nil {
		values, err = Take(values, f.rows)
	}
	if err == nil {
		f.Bind(v, values)
	}
	return values, err
}

// Limits on what an expression may make out of less.
const (
	MaxValue = 64 << 20 // bytes in one value that repeat, lpad and the like make
	MaxBatch = 1 << 30  // bytes by which one operation may grow a batch
)

// CheckSize refuses a value of so many bytes, if that is over [MaxValue].
func CheckSize(bytes float64) error {
	if bytes > MaxValue {
		return fmt.Errorf("the result would be larger than the limit of %d MiB for one value", MaxValue>>20)
	}
	return nil
}

// CheckGrowth refuses to grow some rows by so many bytes, if that is over
// [MaxBatch]. A little for each row is free, since a window's batch is all of them.
func CheckGrowth(rows, bytes int) error {
	const free = 1 << 10
	if bytes-free*rows > MaxBatch {
		return fmt.Errorf("the results would be larger than the limit of %d GiB for one batch of rows", MaxBatch>>30)
	}
	return nil
}

// Take is [table.Column.Take] within [MaxBatch], for rows that may repeat.
func Take(c *table.Column, rows []int32) (*table.Column, error) {
	if size := c.Size(); c.Type.Kind.Width() == 0 && size > MaxBatch/(len(rows)+1) {
		if err := CheckGrowth(len(rows), table.NewBatch(c.Len, c).SizeOfRows(rows)-size); err != nil {
			return nil, err
		}
	}
	return c.Take(rows), nil
}

// Spread gives each of so many rows its own value, if they share a single one.
func Spread(c *table.Column, rows int) (*table.Column, error) {
	if c.Len == rows {
		return c, nil
	}
	return Take(c, make([]int32, rows))
}
