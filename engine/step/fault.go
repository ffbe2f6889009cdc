package step

import (
	"errors"

	"github.com/gander-geo/gander/internal/diag"
)

// RowErrorf reports a fault in a row of the batch at hand.
func RowErrorf(row int, format string, args ...any) error {
	return diag.RowErrorf(row, format, args...)
}

// At says which batch the row in an error belongs to, so that the message can
// name its source and row number. The engine does this for the batch that a
// [Process] was given; an operator does it for any other. Nil stays nil.
func At(err error, b *Batch) error {
	if fault, ok := errors.AsType[*diag.RowError](err); ok && b != nil && !fault.Placed {
		fault.Placed = true
		if fault.Row >= 0 && fault.Row < b.Len {
			fault.Source, fault.Number = b.Origin.Source, b.Origin.Number(fault.Row)
		}
	}
	return err
}
