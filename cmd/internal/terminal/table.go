package terminal

import (
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/dustin/go-humanize"
	"golang.org/x/text/width"
)

const (
	gap = "  "
	// A column is cut to the widest, and on a terminal as far as the narrowest.
	widestColumn, narrowestColumn = 60, 10
)

// Table is rows of cells under headings.
type Table struct {
	Headings []string
	Rows     [][]string
	// Numbers are the columns that are set flush right, and never cut.
	Numbers []int
}

// Table writes a table. A terminal gets as many columns as fit, and a count of the rest.
func (s *Screen) Table(t Table) {
	rows := append([][]string{t.Headings}, t.Rows...)
	widths := make([]int, len(t.Headings))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], widthOf(cut(escape(cell), widestColumn)))
		}
	}
	if s.size != nil {
		columns, _ := s.size()
		widths = fit(widths, t.Numbers, columns)
	}
	style := Bold
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row[:min(len(row), len(widths))] {
			cell = cut(escape(cell), widths[i])
			if padding := strings.Repeat(" ", widths[i]-widthOf(cell)); slices.Contains(t.Numbers, i) {
				line.WriteString(padding + cell + gap)
			} else {
				line.WriteString(cell + padding + gap)
			}
		}
		s.Linef(style, "%s", strings.TrimRight(line.String(), " "))
		style = Plain
	}
	if hidden := len(t.Headings) - len(widths); hidden > 0 {
		s.Linef(Dim, "and %s that the window has no room for", Plural(int64(hidden), "column"))
	}
}

// fit narrows the widest columns, and then leaves out the last.
func fit(widths, numbers []int, room int) []int {
	for len(widths) > 1 {
		total, widest := -len(gap), -1
		for i, w := range widths {
			total += w + len(gap)
			if w > narrowestColumn && !slices.Contains(numbers, i) && (widest < 0 || w > widths[widest]) {
				widest = i
			}
		}
		switch {
		case total <= room:
			return widths
		case widest >= 0:
			widths[widest]--
		default:
			widths = widths[:len(widths)-1]
		}
	}
	return widths
}

func widthOf(text string) (cells int) {
	for _, r := range text {
		cells += runeWidth(r)
	}
	return cells
}

func runeWidth(r rune) int {
	switch kind := width.LookupRune(r).Kind(); {
	case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		return 0
	case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
		return 2
	}
	return 1
}

// cut ends a text that is wider than room with an ellipsis.
func cut(text string, room int) string {
	cells, end := 0, 0
	for at, r := range text {
		if cells < room {
			end = at
		}
		if cells += runeWidth(r); cells > room {
			return text[:end] + "…"
		}
	}
	return text
}

// Count writes a number with its thousands apart.
func Count(n int64) string { return humanize.Comma(n) }

// Plural is a count of things whose plural ends in s.
func Plural(n int64, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return Count(n) + " " + thing + "s"
}

// Duration writes a time no more exactly than a person cares for.
func Duration(d time.Duration) string {
	switch {
	case d < time.Millisecond:
		return "<1ms"
	case d < time.Second:
		return d.Round(time.Millisecond).String()
	case d < time.Minute:
		return d.Round(time.Second / 10).String()
	}
	return d.Round(time.Second).String()
}
