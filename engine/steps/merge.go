package steps

import (
	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/internal/cast"
	"github.com/gander-geo/gander/internal/table"
)

var mergeStep = step.Define[Merge](step.Doc{
	Name:    "merge",
	Group:   groupRows,
	Summary: "Append the rows of another source.",
	Details: "The source's rows follow the chain's, and pass only the later steps. Duplicates stay.\n\n" +
		"Columns pair by name, ignoring case, and are NULL on the side that lacks them. " +
		"Types that differ widen from boolean to integer to double, and from date to timestamp. " +
		"Those with nothing wider in common become text.",
	AlsoKnownAs: []string{"Merge vector layers", "Merge", "Append"},
	Example: step.Example{
		About: "Gather all the water in one layer.",
		Base:  "ponds",
		Steps: `
- type: merge
  source: river`,
	},
})

// Merge is the `merge` step.
type Merge struct {
	Source step.SourceID `yaml:"source,required" doc:"The rows to append."`
}

// Plan implements [step.Step].
func (s *Merge) Plan(p step.Planner, in step.Schema) (step.Schema, step.Operator) {
	source := p.Source(&s.Source)
	out, fitChain, fitSource := pairColumns(p, &s.Source, in, source.Schema())
	return out, func(r step.Run, chain step.Stream) (step.Stream, error) {
		appended, err := r.Stream(source)
		if err != nil {
			return step.Stream{}, err
		}
		return r.Map(chain, fitChain.emit).Then(r.Map(appended, func(t *step.Task, b *step.Batch) error {
			t.CountAdded(b.Len)
			return fitSource.emit(t, b)
		})), nil
	}
}

// fitting gives one side's rows the columns of both.
type fitting func(*step.Batch) (*step.Batch, error)

func (fit fitting) emit(t *step.Task, b *step.Batch) error {
	fitted, err := fit(b)
	if err != nil {
		return err
	}
	return t.Emit(fitted)
}

// pairColumns finds the columns that hold the rows of both a chain and a source.
func pairColumns(p step.Planner, id *step.SourceID, chain, source step.Schema) (both step.Schema, fitChain, fitSource fitting) {
	both, fits := cast.Union(chain, source)
	for _, f := range chain.Fields {
		if at := source.Index(f.Name); at >= 0 {
			p.Use(f, source.Fields[at]) // the pair is a new column, whose use the plan cannot trace back
		}
	}
	if (chain.Geometry() >= 0 || source.Geometry() >= 0) && both.Geometry() < 0 {
		p.Errorf(id, "%s is the geometry on one side, and a plain column on the other", table.GeometryName).
			Hintf("rename the plain column in an `attributes` step, or read it as geometry with `geom_field`")
	}
	return both, fits[0], fits[1]
}
