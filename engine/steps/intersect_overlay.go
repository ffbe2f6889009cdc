package steps

import (
	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/overlay"
	"github.com/gander-geo/gander/geom/relate"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/table"
)

var intersectOverlayStep = step.Define[IntersectOverlay](step.Doc{
	Name:    "intersect_overlay",
	Group:   groupOverlays,
	Summary: "Cut each row into a piece for every source feature that it overlaps.",
	Details: "A piece has the row's columns and its feature's fields. Pieces follow source order, and rows that give none are dropped.\n\n" +
		"With `keep: base`, a row's pieces are followed by what `erase` would leave of it, with NULL fields. " +
		"With `keep: both`, all those rows are followed by what they leave of each source feature, with NULL in the chain's columns.\n\n" + ownDimensionDetails + overlayDetails,
	AlsoKnownAs: []string{"Intersection", "Union", "Intersect", "Identity", "AreaOnAreaOverlayer", "LineOnAreaOverlayer"},
	Example: step.Example{
		About: "Cut the parks at district borders, and name each piece's district.",
		Base:  "parks",
		Steps: `
- type: intersect_overlay
  source: districts
  fields: {district: name}`,
	},
})

// IntersectOverlay is the `intersect_overlay` step.
type IntersectOverlay struct {
	Source  step.SourceID  `yaml:"source,required" doc:"The features to cut by."`
	Fields  step.Fields    `yaml:"fields,map" doc:"New columns, each from a column of the source."`
	Keep    string         `yaml:"keep" default:"matched" enum:"matched base both" doc:"Keep only the overlaps, also the rest of each row, or also the rest of each source feature."`
	Rejects step.LayerName `yaml:"rejects" doc:"Layer for the rows that give no piece. Only with keep: matched."`
}

// Plan implements [step.Step].
func (s *IntersectOverlay) Plan(p step.Planner, in step.Schema) (step.Schema, step.Operator) {
	keepsRest := s.Keep != "matched"
	if p.Rejects(&s.Rejects, in) && keepsRest {
		p.Errorf(&s.Rejects, "`rejects` needs `keep: matched`: with `keep: %s`, every row stays", s.Keep)
	}
	pieces := cutting{geometry: p.Geometry(in), source: planSourceLayer(p, &s.Source)}
	out, fields := s.Fields.Plan(p, in, pieces.source.Schema())
	pieces.fields = fields
	pieces.cut = func(_ *step.Worker, c *overlay.Cutter, _ *relate.Layer, shape geom.WKB, out cutRows) error {
		features, err := c.Candidates(relate.Intersects)
		for i := range out.pairs.Items(len(features) + 1) {
			switch {
			case err != nil:
			case i < len(features):
				err = out.add(features[i], c.Inside, features[i:i+1])
			case keepsRest:
				err = out.addRest(c, shape, features)
			}
		}
		return err
	}
	if s.Keep == "both" {
		return out, overlayUnion{pieces, in}.run
	}
	return out, pieces.operator()
}

// overlayUnion follows the pieces of the chain by the rest of the source.
type overlayUnion struct {
	cutting
	chain step.Schema
}

func (u overlayUnion) run(r step.Run, in step.Stream) (step.Stream, error) {
	chain, err := setAside(r, in, u.chain)
	if err != nil {
		return in, err
	}
	pieces, err := operate(r, chain, u.operator())
	if err != nil {
		return in, err
	}
	masks := sourceLayer{Input: chain, geometry: u.geometry}.withoutCopies()
	rest, err := operate(r, u.source.Input, masks.near(u.source.geometry, 0, u.rest(masks)))
	return pieces.Then(rest), err
}

// rest is the operator that gives what the chain leaves of the source's rows.
func (u overlayUnion) rest(chain sourceLayer) step.Operator {
	return func(r step.Run, source step.Stream) (step.Stream, error) {
		_, layer, err := chain.load(r)
		var cutters work.Local[overlay.Cutter]
		return r.Map(source, func(t *step.Task, b *step.Batch) error {
			return cutFunc(cutRest).pair(t, &cutters, layer, u.source.geometry.Of(b), func(rest *step.Pairs) error {
				fields := b.Select(u.fields).Take(rest.Rows)
				own := table.NullBatch(u.chain, fields.Len).Replace(u.geometry.Index, rest.Shapes)
				t.CountAdded(fields.Len)
				return t.Emit(fields.WithColumns(own.Columns...).Append(fields.Columns...))
			})
		}), err
	}
}

// cutRest gives what a layer leaves of a shape, and nothing for NULL or empty ones.
func cutRest(_ *step.Worker, c *overlay.Cutter, _ *relate.Layer, _ geom.WKB, out cutRows) error {
	masks, err := c.Candidates(relate.Intersects)
	if err != nil {
		return err
	}
	return out.add(step.NoMatch, c.Outside, masks)
}
