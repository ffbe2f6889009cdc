package manual

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/gander-geo/gander/engine"
	"github.com/gander-geo/gander/engine/reference"
	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/testdata/town"
)

func (g *generator) steps() {
	index := notice + "# Steps\n\nEach page has a step's rules, its keys, and an example on the [sample town](../tutorial.md) with its result. " +
		"`gander help STEP` prints the same in a terminal. The [rules that all steps share](../pipeline.md#steps) are with the pipeline file.\n"
	for _, group := range reference.ByGroup(g.engine.Registry().Steps, func(d step.Definition) string { return d.Group }) {
		table := reference.Table{{"Step", "What it does", "In QGIS, ArcGIS and FME"}}
		for _, d := range group {
			table = append(table, []string{fmt.Sprintf("[`%s`](%[1]s.md)", d.Name), d.Summary, strings.Join(d.AlsoKnownAs, ", ")})
			g.files["steps/"+d.Name+".md"] = []byte(notice + reference.Step(d).Markdown() + g.outcome(d) +
				"\n[All steps](README.md) · [Rules that all steps share](../pipeline.md#steps)\n")
		}
		index += "\n## " + group[0].Group + "\n\n" + table.Markdown() + "\n"
	}
	g.files["steps/README.md"] = []byte(index)
}

// outcome runs a step's example, and shows the result.
func (g *generator) outcome(d step.Definition) string {
	if d.Example.Online {
		return ""
	}
	result := g.collect(town.Flow(d.Example) + anyOutput)
	if result == nil {
		return ""
	}
	text := "\n" + rowTable(result)
	if result.HasGeometry() {
		g.files["steps/"+d.Name+".svg"] = g.beforeAndAfter(d, result).SVG()
		text = fmt.Sprintf("\n![The rows before and after %s](%[1]s.svg)\n", d.Name) + text
	}
	return text
}

const anyOutput = "output: {path: unused.gpkg, layer: rows}\n"

// collect gives a pipeline's first layer; nil if it fails.
func (g *generator) collect(text string) *engine.Table {
	pipeline, err := g.engine.Parse("example.yaml", []byte(text))
	if g.fail(err); err != nil {
		return nil
	}
	tables, _, err := pipeline.Collect(g.ctx, engine.Options{Dir: g.townDir})
	if g.fail(err); err != nil {
		return nil
	}
	return tables[0]
}

func rowTable(rows *engine.Table) string {
	const most = 8
	table := reference.Table{nil}
	for _, column := range rows.Columns() {
		table[0] = append(table[0], column.Name)
	}
	for row := range min(rows.Len(), most) {
		var cells []string
		for column := range rows.Columns() {
			cells = append(cells, cell(rows, row, column))
		}
		table = append(table, cells)
	}
	if rows.Len() > most {
		return table.Markdown() + fmt.Sprintf("\n\nThese are the first %d of %d rows.\n", most, rows.Len())
	}
	return table.Markdown() + "\n"
}

// cell spells a value briefly: numbers to one decimal, and a geometry by its type and vertices.
func cell(rows *engine.Table, row, column int) string {
	text, ok := rows.Text(row, column)
	switch kind := rows.Columns()[column].Type; {
	case !ok:
		return "NULL"
	case kind == "GEOMETRY":
		name, _, _ := strings.Cut(text, " ")
		if commas := strings.Count(text, ","); commas > 0 {
			return fmt.Sprintf("%s, %d vertices", name, commas+1)
		}
		return name
	case kind == "DOUBLE":
		if number, err := strconv.ParseFloat(text, 64); err == nil {
			return strconv.FormatFloat(math.Round(number*10)/10, 'f', -1, 64)
		}
	}
	return text
}
