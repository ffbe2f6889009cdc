// Package geom works on geometries where they lie, as WKB bytes.
//
// [Normalize] checks foreign bytes once, at the edge of the engine, and gives a
// [WKB]; everything else trusts that form and does not check it again.
// [Shape.Load] views a geometry's parts without allocating, and the Append
// functions write new ones. The package is pure Go: GEOS is in geom/geos and PROJ in
// geom/crs.
package geom
