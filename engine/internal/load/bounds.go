package load

import (
	"errors"
	"slices"

	"github.com/gander-geo/gander/engine/internal/stream"
	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/crs"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/shapes"
	"github.com/gander-geo/gander/internal/table"
)

// Condition picks rows.
type Condition interface {
	Select(w *work.Worker, b *table.Batch) ([]int32, error)
}

// LonLatBounds reads the source for the box around the rows that keep picks, or
// around all if it is nil.
func (s *Source) LonLatBounds(w *work.Worker, catalog *crs.Catalog, keep Condition) (geom.Box, error) {
	bounds, geometry := geom.EmptyBox(), s.Schema.Geometry()
	if geometry < 0 {
		return bounds, errors.New("it has no geometry")
	}
	if s.CRS == nil {
		return bounds, diag.Errorf("it states no CRS").Hintf("set the source's `crs`")
	}
	lonLat, keys := *s, *s.keys
	lonLat.keys, keys.MakeValid = &keys, new(false)
	lonLat.Used = slices.Repeat([]bool{keep != nil}, len(s.Schema.Fields))
	lonLat.Used[geometry] = true
	wgs84, err := catalog.Lookup(crs.LonLat)
	if err == nil {
		lonLat.Transformer, err = catalog.Transformer(s.CRS, wgs84)
	}
	if err != nil {
		return bounds, err
	}
	err = stream.Drain(w, table.DefaultLimits(), lonLat.Stream(stream.Stage{}, func(string) {}), []*stream.Stage{{
		Process: func(t *stream.Task, b *table.Batch) error {
			if keep != nil {
				rows, err := keep.Select(t.Worker, b)
				if err != nil {
					return err
				}
				b = b.Take(rows)
			}
			box := shapes.Bounds(b.Columns[geometry])
			return t.Later(func() error {
				bounds = bounds.Union(box)
				return nil
			})
		},
	}})
	if err == nil && bounds.IsEmpty() {
		err = errors.New("it has no coordinates")
	}
	return bounds, err
}

// All reads every row and column, with no change of CRS.
func (s *Source) All(w *work.Worker) (*table.Batch, error) {
	s.Used = slices.Repeat([]bool{true}, len(s.Schema.Fields))
	batches, err := stream.Batches(w, table.DefaultLimits(), s.Stream(stream.Stage{}, func(string) {}))
	return table.Concat(s.Schema, batches), err
}
