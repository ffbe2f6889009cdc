package shapes_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/geomtest"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/shapes"
	"github.com/gander-geo/gander/internal/table"
)

func column(t *testing.T, texts ...string) *table.Column {
	var list []geom.WKB
	for _, text := range texts {
		list = append(list, geomtest.WKT(t, text))
	}
	return shapes.FromList(list)
}

func rawColumn(kind table.Kind, values ...string) *table.Column {
	c := table.TextColumn(values...)
	c.Type = kind.Type()
	return c
}

func check(t *testing.T, c *table.Column, want ...string) {
	t.Helper()
	var got []string
	for row, g := range shapes.List(c) {
		if got = append(got, geomtest.Text(t, g)); g.IsNull() != c.IsNull(row) {
			t.Errorf("row %d has %d bytes, but IsNull is %v", row, len(g), c.IsNull(row))
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

const bigEndianPoint = "\x00\x00\x00\x00\x01\x40\x00\x00\x00\x00\x00\x00\x00\x40\x08\x00\x00\x00\x00\x00\x00"

func TestNormalize(t *testing.T) {
	normal := column(t, "POINT (1 2)", "NULL")
	if out, err := shapes.Normalize(normal); out != normal || err != nil {
		t.Errorf("a normal column was copied: %v", err)
	}
	out, err := shapes.Normalize(rawColumn(table.Geometry, "skipped", string(normal.Bytes(0)), "", bigEndianPoint).Slice(1, 4))
	if err != nil {
		t.Fatal(err)
	}
	check(t, out, "POINT (1 2)", "NULL", "POINT (2 3)")
	_, err = shapes.Normalize(rawColumn(table.Geometry, bigEndianPoint, bigEndianPoint[:9]))
	if fault, ok := errors.AsType[*diag.RowError](err); !ok || fault.Row != 1 {
		t.Errorf("got %v, want an error in row 1", err)
	}
}

func TestPlainPoints(t *testing.T) {
	point := func(x, y float64) string { return string(geom.AppendPoint(nil, geom.Point{X: x, Y: y})) }
	plain := point(-math.MaxFloat64, 2)
	if got := shapes.PlainPoints(rawColumn(table.Geometry, "odd", plain, plain).Slice(1, 3)); string(got) != plain+plain {
		t.Errorf("got %x", got)
	}
	for _, rows := range [][]string{
		{plain, ""},
		{plain, point(math.NaN(), 1)},
		{plain, point(1, math.Inf(-1))},
		{plain, "\x00" + plain[1:]},
		{plain, "\x01\x02" + plain[2:]},
		{plain + plain[:1], plain[1:]},
	} {
		if shapes.PlainPoints(rawColumn(table.Geometry, rows...)) != nil {
			t.Errorf("%x are taken for plain points", rows)
		}
	}
}

func TestFlattenAndBounds(t *testing.T) {
	in := column(t, "POINT (1 2)", "NULL", "LINESTRING Z (0 5 1, 3 4 2)", "POINT EMPTY")
	check(t, shapes.Flatten(in), "POINT (1 2)", "NULL", "LINESTRING (0 5, 3 4)", "POINT EMPTY")
	if got, want := shapes.Bounds(in), (geom.Box{MinX: 0, MinY: 2, MaxX: 3, MaxY: 5}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestFromXY(t *testing.T) {
	x := table.FromValues(table.Float64.Type(), []float64{1, math.NaN(), 1, 1}, nil)
	y := table.FromValues(table.Float64.Type(), []float64{2, 2, math.Inf(1), 2}, nil)
	y.Nulls.Add(3)
	check(t, shapes.FromXY(x, y), "POINT (1 2)", "NULL", "NULL", "NULL")
}

func TestParse(t *testing.T) {
	const geoJSON = `{"type": "Point", "coordinates": [2, 3]}`
	for _, in := range []*table.Column{
		rawColumn(table.Text, " 000000000140000000000000004008000000000000 ", geoJSON, "srid=1;point(2 3)", " ", "01zz", "{}"),
		rawColumn(table.JSON, geoJSON, `"POINT (2 3)"`, `"POINT\t(2 3)"`, "null", "7", `"here"`),
		rawColumn(table.Blob, bigEndianPoint, bigEndianPoint, bigEndianPoint, "", "\x01", "POINT (2 3)"),
	} {
		out, unreadable := shapes.Parse(in)
		if check(t, out, "POINT (2 3)", "POINT (2 3)", "POINT (2 3)", "NULL", "NULL", "NULL"); unreadable != 2 {
			t.Errorf("%s: %d values were unreadable, want 2", in.Type, unreadable)
		}
	}
}

func TestRepairChangesAndCountsOnlyInvalidRows(t *testing.T) {
	const touching = "POLYGON ((0 0, 4 0, 4 4, 0 0), (2 0, 3 1, 2 1, 2 0))"
	for _, threads := range []int{1, 4} {
		err := work.Run(t.Context(), threads, func(w *work.Worker) error {
			in := column(t, "NULL", touching, "POLYGON ((0 0, 1 1, 2 2, 0 0))", "POINT (1 1)", "LINESTRING (1 1, 1 1)", "NULL")
			out, repaired, err := shapes.Repair(w, in)
			if err != nil || repaired != 2 {
				t.Fatalf("repaired %d, want 2: %v", repaired, err)
			}
			check(t, out, "NULL", touching, "POLYGON EMPTY", "POINT (1 1)", "POINT (1 1)", "NULL")
			again, _, err := shapes.Repair(w, out)
			if again != out {
				t.Error("a valid column was copied")
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}
