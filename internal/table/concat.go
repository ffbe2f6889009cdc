package table

import "slices"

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
	whole := &Batch{Columns: make([]*Column, len(batches[0].Columns)), Origin: joinOrigins(batches)}
	for _, b := range batches {
		whole.Len += b.Len
		whole.Origin.Ranks = append(whole.Origin.Ranks, b.Origin.Ranks...)
	}
	parts := make([]*Column, len(batches))
	for i := range whole.Columns {
		for j, b := range batches {
			parts[j] = b.Columns[i]
		}
		if !slices.Contains(parts, nil) {
			whole.Columns[i] = ConcatColumns(parts)
		}
	}
	return whole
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
		for row := range b.Len {
			whole.Rows = append(whole.Rows, int32(b.Origin.Number(row)-1))
		}
	}
	return whole
}
