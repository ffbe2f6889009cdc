package geom

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unsafe"

	"github.com/gander-geo/gander/geom/decimal"
)

var wktLayouts = [...]string{XY: "", XYZ: "Z", XYM: "M", XYZM: "ZM"}

// ParseWKT reads WKT or EWKT in any case, and appends it to dst as [Normalize]
// would. An SRID is skipped. On an error dst is returned as it was.
func ParseWKT(dst []byte, text string) ([]byte, error) {
	for layout := XY; ; {
		p := wktParser{text: text, out: dst, layout: layout}
		p.skipSRID()
		p.tagged(0, XY, 0)
		if p.peek(); p.at < len(text) {
			p.expected("the end")
		}
		switch raw := p.out[len(dst):]; {
		case errors.Is(p.err, errWider):
			layout = p.layout
		case p.err != nil:
			return dst, p.err
		case IsNormal(raw):
			return p.out, nil
		default:
			both, err := Normalize(p.out, raw)
			if err != nil {
				return dst, err
			}
			return append(both[:len(dst)], both[len(p.out):]...), nil
		}
	}
}

// wktParser writes ISO WKB of one layout, curves included. After an error it is
// at the end of the text.
type wktParser struct {
	text   string
	at     int
	out    []byte
	layout Layout
	err    error
}

func (p *wktParser) fail(err error) {
	if p.err == nil {
		p.err, p.at = err, len(p.text)
	}
}

func (p *wktParser) expected(what string) {
	if p.err == nil {
		p.fail(fmt.Errorf("expected %s at character %d of the WKT", what, p.at+1))
	}
}

func (p *wktParser) need(l Layout) {
	if l&^p.layout != 0 {
		p.layout |= l
		p.fail(errWider)
	}
}

// peek skips white space and gives the next byte; 0 at the end.
func (p *wktParser) peek() byte {
	for ; p.at < len(p.text); p.at++ {
		if c := p.text[p.at]; c != ' ' && (c < '\t' || c > '\r') {
			return c
		}
	}
	return 0
}

func (p *wktParser) take(c byte) bool {
	if p.peek() != c {
		return false
	}
	p.at++
	return true
}

// token gives the next word or number, without taking it.
func (p *wktParser) token() string {
	p.peek()
	end := p.at
	for end < len(p.text) && inToken(p.text[end]) {
		end++
	}
	return p.text[p.at:end]
}

func inToken(c byte) bool { return c > ')' && c != ',' }

func (p *wktParser) takeWord(word string) bool {
	if !strings.EqualFold(p.token(), word) {
		return false
	}
	p.at += len(word)
	return true
}

func (p *wktParser) takePrefix(prefix string) bool {
	p.peek()
	if rest := p.text[p.at:]; len(rest) < len(prefix) || !strings.EqualFold(rest[:len(prefix)], prefix) {
		return false
	}
	p.at += len(prefix)
	return true
}

func (p *wktParser) skipSRID() {
	if !p.takePrefix("SRID") {
		return
	}
	if !p.take('=') {
		p.expected(`"="`)
	}
	p.peek()
	p.at = len(p.text) - len(strings.TrimLeft(p.text[p.at:], "-0123456789"))
	if !p.take(';') {
		p.expected(`";"`)
	}
}

// tagged reads a geometry that starts with its type, or else one of type bare,
// if that is not 0. Declared is the layout that its parent was said to have.
func (p *wktParser) tagged(bare Type, declared Layout, depth int) {
	for kind, name := range typeNames {
		if kind == 0 || name == "" || !p.takePrefix(name) {
			continue
		}
		for _, l := range [...]Layout{XYZM, XYZ, XYM} {
			if p.takePrefix(wktLayouts[l]) {
				declared = l
				break
			}
		}
		p.need(declared)
		p.body(Type(kind), declared, depth)
		return
	}
	if bare == 0 {
		p.expected("a geometry type")
		return
	}
	p.body(bare, declared, depth)
}

func (p *wktParser) body(kind Type, declared Layout, depth int) {
	if depth > MaxNesting+2 { // a curved polygon has two levels of its own
		p.fail(errTooDeep)
		return
	}
	if p.takeWord("EMPTY") {
		p.out = AppendEmpty(p.out, kind, p.layout)
		return
	}
	start := len(p.out)
	p.out = AppendHeader(p.out, kind, p.layout, 0)
	if count := p.list(kind, declared, depth); kind != TypePoint {
		SetCount(p.out[start:], count)
	}
}

// list reads the items of a geometry, in brackets, and counts them.
func (p *wktParser) list(kind Type, declared Layout, depth int) (count int) {
	if !p.take('(') {
		p.expected(`"("`)
		return 0
	}
	for more := true; more; more = kind != TypePoint && p.take(',') {
		p.item(kind, declared, depth+1)
		count++
	}
	if !p.take(')') {
		p.expected(`")"`)
	}
	return count
}

func (p *wktParser) item(parent Type, declared Layout, depth int) {
	switch parent {
	case TypePoint, TypeLineString, typeCircularString:
		p.vertex(declared)
	case TypePolygon, typeTriangle:
		start := len(p.out)
		if p.out = AppendCount(p.out, 0); !p.takeWord("EMPTY") {
			count := p.list(TypeLineString, declared, depth)
			littleEndian.PutUint32(p.out[start:], uint32(count))
		}
	case TypeMultiPoint:
		if p.peek() == '(' || strings.EqualFold(p.token(), "EMPTY") {
			p.body(TypePoint, declared, depth)
			return
		}
		p.out = AppendHeader(p.out, TypePoint, p.layout, 0)
		p.vertex(declared)
	case TypeMultiLineString, typeMultiCurve, typeCompoundCurve, typeCurvePolygon:
		p.tagged(TypeLineString, declared, depth)
	case TypeCollection:
		p.tagged(0, declared, depth)
	default:
		p.tagged(TypePolygon, declared, depth)
	}
}

// vertex reads two to four numbers. A third is Z, unless only M was declared.
func (p *wktParser) vertex(declared Layout) {
	var ordinates vertex
	n := 0
	for ; n < len(ordinates) && inToken(p.peek()); n++ {
		ordinates[n] = p.number()
	}
	if n == 2 && p.layout == XY {
		p.out = littleEndian.AppendUint64(littleEndian.AppendUint64(p.out, math.Float64bits(ordinates[0])), math.Float64bits(ordinates[1]))
		return
	}
	layout := XY
	switch {
	case n < declared.Stride():
		p.expected("a number")
	case n == 4:
		layout = XYZM
	case n == 3 && declared == XYM:
		layout = XYM
	case n == 3:
		layout = XYZ
	}
	p.need(layout)
	p.out = appendVertex(p.out, p.layout, vertexOf(ordinates[:], layout))
}

func (p *wktParser) number() float64 {
	value, end := decimal.Read(unsafe.Slice(unsafe.StringData(p.text), len(p.text)), p.at)
	if end < len(p.text) && !inToken(p.text[end]) {
		p.at = end
		return value
	}
	token := p.token()
	value, err := strconv.ParseFloat(token, 64)
	if err != nil {
		p.expected("a number")
		return 0
	}
	p.at += len(token)
	return value
}
