package diag

import (
	"errors"
	"fmt"
)

// From gives err's whole message as a new diagnostic, with the position and
// hint of any diagnostic that err wraps.
func From(err error) *Diagnostic {
	d := &Diagnostic{Message: err.Error(), Cause: err}
	if inner, ok := errors.AsType[*Diagnostic](err); ok {
		d.Position, d.Hint = inner.Position, inner.Hint
		if inner.Position != (Position{}) {
			d.Message = inner.Message
		}
	}
	return d
}

// RowError is a fault in one row of the batch at hand. The engine turns the
// row into its source's name and row number.
type RowError struct {
	Row int // in the batch, from 0
	Err error

	// Placed is set once the row's batch is known. Source is then its source's
	// id, if it has one, and Number its place there, from 1.
	Placed bool
	Source string
	Number int
}

// RowErrorf reports a fault in a row of the batch at hand.
func RowErrorf(row int, format string, args ...any) error {
	return &RowError{Row: row, Err: fmt.Errorf(format, args...)}
}

func (e *RowError) Error() string { return e.Err.Error() }

// Unwrap gives the fault itself.
func (e *RowError) Unwrap() error { return e.Err }

// InRows restates a [RowError] that arose in a selection of rows in terms of
// the batch that they were taken from. Other errors, and nil, are unchanged.
func InRows(err error, rows []int32) error {
	if fault, ok := errors.AsType[*RowError](err); ok && !fault.Placed {
		fault.Row = int(rows[fault.Row])
	}
	return err
}

// Count spells a number with its noun.
func Count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}
