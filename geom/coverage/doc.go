// Package coverage works on polygons that are meant to fit together.
//
// [Simplify] thins the borders of a coverage, [Clean] makes one out of polygons
// that overlap or leave gaps, and [MergeSlivers] gives small polygons to their
// neighbours. Each takes a list of geometries and returns one of the same
// length, in which all but polygons and multipolygons are as they were. No
// result depends on the number of threads.
package coverage
