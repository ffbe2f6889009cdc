package steps

import (
	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/overlay"
	"github.com/gander-geo/gander/geom/relate"
)

var clipStep = step.Define[Clip](step.Doc{
	Name:    "clip",
	Group:   groupOverlays,
	Summary: "Keep the part of each row that lies inside the source's features.",
	Details: "A row is cut to the union of all the masks that match, so not at the borders between them. " +
		"Rows with nothing left, or with no geometry, are dropped. No columns are added.\n\n" + ownDimensionDetails + overlayDetails,
	AlsoKnownAs: []string{"Clip", "Pairwise Clip", "Clipper"},
	Example: step.Example{
		About: "Keep the parts of the districts that are parkland.",
		Base:  "districts",
		Steps: `
- type: clip
  source: parks`,
	},
})

// Clip is the `clip` step.
type Clip struct {
	Source   step.SourceID `yaml:"source,required" doc:"The masks to cut to."`
	Relation `yaml:",inline"`
	Match    string         `yaml:"match" default:"all" enum:"all first" doc:"Cut to all the masks that match, or only to the first."`
	Rejects  step.LayerName `yaml:"rejects" doc:"Layer for the rows with nothing left."`
}

// Plan implements [step.Step].
func (s *Clip) Plan(p step.Planner, in step.Schema) (step.Schema, step.Operator) {
	p.Rejects(&s.Rejects, in)
	condition, onlyFirst := s.condition(), s.Match == "first"
	cut := func(w *step.Worker, c *overlay.Cutter, layer *relate.Layer, shape geom.WKB, out cutRows) (err error) {
		var masks []int32
		if onlyFirst {
			masks, err = c.Query.First(w, layer, shape, condition)
		} else {
			masks, err = c.Candidates(condition.Predicate)
		}
		if err != nil {
			return err
		}
		return out.add(step.NoMatch, c.Inside, masks)
	}
	return in, cutting{geometry: p.Geometry(in), source: planSourceLayer(p, &s.Source).withoutCopies(), cut: cut}.operator()
}
