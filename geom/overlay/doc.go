// Package overlay cuts geometries by others, and unites them.
//
// A [Cutter] keeps what lies inside or outside the union of some features of a
// layer. Its cost is the size of the smaller side, plus the edges near it, plus
// the result. Points and lines are cut in Go. So are polygons, by walking their
// rings from one meeting to the next: which way to go is decided exactly, and
// only crossing points are rounded. Where meetings are too close to be put in
// order, or the rounded result is not valid, GEOS does the work.
//
// Every overlay by GEOS, [Union] included, is checked and then repeated on a
// fine grid if it is wrong. Inputs must be valid for results to be.
package overlay
