package config

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/gander-geo/gander/internal/diag"
)

// Limits on a pipeline file. Values and depth are counted with aliases spelt out.
const (
	MaxFileSize = 16 << 20
	maxValues   = 1_000_000
	maxDepth    = 100
)

// versionLine is the directive for YAML 1.2. The parser knows only that for 1.1, and leaves scalars to us either way.
var versionLine = regexp.MustCompile(`^(\x{FEFF}?(?:\s|#.*\n)*%YAML 1\.)2`)

// parseYAML gives the file's one map, free of aliases and merge keys.
func (d *decoder) parseYAML(text []byte) (*yaml.Node, error) {
	fail := func(at diag.Position, format string, args ...any) (*yaml.Node, error) {
		return nil, diag.List{d.report(at, format, args...)}
	}
	if len(text) > MaxFileSize {
		return fail(d.places.at(nil), "a pipeline file may be at most %d MB", MaxFileSize>>20)
	}
	parser := yaml.NewDecoder(bytes.NewReader(versionLine.ReplaceAll(text, []byte("${1}1"))))
	var documents []*yaml.Node
	for {
		var document yaml.Node
		if err := parser.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, diag.List{d.syntaxError(err)}
		}
		if len(document.Content) > 0 && !isNull(document.Content[0]) {
			documents = append(documents, document.Content[0])
		}
	}
	switch {
	case len(documents) == 0:
		return fail(d.places.at(nil), "the file is empty")
	case len(documents) > 1:
		return fail(d.places.at(documents[1]), "a pipeline file is one YAML document, but a second starts here")
	case documents[0].Kind != yaml.MappingNode:
		return fail(d.places.at(documents[0]), "a pipeline file is a map of keys such as `sources` and `output`")
	}
	root := d.expand(documents[0], 0)
	if d.values > maxValues {
		return fail(d.places.at(nil), "with its aliases spelt out, the file has over %d values or %d levels", maxValues, maxDepth)
	}
	return root, nil
}

var yamlMessage = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)$`)

// countedFromZero matches the errors of the library's parser. Those of its scanner count lines from 1.
var countedFromZero = regexp.MustCompile(`^did not find expected (','|'-'|key|node content|<document start>)`)

func (d *decoder) syntaxError(err error) *diag.Diagnostic {
	parts := yamlMessage.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(parts[1]) // 0 where the parser names none
	if line > 0 && countedFromZero.MatchString(parts[2]) {
		line++
	}
	return d.report(d.places.position(line, 1, 0), "this is not valid YAML: %s", parts[2]).
		Hintf("save it as UTF-8, indent with spaces, and quote values that hold `: ` or ` #`, or start with a symbol; inside {…} and […], also those that hold `,` or `?`")
}

// expand copies a node, with aliases replaced by what they stand for.
func (d *decoder) expand(node *yaml.Node, depth int) *yaml.Node {
	if d.values++; depth > maxDepth {
		d.values = maxValues + 1
	}
	if d.values > maxValues {
		return &yaml.Node{}
	}
	if node.Kind == yaml.AliasNode {
		return d.expand(node.Alias, depth+1)
	}
	expanded := *node
	expanded.Content = make([]*yaml.Node, len(node.Content))
	for i, child := range node.Content {
		expanded.Content[i] = d.expand(child, depth+1)
	}
	if node.Kind == yaml.MappingNode {
		expanded.Content = d.mergeKeys(expanded.Content)
	}
	return &expanded
}

// mergeKeys puts the keys of merged maps first, unless the map has them itself.
func (d *decoder) mergeKeys(content []*yaml.Node) []*yaml.Node {
	var own, merged, sources []*yaml.Node
	seen := map[string]*yaml.Node{}
	for pair := range slices.Chunk(content, 2) {
		switch key, value := pair[0], pair[1]; {
		case key.Tag == "!!merge" && value.Kind == yaml.SequenceNode:
			sources = append(sources, value.Content...)
		case key.Tag == "!!merge":
			sources = append(sources, value)
		case seen[key.Value] != nil:
			d.report(d.places.at(key), "the key %q is repeated", key.Value).Hintf("it is also on line %d", seen[key.Value].Line)
		default:
			seen[key.Value], own = key, append(own, pair...)
		}
	}
	for _, source := range sources {
		if source.Kind != yaml.MappingNode {
			d.report(d.places.at(source), "`<<` merges a map, or a list of maps")
			continue
		}
		for pair := range slices.Chunk(source.Content, 2) {
			if seen[pair[0].Value] == nil {
				seen[pair[0].Value], merged = pair[0], append(merged, pair...)
			}
		}
	}
	return append(merged, own...)
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.Tag == "!!null" }

// valueOf finds a key's value in a map; nil if it is absent or null.
func valueOf(node *yaml.Node, key string) *yaml.Node {
	for pair := range slices.Chunk(node.Content, 2) {
		if pair[0].Value == key && !isNull(pair[1]) {
			return pair[1]
		}
	}
	return nil
}
