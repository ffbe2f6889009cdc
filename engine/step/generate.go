package step

import (
	"github.com/gander-geo/gander/engine/internal/stream"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
)

// Generate streams rows that are made only as they are needed. Build is called
// on many workers at once, for consecutive spans that cover 0 to n-1, and gives
// at most one small row for each number.
func Generate(n int, build func(from, to int) *Batch) Stream {
	return stream.Scan(func(_ *Worker, limits table.Limits) (format.Scanner, error) {
		return &generator{end: n, size: limits.Rows, build: build}, nil
	})
}

type generator struct {
	next, end, size int
	build           func(from, to int) *Batch
}

func (g *generator) Next() (format.Chunk, error) {
	from, to := g.next, min(g.next+g.size, g.end)
	if from == to {
		return nil, nil
	}
	g.next = to
	return func(*Worker) (*Batch, error) { return g.build(from, to), nil }, nil
}

func (g *generator) Close() error { return nil }
