package expr

import (
	"github.com/gander-geo/gander/expr/fn"
	"github.com/gander-geo/gander/expr/internal/syntax"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/table"
)

// addRows adds only the given rows to a state, in the given order.
func addRows(state fn.State, args []*table.Column, groups, rows []int32, count int) error {
	picked := make([]int32, len(rows))
	for i, row := range rows {
		picked[i] = groups[row]
	}
	return state.Add(takeAll(args, rows), picked, count)
}

// filteredState passes on the rows whose last input is true.
type filteredState struct{ fn.State }

func (s filteredState) Add(inputs []*table.Column, groups []int32, count int) error {
	last := len(inputs) - 1
	return addRows(s.State, inputs[:last], groups, fn.TrueRows(inputs[last]), count)
}

func (s filteredState) Size() int { return fn.SizeOf(s.State) }

// distinctState passes on the first row of each group that has given arguments.
type distinctState struct {
	fn.State
	args int
	seen *table.Grouper
}

func (s *distinctState) Add(inputs []*table.Column, groups []int32, count int) error {
	key := append([]*table.Column{table.FromValues(table.Int32.Type(), groups, nil)}, inputs[:s.args]...)
	_, first := s.seen.Assign(s.seen.Keys(len(groups), key...))
	return addRows(s.State, inputs, groups, first, count)
}

func (s *distinctState) Size() int { return s.seen.Size() + fn.SizeOf(s.State) }

// orderedState keeps the rows, and sorts them when a result is wanted.
type orderedState struct {
	fn.Buffer
	aggregate *aggregate
}

func (s *orderedState) Result(w *work.Worker, count int) (*table.Column, error) {
	state, args := s.aggregate.Start(), len(s.aggregate.args)
	if len(s.Groups) > 0 {
		// Sorting by group as well keeps the runs short, and memory in order.
		byGroup := table.SortKey{Column: table.FromValues(table.Int32.Type(), s.Groups, nil)}
		rows, err := table.Sort(w, len(s.Groups), append([]table.SortKey{byGroup}, s.aggregate.order.over(s.Args[args:])...))
		if err != nil {
			return nil, err
		}
		if err := addRows(state, s.Args[:args], s.Groups, rows, count); err != nil {
			return nil, err
		}
	}
	return state.Result(w, count)
}

// ordering is a checked ORDER BY.
type ordering struct {
	keys    []*fn.Expr
	written []syntax.Ordering
}

func (c *checker) ordering(written []syntax.Ordering) (ordering, error) {
	o := ordering{written: written}
	for _, key := range written {
		e, err := c.check(key.Key)
		if err != nil {
			return o, err
		}
		o.keys = append(o.keys, e)
	}
	return o, nil
}

// over pairs the keys' values with their directions.
func (o ordering) over(values []*table.Column) []table.SortKey {
	keys := make([]table.SortKey, len(values))
	for i, key := range o.written {
		keys[i] = table.SortKey{Column: values[i], Descending: key.Descending, NullsFirst: key.NullsFirst}
	}
	return keys
}
