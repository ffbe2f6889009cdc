package buffer

import (
	"cmp"
	"slices"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/index"
)

// putShellsFirst counts the shells, which run clockwise unless all rings are backwards.
func putShellsFirst(rings [][]geom.Point, backwards bool) (count int) {
	for i, ring := range rings {
		if (geom.RingArea(ring) < 0) != backwards {
			rings[count], rings[i] = ring, rings[count]
			count++
		}
	}
	return count
}

// appendPolygons writes all the parts that a shape shrinks to. One that grows stays whole,
// so all but the largest are specks, which GEOS drops too.
func appendPolygons(dst []byte, polygons [][][]geom.Point, shrinks bool) []byte {
	switch {
	case polygons == nil:
		return dst
	case !shrinks:
		largest, most := 0, 0.0
		for i, polygon := range polygons {
			if area := -geom.RingArea(polygon[0]); area > most {
				largest, most = i, area
			}
		}
		return appendPolygon(dst, polygons[largest], false)
	}
	dst = geom.AppendHeader(dst, geom.TypeMultiPolygon, geom.XY, len(polygons))
	for _, polygon := range polygons {
		dst = appendPolygon(dst, polygon, true)
	}
	return dst
}

func appendPolygon(dst []byte, rings [][]geom.Point, backwards bool) []byte {
	dst = geom.AppendHeader(dst, geom.TypePolygon, geom.XY, len(rings))
	for _, ring := range rings {
		dst = appendRing(dst, ring, backwards)
	}
	return dst
}

func appendRing(dst []byte, ring []geom.Point, backwards bool) []byte {
	if backwards {
		slices.Reverse(ring)
		defer slices.Reverse(ring)
	}
	return geom.AppendRing(dst, geom.XY, geom.Ordinates(ring))
}

// nest gives each hole to the narrowest shell around it, or gives nil if one has none.
func nest(shells, holes [][]geom.Point) [][][]geom.Point {
	polygons, boxes := make([][][]geom.Point, len(shells)), make([]geom.Box, len(shells))
	for i, shell := range shells {
		polygons[i], boxes[i] = [][]geom.Point{shell}, geom.BoundsOf(shell)
	}
	tree := index.Build(boxes)
	var hosts []int32
	for _, hole := range holes {
		if hosts = tree.Search(hosts[:0], hole[0].Box()); len(hosts) == 0 {
			return nil
		}
		slices.SortFunc(hosts, func(a, b int32) int { return cmp.Compare(boxes[a].MaxX-boxes[a].MinX, boxes[b].MaxX-boxes[b].MinX) })
		at := 0
		for at < len(hosts)-1 && geom.LocateInRing(hole[0], shells[hosts[at]]) != geom.Inside { // the widest needs no test
			at++
		}
		polygons[hosts[at]] = append(polygons[hosts[at]], hole)
	}
	return polygons
}
