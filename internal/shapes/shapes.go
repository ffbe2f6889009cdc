// Package shapes applies geometry operations to whole columns.
package shapes

import (
	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
)

// Change appends the new geometry for a row to dst; appending nothing gives
// NULL. Scratch is the worker's own, and outlives the call.
type Change[S any] func(w *work.Worker, scratch *S, dst []byte, g geom.WKB, row int) ([]byte, error)

// Map changes every geometry that is not NULL, on any cores that are idle.
func Map[S any](w *work.Worker, in *table.Column, scratch *work.Local[S], change Change[S]) (*table.Column, error) {
	bytesPerRow := in.Size() / max(in.Len, 1)
	parts, err := work.Gather(w, in.Len,
		func(rows int) *table.Column {
			return table.NewColumn(table.Geometry.Type(), rows).Reserve(rows * bytesPerRow)
		},
		func(w *work.Worker, out *table.Column, from, to int) (err error) {
			own := scratch.Get(w)
			for row := from; row < to; row++ {
				if g := in.Geometry(row); !g.IsNull() {
					if out.Data, err = change(w, own, out.Data, g, row); err != nil {
						return &diag.RowError{Row: row, Err: err}
					}
				}
				out.EndGeometry()
			}
			return nil
		})
	if err != nil {
		return nil, err
	}
	return table.ConcatColumns(parts), nil
}

// List views every geometry of a column.
func List(c *table.Column) []geom.WKB {
	list := make([]geom.WKB, c.Len)
	for row := range list {
		list[row] = c.Geometry(row)
	}
	return list
}

// FromList copies geometries into a column.
func FromList(list []geom.WKB) *table.Column {
	size := 0
	for _, g := range list {
		size += len(g)
	}
	c := table.NewColumn(table.Geometry.Type(), len(list)).Reserve(size)
	for _, g := range list {
		c.Data = append(c.Data, g...)
		c.EndGeometry()
	}
	return c
}
