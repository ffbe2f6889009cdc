package store

import (
	"math/rand/v2"
	"slices"
	"sort"

	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
)

// MergeBatches is [Merge] for batches in memory, which it takes over. It cuts them
// all at the same values of the keys, so that each chunk has a range of its own to
// sort. Where a batch or range is of about the given bytes, no step of that leaves
// the processor's cache, as a sort of all the rows together would at every row.
func MergeBatches(w *work.Worker, batches []*table.Batch, keys func(*table.Batch) []table.SortKey, bytes int) (format.Scanner, error) {
	// With more, each batch's share of a range would be too small to be worth the search.
	mostRanges := max(256, 8*w.Threads())
	m, size := &ranges{keys: keys}, 0
	for _, b := range batches {
		size += b.Size()
	}
	if len(batches) == 0 {
		return m, nil
	}
	if err := m.joinSmall(w, batches, bytes/2); err != nil {
		return nil, err
	}
	m.count = min(size/bytes+1, mostRanges)
	return m, m.cut(w)
}

type ranges struct {
	keys        func(*table.Batch) []table.SortKey
	runs        []*table.Batch
	starts      [][]int32 // for each run, where each range starts in it, and then its end
	next, count int
	mergers     work.Local[table.Merger]
}

// joinSmall makes a run of each batch that has at least some bytes, and joins those between up to that size.
func (m *ranges) joinSmall(w *work.Worker, batches []*table.Batch, least int) error {
	var groups [][]*table.Batch
	for from, to, size := 0, 1, 0; to <= len(batches); to++ {
		if size += batches[to-1].Size(); size >= least || to == len(batches) || batches[to].Size() >= least {
			groups, from, size = append(groups, batches[from:to]), to, 0
		}
	}
	m.runs = make([]*table.Batch, len(groups))
	return w.ForEach(len(groups), func(w *work.Worker, i int) (err error) {
		if m.runs[i] = groups[i][0]; len(groups[i]) > 1 {
			parts := make([]table.Stretch, len(groups[i]))
			for j, b := range groups[i] {
				parts[j] = table.Stretch{Batch: b, To: b.Len}
			}
			m.runs[i], err = m.mergers.Get(w).Merge(w, parts, m.keys)
		}
		clear(groups[i])
		return err
	})
}

// position is a row of a run.
type position struct{ run, row int }

// sample picks rows, in order, at even steps of bytes. Chance moves each within its
// step, or runs of one length would all give the same few quantiles.
func (m *ranges) sample(count int) (keys *table.Batch, positions []position) {
	size := 0
	for _, run := range m.runs {
		size += run.Size() + 1
	}
	chance := rand.New(rand.NewPCG(1, 1)) //nolint:gosec // it only balances the ranges
	parts := make([]*table.Batch, len(m.runs))
	for i, run := range m.runs {
		rows := make([]int32, min(count*(run.Size()+1)/size+1, run.Len))
		for j := range rows {
			from, to := j*run.Len/len(rows), (j+1)*run.Len/len(rows)
			rows[j] = int32(from + chance.IntN(to-from))
			positions = append(positions, position{i, int(rows[j])})
		}
		parts[i] = table.NewBatch(len(rows))
		for _, key := range m.keys(run) {
			parts[i].Columns = append(parts[i].Columns, key.Column.Take(rows))
		}
	}
	return table.Join(parts), positions
}

// cut finds where the ranges start. Each does at a sampled row, and rows that tie
// with that are on the side that their position says, so that ties are shared out too.
func (m *ranges) cut(w *work.Worker) error {
	const samplesPerRange = 16
	sample, positions := m.sample(samplesPerRange * m.count)
	sampled := slices.Clone(m.keys(m.runs[0]))
	for i := range sampled {
		sampled[i].Column = sample.Columns[i]
	}
	order, err := table.Sort(w, sample.Len, sampled)
	if err != nil {
		return err
	}
	m.starts = make([][]int32, len(m.runs))
	return w.ForEach(len(m.runs), func(_ *work.Worker, i int) error {
		run, starts := m.runs[i], make([]int32, m.count+1)
		compare := table.CompareKeys(m.keys(run), sampled)
		for r := 1; r < m.count; r++ {
			bound := int(order[r*len(order)/m.count])
			at, from := positions[bound], int(starts[r-1])
			isAfter := func(n int) bool {
				order := compare(from+n, bound)
				return order > 0 || order == 0 && (i > at.run || i == at.run && from+n >= at.row)
			}
			within := run.Len - from
			if near := 2*run.Len/m.count + 1; near < within && isAfter(near) {
				within = near
			}
			starts[r] = int32(from + sort.Search(within, isAfter))
		}
		starts[m.count], m.starts[i] = int32(run.Len), starts
		return nil
	})
}

func (m *ranges) Next() (format.Chunk, error) {
	if m.next == m.count {
		return nil, nil
	}
	r := m.next
	m.next++
	return func(w *work.Worker) (*table.Batch, error) {
		parts := make([]table.Stretch, 0, len(m.runs))
		for i, run := range m.runs {
			if from, to := int(m.starts[i][r]), int(m.starts[i][r+1]); from < to {
				parts = append(parts, table.Stretch{Batch: run, From: from, To: to})
			}
		}
		if len(parts) == 0 {
			return &table.Batch{}, nil
		}
		return m.mergers.Get(w).Merge(w, parts, m.keys)
	}, nil
}

func (m *ranges) Close() error {
	m.runs = nil
	return nil
}
