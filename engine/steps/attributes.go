package steps

import (
	"github.com/gander-geo/gander/engine/internal/mapping"
	"github.com/gander-geo/gander/engine/step"
)

var attributesStep = step.Define[Attributes](step.Doc{
	Name:    "attributes",
	Group:   groupRows,
	Summary: "Add, replace and drop columns.",
	Details: "The `columns` are mapping items. They apply one after another, and each sees the results before it. " +
		"A column that exists is replaced, and moves to the end of the row.\n\n" +
		"`to: geom` with a geometry expression replaces the geometry, or gives rows one. " +
		"It is taken to be in the working CRS, and is not repaired.\n\n" +
		"Values of `uuid` and `seq` that are set here are the same in every layer.",
	AlsoKnownAs: []string{"Field calculator", "Calculate Field", "AttributeManager"},
	Example: step.Example{
		About: "Work out each building's floor space, and drop a column.",
		Base:  "buildings",
		Steps: `
- type: attributes
  columns:
    - {to: footprint, func: area}
    - {to: floor_space, expr: footprint * floors}
  drop: [use]`,
	},
})

// Attributes is the `attributes` step.
type Attributes struct {
	Columns []mapping.Item    `yaml:"columns" doc:"The columns to set, in order."`
	Drop    []step.ColumnName `yaml:"drop" doc:"Columns to remove afterwards. Unknown names are ignored."`
}

// Plan implements [step.Step].
func (s *Attributes) Plan(p step.Planner, in step.Schema) (step.Schema, step.Operator) {
	return mapping.PlanInPlace(p, in, s.Columns, s.Drop)
}
