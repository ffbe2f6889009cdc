// Package overlay cuts geometries by others, and unites them.
//
// Every overlay by GEOS goes through this package, which checks the result and
// repeats the work on a fine grid if it is wrong.
package overlay
