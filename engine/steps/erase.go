package steps

import (
	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/overlay"
	"github.com/gander-geo/gander/geom/relate"
)

var eraseStep = step.Define[Erase](step.Doc{
	Name:    "erase",
	Group:   groupOverlays,
	Summary: "Remove the part of each row that lies inside the source's features.",
	Details: "The union of all the features that match is taken away. Those of a lower dimension take nothing: a line does not split a polygon. " +
		"Rows that end empty are dropped, while those that arrive with NULL or empty geometry pass.\n\n" + overlayDetails,
	AlsoKnownAs: []string{"Difference", "Erase", "Pairwise Erase", "Clipper"},
	Example: step.Example{
		About: "Cut the ponds out of the parks.",
		Base:  "parks",
		Steps: `
- type: erase
  source: ponds`,
	},
})

// Erase is the `erase` step.
type Erase struct {
	Source   step.SourceID `yaml:"source,required" doc:"The features to take away."`
	Relation `yaml:",inline"`
	Rejects  step.LayerName `yaml:"rejects" doc:"Layer for the rows that are wholly erased."`
}

// Plan implements [step.Step].
func (s *Erase) Plan(p step.Planner, in step.Schema) (step.Schema, step.Operator) {
	p.Rejects(&s.Rejects, in)
	predicate := s.condition().Predicate
	cut := func(_ *step.Worker, c *overlay.Cutter, _ *relate.Layer, shape geom.WKB, out cutRows) error {
		masks, err := c.Candidates(predicate)
		if err != nil {
			return err
		}
		return out.addRest(c, shape, masks)
	}
	return in, cutting{geometry: p.Geometry(in), source: planSourceLayer(p, &s.Source).withoutCopies(), cut: cut}.operator()
}
