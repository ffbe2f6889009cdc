package manual

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gander-geo/gander/engine"
	"github.com/gander-geo/gander/engine/reference"
	"github.com/gander-geo/gander/engine/steps"
	"github.com/gander-geo/gander/io/format"
)

// tables are those that a page written by hand may ask for.
func tables(registry engine.Registry) map[string]reference.Table {
	return map[string]reference.Table{
		"file":           reference.Keys(engine.File{}),
		"metadata":       reference.Keys(engine.Metadata{}),
		"pipeline":       reference.Keys(engine.Job{}),
		"source":         reference.Keys(engine.Source{}),
		"derived source": reference.Keys(engine.DerivedSource{}),
		"step":           reference.Keys(engine.Step{}),
		"layer":          reference.Keys(engine.Layer{}),
		"item":           reference.Keys(engine.Item{}),
		"codelist":       reference.Keys(engine.Codelist{}),
		"case":           reference.Keys(engine.Case{}),
		"aggregate":      reference.Keys(steps.Aggregate{}),
		"formats":        formatTable(registry.Formats),
	}
}

func formatTable(formats []format.Format) reference.Table {
	yes := map[bool]string{true: "yes", false: "no"}
	table := reference.Table{{"`format`", "Known by", "Read", "Write", "Own keys", "Notes"}}
	for _, f := range formats {
		signs := slices.Clone(f.Suffixes)
		for _, scheme := range f.Schemes {
			signs = append(signs, scheme+"://")
		}
		table = append(table, []string{codes(f.Name), codes(signs...), yes[f.Open != nil], yes[f.Create != nil], codes(f.Keys...), f.Summary})
	}
	return table
}

func functionsPage(registry engine.Registry) string {
	var contents []string
	var sections strings.Builder
	var pages []reference.Page
	for _, f := range registry.Functions {
		pages = append(pages, reference.Function(f))
	}
	for _, group := range reference.ByGroup(pages, func(p reference.Page) string { return p.Group }) {
		heading := group[0].Group
		contents = append(contents, fmt.Sprintf("[%s](%s)", heading, anchor(heading)))
		slices.SortStableFunc(group, func(a, b reference.Page) int {
			return strings.Compare(strings.ToLower(a.Title), strings.ToLower(b.Title))
		})
		fmt.Fprintf(&sections, "\n## %s\n\n%s\n", heading, strings.TrimSpace(group[0].About+"\n\n"+reference.Functions(group).Markdown()))
	}
	return notice + "# Functions\n\n" +
		"These are the functions of [expressions](expressions.md). Names ignore case, arguments in [brackets] are optional, " +
		"and a NULL argument gives NULL unless the entry says otherwise. `gander help NAME` prints one entry.\n\n" +
		strings.Join(append(contents, "[Mapping funcs](#mapping-funcs)"), " · ") + "\n" + sections.String() +
		"\n## Mapping funcs\n\nThese are not SQL: they are the values of a [mapping item's](pipeline.md#mapping) `func`. " +
		"Those that read the geometry give NULL where it is NULL, and never depend on the layer's CRS.\n\n" + reference.Funcs().Markdown() + "\n"
}
