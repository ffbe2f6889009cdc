package table

import (
	"slices"
	"sort"
)

// Batch is a run of rows, with a column for each field of its schema. A column
// that nothing in the plan uses may be nil. Its methods never change it.
type Batch struct {
	Len     int
	Columns []*Column
	Origin  Origin
}

// Origin says where a batch's rows were read, for messages.
type Origin struct {
	Source string // empty if the rows come from no one source
	First  int    // the source row that Rows count from, from 0
	// Rows has an entry for each row of the batch; nil stands for 0, 1, 2, ….
	Rows []int32
	// Ranks, while a step works in parts, has each row's place among all its rows.
	Ranks []int64
}

// Number is the place of a row in its source, from 1.
func (o Origin) Number(row int) int {
	if o.Rows != nil {
		row = int(o.Rows[row])
	}
	return o.First + row + 1
}

// NewBatch makes a batch of columns that each have the given number of rows.
func NewBatch(rows int, columns ...*Column) *Batch { return &Batch{Len: rows, Columns: columns} }

// NullBatch is a batch of nothing but NULL; with 0 rows, an empty one.
func NullBatch(s Schema, rows int) *Batch {
	b := &Batch{Len: rows}
	for _, f := range s.Fields {
		b.Columns = append(b.Columns, NullColumn(f.Type, rows))
	}
	return b
}

// WithColumns is the same rows with other columns.
func (b *Batch) WithColumns(columns ...*Column) *Batch {
	return &Batch{Len: b.Len, Columns: columns, Origin: b.Origin}
}

// Append adds columns at the end.
func (b *Batch) Append(columns ...*Column) *Batch {
	return b.WithColumns(slices.Concat(b.Columns, columns)...)
}

// Replace puts column in the place of column i.
func (b *Batch) Replace(i int, column *Column) *Batch {
	out := b.Append()
	out.Columns[i] = column
	return out
}

// Select keeps the given columns, in the given order.
func (b *Batch) Select(columns []int) *Batch { return b.WithColumns(pick(b.Columns, columns)...) }

// Take copies the given rows, as [Column.Take] does.
func (b *Batch) Take(rows []int32) *Batch {
	if isSequence(rows, b.Len) {
		return b
	}
	out := b.mapColumns(len(rows), func(c *Column) *Column { return c.Take(rows) })
	out.Origin.Rows = slices.Clone(rows)
	if b.Origin.Rows != nil {
		for i, row := range rows {
			out.Origin.Rows[i] = b.Origin.Rows[max(row, 0)]
		}
	}
	if b.Origin.Ranks != nil {
		out.Origin.Ranks = Values[int64](FromValues(Int64.Type(), b.Origin.Ranks, nil).Take(rows))
	}
	return out
}

// Slice views the rows from up to, but without, to.
func (b *Batch) Slice(from, to int) *Batch {
	out := b.mapColumns(to-from, func(c *Column) *Column { return c.Slice(from, to) })
	out.Origin = b.Origin.slice(from, to)
	return out
}

func (o Origin) slice(from, to int) Origin {
	if o.Rows == nil {
		o.First += from
	} else {
		o.Rows = o.Rows[from:to]
	}
	if o.Ranks != nil {
		o.Ranks = o.Ranks[from:to]
	}
	return o
}

// Ranked is the same rows, with ranks that count up from first.
func (b *Batch) Ranked(first int64) *Batch {
	out := b.WithColumns(b.Columns...)
	out.Origin.Ranks = make([]int64, b.Len)
	for row := range out.Origin.Ranks {
		out.Origin.Ranks[row] = first + int64(row)
	}
	return out
}

// Unranked is the same rows, without ranks.
func (b *Batch) Unranked() *Batch {
	out := b.WithColumns(b.Columns...)
	out.Origin.Ranks = nil
	return out
}

func (b *Batch) mapColumns(rows int, change func(*Column) *Column) *Batch {
	out := &Batch{Len: rows, Columns: make([]*Column, len(b.Columns)), Origin: b.Origin}
	for i, c := range b.Columns {
		// A sort's keys follow the columns, and are often the same as one of them.
		const lastFew = 8
		if i >= len(b.Columns)-lastFew {
			if twin := slices.Index(b.Columns, c); twin < i {
				out.Columns[i] = out.Columns[twin]
				continue
			}
		}
		if c != nil {
			out.Columns[i] = change(c)
		}
	}
	return out
}

// Size is the memory that the batch's values take, in bytes.
func (b *Batch) Size() int { return b.SizeOf(0, b.Len) }

// SizeOf is the Size of the rows from up to, but without, to.
func (b *Batch) SizeOf(from, to int) int {
	size := 0
	for _, c := range b.Columns {
		if c != nil {
			size += c.sizeOf(from, to)
		}
	}
	return size
}

// SizeOfRows is the Size that [Batch.Take] would give.
func (b *Batch) SizeOfRows(rows []int32) int {
	if isSequence(rows, b.Len) {
		return b.Size()
	}
	size := 0
	for _, c := range b.Columns {
		if c != nil {
			size += c.sizeOfRows(rows)
		}
	}
	return size
}

// Limits bound a batch. One row is always allowed, however large.
type Limits struct{ Rows, Bytes int }

// DefaultLimits keep a batch within a core's cache.
func DefaultLimits() Limits { return Limits{Rows: 16 << 10, Bytes: 1 << 20} }

// End finds where the longest slice of b that starts at from and is within the limits ends.
func (l Limits) End(b *Batch, from int) int {
	most := min(l.Rows, b.Len-from)
	return from + max(1, sort.Search(most, func(n int) bool { return b.SizeOf(from, from+n+1) > l.Bytes }))
}
