package coverage

import (
	"slices"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/geos"
	"github.com/gander-geo/gander/geom/work"
)

// IsPolygonal reports whether g is a polygon or a multipolygon.
func IsPolygonal(g geom.WKB) bool { return !g.IsNull() && g.Type().Multi() == geom.TypeMultiPolygon }

// Simplify thins each border once.
func Simplify(w *work.Worker, shapes []geom.WKB, tolerance float64, keepOuter bool) ([]geom.WKB, error) {
	return withGEOS(w.GEOS(), shapes, func(g geos.Geom) geos.Geom { return g.CoverageSimplify(tolerance, keepOuter) })
}

// Clean makes a clean coverage. A snap of 0 is the default.
func Clean(w *work.Worker, shapes []geom.WKB, snap, maxGapWidth float64) ([]geom.WKB, error) {
	if snap == 0 {
		snap = geos.DefaultSnapDistance
	}
	return withGEOS(w.GEOS(), shapes, func(g geos.Geom) geos.Geom { return g.CoverageClean(snap, maxGapWidth) })
}

func withGEOS(c *geos.Context, shapes []geom.WKB, change func(geos.Geom) geos.Geom) ([]geom.WKB, error) {
	var rows []int
	var polygons []geom.WKB
	for row, g := range shapes {
		if IsPolygonal(g) && !g.IsEmpty() {
			rows, polygons = append(rows, row), append(polygons, geom.AppendFlat(nil, g, geom.XYZ))
		}
	}
	out := slices.Clone(shapes)
	if len(rows) == 0 {
		return out, nil
	}
	changed := change(c.ReadCollection(polygons))
	for i, row := range rows {
		out[row] = geom.AppendFlat(nil, changed.Member(i).AppendWKB(nil), polygons[i].Layout())
	}
	return out, c.Release()
}
