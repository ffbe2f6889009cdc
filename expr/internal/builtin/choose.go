package builtin

import (
	"github.com/gander-geo/gander/expr/fn"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/table"
)

// best keeps the first argument of the row whose last argument is greatest if
// direction is 1, or least if it is -1.
func best(direction int) func(*fn.Call) (fn.Reducer, error) {
	return func(c *fn.Call) (fn.Reducer, error) {
		if t := c.Args[0].Type; len(c.Args) == 1 {
			switch t.Kind {
			case table.Bool:
				return bestNumber[uint8](t, direction), nil
			case table.Int32, table.Date:
				return bestNumber[int32](t, direction), nil
			case table.Int64, table.Timestamp, table.TimestampTZ:
				return bestNumber[int64](t, direction), nil
			case table.Float64:
				return bestNumber[float64](t, direction), nil
			}
		}
		return keeping(preference{skipNulls: true, direction: direction})(c)
	}
}

func truthOf(direction int) func(*fn.Call) (fn.Reducer, error) {
	return func(c *fn.Call) (fn.Reducer, error) {
		return bestNumber[uint8](fn.Boolean.Type(), direction), c.Want(fn.Boolean)
	}
}

type record[T plainNumber] struct {
	value T
	set   bool
}

func bestNumber[T plainNumber](t table.Type, direction int) fn.Reducer {
	return folded(t, func(records []record[T], args []*table.Column, groups []int32) error {
		nulls := args[0].Nulls
		for row, value := range table.Values[T](args[0]) {
			r := &records[groups[row]]
			low, high := r.value, value
			if direction < 0 {
				low, high = high, low
			}
			if (low < high || !r.set || isNaN(high)) && !nulls.Has(row) {
				*r = record[T]{value, true}
			}
		}
		return nil
	}, func(r *record[T]) (T, bool) { return r.value, r.set })
}

// preference says which row of a group to keep. With nothing set, it is the first.
type preference struct {
	skipNulls bool
	latest    bool
	direction int // as for best
}

func keeping(p preference) func(*fn.Call) (fn.Reducer, error) {
	return func(c *fn.Call) (fn.Reducer, error) {
		return fn.Reducer{Type: c.Args[0].Type, Folds: true, Start: func() fn.State {
			k := &keeper{preference: p}
			for _, arg := range c.Args {
				k.kept = append(k.kept, table.NewColumn(arg.Type, 0))
			}
			return k
		}}, nil
	}
}

// keeper holds one row, of any types, for each group. Rows that lose their place
// are cleared out once they outnumber the groups.
type keeper struct {
	preference
	kept []*table.Column
	// places has 1 + each group's row of kept, or 0. During Add, a negative place
	// is the complement of a row of the arguments.
	places []int32
}

func (k *keeper) Add(args []*table.Column, groups []int32, count int) error {
	k.places = grown(k.places, count)
	var nulls table.Mask
	if k.skipNulls {
		nulls = fn.NullsOf(len(groups), args...)
	}
	by := len(args) - 1
	withNew, withKept := table.Compare(args[by], args[by]), table.Compare(args[by], k.kept[by])
	var changed []int32
	for row, group := range groups {
		switch place := k.places[group]; {
		case nulls.Has(row):
		case place == 0 || place > 0 && (k.latest || k.direction != 0 && withKept(row, int(place-1))*k.direction > 0):
			k.places[group], changed = ^int32(row), append(changed, group)
		case place < 0 && (k.latest || k.direction != 0 && withNew(row, int(^place))*k.direction > 0):
			k.places[group] = ^int32(row)
		}
	}
	rows := make([]int32, len(changed))
	for i, group := range changed {
		rows[i], k.places[group] = ^k.places[group], int32(k.kept[0].Len+i+1)
	}
	for i, arg := range args {
		k.kept[i].AppendRows(arg.Take(rows), 0, len(rows))
	}
	if k.kept[0].Len > 2*count {
		k.compact()
	}
	return nil
}

func (k *keeper) compact() {
	var rows []int32
	for group, place := range k.places {
		if place > 0 {
			rows = append(rows, place-1)
			k.places[group] = int32(len(rows))
		}
	}
	for i, c := range k.kept {
		k.kept[i] = c.Take(rows)
	}
}

func (k *keeper) Result(_ *work.Worker, count int) (*table.Column, error) {
	return takePlaces(k.kept[0], k.places, count), nil
}

// takePlaces takes a value for each of count groups, by places from 1; 0 is NULL.
func takePlaces(values *table.Column, places []int32, count int) *table.Column {
	rows := make([]int32, count)
	copy(rows, places)
	for group := range rows {
		rows[group]--
	}
	return values.Take(rows)
}

func mode(c *fn.Call) (fn.Reducer, error) {
	t := c.Args[0].Type
	return fn.Reducer{Type: t, Start: func() fn.State { return &tally{pairs: table.NewGrouper(), values: table.NewColumn(t, 0)} }}, nil
}

// tally counts each pair of a group and a value. Pairs are numbered as they
// first appear, so the lower number wins a tie.
type tally struct {
	pairs   *table.Grouper
	values  *table.Column
	counts  []int64
	leaders []int32 // for each group, 1 + its most frequent pair, or 0
}

func (t *tally) Add(args []*table.Column, groups []int32, count int) error {
	pairs, first := t.pairs.Assign(t.pairs.Keys(len(groups), indexColumn(groups), args[0]))
	t.values.AppendRows(args[0].Take(first), 0, len(first))
	t.counts, t.leaders = grown(t.counts, t.pairs.Len()), grown(t.leaders, count)
	for row, pair := range pairs {
		if args[0].IsNull(row) {
			continue
		}
		t.counts[pair]++
		leader := t.leaders[groups[row]] - 1
		if leader < 0 || t.counts[pair] > t.counts[leader] || t.counts[pair] == t.counts[leader] && pair < leader {
			t.leaders[groups[row]] = pair + 1
		}
	}
	return nil
}

func (t *tally) Size() int { return t.pairs.Size() + t.values.Size() + 8*len(t.counts) }

func (t *tally) Result(_ *work.Worker, count int) (*table.Column, error) {
	return takePlaces(t.values, t.leaders, count), nil
}
