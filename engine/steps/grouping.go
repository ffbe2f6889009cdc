package steps

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/internal/cast"
	"github.com/gander-geo/gander/internal/table"
)

// Grouping is the keys of a step that makes one row of many.
type Grouping struct {
	By         []GroupKey  `yaml:"by" doc:"What rows must agree on: column names, or {to, expr}. With none, all rows are one group."`
	Aggregates []Aggregate `yaml:"aggregates" doc:"The other columns to keep, each summed up over the group."`
}

// GroupKey is a column, or a named expression.
type GroupKey struct {
	Column step.ColumnName `yaml:",bare"`
	To     string          `yaml:"to,required" doc:"The key column's name."`
	Expr   step.SQL        `yaml:"expr,required" doc:"The key's value."`
}

// grouping is a planned [Grouping].
type grouping struct {
	keys       []step.Expr
	keySchema  step.Schema
	aggregates aggregations
}

// plan gives the key columns, then the aggregates, and then any geometry.
func (g *Grouping) plan(p step.Planner, in step.Schema) (out step.Schema, planned grouping) {
	add := func(key any, name string, t table.Type) {
		switch {
		case strings.TrimSpace(name) == "":
			p.Errorf(key, "this column needs a name").Hintf("give it one with `to`")
		case out.Index(name) >= 0:
			p.Errorf(key, "there is already a column %q in the result", name).Hintf("give one of them another name with `to`")
		case strings.EqualFold(name, table.GeometryName):
			p.Errorf(key, "the name %q is kept for the geometry", name)
		}
		out = out.Append(step.Field{Name: name, Type: t})
	}
	for i := range g.By {
		name, value := g.By[i].plan(p, in)
		add(&g.By[i], name, value.Type())
		planned.keys = append(planned.keys, value)
	}
	planned.keySchema = out
	for i := range g.Aggregates {
		a := &g.Aggregates[i]
		column := a.plan(p.Within(fmt.Sprintf("aggregate %q", a.name())), a, in, planned.keySchema)
		add(a, a.name(), column.Type())
		planned.aggregates = append(planned.aggregates, column)
	}
	if in.Geometry() >= 0 || in.Partial {
		out = out.Append(table.GeometryField())
	}
	return out, planned
}

func (k *GroupKey) plan(p step.Planner, in step.Schema) (name string, value step.Expr) {
	if k.Column == "" {
		return strings.TrimSpace(k.To), p.Within(fmt.Sprintf("key %q", k.To)).Value(in, &k.Expr, k.Expr)
	}
	name = strings.TrimSpace(string(k.Column))
	if at := in.Index(name); at >= 0 {
		name = in.Fields[at].Name
	}
	return name, columnValue(p, in, k, step.ColumnName(name))
}

// columnValue is the expression that reads a column.
func columnValue(p step.Planner, in step.Schema, key any, name step.ColumnName) step.Expr {
	return p.Value(in, key, step.QuoteName(string(name)))
}

// describeKey spells out, for a message, the values of a row's first columns, which keys names.
func describeKey(keys step.Schema, b *step.Batch, row int) string {
	parts := make([]string, len(keys.Fields))
	for i, field := range keys.Fields {
		value := "NULL"
		if c := b.Columns[i]; !c.IsNull(row) {
			value = fmt.Sprintf("%.80q", cast.AppendText(nil, c, row))
		}
		parts[i] = field.Name + " = " + value
	}
	return strings.Join(parts, ", ")
}

// keysOf evaluates the keys for each row.
func (g grouping) keysOf(w *step.Worker, b *step.Batch) (keys *step.Batch, err error) {
	keys = b.WithColumns(make([]*table.Column, len(g.keys))...)
	for i, key := range g.keys {
		if keys.Columns[i], err = key.Eval(w, b); err != nil {
			return nil, err
		}
	}
	return keys, nil
}

// division keeps each group in one part. Weight is as in [step.Division].
func (g grouping) division(weight int) step.Division {
	return step.Division{Weight: weight, Keyless: len(g.keys) == 0, Keys: func(w *step.Worker, b *step.Batch) ([]*table.Column, error) {
		keys, err := g.keysOf(w, b)
		if err != nil {
			return nil, err
		}
		return keys.Columns, nil
	}}
}

// folding is rows on their way into groups.
type folding struct {
	grouping
	run      step.Run
	grouper  *table.Grouper
	sums     *tally
	founding []*step.Batch
	seen     func(b *step.Batch, groups []int32) error
	in       step.Schema
	// rest, once memory has run out, takes the rows of groups that are new. So all
	// of those groups first appear after all that are folded.
	rest step.Spool
}

// fold reads rows into a row of keys and aggregates for each group, in order of
// first appearance. Each batch goes to seen, in order, with its rows' groups.
// Rest is nil, or has the rows of the later groups for which there was no room.
func (g grouping) fold(r step.Run, rows step.Stream, in step.Schema, seen func(b *step.Batch, groups []int32) error) (_ *step.Batch, rest step.Spool, _ error) {
	f := &folding{grouping: g, run: r, grouper: table.NewGrouper(), sums: g.aggregates.start(), seen: seen, in: in}
	if err := r.Drain(rows, f.process); err != nil || len(f.founding) == 0 {
		return &step.Batch{}, nil, err
	}
	keys := table.Concat(g.keySchema, f.founding)
	columns, err := f.sums.result(r.Worker(), keys)
	return keys.Append(columns...), f.rest, err
}

func (f *folding) process(t *step.Task, b *step.Batch) error {
	values, err := f.keysOf(t.Worker, b)
	if err != nil {
		return err
	}
	keys := f.grouper.Keys(b.Len, values.Columns...)
	inputs, err := f.sums.inputs(t.Worker, b, nil)
	if err != nil {
		return err
	}
	return t.Later(func() error {
		if f.rest != nil {
			return f.addKnown(b, inputs, f.grouper.Find(keys))
		}
		groups, founders := f.grouper.Assign(keys)
		if len(founders) > 0 {
			f.founding = append(f.founding, values.Take(founders))
			if f.run.Reserve(f.aggregates.costOf(b, founders)) != nil {
				f.rest = f.run.Spool(f.in)
			}
		}
		f.run.CountMerged(b.Len - len(founders))
		return f.add(b, inputs, groups)
	})
}

// addKnown folds the rows that have a group, and sets the others aside.
func (f *folding) addKnown(b *step.Batch, inputs []*step.Batch, groups []int32) error {
	known := slices.DeleteFunc(table.Sequence(b.Len), func(row int32) bool { return groups[row] == table.NoRow })
	if err := f.rest.Add(b.Take(table.Complement(known, b.Len))); err != nil || len(known) == 0 {
		return err
	}
	for i := range inputs {
		inputs[i] = inputs[i].Take(known)
	}
	groups = slices.DeleteFunc(groups, func(group int32) bool { return group == table.NoRow })
	f.run.CountMerged(len(known))
	return f.add(b.Take(known), inputs, groups)
}

func (f *folding) add(b *step.Batch, inputs []*step.Batch, groups []int32) error {
	return cmp.Or(f.seen(b, groups), f.sums.addAll(inputs, groups), f.run.Reserve(f.sums.growth()))
}
