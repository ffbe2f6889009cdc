package table

import (
	"slices"

	"github.com/gander-geo/gander/geom/work"
)

// A Stretch is the rows of a batch from From up to, but without, To.
type Stretch struct {
	Batch    *Batch
	From, To int
}

// Merger sorts stretches of rows together. It joins them in memory that it
// reuses, and so finds in the cache. It serves one worker, and its zero value is ready.
type Merger struct {
	joined []*Column
	heads  []Batch // each has a stretch's length and origin, but its batch's whole columns
	list   []*Batch
}

// Merge gives the rows of one or more stretches of one schema, in the order of the keys that it finds for them.
func (m *Merger) Merge(w *work.Worker, parts []Stretch, keys func(*Batch) []SortKey) (*Batch, error) {
	m.heads, m.list = slices.Grow(m.heads[:0], len(parts)), m.list[:0]
	for i, part := range parts {
		m.heads = append(m.heads, Batch{part.To - part.From, part.Batch.Columns, part.Batch.Origin.slice(part.From, part.To)})
		m.list = append(m.list, &m.heads[i])
	}
	defer clear(m.heads)
	all := joinRows(m.list)
	twins, distinct := twinsOf(m.list)
	if m.joined == nil {
		m.joined = make([]*Column, len(twins))
	}
	for _, i := range distinct {
		if slices.ContainsFunc(m.list, func(b *Batch) bool { return b.Columns[i] == nil }) {
			continue
		}
		if m.joined[i] == nil {
			m.joined[i] = NewColumn(m.list[0].Columns[i].Type, all.Len)
		}
		all.Columns[i] = m.joined[i].emptied()
		for _, part := range parts {
			all.Columns[i].AppendRows(part.Batch.Columns[i], part.From, part.To)
		}
	}
	all = all.Select(twins)
	sorted, err := all.Sorted(w, keys(all))
	if sorted == all {
		m.joined = nil // the result has them
	}
	return sorted, err
}

// emptied is c without its rows, but with their memory.
func (c *Column) emptied() *Column {
	c.Len, c.Nulls, c.Data = 0, nil, c.Data[:0]
	if c.Offsets != nil {
		c.Offsets = c.Offsets[:1]
	}
	for _, child := range c.Children {
		child.emptied()
	}
	return c
}
