package reference

import (
	"cmp"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gander-geo/gander/engine/internal/mapping"
	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/expr"
)

// Page is the reference of one step or function.
type Page struct {
	Title   string
	Group   string // its heading in the manual
	Prose   string // Markdown
	Keys    Table  // empty if there are none
	About   string // what the example asks
	Example string
	Syntax  string // the example's language
}

// Table is a row of headings, and then the rows. Its cells are Markdown.
type Table [][]string

// Step is a step's page.
func Step(d step.Definition) Page {
	paragraphs := []string{d.Summary, d.Details}
	if len(d.AlsoKnownAs) > 0 {
		paragraphs = append(paragraphs, "In other tools: "+strings.Join(d.AlsoKnownAs, ", ")+".")
	}
	page := Page{Title: d.Name, Group: d.Group, Prose: join(paragraphs...), Keys: keyTable(reflect.TypeOf(d.New()), true), About: d.Example.About, Syntax: "yaml"}
	if d.Example.Steps != "" {
		page.Example = "base: " + d.Example.Base + "\nsteps:\n" + indent(strings.TrimSpace(d.Example.Steps), "  ")
	}
	return page
}

// Function is the page of a SQL function.
func Function(f expr.Func) Page {
	page := Page{Title: f.Signature(), Group: f.Group, Prose: f.Doc, Syntax: "sql"}
	if len(f.Aliases) > 0 {
		page.Prose += " Also " + codes(f.Aliases) + "."
	}
	if page.Example = f.Example.SQL; f.Example.Result != "" {
		page.Example += resultMark + f.Example.Result
	}
	if f.Impl == nil {
		page.About = "Examples read three rows, in which `n` is 1, 2, 2 and `s` is 'b', 'a', NULL."
	}
	return page
}

const resultMark = "  -- "

// Functions tabulates the pages of functions.
func Functions(pages []Page) Table {
	table := Table{{"Function", "Meaning", "Example"}}
	for _, p := range pages {
		table = append(table, []string{code(p.Title), p.Prose, code(strings.Replace(p.Example, resultMark, "` → `", 1))})
	}
	return table
}

// Funcs tabulates the values of a mapping item's `func`.
func Funcs() Table {
	table := Table{{"Func", "Type", "Value"}}
	for _, f := range mapping.Funcs() {
		table = append(table, []string{code(f.Name), f.Kind.Type().String(), f.Doc})
	}
	return table
}

// ByGroup sorts steps or functions under their headings, which come in the
// order of their first appearance.
func ByGroup[T any](all []T, heading func(T) string) (groups [][]T) {
	for _, item := range all {
		at := slices.IndexFunc(groups, func(group []T) bool { return heading(group[0]) == heading(item) })
		if at < 0 {
			at, groups = len(groups), append(groups, nil)
		}
		groups[at] = append(groups[at], item)
	}
	return groups
}

// Markdown writes the page, under a heading of the first level.
func (p Page) Markdown() string {
	parts := []string{"# " + p.Title, p.Prose}
	if len(p.Keys) > 1 {
		parts = append(parts, "## Keys", p.Keys.Markdown())
	}
	if p.Example != "" {
		parts = append(parts, "## Example", p.About, "```"+p.Syntax+"\n"+p.Example+"\n```")
	}
	return join(parts...) + "\n"
}

// Markdown writes the table, with no final line break.
func (t Table) Markdown() string {
	var lines []string
	escape := strings.NewReplacer("|", `\|`, "\n", " ")
	for i, row := range t {
		line := "|"
		for _, cell := range row {
			line += " " + escape.Replace(cell) + " |"
		}
		if lines = append(lines, line); i == 0 {
			lines = append(lines, "|"+strings.Repeat("---|", len(row)))
		}
	}
	return strings.Join(lines, "\n")
}

// Text writes the page for a terminal of 80 columns.
func (p Page) Text() string {
	parts := []string{p.Title, wrap(p.Prose, "  ")}
	if len(p.Keys) > 1 {
		lines := []string{"Keys:"}
		for _, row := range p.Keys[1:] {
			name, value, standard, meaning := row[0], row[1], row[2], row[3]
			if strings.HasPrefix(standard, "`") {
				standard = "default " + standard
			}
			heading := name + ": " + value
			if standard != "" {
				heading += " (" + standard + ")"
			}
			lines = append(lines, wrap(strings.ReplaceAll(heading, "`", ""), "  "), wrap(meaning, "      "))
		}
		parts = append(parts, strings.Join(lines, "\n"))
	}
	if p.Example != "" {
		parts = append(parts, wrap(strings.TrimSpace("Example: "+p.About), "")+"\n"+indent(p.Example, "  "))
	}
	return join(parts...) + "\n"
}

func join(paragraphs ...string) string {
	return strings.Join(slices.DeleteFunc(paragraphs, func(p string) bool { return p == "" }), "\n\n")
}

func indent(text, margin string) string {
	return margin + strings.ReplaceAll(text, "\n", "\n"+margin)
}

var link = regexp.MustCompile(`\[([^\]]+)\]\([^)]+\)`)

// wrap breaks each line of Markdown between words, and leaves links their text.
func wrap(text, margin string) string {
	const width = 80
	var lines []string
	for paragraph := range strings.SplitSeq(link.ReplaceAllString(text, "$1"), "\n") {
		line := ""
		for word := range strings.FieldsSeq(paragraph) {
			if line != "" && utf8.RuneCountInString(line+" "+word) > width {
				lines, line = append(lines, line), ""
			}
			if line != "" {
				line += " "
			}
			line = cmp.Or(line, margin) + word
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}
