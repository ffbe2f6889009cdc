// Package xlsx reads and writes Excel workbooks.
//
// [Format] is the way in. The XML of sheets is streamed by this package, in both
// directions. Opening a sheet parses it once, to learn its column types, and
// keeps the cells in a scratch file that workers then decode. Only adding to an
// existing workbook, which must keep all else that it holds, goes through excelize.
package xlsx

import "github.com/gander-geo/gander/io/format"

// Excel's limits.
const (
	mostRows    = 1 << 20
	mostColumns = 1 << 14
	longestText = 1<<15 - 1 // in UTF-16 units
)

// Format declares Excel workbooks.
func Format() format.Format {
	return format.Format{
		Name: "xlsx",
		Summary: "An Excel workbook, with a sheet for each layer. Columns are typed from their cells, and geometry is written as WKT. " +
			"A sheet may unzip to 8 GB, shared text to 1 GB, and no part over 64 MB to more than 500 times its size.",
		Suffixes: []string{".xlsx"},
		Keys:     []string{"header_row", "skip_rows", "x_field", "y_field", "geom_field"},
		Open:     open,
		Create:   create,
		Layered:  true,
		Replaces: true,
	}
}
