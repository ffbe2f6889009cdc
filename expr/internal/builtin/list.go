package builtin

import (
	"slices"
	"strings"

	"github.com/gander-geo/gander/expr/fn"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
)

func listFuncs() []fn.Func {
	return []fn.Func{{
		Name: "list_value", Params: "[item, ...]", Impl: listValue,
		Doc:     "A list of the items. Also written [a, b].",
		Example: example("list_value(1, 2)", "[1, 2]"),
	}, {
		Name: "list_transform", Params: "list, lambda", Impl: listTransform,
		Doc:     "A list of what a lambda gives for each item. Its second parameter, if any, counts from 1.",
		Example: example("list_transform([1, 2], x -> x * 10)", "[10, 20]"),
	}, {
		Name: "list_filter", Params: "list, lambda", Impl: listFilter,
		Doc:     "The items for which a lambda is true.",
		Example: example("list_filter(['a', ''], x -> x <> '')", "[a]"),
	}, {
		Name: "list_distinct", Params: "list", Impl: listDistinct,
		Doc:     "The first of each item, in order, without NULL.",
		Example: example("list_distinct([2, NULL, 1, 2])", "[2, 1]"),
	}, {
		Name: "list_sort", Params: "list[, order[, nulls]]", Impl: listSort,
		Doc:     "A list in 'ASC' or 'DESC' order, with 'NULLS LAST' or 'NULLS FIRST'.",
		Example: example("list_sort([1, NULL, 2], 'DESC')", "[2, 1, NULL]"),
	}, {
		Name: "list_contains", Params: "list, item", Impl: listContains,
		Doc:     "Whether a list holds an item.",
		Example: example("list_contains([1, 2], 2)", "true"),
	}, {
		Name: "list_extract", Params: "list, index", Impl: subscript,
		Doc:     "One item, counted from 1, or from the end if negative; NULL if there is none. Also written list[index].",
		Example: example("list_extract(['a', 'b'], -1)", "b"),
	}, {
		Name: "list_concat", Params: "list, ...", Impl: func(c *fn.Call) (*fn.Expr, error) { return joinLists(c, true) },
		Doc:     "Lists end to end. A NULL list is skipped.",
		Example: example("list_concat([1], NULL, [2])", "[1, 2]"),
	}, {
		Name: "array_to_string", Params: "list, separator", Impl: listToText,
		Doc:     "The items as text, with a separator between. NULLs are skipped.",
		Example: example("array_to_string([1, NULL, 2], '/')", "1/2"),
	}, {
		Name: "struct_extract", Params: "struct, name", Impl: member,
		Doc:     "One member of a struct. Also written struct.name.",
		Example: example("struct_extract({'x': 1, 'y': 2}, 'y')", "2"),
	}}
}

// itemsOf finds the items of the list that is a row's first argument.
func itemsOf(r *fn.Row) (items *table.Column, from, to int) {
	list, row := r.At(0)
	return list.Children[0], list.Offsets[row], list.Offsets[row+1]
}

// flatItems is the items of all of a column's lists.
func flatItems(lists *table.Column) *table.Column {
	return lists.Children[0].Slice(lists.Offsets[0], lists.Offsets[lists.Len])
}

// ownersOf gives, for each of the flatItems, the row of its list.
func ownersOf(lists *table.Column) []int32 {
	owners := make([]int32, 0, lists.Offsets[lists.Len]-lists.Offsets[0])
	for row := range lists.Len {
		for range lists.Offsets[row+1] - lists.Offsets[row] {
			owners = append(owners, int32(row))
		}
	}
	return owners
}

// relist puts items back in the rows of lists; owners, in order, says which.
func relist(lists, items *table.Column, owners []int32) *table.Column {
	offsets := make([]int, lists.Len+1)
	for _, row := range owners {
		offsets[row+1]++
	}
	for row := range lists.Len {
		offsets[row+1] += offsets[row]
	}
	return &table.Column{Type: table.ListOf(items.Type), Len: lists.Len, Nulls: lists.Nulls, Offsets: offsets, Children: []*table.Column{items}}
}

// keepItems is lists with only some of their flatItems, which stay in their rows.
func keepItems(lists *table.Column, owners, kept []int32) *table.Column {
	return relist(lists, flatItems(lists).Take(kept), table.Values[int32](indexColumn(owners).Take(kept)))
}

func indexColumn(values []int32) *table.Column {
	return table.FromValues(table.Int32.Type(), values, nil)
}

func wantList(c *fn.Call) (err error) {
	switch first := c.Args[0]; first.Type.Kind {
	case table.Null:
		c.Args[0] = first.Cast(table.ListOf(table.Type{}))
	case table.List:
	default:
		return first.Errorf("%s needs a list here, not %s", c.Name, first.Type)
	}
	return nil
}

func listValue(c *fn.Call) (*fn.Expr, error) {
	item, err := c.Unify()
	if err != nil {
		return nil, err
	}
	t := table.ListOf(item)
	return c.Apply(t, func(_ *work.Worker, rows int, args []*table.Column) (*table.Column, error) {
		out := table.NewColumn(t, rows)
		for row := range rows {
			for _, arg := range args {
				at := row & fn.Stride(arg)
				out.Children[0].AppendRows(arg, at, at+1)
			}
			out.EndNested()
		}
		return out, nil
	}), nil
}

// eachItem evaluates the call's lambda for the items of its list, and has build
// make the result. Check may convert the lambda's body, and gives the result's type.
func eachItem(c *fn.Call, check func(body *fn.Expr) (*fn.Expr, table.Type, error),
	build func(lists, values *table.Column, owners []int32) *table.Column,
) (*fn.Expr, error) {
	unknown := c.Args[0].Unknown
	if err := wantList(c); err != nil {
		return nil, err
	}
	list, item, place := c.Args[0], &fn.Variable{}, &fn.Variable{}
	if c.Args[1].Lambda == nil {
		return nil, c.Args[1].Errorf("%s needs a lambda here, such as x -> x", c.Name)
	}
	param := item.Expr(list.Type.Item())
	param.Unknown = unknown
	body, err := c.Args[1].Lambda(param, place.Expr(fn.Integer.Type()))
	if err != nil || body.Unknown {
		return body, err
	}
	body, t, err := check(body)
	if err != nil {
		return nil, err
	}
	return c.With(list, body).Lazy(t, 1, func(f *fn.Frame) (*table.Column, error) {
		lists, err := list.EvalAll(f)
		if err != nil {
			return nil, err
		}
		owners := ownersOf(lists)
		places := make([]int64, len(owners))
		for i, row := range owners {
			places[i] = int64(i - (lists.Offsets[row] - lists.Offsets[0]) + 1)
		}
		inner := f.Take(owners)
		inner.Bind(item, flatItems(lists))
		inner.Bind(place, table.FromValues(fn.Integer.Type(), places, nil))
		values, err := body.EvalAll(inner)
		if err != nil {
			return nil, diag.InRows(err, owners)
		}
		return build(lists, values, owners), nil
	}), nil
}

func listTransform(c *fn.Call) (*fn.Expr, error) {
	return eachItem(c, func(body *fn.Expr) (*fn.Expr, table.Type, error) { return body, table.ListOf(body.Type), nil }, relist)
}

func listFilter(c *fn.Call) (*fn.Expr, error) {
	return eachItem(c, func(body *fn.Expr) (*fn.Expr, table.Type, error) {
		body, err := body.Condition()
		return body, c.Args[0].Type, err
	}, func(lists, passed *table.Column, owners []int32) *table.Column {
		return keepItems(lists, owners, fn.TrueRows(passed))
	})
}

// rearrange is the call's list with the items that pick chooses.
func rearrange(c *fn.Call, pick func(w *work.Worker, owners, items *table.Column) ([]int32, error)) (*fn.Expr, error) {
	if err := wantList(c); err != nil {
		return nil, err
	}
	return c.With(c.Args[0]).Apply(c.Args[0].Type, func(w *work.Worker, _ int, args []*table.Column) (*table.Column, error) {
		owners := ownersOf(args[0])
		kept, err := pick(w, indexColumn(owners), flatItems(args[0]))
		return keepItems(args[0], owners, kept), err
	}), nil
}

func listDistinct(c *fn.Call) (*fn.Expr, error) {
	return rearrange(c, func(_ *work.Worker, owners, items *table.Column) ([]int32, error) {
		seen := table.NewGrouper()
		_, first := seen.Assign(seen.Keys(items.Len, owners, items))
		return slices.DeleteFunc(first, func(item int32) bool { return items.IsNull(int(item)) }), nil
	})
}

func listSort(c *fn.Call) (*fn.Expr, error) {
	var chosen [2]bool
	for i, choices := range [][]string{{"ASC", "DESC"}, {"NULLS LAST", "NULLS FIRST"}}[:len(c.Args)-1] {
		word, err := c.FixedText(i + 1)
		if err != nil {
			return nil, err
		}
		if chosen[i] = strings.EqualFold(word, choices[1]); !chosen[i] && !strings.EqualFold(word, choices[0]) {
			return nil, c.Args[i+1].Errorf("%s needs '%s' or '%s' here", c.Name, choices[0], choices[1])
		}
	}
	return rearrange(c, func(w *work.Worker, owners, items *table.Column) ([]int32, error) {
		return table.Sort(w, items.Len, []table.SortKey{{Column: owners}, {Column: items, Descending: chosen[0], NullsFirst: chosen[1]}})
	})
}

// listContains filters the list by =, so that its items convert as in a comparison.
func listContains(c *fn.Call) (*fn.Expr, error) {
	return c.Let(c.Args[1], func(sought *fn.Expr) (*fn.Expr, error) {
		test := &fn.Expr{Lambda: func(params ...*fn.Expr) (*fn.Expr, error) {
			return equals(c.With(params[0].At(c.Args[0].Span), sought))
		}}
		found, err := listFilter(c.With(c.Args[0], test))
		if err != nil {
			return nil, err
		}
		return c.With(found, sought).EachRow(fn.Boolean.Type(), func(r *fn.Row, out *table.Column) error {
			_, from, to := itemsOf(r)
			table.Append(out, to > from)
			return nil
		}), nil
	})
}

func joinLists(c *fn.Call, skipNulls bool) (*fn.Expr, error) {
	if err := wantList(c); err != nil {
		return nil, err
	}
	t, err := c.Unify()
	if err != nil {
		return nil, err
	}
	return c.Apply(t, func(_ *work.Worker, rows int, args []*table.Column) (*table.Column, error) {
		out, given := table.NewColumn(t, rows), args[0].Size()
		if err := checkJoined(rows, args, func(list *table.Column, row int) int {
			return list.Children[0].Slice(list.Offsets[row], list.Offsets[row+1]).Size()
		}); err != nil {
			return nil, err
		}
		if !skipNulls {
			out.Nulls = fn.NullsOf(rows, args...)
		}
		for row := range rows {
			for i := 0; i < len(args) && !out.IsNull(row); i++ {
				at := row & fn.Stride(args[i])
				out.Children[0].AppendRows(args[i].Children[0], args[i].Offsets[at], args[i].Offsets[at+1])
			}
			out.EndNested()
			if err := fn.CheckGrowth(row, out.Size()-4*given); err != nil {
				return nil, err
			}
		}
		return out, nil
	}), nil
}

func listToText(c *fn.Call) (*fn.Expr, error) {
	if err := wantList(c); err != nil {
		return nil, err
	}
	if err := c.WantAt(1, fn.Text.Type()); err != nil {
		return nil, err
	}
	return c.With(c.Args[0].Cast(textList()), c.Args[1]).EachRow(fn.Text.Type(), func(r *fn.Row, out *table.Column) error {
		items, from, to := itemsOf(r)
		if err := fn.CheckSize(float64(to-from) * float64(len(r.Text(1)))); err != nil {
			return err
		}
		separator, joined := "", from == to
		for item := from; item < to; item++ {
			if !items.IsNull(item) {
				out.Data = append(append(out.Data, separator...), items.Bytes(item)...)
				separator, joined = r.Text(1), true
			}
		}
		if !joined {
			return fn.ErrNull
		}
		out.EndBytes()
		return nil
	}), nil
}
