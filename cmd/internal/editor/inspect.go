package editor

import (
	"context"
	"slices"

	"github.com/gander-geo/gander/engine"
	"github.com/gander-geo/gander/io/format"
)

type inspectRequest struct {
	URI    string `json:"uri"`
	Format string `json:"format"`
	Layer  string `json:"layer"`
}

// inspect lists a source's layers, or describes its one. The page asks only on a click.
func (s *Server) inspect(ctx context.Context, r inspectRequest) (*engine.Dataset, error) {
	what := engine.InspectOptions{Quick: true, NamesOnly: true}
	what.URI, what.Format, what.Layer = r.URI, r.Format, r.Layer
	dataset, err := s.engine.Inspect(ctx, s.options(draft{}, s.newGuard(true, nil)), what)
	if err != nil {
		return nil, err
	}
	// A plain file's one layer is named after the file, which a pipeline need not repeat.
	hasLayers := slices.ContainsFunc(s.engine.Registry().Formats, func(f format.Format) bool {
		return f.Name == dataset.Format && (f.Layered || f.Service)
	})
	if !hasLayers && r.Layer == "" && len(dataset.Layers) == 1 {
		dataset.Layers[0].Name = ""
	}
	return dataset, nil
}
