package steps

import "github.com/gander-geo/gander/engine/step"

var snapshotStep = step.Define[Snapshot](step.Doc{
	Name:    "snapshot",
	Group:   groupRows,
	Summary: "Copy the rows, as they stand, to a named branch.",
	Details: "The chain is unchanged. Later steps work on the copy with `branch`, and read it with `source`; " +
		"a layer writes it with `branch`.",
	AlsoKnownAs: []string{"Copy Features", "Junction"},
	Example: step.Example{
		About: "Draw a 30 m verge around each park: keep a copy, buffer, and erase the copy.",
		Base:  "parks",
		Steps: `
- type: snapshot
  id: lawns
- type: buffer
  distance: 30
- type: erase
  source: lawns`,
	},
})

// Snapshot is the `snapshot` step.
type Snapshot struct {
	ID string `yaml:"id,required" doc:"The name of the new branch."`
}

// Plan implements [step.Step].
func (s *Snapshot) Plan(p step.Planner, in step.Schema) (step.Schema, step.Operator) {
	p.Snapshot(&s.ID)
	return in, nil
}
