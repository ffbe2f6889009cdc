package builtin

import (
	"strings"

	"github.com/gander-geo/gander/expr/fn"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
)

// Struct is a struct whose members have the given names.
func Struct(names []string) fn.Impl {
	return func(c *fn.Call) (*fn.Expr, error) {
		if len(names) == 0 {
			return nil, c.Errorf("a struct needs at least one member")
		}
		fields, seen := make([]table.Field, len(names)), map[string]bool{}
		for i, name := range names {
			if seen[strings.ToLower(name)] {
				return nil, c.Args[i].Errorf("the struct has two members named %q", name)
			}
			fields[i], seen[strings.ToLower(name)] = table.Field{Name: name, Type: c.Args[i].Type}, true
		}
		t := table.StructOf(fields...)
		return c.Apply(t, func(_ *work.Worker, rows int, args []*table.Column) (_ *table.Column, err error) {
			for i := 0; err == nil && i < len(args); i++ {
				args[i], err = fn.Spread(args[i], rows)
			}
			return &table.Column{Type: t, Len: rows, Children: args}, err
		}), nil
	}
}

func member(c *fn.Call) (*fn.Expr, error) {
	of := c.Args[0]
	switch of.Type.Kind {
	case table.JSON:
		return jsonExtract(table.JSON)(c)
	case table.Null:
		return of, nil
	case table.Struct:
	default:
		return nil, of.Errorf("only a struct has members, and this is %s", of.Type)
	}
	name, err := c.FixedText(1)
	if err != nil {
		return nil, err
	}
	members := table.Schema{Fields: of.Type.Fields}
	index := members.Index(name)
	if index < 0 {
		err := c.Args[1].Errorf("the struct has no member %q", name)
		if nearest, ok := diag.Nearest(name, members.Names()); ok {
			return nil, err.Hintf("did you mean %q?", nearest)
		}
		return nil, err.Hintf("it has %s", strings.Join(members.Names(), ", "))
	}
	return c.Apply(members.Fields[index].Type, func(_ *work.Worker, _ int, args []*table.Column) (*table.Column, error) {
		if args[0].Nulls == nil {
			return args[0].Children[index], nil
		}
		rows := table.Sequence(args[0].Len)
		for row := range args[0].Nulls.Rows {
			rows[row] = table.NoRow
		}
		return args[0].Children[index].Take(rows), nil
	}), nil
}

func subscript(c *fn.Call) (*fn.Expr, error) {
	switch c.Args[0].Type.Kind {
	case table.Struct, table.JSON:
		return member(c)
	case table.Text:
		return fn.Rowwise(substring, fn.Text, fn.Integer)(c.With(c.Args[0], c.Args[1], fn.WholeLiteral("1")))
	}
	if err := wantPlaces(c); err != nil {
		return nil, err
	}
	return c.EachRow(c.Args[0].Type.Item(), func(r *fn.Row, out *table.Column) error {
		items, first, end := itemsOf(r)
		from, to := inclusiveRange(r.Int(1), r.Int(1), end-first)
		if from == to {
			return fn.ErrNull
		}
		out.AppendRows(items, first+from, first+to)
		return nil
	}), nil
}

// wantPlaces checks for a list and then whole numbers.
func wantPlaces(c *fn.Call) error {
	err := wantList(c)
	for i := 1; err == nil && i < len(c.Args); i++ {
		err = c.WantAt(i, fn.Integer.Type())
	}
	return err
}

// inclusiveRange turns places that count from 1, or from the end if negative,
// into a range of indexes below count.
func inclusiveRange(first, last int64, count int) (from, to int) {
	place := func(n int64) int { return int(bounded(n)) + oneIf(n < 0)*(count+1) }
	from = min(max(place(first)-1, 0), count)
	return from, min(max(place(last), from), count)
}

func slice(c *fn.Call) (*fn.Expr, error) {
	if c.Args[0].IsText() {
		return fn.Rowwise(func(r *fn.Row) (string, error) {
			from, to := inclusiveRange(r.Int(1), r.Int(2), int(countRunes(r.Text(0))))
			return runesBetween(r.Text(0), int64(from), int64(to)), nil
		}, fn.Text, fn.Integer)(c)
	}
	if err := wantPlaces(c); err != nil {
		return nil, err
	}
	return c.EachRow(c.Args[0].Type, func(r *fn.Row, out *table.Column) error {
		items, first, end := itemsOf(r)
		from, to := inclusiveRange(r.Int(1), r.Int(2), end-first)
		out.Children[0].AppendRows(items, first+from, first+to)
		out.EndNested()
		return nil
	}), nil
}
