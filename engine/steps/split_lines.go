package steps

import (
	"strings"

	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/geom/lines"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/shapes"
	"github.com/gander-geo/gander/internal/table"
)

// pieceDetails is what the manual says of both steps that cut lines into rows.
const pieceDetails = "Each piece is a LINESTRING row, in order of row, part and position, so multilines always come apart. " +
	"Pieces keep the line's vertices and share their ends exactly; Z and M are interpolated. " +
	"Other shapes, empty lines and NULL pass as they are."

var splitLinesStep = step.Define[SplitLines](step.Doc{
	Name:    "split_lines",
	Group:   groupLines,
	Summary: "Cut lines where they meet each other, or the features of a source.",
	Details: "A line is cut where a cutter crosses or touches it, and at both ends of a stretch that the two share. " +
		"Lines that cross are cut at one identical point. A line does not cut itself, and heights are ignored, so bridges are cut. " +
		"Without `source`, all the rows are held in memory.\n\n" +
		"With `tolerance`, the end of a cutting line within that distance cuts too, at the closest point; a ring ends where it starts. " +
		"Nothing is moved. A cut within the tolerance (0.000001 if unset) of the candidate before it, or of the line's ends, is skipped.\n\n" +
		pieceDetails,
	AlsoKnownAs: []string{"Split with lines", "Planarize", "Split Line at Point", "Intersector"},
	Example: step.Example{
		About: "Cut the streets at every junction.",
		Base:  "streets",
		Steps: `
- type: split_lines`,
	},
})

// SplitLines is the `split_lines` step.
type SplitLines struct {
	Source    step.SourceID `yaml:"source" doc:"Cut at this source's lines, polygon rings and points, and not at the other lines of the chain."`
	Tolerance *float64      `yaml:"tolerance" above:"0" doc:"How far short of a line another may end and still cut it, in CRS units."`
}

// Plan implements [step.Step].
func (s *SplitLines) Plan(p step.Planner, in step.Schema) (step.Schema, step.Operator) {
	geometry, tolerance := p.Geometry(in), 0.0
	if s.Tolerance != nil {
		p.Projected(&s.Tolerance, "split_lines with a tolerance")
		tolerance = *s.Tolerance
	}
	if strings.TrimSpace(string(s.Source)) == "" {
		return in, splitEachOther(in, geometry, tolerance)
	}
	source := planSourceLayer(p, &s.Source)
	return in, source.near(geometry, max(tolerance, lines.DefaultTolerance), func(r step.Run, rows step.Stream) (step.Stream, error) {
		shared, err := r.Shared(source.Input, "segments", func(rows *step.Batch) (any, error) {
			return lines.NewIndex(r.Worker(), shapes.List(source.geometry.Of(rows)))
		})
		if err != nil {
			return rows, err
		}
		cutters, pieces := shared.(*lines.Index), lineCutting{geometry: geometry}
		return r.Map(rows, func(t *step.Task, b *step.Batch) error {
			return pieces.emit(t, b, func(c *lines.Cutter, row int) []lines.Piece {
				return c.Split(geometry.Of(b).Geometry(row), cutters, tolerance)
			})
		}), nil
	})
}

func splitEachOther(in step.Schema, geometry step.Column, tolerance float64) step.Operator {
	return func(r step.Run, rows step.Stream) (step.Stream, error) {
		all, err := r.Collect(rows, in)
		if err != nil || all.Len == 0 {
			return r.Rows(), err
		}
		if err := reserveFor(r, geometry.Of(all), networkWeight); err != nil {
			return rows, err
		}
		network, err := lines.NewNetwork(r.Worker(), shapes.List(geometry.Of(all)), tolerance)
		if err != nil {
			return rows, err
		}
		// A last column tells each batch where in the network its rows are.
		numbered := all.Append(table.FromValues(table.Int32.Type(), table.Sequence(all.Len), nil))
		last, pieces := len(all.Columns), lineCutting{geometry: geometry}
		return r.Map(r.Rows(numbered), func(t *step.Task, b *step.Batch) error {
			numbers := table.Values[int32](b.Columns[last])
			return pieces.emit(t, b.WithColumns(b.Columns[:last]...), func(c *lines.Cutter, row int) []lines.Piece {
				return c.Node(network, int(numbers[row]))
			})
		}), nil
	}
}

// lineCutting makes rows of the pieces of lines.
type lineCutting struct {
	geometry step.Column
	fields   *step.Batch // the columns that a piece takes from its feature, if any
	cutters  work.Local[lines.Cutter]
}

// emit passes on a row for each piece, and each row that has none as it is.
func (l *lineCutting) emit(t *step.Task, b *step.Batch, cut func(c *lines.Cutter, row int) []lines.Piece) error {
	whole := l.geometry.Of(b)
	return step.Pair(t, b.Len, &l.cutters, func(_ *step.Worker, c *lines.Cutter, row int, out *step.Pairs) error {
		if len(out.Rows) == 0 {
			out.Shapes.Reserve(whole.Size() / b.Len * cap(out.Rows) * 3 / 2)
		}
		pieces := cut(c, row)
		if len(pieces) == 0 {
			out.Shapes.Data = append(out.Shapes.Data, whole.Geometry(row)...)
			out.AddShape(row, step.NoMatch)
		}
		for i := range pieces {
			out.Shapes.Data = pieces[i].Append(out.Shapes.Data)
			out.AddShape(row, pieces[i].Feature)
		}
		return nil
	}, func(pairs *step.Pairs) error { return pairs.Emit(t, b, l.geometry.Index, l.fields) })
}
