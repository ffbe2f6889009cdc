package mapping

import (
	"fmt"
	"math"

	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/crs"
	"github.com/gander-geo/gander/internal/shapes"
	"github.com/gander-geo/gander/internal/table"
)

// space is the CRS that a func works in.
type space int

const (
	working   space = iota
	projected       // the working CRS, which must be projected
	lonLat          // EPSG:4326
)

// subject is the geometry that a func reads.
type subject struct {
	step.Column
	toSpace *crs.Transformer // nil if it is there already
}

func (s space) subject(p step.Planner, in step.Schema, item *Item) subject {
	if in.Geometry() < 0 && !in.Partial {
		p.Errorf(&item.Func, "func %s needs geometry, and the rows have none", item.Func).
			Hintf("add a `make_points` step to make points of coordinate columns")
		return subject{}
	}
	geometry := subject{Column: p.Geometry(in)}
	switch s {
	case projected:
		p.Projected(&item.Func, "func "+item.Func)
	case lonLat:
		geometry.toSpace = p.Transformer(&item.Func, p.WorkingCRS(), p.CRS(new(step.CRSCode("EPSG:4326"))))
	case working:
	}
	return geometry
}

// ofShapes plans a func of whole geometries.
func ofShapes(s space, values func(geometries *table.Column) *table.Column) planFunc {
	return func(p step.Planner, in step.Schema, item *Item) step.Operator {
		geometry := s.subject(p, in, item)
		return appending(func(_ *step.Task, b *step.Batch) (*table.Column, error) {
			geometries, err := shapes.Reproject(geometry.Of(b), geometry.toSpace)
			if err != nil {
				return nil, fmt.Errorf("column %q: %w", item.To, err)
			}
			return values(geometries), nil
		})
	}
}

func measure(s space, of func(*geom.Shape) float64) planFunc {
	return ofShapes(s, func(geometries *table.Column) *table.Column {
		var shape geom.Shape
		values := make([]float64, geometries.Len)
		for row := range values {
			if g := geometries.Geometry(row); !g.IsNull() {
				values[row] = of(shape.Load(g))
			}
		}
		return table.FromValues(table.Float64.Type(), values, geometries.Nulls)
	})
}

func spelling(s space, write func(dst []byte, g geom.WKB) []byte) planFunc {
	return ofShapes(s, func(geometries *table.Column) *table.Column {
		out := table.NewColumn(table.Text.Type(), geometries.Len)
		for row := range geometries.Len {
			if g := geometries.Geometry(row); g.IsNull() {
				out.AppendNull()
			} else {
				out.Data = write(out.Data, g)
				out.EndBytes()
			}
		}
		return out
	})
}

// centroids gives each row's centroid, and the rows that have none.
func (s subject) centroids(b *step.Batch) (points []geom.Point, missing table.Mask) {
	var shape geom.Shape
	geometries := s.Of(b)
	points = make([]geom.Point, b.Len)
	for row := range points {
		g, ok := geometries.Geometry(row), false
		if points[row], ok = g.AsPoint(); !ok && !g.IsNull() {
			points[row], ok = shape.Load(g).Centroid()
		}
		if !ok {
			missing.Add(row)
		}
	}
	if s.toSpace != nil {
		s.toSpace.Points(points)
	}
	for row, point := range points {
		if !point.IsFinite() {
			missing.Add(row)
		}
	}
	return points, missing
}

func east(p geom.Point) float64  { return p.X }
func north(p geom.Point) float64 { return p.Y }

func coordinate(s space, axis func(geom.Point) float64) planFunc {
	return func(p step.Planner, in step.Schema, item *Item) step.Operator {
		geometry, scale := s.subject(p, in, item), 1e3
		if s == lonLat || p.WorkingCRS().IsGeographic() {
			scale = 1e7
		}
		return appending(func(_ *step.Task, b *step.Batch) (*table.Column, error) {
			points, missing := geometry.centroids(b)
			values := make([]float64, b.Len)
			for row, point := range points {
				values[row] = math.Round(axis(point)*scale) / scale
			}
			return table.FromValues(table.Float64.Type(), values, missing), nil
		})
	}
}

func gridReference(write func(dst []byte, lon, lat float64) ([]byte, bool)) planFunc {
	return func(p step.Planner, in step.Schema, item *Item) step.Operator {
		geometry := lonLat.subject(p, in, item)
		return appending(func(_ *step.Task, b *step.Batch) (*table.Column, error) {
			points, missing := geometry.centroids(b)
			out := table.NewColumn(table.Text.Type(), b.Len)
			for row, point := range points {
				if data, ok := write(out.Data, point.X, point.Y); ok && !missing.Has(row) {
					out.Data = data
					out.EndBytes()
				} else {
					out.AppendNull()
				}
			}
			return out, nil
		})
	}
}
