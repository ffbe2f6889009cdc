package steps

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/internal/table"
)

// Summary is a way to turn a group's rows into one value.
type Summary struct {
	From string   `yaml:"from" holds:"column" doc:"The column to sum up. Only count can do without."`
	How  string   `yaml:"how,trim" enum:"any most_common from_largest all sum average min max count first last median count_distinct" doc:"How to sum it up. NULL values are skipped."`
	Expr step.SQL `yaml:"expr" doc:"SQL over aggregate functions, in place of from and how."`
}

// Aggregate is a column of one value for each group.
type Aggregate struct {
	To      string `yaml:"to" doc:"The new column's name; that of from unless set."`
	Summary `yaml:",inline"`
}

// howSQL is the SQL of each `how`, with the column as its one argument.
var howSQL = map[string]string{
	"any":            "any_value(%s)",
	"most_common":    "mode(%s)",
	"from_largest":   "arg_max(%s, CASE WHEN ST_Area(geom) > 0 THEN ST_Area(geom) ELSE coalesce(ST_Length(geom), 0) END)",
	"all":            "string_agg(DISTINCT CAST(%[1]s AS VARCHAR), ', ' ORDER BY CAST(%[1]s AS VARCHAR))",
	"sum":            "sum(%s)",
	"average":        "avg(%s)",
	"min":            "min(%s)",
	"max":            "max(%s)",
	"count":          "count(%s)",
	"first":          "any_value(%s)",
	"last":           "last(%[1]s) FILTER (WHERE %[1]s IS NOT NULL)",
	"median":         "median(%s)",
	"count_distinct": "count(DISTINCT %s)",
}

// name is the name of the aggregate's column.
func (a *Aggregate) name() string { return cmp.Or(strings.TrimSpace(a.To), strings.TrimSpace(a.From)) }

// plan compiles the summary of groups of rows that have the given keys.
func (s *Summary) plan(p step.Planner, key any, rows, keys step.Schema) step.Aggregation {
	from, hasExpr := strings.TrimSpace(s.From), !s.Expr.IsBlank()
	switch {
	case hasExpr && (from != "" || s.How != ""):
		p.Errorf(key, "an aggregate has `expr`, or `from` and `how`, not both")
	case hasExpr:
		return p.Aggregate(rows, keys, &s.Expr, s.Expr)
	case s.How == "":
		p.Errorf(key, "an aggregate needs `how` or `expr`").Hintf("as in {from: depth, how: average}")
	case from == "" && s.How != "count":
		p.Errorf(key, "`how: %s` needs `from`, the column to sum up", s.How)
	case from != "" && s.accepts(p, rows, p.Column(rows, &s.From, from)):
		return p.Aggregate(rows, keys, &s.From, step.SQL(fmt.Sprintf(howSQL[s.How], step.QuoteName(from))))
	}
	return p.Aggregate(rows, keys, key, "count(*)")
}

func (s *Summary) accepts(p step.Planner, rows step.Schema, from step.Column) bool {
	switch kind := from.Type.Kind; s.How {
	case "sum", "average", "median":
		if !kind.IsNumber() && kind != table.Text && kind != table.Null {
			p.Errorf(&s.From, "`how: %s` needs numbers, but column %q is %s", s.How, from.Name, from.Type)
			return false
		}
	case "from_largest":
		return from.Index >= 0 && p.Geometry(rows).Index >= 0
	}
	return from.Index >= 0
}

// aggregations are several columns summed up over the same groups.
type aggregations []step.Aggregation

// tallyWeight is the memory that aggregates may need for each byte of their rows.
const tallyWeight = 2

func (a aggregations) buffer() bool { return slices.ContainsFunc(a, step.Aggregation.Buffers) }

// costOf is the memory for the groups that the given rows of b begin.
func (a aggregations) costOf(b *step.Batch, founders []int32) int {
	const slot = 48 // for a group's key, and for each of its values
	return tallyWeight*b.SizeOfRows(founders) + slot*(1+len(a))*len(founders)
}

// tally is aggregations under way.
type tally struct {
	size         int // of the accumulators, when growth was last called
	columns      aggregations
	accumulators []step.Accumulator
}

func (a aggregations) start() *tally {
	t := &tally{columns: a}
	for _, column := range a {
		t.accumulators = append(t.accumulators, column.Start())
	}
	return t
}

// inputs evaluates what each column takes, for the given rows of b, or all if
// rows is nil. Any worker may call it.
func (t *tally) inputs(w *step.Worker, b *step.Batch, rows []int32) ([]*step.Batch, error) {
	inputs, count := make([]*step.Batch, len(t.columns)), b.Len
	if rows != nil {
		count = len(rows)
	}
	for i, column := range t.columns {
		columns, err := column.Inputs(w, b, rows)
		if err != nil {
			return nil, step.At(err, b)
		}
		inputs[i] = table.NewBatch(count, columns...)
	}
	return inputs, nil
}

// addAll puts each row of the inputs in its group. Calls must come one at a time, in row order.
func (t *tally) addAll(inputs []*step.Batch, groups []int32) error {
	for i, accumulator := range t.accumulators {
		if err := accumulator.Add(inputs[i].Columns, groups); err != nil {
			return step.At(err, &step.Batch{})
		}
	}
	return nil
}

// growth is the memory for what has been buffered since the last call.
func (t *tally) growth() int {
	before := t.size
	t.size = 0
	for _, accumulator := range t.accumulators {
		t.size += accumulator.Size()
	}
	return tallyWeight * (t.size - before)
}

// add is inputs and addAll at once. No rows add nothing.
func (t *tally) add(w *step.Worker, b *step.Batch, rows, groups []int32) error {
	if len(groups) == 0 {
		return nil
	}
	inputs, err := t.inputs(w, b, rows)
	if err != nil {
		return err
	}
	return t.addAll(inputs, groups)
}

// result is the columns, with a row for each row of keys.
func (t *tally) result(w *step.Worker, keys *step.Batch) ([]*table.Column, error) {
	columns := make([]*table.Column, len(t.accumulators))
	return columns, w.ForEach(len(columns), func(w *step.Worker, i int) (err error) {
		columns[i], err = t.accumulators[i].Result(w, keys)
		return step.At(err, &step.Batch{})
	})
}
