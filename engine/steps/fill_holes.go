package steps

import (
	"math"

	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/reshape"
)

var fillHolesStep = step.Define[FillHoles](step.Doc{
	Name:    "fill_holes",
	Group:   groupGeometry,
	Summary: "Remove the holes in polygons.",
	Details: "A part of a multipolygon that lies in a filled hole is absorbed. Other types, collections included, " +
		"pass unchanged. `max_area` needs a projected working CRS.",
	AlsoKnownAs: []string{"Delete holes", "Eliminate Polygon Part", "DonutHoleExtractor"},
	Example: step.Example{
		About: "Remove the small island from Swan Lake, and keep the large one.",
		Base:  "ponds",
		Steps: `
- type: fill_holes
  max_area: 1000`,
	},
})

// FillHoles is the `fill_holes` step.
type FillHoles struct {
	MaxArea *float64 `yaml:"max_area" above:"0" doc:"Fill only holes that enclose less than this, in square CRS units. Without it, all are filled."`
}

// Plan implements [step.Step].
func (s *FillHoles) Plan(p step.Planner, in step.Schema) (step.Schema, step.Operator) {
	geometry, maxArea := p.Geometry(in), math.Inf(1)
	if s.MaxArea != nil {
		p.Projected(&s.MaxArea, "fill_holes with max_area")
		maxArea = *s.MaxArea
	}
	return in, step.MapGeometry(geometry, func(w *step.Worker, shape *geom.Shape, dst []byte, g geom.WKB, _ int) ([]byte, error) {
		return reshape.FillHoles(w.GEOS(), dst, shape.Load(g), maxArea)
	})
}
