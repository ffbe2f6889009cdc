package steps

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/dissolve"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/shapes"
	"github.com/gander-geo/gander/internal/table"
)

var dissolveStep = step.Define[Dissolve](step.Doc{
	Name:    "dissolve",
	Group:   groupGeometry,
	Summary: "Make one row of each group, with the union of its shapes.",
	Details: "The result has the keys, then the aggregates; all other columns vanish. Groups come in order of first appearance, " +
		"and NULL keys group together. A table without geometry is grouped in the same way.\n\n" +
		"The union is valid: in several parts where shapes are apart or meet only at points, a collection where dimensions differ, " +
		"and empty if no row has a shape. Lines are cut where they meet, not joined; `combine_lines` joins them.",
	AlsoKnownAs: []string{"Dissolve", "Aggregate", "Summary Statistics", "Dissolver", "Group by"},
	Example: step.Example{
		About: "Merge the districts into wards.",
		Base:  "districts",
		Steps: `
- type: dissolve
  by: [ward]
  aggregates:
    - {from: name, how: all, to: districts}`,
	},
})

// unionWeight is the memory that a union may need for each byte of its shapes.
const unionWeight = 3

// Dissolve is the `dissolve` step.
type Dissolve struct {
	Grouping `yaml:",inline"`
}

// Plan implements [step.Step].
func (s *Dissolve) Plan(p step.Planner, in step.Schema) (step.Schema, step.Operator) {
	out, grouping := s.plan(p, in)
	d := dissolving{grouping: grouping, in: in, out: out, geometry: in.Geometry()}
	if d.geometry >= 0 {
		p.Geometry(in)
	}
	division := d.division()
	division.Grows = d.geometry < 0 && !grouping.aggregates.buffer()
	return out, step.Divisible(division, d.run)
}

// dissolving is a planned [Dissolve].
type dissolving struct {
	grouping
	in, out  step.Schema
	geometry int // -1 for a table
}

func (d dissolving) division() step.Division {
	division := d.grouping.division(tallyWeight)
	if division.Oversized = d.run; d.geometry >= 0 {
		division.Weight, division.Oversized = unionWeight, d.runInPieces
	}
	return division
}

func (d dissolving) run(r step.Run, rows step.Stream) (step.Stream, error) {
	var all [][]geom.WKB
	var groups [][]int32
	result, rest, err := d.fold(r, rows, d.in, func(b *step.Batch, of []int32) error {
		if d.geometry >= 0 {
			all, groups = append(all, shapes.List(b.Columns[d.geometry])), append(groups, slices.Clone(of))
		}
		return nil
	})
	if err == nil && d.geometry >= 0 && result.Len > 0 {
		var unions *table.Column
		unions, err = uniteGroups(r.Worker(), d.keySchema, result, slices.Concat(all...), table.MembersOf(slices.Concat(groups...), result.Len))
		result = result.Append(unions)
	}
	if err != nil {
		return rows, err
	}
	return d.followByRest(r, result, rest)
}

// followByRest is a result, and then the groups of any rows that had no room in it.
func (d dissolving) followByRest(r step.Run, result *step.Batch, rest step.Spool) (step.Stream, error) {
	if rest == nil {
		return r.Rows(result), nil
	}
	first, errFirst := setAside(r, r.Rows(result), d.out)
	later, errLater := rest.Done()
	if err := cmp.Or(errFirst, errLater); err != nil {
		return step.Stream{}, err
	}
	rows, errFirst := r.Stream(first)
	more, errLater := operate(r, later, step.Divisible(d.division(), d.run))
	return rows.Then(more), cmp.Or(errFirst, errLater)
}

func uniteGroups(w *step.Worker, keys step.Schema, groups *step.Batch, all []geom.WKB, members table.Members) (*table.Column, error) {
	var uniter dissolve.Uniter
	start := func(groups int) *table.Column { return table.NewColumn(table.Geometry.Type(), groups) }
	parts, err := work.Gather(w, groups.Len, start, func(w *step.Worker, out *table.Column, from, to int) (err error) {
		var own []geom.WKB
		for group := from; group < to; group++ {
			own = slices.Grow(own[:0], len(members.Of(group)))
			for _, row := range members.Of(group) {
				own = append(own, all[row])
			}
			if out.Data, err = uniter.Append(w, out.Data, own); err != nil {
				return inGroup(keys, groups, group, err)
			}
			out.EndGeometry()
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return table.ConcatColumns(parts), nil
}

func inGroup(keys step.Schema, groups *step.Batch, group int, err error) error {
	return fmt.Errorf("%s: %w", cmp.Or(describeKey(keys, groups, group), "all rows"), err)
}
