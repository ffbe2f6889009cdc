package steps

import (
	"slices"

	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/coverage"
	"github.com/gander-geo/gander/internal/shapes"
)

var eliminateSliversStep = step.Define[EliminateSlivers](step.Doc{
	Name:    "eliminate_slivers",
	Group:   groupCoverage,
	Summary: "Merge small polygons into a neighbour.",
	Details: "A sliver is a polygon row, all its parts together, that meets `max_area` and `where`; give either or both. It goes to " +
		"a polygon that is no sliver and whose border coincides exactly with its own over some length. That row keeps its columns " +
		"and its place, and the sliver's row is dropped. Ties go to the first row.\n\n" +
		"All is judged in one pass, on the shapes as they come. A sliver with no such neighbour stays, so run `clean_coverage` " +
		"first if borders do not quite meet. All rows are held in memory. `max_area` needs a projected working CRS.",
	AlsoKnownAs: []string{"Eliminate selected polygons", "Eliminate", "SliverRemover"},
	Example: step.Example{
		About: "Give the narrow strip to one of the plots beside it.",
		Base:  "plots",
		Steps: `
- type: eliminate_slivers
  max_area: 500`,
	},
})

// EliminateSlivers is the `eliminate_slivers` step.
type EliminateSlivers struct {
	MaxArea   *float64 `yaml:"max_area" above:"0" doc:"A sliver's area is less than this, in square CRS units."`
	Where     step.SQL `yaml:"where" doc:"A condition that is true for slivers."`
	MergeInto string   `yaml:"merge_into" default:"longest_border" enum:"longest_border largest" doc:"Which neighbour gets a sliver: the one with the longest shared border, or with the largest area."`
}

// Plan implements [step.Step].
func (s *EliminateSlivers) Plan(p step.Planner, in step.Schema) (step.Schema, step.Operator) {
	geometry := p.Geometry(in)
	var condition step.Expr
	if !s.Where.IsBlank() {
		condition = p.Condition(in, &s.Where, s.Where)
	} else if s.MaxArea == nil {
		p.Errorf(nil, "eliminate_slivers needs `max_area`, `where` or both")
	}
	if s.MaxArea != nil {
		p.Projected(&s.MaxArea, "eliminate_slivers with max_area")
	}
	winner := coverage.LongestBorder
	if s.MergeInto == "largest" {
		winner = coverage.LargestArea
	}
	return in, step.Global(in, func(r step.Run, all *step.Batch) (*step.Batch, error) {
		if all.Len == 0 {
			return all, nil
		}
		list := shapes.List(geometry.Of(all))
		slivers, err := s.find(r.Worker(), all, list, condition)
		if err != nil || len(slivers) == 0 {
			return all, err
		}
		merged, kept, err := coverage.MergeSlivers(r.Worker(), list, slivers, winner)
		if err != nil {
			return all, err
		}
		r.CountMerged(all.Len - len(kept))
		return all.Replace(geometry.Index, shapes.FromList(merged)).Take(kept), nil
	})
}

// find lists the rows that are slivers. Condition may be nil.
func (s *EliminateSlivers) find(w *step.Worker, all *step.Batch, list []geom.WKB, condition step.Expr) (rows []int32, err error) {
	if condition == nil {
		for row := range list {
			rows = append(rows, int32(row))
		}
	} else if rows, err = condition.Select(w, all); err != nil {
		return nil, err
	}
	var shape geom.Shape
	return slices.DeleteFunc(slices.Clone(rows), func(row int32) bool {
		return !coverage.IsPolygonal(list[row]) || s.MaxArea != nil && !(shape.Load(list[row]).Area() < *s.MaxArea)
	}), nil
}
