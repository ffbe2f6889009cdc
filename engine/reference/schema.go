package reference

import (
	"encoding/json"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/gander-geo/gander/engine/internal/config"
	"github.com/gander-geo/gander/engine/internal/mapping"
	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/io/format"
)

// Numbers and booleans may be quoted.
const (
	numberPattern  = `^\s*([-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|0x[0-9a-fA-F]+|0o[0-7]+)\s*$`
	booleanPattern = `^([Tt][Rr][Uu][Ee]|[Ff][Aa][Ll][Ss][Ee]|[Yy][Ee][Ss]|[Nn][Oo]|[Oo][Nn]|[Oo][Ff][Ff]|[01])$`
)

type node = map[string]any

// Schema is a JSON Schema (draft 7) of the pipeline file.
//
// Its definitions are `File` and `ShortFile`, the file's two forms; `Step`;
// `step.NAME` for each step; and `PACKAGE.TYPE` for the maps that stand in
// lists. An optional key may be null. For those who build forms from it:
//
//	x-type           text, number, integer, boolean, value, list, map or object
//	x-holds          SQL, column, source column, source, layer or CRS
//	x-order          an object's keys, in order
//	x-bare           the scalar that an object may be written as
//	x-single         a list may be written as its one item
//	x-group, x-details, x-also-known-as, x-example    of a step, whose
//	                 description is its summary
//
// A list has `items`, a map `additionalProperties` and an object `properties`.
// `enumDescriptions` runs parallel to `enum`.
func Schema(steps []step.Definition, formats []format.Format) []byte {
	s := schema{definitions: node{}, formats: formats}
	s.defineSteps(steps)
	short := s.object(reflect.TypeFor[config.ShortFile]())
	short["anyOf"] = []node{{"required": []string{"output"}}, {"required": []string{"outputs"}}}
	s.definitions["File"], s.definitions["ShortFile"] = s.object(reflect.TypeFor[config.File]()), short
	text, _ := json.MarshalIndent(node{ // holds nothing that JSON cannot
		"$schema": "http://json-schema.org/draft-07/schema#", "title": "gander pipeline file", "type": "object",
		"if": node{"required": []string{"pipelines"}}, "then": ref("File"), "else": ref("ShortFile"),
		"definitions": s.definitions,
	}, "", "  ")
	return append(text, '\n')
}

type schema struct {
	definitions node
	formats     []format.Format
}

func ref(name string) node { return node{"$ref": "#/definitions/" + name} }

func (s schema) defineSteps(steps []step.Definition) {
	common := s.object(reflect.TypeFor[config.Step]())
	var branches []node
	for _, d := range steps {
		if s.definitions["step."+d.Name] != nil {
			continue // the decoder takes the first of a name
		}
		own := s.object(reflect.TypeFor[config.Step](), reflect.TypeOf(d.New()))
		own["title"], own["description"] = d.Name, d.Summary
		own["x-group"], own["x-details"], own["x-also-known-as"] = d.Group, d.Details, append([]string{}, d.AlsoKnownAs...)
		own["x-example"] = node{"about": d.Example.About, "base": d.Example.Base, "steps": strings.TrimSpace(d.Example.Steps)}
		property(own, "type")["description"] = d.Summary
		s.definitions["step."+d.Name] = own
		addChoice(property(common, "type"), d.Name, d.Summary)
		branches = append(branches, node{
			"if":   node{"required": []string{"type"}, "properties": node{"type": node{"const": d.Name}}},
			"then": ref("step." + d.Name),
		})
	}
	if common["additionalProperties"] = true; len(branches) > 0 {
		common["allOf"] = branches
	}
	s.definitions["Step"] = common
}

func property(object node, name string) node { return object["properties"].(node)[name].(node) }

func addChoice(n node, value any, description string) {
	values, _ := n["enum"].([]any)
	descriptions, _ := n["enumDescriptions"].([]string)
	if !slices.Contains(values, value) {
		n["enum"], n["enumDescriptions"] = append(values, value), append(descriptions, description)
	}
}

// object describes a map with the keys of all the given structs.
func (s schema) object(types ...reflect.Type) node {
	properties, order, required := node{}, []string{}, []string{}
	n := node{
		"type": []string{"object"}, "x-type": formObject, "properties": properties,
		"patternProperties": node{"^x-": true}, "additionalProperties": false,
	}
	for _, t := range types {
		keys, bare := keysOf(t)
		for _, key := range keys {
			value := s.value(key)
			s.addChoices(value, t, key.Name)
			if key.Required || key.Expected {
				required = append(required, key.Name)
			} else {
				allowNull(value)
			}
			value["description"] = key.Doc
			properties[key.Name], order = value, append(order, key.Name)
		}
		if bare != nil {
			scalar := s.value(*bare)
			n["x-bare"], n["type"] = scalar, append([]string{"object"}, scalar["type"].([]string)...)
		}
	}
	n["x-order"], n["required"] = order, required
	return n
}

// addChoices lists the values of the keys that name something in a registry.
func (s schema) addChoices(n node, owner reflect.Type, key string) {
	switch {
	case owner == reflect.TypeFor[config.Source]() && key == "format":
		for _, f := range s.formats {
			if f.Open != nil {
				addChoice(n, f.Name, f.Summary)
			}
		}
	case owner == reflect.TypeFor[mapping.Item]() && key == "func":
		for _, f := range mapping.Funcs() {
			addChoice(n, f.Name, f.Doc)
		}
	}
}

func allowNull(n node) node {
	if types, ok := n["type"].([]string); ok {
		n["type"] = append(types, "null")
	}
	if values, ok := n["enum"].([]any); ok {
		n["enum"] = append(values, nil)
	}
	if forms, ok := n["anyOf"].([]node); ok {
		n["anyOf"] = append(forms, node{"type": "null"})
	}
	return n
}

func (s schema) value(key config.Key) node {
	form := formOf(key)
	n := node{"x-type": form}
	switch form {
	case formObject:
		return s.object(key.Type)
	case formMap:
		n["type"], n["additionalProperties"] = []string{"object"}, allowNull(s.value(itemOf(key)))
	case formList:
		if n["items"] = s.item(itemOf(key)); key.Single {
			n["x-single"], n["anyOf"] = true, []node{{"type": "array"}, s.item(itemOf(key))}
		} else {
			n["type"] = []string{"array"}
		}
	case formText:
		describeText(n, key)
	case formBoolean:
		n["type"], n["pattern"], n["minimum"], n["maximum"] = []string{"boolean", "string", "integer"}, booleanPattern, 0, 1
		if value, ok := config.ParseBool(key.Default); ok {
			n["default"] = value
		}
	case formNumber, formInteger:
		n["type"], n["pattern"] = []string{string(form), "string"}, numberPattern
		for keyword, text := range map[string]string{"minimum": key.Min, "exclusiveMinimum": key.Above, "maximum": key.Max, "default": key.Default} {
			if number, err := strconv.ParseFloat(text, 64); err == nil {
				n[keyword] = number
			}
		}
	}
	return n
}

func describeText(n node, key config.Key) {
	n["type"] = []string{"string", "number", "boolean"} // any scalar is read as it is written
	if kind := holds(key); kind != "" {
		n["x-holds"] = kind
	}
	if key.Default != "" {
		n["default"] = key.Default
	}
	for _, value := range key.Enum {
		values, _ := n["enum"].([]any)
		n["enum"] = append(values, value)
	}
}

// item describes a list's item, by reference if it is a named struct.
func (s schema) item(key config.Key) node {
	t := direct(key.Type)
	switch {
	case t == reflect.TypeFor[config.Step]():
		return ref("Step")
	case formOf(key) != formObject || t.Name() == "":
		return s.value(key)
	case s.definitions[t.String()] == nil:
		s.definitions[t.String()] = true // it may hold a list of itself
		s.definitions[t.String()] = s.object(t)
	}
	return ref(t.String())
}
