package steps

import (
	"math"
	"strings"

	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/reshape"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/table"
)

var explodeStep = step.Define[Explode](step.Doc{
	Name:    "explode",
	Group:   groupGeometry,
	Summary: "Make a row of each single point, line and polygon.",
	Details: "Parts keep their order, empty ones included, and nested collections are flattened. " +
		"A single, empty or NULL geometry stays one row, as part 1.",
	AlsoKnownAs: []string{"Multipart to singleparts", "Multipart To Singlepart", "Deaggregator"},
	Example: step.Example{
		About: "Give each part of a park its own row.",
		Base:  "parks",
		Steps: `
- type: explode
  part_field: part`,
	},
})

// Explode is the `explode` step.
type Explode struct {
	PartField string `yaml:"part_field" doc:"Column for the part's number, from 1 in each feature. It replaces any column of that name."`
}

// Plan implements [step.Step].
func (s *Explode) Plan(p step.Planner, in step.Schema) (step.Schema, step.Operator) {
	name, geometry := strings.TrimSpace(s.PartField), p.Geometry(in)
	if strings.EqualFold(name, table.GeometryName) {
		p.Errorf(&s.PartField, "part_field cannot be %q, which is the geometry", name)
		name = ""
	}
	out, kept := in, in.Except()
	if name != "" {
		kept = in.Except(in.Index(name))
		out = in.Select(kept).Append(step.Field{Name: name, Type: table.Int64.Type()})
	}
	return out, func(r step.Run, rows step.Stream) (step.Stream, error) {
		var scratch work.Local[geom.Shape]
		return r.Map(rows, func(t *step.Task, b *step.Batch) error {
			return pairParts(t, geometry.Of(b), &scratch, math.MaxInt, func(pairs *step.Pairs) error {
				var numbers *step.Batch
				if name != "" {
					numbers = numberParts(pairs)
				}
				return pairs.Emit(t, b.Select(kept), out.Geometry(), numbers)
			})
		}), nil
	}
}

// pairParts pairs each row with its single parts, subdivided if they have more
// than maxVertices. A geometry without parts stays as it is.
func pairParts(t *step.Task, geometries *table.Column, scratch *work.Local[geom.Shape], maxVertices int, take func(*step.Pairs) error) error {
	return step.Pair(t, geometries.Len, scratch, func(w *step.Worker, shape *geom.Shape, row int, out *step.Pairs) error {
		emit := func(piece geom.WKB) {
			out.Shapes.Data = append(out.Shapes.Data, piece...)
			out.AddShape(row, step.NoMatch)
		}
		if shape.Load(geometries.Geometry(row)); len(shape.Parts) == 0 {
			emit(shape.WKB)
		}
		for i := range shape.Parts {
			if err := reshape.Subdivide(w, &shape.Parts[i], maxVertices, emit); err != nil {
				return err
			}
		}
		return nil
	}, take)
}

// numberParts matches each pair with its number among those of its row.
func numberParts(pairs *step.Pairs) *step.Batch {
	var numbers []int64
	for i, row := range pairs.Rows {
		if pairs.Matches[i] = 0; i > 0 && row == pairs.Rows[i-1] {
			pairs.Matches[i] = pairs.Matches[i-1] + 1
		}
		if int(pairs.Matches[i]) == len(numbers) {
			numbers = append(numbers, int64(len(numbers)+1))
		}
	}
	return table.NewBatch(len(numbers), table.FromValues(table.Int64.Type(), numbers, nil))
}
