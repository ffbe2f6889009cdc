package store

import (
	"slices"
	"sort"

	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
)

// Merge scans stores that are each in the order of some keys as one, in that
// order. Ties go to the earlier store. It holds a page of each at a time.
func Merge(stores []*Store, keys func(*table.Batch) []table.SortKey) format.Scanner {
	m := &merger{keys: keys}
	for _, s := range stores {
		m.heads = append(m.heads, &head{store: s, rows: &table.Batch{}})
	}
	return m
}

// MergeByRank is Merge for stores that are in the order of their rows' ranks.
func MergeByRank(stores []*Store) format.Scanner {
	return Merge(stores, func(b *table.Batch) []table.SortKey {
		return []table.SortKey{{Column: table.FromValues(table.Int64.Type(), b.Origin.Ranks, nil)}}
	})
}

type merger struct {
	heads   []*head
	mergers work.Local[table.Merger]
	keys    func(*table.Batch) []table.SortKey
}

// head is the page of a store that is being merged.
type head struct {
	store *Store
	next  int // page
	rows  *table.Batch
	keys  []table.SortKey
	taken int
}

func (m *merger) Next() (format.Chunk, error) {
	if err := m.refill(); err != nil || len(m.heads) == 0 {
		return nil, err
	}
	// No row that is still on disk comes before the least of the pages' last rows.
	bound := 0
	for i, h := range m.heads {
		if other := m.heads[bound]; table.CompareKeys(h.keys, other.keys)(h.rows.Len-1, other.rows.Len-1) < 0 {
			bound = i
		}
	}
	var parts []table.Stretch
	for i, h := range m.heads {
		compare, last := table.CompareKeys(h.keys, m.heads[bound].keys), m.heads[bound].rows.Len-1
		end := h.taken + sort.Search(h.rows.Len-h.taken, func(n int) bool {
			order := compare(h.taken+n, last)
			return order > 0 || order == 0 && i > bound
		})
		if end > h.taken {
			parts, h.taken = append(parts, table.Stretch{Batch: h.rows, From: h.taken, To: end}), end
		}
	}
	return func(w *work.Worker) (*table.Batch, error) { return m.mergers.Get(w).Merge(w, parts, m.keys) }, nil
}

func (m *merger) refill() (err error) {
	for _, h := range m.heads {
		for ; h.taken == h.rows.Len && h.next < h.store.Pages(); h.next++ {
			if h.rows, err = h.store.Page(h.next); err != nil {
				return err
			}
			h.keys, h.taken = m.keys(h.rows), 0
		}
	}
	m.heads = slices.DeleteFunc(m.heads, func(h *head) bool {
		done := h.taken == h.rows.Len
		if done {
			h.store.Close()
		}
		return done
	})
	return nil
}

func (*merger) Close() error { return nil }
