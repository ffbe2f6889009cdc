package plan

import (
	"errors"
	"slices"

	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
	"github.com/gander-geo/gander/io/input"
)

// earlierLayer reports whether a source names the output. If that is a layer of
// an earlier pipeline, it gives this run's rows of it; anything else is an error.
func (s *scope) earlierLayer(src *source) (data format.Source, isOutput bool) {
	if s.Output == nil {
		return nil, false
	}
	if s.coversOutput(src) {
		return nil, true
	}
	var named []string
	for _, name := range s.Config.LayerNames {
		if s.Output.Format.SameLayer != nil {
			if s.isServiceLayer(src, string(*name)) {
				named, isOutput = append(named, string(*name)), true
			}
		} else if s.Output.Holds(string(*name), src.uri) {
			isOutput = isOutput || !s.Output.Format.Service
			if !s.Output.Format.Layered || sameLayer(src.Layer, string(*name)) {
				named, isOutput = append(named, string(*name)), true
			}
		}
	}
	var found []*Layer
	for i, job := range s.Config.Jobs[:s.pipeline.Number-1] {
		if !slices.ContainsFunc(job.LayerNames, func(name *step.LayerName) bool { return slices.Contains(named, string(*name)) }) {
			continue
		}
		for _, layer := range s.pipelineOf(i).Layers {
			if slices.Contains(named, layer.Name) {
				found = append(found, layer)
			}
		}
	}
	switch {
	case len(found) == 1 && !found[0].isSound():
	case len(found) == 1:
		found[0].Reread = true
		return layerCopy{found[0], s.Output.Format.Key}, true
	case len(found) > 1:
		s.errorf(&src.URI, "%s is this run's output, which has several layers", src.uri).Hintf("pick one with `layer`")
	case isOutput:
		s.errorf(&src.URI, "%s is both an input and the output", src.uri).
			Hintf("write to another path; a source may only name a layer that an earlier pipeline writes")
	}
	return nil, isOutput
}

// isServiceLayer reports whether a source names a layer of an output that is a service.
func (s *scope) isServiceLayer(src *source, layer string) bool {
	out := s.Output
	if src.format == nil || src.format.Name != out.Format.Name {
		return false
	}
	offline := s.Env.Purpose != Writing || s.allow(src.uri) != nil || s.allow(out.Path) != nil
	return out.Format.SameLayer(s.worker, format.Place{URI: src.uri, Layer: src.Layer}, format.Place{URI: out.Path, Layer: layer}, offline)
}

// coversOutput reports, as an error, that one of a glob's matches is the output.
func (s *scope) coversOutput(src *source) bool {
	if src.format.Service || input.IsRemote(src.format, src.uri) && (s.Env.Purpose != Writing || s.allow(src.uri) != nil) {
		return false
	}
	for _, file := range s.inputs.Files(s.worker.Context(), src.uri) {
		for _, name := range s.Config.LayerNames {
			if s.Output.Holds(string(*name), file) && !s.Output.Holds(string(*name), src.uri) {
				s.errorf(&src.URI, "%s matches %s, which is both an input and the output", src.uri, s.Output.PathOf(string(*name))).
					Hintf("write to a path that it does not match")
				return true
			}
		}
	}
	return false
}

// layerCopy reads what an earlier pipeline wrote.
type layerCopy struct {
	layer *Layer
	key   string // as in [format.Format]
}

func (c layerCopy) Info() format.Info {
	schema := table.Schema{Fields: slices.Clone(c.layer.Schema.Fields)}
	for i := range schema.Fields {
		field := &schema.Fields[i]
		if field.Hidden = false; field.Type.Kind == table.Geometry && i != c.layer.Schema.Geometry() {
			field.Type = table.Blob.Type()
		}
	}
	keyed := c.key != "" && schema.Index(c.key) < 0
	return format.Info{Schema: schema, CRS: c.layer.CRS, Rows: c.layer.From.Rows, NumberRows: keyed, NumberName: c.key}
}

func (c layerCopy) Scan(w *work.Worker, s format.Selection) (format.Scanner, error) {
	if c.layer.Copy == nil {
		return nil, errors.New("its rows are not there until an earlier pipeline has run")
	}
	return c.layer.Copy.Scan(w, s.Limits)
}

func (layerCopy) Close() error { return nil }
