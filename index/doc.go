// Package index finds rows by bounding box.
//
// [Build] packs boxes into an immutable R-tree that goroutines may share; the id
// of a box is its position in the list. [Tree.Search] gives the boxes that meet
// another, [Searches] does that faster for many together, and [Queue.Nearest] gives
// the closest items by a distance that the caller measures. The exact geometry test
// is always the caller's job. [HilbertOrder] is the packing order, for file formats
// that store a tree of their own.
package index
