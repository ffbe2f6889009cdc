package steps

import (
	"cmp"

	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/table"
)

var attributeJoinStep = step.Define[AttributeJoin](step.Doc{
	Name:    "attribute_join",
	Group:   groupJoins,
	Summary: "Add columns from the source rows that have the same key.",
	Details: "Case and spaces count, and NULL equals nothing. Text against a number is compared as numbers, so `'007'` equals 7; " +
		"text that is no number matches nothing. A row without a match stays, with NULL fields, unless `rejects` is set.\n\n" +
		"The first match is the earliest source row. With `match: summarize`, `count` and `count_distinct` give 0 for a row without one. " +
		"Neither side needs geometry.",
	AlsoKnownAs: []string{"Join attributes by field value", "Join Field", "FeatureJoiner", "FeatureMerger"},
	Example: step.Example{
		About: "Give each district its population, from a table.",
		Base:  "districts",
		Steps: `
- type: attribute_join
  source: census
  left: name
  right: district
  fields: {people: people}`,
	},
})

// AttributeJoin is the `attribute_join` step.
type AttributeJoin struct {
	Source  step.SourceID       `yaml:"source,required" doc:"The rows to join."`
	Left    []step.SQL          `yaml:"left,required,single" doc:"The row's key: an expression, or a list of them."`
	Right   []step.SourceColumn `yaml:"right,required,single" doc:"The source's key: a column for each of left."`
	Match   string              `yaml:"match" default:"first" enum:"first all summarize" doc:"Use the first match, copy the row for each, or sum them up."`
	Fields  JoinFields          `yaml:"fields,map" doc:"New columns: each a source column or, with summarize, an aggregate."`
	Rejects step.LayerName      `yaml:"rejects" doc:"Layer for the rows without a match."`
}

// Plan implements [step.Step].
func (s *AttributeJoin) Plan(p step.Planner, in step.Schema) (step.Schema, step.Operator) {
	source := p.Source(&s.Source)
	join := attributeJoin{source: source, rejects: p.Rejects(&s.Rejects, in)}
	if len(s.Left) != len(s.Right) || len(s.Left) == 0 {
		p.Errorf(&s.Right, "`left` and `right` need the same number of keys, and at least one")
	}
	for i := range min(len(s.Left), len(s.Right)) {
		left, right := p.Value(in, &s.Left[i], s.Left[i]), p.Column(source.Schema(), &s.Right[i], string(s.Right[i]))
		join.keys = append(join.keys, planJoinKey(p, &s.Right[i], left, right))
	}
	division := join.keys.division(source)
	if s.Match == matchSummarize {
		out, summaries := s.Fields.planSummaries(p, in, source.Schema())
		division.Weight, division.Grows = tallyWeight, true
		return out, step.Divisible(division, join.summarize(summaries))
	}
	out, columns := s.Fields.planCopies(p, in, source.Schema())
	return out, step.Divisible(division, join.copy(columns, s.Match == "all"))
}

type attributeJoin struct {
	source  step.Input
	keys    joinKeys
	rejects bool
}

func (j attributeJoin) copy(columns []int, all bool) step.Operator {
	return func(r step.Run, in step.Stream) (step.Stream, error) {
		source, err := r.Load(j.source)
		if err != nil {
			return in, err
		}
		index, fields := j.keys.newIndex(), source.Select(columns)
		groups, firsts := index.Assign(index.sourceKeys(source))
		var members table.Members
		if all {
			members = table.MembersOf(groups, index.Len())
		}
		var none work.Local[struct{}]
		return r.Map(in, func(t *step.Task, b *step.Batch) error {
			found, err := index.find(t.Worker, b)
			if err != nil {
				return err
			}
			if !all {
				return j.firstMatches(found, firsts).Emit(t, b, -1, fields)
			}
			return step.Pair(t, b.Len, &none, func(_ *step.Worker, _ *struct{}, row int, out *step.Pairs) error {
				if group := found[row]; group != table.NoRow {
					for _, match := range members.Of(int(group)) {
						out.Add(row, match)
					}
				} else if !j.rejects {
					out.Add(row, step.NoMatch)
				}
				return nil
			}, func(pairs *step.Pairs) error { return pairs.Emit(t, b, -1, fields) })
		}), nil
	}
}

// firstMatches pairs each row with the first source row of the group that was found for it.
func (j attributeJoin) firstMatches(found, firsts []int32) *step.Pairs {
	rows, matches := make([]int32, 0, len(found)), found[:0]
	for row, group := range found {
		if group != table.NoRow {
			rows, matches = append(rows, int32(row)), append(matches, firsts[group])
		} else if !j.rejects {
			rows, matches = append(rows, int32(row)), append(matches, step.NoMatch)
		}
	}
	return &step.Pairs{Rows: rows, Matches: matches}
}

// summarize sums the source up by key as it streams by, and then joins the sums.
func (j attributeJoin) summarize(s summaries) step.Operator {
	return func(r step.Run, in step.Stream) (step.Stream, error) {
		index, sums := j.keys.newIndex(), s.start()
		source, err := r.Stream(j.source)
		if err != nil {
			return in, err
		}
		// A source that proves too large is still read to its end, so that its rows are counted.
		var excess error
		err = r.Drain(source, func(t *step.Task, b *step.Batch) error {
			keys := index.sourceKeys(b)
			inputs, err := sums.inputs(t.Worker, b, nil)
			if err != nil {
				return err
			}
			return t.Later(func() error {
				if excess != nil {
					return nil
				}
				groups, founders := index.Assign(keys)
				err := sums.addAll(inputs, groups)
				excess = r.Reserve(s.costOf(b, founders) + sums.growth())
				return err
			})
		})
		if err = cmp.Or(err, excess); err != nil {
			return in, err
		}
		unmatched := index.Len() // one more group, which stays empty
		columns, err := s.finish(r.Worker(), sums, unmatched+1, table.Sequence(unmatched))
		fields := table.NewBatch(unmatched+1, columns...)
		return r.Map(in, func(t *step.Task, b *step.Batch) error {
			found, err := index.find(t.Worker, b)
			if err != nil {
				return err
			}
			var pairs step.Pairs
			for row, group := range found {
				if group != table.NoRow {
					pairs.Add(row, group)
				} else if !j.rejects {
					pairs.Add(row, int32(unmatched))
				}
			}
			return pairs.Emit(t, b, -1, fields)
		}), err
	}
}
