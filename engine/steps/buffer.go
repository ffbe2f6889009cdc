package steps

import (
	"cmp"
	"strconv"

	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/buffer"
	"github.com/gander-geo/gander/geom/geos"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/cast"
	"github.com/gander-geo/gander/internal/shapes"
	"github.com/gander-geo/gander/internal/table"
)

var bufferStep = step.Define[Buffer](step.Doc{
	Name:    "buffer",
	Group:   groupGeometry,
	Summary: "Replace each shape by the area within a distance of it.",
	Details: "A negative distance shrinks polygons. Where nothing is left, as of a point or line at a distance " +
		"of 0 or less, the row keeps an empty polygon. A NULL or blank distance gives NULL geometry.\n\n" +
		"Curves are straight segments with their ends on the true curve, so a buffer is slightly small: a point's by 0.6% of its area, " +
		"at the default `segments`.\n\n" +
		"Rows are not merged: follow with `dissolve` for that. Z and M are dropped. Needs a projected working CRS.",
	AlsoKnownAs: []string{"Buffer", "Pairwise Buffer", "Bufferer"},
	Example: step.Example{
		About: "Draw the area that each stop serves, wider where more buses call.",
		Base:  "stops",
		Steps: `
- type: buffer
  distance: 60 + 10 * buses`,
	},
})

// Buffer is the `buffer` step. Keys left at zero take their defaults.
type Buffer struct {
	Distance step.SQL `yaml:"distance,required" doc:"The distance in CRS units: a number, or SQL that gives one for each row."`
	Segments int      `yaml:"segments" default:"8" min:"1" max:"100000" doc:"Straight segments in a quarter circle."`
	Cap      string   `yaml:"cap" default:"round" enum:"round flat square" doc:"The shape at the ends of a line. With flat, a point gives an empty polygon."`
	Join     string   `yaml:"join" default:"round" enum:"round mitre bevel" doc:"The shape at corners. A mitre is cut off at 5 times the distance."`
}

// BufferBy is the step that buffers by a fixed distance, in the default style.
func BufferBy(distance float64) *Buffer {
	return &Buffer{Distance: step.SQL(strconv.FormatFloat(distance, 'e', -1, 64))}
}

// Plan implements [step.Step].
func (s *Buffer) Plan(p step.Planner, in step.Schema) (step.Schema, step.Operator) {
	geometry, distance, style := p.Geometry(in), p.Value(in, &s.Distance, s.Distance), s.style()
	p.Projected(nil, "buffer")
	if kind := distance.Type().Kind; !kind.IsNumber() && kind != table.Text && kind != table.Null {
		p.Errorf(&s.Distance, "distance must be a number, not %s", distance.Type())
	}
	toNumber, _ := cast.New(distance.Type(), table.Float64.Type(), cast.Options{})
	if constant := distance.Constant(); constant != nil {
		if _, err := s.distances(constant, toNumber); err != nil {
			p.Errorf(&s.Distance, "%v", err)
		}
	}
	return in, func(r step.Run, rows step.Stream) (step.Stream, error) {
		var builders work.Local[buffer.Builder]
		return r.Map(rows, func(t *step.Task, b *step.Batch) error {
			values, err := distance.Eval(t.Worker, b)
			if err == nil {
				values, err = s.distances(values, toNumber)
			}
			// Even a point gains a whole circle, so a batch may need to be split.
			const circleBytesPerSegment = 4 * 16
			size := max(1, t.Limits().Bytes/(circleBytesPerSegment*style.Segments))
			for from := 0; from < b.Len && err == nil; from += size {
				to := min(from+size, b.Len)
				err = emitBuffers(t, &builders, b.Slice(from, to), geometry, values.Slice(from, to), style)
			}
			return err
		}), nil
	}
}

func emitBuffers(t *step.Task, builders *work.Local[buffer.Builder], b *step.Batch, geometry step.Column, distances *table.Column, style geos.BufferStyle) error {
	values := table.Values[float64](distances)
	buffers, err := shapes.Map(t.Worker, geometry.Of(b), builders,
		func(w *step.Worker, builder *buffer.Builder, dst []byte, g geom.WKB, row int) ([]byte, error) {
			if distances.IsNull(row) {
				return dst, nil
			}
			return builder.Append(w, dst, g, values[row], style)
		})
	if err != nil {
		return step.At(err, b)
	}
	return t.Emit(b.Replace(geometry.Index, buffers))
}

// distances reads values as DOUBLE. Blank text is NULL, and other text that is no
// number is an error.
func (s *Buffer) distances(values *table.Column, toNumber cast.Func) (*table.Column, error) {
	numbers, lost := toNumber(values)
	if values.Type.Kind == table.Text {
		for row := range values.Len {
			if lost.Has(row) && !cast.IsBlank(values.Text(row)) {
				return nil, step.RowErrorf(row, "the distance %s is not a number: %q", s.Distance, values.Text(row))
			}
		}
	}
	return numbers, nil
}

func (s *Buffer) style() geos.BufferStyle {
	style := geos.DefaultBuffer()
	style.Segments = cmp.Or(s.Segments, style.Segments)
	style.Cap, _ = geos.CapNamed(s.Cap)
	style.Join, _ = geos.JoinNamed(s.Join)
	return style
}
