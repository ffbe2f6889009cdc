package xlsx

import (
	"bytes"
	"errors"
	"fmt"
	"html"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// largestToken is several times the longest cell, with every character escaped.
const largestToken = 1 << 20

var errLongToken = errors.New("it has a text or tag of over 1 MB")

// markup walks the tags of an XML part without allocating, several times as fast as encoding/xml.
type markup struct {
	in    io.Reader
	data  []byte // a window that slides along the part
	at    int
	ended bool

	// The tag at hand. An empty element both opens and closes.
	name          []byte // with no prefix
	attributes    []attribute
	opens, closes bool
	// text gathers what lies between tags, unescaped, while keepText is set.
	text     []byte
	keepText bool

	depth int
	began bool
	err   error
}

// An attribute has a name of one letter, as all that matter do, and a value in the window that is still escaped.
type attribute struct {
	name     byte
	from, to int
}

func (m *markup) value(a attribute) []byte { return m.data[a.from:a.to] }

// next moves to the next tag. When there is none, err says whether the document was whole.
func (m *markup) next() bool {
	for m.err == nil {
		data, open := m.data, m.at
		for open < len(data) && data[open] != '<' {
			open++
		}
		whole := open+1 < len(data)
		if whole && m.keepText {
			m.addText(data[m.at:open])
		}
		switch {
		case !whole:
		case data[open+1] == '!' || data[open+1] == '?':
			m.at = open
			whole = m.passOther()
		case m.readTag(open):
			return m.err == nil
		default:
			m.at, whole = open, false
		}
		if !whole && m.ended && open == len(data) && m.began && m.depth == 0 {
			break
		}
		if !whole {
			m.refill()
		}
	}
	return false
}

// refill slides the window on, keeping what has not been passed.
func (m *markup) refill() {
	const window = 64 << 10
	have := copy(m.data, m.data[m.at:])
	m.data, m.at = m.data[:have], 0
	switch size := min(max(window, 2*have), largestToken); {
	case m.ended:
		m.err = errors.New("its XML is cut short")
	case have == size:
		m.err = errLongToken
	default:
		m.data = slices.Grow(m.data, size-have)
		for len(m.data) < size && m.err == nil {
			var n int
			n, m.err = m.in.Read(m.data[len(m.data):size])
			m.data = m.data[:len(m.data)+n]
		}
		if m.ended = m.err == io.EOF; m.ended {
			m.err = nil
		}
	}
}

func (m *markup) addText(text []byte) {
	if slices.ContainsFunc(text, func(c byte) bool { return c == '&' || c == '\r' }) {
		text = []byte(html.UnescapeString(strings.ReplaceAll(string(text), "\r\n", "\n")))
	}
	m.keep(text)
}

func (m *markup) keep(text []byte) {
	if m.text = append(m.text, text...); len(m.text) > largestToken {
		m.err = errLongToken
	}
}

// passOther passes a comment, an instruction, a declaration or literal text, if all of it is in the window.
func (m *markup) passOther() bool {
	rest, closing := m.data[m.at:], ">"
	if bytes.HasPrefix(rest, []byte("<!--")) {
		closing = "-->"
	} else if bytes.HasPrefix(rest, []byte("<![")) {
		closing = "]]>"
	}
	inside, after, found := bytes.Cut(rest, []byte(closing))
	if !found {
		return false
	}
	if literal, ok := bytes.CutPrefix(inside, []byte("<![CDATA[")); ok && m.keepText {
		m.keep(literal)
	}
	m.at = len(m.data) - len(after)
	return true
}

// readTag passes the tag that starts at open, if all of it is in the window.
func (m *markup) readTag(open int) bool {
	data, opens, name := m.data, true, open+1
	if data[name] == '/' {
		opens, name = false, name+1
	}
	at := name
	for ; at < len(data) && data[at] > ' ' && data[at] != '>' && data[at] != '/'; at++ {
		if data[at] == ':' {
			name = at + 1
		}
	}
	m.name, m.attributes = data[name:at], m.attributes[:0]
	for ; at < len(data) && data[at] != '>'; at++ {
		if data[at] == '"' || data[at] == '\'' {
			at = m.readAttribute(at)
		}
	}
	if at >= len(data) {
		return false
	}
	if bytes.IndexByte(data[open+1:at], '<') >= 0 {
		m.err = errors.New("its XML is damaged: a tag is not closed") // and may have swallowed others
	}
	m.at, m.began, m.opens, m.closes = at+1, true, opens, !opens || data[at-1] == '/'
	if !opens {
		m.depth--
	} else if !m.closes {
		m.depth++
	}
	return true
}

// readAttribute takes the value that a quote opens, and returns where it ends.
func (m *markup) readAttribute(quote int) int {
	data, name, end := m.data, quote-1, quote+1
	for end < len(data) && data[end] != data[quote] {
		end++
	}
	for data[name] == '=' || data[name] <= ' ' { // the tag's < stops it
		name--
	}
	if data[name] != '<' && data[name-1] <= ' ' {
		m.attributes = append(m.attributes, attribute{data[name], quote + 1, end})
	}
	return end
}

// gather keeps the text of the element at hand if it holds part of a cell's
// value, and leaves out the phonetic guides of East Asian text.
func (m *markup) gather() {
	switch string(m.name) {
	case "v", "t":
		m.keepText = !m.closes
	case "rPh":
		for inside := !m.closes; inside; {
			inside = m.next() && string(m.name) != "rPh"
		}
	}
}

// Excel spells the characters that XML cannot hold as _xHHHH_.
var escapedUnits = regexp.MustCompile(`(?:_x[0-9A-Fa-f]{4}_)+`)

const escapedUnitSize = len("_xHHHH_")

// takeText gives the text gathered so far, which lasts until more is.
func (m *markup) takeText() []byte {
	text := m.text
	if m.text = m.text[:0]; !slices.ContainsFunc(text, func(c byte) bool { return c >= '_' }) { // as in any number
		return text
	}
	if !utf8.Valid(text) {
		m.err = fmt.Errorf("the text %.40q is not UTF-8", text)
	}
	if !bytes.Contains(text, []byte("_x")) {
		return text
	}
	return escapedUnits.ReplaceAllFunc(text, func(run []byte) []byte {
		var units []uint16
		for ; len(run) > 0; run = run[escapedUnitSize:] {
			unit, _ := strconv.ParseUint(string(run[2:6]), 16, 16)
			units = append(units, uint16(unit))
		}
		return []byte(string(utf16.Decode(units)))
	})
}

// appendEscaped writes text as the content of an element.
func appendEscaped(dst, text []byte) []byte {
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '<':
			dst = append(dst, "&lt;"...)
		case c == '>':
			dst = append(dst, "&gt;"...)
		case c == '&':
			dst = append(dst, "&amp;"...)
		case c == '\r':
			dst = append(dst, "&#13;"...)
		case c < ' ' && c != '\n' && c != '\t', c == '_' && looksEscaped(text[i:]):
			dst = fmt.Appendf(dst, "_x%04X_", c)
		case c == 0xef && len(text)-i > 2 && text[i+1] == 0xbf && text[i+2] >= 0xbe: // U+FFFE and U+FFFF
			dst = fmt.Appendf(dst, "_xFF%02X_", text[i+2]|0x40)
			i += 2
		default:
			dst = append(dst, c)
		}
	}
	return dst
}

// looksEscaped reports whether text starts as an escape does. What follows may bring the last underscore.
func looksEscaped(text []byte) bool {
	if len(text) < escapedUnitSize || text[1] != 'x' {
		return false
	}
	return len(bytes.Trim(text[2:6], "0123456789ABCDEFabcdef")) == 0
}
