package steps

import (
	"strings"

	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/internal/table"
)

var removeDuplicatesStep = step.Define[RemoveDuplicates](step.Doc{
	Name:    "remove_duplicates",
	Group:   groupRows,
	Summary: "Keep the first of each set of rows that agree.",
	Details: "Give `by`, `geometry` or both. NULL agrees with NULL.\n\n" +
		"Geometries agree when they have the same type and coordinates, heights included, " +
		"whatever their direction, the start of their rings, and the order of their parts and holes. " +
		"An extra vertex on a straight edge makes them differ, and so does single against multi.\n\n" +
		"Each distinct key is held in memory; the rows are not.",
	AlsoKnownAs: []string{"Delete duplicates by attribute", "Delete Identical", "DuplicateFilter"},
	Example: step.Example{
		About: "Keep the first sighting of each bird.",
		Base:  "sightings",
		Steps: `
- type: remove_duplicates
  by: [bird]`,
	},
})

// RemoveDuplicates is the `remove_duplicates` step.
type RemoveDuplicates struct {
	By       []step.ColumnName `yaml:"by" doc:"The columns that must agree."`
	Geometry bool              `yaml:"geometry" doc:"Whether the geometries must agree."`
	Rejects  step.LayerName    `yaml:"rejects" doc:"Layer for all but the first of each set."`
}

// Plan implements [step.Step].
func (s *RemoveDuplicates) Plan(p step.Planner, in step.Schema) (step.Schema, step.Operator) {
	var key []int
	for i := range s.By {
		if name := strings.TrimSpace(string(s.By[i])); name != "" {
			key = append(key, p.Column(in, &s.By[i], name).Index)
		}
	}
	if s.Geometry {
		key = append(key, p.Geometry(in).Index)
	}
	if len(key) == 0 {
		p.Errorf(nil, "remove_duplicates needs columns in `by`, or `geometry: true`")
	}
	p.Rejects(&s.Rejects, in)
	division := step.Division{Weight: 1, Streams: !s.Geometry, Keys: func(_ *step.Worker, b *step.Batch) ([]*table.Column, error) {
		return canonical(b.Select(key)).Columns, nil
	}}
	return in, step.Divisible(division, func(r step.Run, rows step.Stream) (step.Stream, error) {
		seen := table.NewGrouper()
		return r.Map(rows, func(t *step.Task, b *step.Batch) error {
			keys := agreeingKeys(seen, b.Select(key))
			var firsts []int32
			err := t.InOrder(func() (err error) {
				_, firsts, err = assignKeys(seen, keys, r.Reserve)
				return err
			})
			if err != nil {
				return err
			}
			return t.Keep(b, firsts)
		}), nil
	})
}

// assignKeys is [table.Grouper.Assign], with the memory that it takes reserved.
func assignKeys(g *table.Grouper, keys table.Keys, reserve func(bytes int) error) (groups, founders []int32, err error) {
	before := g.Size()
	groups, founders = g.Assign(keys)
	return groups, founders, reserve(g.Size() - before)
}

// agreeingKeys prepares keys that are equal for rows that agree in all columns of b.
func agreeingKeys(g *table.Grouper, b *step.Batch) table.Keys {
	return g.Keys(b.Len, canonical(b).Columns...)
}

// canonical spells geometries that agree in one way.
func canonical(b *step.Batch) *step.Batch {
	for i, c := range b.Columns {
		if c.Type.Kind != table.Geometry {
			continue
		}
		spelt := table.NewColumn(c.Type, c.Len).Reserve(c.Size())
		for row := range c.Len {
			if !c.IsNull(row) {
				spelt.Data = geom.AppendCanonical(spelt.Data, c.Geometry(row))
			}
			spelt.EndGeometry()
		}
		b = b.Replace(i, spelt)
	}
	return b
}
