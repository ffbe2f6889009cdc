package json

import (
	"fmt"
	"slices"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/crs"
	"github.com/gander-geo/gander/geom/geojson"
	"github.com/gander-geo/gander/geom/geojson/lex"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/cast"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
	"github.com/gander-geo/gander/io/internal/files"
	"github.com/gander-geo/gander/io/internal/textfile"
)

func create(_ *work.Worker, t format.Target) (format.Sink, error) {
	lines := files.HasSuffix(t.Path, ".geojsonl")
	return textfile.Sink(t.Path, func(l format.Layer) (textfile.Layout, error) { return layOut(l, lines) }), nil
}

// layOut writes a collection with a feature on each line or, if lines is set, just those lines.
func layOut(l format.Layer, lines bool) (textfile.Layout, error) {
	w := featureWriter{schema: l.Schema, geometry: l.Schema.Geometry()}
	for _, f := range l.Schema.Fields {
		w.keys = append(w.keys, append(cast.AppendJSONString(nil, f.Name), ':'))
	}
	member, err := crsMember(l.CRS)
	if lines {
		w.opening, w.closing = `{"type":"Feature",`+member+`"properties":{`, "}\n"
		return textfile.Layout{Opening: w.opening, Rows: w.appendRows}, err
	}
	w.opening, w.closing, w.between = "\n"+`{"type":"Feature","properties":{`, "}", ","
	head := fmt.Sprintf(`{"type":"FeatureCollection","name":%s,%s"features":[`, cast.AppendJSONString(nil, l.Name), member)
	return textfile.Layout{Head: head, Between: w.between, Tail: "\n]}\n", Rows: w.appendRows}, err
}

// crsMember names a CRS other than GeoJSON's own, with a comma after it.
func crsMember(system *crs.CRS) (string, error) {
	authority, code := system.Authority()
	switch name := authority + ":" + code; {
	case system == nil || name == crs.LonLat || name == "OGC:CRS84":
		return "", nil
	case code == "":
		return "", diag.Errorf("GeoJSON cannot name the CRS %s, which has no code", system).Hintf("set the layer's `crs`, for example to %s", crs.LonLat)
	}
	return fmt.Sprintf(`"crs":{"type":"name","properties":{"name":"urn:ogc:def:crs:%s::%s"}},`, authority, code), nil
}

type featureWriter struct {
	schema                    table.Schema
	geometry                  int
	keys                      [][]byte
	opening, closing, between string
}

func (w *featureWriter) appendRows(dst []byte, b *table.Batch) ([]byte, error) {
	properties := w.schema.Except(w.geometry)
	for row := range b.Len {
		if row > 0 {
			dst = append(dst, w.between...)
		}
		dst = append(dst, w.opening...)
		for n, i := range properties {
			if n > 0 {
				dst = append(dst, ',')
			}
			var ok bool
			if dst, ok = appendValue(append(dst, w.keys[i]...), b.Columns[i], row); !ok {
				return nil, diag.RowErrorf(row, "column %q holds NaN or an infinity, which GeoJSON cannot hold; map it to NULL or to text", w.schema.Fields[i].Name)
			}
		}
		var g geom.WKB
		if w.geometry >= 0 {
			g = b.Columns[w.geometry].Geometry(row)
		}
		if problem := unwritable(g); problem != "" {
			return nil, diag.RowErrorf(row, "column %q has %s", table.GeometryName, problem)
		}
		dst = append(geojson.AppendWound(append(dst, `},"geometry":`...), g), w.closing...)
	}
	return dst, nil
}

func unwritable(g geom.WKB) (problem string) {
	g.EachRun(func(ordinates []float64, _ int) {
		if g.Layout().HasM() {
			problem = "M values, which GeoJSON cannot hold; drop them with `force_2d: true` on the source"
		} else if slices.ContainsFunc(ordinates, func(v float64) bool { return !geom.IsFinite(v) }) {
			problem = "a coordinate that is not a finite number, which GeoJSON cannot hold"
		}
	})
	return problem
}

// appendValue reports whether JSON can hold the value.
func appendValue(dst []byte, c *table.Column, row int) (_ []byte, ok bool) {
	switch kind := c.Type.Kind; {
	case c.IsNull(row):
	case kind == table.Date || kind == table.Timestamp || kind == table.TimestampTZ || kind == table.TimestampNanos:
		return append(cast.AppendISO(append(dst, '"'), c, row), '"'), true
	case kind == table.JSON:
		return lex.AppendOneLine(dst, c.Bytes(row), false), true
	case !allFinite(c, row, row+1):
		return dst, false
	}
	return cast.AppendJSON(dst, c, row), true
}

func allFinite(c *table.Column, from, to int) bool {
	switch c.Type.Kind {
	case table.List:
		return allFinite(c.Children[0], c.Offsets[from], c.Offsets[to])
	case table.Struct:
		return !slices.ContainsFunc(c.Children, func(member *table.Column) bool { return !allFinite(member, from, to) })
	case table.Float32:
		return finiteValues[float32](c, from, to)
	case table.Float64:
		return finiteValues[float64](c, from, to)
	default:
		return true
	}
}

func finiteValues[T float32 | float64](c *table.Column, from, to int) bool {
	for i, v := range table.Values[T](c)[from:to] {
		if !geom.IsFinite(float64(v)) && !c.IsNull(from+i) {
			return false
		}
	}
	return true
}
