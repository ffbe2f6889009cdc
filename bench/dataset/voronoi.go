package dataset

import (
	"slices"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/planar"
	"github.com/tidwall/rtree"
)

// A corner of a Voronoi cell, with what lies beyond the side that starts there:
// the number of a site, or one of the walls.
type corner struct {
	at     orb.Point
	beyond int
}

// The walls of the extent, counterclockwise.
const (
	southWall = -1 - iota
	eastWall
	northWall
	westWall
)

// voronoi divides extent into one counterclockwise cell per site. Cells that
// meet at a corner hold the very same coordinates for it.
func voronoi(sites []orb.Point, extent orb.Bound) [][]corner {
	var tree rtree.RTreeG[int]
	for i, site := range sites {
		tree.Insert(site, site, i)
	}
	cells := make([][]corner, len(sites))
	shared := map[[3]int]orb.Point{}
	for i, site := range sites {
		cell := []corner{
			{extent.Min, southWall},
			{orb.Point{extent.Max[0], extent.Min[1]}, eastWall},
			{extent.Max, northWall},
			{extent.LeftTop(), westWall},
		}
		tree.Nearby(rtree.BoxDist[float64, int](site, site, nil), func(other, _ [2]float64, j int, squared float64) bool {
			if j != i {
				cell = keepNearer(cell, site, other, j)
			}
			// A site over twice as far as the farthest corner cuts nothing.
			return slices.ContainsFunc(cell, func(c corner) bool { return 4*planar.DistanceSquared(site, c.at) > squared })
		})
		shareCorners(cell, i, shared)
		cells[i] = cell
	}
	return cells
}

// keepNearer cuts away the part of cell that is nearer to other than to site.
func keepNearer(cell []corner, site, other orb.Point, otherNumber int) []corner {
	excess := func(c corner) float64 {
		return planar.DistanceSquared(c.at, site) - planar.DistanceSquared(c.at, other)
	}
	if !slices.ContainsFunc(cell, func(c corner) bool { return excess(c) > 0 }) {
		return cell
	}
	var kept []corner
	for i, from := range cell {
		to := cell[(i+1)%len(cell)]
		a, b := excess(from), excess(to)
		switch {
		case a <= 0 && b <= 0:
			kept = append(kept, from)
		case a <= 0:
			kept = append(kept, from, corner{along(from.at, to.at, a/(a-b)), otherNumber})
		case b <= 0:
			kept = append(kept, corner{along(from.at, to.at, a/(a-b)), from.beyond})
		}
	}
	return kept
}

// shareCorners removes rounding differences: a corner is named by the three
// sites or walls that meet there, and the first cell to reach it fixes its place.
func shareCorners(cell []corner, site int, shared map[[3]int]orb.Point) {
	for i, c := range cell {
		name := [3]int{site, c.beyond, cell[(i+len(cell)-1)%len(cell)].beyond}
		slices.Sort(name[:])
		if at, ok := shared[name]; ok {
			cell[i].at = at
		} else {
			shared[name] = c.at
		}
	}
}
