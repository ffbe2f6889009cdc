package reshape

import (
	"math"
	"slices"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/geos"
	"github.com/gander-geo/gander/geom/valid"
	"github.com/gander-geo/gander/index"
)

const (
	// runLength is how many consecutive segments share a box.
	runLength = 12
	// fewRuns are quicker paired with each other than indexed.
	fewRuns = 12
	// cellReach is how far a cell of the grid reaches from its centre, with room for rounding.
	cellReach = 0.52
	// mostCells from the origin keeps rounding well within that room.
	mostCells = 1e13
)

// Rounder moves vertices onto a grid, as GEOS's precision reducer does, though
// rings may start elsewhere and come in another order. GEOS leads an edge through
// every cell that it passes and that holds a vertex. Where no edge of a polygon
// passes such a cell, all there is to do is round, and that is done in Go.
//
// Its zero value is ready, and serves one goroutine at a time.
type Rounder struct {
	shape   geom.Shape
	checker valid.Checker
	rounded []geom.Point // each vertex of each ring
	runs    []run
	boxes   []geom.Box
	near    []int32
	kept    []int
}

// A run is consecutive vertices of a ring, before and after rounding.
type run struct{ before, after []geom.Point }

// Append appends g on a grid of that size. It may release c.
func (r *Rounder) Append(c *geos.Context, dst []byte, g geom.WKB, size float64) ([]byte, error) {
	if out, ok := r.appendPlain(dst, g, size); ok {
		return out, nil
	}
	out, err := c.Apply(dst, g, func(g geos.Geom) geos.Geom { return g.SetPrecision(size) })
	return geom.RestoreLayout(out, len(dst), g), err
}

func (r *Rounder) appendPlain(dst []byte, g geom.WKB, size float64) (_ []byte, ok bool) {
	if g.IsNull() || g.Type().Multi() != geom.TypeMultiPolygon {
		return nil, false
	}
	parts := r.shape.Load(g).Parts
	if len(parts) == 0 || !r.round(parts, size) || r.hasEdgeNearVertex(cellReach*size) {
		return nil, false
	}
	start, rounded := len(dst), r.rounded
	if g.Type() == geom.TypeMultiPolygon {
		dst = geom.AppendHeader(dst, geom.TypeMultiPolygon, r.shape.Layout, len(parts))
	}
	for i := range parts {
		dst = geom.AppendHeader(dst, geom.TypePolygon, r.shape.Layout, len(parts[i].Paths))
		for j, path := range parts[i].Paths {
			if dst, ok = r.appendRing(dst, path, rounded[:len(path.XY)], j > 0); !ok {
				return nil, false
			}
			rounded = rounded[len(path.XY):]
		}
	}
	return dst, r.checker.Plainly(dst[start:])
}

// round fills in the rounded vertices and the runs, unless a part is empty or far out.
func (r *Rounder) round(parts []geom.Part, size float64) bool {
	grid := newGrid(size)
	if grid.size > 1 && math.Abs(grid.size-size) > 0x1p-51*size {
		return false // GEOS rounds to the one, but lays out its cells by the other
	}
	r.rounded, r.runs, r.boxes = slices.Grow(r.rounded[:0], r.shape.WKB.NumPoints()), r.runs[:0], r.boxes[:0]
	for i := range parts {
		if len(parts[i].Paths) == 0 {
			return false
		}
		for _, path := range parts[i].Paths {
			first := len(r.rounded)
			for _, p := range path.XY {
				if !(math.Abs(p.X)+math.Abs(p.Y) < mostCells*size) {
					return false
				}
				r.rounded = append(r.rounded, geom.Point{X: grid.round(p.X), Y: grid.round(p.Y)})
			}
			for from := 0; from < len(path.XY)-1; from += runLength {
				to := min(from+runLength+1, len(path.XY))
				r.runs = append(r.runs, run{path.XY[from:to], r.rounded[first+from : first+to]})
				r.boxes = append(r.boxes, geom.BoundsOf(path.XY[from:to]).Grow(size))
			}
		}
	}
	return true
}

// grid rounds as GEOS does: it divides by a size above 1, and else multiplies by the
// number of cells in a unit. Either is taken for a whole number if it is close to one.
type grid struct{ size, scale float64 }

func newGrid(size float64) grid {
	whole := func(v float64) float64 {
		if math.Abs(v-math.Round(v)) < 1e-5 {
			return math.Round(v)
		}
		return v
	}
	scale := 1 / size
	if scale < 1 {
		return grid{whole(1 / scale), scale}
	}
	return grid{scale: whole(scale)}
}

func (g grid) round(v float64) float64 {
	if g.size > 1 {
		return halfUp(v/g.size) * g.size
	}
	return halfUp(v*g.scale) / g.scale
}

func halfUp(v float64) float64 {
	if below := math.Floor(v); v-below < 0.5 {
		return below
	}
	return math.Ceil(v)
}

func (r *Rounder) hasEdgeNearVertex(reach float64) bool {
	var tree *index.Tree
	if r.near = r.near[:0]; len(r.runs) > fewRuns {
		tree = index.Build(r.boxes)
	} else {
		for id := range r.runs {
			r.near = append(r.near, int32(id))
		}
	}
	for i, edges := range r.runs {
		if tree != nil {
			r.near = tree.Search(r.near[:0], r.boxes[i])
		}
		for _, id := range r.near {
			for _, cell := range r.runs[id].after[1:] {
				if r.boxes[i].Covers(cell.Box()) && edges.passes(cell, reach) {
					return true
				}
			}
		}
	}
	return false
}

// passes reports whether a segment that ends elsewhere comes through the square around a point.
func (r run) passes(cell geom.Point, reach float64) bool {
	for i := 1; i < len(r.before); i++ {
		ax, ay, bx, by := r.before[i-1].X-cell.X, r.before[i-1].Y-cell.Y, r.before[i].X-cell.X, r.before[i].Y-cell.Y
		dx, dy := bx-ax, by-ay
		if math.Abs(ax*dy-ay*dx) <= reach*(math.Abs(dx)+math.Abs(dy)) && cell != r.after[i-1] && cell != r.after[i] &&
			math.Abs(ax+bx) <= math.Abs(dx)+2*reach && math.Abs(ay+by) <= math.Abs(dy)+2*reach {
			return true
		}
	}
	return false
}

// appendRing winds shells clockwise. It leaves to GEOS which height a merged vertex keeps.
func (r *Rounder) appendRing(dst []byte, path geom.Path, rounded []geom.Point, isHole bool) (_ []byte, ok bool) {
	r.kept = append(r.kept[:0], 0)
	for i := 1; i < len(rounded); i++ {
		if rounded[i] != rounded[i-1] {
			r.kept = append(r.kept, i)
		}
	}
	if r.shape.Layout != geom.XY && len(r.kept) < len(rounded) {
		return nil, false
	}
	if (geom.RingArea(rounded) > 0) != isHole {
		slices.Reverse(r.kept)
	}
	dst = geom.AppendCount(dst, len(r.kept))
	for _, i := range r.kept {
		dst = geom.AppendOrdinates(geom.AppendOrdinates(dst, rounded[i].X, rounded[i].Y), path.Vertices(i, i+1)[2:]...)
	}
	return dst, true
}
