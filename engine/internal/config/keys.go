package config

import (
	"reflect"
	"slices"
	"strings"
)

// Key is what a struct field's tags say of the key that it is read from.
type Key struct {
	Name, Doc, Default string
	Required           bool
	Expected           bool   // required, unless a program supplies or takes the data
	Single             bool   // a list that may be written as its one item
	Map                bool   // a list of entries, written as a map
	Bare               bool   // set when the struct is written as a scalar
	Trim               bool   // text without its outer spaces, which may be left blank
	Holds              string // what kind of name a plain string is
	Enum               []string
	Min, Above, Max    string
	Type               reflect.Type
	Index              []int // of the field
}

// KeysOf lists the keys of a struct type, in order.
func KeysOf(t reflect.Type) []Key {
	var keys []Key
	for i := range t.NumField() {
		field := t.Field(i)
		tag, tagged := field.Tag.Lookup("yaml")
		name, rest, _ := strings.Cut(tag, ",")
		flags := strings.Split(rest, ",")
		switch {
		case !tagged || name == "-":
		case slices.Contains(flags, "inline"):
			for _, key := range KeysOf(field.Type) {
				key.Index = append([]int{i}, key.Index...)
				keys = append(keys, key)
			}
		default:
			get := field.Tag.Get
			keys = append(keys, Key{
				Name: name, Doc: get("doc"), Default: get("default"), Holds: get("holds"), Enum: strings.Fields(get("enum")),
				Required: slices.Contains(flags, "required"), Single: slices.Contains(flags, "single"),
				Expected: slices.Contains(flags, "expected"), Map: slices.Contains(flags, "map"), Bare: slices.Contains(flags, "bare"),
				Trim: slices.Contains(flags, "trim"), Min: get("min"), Above: get("above"), Max: get("max"), Type: field.Type, Index: []int{i},
			})
		}
	}
	return keys
}
