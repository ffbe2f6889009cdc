package json

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/gander-geo/gander/geom/geojson"
	"github.com/gander-geo/gander/geom/geojson/lex"
)

// A part is a parsed block, stored as cells. Its first two are the geometries
// and the feature ids, and then come a name and its values for each column.
// Each of those is cells in turn, one for each row that has a value.
const (
	geometrySection = iota
	idSection
	nameSection
	valueSection
)

// appendCell adds some bytes under a number.
func appendCell(dst []byte, number int, value []byte) []byte {
	return append(binary.AppendUvarint(binary.AppendUvarint(dst, uint64(number)), uint64(len(value))), value...)
}

// cells are what appendCell has made.
type cells []byte

func (c cells) all(yield func(number int, value []byte) bool) {
	for len(c) > 0 {
		number, n := binary.Uvarint(c)
		size, m := binary.Uvarint(c[n:])
		end := n + m + int(size)
		if !yield(int(number), c[n+m:end]) {
			return
		}
		c = c[end:]
	}
}

// A summary is what some rows say about the schema.
type summary struct {
	rows      int
	columns   members
	id        shape
	idDiffers bool     // whether a feature's id is ever not its property "id"
	crs       []string // the text of each different crs member
}

func (s *summary) merge(later *summary) {
	s.rows += later.rows
	s.columns.merge(&later.columns)
	s.id.merge(&later.id)
	s.idDiffers = s.idDiffers || later.idDiffers
	for _, member := range later.crs {
		s.crs = addCRS(s.crs, []byte(member))
	}
}

// A parser turns blocks into parts, reusing its memory.
type parser struct {
	features bool // whether rows are GeoJSON features

	*summary
	lexer                  lex.Lexer
	geometries, ids        []byte
	values                 [][]byte // by member of columns
	wkb, ownID, part, text []byte
}

// parse gives a part, which lasts until the next call.
func (p *parser) parse(b block) ([]byte, *summary, error) {
	p.summary, p.lexer = &summary{}, lex.Lexer{Data: b.data}
	p.geometries, p.ids = p.geometries[:0], p.ids[:0]
	for i := range p.values {
		p.values[i] = p.values[i][:0]
	}
	for l := &p.lexer; l.At < len(l.Data); p.rows++ {
		for c := l.Peek(); c == ',' || c == recordSeparator; c = l.Peek() {
			l.At++
		}
		if p.features {
			p.feature()
		} else {
			p.properties()
		}
	}
	if p.lexer.Err != nil {
		return nil, nil, b.file.Locate(faultOf(p.lexer.Err, b.offset))
	}
	p.part = appendCell(appendCell(p.part[:0], geometrySection, p.geometries), idSection, p.ids)
	for i, name := range p.columns.names {
		p.part = appendCell(appendCell(p.part, nameSection, []byte(name)), valueSection, p.values[i])
	}
	return p.part, p.summary, nil
}

func (p *parser) properties() {
	l := &p.lexer
	p.columns.each(l, func(member int) {
		if member == len(p.values) {
			p.values = append(p.values, nil)
		}
		if member == mostColumns {
			l.Failf("there are more than %d different names, too many to be columns", mostColumns)
		}
		value := p.observe(p.columns.shapes[member])
		p.values[member] = appendCell(p.values[member], p.rows, value)
		if p.columns.names[member] == "id" {
			p.ownID = value
		}
	})
}

// observe passes a value, and gives its text.
func (p *parser) observe(s *shape) []byte {
	l := &p.lexer
	l.Peek()
	start := l.At
	s.observe(l, !p.features, 0)
	return l.Data[start:l.At]
}

func (p *parser) feature() {
	l := &p.lexer
	var kind, id []byte
	start, hasProperties := l.At, false
	p.ownID = nil
	for more := l.Enter('{'); more; more = l.More('}') {
		switch string(l.Key()) {
		case "type":
			kind = l.Text()
		case "geometry":
			p.geometry()
		case "properties":
			hasProperties = true
			p.featureProperties()
		case "id":
			id = p.observe(&p.id)
			p.ids = appendCell(p.ids, p.rows, id)
		case "crs":
			p.crs = addCRS(p.crs, l.Skip())
		default:
			l.Skip()
		}
	}
	p.idDiffers = p.idDiffers || !bytes.Equal(id, p.ownID)
	if l.Err != nil || strings.EqualFold(string(kind), "Feature") || kind == nil && hasProperties {
		return
	}
	switch l.At = start; {
	case geojson.TypeNamed(kind) != 0:
		p.geometry()
	case kind == nil:
		l.Failf(`expected a GeoJSON Feature, but found an object with no "type" or "properties"; plain records need format: json`)
	default:
		l.Failf("expected a GeoJSON Feature, but found the type %.40q", kind)
	}
}

func (p *parser) featureProperties() {
	switch l := &p.lexer; {
	case l.Null():
	case l.Peek() == '[': // PHP's spelling of no properties
		if l.Enter('[') {
			l.Failf(`"properties" must be an object`)
		}
	default:
		p.properties()
	}
}

func (p *parser) geometry() {
	var crs []byte
	p.wkb, crs = geojson.Read(p.wkb[:0], &p.lexer)
	p.geometries, p.crs = appendCell(p.geometries, p.rows, p.wkb), addCRS(p.crs, crs)
}

// addCRS adds a crs member to those found, unless it is null or there already.
func addCRS(found []string, member []byte) []string {
	const most = 16 // more spellings than this cannot all mean the same
	if len(member) == 0 || member[0] == 'n' || len(found) == most ||
		slices.ContainsFunc(found, func(known string) bool { return known == string(member) }) {
		return found
	}
	return append(found, string(member))
}
