package steps

import (
	"fmt"

	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/grid"
	"github.com/gander-geo/gander/internal/shapes"
	"github.com/gander-geo/gander/internal/table"
)

var makeGridStep = step.Define[MakeGrid](step.Doc{
	Name:    "make_grid",
	Group:   groupGeometry,
	Summary: "Replace the rows by square or hexagonal cells that cover them.",
	Details: fmt.Sprintf("The cells cover the box around all the shapes, and come row by row from the south-west. "+
		"Their only columns, `grid_x` and `grid_y`, count cells from the CRS origin, so grids of one size line up. "+
		"Hexagons stand on a corner, with odd rows moved half a cell east. Needs a projected working CRS.\n\n"+
		"A grid of more than %d million cells fails the run.", grid.MaxCells/1_000_000),
	AlsoKnownAs: []string{"Create grid", "Create Fishnet", "Generate Tessellation", "2DGridAccumulator"},
	Example: step.Example{
		About: "Cover the town with 200 m squares.",
		Base:  "districts",
		Steps: `
- type: make_grid
  size: 200`,
	},
})

// MakeGrid is the `make_grid` step.
type MakeGrid struct {
	Size  float64 `yaml:"size,required" above:"0" doc:"The distance between a cell's west and east sides, in CRS units."`
	Shape string  `yaml:"shape" default:"square" enum:"square hexagon" doc:"The shape of a cell."`
}

// Plan implements [step.Step].
func (s *MakeGrid) Plan(p step.Planner, in step.Schema) (step.Schema, step.Operator) {
	geometry := p.Geometry(in)
	p.Projected(nil, "make_grid")
	out := step.Schema{Fields: []step.Field{
		{Name: "grid_x", Type: table.Int64.Type()}, {Name: "grid_y", Type: table.Int64.Type()}, table.GeometryField(),
	}}
	return out, func(r step.Run, rows step.Stream) (step.Stream, error) {
		box := geom.EmptyBox()
		err := r.Drain(rows, func(t *step.Task, b *step.Batch) error {
			r.CountMerged(b.Len)
			own := shapes.Bounds(geometry.Of(b))
			return t.Later(func() error {
				box = box.Union(own)
				return nil
			})
		})
		if err != nil {
			return step.Stream{}, err
		}
		cells, err := grid.New(box, s.Size, s.Shape == "hexagon")
		if err != nil {
			return step.Stream{}, fmt.Errorf("%w: raise size", err)
		}
		return step.Generate(cells.Positions(), func(from, to int) *step.Batch {
			b := cellRows(cells, from, to)
			r.CountAdded(b.Len)
			return b
		}), nil
	}
}

func cellRows(cells *grid.Grid, from, to int) *step.Batch {
	xs, ys := table.NewColumn(table.Int64.Type(), to-from), table.NewColumn(table.Int64.Type(), to-from)
	polygons := table.NewColumn(table.Geometry.Type(), to-from)
	for position := from; position < to; position++ {
		if data, i, j := cells.AppendCell(polygons.Data, position); len(data) > len(polygons.Data) {
			polygons.Data = data
			polygons.EndGeometry()
			table.Append(xs, i)
			table.Append(ys, j)
		}
	}
	return table.NewBatch(polygons.Len, xs, ys, polygons)
}
