package step

import (
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/shapes"
)

// Operator turns the rows that reach a step into the rows that leave it. It is
// called once for each run, and keeps all that changes in variables of its own.
// It must drain in, or return a stream made from it. The result may not depend
// on where the batches are cut. Rows that it leaves out or adds must be counted:
// see [Run.CountAdded].
type Operator func(r Run, in Stream) (Stream, error)

// RowWise is the operator of a step that handles each batch by itself.
func RowWise(process Process) Operator {
	return func(r Run, in Stream) (Stream, error) { return r.Map(in, process), nil }
}

// Global is the operator of a step that needs all its rows at once. Whole may
// be given no rows.
func Global(s Schema, whole func(r Run, all *Batch) (*Batch, error)) Operator {
	return func(r Run, in Stream) (Stream, error) {
		all, err := r.Collect(in, s)
		if err != nil {
			return Stream{}, err
		}
		out, err := whole(r, all)
		return r.Rows(out), At(err, all)
	}
}

// Filter is the operator that keeps the rows where a condition is true, and
// rejects the others.
func Filter(condition Expr) Operator {
	return RowWise(func(t *Task, b *Batch) error {
		rows, err := condition.Select(t.Worker, b)
		if err != nil {
			return err
		}
		return t.Keep(b, rows)
	})
}

// MapGeometry is the operator that changes each geometry that is not NULL.
func MapGeometry[S any](geometry Column, change shapes.Change[S]) Operator {
	return func(r Run, in Stream) (Stream, error) {
		var scratch work.Local[S]
		return r.Map(in, func(t *Task, b *Batch) error {
			changed, err := shapes.Map(t.Worker, geometry.Of(b), &scratch, change)
			if err != nil {
				return err
			}
			return t.Emit(b.Replace(geometry.Index, changed))
		}), nil
	}
}
