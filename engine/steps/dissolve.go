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
const unionWeight = 5

// Dissolve is the `dissolve` step.
type Dissolve struct {
	Grouping `yaml:",inline"`
}

// Plan implements [step.Step].
func (s *Dissolve) Plan(p step.Planner, in step.Schema) (step.Schema, step.Operator) {
	out, grouping := s.plan(p, in)
	geometry := in.Geometry()
	division := grouping.division(2)
	if division.Streams = geometry < 0; geometry >= 0 {
		p.Geometry(in)
		division.Weight = unionWeight
	}
	return out, step.Divisible(division, func(r step.Run, rows step.Stream) (step.Stream, error) {
		var all [][]geom.WKB
		var groups [][]int32
		result, err := grouping.fold(r, rows, func(b *step.Batch, of []int32) {
			if geometry >= 0 {
				all, groups = append(all, shapes.List(b.Columns[geometry])), append(groups, slices.Clone(of))
			}
		})
		if err != nil || geometry < 0 || result.Len == 0 {
			return r.Rows(result), err
		}
		members := table.MembersOf(slices.Concat(groups...), result.Len)
		unions, err := uniteGroups(r.Worker(), grouping.keySchema, result, slices.Concat(all...), members)
		return r.Rows(result.Append(unions)), err
	})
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
				return fmt.Errorf("%s: %w", cmp.Or(describeKey(keys, groups, group), "all rows"), err)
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
