package steps

import (
	"slices"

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
	Example: step.Example{
		About: "Join the stretches of each street, and note its highest speed limit.",
		Base:  "streets",
		Steps: `
- type: combine_lines
  by: [name]
  aggregates:
    - {from: speed, how: max, to: top_speed}`,
	},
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
	return out, func(r step.Run, rows step.Stream) (step.Stream, error) {
		all, err := r.Collect(rows, in)
		if err != nil || all.Len == 0 {
			return r.Rows(), err
		}
		chains, columns, err := s.combine(r.Worker(), grouping, all, geometry)
		if err != nil {
			return rows, step.At(err, all)
		}
		r.CountMerged(all.Len)
		r.CountAdded(chains.Len())
		size := len(geometry.Of(all).Data) / chains.Len()
		return step.Generate(chains.Len(), func(from, to int) *step.Batch {
			joined := table.NewColumn(table.Geometry.Type(), to-from).Reserve(size * (to - from))
			for chain := from; chain < to; chain++ {
				joined.Data = chains.Append(joined.Data, chain)
				joined.EndGeometry()
			}
			return columns.Slice(from, to).Append(joined)
		}), nil
	}
}

// combine gives the chains, and a row of keys and aggregates for each.
func (s *CombineLines) combine(w *step.Worker, g grouping, all *step.Batch, geometry step.Column) (*lines.Chains, *step.Batch, error) {
	keys, err := g.keysOf(w, all)
	if err != nil {
		return nil, nil, err
	}
	grouper := table.NewGrouper()
	groups, _ := grouper.Assign(grouper.Keys(all.Len, keys.Columns...))
	chains := lines.Combine(shapes.List(geometry.Of(all)), groups, s.PreserveDirection)
	founders := make([]int32, chains.Len())
	for i, chain := range slices.Backward(chains.Of) {
		founders[chain] = chains.Features[i]
	}
	keys, sums := keys.Take(founders), g.aggregates.start()
	if err := sums.addRepeating(w, all, chains.Features, chains.Of); err != nil {
		return nil, nil, err
	}
	columns, err := sums.result(w, keys)
	return chains, keys.Append(columns...), err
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
