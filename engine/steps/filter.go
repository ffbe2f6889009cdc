package steps

import "github.com/gander-geo/gander/engine/step"

var filterStep = step.Define[Filter](step.Doc{
	Name:        "filter",
	Group:       groupRows,
	Summary:     "Keep the rows for which a condition is true.",
	Details:     "A row whose condition is false or NULL is dropped, or written to `rejects`.",
	AlsoKnownAs: []string{"Extract by expression", "Select", "Tester"},
	Example: step.Example{
		About: "Keep the buildings of three floors or more.",
		Base:  "buildings",
		Steps: `
- type: filter
  where: floors >= 3`,
	},
})

// Filter is the `filter` step.
type Filter struct {
	Where   step.SQL       `yaml:"where,required" doc:"The condition."`
	Rejects step.LayerName `yaml:"rejects" doc:"Layer for the rows that do not pass."`
}

// Plan implements [step.Step].
func (s *Filter) Plan(p step.Planner, in step.Schema) (step.Schema, step.Operator) {
	p.Rejects(&s.Rejects, in)
	return in, step.Filter(p.Condition(in, &s.Where, s.Where))
}
