package step

import (
	"slices"

	"github.com/gander-geo/gander/internal/table"
)

// NoMatch is the match of a row that is paired with nothing.
const NoMatch = table.NoRow

// Pairs are the rows that a step makes of one batch, in row order. Each is a
// row of the batch, with a row of the source or [NoMatch].
type Pairs struct {
	Rows, Matches []int32
	// Shapes, unless empty, has a new geometry for each pair.
	Shapes *table.Column
	// Distances, unless empty, has a last column for each pair; NULL without a match.
	Distances []float64

	// before and after are the rows at each end of the batch that are other lots' concern.
	before, after int
	filling
}

// Add adds a pair.
func (p *Pairs) Add(row int, match int32) {
	p.Rows, p.Matches = append(p.Rows, int32(row)), append(p.Matches, match)
}

// Expect makes room for some pairs for every row, and for their distances. It comes before the first pair.
func (p *Pairs) Expect(perRow int, distances bool) {
	const most = 16
	count := p.rows * min(perRow, most)
	if p.Rows, p.Matches = slices.Grow(p.Rows, count), slices.Grow(p.Matches, count); distances {
		p.Distances = slices.Grow(p.Distances, count)
	}
}

// AddShape adds a pair whose geometry has just been appended to Shapes.Data.
func (p *Pairs) AddShape(row int, match int32) {
	p.Shapes.EndGeometry()
	p.Add(row, match)
}

// Emit passes the pairs on, and rejects the rows of b that are in none. A pair
// has the columns of its row in b, with any new shape as column geometry, and
// then those of its match in fields, which may be nil. However often large
// values are repeated, batches keep to the task's limits.
func (p *Pairs) Emit(t *Task, b *Batch, geometry int, fields *Batch) error {
	unpaired := p.unpaired(b.Len)
	t.CountAdded(len(p.Rows) + len(unpaired) - (b.Len - p.before - p.after))
	if len(unpaired) > 0 {
		if err := t.Reject(b, unpaired); err != nil {
			return err
		}
	}
	reshaped := p.Shapes != nil && p.Shapes.Len > 0
	if reshaped {
		b = b.Replace(geometry, nil)
	}
	if fields == nil {
		fields = &Batch{}
	}
	for from := 0; from < len(p.Rows); {
		to := p.batchEnd(from, t.Limits(), b, fields)
		out := b.Take(p.Rows[from:to])
		for _, field := range fields.Columns {
			out = out.Append(field.Take(p.Matches[from:to]))
		}
		if reshaped {
			out = out.Replace(geometry, p.Shapes.Slice(from, to))
		}
		if len(p.Distances) > 0 {
			out = out.Append(p.distanceColumn(from, to))
		}
		if err := t.Emit(out); err != nil {
			return err
		}
		from = to
	}
	return nil
}

func (p *Pairs) unpaired(rows int) (unpaired []int32) {
	next := int32(p.before)
	for _, row := range p.Rows {
		for ; next < row; next++ {
			unpaired = append(unpaired, next)
		}
		next = row + 1
	}
	for ; int(next) < rows-p.after; next++ {
		unpaired = append(unpaired, next)
	}
	return unpaired
}

// batchEnd is where the batch of pairs that starts at from should end.
func (p *Pairs) batchEnd(from int, limits table.Limits, b, fields *Batch) int {
	const slack = 4 // lets a batch that merely gains some columns stay whole
	end := min(from+limits.Rows, len(p.Rows))
	room := slack*limits.Bytes + b.Size()
	for end > from+1 && b.SizeOfRows(p.Rows[from:end])+fields.SizeOfRows(p.Matches[from:end])+p.shapeBytes(from, end) > room {
		end = (from + end) / 2
	}
	return end
}

func (p *Pairs) shapeBytes(from, to int) int {
	if p.Shapes == nil || p.Shapes.Len == 0 {
		return 0
	}
	return p.Shapes.Offsets[to] - p.Shapes.Offsets[from]
}

func (p *Pairs) distanceColumn(from, to int) *table.Column {
	c := table.FromValues(table.Float64.Type(), slices.Clip(p.Distances[from:to]), nil)
	for i, match := range p.Matches[from:to] {
		if match == NoMatch {
			c.Nulls.Add(i)
		}
	}
	return c
}
