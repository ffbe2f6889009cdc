package lookup

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/gander-geo/gander/geom/geojson/lex"
	"github.com/gander-geo/gander/internal/cast"
)

// Picker says which values to take from a JSON body, by dot paths.
type Picker struct {
	// Records leads to the list whose first item is the hit. If it is empty, the body is.
	Records string
	// Fields start at the hit.
	Fields []string
}

// pick gives the fields as text, nil for NULL, if the body holds a hit.
func (p Picker) pick(body []byte) (fields [][]byte, isHit bool) {
	l := lex.Lexer{Data: bytes.TrimPrefix(body, []byte("\ufeff"))}
	hit := l.Skip()
	if l.End(); l.Err != nil {
		return nil, false
	}
	if p.Records != "" {
		list := follow(hit, p.Records)
		if hit = child(list, "0"); hit == nil || list[0] != '[' {
			return nil, false
		}
	}
	fields = make([][]byte, len(p.Fields))
	for i, path := range p.Fields {
		switch value := follow(hit, path); {
		case value == nil || value[0] == 'n':
		case value[0] == '"':
			fields[i] = lex.AppendText([]byte{}, value)
		default:
			fields[i] = appendCompact(nil, &lex.Lexer{Data: value})
		}
	}
	return fields, true
}

// follow gives the text of the value at a path; nil if there is none.
func follow(value []byte, path string) []byte {
	for segment := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '.' }) {
		value = child(value, segment)
	}
	return value
}

func child(value []byte, segment string) []byte {
	switch l := (lex.Lexer{Data: value}); l.Peek() {
	case '{':
		for more := l.Enter('{'); more; more = l.More('}') {
			if name, member := l.Key(), l.Skip(); string(name) == segment {
				return member
			}
		}
	case '[':
		index, err := strconv.Atoi(segment)
		for more := err == nil && l.Enter('['); more; more, index = l.More(']'), index-1 {
			if item := l.Skip(); index == 0 {
				return item
			}
		}
	}
	return nil
}

// appendCompact writes a value of valid JSON with no spaces, no needless escapes and no needless digits.
func appendCompact(dst []byte, l *lex.Lexer) []byte {
	switch opening := l.Peek(); opening {
	case '"':
		return cast.AppendJSONString(dst, string(l.Text()))
	case '{', '[':
		closing := opening + 2 // in ASCII, for both
		dst = append(dst, opening)
		for more := l.Enter(opening); more; {
			if opening == '{' {
				dst = append(cast.AppendJSONString(dst, string(l.Key())), ':')
			}
			dst = appendCompact(dst, l)
			if more = l.More(closing); more {
				dst = append(dst, ',')
			}
		}
		return append(dst, closing)
	}
	return appendWord(dst, l.Skip())
}

// appendWord shortens a real number. A whole one keeps its digits, which may be more than a double holds.
func appendWord(dst, word []byte) []byte {
	number, err := strconv.ParseFloat(string(word), 64)
	if err != nil || !bytes.ContainsAny(word, ".eE") {
		return append(dst, word...)
	}
	text, _ := json.Marshal(number) // it is finite
	if !bytes.ContainsAny(text, ".e") {
		text = append(text, ".0"...)
	}
	return append(dst, bytes.Replace(text, []byte("+"), nil, 1)...)
}
