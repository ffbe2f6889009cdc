package cast

import (
	"slices"
	"strings"

	"github.com/gander-geo/gander/internal/table"
)

// splitNested reads text or JSON as a list or struct: it splits off the
// outermost level, and converts the parts as columns of their own.
func splitNested(from, to table.Type, dayFirst bool) Func {
	s := splitter{isJSON: from.Kind == table.JSON, parts: table.Type{Kind: to.Kind, Fields: slices.Clone(to.Fields)}}
	for i, f := range to.Fields {
		if s.parts.Fields[i].Type = from; f.Type.Kind == table.Text {
			s.parts.Fields[i].Type = f.Type
		}
	}
	return chain(s.column, between(s.parts, to, dayFirst))
}

type splitter struct {
	isJSON bool
	parts  table.Type // a list or struct of text and JSON
}

func (s splitter) column(c *table.Column) (out *table.Column, lost table.Mask) {
	out = table.NewColumn(s.parts, c.Len)
	add := s.addList
	if s.parts.Kind == table.Struct {
		add = s.addStruct
	}
	for row := range c.Len {
		switch text := trim(c.Text(row)); {
		case c.IsNull(row) || s.isJSON && text == "null":
			out.AppendNull()
		case add(out, text):
			out.EndNested()
		default:
			lost.Add(row)
			out.AppendNull()
		}
	}
	return out, lost
}

func (s splitter) addList(out *table.Column, text string) bool {
	items, ok := splitEnclosed(text, '[', ']')
	for _, item := range items {
		s.addPart(out.Children[0], item)
	}
	return ok
}

func (s splitter) addStruct(out *table.Column, text string) bool {
	entries, ok := splitEnclosed(text, '{', '}')
	if !ok {
		return false
	}
	values := slices.Repeat([]string{"null"}, len(out.Children))
	for _, entry := range entries {
		colon := indexOutside(entry, ':')
		if colon < 0 || colon == len(entry) {
			return false
		}
		if i := (table.Schema{Fields: s.parts.Fields}).Index(s.unquote(trim(entry[:colon]))); i >= 0 {
			values[i] = trim(entry[colon+1:])
		}
	}
	for i, value := range values {
		s.addPart(out.Children[i], value)
	}
	return true
}

func (s splitter) addPart(to *table.Column, part string) {
	switch {
	case strings.EqualFold(part, "null"):
		to.AppendNull()
	case to.Type.Kind == table.JSON:
		to.AppendText(part)
	default:
		to.AppendText(s.unquote(part))
	}
}

func (s splitter) unquote(part string) string {
	if s.isJSON {
		return jsonItem(part)
	}
	last := len(part) - 1
	if last < 1 || !isQuote(part[0]) || part[last] != part[0] {
		return part
	}
	text := make([]byte, 0, last)
	for i := 1; i < last; i++ {
		if part[i] == '\\' {
			i++
		}
		text = append(text, part[i])
	}
	return View(text)
}

func isQuote(c byte) bool { return c == '\'' || c == '"' }

// splitEnclosed lists what stands between the commas of a bracketed text.
func splitEnclosed(text string, opening, closing byte) (parts []string, ok bool) {
	if len(text) < 2 || text[0] != opening || text[len(text)-1] != closing {
		return nil, false
	}
	for text = trim(text[1 : len(text)-1]); text != ""; {
		end := indexOutside(text, ',')
		if end < 0 {
			return nil, false
		}
		parts, text = append(parts, trim(text[:end])), text[min(end+1, len(text)):]
	}
	return parts, true
}

// indexOutside finds the first separator outside quotes and brackets. It is
// len(text) if there is none, and -1 if those do not balance.
func indexOutside(text string, separator byte) int {
	depth, quote := 0, byte(0)
	for i := 0; i < len(text) && depth >= 0; i++ {
		switch c := text[i]; {
		case quote != 0 && c == '\\':
			i++
		case quote != 0 && c == quote:
			quote = 0
		case quote != 0:
		case isQuote(c):
			quote = c
		case c == '[' || c == '{' || c == '(':
			depth++
		case c == ']' || c == '}' || c == ')':
			depth--
		case c == separator && depth == 0:
			return i
		}
	}
	if depth != 0 || quote != 0 {
		return -1
	}
	return len(text)
}
