package steps

import (
	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/internal/table"
)

// The memory that steps reserve for each byte of their shapes, in Go and in GEOS,
// beyond the two that collecting them has. Steps get half of a run's memory, so
// these come to a little over half of the peaks measured on the benchmark's data,
// which the comments give. Joining lines and merging slivers peak at 4, and so
// need no more.
const (
	cleanWeight      = 8 // 17
	polygonizeWeight = 4 // 10
	thinWeight       = 2 // 6
	networkWeight    = 1 // 5
)

func reserveFor(r step.Run, shapes *table.Column, weight int) error {
	return r.Reserve(weight * shapes.Size())
}
