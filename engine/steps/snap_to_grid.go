package steps

import (
	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/reshape"
)

var snapToGridStep = step.Define[SnapToGrid](step.Doc{
	Name:    "snap_to_grid",
	Group:   groupGeometry,
	Summary: "Round coordinates to a grid.",
	Details: "The grid starts at the CRS origin, and halves round upwards. Repeated vertices go. Polygons stay " +
		"valid, so parts may split or merge. A shape that collapses becomes empty, and its row stays. " +
		"Needs a projected working CRS.",
	AlsoKnownAs: []string{"Snap points to grid", "CoordinateRounder"},
	Example: step.Example{
		About: "Round the river's coordinates to 50 m.",
		Base:  "river",
		Steps: `
- type: snap_to_grid
  grid_size: 50`,
	},
})

// SnapToGrid is the `snap_to_grid` step.
type SnapToGrid struct {
	GridSize float64 `yaml:"grid_size,required" above:"0" doc:"The spacing of the grid, in CRS units."`
}

// Plan implements [step.Step].
func (s *SnapToGrid) Plan(p step.Planner, in step.Schema) (step.Schema, step.Operator) {
	geometry := p.Geometry(in)
	p.Projected(nil, "snap_to_grid")
	return in, step.MapGeometry(geometry, func(w *step.Worker, rounder *reshape.Rounder, dst []byte, g geom.WKB, _ int) ([]byte, error) {
		return rounder.Append(w.GEOS(), dst, g, s.GridSize)
	})
}
