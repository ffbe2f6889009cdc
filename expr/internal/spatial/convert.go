package spatial

import (
	"bytes"
	"encoding/hex"
	"fmt"

	"github.com/gander-geo/gander/expr/fn"
	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/geojson"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/cast"
	"github.com/gander-geo/gander/internal/table"
)

func convertFuncs() []fn.Func {
	const hexPoint = "010100000000000000000008400000000000001040"
	return []fn.Func{{
		Name: "ST_GeomFromText", Params: "wkt", Doc: "A geometry from well-known text.",
		Impl:    parsing(fn.Text, func(dst, text []byte) ([]byte, error) { return geom.ParseWKT(dst, cast.View(text)) }),
		Example: example("POINT Z (1 2 3)", "ST_GeomFromText('point z(1 2 3)')"),
	}, {
		Name: "ST_GeomFromGeoJSON", Params: "json", Doc: "A geometry from GeoJSON.", Impl: parsing(fn.Text, geojson.Parse),
		Example: example("POINT (1 2)", `ST_GeomFromGeoJSON('{"type": "Point", "coordinates": [1, 2]}')`),
	}, {
		Name: "ST_GeomFromWKB", Params: "wkb", Doc: "A geometry from well-known binary.", Impl: parsing(fn.Blob, geom.Normalize),
		Example: example("POINT (3 4)", "ST_GeomFromWKB(ST_AsWKB(%s))", aPoint),
	}, {
		Name: "ST_GeomFromHEXWKB", Params: "hex", Doc: "A geometry from well-known binary in hex digits.", Impl: parsing(fn.Text, parseHex),
		Example: example("POINT (3 4)", "ST_GeomFromHEXWKB('%s')", hexPoint),
	}, {
		Name: "ST_AsText", Params: "geometry", Doc: "Well-known text, in the fewest digits that read back exactly.",
		Impl: spelling(fn.Text, geom.AppendWKT), Example: example("POINT (3 4)", "ST_AsText(%s)", aPoint),
	}, {
		Name: "ST_AsGeoJSON", Params: "geometry", Doc: "GeoJSON, with no reprojection.", Impl: spelling(table.JSON, appendGeoJSON),
		Example: example(`{"type":"Point","coordinates":[3.0,4.0]}`, "ST_AsGeoJSON(%s)", aPoint),
	}, {
		Name: "ST_AsWKB", Params: "geometry", Doc: "Little-endian ISO well-known binary.",
		Impl:    asBlob,
		Example: example("BLOB", "typeof(ST_AsWKB(%s))", aPoint),
	}, {
		Name: "ST_AsHEXWKB", Params: "geometry", Doc: "The same, in upper-case hex digits.",
		Impl:    spelling(fn.Text, geom.AppendHex),
		Example: example(hexPoint, "ST_AsHEXWKB(%s)", aPoint),
	}}
}

func parsing(from table.Kind, parse func(dst, value []byte) ([]byte, error)) fn.Impl {
	return making(func(dst []byte, r *fn.Row) ([]byte, error) {
		dst, err := parse(dst, r.Bytes(0))
		if err != nil {
			return dst, fmt.Errorf("%s is not a geometry: %w", fn.Show(r.At(0)), err)
		}
		return dst, nil
	}, from)
}

func parseHex(dst, digits []byte) ([]byte, error) {
	raw, err := hex.AppendDecode(nil, digits)
	if err != nil {
		return dst, err
	}
	return geom.Normalize(dst, raw)
}

func spelling(to table.Kind, spell func([]byte, geom.WKB) []byte) fn.Impl {
	return fn.Writing(to, func(dst []byte, r *fn.Row) ([]byte, error) { return spell(dst, r.Geometry(0)), nil }, fn.Geometry)
}

// asBlob shares the bytes, since a geometry is kept as just that WKB.
func asBlob(c *fn.Call) (*fn.Expr, error) {
	if err := c.Want(fn.Geometry); err != nil {
		return nil, err
	}
	return c.Apply(fn.Blob.Type(), func(_ *work.Worker, _ int, args []*table.Column) (*table.Column, error) {
		blobs := *args[0]
		blobs.Type = fn.Blob.Type()
		return &blobs, nil
	}), nil
}

// appendGeoJSON gives whole ordinates a ".0", as SQL spells a DOUBLE.
func appendGeoJSON(dst []byte, g geom.WKB) []byte {
	start := len(dst)
	dst = geojson.Append(dst, g)
	text := bytes.Clone(dst[start:])
	dst = dst[:start]
	for len(text) > 0 {
		end := bytes.IndexAny(text, "[,]}")
		token := text[:end]
		dst = append(dst, token...)
		if len(token) > 0 && len(bytes.Trim(token, "-0123456789")) == 0 {
			dst = append(dst, ".0"...)
		}
		dst, text = append(dst, text[end]), text[end+1:]
	}
	return dst
}
