package pmtiles

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/io/format"
	"github.com/gander-geo/gander/io/internal/files"
	"github.com/gander-geo/gander/io/mvt"
)

// description is what an archive says of itself.
type description struct {
	minZoom, maxZoom int
	bounds           geom.Box
	metadata         map[string]any
}

// vectorLayer is an entry of TileJSON's vector_layers.
type vectorLayer struct {
	ID      string            `json:"id"`
	Fields  map[string]string `json:"fields"`
	MinZoom int               `json:"minzoom"`
	MaxZoom int               `json:"maxzoom"`
}

func listing(l format.Layer) vectorLayer {
	fields := map[string]string{}
	for _, i := range l.Schema.Except(l.Schema.Geometry()) {
		fields[l.Schema.Fields[i].Name] = mvt.FieldType(l.Schema.Fields[i].Type)
	}
	return vectorLayer{l.Name, fields, l.MinZoom, l.MaxZoom}
}

func (v vectorLayer) String() string {
	var columns []string
	for _, name := range slices.Sorted(maps.Keys(v.Fields)) {
		columns = append(columns, name+" "+v.Fields[name])
	}
	return fmt.Sprintf("zoom %d to %d (%s)", v.MinZoom, v.MaxZoom, strings.Join(columns, ", "))
}

func (s *sink) describe() description {
	name := filepath.Base(s.target.Path)
	d := description{minZoom: math.MaxInt, bounds: geom.EmptyBox(), metadata: map[string]any{
		"name": files.Stem(name), "format": "pbf", "type": "overlay",
	}}
	if s.previous != nil {
		maps.Copy(d.metadata, s.previous.metadata)
		delete(d.metadata, "tilestats") // other writers' counts, which no longer hold
	}
	if s.keptRows {
		d.minZoom, d.maxZoom, d.bounds = int(s.previous.header.MinZoom), int(s.previous.header.MaxZoom), s.previous.bounds()
	}
	layers := []vectorLayer{}
	for _, l := range s.layers {
		d.minZoom, d.maxZoom, d.bounds = min(d.minZoom, l.MinZoom), max(d.maxZoom, l.MaxZoom), d.bounds.Union(l.bounds)
		layers = append(layers, l.listed)
	}
	d.metadata["vector_layers"], d.bounds = layers, onMap(d.bounds)
	if s.target.Metadata != nil {
		// Viewers show some keys as HTML, so the pipeline file's stay under one of their own.
		d.metadata["metadata"] = json.RawMessage(s.target.Metadata)
	}
	return d
}

// onMap is the part of the map that the rows within a box are drawn on.
func onMap(box geom.Box) geom.Box {
	if box.IsEmpty() {
		box = geom.Box{MinX: -180, MinY: -90, MaxX: 180, MaxY: 90}
	}
	if box.MinX < -180 || box.MaxX > 180 {
		box.MinX, box.MaxX = -180, 180
	}
	clamp := func(latitude float64) float64 { return max(-mvt.MaxLatitude, min(latitude, mvt.MaxLatitude)) }
	box.MinY, box.MaxY = clamp(box.MinY), clamp(box.MaxY)
	return box
}

// centerZoom is the level at which all the rows are about one tile wide.
func (d description) centerZoom() int {
	span := max(d.bounds.MaxX-d.bounds.MinX, d.bounds.MaxY-d.bounds.MinY)
	return int(max(float64(d.minZoom), min(math.Log2(360/span), float64(d.maxZoom))))
}
