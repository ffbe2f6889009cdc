package engine_test

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/gander-geo/gander/engine"
	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/geos"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/cast"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
)

const tolerance = 1e-6

// recorder is an engine with a format, *.rows, that keeps the last run's layers in memory.
type recorder struct {
	engine *engine.Engine
	layers map[string]*layer
}

func newRecorder(t testing.TB) *recorder {
	r, registry := &recorder{}, engine.Builtins()
	registry.Formats = append(registry.Formats, format.Format{
		Name: "rows", Suffixes: []string{".rows"}, Layered: true,
		Create: func(*work.Worker, format.Target) (format.Sink, error) { return r, nil },
	})
	r.engine = engine.New(registry)
	t.Cleanup(r.engine.Close)
	return r
}

func (r *recorder) run(t testing.TB, text string, options engine.Options) (map[string]*layer, *engine.Report, error) {
	r.layers = map[string]*layer{}
	pipeline, err := r.engine.Parse("pipeline.yaml", []byte(text))
	if err != nil {
		return nil, nil, err
	}
	report, err := pipeline.Run(t.Context(), options)
	return r.layers, report, err
}

func (r *recorder) Layer(_ *work.Worker, l format.Layer) (format.LayerWriter, error) {
	r.layers[l.Name] = &layer{Layer: l}
	return r.layers[l.Name], nil
}

func (*recorder) Finish(*work.Worker) error { return nil }

func (*recorder) Close() error { return nil }

type layer struct {
	format.Layer
	rows [][]string
}

func (l *layer) Encode(_ *work.Worker, b *table.Batch) (func() error, error) {
	rows := make([][]string, b.Len)
	for row := range rows {
		for _, column := range b.Columns {
			cell := "NULL"
			if !column.IsNull(row) {
				if cell = string(cast.AppendText(nil, column, row)); cell == "" {
					cell = "''"
				}
			}
			rows[row] = append(rows[row], cell)
		}
	}
	return func() error {
		l.rows = append(l.rows, rows...)
		return nil
	}, nil
}

func (*layer) Finish(*work.Worker) error { return nil }

func (l *layer) String() string {
	lines := []string{strings.Join(l.Schema.Names(), " | ")}
	for _, row := range l.rows {
		lines = append(lines, strings.Join(row, " | "))
	}
	return strings.Join(lines, "\n")
}

// compare says how the layer differs from the lines of its table, if it does.
func (l *layer) compare(t testing.TB, want []string) string {
	if len(want)-1 != len(l.rows) {
		return fmt.Sprintf("%d rows, want %d", len(l.rows), len(want)-1)
	}
	for i, line := range want {
		cells := strings.Split(line, " | ")
		if len(cells) != len(l.Schema.Fields) {
			return fmt.Sprintf("%d columns, want %s", len(l.Schema.Fields), line)
		}
		for j, field := range l.Schema.Fields {
			cell := strings.TrimSpace(cells[j])
			if i == 0 && cell != field.Name && cell != l.describe(j) {
				return fmt.Sprintf("column %s, want %s", l.describe(j), cell)
			}
			if i > 0 && !sameCell(t, field.Type.Kind, l.rows[i-1][j], cell) {
				return fmt.Sprintf("row %d, %s: %s, want %s", i, field.Name, l.rows[i-1][j], cell)
			}
		}
	}
	return ""
}

func (l *layer) describe(column int) string {
	field := l.Schema.Fields[column]
	if column == l.Schema.Geometry() && l.CRS != nil {
		return field.Name + ":" + l.CRS.String()
	}
	return field.Name + ":" + field.Type.String()
}

func sameCell(t testing.TB, kind table.Kind, got, want string) bool {
	switch {
	case got == want || got == "NULL" || want == "NULL":
		return got == want
	case want == "*":
		return true
	case kind == table.Geometry:
		return sameShape(t, got, want)
	case kind.IsFloat() || kind == table.Decimal:
		a, errA := strconv.ParseFloat(got, 64)
		b, errB := strconv.ParseFloat(want, 64)
		return errA == nil && errB == nil && math.Abs(a-b) <= tolerance
	}
	return false
}

func sameShape(t testing.TB, got, want string) bool {
	var a, b geom.Shape
	for text, shape := range map[string]*geom.Shape{got: &a, want: &b} {
		g, err := geom.ParseWKT(nil, text)
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		shape.Load(g)
	}
	if a.WKB.Type() != b.WKB.Type() || a.Layout != b.Layout || len(a.Parts) != len(b.Parts) || a.Dimension() != b.Dimension() {
		return false
	}
	if a.Dimension() < 0 {
		return true
	}
	c := geos.NewContext()
	defer c.Close()
	slack := tolerance * (1 + a.Perimeter() + float64(a.WKB.NumPoints()))
	return c.Read(a.WKB).HausdorffDistance(c.Read(b.WKB)) <= tolerance && c.Release() == nil &&
		math.Abs(a.Area()-b.Area()) <= slack && math.Abs(a.Length()-b.Length()) <= slack && sameVertices(&a, &b)
}

// sameVertices checks what a distance in the plane cannot: direction, heights and measures.
func sameVertices(got, want *geom.Shape) bool {
	near := func(a, b []float64) bool {
		for i := range a {
			if !(math.Abs(a[i]-b[i]) <= tolerance) {
				return false
			}
		}
		return true
	}
	if want.WKB.Type() == geom.TypeLineString && !near(got.Parts[0].Paths[0].Vertices(0, 1), want.Parts[0].Paths[0].Vertices(0, 1)) {
		return false
	}
	all := true
	want.WKB.EachRun(func(wanted []float64, stride int) {
		for i := 0; i < len(wanted) && stride > 2; i += stride {
			found := false
			got.WKB.EachRun(func(run []float64, _ int) {
				for j := 0; j < len(run); j += stride {
					found = found || near(wanted[i:i+stride], run[j:j+stride])
				}
			})
			all = all && found
		}
	})
	return all
}
