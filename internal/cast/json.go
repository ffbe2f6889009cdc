package cast

import (
	"bytes"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/gander-geo/gander/internal/table"
)

func toJSON(c *table.Column) *table.Column { return written(c, table.JSON, AppendJSON) }

// AppendJSONString writes text in quotes, with U+FFFD for invalid UTF-8.
func AppendJSONString(dst []byte, s string) []byte {
	dst, _ = jsontext.AppendQuote(dst, s)
	return dst
}

// AppendJSON writes a value as JSON. NULL, NaN and the infinities are null,
// and what JSON has no type for is a string, as [AppendText] spells it.
func AppendJSON(dst []byte, c *table.Column, row int) []byte {
	start := len(dst)
	switch kind := c.Type.Kind; {
	case c.IsNull(row):
		return append(dst, "null"...)
	case kind == table.Text:
		return AppendJSONString(dst, c.Text(row))
	case kind == table.List:
		return appendList(dst, c, row, ",", AppendJSON)
	case kind == table.Struct:
		return appendObject(dst, c, row)
	case kind.IsFloat():
		if dst = AppendText(dst, c, row); !isDigit(dst[len(dst)-1]) {
			return append(dst[:start], "null"...)
		}
		return dst
	case kind == table.Decimal && c.Type.Scale > 0:
		if dst = bytes.TrimRight(AppendText(dst, c, row), "0"); dst[len(dst)-1] == '.' {
			return append(dst, '0')
		}
		return dst
	case kind == table.JSON || isNumeric(kind):
		return AppendText(dst, c, row)
	}
	text := AppendText(dst, c, row)
	return slices.Delete(AppendJSONString(text, View(text[start:])), start, len(text))
}

func appendObject(dst []byte, c *table.Column, row int) []byte {
	dst = append(dst, '{')
	for i, member := range c.Children {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = AppendJSON(append(AppendJSONString(dst, c.Type.Fields[i].Name), ':'), member, row)
	}
	return append(dst, '}')
}

func appendValidJSON(dst []byte, c *table.Column, row int) ([]byte, bool) {
	return append(dst, c.Bytes(row)...), jsontext.Value(c.Bytes(row)).IsValid(jsontext.AllowDuplicateNames(true))
}

func fromJSON(to table.Type, dayFirst bool) Func {
	if to.Kind == table.List || to.Kind == table.Struct {
		return splitNested(table.JSON.Type(), to, dayFirst)
	}
	return chain(unquoteJSON(to.Kind.IsNumber()), between(table.Text.Type(), to, dayFirst))
}

// unquoteJSON gives each JSON value's text, and NULL for null.
func unquoteJSON(asNumbers bool) Func {
	return always(func(c *table.Column) *table.Column {
		out := table.NewColumn(table.Text.Type(), c.Len)
		for row := range c.Len {
			switch value := trim(c.Text(row)); {
			case value == "" || value == "null":
				out.AppendNull()
			case value[0] == '"':
				out.Data, _ = jsontext.AppendUnquote(out.Data, value)
				out.EndBytes()
			case asNumbers && value == "true":
				out.AppendText("1")
			case asNumbers && value == "false":
				out.AppendText("0")
			default:
				out.AppendText(value)
			}
		}
		return out
	})
}

// jsonItem is the text of a JSON array's item or an object's name or member.
func jsonItem(value string) string {
	if !strings.HasPrefix(value, `"`) {
		compact := jsontext.Value(value)
		_ = compact.Compact() // a JSON column holds only valid JSON
		return string(compact)
	}
	text, _ := jsontext.AppendUnquote(nil, value)
	return string(text)
}
