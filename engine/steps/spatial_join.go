package steps

import (
	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/overlay"
	"github.com/gander-geo/gander/geom/relate"
	"github.com/gander-geo/gander/geom/work"
)

var spatialJoinStep = step.Define[SpatialJoin](step.Doc{
	Name:    "spatial_join",
	Group:   groupJoins,
	Summary: "Add columns from the source features that a row meets, holds or lies in.",
	Details: "Geometry never changes. Predicates are exact in x and y: a point on a polygon's edge intersects it, but is not within it. " +
		"A collection counts as the union of its members, and NULL and empty geometries match nothing.\n\n" +
		"The first match is the earliest source row. `largest_overlap` ranks by shared area, then by shared length where either shape is a line, " +
		"and then by source order.\n\n" +
		"A row without a match stays once, unless `rejects` is set. Its fields are NULL, except that `count` and `count_distinct` give 0.",
	AlsoKnownAs: []string{"Join attributes by location", "Count points in polygon", "Spatial Join", "Summarize Within", "SpatialRelator", "PointOnAreaOverlayer"},
	Example: step.Example{
		About: "Count the stops in each district, and the buses that call there.",
		Base:  "districts",
		Steps: `
- type: spatial_join
  source: stops
  match: summarize
  fields:
    stops: {how: count}
    buses: {from: buses, how: sum}`,
	},
})

// SpatialJoin is the `spatial_join` step.
type SpatialJoin struct {
	Source     step.SourceID `yaml:"source,required" doc:"The features to join."`
	Relation   `yaml:",inline"`
	Distance   *float64       `yaml:"distance" min:"0" doc:"Also match features this near, in CRS units. Only with intersects."`
	Match      string         `yaml:"match" default:"first" enum:"first all summarize" doc:"Use one match, copy the row for each, or sum them up."`
	OnMultiple string         `yaml:"on_multiple" default:"first" enum:"first largest_overlap" doc:"Which of several matches to use, when match is first."`
	Fields     JoinFields     `yaml:"fields,map" doc:"New columns: each a source column or, with summarize, an aggregate."`
	Rejects    step.LayerName `yaml:"rejects" doc:"Layer for the rows without a match."`
}

// Plan implements [step.Step].
func (s *SpatialJoin) Plan(p step.Planner, in step.Schema) (step.Schema, step.Operator) {
	join := spatialJoin{geometry: p.Geometry(in), source: planSourceLayer(p, &s.Source), condition: s.condition(), rejects: p.Rejects(&s.Rejects, in)}
	if s.Distance != nil {
		if join.condition.Predicate != relate.Intersects {
			p.Errorf(&s.Distance, "`distance` works only with `predicate: intersects`, not %s", s.Predicate)
		}
		p.Projected(&s.Distance, "spatial_join with `distance`")
		join.condition.Distance = *s.Distance
	}
	if s.Match == matchSummarize {
		out, summaries := s.Fields.planSummaries(p, in, join.source.Schema())
		return out, join.divisible(spatialSummary{join, summaries, in}.run)
	}
	out, columns := s.Fields.planCopies(p, in, join.source.Schema())
	switch {
	case s.Match == "all":
		return out, join.divisible(join.copy(columns, allMatches))
	case s.OnMultiple == "largest_overlap":
		join.source = join.source.withoutCopies()
		return out, join.divisible(join.copy(columns, largestOverlap))
	}
	return out, join.divisible(join.copy(columns, firstMatch))
}

type spatialJoin struct {
	geometry  step.Column
	source    sourceLayer
	condition relate.Condition
	rejects   bool
}

func (j spatialJoin) divisible(operator step.Operator) step.Operator {
	return j.source.near(j.geometry, j.condition.Distance, operator)
}

// matcher lists the features that a row is to be paired with.
type matcher func(cutter *overlay.Cutter, w *step.Worker, layer *relate.Layer, row geom.WKB, c relate.Condition) ([]int32, error)

func firstMatch(cutter *overlay.Cutter, w *step.Worker, layer *relate.Layer, row geom.WKB, c relate.Condition) ([]int32, error) {
	return cutter.Query.First(w, layer, row, c)
}

func allMatches(cutter *overlay.Cutter, w *step.Worker, layer *relate.Layer, row geom.WKB, c relate.Condition) ([]int32, error) {
	return cutter.Query.All(w, layer, row, c)
}

func (j spatialJoin) copy(columns []int, match matcher) step.Operator {
	return func(r step.Run, in step.Stream) (step.Stream, error) {
		source, layer, err := j.source.load(r)
		if err != nil {
			return in, err
		}
		fields := source.Select(columns)
		var cutters work.Local[overlay.Cutter]
		return r.Map(in, func(t *step.Task, b *step.Batch) error {
			rows := j.geometry.Of(b)
			return step.Pair(t, b.Len, &cutters, func(w *step.Worker, cutter *overlay.Cutter, row int, out *step.Pairs) error {
				cutter.Query.Expect(layer, j.condition, rows, row, b.Len)
				features, err := match(cutter, w, layer, rows.Geometry(row), j.condition)
				for _, feature := range features {
					out.Add(row, feature)
				}
				if len(features) == 0 && !j.rejects {
					out.Add(row, step.NoMatch)
				}
				return err
			}, func(pairs *step.Pairs) error { return pairs.Emit(t, b, j.geometry.Index, fields) })
		}), nil
	}
}

// largestOverlap is the matcher that picks the feature that shares most with the row.
func largestOverlap(cutter *overlay.Cutter, w *step.Worker, layer *relate.Layer, row geom.WKB, c relate.Condition) ([]int32, error) {
	if _, isPoint := row.AsPoint(); isPoint {
		return firstMatch(cutter, w, layer, row, c)
	}
	features, err := allMatches(cutter, w, layer, row, c)
	if len(features) < 2 {
		return features, err
	}
	cutter.Load(w, layer, row)
	best, most := 0, overlapSize{}
	for i, feature := range features {
		var size overlapSize
		if size.area, size.length, err = cutter.Shared(feature); err != nil {
			return nil, err
		}
		if size.exceeds(most) {
			best, most = i, size
		}
	}
	return features[best : best+1], nil
}

type overlapSize struct{ area, length float64 }

// exceeds compares areas, and then lengths. The same shape can be summed from
// different vertices, so sizes that differ only by such rounding are equal.
func (s overlapSize) exceeds(o overlapSize) bool {
	const rounding = 1 + 1e-12
	return s.area > o.area*rounding || o.area <= s.area*rounding && s.length > o.length*rounding
}
