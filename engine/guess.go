package engine

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/internal/shapes"
	"github.com/gander-geo/gander/internal/table"
)

const rowsToGuessBy = 200

// Guess is the source keys that would give a table its geometry, going by its
// column names and first rows.
type Guess struct {
	XField    string `json:"x_field,omitempty"`
	YField    string `json:"y_field,omitempty"`
	GeomField string `json:"geom_field,omitempty"`
	// CRS is EPSG:4326 if the coordinates fit longitude and latitude, else empty.
	CRS string `json:"crs,omitempty"`
}

// Apply sets a source's keys, but keeps any CRS that it has. A nil guess sets none.
func (g *Guess) Apply(source *Source) {
	if g == nil {
		return
	}
	source.XField, source.YField, source.GeomField = g.XField, g.YField, g.GeomField
	if source.CRS == "" {
		source.CRS = step.CRSCode(g.CRS)
	}
}

func guessGeometry(t *Table) *Guess {
	if t.Len() == 0 {
		return nil
	}
	guess, bounds := guessShapes(t)
	if guess == nil {
		guess, bounds = guessPoints(t)
	}
	if guess != nil && max(-bounds.MinX, bounds.MaxX) <= 180 && max(-bounds.MinY, bounds.MaxY) <= 90 {
		guess.CRS = "EPSG:4326"
	}
	return guess
}

// guessShapes finds the first column whose values are mostly geometries.
func guessShapes(t *Table) (*Guess, geom.Box) {
	rows := table.Concat(t.layer.Schema, t.batches)
	for i, field := range t.layer.Schema.Fields {
		if !field.Type.Kind.IsBytes() {
			continue
		}
		parsed, unreadable := shapes.Parse(rows.Columns[i])
		read := slices.DeleteFunc(shapes.List(parsed), geom.WKB.IsNull)
		if bounds := shapes.Bounds(parsed); len(read) > unreadable && !bounds.IsEmpty() {
			return &Guess{GeomField: field.Name}, bounds
		}
	}
	return nil, geom.Box{}
}

func guessPoints(t *Table) (*Guess, geom.Box) {
	schema := t.layer.Schema
	for _, pair := range [][2]string{
		{"longitude", "latitude"}, {"lon", "lat"}, {"lng", "lat"}, {"long", "lat"}, {"easting", "northing"}, {"east", "north"}, {"x", "y"},
	} {
		for x, field := range schema.Fields {
			y := partnerOf(schema, strings.ToLower(field.Name), pair[0], pair[1])
			if y < 0 {
				continue
			}
			var bounds geom.Box
			bounds.MinX, bounds.MaxX = rangeOf(t, x)
			if bounds.MinY, bounds.MaxY = rangeOf(t, y); bounds.MinX <= bounds.MaxX && bounds.MinY <= bounds.MaxY {
				return &Guess{XField: field.Name, YField: schema.Fields[y].Name}, bounds
			}
		}
	}
	return nil, geom.Box{}
}

// partnerOf finds the y column for one that is named x, or like stop_x or x_coord; -1 if there is none.
func partnerOf(schema table.Schema, name, x, y string) int {
	const separators = "_ .-"
	if before, ok := strings.CutSuffix(name, x); ok && (before == "" || len(x) > len("long") || strings.ContainsAny(before[len(before)-1:], separators)) {
		return schema.Index(before + y)
	}
	if after, ok := strings.CutPrefix(name, x); ok && (strings.ContainsAny(after[:1], separators) || strings.HasPrefix(after, "coord")) {
		return schema.Index(y + after)
	}
	return -1
}

// rangeOf bounds a column's numbers, with either decimal mark. The range is
// empty unless over half of the values are numbers.
func rangeOf(t *Table, column int) (least, most float64) {
	least, most = math.Inf(1), math.Inf(-1)
	balance := 0
	for row := range t.Len() {
		text, _ := t.Text(row, column)
		if value, err := strconv.ParseFloat(strings.Replace(strings.TrimSpace(text), ",", ".", 1), 64); err == nil && !math.IsNaN(value) {
			least, most = min(least, value), max(most, value)
			balance++
		} else if text != "" {
			balance--
		}
	}
	if balance <= 0 {
		return 1, 0
	}
	return least, most
}
