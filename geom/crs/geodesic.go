package crs

/*
#cgo noescape gander_measure
#cgo nocallback gander_measure
#include <geodesic.h>
#include <stddef.h>
#include <string.h>

// gander_measure gives the signed area of a ring, or the length of a path.
static double gander_measure(double radius, double flattening, const void *lonlat, size_t n, int area) {
	struct geod_geodesic earth;
	struct geod_polygon path;
	geod_init(&earth, radius, flattening);
	geod_polygon_init(&path, !area);
	for (size_t i = 0; i < n; i++) {
		double p[2];
		memcpy(p, (const char *)lonlat + i * sizeof p, sizeof p);
		geod_polygon_addpoint(&earth, &path, p[1], p[0]);
	}
	double result = 0;
	geod_polygon_compute(&earth, &path, 0, 1, area ? &result : NULL, area ? NULL : &result);
	return result;
}
*/
import "C"

import (
	"math"
	"unsafe"

	"github.com/gander-geo/gander/geom"
)

// The WGS 84 ellipsoid.
const (
	equatorRadius = 6378137
	flattening    = 1 / 298.257223563
)

// GeodesicArea is the area in square metres of the polygons of a lon/lat shape.
// Whichever way it runs, a ring encloses the smaller side of the earth.
func GeodesicArea(s *geom.Shape) float64 {
	total := 0.0
	for _, part := range s.Parts {
		if part.Type != geom.TypePolygon {
			continue
		}
		for i, ring := range part.Paths {
			area := math.Abs(measure(ring.XY, 1))
			if i > 0 {
				area = -area
			}
			total += area
		}
	}
	return total
}

// GeodesicLength is the length in metres of the lines and rings of a lon/lat shape.
func GeodesicLength(s *geom.Shape) float64 {
	total := 0.0
	for _, part := range s.Parts {
		if part.Type == geom.TypePoint {
			continue
		}
		for _, path := range part.Paths {
			total += measure(path.XY, 0)
		}
	}
	return total
}

func measure(path []geom.Point, area C.int) float64 {
	return float64(C.gander_measure(equatorRadius, flattening, unsafe.Pointer(&path[0]), C.size_t(len(path)), area))
}
