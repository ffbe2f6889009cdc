package valid_test

import (
	"math"
	"testing"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/geomtest"
	"github.com/gander-geo/gander/geom/geos"
	"github.com/gander-geo/gander/geom/valid"
)

func TestDiagnose(t *testing.T) {
	c := geos.NewContext()
	defer c.Close()
	const square = "(0 0, 9 0, 9 9, 0 9, 0 0)"
	for _, tt := range []struct {
		shape geom.WKB
		name  string
		x, y  float64
	}{
		{geomtest.WKT(t, "POLYGON ("+square+", (0 0, 2 1, 1 2, 0 0))"), "", 0, 0},
		{geomtest.WKT(t, "GEOMETRYCOLLECTION (POINT (1 1), POLYGON ((0 0, 4 2, 4 0, 0 2, 0 0)))"), "self_intersection", 2, 1},
		{geomtest.WKT(t, "POLYGON ((0 0, 4 0, 3 2, 5 2, 4 0, 9 0, 9 9, 0 0))"), "ring_self_intersection", 4, 0},
		{geomtest.WKT(t, "POLYGON ("+square+", (11 1, 12 1, 12 2, 11 1))"), "hole_outside_shell", 11, 1},
		{geomtest.WKT(t, "POLYGON ("+square+", (1 1, 8 1, 8 8, 1 1), (5 2, 6 2, 6 3, 5 2))"), "nested_holes", 5, 2},
		{geomtest.WKT(t, "MULTIPOLYGON (("+square+"), ((5 2, 6 2, 6 3, 5 2)))"), "nested_shells", 5, 2},
		{geomtest.WKT(t, "POLYGON ((1 2, 3 4, 3 4, 1 2))"), "too_few_points", 1, 2},
		{geom.AppendLine(nil, geom.XY, []float64{3, 4}), "too_few_points", 3, 4},
		{geom.AppendPolygon(nil, []geom.Point{{X: 1, Y: 2}, {X: 5}, {X: 5, Y: 5}, {Y: 5}}), "ring_not_closed", 1, 2},
		{geom.AppendLine(nil, geom.XY, []float64{0, 0, 7, math.Inf(1)}), "invalid_coordinate", 7, math.Inf(1)},
	} {
		got, err := new(valid.Checker).Diagnose(c, tt.shape)
		if want := (valid.Problem{Name: tt.name, At: geom.Point{X: tt.x, Y: tt.y}}); err != nil || got != want {
			t.Errorf("%s: got %v, %v; want %v", geom.AppendWKT(nil, tt.shape), got, err, want)
		}
	}
}
