// Package syntax parses SQL expressions.
//
// [Parse] gives a tree of [Node]. Every special form, from CASE to a slice,
// becomes an operator with operands, so that later passes meet few kinds of
// node. Names are not resolved here, and types are kept as text.
package syntax

import "fmt"

// MaxDepth is how deeply an expression may nest. A run of AND, OR or ||, and
// the items of a list, count as one level however many there are.
const MaxDepth = 1000

// Span is a stretch of the source, in bytes.
type Span struct{ Offset, Width int }

func (s Span) through(last Span) Span { return Span{s.Offset, last.Offset + last.Width - s.Offset} }

// Error is a mistake in an expression.
type Error struct {
	Offset, Width int    // bytes in the source
	Message       string // what is wrong
	Hint          string // empty unless there is real advice
	Column        string // the name, if the mistake is an unknown column
}

func (e *Error) Error() string { return e.Message }

// Hintf sets the advice, and returns e.
func (e *Error) Hintf(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

// Errorf reports a mistake at s.
func (s Span) Errorf(format string, args ...any) *Error {
	return &Error{Offset: s.Offset, Width: s.Width, Message: fmt.Sprintf(format, args...)}
}

// Kind says what a node is, and what its Text means.
type Kind uint8

// The kinds of node.
const (
	Name     Kind = iota // a column or a lambda's parameter
	Param                // $Text
	String               // quoted text, with its escapes undone
	Number               // digits as written
	Constant             // true, false or null
	Call                 // a function by name
	Operator             // a symbol or special form
	Cast                 // Args[0] as the type Text
	TryCast              // likewise
	Lambda               // Names -> Args[0]
	Struct               // a member in Names for each of Args
)

// Node is an expression.
type Node struct {
	Span
	Kind  Kind
	Text  string
	Args  []*Node
	Names []string // of a Call: one for each argument, empty unless it is named

	// What a Call of an aggregate or window function may add.
	Star, Distinct bool
	Order          []Ordering
	Filter         *Node
	Over           *Window

	height int
}

// Ordering is one key of an ORDER BY.
type Ordering struct {
	Key                    *Node
	Descending, NullsFirst bool
}

// Window is what follows OVER.
type Window struct {
	Partition []*Node
	Order     []Ordering
}
