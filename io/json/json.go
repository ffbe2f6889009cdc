// Package json reads GeoJSON and JSON records, and writes GeoJSON.
//
// [GeoJSON] and [Records] declare the formats, and [OpenPages] reads several
// GeoJSON files as one source. Types come from all the rows, so opening a
// source parses all of it, on every core: one worker at a time cuts the text
// into blocks of whole objects, and each block becomes a part that holds its
// geometries as WKB and its values, still as JSON, by column. All but the first
// parts are kept on disk, and a scan converts only the wanted columns.
package json

import (
	"regexp"
	"strings"

	"github.com/gander-geo/gander/geom/crs"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/io/format"
	"github.com/gander-geo/gander/io/internal/charset"
)

// GeoJSON declares GeoJSON, as a collection or as a feature on each line.
func GeoJSON() format.Format {
	return format.Format{
		Name:       "geojson",
		Summary:    "A GeoJSON collection, a lone feature, or one feature per line. Column types come from all the features.",
		Suffixes:   []string{".geojson", ".geojsonl"},
		Recognize:  func(head []byte) bool { return geoJSONHead.Match(head) },
		Open:       openGeoJSON,
		Create:     create,
		Untyped:    true,
		DefaultCRS: crs.LonLat,
	}
}

// Records declares JSON whose objects are rows.
func Records() format.Format {
	return format.Format{
		Name:     "json",
		Summary:  "A JSON array of objects, one object per line, or the array at `records`. Nested objects are structs.",
		Suffixes: []string{".json", ".jsonl", ".ndjson"},
		Keys:     []string{"records", "x_field", "y_field", "geom_field"},
		Open:     openRecords,
	}
}

var geoJSONHead = regexp.MustCompile(`^\x{feff}?[\s\x1e]*\{(?s:.*)("type"\s*:\s*"Feature(Collection)?"|"features"\s*:\s*\[|"coordinates"\s*:\s*\[)`)

func openGeoJSON(w *work.Worker, r format.Request) (format.Source, error) {
	file, err := charset.Find(r.Path, "")
	if err != nil {
		return nil, err
	}
	l, err := newLoading(r, true).load(w, file)
	if err != nil {
		return nil, err
	}
	layer := file.Stem()
	if l.name != "" && !strings.EqualFold(r.Layer, layer) {
		layer = l.name
	}
	return l.source([]string{layer})
}

// OpenPages reads GeoJSON files, in order, as one source. It ignores the request's Path and Layer.
func OpenPages(w *work.Worker, r format.Request, paths []string) (format.Source, error) {
	files := make([]*charset.File, len(paths))
	for i, path := range paths {
		var err error
		if files[i], err = charset.Find(path, ""); err != nil {
			return nil, err
		}
	}
	l, err := newLoading(r, true).load(w, files...)
	if err != nil {
		return nil, err
	}
	return l.source(nil)
}

func openRecords(w *work.Worker, r format.Request) (format.Source, error) {
	file, err := charset.Find(r.Path, "")
	if err != nil {
		return nil, err
	}
	// GeoJSON is often named .json, and nobody wants a whole collection as one row.
	features := false
	if r.Records == "" && r.XField == "" && r.GeomField == "" {
		top, err := probe(file, false)
		if err != nil {
			return nil, err
		}
		features = top.kind == "FeatureCollection"
	}
	l, err := newLoading(r, features).load(w, file)
	if err != nil {
		return nil, err
	}
	return l.source(nil)
}
