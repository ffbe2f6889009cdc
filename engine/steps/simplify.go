package steps

import (
	"errors"

	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/coverage"
	"github.com/gander-geo/gander/geom/simplify"
	"github.com/gander-geo/gander/internal/shapes"
)

var simplifyStep = step.Define[Simplify](step.Doc{
	Name:    "simplify",
	Group:   groupGeometry,
	Summary: "Remove vertices that add little to a shape.",
	Details: "Each feature is simplified by itself, by the Douglas-Peucker method: it stays valid, no ring collapses and points " +
		"are untouched, but neighbours may drift apart.\n\n" +
		"With `shared_boundaries`, all polygons are taken as one clean coverage and held in memory. Each border is simplified once, " +
		"by removing corners whose triangle is no larger than the square of `tolerance`. Junctions stay, borders do not cross, " +
		"and no ring is removed. Run `clean_coverage` first if neighbours do not share their vertices exactly.\n\n" +
		"Z is kept and M is dropped. It needs a projected working CRS.",
	AlsoKnownAs: []string{"Simplify", "Simplify coverage", "Simplify Polygon", "Simplify Shared Edges", "Generalizer"},
	Example: step.Example{
		About: "Straighten the borders between districts, without opening gaps.",
		Base:  "districts",
		Steps: `
- type: simplify
  tolerance: 90
  shared_boundaries: true
  keep_outer_boundary: true`,
	},
})

// Simplify is the `simplify` step.
type Simplify struct {
	Tolerance         float64 `yaml:"tolerance,required" above:"0" doc:"The size of the detail to remove, in CRS units."`
	SharedBoundaries  bool    `yaml:"shared_boundaries" doc:"Simplify all polygons together, so that neighbours still fit."`
	KeepOuterBoundary bool    `yaml:"keep_outer_boundary" doc:"With shared_boundaries, leave the borders that have no neighbour as they are."`
}

// Plan implements [step.Step].
func (s *Simplify) Plan(p step.Planner, in step.Schema) (step.Schema, step.Operator) {
	geometry := p.Geometry(in)
	p.Projected(&s.Tolerance, "simplify")
	if s.KeepOuterBoundary && !s.SharedBoundaries {
		p.Errorf(&s.KeepOuterBoundary, "`keep_outer_boundary` needs `shared_boundaries: true`")
	}
	singly := step.MapGeometry(geometry, func(w *step.Worker, simplifier *simplify.Simplifier, dst []byte, g geom.WKB, _ int) ([]byte, error) {
		if s.SharedBoundaries && coverage.IsPolygonal(g) {
			return append(dst, g...), nil
		}
		return simplifier.Append(w.GEOS(), dst, g, s.Tolerance)
	})
	if !s.SharedBoundaries {
		return in, singly
	}
	together := changeCoverage(in, geometry, thinWeight, func(w *step.Worker, all []geom.WKB) ([]geom.WKB, error) {
		return coverage.Simplify(w, all, s.Tolerance, s.KeepOuterBoundary)
	})
	return in, func(r step.Run, rows step.Stream) (step.Stream, error) {
		rows, err := together(r, rows)
		if err != nil {
			return rows, err
		}
		return singly(r, rows)
	}
}

// changeCoverage is the operator that changes all the geometries at once.
func changeCoverage(in step.Schema, geometry step.Column, weight int, change func(*step.Worker, []geom.WKB) ([]geom.WKB, error)) step.Operator {
	return step.Global(in, func(r step.Run, all *step.Batch) (*step.Batch, error) {
		if all.Len == 0 {
			return all, nil
		}
		if err := reserveFor(r, geometry.Of(all), weight); err != nil {
			return all, err
		}
		changed, err := change(r.Worker(), shapes.List(geometry.Of(all)))
		if err != nil {
			return all, atPolygon(err)
		}
		return all.Replace(geometry.Index, shapes.FromList(changed)), nil
	})
}

// atPolygon makes an error about one polygon of a coverage name its row.
func atPolygon(err error) error {
	if fault, ok := errors.AsType[*coverage.CoordinateError](err); ok {
		return step.RowErrorf(fault.Row, "%w", err)
	}
	return err
}
