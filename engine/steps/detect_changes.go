package steps

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/internal/table"
)

var detectChangesStep = step.Define[DetectChanges](step.Doc{
	Name:    "detect_changes",
	Group:   groupRows,
	Summary: "Mark rows as added, changed, unchanged or removed since an older version.",
	Details: "The chain's rows come first, with their own values: `added` if the source lacks the key, " +
		"`changed` if a compared column or the geometry differs, else `unchanged`. " +
		"The source's rows whose key the chain lacks follow, as `removed`.\n\n" +
		"Columns are paired as in `merge`, and values agree as in `remove_duplicates`, so NULL agrees with NULL. " +
		"A key that repeats on either side fails the run.",
	AlsoKnownAs: []string{"Detect dataset changes", "Feature Compare", "ChangeDetector"},
	Example: step.Example{
		About: "See what has become of the stops since the last survey.",
		Base:  "stops",
		Steps: `
- type: detect_changes
  source: old_stops
  key: [name]`,
	},
})

// DetectChanges is the `detect_changes` step.
type DetectChanges struct {
	Source      step.SourceID     `yaml:"source,required" doc:"The older version."`
	Key         []step.ColumnName `yaml:"key,required" doc:"The columns that identify a row, on both sides."`
	Compare     []step.ColumnName `yaml:"compare" doc:"The columns to compare. Unless set, all that both sides have, except OGC_FID, fid and OBJECTID."`
	Geometry    *bool             `yaml:"geometry" doc:"Whether to compare the geometry. Unless set, it is compared if both sides have one."`
	ChangeField string            `yaml:"change_field" default:"change" doc:"The name of the new column."`
}

// Plan implements [step.Step].
func (s *DetectChanges) Plan(p step.Planner, in step.Schema) (step.Schema, step.Operator) {
	source := p.Source(&s.Source)
	older := source.Schema()
	c := comparison{source: string(s.Source)}
	c.both, c.fitChain, c.fitSource = pairColumns(p, &s.Source, in, older)
	onBothSides := func(names []step.ColumnName) (columns []int) {
		for i, name := range names {
			if p.Column(in, &names[i], string(name)).Index >= 0 || in.Partial {
				p.Within(fmt.Sprintf("source %q", s.Source)).Column(older, &names[i], string(name))
			}
			columns = append(columns, c.both.Index(string(name)))
		}
		return columns
	}
	if c.key, c.compared = onBothSides(s.Key), onBothSides(s.Compare); len(s.Key) == 0 {
		p.Errorf(&s.Key, "`key` needs at least one column")
	}
	if s.Compare == nil {
		c.compared = sharedColumns(in, older)
	}
	if s.Geometry != nil && *s.Geometry || s.Geometry == nil && in.Geometry() >= 0 && older.Geometry() >= 0 {
		c.compared = append(c.compared, p.Geometry(in).Index)
		p.Geometry(older)
	}
	out := step.AddColumn(p, c.both, &s.ChangeField, step.Field{Name: s.ChangeField, Type: table.Text.Type()})
	return out, func(r step.Run, chain step.Stream) (step.Stream, error) {
		rows, err := r.Load(source)
		if err != nil {
			return step.Stream{}, err
		}
		d := &changeDetector{comparison: c, keys: table.NewGrouper(), reserve: r.Reserve}
		if err := d.index(rows); err != nil {
			return step.Stream{}, step.At(err, rows)
		}
		numbered := d.older.Append(table.FromValues(table.Int32.Type(), table.Sequence(rows.Len), nil))
		return r.Map(chain, d.markNewer).Then(r.Map(r.Rows(numbered), d.markRemoved)), nil
	}
}

// sharedColumns lists the chain's attributes that the source has too. Feature
// ids are left out, since they tell only where a row stands in its file.
func sharedColumns(chain, source step.Schema) (columns []int) {
	for i, f := range chain.Fields {
		isID := slices.ContainsFunc([]string{table.FeatureIDName, "fid", "OBJECTID"},
			func(name string) bool { return strings.EqualFold(name, f.Name) })
		if !isID && i != chain.Geometry() && source.Index(f.Name) >= 0 {
			columns = append(columns, i)
		}
	}
	return columns
}

type comparison struct {
	source              string
	both                step.Schema
	fitChain, fitSource fitting
	key, compared       []int // columns of both
}

// changeDetector numbers the older rows' keys first, so that a key's group is
// its older row, if it has one.
type changeDetector struct {
	comparison
	older   *step.Batch
	keys    *table.Grouper
	inChain table.Mask // of groups
	reserve func(bytes int) error
}

func (d *changeDetector) index(rows *step.Batch) (err error) {
	if d.older, err = d.fitSource(rows); err != nil {
		return err
	}
	groups, _, err := assignKeys(d.keys, agreeingKeys(d.keys, d.older.Select(d.key)), d.reserve)
	if err != nil {
		return err
	}
	for row, group := range groups {
		if int(group) != row {
			return d.repeatedKey(d.older, row, fmt.Sprintf("source %q", d.source))
		}
	}
	return nil
}

func (d *changeDetector) repeatedKey(b *step.Batch, row int, side string) error {
	key := describeKey(d.both.Select(d.key), b.Select(d.key), row)
	return step.RowErrorf(row, "the key %s repeats in %s; add columns to `key`, or remove the duplicates first", key, side)
}

func (d *changeDetector) markNewer(t *step.Task, b *step.Batch) error {
	b, err := d.fitChain(b)
	if err != nil {
		return err
	}
	keys := agreeingKeys(d.keys, b.Select(d.key))
	var groups []int32
	err = t.InOrder(func() (err error) {
		if groups, _, err = assignKeys(d.keys, keys, d.reserve); err != nil {
			return err
		}
		for row, group := range groups {
			if d.inChain.Has(int(group)) {
				return d.repeatedKey(b, row, "the newer rows")
			}
			d.inChain.Add(int(group))
		}
		return nil
	})
	if err != nil {
		return err
	}
	return t.Emit(b.Append(d.changes(b, groups)))
}

func (d *changeDetector) changes(newer *step.Batch, groups []int32) *table.Column {
	tests := make([]func(row, olderRow int) bool, len(d.compared))
	for i, column := range d.compared {
		tests[i] = differing(newer.Columns[column], d.older.Columns[column])
	}
	changes := table.NewColumn(table.Text.Type(), newer.Len)
	for row, group := range groups {
		switch {
		case int(group) >= d.older.Len:
			changes.AppendText("added")
		case slices.ContainsFunc(tests, func(differ func(int, int) bool) bool { return differ(row, int(group)) }):
			changes.AppendText("changed")
		default:
			changes.AppendText("unchanged")
		}
	}
	return changes
}

// differing tests whether a row of a disagrees with a row of b.
func differing(a, b *table.Column) func(i, j int) bool {
	if a.Type.Kind != table.Geometry {
		compare := table.Compare(a, b)
		return func(i, j int) bool { return compare(i, j) != 0 }
	}
	var left, right []byte
	return func(i, j int) bool {
		g, h := a.Geometry(i), b.Geometry(j)
		if bytes.Equal(g, h) || g.IsNull() || h.IsNull() {
			return g.IsNull() != h.IsNull()
		}
		left, right = geom.AppendCanonical(left[:0], g), geom.AppendCanonical(right[:0], h)
		return !bytes.Equal(left, right)
	}
}

// markRemoved takes the older rows, with their numbers in a last column, once
// all the newer ones have passed.
func (d *changeDetector) markRemoved(t *step.Task, b *step.Batch) error {
	last := len(b.Columns) - 1
	numbers := table.Values[int32](b.Columns[last])
	removed := b.Take(slices.DeleteFunc(table.Sequence(b.Len), func(row int32) bool { return d.inChain.Has(int(numbers[row])) }))
	t.CountAdded(removed.Len)
	return t.Emit(removed.Replace(last, table.TextColumn("removed").Repeat(removed.Len)))
}
