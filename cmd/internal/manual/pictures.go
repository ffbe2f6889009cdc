package manual

import (
	"fmt"
	"image/color"
	"slices"
	"strings"

	"github.com/gander-geo/gander/cmd/internal/picture"
	"github.com/gander-geo/gander/engine"
	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/testdata/town"
)

// The colours of the town's features.
const (
	land      = 0xcfc8b8
	water     = 0x8fc1e3
	greenery  = 0x7fb069
	masonry   = 0x8a7f76
	neutral   = 0x5f7284
	highlight = 0xe8833a
)

func (g *generator) read(id string) *engine.Table {
	return g.collect(town.Flow(step.Example{Base: id}) + anyOutput)
}

// layer draws rows in one colour, labelled by their first column if so asked.
func (g *generator) layer(rows *engine.Table, hex uint32, labelled bool) picture.Layer {
	if rows == nil || !rows.HasGeometry() {
		return picture.Layer{}
	}
	layer, err := picture.Rows(rows)
	g.fail(err)
	if layer.Colors = []color.NRGBA{picture.RGB(hex)}; labelled && len(rows.Columns()) > 1 {
		layer.Labels = values(rows, 0)
	}
	return layer
}

func values(rows *engine.Table, column int) (texts []string) {
	for row := range rows.Len() {
		texts = append(texts, strings.TrimPrefix(cell(rows, row, column), "NULL"))
	}
	return texts
}

// backdrop is the town's land, river and streets, by which to find one's way.
func (g *generator) backdrop(strength uint8, riverWidth float64) []picture.Layer {
	layers := []picture.Layer{g.layer(g.read("districts"), land, false), g.layer(g.read("river"), water, false), g.layer(g.read("streets"), 0xffffff, false)}
	layers[1].LineWidth, layers[2].LineWidth = riverWidth, riverWidth/2
	for i := range layers {
		layers[i].Backdrop = true
	}
	for _, layer := range layers[:2] {
		for i := range layer.Colors { // none if reading failed
			layer.Colors[i].A = strength
		}
	}
	return layers
}

func (g *generator) beforeAndAfter(d step.Definition, result *engine.Table) picture.Picture {
	base := g.read(d.Example.Base)
	if base == nil {
		return picture.Picture{}
	}
	maps, backdrop := []picture.Map{g.before(d, base), g.after(d, base, result)}, g.backdrop(0x70, 7)
	backdrop[0].Backdrop = d.Example.Base == "plots" // too small to see on a map of the whole town
	for i := range maps {
		rows := &maps[i].Layers[0]
		rows.Ends, rows.Vertices = true, slices.Contains([]string{"densify", "simplify", "snap_to_grid", "subdivide"}, d.Name)
		maps[i].Layers = slices.Concat(backdrop, maps[i].Layers)
	}
	return picture.Picture{Width: 400, Height: 290, Maps: maps}
}

func (g *generator) before(d step.Definition, base *engine.Table) picture.Map {
	m := picture.Map{Title: "Before: " + d.Example.Base, Layers: []picture.Layer{g.layer(base, neutral, true)}}
	if !base.HasGeometry() {
		m.Title += ", a table without geometry"
	}
	for _, id := range town.Layers(d.Example)[1:] {
		if rows := g.read(id); rows != nil && rows.HasGeometry() {
			m.Layers[0].Labels = nil
			m.Layers, m.Title = append(m.Layers, g.layer(rows, highlight, true)), m.Title+", and "+id+" in orange"
		}
	}
	return m
}

// after shows the values of the first new column if that is the point of the
// step, and otherwise tells the rows apart.
func (g *generator) after(d step.Definition, base, result *engine.Table) picture.Map {
	title, layer := "After "+d.Name, g.layer(result, neutral, result.Len() <= 8)
	layer.Colors = picture.Palette()
	switch column := firstNewColumn(base, result); {
	case d.Name == "sort":
		for row := range layer.Labels {
			layer.Labels[row] = fmt.Sprintf("%d. %s", row+1, layer.Labels[row])
		}
	case column >= 0 && !slices.Contains([]string{"combine_lines", "make_grid", "merge"}, d.Name):
		layer.Labels, title = values(result, column), title+": "+result.Columns()[column].Name
		layer.Colors = colorsByValue(layer.Labels)
	}
	return picture.Map{Title: title, Layers: []picture.Layer{layer}}
}

func firstNewColumn(before, after *engine.Table) int {
	return slices.IndexFunc(after.Columns(), func(c engine.Column) bool {
		return c.Name != "geom" && !slices.ContainsFunc(before.Columns(), func(old engine.Column) bool { return old.Name == c.Name })
	})
}

// colorsByValue gives equal values one colour, and blanks grey.
func colorsByValue(values []string) (colors []color.NRGBA) {
	palette, seen := picture.Palette(), map[string]color.NRGBA{"": picture.RGB(0x9aa5ae)}
	for _, value := range values {
		if _, ok := seen[value]; !ok {
			seen[value] = palette[(len(seen)-1)%len(palette)]
		}
		colors = append(colors, seen[value])
	}
	return colors
}

// townPictures draws the whole town, and the result of first.yaml on it.
func (g *generator) townPictures() {
	ground := append(g.backdrop(0xff, 16), g.layer(g.read("parks"), greenery, false), g.layer(g.read("ponds"), 0x4a9fd8, false))
	ground[0].Backdrop = false
	stops := g.layer(g.read("stops"), 0xc0392b, true)
	save := func(name string, layers ...picture.Layer) {
		g.files["images/"+name] = picture.Picture{Width: 720, Height: 490, Maps: []picture.Map{{Layers: slices.Concat(ground, layers)}}}.SVG()
	}
	save("town.svg", g.layer(g.read("buildings"), masonry, false), g.layer(g.read("plots"), 0xb08d3c, false), stops)

	first, err := town.Files.ReadFile("first.yaml")
	g.fail(err)
	if result := g.collect(string(first)); result != nil {
		near := g.layer(result, highlight, true)
		stops.Labels = nil
		save("first.svg", g.layer(g.read("buildings"), 0xb9b1a8, false), near, stops)
	}
}
