package steps

import (
	"math"
	"slices"
	"sync/atomic"

	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/crs"
	"github.com/gander-geo/gander/internal/cast"
	"github.com/gander-geo/gander/internal/table"
)

var makePointsStep = step.Define[MakePoints](step.Doc{
	Name:    "make_points",
	Group:   groupGeometry,
	Summary: "Give each row a point, from two coordinates.",
	Details: "The point is reprojected to the working CRS, and replaces any geometry. The coordinate columns stay.\n\n" +
		"A row gets no point if a coordinate is NULL or not a finite number, if it cannot be reprojected, " +
		"or if it lies beyond 180° or 90° in a geographic `crs`. " +
		"Such a row keeps a NULL geometry, or is written to `rejects`.",
	AlsoKnownAs: []string{"Create points layer from table", "XY Table To Point", "VertexCreator"},
	Example: step.Example{
		About: "Put a table of bird sightings on the map.",
		Base:  "sightings",
		Steps: `
- type: make_points
  x: x
  y: y
  crs: EPSG:25832`,
	},
})

// MakePoints is the `make_points` step.
type MakePoints struct {
	X       step.SQL       `yaml:"x,required" doc:"The easting or longitude."`
	Y       step.SQL       `yaml:"y,required" doc:"The northing or latitude."`
	CRS     step.CRSCode   `yaml:"crs" default:"EPSG:4326" doc:"The CRS of the coordinates."`
	Rejects step.LayerName `yaml:"rejects" doc:"Layer for the rows that get no point."`
}

// PointCRS implements [step.PointMaker].
func (s *MakePoints) PointCRS() *step.CRSCode { return &s.CRS }

// Plan implements [step.Step].
func (s *MakePoints) Plan(p step.Planner, in step.Schema) (step.Schema, step.Operator) {
	from := p.CRS(&s.CRS)
	maker := pointMaker{
		x: p.Value(in, &s.X, s.X), y: p.Value(in, &s.Y, s.Y),
		inDegrees: from.IsGeographic(), toWorking: p.Transformer(&s.CRS, from, p.WorkingCRS()),
	}
	kept := in.Except(in.Geometry())
	out := withGeometry(p, in.Select(kept))
	rejecting := p.Rejects(&s.Rejects, out)
	return out, func(r step.Run, rows step.Stream) (step.Stream, error) {
		var pointless atomic.Int64
		process := func(t *step.Task, b *step.Batch) error {
			points, err := maker.points(t.Worker, b)
			if err != nil {
				return err
			}
			if b = b.Select(kept).Append(points); rejecting {
				return t.Keep(b, slices.DeleteFunc(table.Sequence(b.Len), func(row int32) bool { return points.IsNull(int(row)) }))
			}
			pointless.Add(int64(points.Nulls.Count()))
			return t.Emit(b)
		}
		return r.Map(rows, process, func() error {
			if n := pointless.Load(); n > 0 {
				r.Warnf("rows with no usable coordinates in %s, left without geometry: %d", s.CRS, n)
			}
			return nil
		}), nil
	}
}

// withGeometry appends the geometry, and renames a plain column that has its name.
func withGeometry(p step.Planner, s step.Schema) step.Schema {
	if at := s.Index(table.GeometryName); at >= 0 {
		plain := s.Fields[at]
		plain.Name = s.FreeName(plain.Name)
		p.Warnf(nil, "the geometry takes the name %s, so the column that had it is now %q", table.GeometryName, plain.Name)
		s = s.Replace(at, plain)
	}
	return s.Append(table.GeometryField())
}

type pointMaker struct {
	x, y      step.Expr
	inDegrees bool
	toWorking *crs.Transformer
}

func (m pointMaker) points(w *step.Worker, b *step.Batch) (*table.Column, error) {
	x, err := doubles(w, m.x, b)
	if err != nil {
		return nil, err
	}
	y, err := doubles(w, m.y, b)
	if err != nil {
		return nil, err
	}
	xs, ys := table.Values[float64](x), table.Values[float64](y)
	points := make([]geom.Point, b.Len)
	for row := range points {
		points[row] = geom.Point{X: xs[row], Y: ys[row]}
		if x.IsNull(row) || y.IsNull(row) || m.inDegrees && (math.Abs(xs[row]) > 180 || math.Abs(ys[row]) > 90) {
			points[row] = geom.Point{X: math.Inf(1), Y: math.Inf(1)}
		}
	}
	if m.toWorking != nil {
		m.toWorking.Points(points)
	}
	out := table.NewColumn(table.Geometry.Type(), b.Len).Reserve(b.Len * len(geom.AppendPoint(nil, geom.Point{})))
	for _, point := range points {
		if point.IsFinite() {
			out.Data = geom.AppendPoint(out.Data, point)
		}
		out.EndGeometry()
	}
	return out, nil
}

// doubles evaluates e and casts it to DOUBLE, with NULL for what is not a number.
func doubles(w *step.Worker, e step.Expr, b *step.Batch) (*table.Column, error) {
	values, err := e.Eval(w, b)
	if err != nil {
		return nil, err
	}
	convert, err := cast.New(e.Type(), table.Float64.Type(), cast.Options{})
	if err != nil {
		return nil, err
	}
	values, _ = convert(values)
	return values, nil
}
