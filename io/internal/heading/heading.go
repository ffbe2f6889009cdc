// Package heading finds the header of a grid of cells, as CSV files and
// spreadsheets have it: below any titles, with some names missing.
//
// Pass [Find] the first [SampleRows] rows that are not [Blank].
package heading

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gander-geo/gander/io/format"
)

// SampleRows is how many rows decide the header.
const SampleRows = 20

// Heading is the top of a grid.
type Heading struct {
	Names []string
	// Rows is how many of the sample's rows are titles or the header, and so not data.
	Rows int
}

// Find reads the heading from the first rows below `skip_rows` that are not
// blank, of which there is at least one. A column with no name gets unnamed
// followed by its position. Skipped titles are reported to the user.
func Find(r format.Request, sample [][]string, unnamed string) Heading {
	var h Heading
	if r.HeaderRow != nil && !*r.HeaderRow {
		h.Names = make([]string, len(slices.MaxFunc(sample, func(a, b []string) int { return len(a) - len(b) })))
	} else {
		titles := 0
		if r.SkipRows == nil && slices.ContainsFunc(sample, func(row []string) bool { return filled(row) > 1 }) {
			titles = slices.IndexFunc(sample, func(row []string) bool { return !Blank(row[1:]) })
		}
		if titles > 0 {
			r.Warn(fmt.Sprintf("skipped %d title row(s) above the header, starting with %.60q; set `skip_rows` to choose the header yourself",
				titles, sample[0][0]))
		}
		h = Heading{Names: slices.Clone(sample[titles]), Rows: titles + 1}
	}
	for i, name := range h.Names {
		if h.Names[i] = strings.TrimSpace(name); h.Names[i] == "" {
			h.Names[i] = unnamed + strconv.Itoa(i+1)
		}
	}
	return h
}

// Blank reports whether cells hold nothing but white space.
func Blank(cells []string) bool { return filled(cells) == 0 }

func filled(cells []string) int {
	n := 0
	for _, cell := range cells {
		if strings.TrimSpace(cell) != "" {
			n++
		}
	}
	return n
}
