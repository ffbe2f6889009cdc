package steps

import (
	"math"
	"strings"

	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/geom/relate"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/index"
	"github.com/gander-geo/gander/internal/shapes"
	"github.com/gander-geo/gander/internal/table"
)

var nearestNeighborStep = step.Define[NearestNeighbor](step.Doc{
	Name:    "nearest_neighbor",
	Group:   groupJoins,
	Summary: "Add columns from the nearest source feature.",
	Details: "Distance is measured from shape to shape, in the units of the working CRS, which must be projected; shapes that intersect are at 0. " +
		"Ties go to the earlier source row. NULL and empty geometries match nothing. " +
		"A row with nothing in range stays, with NULL fields, unless `rejects` is set.\n\n" +
		"To find each row's nearest other row, name the same layer as `source`, and a unique column as `exclude_same`.",
	AlsoKnownAs: []string{"Join attributes by nearest", "Near", "Generate Near Table", "NeighborFinder"},
	Example: step.Example{
		About: "Find each building's nearest stop.",
		Base:  "buildings",
		Steps: `
- type: nearest_neighbor
  source: stops
  fields: {stop: name}
  distance_field: metres`,
	},
})

// NearestNeighbor is the `nearest_neighbor` step.
type NearestNeighbor struct {
	Source        step.SourceID     `yaml:"source,required" doc:"The features to search."`
	MaxDistance   *float64          `yaml:"max_distance" doc:"Ignore features farther away than this."`
	K             int               `yaml:"k" default:"1" min:"1" doc:"Copy the row for each of up to this many features, nearest first."`
	ExcludeSame   step.SourceColumn `yaml:"exclude_same" doc:"A column on both sides. Features with the row's own value are skipped, so that a layer can search itself."`
	Fields        step.Fields       `yaml:"fields,map" doc:"New columns, each from a column of the source."`
	DistanceField string            `yaml:"distance_field" doc:"A new column for the distance, after the fields."`
	Rejects       step.LayerName    `yaml:"rejects" doc:"Layer for the rows with nothing in range."`
}

// Plan implements [step.Step].
func (s *NearestNeighbor) Plan(p step.Planner, in step.Schema) (step.Schema, step.Operator) {
	n := nearest{
		geometry: p.Geometry(in), source: planSourceLayer(p, &s.Source), rejects: p.Rejects(&s.Rejects, in),
		k: s.K, limit: math.Inf(1), measured: strings.TrimSpace(s.DistanceField) != "",
	}
	p.Projected(nil, "nearest_neighbor")
	if s.MaxDistance != nil {
		n.limit = *s.MaxDistance
	}
	if name := string(s.ExcludeSame); strings.TrimSpace(name) != "" {
		own, theirs := p.Column(in, &s.ExcludeSame, name), p.Column(n.source.Schema(), &s.ExcludeSame, name)
		if own.Index >= 0 {
			n.same = joinKeys{planJoinKey(p, &s.ExcludeSame, p.Value(in, &s.ExcludeSame, step.QuoteName(name)), theirs)}
		}
	}
	in, n.columns = s.Fields.Plan(p, in, n.source.Schema())
	if n.measured {
		in = step.AddColumn(p, in, &s.DistanceField, step.Field{Name: s.DistanceField, Type: table.Float64.Type()})
	}
	near := &step.Nearness{Chain: n.geometry, Source: n.source.geometry, Reach: n.limit, Bound: n.bound}
	return in, step.Divisible(step.Division{Source: n.source.Input, Near: near}, n.run)
}

type nearest struct {
	geometry          step.Column
	source            sourceLayer
	columns           []int
	same              joinKeys
	k                 int
	limit             float64
	measured, rejects bool
}

func (n nearest) run(r step.Run, in step.Stream) (step.Stream, error) {
	source, layer, err := n.source.load(r)
	if err != nil {
		return in, err
	}
	fields, exclusions := source.Select(n.columns), n.exclusions(source)
	var queries work.Local[relate.Query]
	return r.Map(in, func(t *step.Task, b *step.Batch) error {
		excluded, err := exclusions(t.Worker, b)
		if err != nil {
			return err
		}
		rows := n.geometry.Of(b)
		return step.Pair(t, b.Len, &queries, func(_ *step.Worker, q *relate.Query, row int, out *step.Pairs) error {
			found := n.find(q, layer, rows, row, excluded)
			if len(out.Rows) == 0 {
				out.Expect(len(found), n.measured)
			}
			for _, neighbor := range found {
				n.add(out, row, neighbor.ID, neighbor.Distance)
			}
			if len(found) == 0 && !n.rejects {
				n.add(out, row, step.NoMatch, 0)
			}
			return nil
		}, func(pairs *step.Pairs) error { return pairs.Emit(t, b, n.geometry.Index, fields) })
	}), nil
}

func (n *nearest) find(q *relate.Query, layer *relate.Layer, rows *table.Column, row int, excluded exclusion) []index.Neighbor {
	var skip func(int32) bool
	expected := n.k
	if excluded != nil {
		skip, expected = func(feature int32) bool { return excluded(row, feature) }, n.k+1
	}
	q.ExpectNearest(layer, expected, n.limit, rows, row, rows.Len)
	return q.Nearest(layer, rows.Geometry(row), n.k, n.limit, skip)
}

// bound uses that a row's nearest features are no farther than its nearest in a sample.
func (n nearest) bound(w *step.Worker, sample *step.Batch) (func(*step.Worker, *step.Batch) ([]float64, error), error) {
	layer, err := relate.NewLayer(w, shapes.List(n.source.geometry.Of(sample)))
	exclusions := n.exclusions(sample)
	return func(w *step.Worker, b *step.Batch) ([]float64, error) {
		var q relate.Query
		excluded, err := exclusions(w, b)
		reaches := make([]float64, b.Len)
		for row := 0; row < b.Len && err == nil; row++ {
			reaches[row] = n.limit
			if found := n.find(&q, layer, n.geometry.Of(b), row, excluded); len(found) == n.k {
				reaches[row] = found[n.k-1].Distance
			}
		}
		return reaches, err
	}, err
}

func (n *nearest) add(out *step.Pairs, row int, match int32, distance float64) {
	out.Add(row, match)
	if n.measured {
		out.Distances = append(out.Distances, distance)
	}
}

// exclusion reports whether a row and a feature have the same value. It is nil
// without `exclude_same`.
type exclusion func(row int, feature int32) bool

// exclusions numbers the source's values once, and gives the exclusion of each batch.
func (n *nearest) exclusions(source *step.Batch) func(*step.Worker, *step.Batch) (exclusion, error) {
	if n.same == nil {
		return func(*step.Worker, *step.Batch) (exclusion, error) { return nil, nil }
	}
	keys := n.same.newIndex()
	theirs, _ := keys.Assign(keys.sourceKeys(source))
	return func(w *step.Worker, b *step.Batch) (exclusion, error) {
		own, err := keys.find(w, b)
		return func(row int, feature int32) bool { return own[row] != table.NoRow && own[row] == theirs[feature] }, err
	}
}
