package steps

import (
	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/internal/table"
)

var sortStep = step.Define[Sort](step.Doc{
	Name:    "sort",
	Group:   groupRows,
	Summary: "Put the rows in order.",
	Details: "Each item of `by` is a column's name, or a map with either `from` or `expr`. " +
		"Equal rows keep their order, text compares bytewise, and NULLs come last in either direction. " +
		"The new order is what later steps mean by \"first\".",
	AlsoKnownAs: []string{"Order by expression", "Sort", "Sorter"},
	Example: step.Example{
		About: "List the stops, busiest first, and then by name.",
		Base:  "stops",
		Steps: `
- type: sort
  by:
    - {from: buses, descending: true}
    - name`,
	},
})

// Sort is the `sort` step.
type Sort struct {
	By []SortKey `yaml:"by,required" doc:"What to order by: column names, or maps with from or expr. Later keys break ties."`
}

// SortKey is one thing to order by.
type SortKey struct {
	Column     step.ColumnName `yaml:",bare"`
	From       step.ColumnName `yaml:"from" doc:"A column."`
	Expr       step.SQL        `yaml:"expr" doc:"An expression, in place of from."`
	Descending bool            `yaml:"descending" doc:"Put the greatest first."`
}

// Plan implements [step.Step].
func (s *Sort) Plan(p step.Planner, in step.Schema) (step.Schema, step.Operator) {
	if len(s.By) == 0 {
		p.Errorf(&s.By, "`by` needs at least one column or expression")
	}
	values := make([]step.Expr, len(s.By))
	for i := range s.By {
		values[i] = s.By[i].plan(p, in)
	}
	return in, func(r step.Run, rows step.Stream) (step.Stream, error) {
		return r.Sort(rows, func(w *step.Worker, b *step.Batch) (keys []table.SortKey, err error) {
			keys = make([]table.SortKey, len(values))
			for i := 0; i < len(keys) && err == nil; i++ {
				keys[i].Descending = s.By[i].Descending
				keys[i].Column, err = values[i].Eval(w, b)
			}
			return keys, err
		})
	}
}

func (k *SortKey) plan(p step.Planner, in step.Schema) step.Expr {
	switch {
	case k.Column != "":
		return columnValue(p, in, k, k.Column)
	case (k.From == "") == k.Expr.IsBlank():
		p.Errorf(k, "a sort key needs exactly one of `from` and `expr`")
		return nil
	case k.From != "":
		return columnValue(p, in, &k.From, k.From)
	}
	return p.Value(in, &k.Expr, k.Expr)
}
