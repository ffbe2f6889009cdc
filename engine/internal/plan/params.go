package plan

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/gander-geo/gander/engine/internal/config"
	"github.com/gander-geo/gander/engine/internal/mapping"
	"github.com/gander-geo/gander/internal/cast"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
)

func (b *builder) planParams() {
	b.params = map[string]*table.Column{}
	for i := range b.Config.Params {
		param := &b.Config.Params[i]
		value, err := b.paramValue(param.Key, &param.Value)
		if err != nil {
			b.report(b.places.Of(&param.Key), err)
			value = table.NullColumn(table.Null.Type(), 1)
		}
		b.params[param.Key] = value
	}
	for _, name := range slices.Sorted(maps.Keys(b.Env.Set)) {
		if b.params[name] == nil {
			b.errorf(nil, "there is no parameter %q to set", name).
				Hintf("declare it under `params`").Suggest(name, slices.Sorted(maps.Keys(b.params)))
		}
	}
}

func (b *builder) paramValue(name string, node *yaml.Node) (*table.Column, error) {
	text, isSet := b.Env.Set[name]
	switch {
	case node.Kind != yaml.ScalarNode:
		return nil, diag.Errorf("parameter %q must be one value", name)
	case node.Tag == "!!null" && isSet:
		return table.TextColumn(text), nil
	case node.Tag == "!!null":
		return nil, diag.Errorf("parameter %q has no default", name).Hintf("give it a value with --set %s=VALUE", name)
	}
	value, err := mapping.Literal(node)
	if err != nil || !isSet {
		return value, err
	}
	return readAs(value.Type, name, text)
}

// readAs reads a parameter's text as its default's type, widened so that no digit is lost.
func readAs(t table.Type, name, text string) (*table.Column, error) {
	var value *table.Column
	var err error
	if flag, ok := config.ParseBool(text); ok && t.Kind == table.Bool {
		text = strconv.FormatBool(flag)
	}
	if t.Kind.IsNumber() {
		value, err = mapping.Literal(&yaml.Node{Kind: yaml.ScalarNode, Value: strings.TrimSpace(text)})
	}
	if err != nil || value == nil || !value.Type.Kind.IsNumber() {
		value = table.TextColumn(text)
	} else if wider, ok := cast.Common(t, value.Type); ok && wider.Kind.IsInteger() == t.Kind.IsInteger() {
		t = wider
	} else {
		return nil, diag.Errorf("parameter %q is a whole number, and cannot be set to %q", name, text).
			Hintf("write its default with a decimal point to allow fractions")
	}
	convert, err := cast.New(value.Type, t, cast.Options{DayFirst: true})
	if err != nil {
		return nil, err
	}
	if value, _ = convert(value); value.IsNull(0) {
		return nil, diag.Errorf("parameter %q is of type %s, and cannot be set to %q", name, t, text)
	}
	return value, nil
}

var placeholder = regexp.MustCompile(`\$\$\{|\$\{[^}]*\}`)

// expand replaces each ${name} by that parameter or environment variable.
func (b *builder) expand(text string) (expanded string, err error) {
	expanded = placeholder.ReplaceAllStringFunc(text, func(match string) string {
		if match == "$${" {
			return "${"
		}
		name := match[len("${") : len(match)-len("}")]
		if param := b.params[name]; param != nil {
			return string(cast.AppendText(nil, param, 0))
		}
		value, ok := b.Env.LookupEnv(name)
		if !ok && err == nil {
			err = diag.Errorf("%s is neither a parameter nor an environment variable", match).
				Hintf("declare %s under `params`, or set it in the environment", name)
		}
		b.Env.Secrets.Add(value)
		return value
	})
	b.Env.Secrets.AddFrom(expanded)
	return expanded, err
}
