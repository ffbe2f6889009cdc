// Package geojson converts between GeoJSON geometries and WKB.
//
// [Parse] and [Append] take and give whole texts; [Read] takes a geometry from
// the midst of a larger document. Members may come in any order. A third
// ordinate is Z and a fourth M; positions that lack what others have get 0.
package geojson

import (
	"encoding/binary"
	"math"
	"strings"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/geojson/lex"
)

var typeNames = [...]string{geom.TypePoint: "Point", "LineString", "Polygon",
	"MultiPoint", "MultiLineString", "MultiPolygon", "GeometryCollection"}

// TypeNamed is the geometry type that has a name, in any case; 0 if none has.
func TypeNamed(name []byte) geom.Type {
	for t := geom.TypePoint; t <= geom.TypeCollection; t++ {
		if len(name) == len(typeNames[t]) && strings.EqualFold(string(name), typeNames[t]) {
			return t
		}
	}
	return 0
}

// Parse reads a geometry, or a Feature's, and appends it to dst as a geom.WKB.
// A null geometry appends nothing. On an error dst is returned as it was.
func Parse(dst, text []byte) ([]byte, error) {
	l := lex.Lexer{Data: text}
	parsed, _ := Read(dst, &l)
	if l.End(); l.Err != nil {
		return dst, l.Err
	}
	return parsed, nil
}

// Read is Parse for the value that l is at. It also gives the text of the
// geometry's crs member, if it has one. Faults are left in l.
func Read(dst []byte, l *lex.Lexer) (wkb, crs []byte) {
	start := l.At
	// Nearly always the first position shows the layout, so starting over costs little.
	for layout := geom.XY; ; {
		p := parser{Lexer: *l, out: dst, layout: layout}
		if p.At = start; !p.Null() {
			p.geometry(0)
		}
		if p.wider == geom.XY {
			*l = p.Lexer
			return p.out, p.crs
		}
		layout = p.wider
	}
}

type parser struct {
	lex.Lexer
	out    []byte
	crs    []byte
	layout geom.Layout
	wider  geom.Layout // set on meeting a position that does not fit layout
}

func (p *parser) geometry(depth int) {
	if depth > geom.MaxNesting {
		p.Failf("geometries are nested more than %d deep", geom.MaxNesting)
		return
	}
	var name, content []byte // the type, and the member that has been read for it
	start, early := len(p.out), -1
	for more := p.Enter('{'); more; more = p.More('}') {
		switch key := p.Key(); {
		case string(key) == "type" && name == nil:
			name = p.Text()
		case string(key) == "crs":
			p.crs = p.Skip()
		case string(key) == "coordinates" && name == nil:
			early = p.At
			p.Skip()
		case p.content(key, name, start, depth):
			content = key
		default:
			p.Skip()
		}
	}
	wanted := contentKey(name)
	switch end := p.At; {
	case p.Err != nil:
	case name == nil:
		p.Failf(`a GeoJSON geometry needs a "type"`)
	case wanted == "":
		p.Failf("%.40q is not a GeoJSON geometry type", name)
	case wanted == "coordinates" && early >= 0:
		p.At = early
		if p.content([]byte(wanted), name, start, depth); p.Err == nil {
			p.At = end
		}
	case string(content) != wanted:
		p.Failf("a %s needs %q", name, wanted)
	}
}

// contentKey names the member that holds the shape of a type; "" for an unknown type.
func contentKey(name []byte) string {
	switch t := TypeNamed(name); {
	case t == geom.TypeCollection:
		return "geometries"
	case t != 0:
		return "coordinates"
	case string(name) == "Feature":
		return "geometry"
	}
	return ""
}

// content reads a member in place of all output since start, if it can be the
// shape of the named type, which is nil while that is not known.
func (p *parser) content(key, name []byte, start, depth int) bool {
	t := TypeNamed(name)
	switch {
	case string(key) == "coordinates" && t != 0 && t != geom.TypeCollection:
		if p.out = p.out[:start]; p.Null() {
			p.out = geom.AppendEmpty(p.out, t, p.layout)
		} else {
			p.coordinates(t)
		}
	case string(key) == "geometries" && (name == nil || t == geom.TypeCollection):
		p.out = p.out[:start]
		p.array(geom.TypeCollection, depth)
	case string(key) == "geometry" && t == 0 && depth == 0:
		if p.out = p.out[:start]; !p.Null() {
			p.geometry(depth + 1)
		}
	default:
		return false
	}
	return true
}

func (p *parser) coordinates(t geom.Type) {
	switch start := len(p.out); t {
	case geom.TypePoint:
		if p.out = geom.AppendHeader(p.out, t, p.layout, 0); !p.position() {
			p.out = geom.AppendEmpty(p.out[:start], t, p.layout)
		}
	case geom.TypeLineString:
		p.out = geom.AppendHeader(p.out, t, p.layout, 0)
		p.run()
	default:
		p.array(t, 0)
	}
}

// array reads the rings or members of a geometry.
func (p *parser) array(t geom.Type, depth int) {
	start, count := len(p.out), 0
	p.out = geom.AppendHeader(p.out, t, p.layout, 0)
	for more := p.Enter('['); more; more = p.More(']') {
		switch t {
		case geom.TypeCollection:
			p.geometry(depth + 1)
		case geom.TypePolygon:
			ring := len(p.out)
			if p.out = geom.AppendCount(p.out, 0); p.run() == 0 {
				p.out = p.out[:ring]
				continue
			}
		default:
			p.coordinates(t - geom.TypeMultiPoint + geom.TypePoint)
		}
		count++
	}
	geom.SetCount(p.out[start:], count)
}

// run reads positions, and mends the count that the output ended with.
func (p *parser) run() (count uint32) {
	countAt := len(p.out) - 4
	for more := p.Enter('['); more; more = p.More(']') {
		if count++; !p.position() {
			p.Failf("a position needs two numbers")
		}
	}
	binary.LittleEndian.PutUint32(p.out[countAt:], count)
	return count
}

// position reads one vertex, and reports whether it is not empty.
func (p *parser) position() bool {
	if !p.Enter('[') {
		return false
	}
	count, stride := 0, p.layout.Stride()
	for more := true; more; more = p.More(']') {
		value := p.Float()
		if count++; count <= stride {
			p.out = binary.LittleEndian.AppendUint64(p.out, math.Float64bits(value))
		}
	}
	switch {
	case count == stride || p.Err != nil:
	case count < 2:
		p.Failf("a position needs two numbers")
	case count < stride:
		p.out = append(p.out, make([]byte, 8*(stride-count))...)
	case p.layout != geom.XYZM:
		if p.wider = geom.XYZM; count == 3 {
			p.wider = geom.XYZ
		}
		p.Failf("the layout is too narrow") // unwinds to Read, which starts over
	}
	return true
}
