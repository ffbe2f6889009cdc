package geom

import (
	"cmp"
	"slices"
)

// SortByBox sorts shapes by least x, least y, greatest x and greatest y, and
// then by their centroids' x and y. Equal ones keep their order.
func SortByBox(shapes []WKB) {
	type keyed struct {
		key [6]float64
		g   WKB
	}
	var s Shape
	all := make([]keyed, len(shapes))
	for i, g := range shapes {
		box := g.Bounds()
		centre, _ := s.Load(g).Centroid()
		all[i] = keyed{[...]float64{box.MinX, box.MinY, box.MaxX, box.MaxY, centre.X, centre.Y}, g}
	}
	slices.SortStableFunc(all, func(a, b keyed) int { return slices.CompareFunc(a.key[:], b.key[:], cmp.Compare) })
	for i := range all {
		shapes[i] = all[i].g
	}
}
