// Package town is Greylag, the invented town of the tutorial and the manual.
//
// It is 1,200 by 800 m, in EPSG:25832, with its south-west corner at 500000,
// 6200000. [Files] holds it, and [Flow] makes a step's example a pipeline.
package town

import (
	"embed"
	"regexp"
	"slices"
	"strings"

	"github.com/gander-geo/gander/engine/step"
)

// Files is the folder data, and first.yaml, a short pipeline that reads from it.
//
//go:embed data first.yaml
var Files embed.FS

// CRS is that of all the town's coordinates.
const CRS = "EPSG:25832"

// Source is the item of `sources` that reads one of the town's layers.
func Source(id string) string {
	keys := ".geojson"
	switch id {
	case "stops", "old_stops":
		keys = ".csv, x_field: x, y_field: y, crs: '" + CRS + "', types: {buses: INTEGER}"
	case "census":
		keys = ".csv, types: {people: INTEGER, households: INTEGER}"
	case "sightings":
		keys = ".csv"
	}
	return "{id: " + id + ", uri: data/" + id + keys + "}"
}

var sourceKey = regexp.MustCompile(`(?m)^  source: (\w+)`)

// Layers lists the town's layers that an example reads, its base first.
func Layers(example step.Example) []string {
	ids := []string{example.Base}
	for _, match := range sourceKey.FindAllStringSubmatch(example.Steps, -1) {
		isSnapshot := strings.Contains(example.Steps, "id: "+match[1])
		if !isSnapshot && !slices.Contains(ids, match[1]) {
			ids = append(ids, match[1])
		}
	}
	return ids
}

// Flow is the `sources`, `base` and `steps` of an example, as YAML.
func Flow(example step.Example) string {
	text := "sources:\n"
	for _, id := range Layers(example) {
		text += "  - " + Source(id) + "\n"
	}
	steps := strings.ReplaceAll(strings.TrimSpace(example.Steps), "\n", "\n  ")
	return text + "base: " + example.Base + "\nsteps:\n  " + steps + "\n"
}
