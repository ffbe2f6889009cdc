package steps

import (
	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/internal/table"
)

// matchSummarize is the `match` mode in which a join's fields are aggregates.
const matchSummarize = "summarize"

// JoinFields are the columns that a join adds, by name.
type JoinFields []step.Entry[JoinField]

// JoinField is a column of the source or, under `match: summarize`, a summary
// of the matching rows.
type JoinField struct {
	Column  step.SourceColumn `yaml:",bare"`
	Summary `yaml:",inline"`
}

// planCopies appends the fields to in, and lists the source's columns that fill them.
func (f JoinFields) planCopies(p step.Planner, in, source step.Schema) (out step.Schema, columns []int) {
	for i := range f {
		field := &f[i].Value
		var column step.Column
		if field.Summary != (Summary{}) {
			p.Errorf(field, "field %q is an aggregate, which needs `match: summarize`", f[i].Key)
		} else {
			column = p.Column(source, field, string(field.Column))
		}
		in = step.AddColumn(p, in, &f[i].Key, step.Field{Name: f[i].Key, Type: column.Type})
		columns = append(columns, column.Index)
	}
	return in, columns
}

// planSummaries appends the fields to in, as aggregates of the source's rows.
func (f JoinFields) planSummaries(p step.Planner, in, source step.Schema) (step.Schema, summaries) {
	var s summaries
	for i := range f {
		name, field := f[i].Key, &f[i].Value
		if field.Column != "" {
			p.Errorf(field, "under `match: summarize`, field %q must be an aggregate, not a column name", name).
				Hintf("write it as {from: %s, how: any}", field.Column)
			continue
		}
		column := field.plan(p.Within("field `"+name+"`"), field, source, step.Schema{})
		in = step.AddColumn(p, in, &f[i].Key, step.Field{Name: name, Type: column.Type()})
		s.aggregations = append(s.aggregations, column)
		s.counts = append(s.counts, field.How == "count" || field.How == "count_distinct")
	}
	return in, s
}

// summaries are a join's aggregates.
type summaries struct {
	aggregations
	counts []bool // whether a column is 0 without matches, rather than NULL
}

// finish is the columns of a tally with the given number of groups, of which
// matched lists, in order, those that got a row.
func (s summaries) finish(w *step.Worker, t *tally, groups int, matched []int32) ([]*table.Column, error) {
	columns, err := t.result(w, table.NewBatch(groups))
	if err != nil || len(matched) == groups {
		return columns, err
	}
	rows := table.Sequence(groups)
	for _, group := range table.Complement(matched, groups) {
		rows[group] = table.NoRow
	}
	for i, column := range columns {
		if !s.counts[i] {
			columns[i] = column.Take(rows)
		}
	}
	return columns, nil
}

// emitJoined passes on each row of b with its new columns. With rejects, only
// the rows that are matched go on, and the others leave as they arrived.
func emitJoined(t *step.Task, b *step.Batch, columns []*table.Column, matched []int32, rejects bool) error {
	if !rejects {
		return t.Emit(b.Append(columns...))
	}
	if err := t.Reject(b, table.Complement(matched, b.Len)); err != nil {
		return err
	}
	return t.Emit(b.Append(columns...).Take(matched))
}
