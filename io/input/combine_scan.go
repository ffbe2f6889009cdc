package input

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/shapes"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
)

func (c *combined) Scan(w *work.Worker, s format.Selection) (format.Scanner, error) {
	parts := slices.DeleteFunc(slices.Clone(c.parts), func(p *part) bool {
		return s.Pieces != nil && max(p.pieces.From, s.Pieces.From) >= min(p.pieces.To, s.Pieces.To)
	})
	return &combinedScan{source: c, selection: s, ctx: w.Context(), threads: w.Threads(), left: parts}, nil
}

// combinedScan keeps open the present part, and earlier ones whose chunks still run.
type combinedScan struct {
	source    *combined
	selection format.Selection
	ctx       context.Context
	threads   int

	left    []*part
	present *partScan
	ended   []*partScan
}

type partScan struct {
	*part
	data    format.Source
	scanner format.Scanner
	running atomic.Int32 // chunks handed out and not done
}

func (s *combinedScan) Next() (format.Chunk, error) {
	for s.present != nil || len(s.left) > 0 {
		if s.present == nil {
			if err := s.advance(); err != nil {
				return nil, err
			}
		}
		p := s.present
		chunk, err := p.scanner.Next()
		if err != nil {
			return nil, p.explain(err)
		}
		if chunk != nil {
			p.running.Add(1)
			return func(w *work.Worker) (*table.Batch, error) {
				defer p.running.Add(-1)
				b, err := p.decode(w, chunk)
				return b, p.explain(err)
			}, nil
		}
		s.present, s.ended = nil, append(s.ended, p)
	}
	return nil, nil
}

func (s *combinedScan) advance() (err error) {
	s.ended = slices.DeleteFunc(s.ended, func(p *partScan) bool {
		idle := p.running.Load() == 0
		if idle {
			err = errors.Join(err, p.close())
		}
		return idle
	})
	if err != nil {
		return err
	}
	next := s.left[0]
	s.left = s.left[1:]
	// Next is given no worker, and the others wait for it, so it brings its own.
	return next.explain(work.Run(s.ctx, s.threads, func(w *work.Worker) (err error) {
		s.present, err = s.source.scanPart(w, next, s.selection)
		return err
	}))
}

func (s *combinedScan) Close() (err error) {
	if s.present != nil {
		err = s.present.close()
	}
	for _, p := range s.ended {
		err = errors.Join(err, p.close())
	}
	return err
}

func (p *partScan) close() error { return errors.Join(p.scanner.Close(), p.data.Close()) }

func (p *partScan) decode(w *work.Worker, chunk format.Chunk) (*table.Batch, error) {
	b, err := chunk(w)
	if err != nil {
		return nil, err
	}
	if p.transformer != nil && b.Columns[p.geometry] != nil {
		moved, err := shapes.Normalize(b.Columns[p.geometry])
		if err == nil {
			moved, err = shapes.Reproject(moved, p.transformer)
		}
		if err != nil {
			return nil, err
		}
		b = b.Replace(p.geometry, moved)
	}
	return p.fit(b)
}
