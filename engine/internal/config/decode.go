package config

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/internal/diag"
)

type decoder struct {
	places       *Places
	steps        []step.Definition
	problems     diag.List
	layerNames   []*step.LayerName
	layerNamesIn map[*Pipeline][]*step.LayerName
	values       int // nodes expanded so far
}

func (d *decoder) report(at diag.Position, format string, args ...any) *diag.Diagnostic {
	problem := diag.Errorf(format, args...)
	problem.Position = at
	d.problems = append(d.problems, problem)
	return problem
}

// decode fills target from node, which stood under keyNode, and notes its place.
func (d *decoder) decode(keyNode, node *yaml.Node, target reflect.Value, key Key) {
	before, namesBefore := len(d.problems), len(d.layerNames)
	pointer := target.Addr().Interface()
	switch raw, isRaw := pointer.(*yaml.Node); {
	case isRaw:
		*raw = *node
	case !isNull(node):
		d.fill(keyNode, node, target, key)
	case keyNode == nil:
		d.report(d.places.at(node), "%s is empty", key.Name)
	}
	d.places.values[pointer] = place{keyNode, node, len(d.problems) > before}
	if name, ok := pointer.(*step.LayerName); ok && strings.TrimSpace(string(*name)) != "" {
		d.layerNames = append(d.layerNames, name)
	}
	if pipeline, ok := pointer.(*Pipeline); ok {
		d.layerNamesIn[pipeline] = d.layerNames[namesBefore:]
	}
}

func (d *decoder) fill(keyNode, node *yaml.Node, target reflect.Value, key Key) {
	switch kind := target.Kind(); {
	case kind == reflect.Pointer:
		target.Set(reflect.New(target.Type().Elem()))
		d.decode(keyNode, node, target.Elem(), key)
	case kind == reflect.Struct:
		d.fillStruct(node, target, key)
	case kind == reflect.Map || key.Map:
		d.fillMap(node, target, key)
	case kind == reflect.Slice:
		d.fillList(node, target, key)
	case node.Kind != yaml.ScalarNode:
		d.mismatch(node, key, "one value").Hintf("put it in quotes if it is text")
	default:
		if err := setScalar(target, node.Value, key); err != nil {
			problem := diag.From(err)
			problem.Position = d.places.at(node)
			d.problems = append(d.problems, problem)
		}
	}
}

func (d *decoder) mismatch(node *yaml.Node, key Key, wanted string) *diag.Diagnostic {
	found := map[yaml.Kind]string{yaml.ScalarNode: "one value", yaml.SequenceNode: "a list", yaml.MappingNode: "a map"}
	return d.report(d.places.at(node), "%s must be %s, not %s", key.Name, wanted, found[node.Kind])
}

func (d *decoder) fillList(node *yaml.Node, target reflect.Value, key Key) {
	items := node.Content
	if node.Kind != yaml.SequenceNode {
		if !key.Single {
			d.mismatch(node, key, "a list").Hintf("put it in [brackets], or start each item with a dash")
			return
		}
		items = []*yaml.Node{node}
	} else {
		key.Name = "an item of " + key.Name
	}
	target.Set(reflect.MakeSlice(target.Type(), len(items), len(items)))
	for i, item := range items {
		d.decode(nil, item, target.Index(i), key)
	}
}

// fillMap reads a map whose keys are the user's own, into a Go map or a list of entries.
func (d *decoder) fillMap(node *yaml.Node, target reflect.Value, key Key) {
	if node.Kind != yaml.MappingNode {
		d.mismatch(node, key, "a map, as in {name: value}")
		return
	}
	count := len(node.Content) / 2
	if key.Map {
		target.Set(reflect.MakeSlice(target.Type(), count, count))
	} else {
		target.Set(reflect.MakeMap(target.Type()))
	}
	for i := range count {
		name, value := node.Content[2*i], node.Content[2*i+1]
		entry := Key{Name: "`" + name.Value + "`"}
		if key.Map {
			d.decode(nil, name, target.Index(i).Field(0), Key{Name: "a key of " + key.Name})
			d.decode(name, value, target.Index(i).Field(1), entry)
			continue
		}
		item := reflect.New(target.Type().Elem()).Elem()
		d.decode(name, value, item, entry)
		target.SetMapIndex(reflect.ValueOf(name.Value), item)
	}
}

// slot is a key, with the field that it fills.
type slot struct {
	Key
	field reflect.Value
}

func slotsOf(target reflect.Value) []slot {
	var slots []slot
	for _, key := range KeysOf(target.Type()) {
		s := slot{key, target.FieldByIndex(key.Index)}
		if key.Default != "" {
			_ = setScalar(s.field, key.Default, key) // a test checks every default
		}
		slots = append(slots, s)
	}
	return slots
}

func (d *decoder) fillStruct(node *yaml.Node, target reflect.Value, key Key) {
	slots := slotsOf(target)
	bare := slices.IndexFunc(slots, func(s slot) bool { return s.Bare })
	if bare >= 0 && node.Kind == yaml.ScalarNode {
		d.decode(nil, node, slots[bare].field, key)
		return
	}
	if node.Kind != yaml.MappingNode {
		problem := d.mismatch(node, key, "a map of keys")
		if target.Type() == reflect.TypeFor[Output]() {
			problem.Hintf("without `pipelines`, write output: {path: %s, layer: NAME}", cmp.Or(node.Value, "FILE"))
		}
		return
	}
	if s, ok := target.Addr().Interface().(*Step); ok {
		if s.Keys = d.newStep(node); s.Keys == nil {
			return
		}
		slots = append(slots, slotsOf(reflect.ValueOf(s.Keys).Elem())...)
		key.Name = "step " + valueOf(node, "type").Value
	}
	d.fillSlots(node, slices.DeleteFunc(slots, func(s slot) bool { return s.Name == "" }), key.Name)
}

func (d *decoder) fillSlots(node *yaml.Node, slots []slot, owner string) {
	var names, misspelt []string
	for _, s := range slots {
		names = append(names, s.Name)
	}
	for pair := range slices.Chunk(node.Content, 2) {
		name := pair[0].Value
		if at := slices.Index(names, name); at >= 0 {
			key := slots[at].Key
			key.Name = "`" + name + "`"
			d.decode(pair[0], pair[1], slots[at].field, key)
		} else if !strings.HasPrefix(name, "x-") {
			d.report(d.places.at(pair[0]), "unknown key %q in %s", name, owner).
				Hintf("its keys are %s", strings.Join(names, ", ")).Suggest(name, names)
			nearest, _ := diag.Nearest(name, names)
			misspelt = append(misspelt, nearest)
		}
	}
	for _, s := range slots {
		if s.Required && valueOf(node, s.Name) == nil && !slices.Contains(misspelt, s.Name) {
			d.report(d.places.at(node), "%s needs the key `%s`", owner, s.Name)
		}
	}
}

func (d *decoder) newStep(node *yaml.Node) step.Step {
	kind := valueOf(node, "type")
	if kind == nil {
		d.report(d.places.at(node), "a step needs the key `type`")
		return nil
	}
	var names []string
	for _, definition := range d.steps {
		if definition.Name == kind.Value {
			return definition.New()
		}
		names = append(names, definition.Name)
	}
	d.report(d.places.at(kind), "unknown step %q", kind.Value).
		Hintf("the steps are %s", strings.Join(names, ", ")).Suggest(kind.Value, names)
	return nil
}
