// Package terminal writes for people: lines, tables, diagnostics and progress.
//
// All text goes through a [Screen], which spells out control characters, so that
// nothing in a file or its name can steer the terminal. Colour is used only on
// a terminal, and never with NO_COLOR set.
package terminal

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"golang.org/x/term"

	"github.com/gander-geo/gander/engine"
)

// Style is how a text looks, where there is colour.
type Style string

// The styles.
const (
	Plain  Style = ""
	Bold   Style = "1"
	Dim    Style = "2"
	red    Style = "1;31"
	yellow Style = "1;33"
	cyan   Style = "36"
)

// Screen is a stream that a person may be reading. For one goroutine at a time.
type Screen struct {
	out    io.Writer
	size   func() (columns, lines int) // nil unless it is a terminal
	colour bool
	err    error
}

// New makes a screen of a stream.
func New(out io.Writer) *Screen {
	s := &Screen{out: out}
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" {
		s.colour = os.Getenv("NO_COLOR") == ""
		s.size = func() (int, int) {
			columns, lines, _ := term.GetSize(int(file.Fd())) // zeros if unknown
			return cmp.Or(columns, 80), cmp.Or(lines, 24)
		}
	}
	return s
}

// Err is the first failure to write.
func (s *Screen) Err() error { return s.err }

func (s *Screen) write(text string) {
	if s.err == nil {
		_, s.err = io.WriteString(s.out, text)
	}
}

func (s *Screen) paint(style Style, text string) string {
	if !s.colour || style == Plain || text == "" {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
}

// Linef writes one line.
func (s *Screen) Linef(style Style, format string, args ...any) {
	s.write(s.paint(style, escape(fmt.Sprintf(format, args...))) + "\n")
}

// Text writes a text of many lines.
func (s *Screen) Text(text string) {
	for line := range strings.Lines(text) {
		s.Linef(Plain, "%s", strings.TrimSuffix(line, "\n"))
	}
}

// JSON writes a value for programs.
func (s *Screen) JSON(value any) {
	text, err := json.MarshalIndent(value, "", "  ")
	s.err = cmp.Or(s.err, err)
	s.Text(string(text)) // whose escapes are also JSON's
}

// Problem writes an error or a warning, with its lines of the pipeline file and its hints.
func (s *Screen) Problem(err error) {
	for _, d := range Diagnostics(err) {
		style := red
		if d.Warning {
			style = yellow
		}
		for line := range strings.Lines(strings.ReplaceAll(d.Render(), "\t", "  ")) {
			s.Linef(style, "%s", strings.TrimSuffix(line, "\n"))
			style = Plain
		}
	}
}

// Diagnostics lists what an error reports; nothing for nil.
func Diagnostics(err error) engine.Diagnostics {
	if list, ok := errors.AsType[engine.Diagnostics](err); ok {
		return list
	}
	if d, ok := errors.AsType[*engine.Diagnostic](err); ok {
		return engine.Diagnostics{d}
	}
	if err != nil {
		return engine.Diagnostics{{Message: err.Error()}}
	}
	return engine.Diagnostics{}
}

// escape spells out what would move the cursor, start a command or reverse the text.
func escape(text string) string {
	var safe strings.Builder
	for _, r := range text {
		switch {
		case r == '\n':
			safe.WriteString(`\n`)
		case r == '\t':
			safe.WriteString(`\t`)
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			fmt.Fprintf(&safe, `\u%04x`, r)
		default:
			safe.WriteRune(r)
		}
	}
	return safe.String()
}
