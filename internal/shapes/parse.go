package shapes

import (
	"bytes"
	"encoding/hex"
	"encoding/json"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/geojson"
	"github.com/gander-geo/gander/internal/cast"
	"github.com/gander-geo/gander/internal/table"
)

// Parse reads geometries from a column of any type: WKB in a blob, GeoJSON in a
// struct, and hex WKB, GeoJSON or WKT in text. A blank value gives NULL. So does
// one that cannot be read, and those are counted.
func Parse(in *table.Column) (out *table.Column, unreadable int) {
	if in.Type.Kind == table.Geometry {
		return in, 0
	}
	if in.Type.Kind == table.Blob && isNormal(in) {
		typed := *in
		typed.Type = table.Geometry.Type()
		return &typed, 0
	}
	out = table.NewColumn(table.Geometry.Type(), in.Len).Reserve(in.Size())
	var p parser
	for row := range in.Len {
		if !in.IsNull(row) {
			if data, err := p.value(out.Data, in, row); err != nil {
				unreadable++
			} else {
				out.Data = data
			}
		}
		out.EndGeometry()
	}
	return out, unreadable
}

// parser holds memory that rows reuse.
type parser struct{ raw, json []byte }

func (p *parser) value(dst []byte, in *table.Column, row int) ([]byte, error) {
	switch kind := in.Type.Kind; {
	case !kind.IsBytes():
		p.json = cast.AppendJSON(p.json[:0], in, row)
		return geojson.Parse(dst, p.json)
	case kind == table.Blob && len(in.Bytes(row)) > 0:
		return geom.Normalize(dst, in.Bytes(row))
	case kind == table.JSON && !bytes.HasPrefix(bytes.TrimSpace(in.Bytes(row)), []byte("{")):
		var text string
		if err := json.Unmarshal(in.Bytes(row), &text); err != nil {
			return dst, err
		}
		return p.text(dst, []byte(text))
	}
	return p.text(dst, in.Bytes(row))
}

func (p *parser) text(dst, text []byte) (_ []byte, err error) {
	switch text = bytes.TrimSpace(text); {
	case len(text) == 0:
		return dst, nil
	case text[0] == '{':
		return geojson.Parse(dst, text)
	case text[0] != '0': // WKB starts with its byte order, 00 or 01
		return geom.ParseWKT(dst, cast.View(text))
	}
	if p.raw, err = hex.AppendDecode(p.raw[:0], text); err != nil {
		return dst, err
	}
	return geom.Normalize(dst, p.raw)
}
