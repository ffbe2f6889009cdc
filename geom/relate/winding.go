package relate

import "github.com/gander-geo/gander/geom"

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
	least := 0
	for i, v := range ring {
		if v.Before(ring[least]) {
			least = i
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
