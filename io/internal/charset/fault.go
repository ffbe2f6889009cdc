package charset

import (
	"errors"
	"fmt"

	"github.com/gander-geo/gander/internal/diag"
)

// Fault is a problem at an offset in a file's text.
type Fault struct {
	Offset        int64
	Message, Hint string
}

// Faultf makes a fault.
func Faultf(offset int64, format string, args ...any) *Fault {
	return &Fault{Offset: offset, Message: fmt.Sprintf(format, args...)}
}

// WithHint sets the advice, and returns f.
func (f *Fault) WithHint(hint string) *Fault {
	f.Hint = hint
	return f
}

func (f *Fault) Error() string { return f.Message }

// Locate turns a [Fault] into an error that gives its line. Other errors, and
// nil, are unchanged.
func (f *File) Locate(err error) error {
	fault, ok := errors.AsType[*Fault](err)
	if !ok {
		return err
	}
	line, err := f.line(fault.Offset)
	if err != nil {
		return errors.Join(fault, err)
	}
	return &diag.Diagnostic{Message: fmt.Sprintf("line %d: %s", line, fault.Message), Hint: fault.Hint}
}
