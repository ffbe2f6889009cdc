package index

import (
	"math"
	"slices"
	"sync/atomic"
)

// A lattice is square cells over an extent. What lies outside counts for the cells at its edge.
type lattice struct {
	minX, minY, side, scale float64
	columns, rows           int64
}

// newLattice has at most about some number of cells, of at least some side. An extent may allow none.
func newLattice(extent Box, cells int, leastSide float64) (_ lattice, ok bool) {
	width, height := extent.MaxX-extent.MinX, extent.MaxY-extent.MinY
	side := max(leastSide, math.Sqrt(width*height/float64(cells)), (width+height)/float64(cells))
	if !(side > 0x1p-1000 && side < 0x1p1000) {
		return lattice{}, false
	}
	return lattice{extent.MinX, extent.MinY, side, 1 / side, int64(width/side) + 3, int64(height/side) + 3}, true
}

func (l *lattice) cellsOf(b *Box) (left, bottom, right, top int64) {
	x, y := axis{l.minX, l.scale}, axis{l.minY, l.scale}
	return x.step(b.MinX, l.columns-1), y.step(b.MinY, l.rows-1), x.step(b.MaxX, l.columns-1), y.step(b.MaxY, l.rows-1)
}

// boxOf is a cell, to within rounding.
func (l *lattice) boxOf(column, row int64) Box {
	x, y := l.minX+float64((float64(column)-1.5)*l.side), l.minY+float64((float64(row)-1.5)*l.side)
	return Box{x, y, x + l.side, y + l.side}
}

// isDue adds to a count, and is true for the one call that takes it to due.
func isDue(count *atomic.Int64, added, due int) bool {
	if count.Load() >= int64(due) {
		return false
	}
	after := int(count.Add(int64(added)))
	return after >= due && after-added < due
}

// quantile is 0 for no values.
func quantile(values []float64, share float64) float64 {
	sorted := append(slices.Clone(values), 0)
	slices.Sort(sorted)
	return sorted[int(share*float64(len(sorted)))]
}
