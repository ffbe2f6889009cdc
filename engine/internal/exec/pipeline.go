package exec

import (
	"slices"
	"time"

	"github.com/gander-geo/gander/engine/internal/cache"
	"github.com/gander-geo/gander/engine/internal/plan"
	"github.com/gander-geo/gander/engine/internal/store"
	"github.com/gander-geo/gander/engine/internal/stream"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
)

// pipelineRun is one pipeline under way. Only the stages that it makes run on other workers.
type pipelineRun struct {
	*Execution
	worker   *work.Worker
	pipeline *plan.Pipeline
	lease    *cache.Lease
	writers  map[*plan.Layer]format.LayerWriter
	started  map[*plan.Node]bool
	held     map[*plan.Node]*store.Store
	loaded   map[*plan.Node]*table.Batch
	shared   map[sharedKey]any
	recalled map[*plan.Node]*stream.Counts
	// loadedCost is the memory reserved for what is loaded.
	loadedCost int
	// depth is how many divisions this run is a part of.
	depth int
}

type sharedKey struct {
	node *plan.Node
	name string
}

func (e *Execution) newPipelineRun(w *work.Worker, pipeline *plan.Pipeline) *pipelineRun {
	return &pipelineRun{
		Execution: e, worker: w, pipeline: pipeline, lease: e.plan.Env.Cache.Lease(),
		writers: map[*plan.Layer]format.LayerWriter{}, started: map[*plan.Node]bool{},
		held: map[*plan.Node]*store.Store{}, loaded: map[*plan.Node]*table.Batch{}, shared: map[sharedKey]any{},
		recalled: map[*plan.Node]*stream.Counts{},
	}
}

func (p *pipelineRun) close() {
	p.lease.Release()
	p.budget.Release(p.loadedCost)
	for _, held := range p.held {
		held.Close()
	}
}

func (p *pipelineRun) run(out Output) (err error) {
	defer p.close()
	pipeline := p.pipeline
	for _, layer := range pipeline.Layers {
		if p.writers[layer], err = out.Layer(p.worker, layer.Layer); err != nil {
			return explainLayer(layer, err, nil)
		}
	}
	if err := p.writeLayers(pipeline.Layers); err != nil {
		return err
	}
	// A step on a branch that no layer reads still has its rejects to give.
	for _, node := range slices.Backward(pipeline.Nodes) {
		if node.Rejects != nil && !p.started[node] {
			if err := p.drain(node); err != nil {
				return err
			}
		}
	}
	p.recallCounts()
	if err := p.audit(); err != nil {
		return err
	}
	for _, layer := range pipeline.Layers {
		if err = p.writers[layer].Finish(p.worker); err == nil && layer.Reread {
			err = layer.Copy.Seal()
		}
		if err != nil {
			return explainLayer(layer, err, nil)
		}
	}
	return nil
}

// writeLayers writes, in one pass, all the layers that can stream from one node.
func (p *pipelineRun) writeLayers(layers []*plan.Layer) error {
	var nodes []*plan.Node
	outlets := map[*plan.Node][][]*stream.Stage{}
	for _, layer := range layers {
		if layer.IsRejects {
			continue
		}
		if layer.NeedsWhole() {
			if err := p.writeWhole(layer); err != nil {
				return err
			}
			continue
		}
		outlet, err := p.layerRows(layer, stream.Inlet())
		if err != nil {
			return err
		}
		if outlets[layer.From] == nil {
			nodes = append(nodes, layer.From)
		}
		outlets[layer.From] = append(outlets[layer.From], outlet.Stages())
	}
	for _, node := range nodes {
		if err := p.drain(node, outlets[node]...); err != nil {
			return err
		}
	}
	return nil
}

func (p *pipelineRun) writeWhole(layer *plan.Layer) error {
	rows, err := p.rows(layer.From)
	if err == nil {
		rows, err = p.layerRows(layer, rows)
	}
	if err != nil {
		return err
	}
	return stream.Drain(p.worker, p.settings.Limits, rows)
}

// layerRows leads rows through a layer's own stages, and into its writer.
func (p *pipelineRun) layerRows(layer *plan.Layer, rows stream.Stream) (_ stream.Stream, err error) {
	for _, node := range layer.Stages {
		if rows, err = p.operate(node, rows); err != nil {
			return rows, err
		}
	}
	writer := p.writers[layer]
	return rows.Through(&stream.Stage{
		Counts:  p.written[layer],
		Explain: func(err error, b *table.Batch) error { return explainLayer(layer, err, b) },
		Process: func(t *stream.Task, b *table.Batch) error {
			write, err := writer.Encode(t.Worker, b)
			if err != nil {
				return err
			}
			return t.Later(func() error {
				p.written[layer].Out.Add(int64(b.Len))
				if layer.Copy != nil {
					if err := layer.Copy.Add(b); err != nil {
						return err
					}
				}
				return write()
			})
		},
	}), nil
}

func (p *pipelineRun) drain(node *plan.Node, outlets ...[]*stream.Stage) error {
	rows, err := p.rows(node)
	if err != nil {
		return err
	}
	return stream.Drain(p.worker, p.settings.Limits, rows, outlets...)
}

// rows is a node's rows, for one reader.
func (p *pipelineRun) rows(node *plan.Node) (stream.Stream, error) {
	if all := p.loaded[node]; all != nil {
		return stream.Of(all), nil
	}
	if p.held[node] == nil {
		rows, err := p.produce(node)
		if err != nil || !node.Held {
			return rows, err
		}
		held, err := p.hold(rows)
		if err != nil {
			return rows, err
		}
		p.held[node] = held
	}
	return stream.Scan(p.held[node].Scan), nil
}

func (p *pipelineRun) produce(node *plan.Node) (stream.Stream, error) {
	if node.Source != nil {
		return p.scan(node), nil
	}
	p.started[node] = true
	in, err := p.rows(node.Input)
	if err != nil {
		return in, err
	}
	return p.operate(node, in)
}

func (p *pipelineRun) scan(node *plan.Node) stream.Stream {
	run := &nodeRun{pipelineRun: p, node: node, counts: p.counts[node]}
	warn := func(message string) { run.Warnf("%s", message) }
	if p.started[node] {
		run.counts, warn = &stream.Counts{}, func(string) {} // the first scan gave those
	}
	p.started[node] = true
	rows := node.Source.Stream(stream.Stage{Explain: run.explain, Counts: run.counts}, warn)
	if p.sample != nil && p.pipeline.Base == node && !node.Held && slices.Contains(p.pipeline.Layers, p.plan.Previewed) {
		rows = p.sample.take(rows)
	}
	return rows.Counted(&run.counts.Out)
}

func (p *pipelineRun) operate(node *plan.Node, in stream.Stream) (stream.Stream, error) {
	run := &nodeRun{pipelineRun: p, node: node, counts: p.counts[node]}
	if node.Rejects != nil {
		outlet, err := p.layerRows(node.Rejects, stream.Inlet())
		if err != nil {
			return in, err
		}
		run.rejects = outlet.Stages()
	}
	start, wasCut := time.Now(), p.sample.IsCut()
	outer := p.operating.Swap(node)
	out, err := node.Operator(run, in.Counted(&run.counts.In))
	p.operating.Store(outer)
	if !wasCut && p.sample.IsCut() {
		p.sample.Distorts = true // the step read its rows before it gave any
	}
	run.counts.Nanoseconds.Add(int64(time.Since(start) - run.away))
	if err != nil {
		return in, run.explain(err, nil)
	}
	return out.Counted(&run.counts.Out, run.release), nil
}
