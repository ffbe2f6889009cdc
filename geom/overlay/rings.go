package overlay

import (
	"slices"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/valid"
	"github.com/gander-geo/gander/geom/work"
)

// Rings makes polygons of rings that have the area on their left. It is one
// worker's memory, and its zero value is ready.
type Rings struct {
	rings   assembler
	scratch scratch
	checker valid.Checker
}

// Reset forgets all rings, ends the life of what [Rings.Polygons] gave, and makes
// room for rings with a number of edges.
func (r *Rings) Reset(edges int) {
	const bytesPerVertex = 16
	r.rings.reset()
	r.scratch.reset()
	vertices := edges + edges/8 // some close rings
	r.rings.points, r.scratch.bytes = slices.Grow(r.rings.points, vertices), slices.Grow(r.scratch.bytes, bytesPerVertex*vertices)
}

// Add adds a vertex to the ring being traced.
func (r *Rings) Add(p geom.Point) { r.rings.points = append(r.rings.points, p) }

// Close ends the ring being traced, and reports whether it encloses any area.
func (r *Rings) Close() bool { return r.rings.closeTraced(false) }

// Polygons gives each anticlockwise ring as a shell, with the clockwise ones in it as
// holes; NULL if there are none. It fails unless that is valid, and may release w's GEOS context.
func (r *Rings) Polygons(w *work.Worker) (geom.WKB, bool) {
	result, ok := r.rings.write(&r.scratch)
	return result, ok && isValid(w, &r.checker, result)
}
