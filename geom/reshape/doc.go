// Package reshape changes one geometry at a time: it adds vertices, fills holes,
// rounds to a grid, or cuts a shape into small pieces. Z and M are kept.
//
// Each function takes a [geom.Shape] or part that the caller has loaded, and
// writes new WKB. Those whose output can outgrow their input state a limit.
package reshape
