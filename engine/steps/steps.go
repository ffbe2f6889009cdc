// Package steps holds the built-in steps, a file each.
//
// Each struct is a step's keys; package step explains their tags, and the
// contract that the steps keep.
package steps

import "github.com/gander-geo/gander/engine/step"

// The groups that the manual sorts steps into.
const (
	groupJoins    = "Joins"
	groupOverlays = "Overlays"
	groupGeometry = "Geometry"
	groupLines    = "Lines"
	groupCoverage = "Coverages"
	groupRows     = "Rows and columns"
)

// All lists the built-in steps, by name.
func All() []step.Definition {
	return []step.Definition{
		attributeJoinStep,
		attributesStep,
		bufferStep,
		centroidStep,
		checkGeometryStep,
		cleanCoverageStep,
		clipStep,
		combineLinesStep,
		densifyStep,
		detectChangesStep,
		dissolveStep,
		eliminateSliversStep,
		eraseStep,
		explodeStep,
		fillHolesStep,
		filterStep,
		httpLookupStep,
		intersectOverlayStep,
		limitStep,
		lineOverlayStep,
		makeGridStep,
		makePointsStep,
		mergeStep,
		nearestNeighborStep,
		polygonizeStep,
		removeDuplicatesStep,
		simplifyStep,
		snapToGridStep,
		snapshotStep,
		sortStep,
		spatialJoinStep,
		splitLinesStep,
		subdivideStep,
	}
}
