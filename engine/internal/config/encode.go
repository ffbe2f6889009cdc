package config

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/gander-geo/gander/engine/step"
)

// Encode writes a [File] or [ShortFile] as the text that [Parse] reads it from.
// Keys at their zero value are left out, and so take their defaults.
func Encode(file any, steps []step.Definition) ([]byte, error) {
	e := encoder{steps: steps}
	root := e.node(reflect.ValueOf(file), Key{})
	if e.err != nil {
		return nil, e.err
	}
	var text bytes.Buffer
	out := yaml.NewEncoder(&text)
	out.SetIndent(2)
	if err := out.Encode(root); err != nil {
		return nil, err
	}
	err := out.Close()
	return text.Bytes(), err
}

type encoder struct {
	steps []step.Definition
	err   error
}

func (e *encoder) node(value reflect.Value, key Key) *yaml.Node {
	value = reflect.Indirect(value)
	switch typed := value.Interface().(type) {
	case yaml.Node:
		return &typed
	case Step:
		return e.step(typed)
	}
	node := &yaml.Node{}
	switch {
	case key.Map:
		node.Kind = yaml.MappingNode
		for _, entry := range value.Seq2() {
			node.Content = append(node.Content, e.node(entry.Field(0), Key{}), e.node(entry.Field(1), Key{}))
		}
	case value.Kind() == reflect.Slice && key.Single && value.Len() == 1:
		return e.node(value.Index(0), Key{})
	case value.Kind() == reflect.Slice:
		node.Kind = yaml.SequenceNode
		for _, item := range value.Seq2() {
			node.Content = append(node.Content, e.node(item, Key{}))
		}
	case value.Kind() == reflect.Struct:
		return e.mapping(value)
	default:
		if err := node.Encode(value.Interface()); err != nil {
			e.err = err
		}
	}
	return node
}

func (e *encoder) mapping(value reflect.Value) *yaml.Node {
	node := &yaml.Node{Kind: yaml.MappingNode}
	for _, key := range KeysOf(value.Type()) {
		field := value.FieldByIndex(key.Index)
		switch {
		case field.IsZero() && (!key.Required || field.Kind() == reflect.Pointer):
		case key.Bare:
			return e.node(field, key)
		default:
			node.Content = append(node.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key.Name}, e.node(field, key))
		}
	}
	return node
}

// step takes the step's type from that of its keys.
func (e *encoder) step(s Step) *yaml.Node {
	at := slices.IndexFunc(e.steps, func(d step.Definition) bool { return reflect.TypeOf(d.New()) == reflect.TypeOf(s.Keys) })
	if at < 0 {
		e.err = fmt.Errorf("%s is not a step in the engine's registry", strings.TrimPrefix(fmt.Sprintf("%T", s.Keys), "*"))
		return &yaml.Node{}
	}
	s.Type = e.steps[at].Name
	node := e.mapping(reflect.ValueOf(s))
	node.Content = append(node.Content, e.mapping(reflect.ValueOf(s.Keys).Elem()).Content...)
	return node
}
