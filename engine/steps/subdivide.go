package steps

import (
	"fmt"

	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/reshape"
	"github.com/gander-geo/gander/geom/work"
)

var subdivideStep = step.Define[Subdivide](step.Doc{
	Name:    "subdivide",
	Group:   groupGeometry,
	Summary: "Cut shapes with many vertices into rows with few.",
	Details: fmt.Sprintf("Rows are exploded first. A line is cut at vertices, from its start. A polygon is cut "+
		"across the middle of its box's longer side, lower half first, and each piece in turn, at most %d times over.\n\n"+
		"A polygon that would become more than %d pieces for each of its vertices fails the run.",
		reshape.MaxDepth, reshape.MaxPiecesPerVertex),
	AlsoKnownAs: []string{"Subdivide", "Dice", "Chopper"},
	Example: step.Example{
		About: "Cut the river into pieces of at most 8 vertices.",
		Base:  "river",
		Steps: `
- type: subdivide
  max_vertices: 8`,
	},
})

// Subdivide is the `subdivide` step.
type Subdivide struct {
	MaxVertices int `yaml:"max_vertices" default:"256" min:"8" doc:"The most vertices in a piece, counting those that close rings."`
}

// Plan implements [step.Step].
func (s *Subdivide) Plan(p step.Planner, in step.Schema) (step.Schema, step.Operator) {
	geometry := p.Geometry(in)
	return in, func(r step.Run, rows step.Stream) (step.Stream, error) {
		var scratch work.Local[geom.Shape]
		return r.Map(rows, func(t *step.Task, b *step.Batch) error {
			return pairParts(t, geometry.Of(b), &scratch, s.MaxVertices, func(pairs *step.Pairs) error {
				return pairs.Emit(t, b, geometry.Index, nil)
			})
		}), nil
	}
}
