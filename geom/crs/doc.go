// Package crs holds every call into the PROJ library.
//
// A [Catalog] turns codes and definitions into [CRS] values, and pairs of them
// into a [Transformer]. All three may be shared between goroutines, and last
// until the catalog is closed. Coordinates are always x = east or longitude and
// y = north or latitude, whatever the official axis order. Nothing here uses
// the network.
//
// The plain functions work on WGS 84 degrees, and need no catalog.
package crs
