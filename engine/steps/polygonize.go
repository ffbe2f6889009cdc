package steps

import (
	"fmt"

	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/geom/lines"
	"github.com/gander-geo/gander/internal/shapes"
	"github.com/gander-geo/gander/internal/table"
)

var polygonizeStep = step.Define[Polygonize](step.Doc{
	Name:    "polygonize",
	Group:   groupLines,
	Summary: "Replace the rows by the areas that their lines enclose.",
	Details: "All lines and polygon rings are cut where they meet, and each enclosed face becomes a POLYGON row with no columns, Z or M. " +
		"A ring inside a face is both a hole in it and a face of its own. Points, loose ends and repeated stretches add nothing, " +
		"and lines that differ only by the rounding of their coordinates count as one. No wider gap is closed.\n\n" +
		"Rows are ordered by least x, least y, greatest x and greatest y, and then by their centroids. " +
		fmt.Sprintf("A coordinate beyond ±%g fails the run.", lines.MaxCoordinate),
	AlsoKnownAs: []string{"Polygonize", "Feature To Polygon", "AreaBuilder"},
	Example: step.Example{
		About: "Make the blocks that the streets enclose.",
		Base:  "streets",
		Steps: `
- type: polygonize`,
	},
})

// Polygonize is the `polygonize` step.
type Polygonize struct{}

// Plan implements [step.Step].
func (*Polygonize) Plan(p step.Planner, in step.Schema) (step.Schema, step.Operator) {
	geometry := p.Geometry(in)
	return step.Schema{}.Append(table.GeometryField()), step.Global(in, func(r step.Run, all *step.Batch) (*step.Batch, error) {
		if all.Len == 0 {
			return &step.Batch{}, nil
		}
		if err := reserveFor(r, geometry.Of(all), polygonizeWeight); err != nil {
			return all, err
		}
		faces, err := lines.Polygonize(r.Worker(), shapes.List(geometry.Of(all)))
		r.CountMerged(all.Len)
		r.CountAdded(len(faces))
		return table.NewBatch(len(faces), shapes.FromList(faces)), err
	})
}
