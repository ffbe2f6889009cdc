package steps

import (
	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/geom/relate"
	"github.com/gander-geo/gander/internal/shapes"
)

// Relation is the `predicate` key, for a step to inline.
type Relation struct {
	Predicate string `yaml:"predicate" default:"intersects" enum:"intersects contains within touches crosses overlaps covers covered_by equals" doc:"What makes a match, read as: the row intersects, contains or is within the source feature. Touching counts as intersecting."`
}

var predicates = map[string]relate.Predicate{
	"intersects": relate.Intersects,
	"contains":   relate.Contains,
	"within":     relate.Within,
	"touches":    relate.Touches,
	"crosses":    relate.Crosses,
	"overlaps":   relate.Overlaps,
	"covers":     relate.Covers,
	"covered_by": relate.CoveredBy,
	"equals":     relate.Equals,
}

func (r Relation) condition() relate.Condition {
	return relate.Condition{Predicate: predicates[r.Predicate]}
}

// sourceLayer is a source whose geometry a step searches.
type sourceLayer struct {
	step.Input
	geometry step.Column
	// distinct is set if a copy of an earlier feature can change no result, so that a pile of them need not be searched.
	distinct bool
}

func planSourceLayer(p step.Planner, id *step.SourceID) sourceLayer {
	source := p.Source(id)
	return sourceLayer{Input: source, geometry: p.Geometry(source.Schema())}
}

// near lets an operator work in parts, as it needs only the features within reach of each row.
func (s sourceLayer) near(chain step.Column, reach float64, operator step.Operator) step.Operator {
	return step.Divisible(step.Division{Source: s.Input, Near: &step.Nearness{Chain: chain, Source: s.geometry, Reach: reach}}, operator)
}

// load gives the source's rows and their index, which all steps share. The id of
// a feature in the layer is its row.
func (s sourceLayer) load(r step.Run) (*step.Batch, *relate.Layer, error) {
	rows, err := r.Load(s.Input)
	if err != nil {
		return nil, nil, err
	}
	layer, err := r.Shared(s.Input, "layer", func(rows *step.Batch) (any, error) {
		return relate.NewLayer(r.Worker(), shapes.List(s.geometry.Of(rows)))
	})
	if err != nil {
		return nil, nil, err
	}
	if s.distinct {
		distinct, err := layer.(*relate.Layer).Distinct(r.Worker())
		return rows, distinct, err
	}
	return rows, layer.(*relate.Layer), nil
}

func (s sourceLayer) withoutCopies() sourceLayer {
	s.distinct = true
	return s
}
