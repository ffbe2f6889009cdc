// Package store keeps rows that are read more than once, or later.
package store

import (
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
)

// Store is batches in order. It is filled first, and then scanned any number of times.
type Store struct{ batches []*table.Batch }

// Add appends a batch.
func (s *Store) Add(b *table.Batch) error {
	s.batches = append(s.batches, b)
	return nil
}

// Scan reads the rows again.
func (s *Store) Scan(_ *work.Worker, limits table.Limits) (format.Scanner, error) {
	return format.ScanBatches(s.batches, limits), nil
}
