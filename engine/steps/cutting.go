package steps

import (
	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/overlay"
	"github.com/gander-geo/gander/geom/relate"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/table"
)

// What the manual says of more than one overlay.
const (
	ownDimensionDetails = "Only parts of the row's own dimension are kept: polygons that merely touch give nothing, " +
		"while a point on an edge, or a line along one, stays. "
	overlayDetails = "A result in several parts stays one row, and each member of a collection keeps its dimension. " +
		"Lines keep their direction, and a polygon's edge belongs to it. " +
		"Z and M come only from the row: a new vertex gets those of the nearest point on the row's lines or rings."
)

// cutting is the operator of a step that cuts rows by a source.
type cutting struct {
	geometry step.Column
	source   sourceLayer
	fields   []int // the source's columns to add
	cut      cutFunc
}

// cutFunc adds what becomes of a row, whose shape has been loaded into c.
type cutFunc func(w *step.Worker, c *overlay.Cutter, layer *relate.Layer, shape geom.WKB, out cutRows) error

func (c cutting) run(r step.Run, in step.Stream) (step.Stream, error) {
	source, layer, err := c.source.load(r)
	if err != nil {
		return in, err
	}
	fields := source.Select(c.fields)
	var cutters work.Local[overlay.Cutter]
	return r.Map(in, func(t *step.Task, b *step.Batch) error {
		return c.cut.pair(t, &cutters, layer, c.geometry.Of(b), func(pairs *step.Pairs) error {
			return pairs.Emit(t, b, c.geometry.Index, fields)
		})
	}), nil
}

// pair cuts each of a batch's shapes.
func (cut cutFunc) pair(t *step.Task, cutters *work.Local[overlay.Cutter], layer *relate.Layer, shapes *table.Column, emit func(*step.Pairs) error) error {
	return step.Pair(t, shapes.Len, cutters, func(w *step.Worker, c *overlay.Cutter, row int, out *step.Pairs) error {
		if len(out.Rows) == 0 {
			// Results are mostly about as large as their rows.
			out.Shapes.Reserve(shapes.Size() / shapes.Len * cap(out.Rows) * 9 / 8)
		}
		c.Query.ExpectCuts(layer, shapes, row, shapes.Len)
		shape := shapes.Geometry(row)
		c.Load(w, layer, shape)
		return cut(w, c, layer, shape, cutRows{out, row})
	}, emit)
}

// cutRows takes the rows that are made of one row.
type cutRows struct {
	pairs *step.Pairs
	row   int
}

// add adds a row for what a cut by masks leaves, if it leaves anything.
func (r cutRows) add(match int32, cut func(dst []byte, masks ...int32) ([]byte, error), masks []int32) error {
	shapes := r.pairs.Shapes
	data, err := cut(shapes.Data, masks...)
	if err == nil && len(data) > len(shapes.Data) {
		shapes.Data = data
		r.pairs.AddShape(r.row, match)
	}
	return err
}

// addRest adds what lies outside the masks. A row that has no shape stays as it is.
func (r cutRows) addRest(c *overlay.Cutter, shape geom.WKB, masks []int32) error {
	if len(masks) > 0 {
		return r.add(step.NoMatch, c.Outside, masks)
	}
	r.pairs.Shapes.Data = append(r.pairs.Shapes.Data, shape...)
	r.pairs.AddShape(r.row, step.NoMatch)
	return nil
}

func (c cutting) operator() step.Operator { return c.source.near(c.geometry, 0, c.run) }
