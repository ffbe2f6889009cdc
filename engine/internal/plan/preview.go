package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gander-geo/gander/engine/internal/config"
	"github.com/gander-geo/gander/engine/internal/mapping"
)

// Point is a place in a pipeline whose rows can be looked at. With none of
// Source, Step and Layer, it is the first layer.
type Point struct {
	// Pipeline is its number in the file, from 1; 0 is also the first.
	Pipeline int `json:"pipeline,omitempty"`
	// Source is the id of a source or derived source.
	Source string `json:"source,omitempty"`
	// Step is the number of a step, from 1, for the rows that it gives.
	Step int `json:"step,omitempty"`
	// Layer is the name of a layer, or of a step's rejects.
	Layer string `json:"layer,omitempty"`
}

// String names the point for a message.
func (p Point) String() string {
	place := fmt.Sprintf("layer %q", p.Layer)
	switch {
	case p.Source != "":
		place = fmt.Sprintf("source %q", p.Source)
	case p.Step != 0:
		place = fmt.Sprintf("step %d", p.Step)
	}
	return fmt.Sprintf("%s of pipeline %d", place, max(p.Pipeline, 1))
}

// planPreview plans as far as the point, and keeps the layers that are sound.
func (s *scope) planPreview() {
	var previewed *Layer
	switch point := s.point; {
	case point.Source != "" && s.names[point.Source] != nil:
		rows := s.names[point.Source]()
		s.pipeline.Base, previewed = rows.Root(), s.showRows(rows)
	case 0 < point.Step && point.Step <= len(s.job.Steps):
		previewed = s.showRows(s.planSteps(point.Step))
		s.planRejects()
	case point.Source == "" && point.Step == 0:
		s.planSteps(len(s.job.Steps))
		s.planLayers()
		s.planRejects()
		at := slices.IndexFunc(s.pipeline.Layers, func(l *Layer) bool { return point.Layer == "" || strings.EqualFold(l.Name, point.Layer) })
		if at >= 0 {
			previewed = s.pipeline.Layers[at]
		}
	}
	s.link() // may find more problems
	s.pipeline.Layers = slices.DeleteFunc(s.pipeline.Layers, func(l *Layer) bool { return !l.isSound() })
	for _, n := range s.pipeline.Nodes {
		if n.Rejects != nil && !n.Rejects.isSound() {
			n.Rejects = nil
		}
	}
	s.link()
	failures := len(s.problems)
	s.reportDegrees()
	if slices.Contains(s.pipeline.Layers, previewed) && !s.working.unknown && len(s.problems) == failures {
		s.Previewed = previewed
	}
}

// showRows adds a layer of rows as they stand.
func (s *scope) showRows(rows *Node) *Layer {
	layer := &Layer{From: rows}
	layer.Name = s.point.String()
	s.planLayer(layer, rows, config.JobLayer{Destination: &config.Destination{}, Mapping: new([]mapping.Item)})
	return layer
}

// isSound reports whether nothing that the layer rests on has a problem.
func (l *Layer) isSound() bool {
	seen := map[*Node]bool{}
	var broken func(n *Node) bool
	broken = func(n *Node) bool {
		if n == nil || seen[n] {
			return false
		}
		seen[n] = true
		return n.Schema.Partial || broken(n.Input) || slices.ContainsFunc(n.Sides, broken)
	}
	return !broken(l.From) && !slices.ContainsFunc(l.Stages, broken)
}
