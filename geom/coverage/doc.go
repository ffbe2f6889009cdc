// Package coverage works on polygons that are meant to fit together.
//
// [Simplify] thins the borders of a coverage, [Clean] makes one out of polygons
// that overlap or leave gaps, [Check] says where they do, and [MergeSlivers]
// gives small polygons to their neighbours. Each takes a list of geometries and
// returns a list of the same length. All but polygons and multipolygons are
// passed over. No result depends on the number of threads.
//
// Simplifying and cleaning are done in Go, by the rules of GEOS 3.14, which
// checks them in tests. Cleaning differs from GEOS in three ways: equally long
// borders go to the first row; a ring is never lost where snapping makes edges
// cross; and of two crossings within the snap distance, either may stay.
package coverage
