// Package geomtest gives tests their geometries: written as text with [WKT],
// from the fixed list [Awkward], or drawn from a seeded [Generator]. Text goes
// through GEOS, so that it does not depend on the code under test. [Context] and
// [OnWorker] give a test somewhere to run.
package geomtest

import (
	"testing"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/geos"
)

const nullText = "NULL"

// WKT parses well-known text. "NULL" and "" give the NULL geometry.
func WKT(t testing.TB, text string) geom.WKB {
	t.Helper()
	if text == "" || text == nullText {
		return nil
	}
	c := geos.NewContext()
	defer c.Close()
	g := c.ReadWKT(text).AppendWKB(nil)
	if err := c.Err(); err != nil {
		t.Fatalf("reading %s: %v", text, err)
	}
	return g
}

// Text is g as well-known text, or "NULL".
func Text(t testing.TB, g geom.WKB) string {
	t.Helper()
	if g.IsNull() {
		return nullText
	}
	c := geos.NewContext()
	defer c.Close()
	text := c.Read(g).WKT()
	if err := c.Err(); err != nil {
		t.Fatalf("writing %X: %v", []byte(g), err)
	}
	return text
}

// Awkward lists valid geometries that code tends to forget, as text that [WKT]
// reads and [Text] gives back.
func Awkward() []string {
	return []string{
		nullText,
		"POINT EMPTY",
		"POINT Z EMPTY",
		"LINESTRING EMPTY",
		"POLYGON EMPTY",
		"POLYGON ZM EMPTY",
		"MULTIPOINT EMPTY",
		"MULTILINESTRING EMPTY",
		"MULTIPOLYGON EMPTY",
		"GEOMETRYCOLLECTION EMPTY",
		"POINT (0 0)",
		"POINT Z (1 2 3)",
		"POINT M (1 2 4)",
		"POINT ZM (1 2 3 4)",
		"POINT (612345.678 6643210.987)",
		"MULTIPOINT (EMPTY, (1 1), (1 1), (4 0))",
		"LINESTRING (0 0, 4 0)",
		"LINESTRING (0 0, 2 2, 2 2, 3 3, 4 4)",
		"LINESTRING (0 0, 4 0, 4 4, 0 0)",
		"LINESTRING (0 0, 4 4, 4 0, 0 4)",
		"LINESTRING (0 0, 4 0, 2 0)",
		"LINESTRING Z (0 0 1, 3 4 2)",
		"LINESTRING M (0 0 0, 3 4 5)",
		"LINESTRING ZM (0 0 1 0, 3 4 2 5, 3 8 3 9)",
		"MULTILINESTRING ((0 0, 2 0), EMPTY, (2 0, 2 3))",
		"POLYGON ((0 0, 4 0, 4 4, 0 4, 0 0))",
		"POLYGON ((0 0, 0 4, 2 4, 4 4, 4 4, 4 0, 0 0))",
		"POLYGON ((0 0, 8 0, 8 8, 0 8, 0 0), (2 2, 2 6, 6 6, 6 2, 2 2))",
		"POLYGON ((0 0, 8 0, 8 8, 0 8, 0 0), (0 4, 4 6, 4 2, 0 4))",
		"POLYGON ((0 0, 6 0, 6 6, 5 6, 5 1, 1 1, 1 6, 0 6, 0 0))",
		"POLYGON ((0 0, 8 0, 8 0.001, 0 0))",
		"POLYGON Z ((0 0 1, 4 0 2, 4 4 3, 0 0 1))",
		"POLYGON M ((0 0 1, 4 0 2, 4 4 3, 0 0 1))",
		"MULTIPOLYGON (((0 0, 4 0, 4 4, 0 0)))",
		"MULTIPOLYGON (EMPTY, ((0 0, 2 0, 2 2, 0 2, 0 0)), ((2 2, 4 2, 4 4, 2 4, 2 2)))",
		"MULTIPOLYGON (((0 0, 8 0, 8 8, 0 8, 0 0), (1 1, 1 7, 7 7, 7 1, 1 1)), ((3 3, 5 3, 5 5, 3 3)))",
		"GEOMETRYCOLLECTION (POINT EMPTY, POLYGON EMPTY)",
		"GEOMETRYCOLLECTION (POLYGON EMPTY, POINT (1 1))",
		"GEOMETRYCOLLECTION (POINT (9 9), LINESTRING (0 6, 6 6), POLYGON ((0 0, 4 0, 4 4, 0 0)))",
		"GEOMETRYCOLLECTION (POLYGON ((0 0, 3 0, 3 3, 0 3, 0 0)), POLYGON ((2 2, 5 2, 5 5, 2 5, 2 2)))",
		"GEOMETRYCOLLECTION (GEOMETRYCOLLECTION (MULTIPOINT ((1 1), (2 2)), GEOMETRYCOLLECTION EMPTY), LINESTRING (0 0, 1 0))",
		"GEOMETRYCOLLECTION Z (POINT Z (1 1 5), LINESTRING Z (0 0 1, 2 0 3))",
	}
}
