// Package parquet reads and writes GeoParquet and plain Parquet.
//
// [Format] is the way in. The package works a page at a time, straight between
// a page's bytes and a table.Column, on parquet-go's metadata structs and value
// encodings. Pages are decoded and encoded on the workers; only finding them,
// gathering them into row groups and writing those happens in order.
package parquet

import (
	"bytes"
	"slices"

	"github.com/gander-geo/gander/io/format"
)

// magic starts and ends a Parquet file.
const magic = "PAR1"

// maxDepth is the deepest nesting of a schema, which keeps levels within a byte.
const maxDepth = 100

// Format declares GeoParquet.
func Format() format.Format {
	return format.Format{
		Name: "parquet",
		Summary: "GeoParquet 1.0 to 2.0, or plain Parquet, with nested types and any codec but LZO. " +
			"It is written as GeoParquet 1.1, with WKB and ZSTD.",
		Suffixes:  []string{".parquet", ".geoparquet"},
		Keys:      []string{"x_field", "y_field", "geom_field"},
		Recognize: func(head []byte) bool { return bytes.HasPrefix(head, []byte(magic)) },
		Open:      open,
		OpenAt:    openAt,
		Create:    create,
	}
}

// resized gives a scratch buffer n values of any content.
func resized[T any](buffer []T, n int) []T { return slices.Grow(buffer[:0], n)[:n] }
