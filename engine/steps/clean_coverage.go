package steps

import (
	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/coverage"
)

var cleanCoverageStep = step.Define[CleanCoverage](step.Doc{
	Name:    "clean_coverage",
	Group:   groupCoverage,
	Summary: "Make polygons fit together, without overlaps or narrow gaps.",
	Details: "Vertices and edges within `snap_distance` are snapped together. Each overlap then goes to the one of its polygons " +
		"with which it shares the longest border. So does each enclosed gap or hole whose largest inscribed circle is narrower " +
		"than `max_gap_width`; inlets that are open to the outside stay.\n\n" +
		"A polygon that another covers comes out empty, and one that is cut keeps all its parts. No row is dropped, and other " +
		"types pass unchanged. Polygons keep Z and lose M. All rows are held in memory. Either key needs a projected working CRS.",
	AlsoKnownAs: []string{"Clean coverage", "v.clean", "Integrate", "AreaGapAndOverlapCleaner"},
	Example: step.Example{
		About: "Mend the overlap between plots A and B, and the gap between E and F.",
		Base:  "plots",
		Steps: `
- type: clean_coverage
  max_gap_width: 10`,
	},
})

// CleanCoverage is the `clean_coverage` step.
type CleanCoverage struct {
	SnapDistance *float64 `yaml:"snap_distance" above:"0" doc:"Snap together what is this near, in CRS units. Without it, a hundred-millionth of the diagonal of the polygons' extent."`
	MaxGapWidth  *float64 `yaml:"max_gap_width" above:"0" doc:"Fill enclosed gaps narrower than this, in CRS units. Without it, none is filled."`
}

// Plan implements [step.Step].
func (s *CleanCoverage) Plan(p step.Planner, in step.Schema) (step.Schema, step.Operator) {
	geometry := p.Geometry(in)
	var snap, gap float64
	if s.SnapDistance != nil {
		p.Projected(&s.SnapDistance, "clean_coverage with snap_distance")
		snap = *s.SnapDistance
	}
	if s.MaxGapWidth != nil {
		p.Projected(&s.MaxGapWidth, "clean_coverage with max_gap_width")
		gap = *s.MaxGapWidth
	}
	return in, changeCoverage(in, geometry, cleanWeight, func(w *step.Worker, all []geom.WKB) ([]geom.WKB, error) {
		return coverage.Clean(w, all, snap, gap)
	})
}
