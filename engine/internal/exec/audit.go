package exec

import (
	"fmt"

	"github.com/gander-geo/gander/engine/internal/plan"
)

// audit checks that every row of a pipeline that has run is accounted for.
func (p *pipelineRun) audit() error {
	for _, node := range p.pipeline.Nodes {
		if err := p.auditNode(node); err != nil {
			return err
		}
	}
	for _, layer := range p.pipeline.Layers {
		rows := p.counts[layer.From].Out.Load()
		if layer.IsRejects {
			rows = p.counts[layer.From].Rejected.Load()
		}
		for i, node := range layer.Stages {
			if err := p.auditNode(node); err != nil {
				return err
			}
			if i > 0 || layer.IsRejects {
				rows -= p.counts[node].In.Load()
			} else {
				rows = 0 // a source that is scanned again may give other rows
			}
			rows += p.counts[node].Out.Load()
		}
		if written := p.written[layer].Out.Load(); written != rows && (len(layer.Stages) > 0 || layer.IsRejects) {
			return explainLayer(layer, fmt.Errorf("%s: %d rows reached it, but %d were written", unaccounted, rows, written), nil)
		}
	}
	return nil
}

const unaccounted = "internal error: rows are not accounted for"

func (p *pipelineRun) auditNode(node *plan.Node) error {
	c := p.counts[node]
	in, added, out, rejected, dropped, merged := c.In.Load(), c.Added.Load(), c.Out.Load(), c.Rejected.Load(), c.Dropped.Load(), c.Merged.Load()
	if node.Source != nil || in+added == out+rejected+dropped+merged {
		return nil
	}
	return explain(node.Label, node.Position, fmt.Errorf("%s: %d came in and %d were added, but %d went on, %d were rejected, %d dropped and %d merged",
		unaccounted, in, added, out, rejected, dropped, merged), nil)
}
