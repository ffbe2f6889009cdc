package csv

import (
	"testing"

	"github.com/gander-geo/gander/geom/geomtest"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
	"github.com/gander-geo/gander/io/internal/textfile/texttest"
)

func TestWrite(t *testing.T) {
	text := table.TextColumn(`"a", "b"`, "", "x;y\nz")
	text.AppendNull()
	times := table.FromValues(table.Timestamp.Type(), []int64{0, 1500000, 0, 0}, table.Mask{0b1100})
	shapes := table.NewColumn(table.Geometry.Type(), 4)
	for _, wkt := range []string{"POINT (1 2)", "LINESTRING (0 0, 1 1)", "NULL", "NULL"} {
		shapes.Data = append(shapes.Data, geomtest.WKT(t, wkt)...)
		shapes.EndGeometry()
	}
	schema := table.Schema{Fields: []table.Field{{Name: "a,b", Type: text.Type}, {Name: "at", Type: times.Type}, table.GeometryField()}}
	b := table.NewBatch(4, text, times, shapes)
	for _, tt := range []struct {
		name, want string
		columns    []int
	}{
		{"t.csv", `"a,b",at,geom
"""a"", ""b""",1970-01-01T00:00:00,POINT (1 2)
"",1970-01-01T00:00:01.5,"LINESTRING (0 0, 1 1)"
"x;y
z",,
,,
`, []int{0, 1, 2}},
		{"t.csv", "at\n1970-01-01T00:00:00\n1970-01-01T00:00:01.5\n\"\"\n\"\"\n", []int{1}},
		{"t.TSV", "at\tgeom\n1970-01-01T00:00:00\tPOINT (1 2)\n1970-01-01T00:00:01.5\t\"LINESTRING (0 0, 1 1)\"\n\t\n\t\n", []int{1, 2}},
	} {
		rows := b.Select(tt.columns)
		got, err := texttest.Write(t, Format(), tt.name, format.Layer{Schema: schema.Select(tt.columns)}, rows.Slice(0, 1), rows.Slice(1, 4))
		if err != nil || got != tt.want {
			t.Errorf("got %q, %v; want %q", got, err, tt.want)
		}
	}
}
