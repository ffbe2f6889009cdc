// Package valid proves geometries valid, and repairs those that are not.
//
// [Checker.Plainly] decides the usual cases exactly, in Go. It never says yes
// where GEOS would say no; what it leaves in doubt, [Checker.Repair] takes to GEOS.
package valid

import (
	"math"
	"math/bits"

	"github.com/gander-geo/gander/geom"
)

// Checker holds memory that checks reuse. Its zero value is ready, and serves
// one goroutine at a time.
type Checker struct {
	shape     geom.Shape
	stretches stretches
	sweep     sweep
}

// Plainly reports whether g is NULL or certainly valid. It says no to every
// invalid shape, and to the few valid ones whose rings touch each other.
func (c *Checker) Plainly(g geom.WKB) bool {
	if g.IsNull() {
		return true
	}
	kind := g.Type()
	if kind == geom.TypePoint {
		p, present := g.AsPoint()
		return !present || p.IsFinite()
	}
	if path := g.AsPath(); path != nil {
		if kind == geom.TypePolygon {
			return c.IsSimpleRing(path)
		}
		return isTame(path) && hasLength(path)
	}
	switch kind {
	case geom.TypeCollection:
		for member := range g.Members {
			if !c.Plainly(member) {
				return false
			}
		}
		return true
	case geom.TypePolygon, geom.TypeMultiPolygon:
		return c.polygons(c.shape.Load(g).Parts)
	}
	for _, part := range c.shape.Load(g).Parts {
		for _, path := range part.Paths {
			if !isTame(path.XY) || part.Type == geom.TypeLineString && !hasLength(path.XY) {
				return false
			}
		}
	}
	return true
}

// IsSimpleRing reports whether ring is closed, and certainly never meets itself.
func (c *Checker) IsSimpleRing(ring []geom.Point) bool {
	if isClosed(ring) && (isStar(ring) || isSmallAndSimple(ring)) {
		return true
	}
	if !isRing(ring) {
		return false
	}
	if c.stretches.areSimple(ring) {
		return true
	}
	c.sweep.reset()
	return c.sweep.addRing(ring, 0, false) && c.sweep.run()
}

func (c *Checker) polygons(parts []geom.Part) bool {
	if len(parts) == 1 && len(parts[0].Paths) == 1 {
		return c.IsSimpleRing(parts[0].Paths[0].XY)
	}
	c.sweep.reset()
	for i := range parts {
		for j, ring := range parts[i].Paths {
			if !isRing(ring.XY) || !c.sweep.addRing(ring.XY, i, j > 0) {
				return false
			}
		}
	}
	return c.sweep.run()
}

// tameLimit keeps out NaN, infinity, and sizes at which GEOS's products overflow.
const tameLimit = 1e100

func isTame(path []geom.Point) bool {
	sum := 0.0
	for _, p := range path {
		sum += math.Abs(p.X) + math.Abs(p.Y)
	}
	return sum < tameLimit
}

func hasLength(path []geom.Point) bool {
	for _, p := range path[1:] {
		if p != path[0] {
			return true
		}
	}
	return false
}

func isClosed(ring []geom.Point) bool { return len(ring) >= 4 && ring[0] == ring[len(ring)-1] }

func isRing(ring []geom.Point) bool { return isClosed(ring) && isTame(ring) }

// A turn counts only if it is far larger than its rounding, or any underflow.
// No NaN or infinity passes that test.
const rounding, underflow = 1e-14, 1e-200

// isStar reports whether a closed ring goes once around the mean of its vertices
// without ever turning back, as every convex ring does. Such a ring is simple.
func isStar(ring []geom.Point) bool {
	var centre geom.Point
	for _, p := range ring[1:] {
		centre.X, centre.Y = centre.X+p.X, centre.Y+p.Y
	}
	centre.X, centre.Y = centre.X/float64(len(ring)-1), centre.Y/float64(len(ring)-1)
	last := ring[len(ring)-1]
	ax, ay := last.X-centre.X, last.Y-centre.Y
	way, halfLaps := math.Copysign(1, ax*(ring[1].Y-centre.Y)-ay*(ring[1].X-centre.X)), 0
	for _, p := range ring[1:] {
		bx, by := p.X-centre.X, p.Y-centre.Y
		left, right := ax*by, ay*bx
		if !(way*(left-right) > rounding*math.Abs(left+right)+underflow) {
			return false
		}
		halfLaps += signBit(ay) ^ signBit(by)
		ax, ay = bx, by
	}
	return halfLaps == 2
}

// isSmallAndSimple reports whether a closed ring has few edges, and of any two that are
// not neighbours one lies wholly to a side of the other. Such a ring is simple: with
// four edges or more, neighbours cannot overlap unless others touch.
func isSmallAndSimple(ring []geom.Point) bool {
	const fewest, most = 4, 16
	n := len(ring) - 1
	if n < fewest || n > most {
		return false
	}
	// Twice around, so that the vertices after any edge are a slice.
	var twice [2 * most]geom.Point
	length := 0.0
	for i, p := range ring[1:] {
		twice[i], twice[n+i] = p, p
		length += math.Abs(p.X-ring[i].X) + math.Abs(p.Y-ring[i].Y)
	}
	if !(length < tameLimit) {
		return false
	}
	// Bit k of an edge says that the edge k+2 before it is not to one side of it.
	var doubts [most]uint32
	least := rounding*length*length + underflow
	for i := range n {
		a, dx, dy := twice[i], twice[i+1].X-twice[i].X, twice[i+1].Y-twice[i].Y
		var left, right uint32
		for _, p := range twice[i+2 : i+n] {
			turn := dx*(p.Y-a.Y) - dy*(p.X-a.X)
			left, right = left<<1|uint32(signBit(least-turn)), right<<1|uint32(signBit(least+turn))
		}
		doubts[i] = ^(left&(left>>1) | right&(right>>1)) & (1<<(n-3) - 1)
	}
	for i, doubt := range doubts[:n] {
		for ; doubt != 0; doubt &= doubt - 1 {
			k := bits.TrailingZeros32(doubt)
			other := i - k - 2
			if other < 0 {
				other += n
			}
			if doubts[other]>>(n-4-k)&1 != 0 {
				return false
			}
		}
	}
	return true
}

func signBit(v float64) int { return int(math.Float64bits(v) >> 63) }
