package steps

import (
	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/geom/lines"
	"github.com/gander-geo/gander/internal/shapes"
	"github.com/gander-geo/gander/internal/table"
)

var combineLinesStep = step.Define[CombineLines](step.Doc{
	Name:    "combine_lines",
	Group:   groupLines,
	Summary: "Join lines that meet end to end into longer ones.",
	Details: "Within each group, lines join where exactly two ends have the same x and y. Three or more ends stop a chain, and crossings do nothing. " +
		"A joint keeps the Z and M of the line that arrives there; a line that lacks them, in a chain that has them, gets 0.\n\n" +
		"Each chain is one LINESTRING row with the keys, then the aggregates; all other columns vanish. " +
		"Chains come in the order of their first lines and run their way, and a closed chain starts where that line does. " +
		"A multiline counts once in each chain that it is part of, with its whole geometry. " +
		"Other shapes, empty lines and NULL follow the chains, one row each.",
	AlsoKnownAs: []string{"Merge lines", "Unsplit Line", "LineCombiner"},
})

// CombineLines is the `combine_lines` step.
type CombineLines struct {
	Grouping          `yaml:",inline"`
	PreserveDirection bool `yaml:"preserve_direction" default:"true" doc:"Join only an end to a start. If false, lines are reversed to fit."`
}

// Plan implements [step.Step].
func (s *CombineLines) Plan(p step.Planner, in step.Schema) (step.Schema, step.Operator) {
	geometry := p.Geometry(in)
	out, grouping := s.plan(p, in)
	return out, step.Global(in, func(r step.Run, all *step.Batch) (*step.Batch, error) {
		if all.Len == 0 {
			return &step.Batch{}, nil
		}
		w, grouper := r.Worker(), table.NewGrouper()
		keys, err := grouping.keysOf(w, all)
		if err != nil {
			return nil, err
		}
		groups, _ := grouper.Assign(grouper.Keys(all.Len, keys.Columns...))
		chains, err := lines.Combine(w, shapes.List(geometry.Of(all)), groups, s.PreserveDirection)
		if err != nil {
			return nil, err
		}
		members := make([]int32, chains.Len()) // any row of a chain has its keys
		for i := len(chains.Of) - 1; i >= 0; i-- {
			members[chains.Of[i]] = chains.Features[i]
		}
		keys, sums := keys.Take(members), grouping.aggregates.start()
		if err := sums.addRepeating(w, all, chains.Features, chains.Of); err != nil {
			return nil, err
		}
		columns, err := sums.result(w, keys)
		if err != nil {
			return nil, err
		}
		joined := table.NewColumn(table.Geometry.Type(), chains.Len()).Reserve(len(geometry.Of(all).Data))
		for chain := range chains.Len() {
			joined.Data = chains.Append(joined.Data, chain)
			joined.EndGeometry()
		}
		return keys.Append(columns...).Append(joined), nil
	})
}

// addRepeating is add for rows that may repeat. A row's inputs are evaluated only
// once, so that a large multiline is not measured again for each of its parts.
func (t *tally) addRepeating(w *step.Worker, b *step.Batch, rows, groups []int32) error {
	return w.ForEach(len(t.columns), func(w *step.Worker, i int) error {
		inputs, err := t.columns[i].Inputs(w, b, nil)
		if err != nil {
			return err
		}
		return step.At(t.accumulators[i].Add(table.NewBatch(b.Len, inputs...).Take(rows).Columns, groups), &step.Batch{})
	})
}
