package steps

import (
	"fmt"

	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/reshape"
	"github.com/gander-geo/gander/internal/table"
)

var densifyStep = step.Define[Densify](step.Doc{
	Name:    "densify",
	Group:   groupGeometry,
	Summary: "Add vertices until no segment is longer than a given length.",
	Details: fmt.Sprintf("Each segment is divided into equal parts, with Z and M interpolated. Existing vertices stay, "+
		"and shared borders stay shared. Needs a projected working CRS.\n\n"+
		"A shape that would gain more than %d million vertices fails the run.", reshape.MaxAddedVertices/1_000_000),
	AlsoKnownAs: []string{"Densify by interval", "Densify", "Densifier"},
	Example: step.Example{
		About: "Give the cycle lanes a vertex at least every 50 m.",
		Base:  "cycle_lanes",
		Steps: `
- type: densify
  max_length: 50`,
	},
})

// Densify is the `densify` step.
type Densify struct {
	MaxLength float64 `yaml:"max_length,required" above:"0" doc:"The longest segment to leave, in CRS units."`
}

// Plan implements [step.Step].
func (s *Densify) Plan(p step.Planner, in step.Schema) (step.Schema, step.Operator) {
	geometry := p.Geometry(in)
	p.Projected(nil, "densify")
	// Shapes can grow a millionfold, so each batch is passed on as soon as it is full.
	return in, step.RowWise(func(t *step.Task, b *step.Batch) (err error) {
		var shape geom.Shape
		for row := 0; row < b.Len; {
			from, dense := row, table.NewColumn(table.Geometry.Type(), 0)
			for ; row < b.Len && (row == from || len(dense.Data) < t.Limits().Bytes); row++ {
				if dense.Data, err = reshape.Densify(dense.Data, shape.Load(geometry.Of(b).Geometry(row)), s.MaxLength); err != nil {
					return step.RowErrorf(row, "%w: raise max_length", err)
				}
				dense.EndGeometry()
			}
			if err := t.Emit(b.Slice(from, row).Replace(geometry.Index, dense)); err != nil {
				return err
			}
		}
		return nil
	})
}
