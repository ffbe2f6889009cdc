package cluster

import (
	"slices"

	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/internal/table"
)

// The samples of all tasks together have about so many rows and bytes.
const (
	sampleRows  = 32 << 10
	sampleBytes = 8 << 20
)

// sample tells later tasks what pick makes of rows at even steps. Each one's
// rank is the number of rows that it stands for.
func (p *placed) sample(rows flow, pick func(*step.Worker, *table.Batch) (*table.Batch, error)) channel {
	const leastRows = 64
	s := &sampler{stride: 1, mostRows: max(sampleRows/rows.Tasks, leastRows), mostBytes: sampleBytes / rows.Tasks}
	rows.say("take a sample")
	return p.note(rows, func(t *step.Task, b *step.Batch) error {
		picked, err := pick(t.Worker, b)
		if err != nil {
			return err
		}
		return t.Later(func() error {
			s.add(picked)
			return nil
		})
	}, s.result)
}

// sampler keeps every stride-th row, and doubles the stride when it has too many.
type sampler struct {
	mostRows, mostBytes int
	stride, seen        int
	taken               []*table.Batch
	rows, bytes         int
}

func (s *sampler) add(b *table.Batch) {
	if first := (s.stride - s.seen%s.stride) % s.stride; first < b.Len {
		some := every(b, first, s.stride)
		s.taken, s.rows, s.bytes = append(s.taken, some), s.rows+some.Len, s.bytes+some.Size()
	}
	for s.seen += b.Len; s.rows > s.mostRows || s.bytes > s.mostBytes && s.rows > 1; s.stride *= 2 {
		half := every(table.Join(s.taken), 0, 2)
		s.taken, s.rows, s.bytes = []*table.Batch{half}, half.Len, half.Size()
	}
}

func (s *sampler) result() *table.Batch {
	if s.rows == 0 {
		return &table.Batch{}
	}
	sample := table.Join(s.taken).Ranked(0)
	sample.Origin.Ranks = slices.Repeat([]int64{int64(s.stride)}, sample.Len)
	return sample
}

func every(b *table.Batch, first, stride int) *table.Batch {
	var rows []int32
	for row := first; row < b.Len; row += stride {
		rows = append(rows, int32(row))
	}
	return b.Take(rows)
}
