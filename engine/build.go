package engine

import (
	"go.yaml.in/yaml/v3"

	"github.com/gander-geo/gander/engine/internal/config"
	"github.com/gander-geo/gander/engine/internal/mapping"
	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/io/format"
)

// The parts of a pipeline file, as Go values. A field at its zero value is a
// key left out; the reference of the pipeline file describes each.
type (
	// File is a whole pipeline file: a Header, an Output and Pipelines.
	File = config.File
	// Header is a file's Name, Description, Overwrite, Metadata and Params.
	Header = config.Header
	// Metadata is the texts that are stored in the output.
	Metadata = config.Metadata
	// Job is one of a file's pipelines: a Name, a Flow, and a Destination or Layers.
	Job = config.Pipeline
	// Flow is a pipeline's WorkingCRS, Sources, DerivedSources, Base, Steps and Mapping.
	Flow = config.Flow
	// Source is a data set to read. It needs no URI if [Options.Inputs] has its ID.
	Source = config.Source
	// SourceOptions are the keys of a source that its reader acts on.
	SourceOptions = format.Options
	// DerivedSource is a filtered or buffered view of a source.
	DerivedSource = config.DerivedSource
	// Step holds, as its Keys, a struct of package steps, and names any Branch.
	Step = config.Step
	// Destination is a Layer name, with its CRS, Filter and Branch.
	Destination = config.Destination
	// Layer is a Destination with a Mapping of its own.
	Layer = config.Layer
	// Item is one column of a mapping.
	Item = mapping.Item
	// Codelist translates the values of a column.
	Codelist = mapping.Codelist
	// Case is one of a codelist's cases.
	Case = mapping.Case
)

// Steps lists steps that work on the main chain.
func Steps(keys ...step.Step) []Step {
	list := make([]Step, len(keys))
	for i := range keys {
		list[i].Keys = keys[i]
	}
	return list
}

// Const is the value of an item's Const or of a parameter: text, a number
// or a bool.
func Const[T string | bool | int | int64 | float64](value T) (node yaml.Node) {
	_ = node.Encode(value) // fails for none of these types
	return node
}

// Marshal writes a file as YAML.
func (e *Engine) Marshal(file File) ([]byte, error) { return config.Encode(file, e.registry.Steps) }

// Build makes a pipeline of Go values. Positions in its messages are those of
// the text that [Engine.Marshal] gives.
func (e *Engine) Build(file File) (*Pipeline, error) {
	text, err := e.Marshal(file)
	if err != nil {
		return nil, err
	}
	return e.Parse("pipeline", text)
}
