package xlsx

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"html"
	"io"
	"regexp"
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
	in *bufio.Reader
	// The tag at hand. An empty element both opens and closes.
	name, attributes []byte // name has no prefix
	opens, closes    bool
	// text gathers what lies between tags, unescaped, while keepText is set.
	text     []byte
	keepText bool

	depth int
	began bool
	err   error
}

func newMarkup(r io.Reader) *markup { return &markup{in: bufio.NewReaderSize(r, largestToken)} }

// next moves to the next tag. When there is none, err says whether the document was whole.
func (m *markup) next() bool {
	for m.err == nil {
		text, err := m.in.ReadSlice('<')
		if err == io.EOF && m.began && m.depth == 0 {
			return false
		}
		if m.fail(err) {
			break
		}
		if m.keepText {
			m.addText(text[:len(text)-1])
		}
		tag := m.readTag()
		if m.err != nil || tag[0] == '?' || tag[0] == '!' {
			if data, ok := bytes.CutPrefix(tag, []byte("![CDATA[")); ok && m.keepText && m.err == nil {
				m.text = append(m.text, bytes.TrimSuffix(data, []byte("]]>"))...)
			}
			continue
		}
		m.split(tag[:len(tag)-1])
		return true
	}
	return false
}

func (m *markup) fail(err error) bool {
	switch err {
	case nil:
		return false
	case io.EOF:
		m.err = errors.New("its XML is cut short")
	case bufio.ErrBufferFull:
		m.err = errLongToken
	default:
		m.err = err
	}
	return true
}

func (m *markup) addText(text []byte) {
	if bytes.IndexByte(text, '&') >= 0 || bytes.IndexByte(text, '\r') >= 0 {
		text = []byte(html.UnescapeString(strings.ReplaceAll(string(text), "\r\n", "\n")))
	}
	if m.text = append(m.text, text...); len(m.text) > largestToken {
		m.err = errLongToken
	}
}

// readTag reads up to and including the > that ends a tag.
func (m *markup) readTag() []byte {
	tag, err := m.in.ReadSlice('>')
	var quote byte // that is open at the end of tag
	for seen := 0; !m.fail(err); {
		switch {
		case tag[0] != '!':
			if quote = openQuote(tag[seen:], quote); quote == 0 {
				return tag
			}
		case bytes.HasPrefix(tag, []byte("!--")) && !bytes.HasSuffix(tag, []byte("-->")):
		case bytes.HasPrefix(tag, []byte("![")) && !bytes.HasSuffix(tag, []byte("]]>")):
		default:
			return tag
		}
		if seen == 0 {
			tag = bytes.Clone(tag)
		}
		var more []byte
		more, err = m.in.ReadSlice('>')
		if seen, tag = len(tag), append(tag, more...); len(tag) > largestToken {
			err = errLongToken
		}
	}
	return nil
}

func openQuote(text []byte, quote byte) byte {
	for _, c := range text {
		if c == quote {
			quote = 0
		} else if quote == 0 && (c == '"' || c == '\'') {
			quote = c
		}
	}
	return quote
}

func (m *markup) split(tag []byte) {
	m.opens, m.closes, m.began = true, false, true
	switch last := len(tag) - 1; {
	case last >= 0 && tag[0] == '/':
		m.opens, m.closes, tag = false, true, tag[1:]
		m.depth--
	case last >= 0 && tag[last] == '/':
		m.closes, tag = true, tag[:last]
	default:
		m.depth++
	}
	from, to := 0, 0
	for ; to < len(tag) && tag[to] > ' '; to++ {
		if tag[to] == ':' {
			from = to + 1
		}
	}
	m.name, m.attributes = tag[from:to], tag[to:]
}

// eachAttribute yields the tag's attributes, with their values still escaped.
func (m *markup) eachAttribute(yield func(name, value []byte) bool) {
	for rest := m.attributes; ; {
		name, after, found := bytes.Cut(rest, []byte{'='})
		if after = bytes.TrimSpace(after); !found || len(after) == 0 {
			return
		}
		var value []byte
		if value, rest, _ = bytes.Cut(after[1:], after[:1]); !yield(bytes.TrimSpace(name), value) {
			return
		}
	}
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
	if m.text = m.text[:0]; !utf8.Valid(text) {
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
