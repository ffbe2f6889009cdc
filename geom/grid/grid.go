// Package grid lays squares or hexagons over a box.
//
// [New] finds the range of cells, and [Grid.AppendCell] draws them one by one,
// so a grid takes no memory. Every coordinate is a whole number times one
// step, which gives neighbours exactly the same vertices.
package grid

import (
	"errors"
	"fmt"
	"math"

	"github.com/gander-geo/gander/geom"
)

const (
	// MaxCells is the most cells that a grid may span.
	MaxCells = 100_000_000
	// maxIndex keeps neighbouring vertices apart when they are rounded.
	maxIndex = 1 << 48
)

// Grid is cells counted from the origin, numbered row by row from the south-west.
type Grid struct {
	box                geom.Box
	size               float64
	hexagons           bool
	west, south        int64
	columns, positions int
}

// New covers box with squares of the given side, or with hexagons whose upright
// sides are that far apart. An empty box gets no cells.
func New(box geom.Box, size float64, hexagons bool) (*Grid, error) {
	if box.IsEmpty() {
		return &Grid{}, nil
	}
	west, south := math.Floor(box.MinX/size), math.Floor(box.MinY/size)
	east, north := max(west, math.Ceil(box.MaxX/size)-1), max(south, math.Ceil(box.MaxY/size)-1)
	if hexagons {
		rowHeight := size * math.Sqrt(3) / 2
		west, east = west-1, east+1
		south, north = math.Floor(box.MinY/rowHeight), math.Ceil(box.MaxY/rowHeight)
	}
	cells := (east - west + 1) * (north - south + 1)
	if cells > MaxCells {
		return nil, fmt.Errorf("the grid would have about %.3g cells, and the limit is %d", cells, MaxCells)
	}
	if !(max(-west, -south, east, north) < maxIndex) {
		return nil, errors.New("the cells are too small to be told apart this far from the origin")
	}
	return &Grid{box, size, hexagons, int64(west), int64(south), int(east-west) + 1, int(cells)}, nil
}

// Positions is the number of places where there may be a cell.
func (g *Grid) Positions() int { return g.positions }

// AppendCell appends the polygon at a position, and gives its column and row.
// It appends nothing for a hexagon that misses the box.
func (g *Grid) AppendCell(dst []byte, position int) (_ []byte, i, j int64) {
	i, j = g.west+int64(position%g.columns), g.south+int64(position/g.columns)
	if !g.hexagons {
		x0, y0, x1, y1 := float64(i)*g.size, float64(j)*g.size, float64(i+1)*g.size, float64(j+1)*g.size
		return geom.AppendPolygon(dst, []geom.Point{{X: x0, Y: y0}, {X: x1, Y: y0}, {X: x1, Y: y1}, {X: x0, Y: y1}, {X: x0, Y: y0}}), i, j
	}
	var ring [7]geom.Point
	across, up := g.size/2, g.size/(2*math.Sqrt(3))
	for k, corner := range [...][2]int64{{0, -2}, {1, -1}, {1, 1}, {0, 2}, {-1, 1}, {-1, -1}, {0, -2}} {
		ring[k] = geom.Point{X: float64(2*i+j&1+corner[0]) * across, Y: float64(3*j+corner[1]) * up}
	}
	if meets(ring[:], g.box) {
		dst = geom.AppendPolygon(dst, ring[:])
	}
	return dst, i, j
}

// meets reports whether a convex, anticlockwise ring shares a point with box.
// It does unless a side of one has all of the other beyond it.
func meets(ring []geom.Point, box geom.Box) bool {
	own := geom.BoundsOf(ring)
	if box.Covers(own) || !box.Intersects(own) {
		return box.Intersects(own)
	}
	for k, b := range ring[1:] {
		a, innermost := ring[k], geom.Point{X: box.MinX, Y: box.MinY}
		if b.Y < a.Y {
			innermost.X = box.MaxX
		}
		if b.X > a.X {
			innermost.Y = box.MaxY
		}
		if geom.Orient(a, b, innermost) < 0 {
			return false
		}
	}
	return true
}
