package config

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/gander-geo/gander/internal/diag"
)

// Places knows where values were written. A value is named by a pointer to it.
type Places struct {
	file   string
	lines  []string
	values map[any]place
}

type place struct {
	key, value *yaml.Node // key is nil for an item of a list
	broken     bool
}

func newPlaces(file string, text []byte) *Places {
	lines := strings.NewReplacer("\r\n", "\n", "\r", "\n", "\uFEFF", "").Replace(string(text))
	return &Places{file: file, lines: strings.Split(lines, "\n"), values: map[any]place{}}
}

// Given reports whether the value was written, even if as null.
func (p *Places) Given(value any) bool { return p.values[value].value != nil }

// Set reports whether the value was written, and not as null.
func (p *Places) Set(value any) bool { return p.Given(value) && !isNull(p.values[value].value) }

// Broken reports whether a mistake was found in the value, or inside it.
func (p *Places) Broken(value any) bool { return p.values[value].broken }

func (p *Places) markBroken(value any) {
	at := p.values[value]
	at.broken = true
	p.values[value] = at
}

// Name is the key that the value was written under.
func (p *Places) Name(value any) string { return p.values[value].key.Value }

// Of is where the value was written; only the file, if it was not.
func (p *Places) Of(value any) diag.Position { return p.at(p.values[value].value) }

// OfKey is where the value's key was written.
func (p *Places) OfKey(value any) diag.Position { return p.at(p.values[value].key) }

func (p *Places) at(node *yaml.Node) diag.Position {
	if node == nil {
		return diag.Position{File: p.file}
	}
	width := utf8.RuneCountInString(node.Value)
	if node.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 {
		width += 2
	}
	return p.position(node.Line, node.Column, width)
}

func (p *Places) position(line, column, width int) diag.Position {
	position := diag.Position{File: p.file, Line: line, Column: column, Width: width}
	if 0 < line && line <= len(p.lines) && utf8.ValidString(p.lines[line-1]) {
		position.Source = p.lines[line-1]
	}
	return position
}

// Inside is where some bytes of a text value were written. If text is not the
// value, it is where the value was.
func (p *Places) Inside(value any, text string, offset, size int) diag.Position {
	node := p.values[value].value
	if node == nil || node.Value != text || offset > len(text) {
		return p.at(node)
	}
	// Quotes, indents and folds only add characters, so match the text's own in turn.
	_, next := utf8.DecodeRuneInString(text[offset:])
	wanted := []rune(strings.Join(strings.Fields(text[:offset+next]), ""))
	width := utf8.RuneCountInString(text[offset:min(offset+size, len(text))])
	column := node.Column - 1
	if node.Style != 0 {
		column++ // past the quote, or the mark of a block
	}
	for line := node.Line; line <= len(p.lines) && len(wanted) > 0; line, column = line+1, 0 {
		for runes := []rune(p.lines[line-1]); column < len(runes); column++ {
			if !unicode.IsSpace(runes[column]) && runes[column] == wanted[0] {
				if wanted = wanted[1:]; len(wanted) == 0 {
					return p.position(line, column+1, width)
				}
			}
		}
	}
	return p.at(node)
}
