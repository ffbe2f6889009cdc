package secret

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/gander-geo/gander/internal/diag"
)

// AddFile makes secret what a pipeline file spells out: header values, and
// parameters with telling names.
func (s *Set) AddFile(text []byte) {
	var document yaml.Node
	if yaml.Unmarshal(text, &document) != nil {
		s.addHeaderLines(string(text))
		return
	}
	s.addNode(&document, "", map[visit]bool{})
}

type visit struct {
	node  *yaml.Node
	under string
}

// addNode looks through a node that is the value of the key under.
func (s *Set) addNode(node *yaml.Node, under string, seen map[visit]bool) {
	if node.Alias != nil {
		node = node.Alias
	}
	if under != "headers" && under != "params" {
		under = ""
	}
	if seen[visit{node, under}] {
		return
	}
	seen[visit{node, under}] = true
	for i, child := range node.Content {
		key := "<<" // the items of a list stand where it does, as a merged map's do
		if node.Kind == yaml.MappingNode {
			if i%2 == 0 {
				continue
			}
			key = node.Content[i-1].Value
		}
		if child.Alias != nil {
			child = child.Alias
		}
		switch {
		case child.Kind != yaml.ScalarNode && key == "<<":
			s.addNode(child, under, seen)
		case child.Kind != yaml.ScalarNode:
			s.addNode(child, key, seen)
		case child.Tag == "!!null":
		case under == "headers":
			s.AddHeader(child.Value)
		case under == "params" && tellingName.MatchString(key):
			s.Add(child.Value)
		}
	}
}

var textValue = regexp.MustCompile(`:\s+["']?((?:\$\{\w*\}|[^"',{}\r])+)`)

// addHeaderLines goes by indents, in a file that is not valid YAML.
func (s *Set) addHeaderLines(text string) {
	depth := -1 // of the `headers` key, while under one
	for line := range strings.Lines(text) {
		if at := strings.Index(line, "headers:"); at >= 0 {
			depth, line = at, line[at+len("headers:"):]
		} else if len(line)-len(strings.TrimLeft(line, " ")) <= depth && line[0] != '\t' && strings.TrimSpace(line) != "" {
			depth = -1
		}
		if depth >= 0 {
			for _, match := range textValue.FindAllStringSubmatch(line, -1) {
				s.AddHeader(match[1])
			}
		}
	}
}

// MaskDiagnostic gives a copy with no secrets, whose position still points at the same text.
func (s *Set) MaskDiagnostic(d *diag.Diagnostic) *diag.Diagnostic {
	masked := *d
	masked.Message, masked.Hint = s.Mask(d.Message), s.Mask(d.Hint)
	if spans := merge(s.find(d.Source)); len(spans) > 0 {
		runes := []rune(d.Source)
		// shift is where the text after a number of characters goes.
		shift := func(count int) int {
			before := string(runes[:min(max(count, 0), len(runes))])
			var inside []span
			for _, at := range spans {
				if at.from < len(before) {
					inside = append(inside, span{at.from, min(at.to, len(before))})
				}
			}
			return utf8.RuneCountInString(hide(before, inside))
		}
		start := shift(d.Column - 1)
		masked.Source, masked.Column, masked.Width = hide(d.Source, spans), start+1, shift(d.Column-1+d.Width)-start
	}
	return &masked
}
