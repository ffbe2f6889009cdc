package builtin

import (
	"math"
	"slices"

	"github.com/gander-geo/gander/expr/fn"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/table"
)

func quantile(c *fn.Call) (fn.Reducer, error) {
	if err := c.WantAt(1, fn.Double.Type()); err != nil {
		return fn.Reducer{}, err
	}
	fixed, err := c.Fixed(1)
	if err != nil {
		return fn.Reducer{}, err
	}
	if fraction := table.Values[float64](fixed)[0]; 0 <= fraction && fraction <= 1 {
		return quantileAt(c, fraction)
	}
	return fn.Reducer{}, c.Args[1].Errorf("the fraction must be from 0 to 1")
}

func quantileAt(c *fn.Call, fraction float64) (_ fn.Reducer, err error) {
	c.Args = c.Args[:1]
	switch {
	case c.Args[0].Type.Kind == table.Time:
	case isTime(c.Args[0]):
		_, err = wantMoment(c, 0)
	default:
		err = c.Want(fn.Double)
	}
	t := c.Args[0].Type
	return fn.Reducer{Type: t, Start: func() fn.State { return &quantiles{t: t, fraction: fraction} }}, err
}

// quantiles sorts all rows at once, which suits one large group and many small ones alike.
type quantiles struct {
	fn.Buffer
	t        table.Type
	fraction float64
}

func (q *quantiles) Result(w *work.Worker, count int) (*table.Column, error) {
	if q.Args == nil {
		return table.NullColumn(q.t, count), nil
	}
	values, out := q.Args[0], table.NewColumn(q.t, count)
	rows, err := table.Sort(w, values.Len, []table.SortKey{{Column: indexColumn(q.Groups)}, {Column: values}})
	if err != nil {
		return nil, err
	}
	rows = slices.DeleteFunc(rows, func(row int32) bool { return values.IsNull(int(row)) })
	sizes := make([]int32, count)
	for row, group := range q.Groups {
		sizes[group] += int32(oneIf(!values.IsNull(row)))
	}
	for _, size := range sizes {
		q.appendQuantile(out, rows[:size])
		rows = rows[size:]
	}
	return out, nil
}

func (q *quantiles) appendQuantile(out *table.Column, sorted []int32) {
	if len(sorted) == 0 {
		out.AppendNull()
		return
	}
	place := q.fraction * float64(len(sorted)-1)
	below, above, part := sorted[int(place)], sorted[int(math.Ceil(place))], place-math.Floor(place)
	if q.t.Kind != fn.Double {
		moments := table.Values[int64](q.Args[0])
		table.Append(out, moments[below]+int64(math.Round(part*float64(moments[above]-moments[below]))))
		return
	}
	low, high := table.Values[float64](q.Args[0])[below], table.Values[float64](q.Args[0])[above]
	if below != above && low != high {
		low = low*(1-part) + high*part
	}
	table.Append(out, low)
}
