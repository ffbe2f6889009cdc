package steps

import (
	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/geom/lines"
)

var lineOverlayStep = step.Define[LineOverlay](step.Doc{
	Name:    "line_overlay",
	Group:   groupLines,
	Summary: "Cut lines where source lines run along them, and give each piece that feature's fields.",
	Details: "A stretch is a part of a line within `tolerance` of a source feature. The corridor ends square at a line's ends, " +
		"a polygon counts with its inside, and points count for nothing. " +
		"A stretch counts only if the two run together, within about 18°, so crossing or meeting cuts nothing.\n\n" +
		"A line is cut at the ends of its stretches, except within `tolerance` of the candidate before or of its own ends. " +
		"A piece takes the fields of the first feature whose stretch covers its middle, or else NULLs. " +
		"Neighbouring pieces of the same feature, or of none, are rejoined, though not across the start of a ring.\n\n" + pieceDetails,
	AlsoKnownAs: []string{"Identity", "Overlay Route Events", "LineOnLineOverlayer"},
	Example: step.Example{
		About: "Mark the stretches of street that have a cycle lane.",
		Base:  "streets",
		Steps: `
- type: line_overlay
  source: cycle_lanes
  fields: {lane: name}`,
	},
})

// LineOverlay is the `line_overlay` step.
type LineOverlay struct {
	Source    step.SourceID `yaml:"source,required" doc:"The features that may run along the lines."`
	Fields    step.Fields   `yaml:"fields,map" doc:"New columns, each from a column of the source."`
	Tolerance *float64      `yaml:"tolerance" above:"0" doc:"How far apart lines may be and still run together, in CRS units; 0.000001 unless set."`
}

// Plan implements [step.Step].
func (s *LineOverlay) Plan(p step.Planner, in step.Schema) (step.Schema, step.Operator) {
	geometry, source, tolerance := p.Geometry(in), planSourceLayer(p, &s.Source), lines.DefaultTolerance
	if s.Tolerance != nil {
		p.Projected(&s.Tolerance, "line_overlay with a tolerance")
		tolerance = *s.Tolerance
	}
	out, fields := s.Fields.Plan(p, in, source.Schema())
	return out, source.near(geometry, tolerance, func(r step.Run, rows step.Stream) (step.Stream, error) {
		features, layer, err := source.load(r)
		if err != nil {
			return rows, err
		}
		shared, err := r.Shared(source.Input, "line overlay", func(*step.Batch) (any, error) { return lines.NewOverlay(r.Worker(), layer) })
		if err != nil {
			return rows, err
		}
		overlay, pieces := shared.(*lines.Overlay), lineCutting{geometry: geometry, fields: features.Select(fields)}
		return r.Map(rows, func(t *step.Task, b *step.Batch) error {
			return pieces.emit(t, b, func(c *lines.Cutter, row int) []lines.Piece {
				return c.Mark(geometry.Of(b).Geometry(row), overlay, tolerance)
			})
		}), nil
	})
}
