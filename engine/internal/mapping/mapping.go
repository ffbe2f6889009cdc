// Package mapping computes columns from a list of items.
//
// [Plan] is a layer's mapping, which writes just its items. [PlanInPlace] is
// the `attributes` step, which sets them among the columns that rows have.
package mapping

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/internal/table"
)

// Plan gives the items' columns, and then the geometry. With no items it gives
// every column that is not hidden. An item that is broken has been reported already,
// and only lends its name to the others; the operator then must not be run.
func Plan(p step.Planner, in step.Schema, items []Item, broken func(item any) bool) (step.Schema, step.Operator) {
	var written []int
	if len(items) == 0 {
		written = allColumns(p, in)
	}
	var operators []step.Operator
	all := in // input columns come first, and so win a look-up by name
	for i := range items {
		item := &items[i]
		if broken(item) {
			all = all.Append(step.Field{Name: item.To})
			all.Partial = all.Partial || item.To == "" // any later name may be meant for it
			continue
		}
		if strings.EqualFold(item.To, table.GeometryName) && in.Geometry() >= 0 {
			p.Errorf(&item.To, "column %q: a mapping cannot set the geometry, which is written by itself", item.To).
				Hintf("change it in an `attributes` step, or give this column another name")
		} else if slices.ContainsFunc(items[:i], func(o Item) bool { return strings.EqualFold(o.To, item.To) }) {
			p.Errorf(&item.To, "column %q is already in this mapping", item.To).Hintf("names must differ by more than case")
		}
		seen := all
		if in.Partial {
			seen = in // any name may turn out to be an input column
		}
		field, operator := item.plan(within(p, item), seen)
		written, operators = append(written, len(all.Fields)), append(operators, operator)
		all = all.Append(field)
	}
	if geometry := in.Geometry(); geometry >= 0 {
		written = append(written, geometry)
	}
	out := all.Select(written)
	p.Use(out.Fields...)
	return out, inTurn(append(operators, selecting(written)))
}

// allColumns lists what an empty mapping writes before the geometry. A column
// with the feature id's name counts as that id, unless the rows have another.
func allColumns(p step.Planner, in step.Schema) (columns []int) {
	hasID := slices.ContainsFunc(in.Fields, func(f step.Field) bool { return f.Hidden && strings.HasPrefix(f.Name, table.FeatureIDName) })
	for i, f := range in.Fields {
		switch {
		case f.Hidden || i == in.Geometry():
		case !hasID && strings.EqualFold(f.Name, table.FeatureIDName):
			p.Warnf(nil, "column %q counts as the feature id, and is not written", f.Name).Hintf("list it in a `mapping` to keep it")
		default:
			columns = append(columns, i)
		}
	}
	return columns
}

// PlanInPlace sets the items one after another, each at the end of the row and
// in place of any column of its name. Then it drops the named columns.
func PlanInPlace(p step.Planner, in step.Schema, items []Item, drop []step.ColumnName) (step.Schema, step.Operator) {
	var operators []step.Operator
	remove := func(column int) {
		if column >= 0 {
			rest := in.Except(column)
			in, operators = in.Select(rest), append(operators, selecting(rest))
		}
	}
	for i := range items {
		item := &items[i]
		field, operator := item.plan(within(p, item), in)
		if strings.EqualFold(item.To, table.GeometryName) {
			field, operator = item.asGeometry(p, in, field, operator)
		}
		old := in.Index(item.To)
		in, operators = in.Append(field), append(operators, operator)
		remove(old)
	}
	for i, name := range drop {
		if strings.EqualFold(string(name), table.GeometryName) {
			p.Errorf(&drop[i], "`drop` cannot remove %s", table.GeometryName)
		} else {
			remove(in.Index(string(name)))
		}
	}
	return in, inTurn(operators)
}

// asGeometry makes an item that is named geom the geometry, if its type allows.
func (item *Item) asGeometry(p step.Planner, in step.Schema, field step.Field, operator step.Operator) (step.Field, step.Operator) {
	switch {
	case field.Type.Kind == table.Geometry:
		return table.GeometryField(), operator
	case field.Type.Kind == table.Null:
		return table.GeometryField(), repeating(table.NullColumn(table.Geometry.Type(), 1))
	case in.Geometry() < 0:
		return field, operator
	}
	p.Errorf(&item.To, "column %q is the geometry, and cannot be set to a value of type %s", item.To, field.Type).
		Hintf("give this column another name, or make a geometry, as with ST_GeomFromText")
	return table.GeometryField(), nil
}

func within(p step.Planner, item *Item) step.Planner {
	return p.Within(fmt.Sprintf("column %q", item.To))
}

func inTurn(operators []step.Operator) step.Operator {
	return func(r step.Run, rows step.Stream) (_ step.Stream, err error) {
		for _, operator := range operators {
			if rows, err = operator(r, rows); err != nil {
				return step.Stream{}, err
			}
		}
		return rows, nil
	}
}

func selecting(columns []int) step.Operator {
	return step.RowWise(func(t *step.Task, b *step.Batch) error { return t.Emit(b.Select(columns)) })
}

// compute makes a column for the rows of a batch.
type compute func(t *step.Task, b *step.Batch) (*table.Column, error)

// appending is the operator that adds a column at the end of each batch.
func appending(column compute) step.Operator {
	return step.RowWise(func(t *step.Task, b *step.Batch) error {
		c, err := column(t, b)
		if err != nil {
			return err
		}
		return t.Emit(b.Append(c))
	})
}

// repeating appends a column of the one value in c.
func repeating(c *table.Column) step.Operator {
	return appending(func(_ *step.Task, b *step.Batch) (*table.Column, error) { return c.Repeat(b.Len), nil })
}
