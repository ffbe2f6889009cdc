// Package reference describes steps, functions and the pipeline file, from
// their declarations alone.
//
// [Schema] is for editors. [Step], [Function] and [Keys] give a [Page] or a
// [Table], which can be written as Markdown or as text for a terminal.
package reference

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/gander-geo/gander/engine/internal/config"
	"github.com/gander-geo/gander/engine/step"
)

// form is how a value is written; the schema's x-type.
type form string

const (
	formText    form = "text"
	formNumber  form = "number"
	formInteger form = "integer"
	formBoolean form = "boolean"
	formValue   form = "value" // any YAML
	formList    form = "list"
	formMap     form = "map" // with keys of the user's own
	formObject  form = "object"
)

func formOf(key config.Key) form {
	switch t := direct(key.Type); {
	case t == reflect.TypeFor[yaml.Node]():
		return formValue
	case key.Map || t.Kind() == reflect.Map:
		return formMap
	case t.Kind() == reflect.Struct:
		return formObject
	case t.Kind() == reflect.Slice:
		return formList
	case t.Kind() == reflect.String:
		return formText
	case t.Kind() == reflect.Bool:
		return formBoolean
	case reflect.Zero(t).CanFloat():
		return formNumber
	}
	return formInteger
}

func direct(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

// itemOf describes the items of a list, or the values of a map.
func itemOf(key config.Key) config.Key {
	item := direct(key.Type).Elem()
	if key.Map {
		return config.Key{Type: item.Field(1).Type}
	}
	return config.Key{Type: item, Enum: key.Enum, Min: key.Min, Above: key.Above, Max: key.Max}
}

// holds says what kind of name a text is, if any; the schema's x-holds.
func holds(key config.Key) string {
	return cmp.Or(key.Holds, map[reflect.Type]string{
		reflect.TypeFor[step.SQL]():          "SQL",
		reflect.TypeFor[step.ColumnName]():   "column",
		reflect.TypeFor[step.SourceColumn](): "source column",
		reflect.TypeFor[step.SourceID]():     "source",
		reflect.TypeFor[step.LayerName]():    "layer",
		reflect.TypeFor[step.CRSCode]():      "CRS",
	}[direct(key.Type)])
}

// keysOf parts a struct's named keys from the one that it may be written as.
func keysOf(t reflect.Type) (named []config.Key, bare *config.Key) {
	for _, key := range config.KeysOf(direct(t)) {
		if key.Bare {
			bare = &key
		} else {
			named = append(named, key)
		}
	}
	return named, bare
}

// Keys tabulates the keys of a struct, such as a step or an engine.Source.
func Keys(value any) Table {
	return keyTable(reflect.TypeOf(value), false)
}

// keyTable, if nested, also lists the keys of maps that a step has to itself.
func keyTable(t reflect.Type, nested bool) Table {
	table := Table{{"Key", "Value", "Default", "Meaning"}}
	var add func(prefix string, owner reflect.Type, depth int)
	add = func(prefix string, owner reflect.Type, depth int) {
		const maxDepth = 1
		keys, _ := keysOf(owner)
		for _, key := range keys {
			table = append(table, []string{code(prefix + key.Name), describe(key), defaultOf(key), key.Doc})
			inner, joint := key, "."
			switch formOf(key) {
			case formList:
				inner, joint = itemOf(key), "[]."
			case formMap:
				inner, joint = itemOf(key), ".NAME."
			}
			if nested && depth < maxDepth && formOf(inner) == formObject {
				add(prefix+key.Name+joint, inner.Type, depth+1)
			}
		}
	}
	add("", t, 0)
	return table
}

func defaultOf(key config.Key) string {
	switch {
	case key.Required || key.Expected:
		return "required"
	case key.Default != "":
		return code(key.Default)
	case key.Type.Kind() == reflect.Bool:
		return code("false")
	}
	return ""
}

// describe says in a few words what a key takes.
func describe(key config.Key) string {
	switch form := formOf(key); form {
	case formList:
		if key.Single {
			return describe(itemOf(key)) + ", or a list"
		}
		return "list of " + describe(itemOf(key))
	case formMap:
		return "map of name to " + describe(itemOf(key))
	case formObject:
		if _, bare := keysOf(key.Type); bare != nil {
			return describe(*bare) + " or map"
		}
		return "map"
	case formText:
		return cmp.Or(codes(key.Enum), holds(key), string(form))
	case formValue:
		return "any value"
	default:
		words := []string{string(form)}
		for _, limit := range [][2]string{{"≥ ", key.Min}, {"> ", key.Above}, {"≤ ", key.Max}} {
			if limit[1] != "" {
				words = append(words, limit[0]+limit[1])
			}
		}
		if len(words) > 2 {
			words = slices.Insert(words, 2, "and")
		}
		return strings.Join(words, " ")
	}
}

func code(text string) string { return "`" + text + "`" }

func codes(texts []string) string {
	if len(texts) == 0 {
		return ""
	}
	return code(strings.Join(texts, "`, `"))
}
