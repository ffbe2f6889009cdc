package editor

import (
	"context"
	"slices"

	"github.com/gander-geo/gander/engine"
	"github.com/gander-geo/gander/io/format"
)

type inspectRequest struct {
	URI     string            `json:"uri"`
	Format  string            `json:"format"`
	Layer   string            `json:"layer"`
	Headers map[string]string `json:"headers"`
}

type inspectAnswer struct {
	*engine.Dataset
	// Grants allow previews the hosts that the user has just connected to.
	Grants []string `json:"grants,omitempty"`
}

// inspect lists a source's layers, or describes its one. The page asks only on a click.
func (s *Server) inspect(ctx context.Context, r inspectRequest) (inspectAnswer, error) {
	what := engine.InspectOptions{Quick: true, NamesOnly: true}
	what.URI, what.Format, what.Layer, what.Headers = r.URI, r.Format, r.Layer, r.Headers
	g := s.newGuard(true, nil)
	dataset, err := s.engine.Inspect(ctx, s.options(draft{}, g), what)
	if err != nil {
		return inspectAnswer{}, err
	}
	// A plain file's one layer is named after the file, which a pipeline need not repeat.
	hasLayers := slices.ContainsFunc(s.engine.Registry().Formats, func(f format.Format) bool {
		return f.Name == dataset.Format && (f.Layered || f.Service)
	})
	if !hasLayers && r.Layer == "" && len(dataset.Layers) == 1 {
		dataset.Layers[0].Name = ""
	}
	return inspectAnswer{dataset, g.reached}, nil
}
