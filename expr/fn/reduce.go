package fn

import (
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/table"
)

// Reducer is one use of an aggregate function. It takes the call's arguments as
// Reduce left them. FILTER, DISTINCT and ORDER BY are applied before it.
type Reducer struct {
	Type  table.Type
	Start func() State
	// Folds is set if the state grows only with the groups, and not with their rows.
	Folds bool
}

// State folds rows into groups, which are numbered from 0.
type State interface {
	// Add adds each row of args, NULL or not, to its group. All of the groups
	// are below count, which never falls.
	Add(args []*table.Column, groups []int32, count int) error
	// Result is a new column with a value for each of count groups, some of
	// which may have had no rows. More rows may be added afterwards.
	Result(w *work.Worker, count int) (*table.Column, error)
}

// SizeOf is the bytes that a state holds beyond a value for each group. A state
// that has any reports them with a method Size.
func SizeOf(s State) int {
	if sized, ok := s.(interface{ Size() int }); ok {
		return sized.Size()
	}
	return 0
}

// Buffered is an aggregate that keeps its rows. Finish appends to out the value
// of one group, whose rows of args, NULL or not, are in order; it may run on many
// workers at once. A group with no rows is NULL.
func Buffered(t table.Type, finish func(w *work.Worker, args []*table.Column, rows []int32, out *table.Column) error) Reducer {
	return Reducer{Type: t, Start: func() State { return &buffered{result: t, finish: finish} }}
}

type buffered struct {
	Buffer
	result table.Type
	finish func(*work.Worker, []*table.Column, []int32, *table.Column) error
}

func (b *buffered) Result(w *work.Worker, count int) (*table.Column, error) {
	members := table.MembersOf(b.Groups, count)
	start := func(groups int) *table.Column { return table.NewColumn(b.result, groups) }
	parts, err := work.Gather(w, count, start, func(w *work.Worker, out *table.Column, from, to int) error {
		for group := from; group < to; group++ {
			if rows := members.Of(group); len(rows) == 0 {
				out.AppendNull()
			} else if err := b.finish(w, b.Args, rows, out); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return table.ConcatColumns(parts), nil
}

// Buffer is the half of a [State] that keeps every row.
type Buffer struct {
	Args   []*table.Column // nil until the first Add
	Groups []int32
}

// Add keeps a copy of the rows.
func (b *Buffer) Add(args []*table.Column, groups []int32, _ int) error {
	for i, arg := range args {
		if i == len(b.Args) {
			b.Args = append(b.Args, table.NewColumn(arg.Type, arg.Len))
		}
		b.Args[i].AppendRows(arg, 0, arg.Len)
	}
	b.Groups = append(b.Groups, groups...)
	return nil
}

// Size is the memory that the rows take.
func (b *Buffer) Size() int {
	return table.NewBatch(len(b.Groups), b.Args...).Size() + 4*len(b.Groups)
}

// Window is one use of a window function.
type Window struct {
	Type table.Type
	// Eval gives a value for each row, in the rows' own order.
	Eval func(w *work.Worker, args []*table.Column, order *Order) (*table.Column, error)
}

// Order is the rows as a window sees them.
type Order struct {
	Rows []int32 // by partition, and then by the window's ORDER BY
	// Starts is where each partition starts in Rows, and then the end of Rows.
	Starts []int
	// Tied holds the places in Rows that tie with the one before in their partition.
	Tied table.Mask
}
