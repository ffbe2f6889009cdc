package store

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/table"
)

func TestMergeBatchesIsAStableSortInEvenRanges(t *testing.T) {
	const bytes = 4096
	random := rand.New(rand.NewPCG(1, 2))
	keys := func(b *table.Batch) []table.SortKey { return []table.SortKey{{Column: b.Columns[0], Descending: true}} }
	for name, key := range map[string]func(row int) int64{
		"random": func(int) int64 { return random.Int64() },
		"few":    func(int) int64 { return random.Int64N(3) },
		"equal":  func(int) int64 { return 7 },
		"rising": func(row int) int64 { return int64(row) },
	} {
		var values []int64
		var batches []*table.Batch
		byKey := func(a, b int64) int { return cmp.Compare(values[b], values[a]) }
		for range 100 {
			var rows, sorted []int64
			for range 1 + random.IntN(400) {
				rows, values = append(rows, int64(len(values))), append(values, key(len(values)))
			}
			slices.SortStableFunc(rows, byKey)
			for _, row := range rows {
				sorted = append(sorted, values[row])
			}
			batches = append(batches, table.NewBatch(len(rows), table.FromValues(table.Int64.Type(), sorted, nil), table.FromValues(table.Int64.Type(), rows, nil)))
		}
		var got []int64
		err := work.Run(t.Context(), 2, func(w *work.Worker) error {
			scanner, err := MergeBatches(w, batches, keys, bytes)
			for err == nil {
				chunk, _ := scanner.Next()
				if chunk == nil {
					break
				}
				var b *table.Batch
				if b, err = chunk(w); err == nil && b.Len > 0 {
					if got = append(got, table.Values[int64](b.Columns[1])...); b.Size() > 3*bytes {
						t.Errorf("%s: a range has %d bytes", name, b.Size())
					}
				}
			}
			return err
		})
		want := make([]int64, len(values))
		for row := range want {
			want[row] = int64(row)
		}
		if slices.SortStableFunc(want, byKey); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: the rows are out of order, or %v", name, err)
		}
	}
}
