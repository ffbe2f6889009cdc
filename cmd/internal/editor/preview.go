package editor

import (
	"context"
	"errors"
	"slices"

	"github.com/gander-geo/gander/engine"
)

const (
	// sampleRows is how much of the base source a preview reads, unless asked for all.
	sampleRows = 10_000
	// The most rows that a preview keeps, from a sample and from all.
	maxSampledRows = 100_000
	maxRows        = 5_000_000
)

// draft is a pipeline as it stands on the page, and what is asked about it.
type draft struct {
	Name    string            `json:"name"`
	Text    string            `json:"text"`
	Params  map[string]string `json:"params"`
	Grants  []string          `json:"grants"`
	Point   engine.Point      `json:"point"`
	Beneath *engine.Point     `json:"beneath"` // whose rows to draw under the point's
	All     bool              `json:"all"`
}

func (d draft) extent() engine.PreviewOptions {
	if d.All {
		return engine.PreviewOptions{Point: d.Point, Rows: maxRows}
	}
	return engine.PreviewOptions{Point: d.Point, Rows: maxSampledRows, Sample: sampleRows}
}

// outcome is what the engine said of a draft.
type outcome struct {
	Problems engine.Diagnostics `json:"problems"`
	Report   *engine.Report     `json:"report,omitempty"`
	Holds    []hold             `json:"holds,omitempty"`
}

func outcomeOf(report *engine.Report, err error) outcome {
	o := outcome{Problems: engine.Diagnostics{}, Report: report}
	if list, ok := errors.AsType[engine.Diagnostics](err); ok {
		o.Problems = append(o.Problems, list...)
	} else if err != nil {
		o.Problems = append(o.Problems, &engine.Diagnostic{Message: err.Error()})
	}
	if report != nil {
		o.Problems = append(o.Problems, report.Warnings...)
	}
	o.Problems = slices.DeleteFunc(o.Problems, func(d *engine.Diagnostic) bool { return errors.Is(d, errHeld) })
	return o
}

func (s *Server) options(d draft, g *guard) engine.Options {
	return engine.Options{Dir: s.project.dir, Params: d.Params, Cache: s.cache, Guard: g.allow}
}

func (s *Server) check(ctx context.Context, d draft) (outcome, error) {
	pipeline, err := s.engine.Parse(d.Name, []byte(d.Text))
	if err != nil {
		return outcomeOf(nil, err), nil
	}
	return outcomeOf(pipeline.Check(ctx, s.options(d, s.newGuard(false, d.Grants)))), nil
}

// look previews a draft. The preview is nil if a problem or a hold is in the way.
func (s *Server) look(ctx context.Context, d draft, at engine.PreviewOptions) (*engine.Preview, outcome) {
	pipeline, err := s.engine.Parse(d.Name, []byte(d.Text))
	if err != nil {
		return nil, outcomeOf(nil, err)
	}
	g := s.newGuard(false, d.Grants)
	preview, report, err := pipeline.Preview(ctx, s.options(d, g), at)
	o := outcomeOf(report, err)
	o.Holds = g.holds(report.Mask)
	return preview, o
}

// columns lists the columns at a point; nil if they cannot be known.
func (s *Server) columns(ctx context.Context, d draft) ([]engine.Column, error) {
	preview, _ := s.look(ctx, d, engine.PreviewOptions{Point: d.Point, Rows: 1, Sample: 1})
	if preview == nil {
		return nil, nil
	}
	return preview.Columns(), nil
}

// counts runs a whole pipeline, of which the point names only the number, for its row counts.
func (s *Server) counts(ctx context.Context, d draft) (outcome, error) {
	_, o := s.look(ctx, d, d.extent())
	return o, nil
}

type previewAnswer struct {
	outcome
	Rows    *previewed `json:"rows,omitempty"`
	Beneath *previewed `json:"beneath,omitempty"`
}

// previewed describes rows that the server keeps for the map and the table.
type previewed struct {
	ID        string          `json:"id"`
	Count     int             `json:"count"`
	Columns   []engine.Column `json:"columns"`
	Geometry  bool            `json:"geometry"`
	CRS       string          `json:"crs"`
	More      bool            `json:"more"`
	Distorted bool            `json:"distorted"`
	Bounds    []float64       `json:"bounds"`
	Plain     string          `json:"plain,omitempty"` // why the rows are on a plain plane, not on the globe
}

func (s *Server) preview(ctx context.Context, d draft) (previewAnswer, error) {
	preview, o := s.look(ctx, d, d.extent())
	if preview == nil {
		return previewAnswer{outcome: o}, nil
	}
	previews, kept := []*engine.Preview{preview}, []*keptRows{{table: preview.Table}}
	if d.Beneath != nil {
		d.Point = *d.Beneath
		if beneath, _ := s.look(ctx, d, d.extent()); beneath != nil && beneath.HasGeometry() {
			previews, kept = append(previews, beneath), append(kept, &keptRows{table: beneath.Table})
		}
	}
	plain := indexTogether(kept)
	if err := ctx.Err(); err != nil {
		return previewAnswer{}, err
	}
	var described [2]*previewed
	for i, p := range previews {
		described[i] = &previewed{
			ID: s.previews.keep(kept[i]), Count: p.Len(), Columns: p.Columns(), Geometry: p.HasGeometry(), CRS: p.CRS(),
			More: p.More, Distorted: p.Distorted, Bounds: kept[i].tiles.Bounds(), Plain: plain,
		}
	}
	return previewAnswer{o, described[0], described[1]}, nil
}
