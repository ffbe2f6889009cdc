package partition

import (
	"cmp"
	"math"
	"slices"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/index"
)

// Site is a sampled place, with the bytes of the rows that it stands for.
type Site struct {
	geom.Point
	Weight float64
}

// Cells tile the whole plane.
type Cells struct {
	Boxes []geom.Box
	tree  *index.Tree
}

// far stands in for infinity, which has no centre.
const far = math.MaxFloat64 / 4

var plane = geom.Box{MinX: -far, MinY: -far, MaxX: far, MaxY: far}

// NewCells makes count cells with equal shares of the sites, which it reorders.
func NewCells(sites []Site, count int) *Cells { return CellsOf(appendCells(nil, plane, sites, count)) }

// CellsOf is the cells that have the given boxes.
func CellsOf(boxes []geom.Box) *Cells { return &Cells{boxes, index.Build(boxes)} }

// appendCells cuts a box across the longer side of its sites, again and again.
func appendCells(cells []geom.Box, box geom.Box, sites []Site, count int) []geom.Box {
	if count == 1 || len(sites) == 0 {
		return append(append(cells, box), slices.Repeat([]geom.Box{geom.EmptyBox()}, count-1)...)
	}
	spread, total := geom.EmptyBox(), 0.0
	for _, site := range sites {
		spread, total = spread.Extend(site.X, site.Y), total+site.Weight
	}
	low, high := box, box
	along, lowEnd, highStart := func(s Site) float64 { return s.X }, &low.MaxX, &high.MinX
	if spread.MaxY-spread.MinY > spread.MaxX-spread.MinX {
		along, lowEnd, highStart = func(s Site) float64 { return s.Y }, &low.MaxY, &high.MinY
	}
	slices.SortStableFunc(sites, func(a, b Site) int { return cmp.Compare(along(a), along(b)) })
	cut := 0
	for wanted := total * float64(count/2) / float64(count); cut+1 < len(sites) && wanted > sites[cut].Weight; cut++ {
		wanted -= sites[cut].Weight
	}
	*lowEnd, *highStart = along(sites[cut]), along(sites[cut])
	return appendCells(appendCells(cells, low, sites[:cut+1], count/2), high, sites[cut+1:], count-count/2)
}

// Home is the cell of a box's centre; the first cell for a box that has none.
func (c *Cells) Home(box geom.Box, scratch *[]int32) int {
	centre, ok := Centre(box)
	if *scratch = c.tree.Search((*scratch)[:0], centre.Box()); !ok || len(*scratch) == 0 {
		return 0
	}
	return int(slices.Min(*scratch))
}

// Centre is the middle of a box, if it is a place on the plane.
func Centre(box geom.Box) (geom.Point, bool) {
	centre := geom.Point{X: (box.MinX + box.MaxX) / 2, Y: (box.MinY + box.MaxY) / 2}
	return centre, plane.Intersects(centre.Box())
}
