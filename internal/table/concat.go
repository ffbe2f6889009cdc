package table

import (
	"slices"

	"github.com/gander-geo/gander/geom/work"
)

// Concat joins batches of one schema, of which there may be none.
func Concat(s Schema, batches []*Batch) *Batch {
	if len(batches) == 0 {
		return NullBatch(s, 0)
	}
	return Join(batches)
}

// Join joins one or more batches of one schema. A column that any of them lacks is nil.
func Join(batches []*Batch) *Batch {
	if len(batches) == 1 {
		return batches[0]
	}
	whole := joinRows(batches)
	for i := range whole.Columns {
		whole.Columns[i] = joinColumn(batches, i)
	}
	return whole
}

// JoinLarge is [Join] on many workers. Columns that are one and the same in
// every batch are copied once.
func JoinLarge(w *work.Worker, batches []*Batch) (*Batch, error) {
	if len(batches) == 1 {
		return batches[0], nil
	}
	whole := joinRows(batches)
	twins, distinct := twinsOf(batches)
	sizes := make([]int, len(whole.Columns))
	for i, c := range batches[0].Columns {
		if c != nil {
			sizes[i] = c.Size()
		}
	}
	// The largest go first, so that the workers end together.
	slices.SortFunc(distinct, func(i, j int) int { return sizes[j] - sizes[i] })
	err := w.ForEach(len(distinct), func(_ *work.Worker, i int) error {
		whole.Columns[distinct[i]] = joinColumn(batches, distinct[i])
		return nil
	})
	return whole.Select(twins), err
}

// twinsOf gives, for each column, the first that is the same as it in every batch, and lists those.
func twinsOf(batches []*Batch) (twins, distinct []int) {
	for i, c := range batches[0].Columns {
		twin := slices.Index(batches[0].Columns, c)
		if twin == i || slices.ContainsFunc(batches, func(b *Batch) bool { return b.Columns[twin] != b.Columns[i] }) {
			twin, distinct = i, append(distinct, i)
		}
		twins = append(twins, twin)
	}
	return twins, distinct
}

// joinRows is the joined batch, with every column still nil.
func joinRows(batches []*Batch) *Batch {
	whole := &Batch{Columns: make([]*Column, len(batches[0].Columns)), Origin: joinOrigins(batches)}
	for _, b := range batches {
		whole.Len += b.Len
		whole.Origin.Ranks = append(whole.Origin.Ranks, b.Origin.Ranks...)
	}
	return whole
}

func joinColumn(batches []*Batch, column int) *Column {
	parts := make([]*Column, len(batches))
	for i, b := range batches {
		if parts[i] = b.Columns[column]; parts[i] == nil {
			return nil
		}
	}
	return ConcatColumns(parts)
}

func joinOrigins(batches []*Batch) Origin {
	whole := Origin{Source: batches[0].Origin.Source}
	count, unbroken := 0, true
	for _, b := range batches {
		if b.Origin.Source != whole.Source {
			return Origin{}
		}
		unbroken = unbroken && b.Origin.Rows == nil && b.Origin.First == count
		count += b.Len
	}
	if unbroken || whole.Source == "" {
		return whole
	}
	whole.Rows = make([]int32, 0, count)
	for _, b := range batches {
		rows := b.Origin.Rows
		if rows == nil {
			rows = Sequence(b.Len)
		}
		whole.Rows = append(whole.Rows, rows...)
		for added, row := whole.Rows[len(whole.Rows)-b.Len:], 0; row < len(added); row++ {
			added[row] += int32(b.Origin.First)
		}
	}
	return whole
}
