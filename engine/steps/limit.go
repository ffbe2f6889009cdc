package steps

import "github.com/gander-geo/gander/engine/step"

var limitStep = step.Define[Limit](step.Doc{
	Name:        "limit",
	Group:       groupRows,
	Summary:     "Keep the first rows.",
	Details:     "Skips `offset` rows and keeps the next `count`. Put a `sort` before it to keep the largest or the latest.",
	AlsoKnownAs: []string{"Sampler"},
	Example: step.Example{
		About: "Keep the three tallest buildings.",
		Base:  "buildings",
		Steps: `
- type: sort
  by: [{from: floors, descending: true}]
- type: limit
  count: 3`,
	},
})

// Limit is the `limit` step.
type Limit struct {
	Count  int `yaml:"count,required" min:"0" doc:"How many rows to keep."`
	Offset int `yaml:"offset" min:"0" default:"0" doc:"How many rows to skip first."`
}

// Plan implements [step.Step].
func (s *Limit) Plan(_ step.Planner, in step.Schema) (step.Schema, step.Operator) {
	return in, func(r step.Run, rows step.Stream) (step.Stream, error) {
		passed := r.Preceding()
		return r.Map(rows, func(t *step.Task, b *step.Batch) error {
			var skip int
			if err := t.InOrder(func() error { skip, passed = s.Offset-passed, passed+b.Len; return nil }); err != nil {
				return err
			}
			kept := b.Slice(min(max(skip, 0), b.Len), min(max(skip+s.Count, 0), b.Len))
			t.Drop(b.Len - kept.Len)
			return t.Emit(kept)
		}), nil
	}
}
