package format

import (
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/table"
)

// ScanBatches is the scanner of rows that are already in memory.
func ScanBatches(batches []*table.Batch, limits table.Limits) Scanner {
	return &batchScanner{left: batches, limits: limits}
}

type batchScanner struct {
	left   []*table.Batch
	row    int // in the first of left
	limits table.Limits
}

func (s *batchScanner) Next() (Chunk, error) {
	for len(s.left) > 0 && s.row == s.left[0].Len {
		s.left, s.row = s.left[1:], 0
	}
	if len(s.left) == 0 {
		return nil, nil
	}
	b, from, to := s.left[0], s.row, s.limits.End(s.left[0], s.row)
	s.row = to
	return func(*work.Worker) (*table.Batch, error) { return b.Slice(from, to), nil }, nil
}

func (s *batchScanner) Close() error { return nil }

// FromBatches is the source of rows that are already in memory.
func FromBatches(info Info, batches ...*table.Batch) Source {
	info.Rows = 0
	for _, b := range batches {
		info.Rows += b.Len
	}
	return memorySource{info, batches}
}

type memorySource struct {
	info    Info
	batches []*table.Batch
}

func (s memorySource) Info() Info { return s.info }

func (s memorySource) Scan(_ *work.Worker, selection Selection) (Scanner, error) {
	return ScanBatches(s.batches, selection.Limits), nil
}

func (memorySource) Close() error { return nil }
