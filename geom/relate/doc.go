// Package relate finds how geometries lie to each other: which meet, which hold
// which, and which are nearest.
//
// A [Prepared] is one geometry, which indexes itself once it has been asked a few
// questions: which of its edges meet a box, and where a point lies. A [Layer] is
// a list of geometries with an R-tree. Both are read-only, for any number of
// goroutines. A [Query] is one worker's memory for searching a layer.
//
// Answers are exact in x and y for valid geometries. A collection counts as the
// union of its members, and NULL and empty geometries match nothing. Go decides
// intersects and distances. It also decides the other predicates, unless one shape
// is a collection, or they touch and are not two polygons whose edges never cross.
// GEOS decides those.
package relate
