// Package step is the contract between the engine and a step.
//
// A step is one struct. Its fields are the step's keys, and their tags drive
// parsing, validation, help and the JSON Schema:
//
//	yaml:"name"           the key
//	yaml:"name,required"  it must be given
//	yaml:"name,single"    a list that may also be written as its one item
//	yaml:"name,map"       a slice of [Entry], written as a map whose order counts
//	yaml:",bare"          set when the whole struct is written as one scalar
//	yaml:",inline"        a struct whose keys are this one's
//	doc:"…"               what the key means
//	default:"…"           the value when the key is absent
//	yaml:"key,trim"       text without its outer spaces; blank is as if left out
//	enum:"a b c"          the values allowed
//	holds:"column"        a string that names a column, which the editor then offers
//	min:"0" above:"0" max:"9"   the range of a number
//
// A key whose absence means something is a pointer. [Step.Plan] checks the keys
// against the rows that reach the step, and returns an [Operator]. The operator
// is run only if the whole pipeline file is free of errors, so Plan reports
// each problem and carries on with whatever the planner returned.
package step

import (
	"strings"

	"github.com/gander-geo/gander/engine/internal/stream"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
)

// The types that a step works with.
type (
	// Schema describes the columns of rows.
	Schema = table.Schema
	// Field is a named column of a schema.
	Field = table.Field
	// Batch is a run of rows. A column that no step asked the planner for may be nil.
	Batch = table.Batch
	// Stream is rows in order that have not been read yet. It is used once.
	Stream = stream.Stream
	// Task is what a [Process] emits, rejects and waits for its turn with.
	Task = stream.Task
	// Process handles one batch, which is never empty, on many workers at once.
	Process = stream.Process
	// Worker is what one goroutine may use without locking.
	Worker = work.Worker
	// Diagnostic is an error or warning, with its place in the pipeline file.
	Diagnostic = diag.Diagnostic
)

// Step is a step's keys, as read from the pipeline file.
type Step interface {
	// Plan validates the keys, and returns the columns that the step gives and
	// its operator; nil passes the rows on. It reads no rows, and leaves the
	// step unchanged.
	Plan(p Planner, in Schema) (Schema, Operator)
}

// Doc is what the manual, the help and the editor say of a step.
type Doc struct {
	Name    string // the value of `type`
	Group   string // its heading in the manual
	Summary string // one sentence
	Details string // rules, tie-breaks and limits, in Markdown
	// AlsoKnownAs are the names of the same tool in QGIS, ArcGIS and FME.
	AlsoKnownAs []string
	Example     Example
}

// Example is a use of a step on the sample town.
type Example struct {
	About string // what it asks, in a sentence
	Base  string // the id of the town's layer that it starts from
	Steps string // a YAML list of steps
	// Online is set if it calls a server, which keeps it out of the tutorial.
	Online bool
}

// Definition declares a step.
type Definition struct {
	Doc
	New func() Step
}

// Define declares the step whose keys are the fields of T.
func Define[T any, P interface {
	*T
	Step
}](doc Doc) Definition {
	return Definition{doc, func() Step { return P(new(T)) }}
}

// Keys of these types hold names and expressions, which editors can complete.
type (
	// SQL is an expression.
	SQL string
	// ColumnName names a column of the rows that reach the step.
	ColumnName string
	// SourceColumn names a column of the step's source.
	SourceColumn string
	// SourceID names a source, a derived source or an earlier snapshot.
	SourceID string
	// LayerName names a layer to write.
	LayerName string
	// CRSCode is AUTHORITY:CODE.
	CRSCode string
)

// IsBlank reports whether there is no expression.
func (s SQL) IsBlank() bool { return strings.TrimSpace(string(s)) == "" }

// Entry is one item of a map whose order counts.
type Entry[T any] struct {
	Key   string
	Value T
}

// PointMaker is a step that gives rows geometry in a CRS that it names. That
// is the working CRS, if nothing else settles it.
type PointMaker interface{ PointCRS() *CRSCode }
