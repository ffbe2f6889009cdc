package relate

import (
	"math"

	"github.com/gander-geo/gander/geom"
)

// InteriorOnLeft reports, exactly, whether a polygon lies to the left of one of its rings.
func (p *Prepared) InteriorOnLeft(part, path int32) bool {
	const mostScanned = 128 // vertices
	if ring := p.Parts[part].Paths[path].XY; len(ring) <= mostScanned {
		return IsAnticlockwise(ring) == (path == 0)
	}
	return (*p.windings.get(p.findWindings))[part][path] == (path == 0)
}

func (p *Prepared) findWindings() *[][]bool {
	byPart, all := make([][]bool, len(p.Parts)), make([]bool, 0, p.paths)
	for i := range p.Parts {
		first := len(all)
		for _, ring := range p.Parts[i].Paths {
			all = append(all, IsAnticlockwise(ring.XY))
		}
		byPart[i] = all[first:]
	}
	return &byPart
}

// IsAnticlockwise reports, exactly, which way a simple ring runs. It looks at the turn at its least vertex.
func IsAnticlockwise(ring []geom.Point) bool {
	// Comparing each vertex with the least so far would mispredict most branches.
	least, corner := 0, geom.Point{X: geom.BoundsOf(ring).MinX, Y: math.Inf(1)}
	for i, v := range ring {
		if v.X == corner.X && v.Y < corner.Y {
			least, corner = i, v
		}
	}
	return geom.Orient(Neighbor(ring, least, -1), ring[least], Neighbor(ring, least, 1)) > 0
}

// Neighbor is the nearest vertex that differs from ring[i], going around the
// ring in steps of 1 or -1.
func Neighbor(ring []geom.Point, i, step int) geom.Point {
	at := i
	for range ring {
		if at += step; at < 0 {
			at = len(ring) - 1
		} else if at == len(ring) {
			at = 0
		}
		if ring[at] != ring[i] {
			break
		}
	}
	return ring[at]
}
