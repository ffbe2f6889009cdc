package engine

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/gander-geo/gander/engine/internal/exec"
	"github.com/gander-geo/gander/engine/internal/plan"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/arrowconv"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
)

// Check validates the pipeline, and the local files that it reads, without
// running it. The report describes the plan, with no rows counted. Like the
// other methods', it is never nil.
func (p *Pipeline) Check(ctx context.Context, o Options) (*Report, error) {
	return p.newRun(o, plan.Checking).do(ctx, func(*work.Worker, *exec.Execution) error { return nil })
}

// Run validates the pipeline and writes its output. If it fails or is
// cancelled, the previous output stays as it was.
func (p *Pipeline) Run(ctx context.Context, o Options) (*Report, error) {
	r := p.newRun(o, plan.Writing)
	return r.do(ctx, func(w *work.Worker, e *exec.Execution) error { return e.Write(w, r.approve) })
}

// Collect runs the pipeline, and returns its layers rather than writing them.
func (p *Pipeline) Collect(ctx context.Context, o Options) ([]*Table, *Report, error) {
	var tables []*Table
	report, err := p.newRun(o, plan.Collecting).do(ctx, func(w *work.Worker, e *exec.Execution) error {
		return e.Run(w, handOver(func(layer format.Layer) func(*table.Batch) error {
			t := p.engine.newTable(layer)
			tables = append(tables, t)
			return t.add
		}))
	})
	if err != nil {
		return nil, report, err
	}
	return tables, report, nil
}

// Stream runs the pipeline, and gives each layer's rows to take, in order and
// one call at a time, rather than writing them. The records may be kept.
func (p *Pipeline) Stream(ctx context.Context, o Options, take func(layer string, rows arrow.RecordBatch) error) (*Report, error) {
	r := p.newRun(o, plan.Collecting)
	return r.do(ctx, func(w *work.Worker, e *exec.Execution) error {
		return e.Run(w, handOver(func(layer format.Layer) func(*table.Batch) error {
			schema := arrowSchema(layer)
			return func(b *table.Batch) error {
				return r.callOut(func() error { return take(layer.Name, arrowconv.ToRecord(schema, b)) })
			}
		}))
	})
}

// Point is a place in a pipeline whose rows can be previewed: its Pipeline
// number, and a Source id, Step number or Layer name.
type Point = plan.Point

// PreviewOptions say which rows to look at.
type PreviewOptions struct {
	Point
	// Rows is the most to return; all if 0.
	Rows int
	// Sample is the most rows to read from the base source; all if 0.
	Sample int
}

// Preview is the first rows at a point.
type Preview struct {
	*Table
	// More is set if a full run may give rows beyond these.
	More bool
	// Distorted is set if a step that needs all rows got only the sample, so
	// that a full run may give other values.
	Distorted bool
}

// Preview runs as much of the pipeline as it takes to show one point, and writes
// nothing. Problems further on do not stop it.
func (p *Pipeline) Preview(ctx context.Context, o Options, at PreviewOptions) (*Preview, *Report, error) {
	r, preview := p.newRun(o, plan.Previewing), &Preview{}
	r.env.Point = at.Point
	report, err := r.do(ctx, func(w *work.Worker, e *exec.Execution) error {
		sample, wanted := &exec.Sample{Rows: at.Sample}, e.Plan().Previewed.Layer
		preview.Table = p.engine.newTable(wanted)
		e.UseSample(sample)
		err := e.Run(w, handOver(func(layer format.Layer) func(*table.Batch) error {
			return func(b *table.Batch) error {
				if layer.Name != wanted.Name {
					return nil
				}
				if room := at.Rows - preview.Len(); at.Rows > 0 && b.Len > room {
					b, preview.More = b.Slice(0, room), true
					sample.Enough.Store(true)
				}
				return preview.add(b)
			}
		}))
		preview.More, preview.Distorted = preview.More || sample.IsCut(), sample.Distorts
		return err
	})
	if err != nil {
		return nil, report, err
	}
	return preview, report, nil
}

// handOver is the output whose layers are functions, which get the batches in order.
type handOver func(format.Layer) func(*table.Batch) error

func (h handOver) Layer(_ *work.Worker, layer format.Layer) (format.LayerWriter, error) {
	return handedLayer(h(layer)), nil
}

type handedLayer func(*table.Batch) error

func (h handedLayer) Encode(_ *work.Worker, b *table.Batch) (func() error, error) {
	return func() error { return h(b) }, nil
}

func (handedLayer) Finish(*work.Worker) error { return nil }
