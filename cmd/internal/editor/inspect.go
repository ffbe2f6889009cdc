package editor

import (
	"context"

	"github.com/gander-geo/gander/engine"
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
	return s.engine.Inspect(ctx, s.options(draft{}, s.newGuard(true, nil)), what)
}
