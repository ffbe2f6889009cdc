package builtin

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/gander-geo/gander/expr/fn"
	"github.com/gander-geo/gander/expr/internal/syntax"
	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/internal/cast"
	"github.com/gander-geo/gander/internal/table"
)

func jsonFuncs() []fn.Func {
	return []fn.Func{{
		Name: "from_json", Params: "json, shape", Impl: fromJSON,
		Doc:     "JSON as a typed value. The shape is JSON that names types. What does not fit it is NULL.",
		Example: example(`from_json('[1, "x"]', '["INTEGER"]')`, "[1, NULL]"),
	}, {
		Name: "to_json", Params: "value", Impl: toJSON,
		Doc:     "A value as JSON.",
		Example: example("to_json({'n': [1, 2]})", `{"n":[1,2]}`),
	}, {
		Name: "json_extract", Params: "json, path", Impl: jsonExtract(table.JSON),
		Doc:     "The JSON at a name, an index from 0, or a path such as $.a[0] or /a/0. Also written json -> path.",
		Example: example(`json_extract('{"a": ["x"]}', '$.a[0]')`, `"x"`),
	}, {
		Name: "json_extract_string", Params: "json, path", Impl: jsonExtract(table.Text),
		Doc:     "As json_extract, but as plain text. Also written json ->> path.",
		Example: example(`json_extract_string('{"a": "x"}', 'a')`, "x"),
	}, {
		Name: "json_valid", Params: "text", Impl: jsonValid,
		Doc:     "Whether text is JSON.",
		Example: example("json_valid('{')", "false"),
	}, {
		Name: "json_array_length", Params: "json[, path]", Impl: jsonArrayLength,
		Doc:     "The number of items in an array; 0 for any other JSON.",
		Example: example("json_array_length('[1, [2, 3]]')", "2"),
	}}
}

func fromJSON(c *fn.Call) (*fn.Expr, error) {
	shape, err := c.FixedText(1)
	if err != nil {
		return nil, err
	}
	if !jsontext.Value(shape).IsValid() {
		return nil, c.Args[1].Errorf("the shape is not JSON").Hintf(`write it like '["VARCHAR"]' or '{"id": "INTEGER"}'`)
	}
	t, err := shapeType(trimJSON(shape), 0)
	if err != nil {
		return nil, c.Args[1].Errorf("%s: %v", c.Name, err)
	}
	if err := c.WantAt(0, table.JSON.Type()); err != nil {
		return nil, err
	}
	return c.EachRow(unconverted(t), func(r *fn.Row, out *table.Column) error {
		appendShaped(out, trimJSON(r.Text(0)))
		return nil
	}).TryCast(t), nil
}

// unconverted is t with JSON in place of every plain type but text.
func unconverted(t table.Type) table.Type {
	if t.Fields == nil && t.Kind != fn.Text {
		return table.JSON.Type()
	}
	t.Fields = slices.Clone(t.Fields)
	for i, f := range t.Fields {
		t.Fields[i].Type = unconverted(f.Type)
	}
	return t
}

// appendShaped adds valid JSON, if any, to a column of an unconverted type. Unlike
// a cast, it matches names exactly, and gives a struct for what is not an object.
func appendShaped(out *table.Column, value string) {
	switch kind := out.Type.Kind; {
	case value == "" || value == "null" || kind == table.List && value[0] != '[':
		out.AppendNull()
	case kind == table.Struct:
		for i, f := range out.Type.Fields {
			appendShaped(out.Children[i], jsonStep{name: f.Name, inObject: true}.find(value))
		}
		out.EndNested()
	case kind == table.List:
		for _, item := range jsonParts(value) {
			appendShaped(out.Children[0], item)
		}
		out.EndNested()
	default:
		appendExtracted(value, out)
	}
}

func shapeType(shape string, depth int) (table.Type, error) {
	if shape[0] == '"' {
		return cast.ParseType(unquoteJSON(shape))
	}
	if depth > syntax.MaxDepth {
		return table.Type{}, fmt.Errorf("the shape nests more than %d deep", syntax.MaxDepth)
	}
	var fields []table.Field
	for name, part := range jsonParts(shape) {
		t, err := shapeType(part, depth+1)
		if err != nil {
			return t, err
		}
		fields = append(fields, table.Field{Name: name, Type: t})
	}
	switch {
	case shape[0] == '[' && len(fields) == 1:
		return table.ListOf(fields[0].Type), nil
	case shape[0] == '{' && len(fields) > 0:
		return table.StructOf(fields...), nil
	}
	return table.Type{}, errors.New("a shape is a type's name, an array of one shape, or an object of shapes")
}

func toJSON(c *fn.Call) (*fn.Expr, error) {
	if c.Args[0].Type.Kind == table.JSON {
		return jsonExtract(table.JSON)(c.With(c.Args[0], fn.Constant(table.TextColumn("$"))))
	}
	return c.EachRow(table.JSON.Type(), func(r *fn.Row, out *table.Column) error {
		values, row := r.At(0)
		out.Data = cast.AppendJSON(out.Data, values, row)
		out.EndBytes()
		return nil
	}), nil
}

func jsonValid(c *fn.Call) (*fn.Expr, error) {
	return fn.Rowwise(func(r *fn.Row) (bool, error) {
		return jsontext.Value(r.Bytes(0)).IsValid(jsontext.AllowDuplicateNames(true)), nil
	}, fn.Text)(c)
}

// eachFound calls add with the JSON at each row's path, if there is any.
func eachFound(c *fn.Call, t table.Kind, add func(value string, out *table.Column)) (*fn.Expr, error) {
	c.Args[0] = c.Args[0].Cast(table.JSON.Type())
	parse := parseJSONPath
	if c.Args[1].Type.Kind.IsInteger() {
		c.Args[1] = c.Args[1].Cast(fn.Text.Type())
		parse = func(index string) (jsonPath, error) { return parseJSONPath("$[" + index + "]") }
	}
	parsed, err := fn.Prepare(c, 1, parse)
	if err != nil {
		return nil, err
	}
	return c.EachText(t.Type(), func(r *fn.Row, out *table.Column) error {
		path, err := parsed(r)
		if err != nil {
			return err
		}
		value := path.find(trimJSON(r.Text(0)))
		if value == "" {
			return fn.ErrNull
		}
		add(value, out)
		return nil
	}), nil
}

func jsonExtract(kind table.Kind) fn.Impl {
	return func(c *fn.Call) (*fn.Expr, error) { return eachFound(c, kind, appendExtracted) }
}

// appendExtracted adds valid JSON to a column of JSON, or its plain text to one of text.
func appendExtracted(value string, out *table.Column) {
	switch plain := out.Type.Kind == table.Text; {
	case plain && value == "null":
		out.AppendNull()
	case plain && value[0] == '"':
		out.AppendText(unquoteJSON(value))
	default:
		out.Data = appendTidyJSON(out.Data, value)
		out.EndBytes()
	}
}

// appendTidyJSON writes valid JSON with no spaces, and a lone fraction as a DOUBLE is.
func appendTidyJSON(dst []byte, value string) []byte {
	if strings.ContainsAny(value[:1], `[{"`) {
		dst, _ = jsontext.AppendFormat(dst, value, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
		return dst
	}
	if number, ok := cast.ParseFloat(value); ok && geom.IsFinite(number) && strings.ContainsAny(value, ".eE") {
		return cast.AppendFloat(dst, number)
	}
	return append(dst, value...)
}

func jsonArrayLength(c *fn.Call) (*fn.Expr, error) {
	if len(c.Args) == 1 {
		c.Args = append(c.Args, fn.Constant(table.TextColumn("$")))
	}
	return eachFound(c, fn.Integer, func(value string, out *table.Column) { table.Append(out, int64(countItems(value))) })
}
