package config

import (
	"reflect"
	"testing"

	"github.com/gander-geo/gander/engine/steps"
)

func TestEveryKeyIsDocumentedWithSoundTags(t *testing.T) {
	checkKeys(t, reflect.TypeFor[File]())
	checkKeys(t, reflect.TypeFor[ShortFile]())
	for _, d := range steps.All() {
		if d.Group == "" || d.Summary == "" || d.Details == "" {
			t.Errorf("step %s lacks a group, a summary or details", d.Name)
		}
		checkKeys(t, reflect.TypeOf(d.New()))
	}
}

func checkKeys(t *testing.T, owner reflect.Type) {
	switch kind := owner.Kind(); {
	case kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map:
		checkKeys(t, owner.Elem())
		return
	case kind != reflect.Struct:
		return
	}
	for _, key := range KeysOf(owner) {
		if key.Doc == "" && !key.Bare {
			t.Errorf("%s: `%s` has no doc", owner, key.Name)
		}
		if key.Default != "" {
			if err := setScalar(reflect.New(key.Type).Elem(), key.Default, key); err != nil {
				t.Errorf("%s: the default of %v", owner, err)
			}
		}
		for _, limit := range []string{key.Min, key.Above, key.Max} {
			if _, ok := parseNumber(limit); limit != "" && !ok {
				t.Errorf("%s: `%s` has the limit %q", owner, key.Name, limit)
			}
		}
		if key.Map {
			key.Type = key.Type.Elem().Field(1).Type
		}
		checkKeys(t, key.Type)
	}
}
