// Package diag holds messages for users as data: what is wrong, where, and
// what to try.
package diag

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Position is a place in a pipeline file. Its zero value is no place.
type Position struct {
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`   // from 1
	Column int    `json:"column,omitempty"` // from 1, in characters
	Width  int    `json:"width,omitempty"`  // characters to underline
	Source string `json:"-"`                // the text of the line
}

// Diagnostic is one error or warning.
type Diagnostic struct {
	Position
	Warning bool   `json:"warning,omitempty"`
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"` // empty unless there is real advice
	Cause   error  `json:"-"`
}

// Errorf makes an error with no position. A %w verb gives it a cause.
func Errorf(format string, args ...any) *Diagnostic {
	cause := fmt.Errorf(format, args...)
	return &Diagnostic{Message: cause.Error(), Cause: cause}
}

// Hintf sets the advice, and returns d.
func (d *Diagnostic) Hintf(format string, args ...any) *Diagnostic {
	d.Hint = fmt.Sprintf(format, args...)
	return d
}

// Suggest offers the candidate nearest to a misspelt name, if one is near.
func (d *Diagnostic) Suggest(name string, candidates []string) *Diagnostic {
	if nearest, ok := Nearest(name, candidates); ok {
		return d.Hintf("did you mean %q?", nearest)
	}
	return d
}

// Error is the position and message on one line, without the hint.
func (d *Diagnostic) Error() string {
	message := d.Message
	if d.Warning {
		message = "warning: " + message
	}
	switch {
	case d.Line > 0:
		return fmt.Sprintf("%s:%d:%d: %s", d.File, d.Line, d.Column, message)
	case d.File != "":
		return d.File + ": " + message
	}
	return message
}

// Unplaced is a copy with no position, for a pipeline whose text the user never saw.
func (d *Diagnostic) Unplaced() *Diagnostic {
	unplaced := *d
	unplaced.Position = Position{}
	return &unplaced
}

// Unwrap gives the error that d reports, if any.
func (d *Diagnostic) Unwrap() error { return d.Cause }

// Render is the whole message, with the offending line and the hint.
func (d *Diagnostic) Render() string {
	var b strings.Builder
	b.WriteString(d.Error())
	if d.Source != "" {
		line, before, width := d.excerpt()
		number := fmt.Sprint(d.Line)
		fmt.Fprintf(&b, "\n  %s | %s\n  %*s | %*s^%s", number, line, len(number), "", before, "", strings.Repeat("~", width-1))
	}
	if d.Hint != "" {
		b.WriteString("\n  hint: " + d.Hint)
	}
	return b.String()
}

// excerpt cuts a long line down to what surrounds the position.
func (d *Diagnostic) excerpt() (line string, before, width int) {
	const reach = 70
	runes := []rune(strings.ReplaceAll(d.Source, "\t", " "))
	at := min(max(d.Column-1, 0), len(runes))
	from, to := max(at-reach, 0), min(at+reach, len(runes))
	if from > 0 {
		runes[from] = '…'
	}
	if to < len(runes) {
		runes[to-1] = '…'
	}
	return string(runes[from:to]), at - from, max(min(d.Width, to-at), 1)
}

// List is every problem found, and an error when it holds one that is not a warning.
type List []*Diagnostic

// Errors leaves out the warnings.
func (l List) Errors() List {
	return slices.DeleteFunc(slices.Clone(l), func(d *Diagnostic) bool { return d.Warning })
}

// Unplaced is a copy in which no entry has a position.
func (l List) Unplaced() (unplaced List) {
	for _, d := range l {
		unplaced = append(unplaced, d.Unplaced())
	}
	return unplaced
}

// Sort puts the list in the order of the file.
func (l List) Sort() {
	slices.SortStableFunc(l, func(a, b *Diagnostic) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
}

// Error renders every entry.
func (l List) Error() string {
	rendered := make([]string, len(l))
	for i, d := range l {
		rendered[i] = d.Render()
	}
	return strings.Join(rendered, "\n")
}

// Unwrap lets errors.As and errors.Is reach the entries.
func (l List) Unwrap() []error {
	errs := make([]error, len(l))
	for i, d := range l {
		errs[i] = d
	}
	return errs
}
