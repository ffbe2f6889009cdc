// Package dissolve unites any number of geometries, on every core.
//
// A [Uniter] splits the parts into clusters whose boxes meet. A polygon that is
// alone in its cluster passes untouched. The others are tried in this order:
//
//  1. Edges that two polygons share cancel. If what remains forms valid polygons,
//     every point is covered at most once, and those are the union.
//  2. From each remaining edge goes what another polygon covers. Which stretches
//     go is decided exactly; only crossing points are rounded. The rest must form
//     valid polygons.
//  3. The cluster is split, each share is united in the same way, and GEOS unites
//     the results. So a fault in one place costs little in the others.
//
// Lines are cut in Go unless their cluster has a polygon, when GEOS does it. Points
// stay if nothing else covers them.
//
// The result is the same bytes at any number of threads. It is valid if the
// inputs are.
package dissolve
