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
	firstNameSection
)

// cells are values under numbers that never fall. Each is the rise of its number, its size and its bytes.
type cells []byte

// next gives the first cell, and those after it.
func (c cells) next() (rise int, value []byte, rest cells) {
	step, size, start := uint64(c[0]), uint64(c[1]), 2
	if step|size >= 0x80 {
		var n, m int
		step, n = binary.Uvarint(c)
		size, m = binary.Uvarint(c[n:])
		start = n + m
	}
	return int(step), c[start : start+int(size)], c[start+int(size):]
}

// A cellWriter makes cells.
type cellWriter struct {
	cells
	last int
}

func (w *cellWriter) add(number int, value []byte) {
	w.cells = append(binary.AppendUvarint(binary.AppendUvarint(w.cells, uint64(number-w.last)), uint64(len(value))), value...)
	w.last = number
}

func (w *cellWriter) reset() { *w = cellWriter{cells: w.cells[:0]} }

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
	lexer                 lex.Lexer
	geometries, ids, part cellWriter
	values                []cellWriter // by member of columns
	wkb, ownID, text      []byte
}

// parse gives a part, which lasts until the next call.
func (p *parser) parse(b block) ([]byte, *summary, error) {
	p.summary, p.lexer = &summary{}, lex.Lexer{Data: b.data}
	p.geometries.reset()
	p.ids.reset()
	p.part.reset()
	for i := range p.values {
		p.values[i].reset()
	}
	for l := &p.lexer; l.At < len(l.Data); p.rows++ {
		if b.inArray && p.rows > 0 {
			if l.Peek() != ',' {
				l.Expected("','")
				break
			}
			l.At++
		}
		for l.Peek() == recordSeparator && !b.inArray {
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
	p.part.add(geometrySection, p.geometries.cells)
	p.part.add(idSection, p.ids.cells)
	for i, name := range p.columns.names {
		p.part.add(firstNameSection+2*i, []byte(name))
		p.part.add(firstNameSection+2*i+1, p.values[i].cells)
	}
	return p.part.cells, p.summary, nil
}

func (p *parser) properties() {
	l := &p.lexer
	p.columns.each(l, func(member int) {
		if member == len(p.values) {
			p.values = append(p.values, cellWriter{})
		}
		if member == mostColumns {
			l.Failf("there are more than %d different names, too many to be columns", mostColumns)
		}
		value := p.observe(p.columns.shapes[member])
		p.values[member].add(p.rows, value)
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
			p.ids.add(p.rows, id)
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
	p.geometries.add(p.rows, p.wkb)
	p.crs = addCRS(p.crs, crs)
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
