package builtin

import (
	"fmt"
	"iter"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/gander-geo/gander/expr/fn"
)

// jsonPath leads into a JSON value.
type jsonPath []jsonStep

// jsonStep picks an object's member, an array's item, or whichever it meets.
type jsonStep struct {
	name              string
	index             int // from the end if negative
	inObject, inArray bool
}

// parseJSONPath reads a path from $, a JSON Pointer, or else a member's name.
func parseJSONPath(text string) (path jsonPath, err error) {
	if strings.HasPrefix(text, "/") {
		for name := range jsontext.Pointer(text).Tokens() {
			index, err := strconv.Atoi(name)
			path = append(path, jsonStep{name, index, true, err == nil && index >= 0})
		}
		return path, nil
	}
	rest, rooted := strings.CutPrefix(text, "$")
	if !rooted {
		return jsonPath{{name: text, inObject: true}}, nil
	}
	for rest != "" {
		step, after, ok := cutJSONStep(rest)
		if !ok {
			return nil, fmt.Errorf("%s is not a path of names and indexes, such as $.a[0]", fn.Quote(text))
		}
		path, rest = append(path, step), after
	}
	return path, nil
}

func cutJSONStep(text string) (step jsonStep, rest string, ok bool) {
	if quoted, found := strings.CutPrefix(text, `."`); found {
		name, rest, closed := strings.Cut(quoted, `"`)
		return jsonStep{name: name, inObject: true}, rest, closed
	}
	if text[0] == '.' {
		end := 1 + strings.IndexAny(text[1:]+".", ".[")
		return jsonStep{name: text[1:end], inObject: true}, text[end:], end > 1 && text[1:end] != "*"
	}
	digits, rest, closed := strings.Cut(text[1:], "]")
	index, err := strconv.Atoi(strings.TrimPrefix(digits, "#"))
	return jsonStep{index: index, inArray: true}, rest, text[0] == '[' && closed && err == nil
}

// find is the part of valid JSON that the path leads to; empty if there is none.
func (p jsonPath) find(value string) string {
	for i := 0; i < len(p) && value != ""; i++ {
		value = p[i].find(value)
	}
	return value
}

func (s jsonStep) find(value string) string {
	object, skip := value[0] == '{', s.index
	if object && !s.inObject || !object && !s.inArray {
		return ""
	}
	if skip < 0 {
		skip += countItems(value)
	}
	for name, part := range jsonParts(value) {
		if object && name == s.name || !object && skip == 0 {
			return part
		}
		skip--
	}
	return ""
}

func countItems(value string) (count int) {
	if value[0] == '[' {
		for range jsonParts(value) {
			count++
		}
	}
	return count
}

func trimJSON(text string) string { return strings.Trim(text, " \t\r\n") }

func unquoteJSON(quoted string) string {
	if !strings.Contains(quoted, `\`) {
		return quoted[1 : len(quoted)-1]
	}
	text, _ := jsontext.AppendUnquote(nil, quoted)
	return string(text)
}

// jsonParts yields the names and values in an object, or the items of an array.
// The JSON must be valid, with no space around it. Nothing is copied.
func jsonParts(value string) iter.Seq2[string, string] {
	return func(yield func(name, part string) bool) {
		if value[0] != '[' && value[0] != '{' {
			return
		}
		name, start, depth := "", 1, 0
		for at := 1; at < len(value); at++ {
			switch b := value[at]; {
			case b == '"':
				for at++; at < len(value) && value[at] != '"'; at++ {
					at += oneIf(value[at] == '\\')
				}
			case b == '[' || b == '{':
				depth++
			case depth > 0:
				depth -= oneIf(b == ']' || b == '}')
			case b == ':':
				name, start = unquoteJSON(trimJSON(value[start:at])), at+1
			case b == ',' || b == ']' || b == '}':
				if part := trimJSON(value[start:at]); part != "" && !yield(name, part) {
					return
				}
				start = at + 1
			}
		}
	}
}
