// Package config reads a pipeline file into typed values, and remembers where
// each was written.
//
// [Parse] checks all that the tags of those values say (see package step): keys,
// types, enums and ranges. What needs other keys or the data is left to the plan.
package config

import (
	"go.yaml.in/yaml/v3"

	"github.com/gander-geo/gander/engine/internal/mapping"
	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/io/format"
)

// File is a pipeline file in full.
type File struct {
	Header    `yaml:",inline"`
	Output    string     `yaml:"output,expected" doc:"Path or URL to write. Its suffix picks the format."`
	Pipelines []Pipeline `yaml:"pipelines,required" doc:"The pipelines, which behave as if run in order."`
}

// ShortFile is a file whose top level is also its one pipeline.
type ShortFile struct {
	Header  `yaml:",inline"`
	Flow    `yaml:",inline"`
	Output  *Output  `yaml:"output" doc:"What to write."`
	Outputs []Output `yaml:"outputs" doc:"The same as output, as a list of one."`
}

// Header is what a file says of itself.
type Header struct {
	Name        string                  `yaml:"name" doc:"A label; the file's stem unless set."`
	Description string                  `yaml:"description" doc:"Free text."`
	Overwrite   *bool                   `yaml:"overwrite" doc:"False keeps what the output holds, and adds to it."`
	Metadata    *Metadata               `yaml:"metadata" doc:"Texts to store in the output."`
	Params      []step.Entry[yaml.Node] `yaml:"params,map" doc:"Parameters and their defaults. A null default makes one required."`
}

// Metadata describes the output.
type Metadata struct {
	Name               string `yaml:"name" json:"name,omitempty" doc:"The data set's title."`
	Abstract           string `yaml:"abstract" json:"abstract,omitempty" doc:"What it holds."`
	Origin             string `yaml:"origin" json:"origin,omitempty" doc:"Where it comes from."`
	UpdateFrequency    string `yaml:"update_frequency" json:"update_frequency,omitempty" doc:"How often it is renewed."`
	GeometricQuality   string `yaml:"geometric_quality" json:"geometric_quality,omitempty" doc:"How good its shapes are."`
	AttributeQuality   string `yaml:"attribute_quality" json:"attribute_quality,omitempty" doc:"How good its values are."`
	AccessMethodSource string `yaml:"access_method_source" json:"access_method_source,omitempty" doc:"How its sources are reached."`
	GDPR               string `yaml:"gdpr" json:"gdpr,omitempty" doc:"Any personal data in it."`
}

// Pipeline is one item of a file's pipelines.
type Pipeline struct {
	Name        string `yaml:"name" doc:"A label; its number unless set."`
	Description string `yaml:"description" doc:"Free text."`
	Flow        `yaml:",inline"`
	Destination `yaml:",inline"`
	Layers      []Layer `yaml:"layers" doc:"The layers to write, if not just the one that layer names."`
}

// Flow is how a pipeline's rows come about.
type Flow struct {
	WorkingCRS     step.CRSCode    `yaml:"working_crs" doc:"The CRS that steps work in, or auto for the base's UTM zone. Unless set: the base's crs, the first layer's, or the base file's own."`
	Sources        []Source        `yaml:"sources,required" doc:"The data to read."`
	DerivedSources []DerivedSource `yaml:"derived_sources" doc:"Filtered or buffered views of sources."`
	Base           step.SourceID   `yaml:"base,required" doc:"The source whose rows go through the steps."`
	Steps          []Step          `yaml:"steps" doc:"What to do to the rows, in order."`
	Mapping        []mapping.Item  `yaml:"mapping" doc:"The columns to write; all unless set."`
}

// Source is one data set to read.
type Source struct {
	ID             string       `yaml:"id,required" doc:"The name that steps know it by."`
	URI            string       `yaml:"uri,expected" doc:"Path, glob, URL or connection string."`
	Format         string       `yaml:"format" doc:"The format; by suffix unless set."`
	CRS            step.CRSCode `yaml:"crs" doc:"The CRS of its coordinates; its own unless set."`
	Geometry       *bool        `yaml:"geometry" doc:"False reads it as a plain table."`
	MakeValid      *bool        `yaml:"make_valid" doc:"Repair invalid shapes; true unless set."`
	Force2D        bool         `yaml:"force_2d" doc:"Drop Z and M."`
	Where          step.SQL     `yaml:"where" doc:"Keeps the rows for which this is true."`
	format.Options `yaml:",inline"`
	Types          []step.Entry[string] `yaml:"types,map" doc:"SQL types to convert columns to. A value that does not fit is an error."`
	BBox           []float64            `yaml:"bbox" doc:"Keeps the features that intersect [xmin, ymin, xmax, ymax], in the source's CRS."`
}

// DerivedSource is a view of another source.
type DerivedSource struct {
	ID        string        `yaml:"id,required" doc:"The name that steps know it by."`
	From      step.SourceID `yaml:"from,required" doc:"A source, or an earlier derived source."`
	Where     step.SQL      `yaml:"where" doc:"Keeps the rows for which this is true, before buffering."`
	Buffer    *float64      `yaml:"buffer" doc:"Distance to buffer by, in working-CRS units."`
	MakeValid *bool         `yaml:"make_valid" doc:"Repair invalid shapes; true unless set."`
}

// Step is the keys that all steps have, and the step's own.
type Step struct {
	Type   string    `yaml:"type,required" doc:"Which step this is."`
	Branch string    `yaml:"branch" doc:"The snapshot to work on, in place of the main chain."`
	Keys   step.Step // nil if the type is unknown
}

// Destination is where a layer's rows go, and which.
type Destination struct {
	Layer   step.LayerName `yaml:"layer" doc:"Table or file name."`
	CRS     step.CRSCode   `yaml:"crs" doc:"The CRS to write in; the working CRS unless set."`
	Filter  step.SQL       `yaml:"filter" doc:"Keeps the rows for which this is true, before the mapping."`
	Branch  string         `yaml:"branch" doc:"The snapshot to write, in place of the main chain."`
	MinZoom int            `yaml:"min_zoom" min:"0" max:"24" doc:"The least zoom level of vector tiles."`
	MaxZoom int            `yaml:"max_zoom" default:"14" min:"0" max:"24" doc:"The greatest zoom level of vector tiles."`
}

// Layer is one layer to write.
type Layer struct {
	Destination `yaml:",inline"`
	Mapping     []mapping.Item `yaml:"mapping" doc:"Replaces the pipeline's mapping."`
}

// Output is a short file's output.
type Output struct {
	Path      string `yaml:"path,expected" doc:"Path or URL to write. Its suffix picks the format."`
	Overwrite *bool  `yaml:"overwrite" doc:"False keeps what the output holds, and adds to it."`
	Layer     `yaml:",inline"`
	Layers    []Layer `yaml:"layers" doc:"The layers to write, if not just the one that layer names."`
}
