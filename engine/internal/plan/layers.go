package plan

import (
	"fmt"
	"slices"

	"github.com/gander-geo/gander/engine/internal/config"
	"github.com/gander-geo/gander/engine/internal/mapping"
	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/geom/crs"
	"github.com/gander-geo/gander/internal/shapes"
	"github.com/gander-geo/gander/io/format"
)

func (s *scope) planLayers() {
	for _, keys := range s.job.Layers {
		layer := &Layer{From: s.branch(&keys.Branch)}
		layer.Layer = format.Layer{Name: string(keys.Layer), MinZoom: keys.MinZoom, MaxZoom: keys.MaxZoom}
		if keys.MinZoom > keys.MaxZoom {
			s.errorf(&keys.MinZoom, "`min_zoom` cannot be above `max_zoom`")
		}
		s.planLayer(layer, layer.From, keys)
	}
}

func (s *scope) planRejects() {
	for _, layer := range s.rejects {
		first := &config.Destination{}
		if len(s.job.Layers) > 0 {
			first = s.job.Layers[0].Destination
		}
		layer.MinZoom, layer.MaxZoom = first.MinZoom, first.MaxZoom
		s.planLayer(layer, &Node{Schema: layer.Schema}, config.JobLayer{Destination: first, Mapping: new([]mapping.Item)})
	}
}

func (s *scope) planLayer(layer *Layer, in *Node, keys config.JobLayer) {
	label, rows := fmt.Sprintf("layer %q", layer.Name), in
	if !layer.IsRejects {
		rows = s.filter(rows, label, &keys.Filter)
	}
	rows = s.mapRows(rows, label, &keys.Layer, keys.Mapping)
	if target, ok := s.layerCRS(keys.Destination); ok && rows.Schema.Geometry() >= 0 {
		layer.CRS = target
		rows = s.apply(rows, label, &keys.Layer, func(p step.Planner, in step.Schema) (step.Schema, step.Operator) {
			return in, reproject(p.Geometry(in), p.Transformer(&keys.CRS, p.WorkingCRS(), target))
		})
	}
	if layer.Schema = rows.Schema; len(rows.Schema.Fields) == 0 && !rows.Schema.Partial {
		s.errorf(&keys.Layer, "layer %q would have no columns", layer.Name)
	}
	for ; rows != in; rows = rows.Input {
		layer.Stages = slices.Insert(layer.Stages, 0, rows)
	}
	s.pipeline.Layers = append(s.pipeline.Layers, layer)
}

func (s *scope) mapRows(in *Node, label string, key any, items *[]mapping.Item) *Node {
	s.seen[items] = true
	mapped := s.apply(in, label, key, func(p step.Planner, in step.Schema) (step.Schema, step.Operator) {
		if len(*items) == 0 && s.places.Broken(items) {
			return in, nil
		}
		return mapping.Plan(p, in, *items, s.places.Broken)
	})
	if s.places.Broken(items) {
		return &Node{Input: in, Schema: unknownRows().Schema}
	}
	return mapped
}

// layerCRS is the CRS that a layer is written in, and false if its code is unknown.
func (s *scope) layerCRS(keys *config.Destination) (*crs.CRS, bool) {
	code := &keys.CRS
	if *code == "" && s.Env.Purpose != Previewing && s.Output != nil && s.Output.Format.DefaultCRS != "" {
		code = new(step.CRSCode(s.Output.Format.DefaultCRS))
	}
	if *code == "" {
		return s.working.CRS, true
	}
	target := s.lookUp(code)
	return target, target != nil
}

func reproject(geometry step.Column, transformer *crs.Transformer) step.Operator {
	if transformer == nil {
		return nil
	}
	return step.RowWise(func(t *step.Task, b *step.Batch) error {
		moved, err := shapes.Reproject(geometry.Of(b), transformer)
		if err != nil {
			return err
		}
		return t.Emit(b.Replace(geometry.Index, moved))
	})
}

// NeedsWhole reports whether the layer cannot be written as its rows stream by.
func (l *Layer) NeedsWhole() bool {
	return slices.ContainsFunc(l.Stages, func(n *Node) bool { return n.Whole })
}

// link lists the nodes that the layers need, and settles which are held.
func (s *scope) link() {
	readers, sides := map[*Node]int{}, map[*Node]bool{}
	s.pipeline.Nodes = nil
	var visit func(n *Node)
	read := func(n *Node) {
		readers[n]++
		visit(n)
	}
	visit = func(n *Node) {
		if slices.Contains(s.pipeline.Nodes, n) {
			return
		}
		if n.Input != nil {
			read(n.Input)
		}
		for _, side := range n.Sides {
			sides[side] = true
			read(side)
		}
		s.pipeline.Nodes = append(s.pipeline.Nodes, n)
	}
	streamed := map[*Node]bool{} // layers that stream from one node read it together
	for _, layer := range s.pipeline.Layers {
		switch {
		case layer.IsRejects:
			visit(layer.From)
		case layer.NeedsWhole():
			read(layer.From)
		case !streamed[layer.From]:
			streamed[layer.From] = true
			read(layer.From)
		}
	}
	for _, n := range s.pipeline.Nodes {
		n.Held = readers[n] > 1 && (n.Source == nil || sides[n] || n.once)
		if n.Source != nil {
			s.finishSource(n)
		} else if n.recipe != "" && !n.volatile && n.Input.Identity != "" {
			n.Identity = n.Input.Identity + n.recipe
		}
	}
}
