package steps

import (
	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/geos"
)

var centroidStep = step.Define[Centroid](step.Doc{
	Name:    "centroid",
	Group:   groupGeometry,
	Summary: "Replace each shape by one point at its centre.",
	Details: "The centre of mass of the parts of highest dimension, which can lie outside the shape. " +
		"Z and M are averaged with the same weights. An empty shape gives an empty point.\n\n" +
		"With `inside`, Z and M come from the nearest point of the shape's vertices and edges.",
	AlsoKnownAs: []string{"Centroids", "Point on surface", "Feature To Point", "CenterPointReplacer"},
	Example: step.Example{
		About: "Turn each building into a point.",
		Base:  "buildings",
		Steps: `
- type: centroid`,
	},
})

// Centroid is the `centroid` step.
type Centroid struct {
	Inside bool `yaml:"inside" doc:"Give a point that always lies on the shape, in place of the centre of mass."`
}

// Plan implements [step.Step].
func (s *Centroid) Plan(p step.Planner, in step.Schema) (step.Schema, step.Operator) {
	return in, step.MapGeometry(p.Geometry(in), func(w *step.Worker, shape *geom.Shape, dst []byte, g geom.WKB, _ int) ([]byte, error) {
		if !s.Inside {
			return shape.Load(g).AppendCentroid(dst), nil
		}
		out, err := w.GEOS().Apply(dst, g, geos.Geom.PointOnSurface)
		return geom.RestoreLayout(out, len(dst), g), err
	})
}
