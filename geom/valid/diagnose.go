package valid

import (
	"fmt"
	"slices"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/geos"
)

// Problem is what is wrong with a geometry, and where. The zero value is none.
type Problem struct {
	Name string // such as "self_intersection"
	At   geom.Point
}

// problemNames translates GEOS's reasons.
var problemNames = map[string]string{
	"Self-intersection":        "self_intersection",
	"Ring Self-intersection":   "ring_self_intersection",
	"Hole lies outside shell":  "hole_outside_shell",
	"Holes are nested":         "nested_holes",
	"Nested shells":            "nested_shells",
	"Interior is disconnected": "disconnected_interior",
	"Duplicate Rings":          "duplicate_rings",
}

// Diagnose finds the problem that GEOS's validity test reports for g. It may
// release the context.
func (c *Checker) Diagnose(context *geos.Context, g geom.WKB) (Problem, error) {
	if c.Plainly(g) {
		return Problem{}, nil
	}
	if g.Type() == geom.TypeCollection {
		for member := range g.Members {
			if problem, err := c.Diagnose(context, member); problem.Name != "" || err != nil {
				return problem, err
			}
		}
		return Problem{}, nil
	}
	for _, part := range new(geom.Shape).Load(g).Parts {
		if problem := malformed(&part); problem.Name != "" {
			return problem, nil
		}
	}
	fault, found := context.Read(g).Invalidity()
	if err := context.Release(); err != nil || !found {
		return Problem{}, err
	}
	name, known := problemNames[fault.Reason]
	if !known {
		return Problem{}, fmt.Errorf("the geometry is invalid for an unexpected reason: %s", fault.Reason)
	}
	return Problem{name, fault.At}, nil
}

// malformed finds the problems that can keep GEOS from reading a part at all.
func malformed(part *geom.Part) Problem {
	for _, path := range part.Paths {
		for _, p := range path.XY {
			if !p.IsFinite() {
				return Problem{"invalid_coordinate", p}
			}
		}
	}
	for _, path := range part.Paths {
		if part.Type == geom.TypePolygon && path.XY[0] != path.XY[len(path.XY)-1] {
			return Problem{"ring_not_closed", path.XY[0]}
		}
	}
	for _, path := range part.Paths {
		if len(slices.Compact(slices.Clone(path.XY))) < 1<<part.Dimension() {
			return Problem{"too_few_points", path.XY[0]}
		}
	}
	return Problem{}
}
