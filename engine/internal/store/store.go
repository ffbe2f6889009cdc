// Package store keeps rows that are read more than once, or later: in memory
// while its share of that lasts, and beyond it on disk.
package store

import (
	"errors"
	"sync"

	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/memory"
	"github.com/gander-geo/gander/internal/scratch"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
)

// Depot makes the stores of one run.
type Depot struct {
	budget *memory.Budget
	dir    func() (string, error)

	mu     sync.Mutex
	stores []*Store
}

// NewDepot is a depot whose stores may together keep so many bytes in memory.
func NewDepot(bytes int, dir func() (string, error)) *Depot {
	return &Depot{budget: memory.NewBudget(bytes), dir: dir}
}

// New makes an empty store.
func (d *Depot) New() *Store {
	d.mu.Lock()
	defer d.mu.Unlock()
	s := &Store{budget: d.budget, file: &scratch.File{Dir: d.dir}}
	d.stores = append(d.stores, s)
	return s
}

// Close closes every store.
func (d *Depot) Close() {
	for _, s := range d.stores {
		s.Close()
	}
}

// Store is batches in order. One goroutine at a time fills it, and then any may scan it.
type Store struct {
	Rows, Bytes int

	budget   *memory.Budget
	reserved int
	file     *scratch.File
	pages    []page
	small    []*table.Batch // gathered for the next page on disk
	gathered int
	buffer   []byte
	whole    *table.Batch // in place of the pages
}

// page is a batch in memory, or else its block.
type page struct {
	batch *table.Batch
	block scratch.Block
	types []*table.Type // of each column; nil for one that the batch lacks
}

// Add appends a batch.
func (s *Store) Add(b *table.Batch) error {
	const leastPage = 128 << 10
	size := b.Size()
	s.Rows, s.Bytes = s.Rows+b.Len, s.Bytes+size
	if s.small == nil && s.budget.Reserve(size+1) {
		s.pages, s.reserved = append(s.pages, page{batch: b}), s.reserved+size+1
		return nil
	}
	if len(s.small) > 0 && (s.gathered >= leastPage || s.small[0].Origin.Source != b.Origin.Source) {
		if err := s.flush(); err != nil {
			return err
		}
	}
	s.small, s.gathered = append(s.small, b), s.gathered+size
	return nil
}

func (s *Store) flush() error {
	if len(s.small) == 0 {
		return nil
	}
	b := table.Join(s.small)
	s.buffer = appendBatch(s.buffer[:0], b)
	block, err := s.file.Put(s.buffer)
	clear(s.small)
	s.pages, s.small, s.gathered = append(s.pages, page{block: block, types: typesOf(b)}), s.small[:0], 0
	return err
}

// Seal ends the filling.
func (s *Store) Seal() error {
	err := s.flush()
	s.buffer = nil
	return err
}

// Pages is how many batches the store holds.
func (s *Store) Pages() int { return len(s.pages) }

// Page reads one of them.
func (s *Store) Page(i int) (*table.Batch, error) {
	p := s.pages[i]
	if p.batch != nil {
		return p.batch, nil
	}
	data, err := s.file.Get(p.block, nil)
	if err != nil {
		return nil, err
	}
	return readBatch(data, p.types), nil
}

// Scan reads the rows again.
func (s *Store) Scan(_ *work.Worker, limits table.Limits) (format.Scanner, error) {
	switch {
	case s.whole != nil:
		return format.ScanBatches([]*table.Batch{s.whole}, limits), nil
	case s.Rows > 0 && s.pages == nil:
		return nil, errors.New("internal error: rows were read after their store was closed")
	}
	return &scanner{store: s}, nil
}

type scanner struct {
	store *Store
	next  int
}

func (s *scanner) Next() (format.Chunk, error) {
	at := s.next
	if s.next++; at >= s.store.Pages() {
		return nil, nil
	}
	return func(*work.Worker) (*table.Batch, error) { return s.store.Page(at) }, nil
}

func (*scanner) Close() error { return nil }

// Replace swaps the pages for one batch of the same rows, whose memory the caller accounts for.
func (s *Store) Replace(whole *table.Batch) {
	s.Close()
	s.whole = whole
}

// Close frees the store's memory and disk space. It may be called again.
func (s *Store) Close() {
	s.budget.Release(s.reserved)
	_ = s.file.Close() // nothing in it is needed any more
	s.reserved, s.pages, s.small, s.buffer, s.whole = 0, nil, nil, nil, nil
}
