package steps

import (
	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/geom/coverage"
	"github.com/gander-geo/gander/geom/valid"
	"github.com/gander-geo/gander/internal/shapes"
	"github.com/gander-geo/gander/internal/table"
)

var checkGeometryStep = step.Define[CheckGeometry](step.Doc{
	Name:    "check_geometry",
	Group:   groupGeometry,
	Summary: "Say what is wrong with each shape, and where.",
	Details: "It changes no shape, and adds `problem`, `problem_x` and `problem_y`, which are NULL for a sound, NULL or empty geometry. " +
		"Sources are repaired as they are read, so check them with `make_valid: false`.\n\n" +
		"An invalid shape gets `self_intersection`, `ring_self_intersection`, `hole_outside_shell`, `nested_holes`, `nested_shells`, " +
		"`disconnected_interior`, `duplicate_rings`, `too_few_points`, `ring_not_closed` or `invalid_coordinate`.\n\n" +
		"With `coverage`, all rows are held in memory, and each valid polygon gets the first of these that applies: `overlap` if it " +
		"shares area with another; `edge_mismatch` if it shares a stretch of border on which only one of the two has a vertex; " +
		"`gap` if it borders an enclosed gap narrower than `max_gap_width`, which needs a projected working CRS.",
	AlsoKnownAs: []string{"Check validity", "Validate coverage", "Check Geometry", "GeometryValidator"},
	Example: step.Example{
		About: "Find the plots that overlap, or lie beside a narrow gap.",
		Base:  "plots",
		Steps: `
- type: check_geometry
  coverage: true
  max_gap_width: 10`,
	},
})

// CheckGeometry is the `check_geometry` step.
type CheckGeometry struct {
	Coverage    bool           `yaml:"coverage" doc:"Also compare the polygons with each other."`
	MaxGapWidth *float64       `yaml:"max_gap_width" above:"0" doc:"With coverage, report enclosed gaps narrower than this, in CRS units."`
	Rejects     step.LayerName `yaml:"rejects" doc:"Layer for the rows that have a problem. Without it, they stay."`
}

// Plan implements [step.Step].
func (s *CheckGeometry) Plan(p step.Planner, in step.Schema) (step.Schema, step.Operator) {
	geometry, gap := p.Geometry(in), 0.0
	if s.MaxGapWidth != nil {
		if gap = *s.MaxGapWidth; !s.Coverage {
			p.Errorf(&s.MaxGapWidth, "`max_gap_width` needs `coverage: true`")
		}
		p.Projected(&s.MaxGapWidth, "check_geometry with max_gap_width")
	}
	out := step.AddColumn(p, in, nil, step.Field{Name: "problem", Type: table.Text.Type()})
	out = step.AddColumn(p, out, nil, step.Field{Name: "problem_x", Type: table.Float64.Type()})
	out = step.AddColumn(p, out, nil, step.Field{Name: "problem_y", Type: table.Float64.Type()})
	rejecting := p.Rejects(&s.Rejects, out)
	emit := func(t *step.Task, b *step.Batch) error {
		if !rejecting {
			return t.Emit(b)
		}
		sound := make([]int32, 0, b.Len)
		for row := range b.Len {
			if b.Columns[len(b.Columns)-3].IsNull(row) {
				sound = append(sound, int32(row))
			}
		}
		return t.Keep(b, sound)
	}
	if !s.Coverage {
		return out, step.RowWise(func(t *step.Task, b *step.Batch) error {
			problems, err := diagnose(t.Worker, geometry.Of(b))
			if err != nil {
				return err
			}
			return emit(t, withProblems(b, problems))
		})
	}
	return out, func(r step.Run, rows step.Stream) (step.Stream, error) {
		all, err := r.Collect(rows, in)
		if err != nil || all.Len == 0 {
			return r.Rows(), err
		}
		problems, err := diagnoseCoverage(r.Worker(), geometry.Of(all), gap)
		if err != nil {
			return rows, step.At(err, all)
		}
		return r.Map(r.Rows(withProblems(all, problems)), emit), nil
	}
}

func diagnose(w *step.Worker, geometries *table.Column) ([]valid.Problem, error) {
	problems := make([]valid.Problem, geometries.Len)
	return problems, w.ForSpans(geometries.Len, 1024, func(w *step.Worker, from, to int) (err error) {
		var checker valid.Checker
		for row := from; row < to; row++ {
			if problems[row], err = checker.Diagnose(w.GEOS(), geometries.Geometry(row)); err != nil {
				return step.RowErrorf(row, "%w", err)
			}
		}
		return nil
	})
}

func diagnoseCoverage(w *step.Worker, geometries *table.Column, maxGapWidth float64) ([]valid.Problem, error) {
	own, err := diagnose(w, geometries)
	if err != nil {
		return nil, err
	}
	sound := shapes.List(geometries)
	for row, problem := range own {
		if problem.Name != "" {
			sound[row] = nil
		}
	}
	shared, err := coverage.Check(w, sound, maxGapWidth)
	for row, problem := range shared {
		if problem.Name != "" {
			own[row] = problem
		}
	}
	return own, atPolygon(err)
}

func withProblems(b *step.Batch, problems []valid.Problem) *step.Batch {
	names, xs, ys := table.NewColumn(table.Text.Type(), b.Len), make([]float64, b.Len), make([]float64, b.Len)
	for row, problem := range problems {
		if xs[row], ys[row] = problem.At.X, problem.At.Y; problem.Name == "" {
			names.AppendNull()
		} else {
			names.AppendText(problem.Name)
		}
	}
	return b.Append(names, table.FromValues(table.Float64.Type(), xs, names.Nulls), table.FromValues(table.Float64.Type(), ys, names.Nulls))
}
