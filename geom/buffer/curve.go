package buffer

import (
	"math"
	"slices"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/geos"
)

// What GEOS does at small scales, as shares of the distance.
const (
	// It drops a concave vertex this close to the one before.
	shortSegment = 0.01
	// It draws one vertex at a corner where the offset segments end this close.
	slightCorner = 1e-3
	// It skips a vertex of the curve this close to the one before.
	nearVertex = 1e-4
)

// The range in which rounding stays well below all of those.
const (
	leastDistance    = 1e-9 // of the coordinates, so that angles are right to about 1e-7
	greatestDistance = 1e12
	tie              = 1e-6 // in radians, or shares of a length
	maxSegments      = 1000
)

// The sides of a path, numbered as [geom.Orient] does.
const (
	left  = 1
	right = -1
)

// curve draws closed lines that keep a distance from paths, and have those on their
// right. Where a path is narrower than that or bends tightly, the curve crosses itself.
type curve struct {
	points []geom.Point
	ends   []int // of each closed line in points
	first  int   // where the one being drawn starts
	// hidden marks, by their starts, some of the segments that are too near a path to
	// be on the outline. It may be shorter than points.
	hidden      []bool
	alwaysHides bool // even along a path that is not vast

	distance float64
	style    geos.BufferStyle
	circle   []geom.Point // the unit circle, clockwise from due east
	gentle   float64      // the cosine of a turn that is surely too small for a vertex within its arc
	path     []geom.Point // the vertices that count, on the side being drawn
	dense    bool         // whether one of them is within shortSegment of the next
	vast     bool         // whether the curve would cross itself millions of times

	looped   bool // it is known to cross itself
	doubtful bool // GEOS might have drawn it otherwise
	failed   bool // it is of no use
}

func (c *curve) start(distance float64, style geos.BufferStyle) *curve {
	c.points, c.ends, c.first, c.hidden = c.points[:0], c.ends[:0], 0, c.hidden[:0]
	c.distance, c.style, c.looped, c.doubtful, c.failed = distance, style, false, false, false
	if segments := style.Segments; len(c.circle) != 4*segments {
		c.circle = make([]geom.Point, 4*segments)
		c.gentle = math.Cos(1.49 * c.step())
		for i := range segments {
			sin, cos := math.Sincos(float64(i) * c.step())
			c.circle[i], c.circle[i+segments] = geom.Point{X: cos, Y: -sin}, geom.Point{X: -sin, Y: -cos}
			c.circle[i+2*segments], c.circle[i+3*segments] = geom.Point{X: -cos, Y: sin}, geom.Point{X: sin, Y: cos}
		}
	}
	return c
}

// step is the angle that one segment of a circle spans.
func (c *curve) step() float64 { return 2 * math.Pi / float64(len(c.circle)) }

func (c *curve) segment(i int) geom.Segment { return geom.Segment{A: c.points[i], B: c.points[i+1]} }

// isBelow compares a length with a share of the distance, and notes a near tie.
func (c *curve) isBelow(length, share float64) bool {
	c.doubtful = c.doubtful || math.Abs(length-share*c.distance) < tie*c.distance
	return length < share*c.distance
}

// isNear is isBelow for the way from p to q, and quick if that is far longer.
func (c *curve) isNear(p, q geom.Point, share float64) bool {
	return squaredDistance(p, q) < 2*share*share*c.distance*c.distance && c.isBelow(p.Distance(q), share)
}

func squaredDistance(p, q geom.Point) float64 { return (p.X-q.X)*(p.X-q.X) + (p.Y-q.Y)*(p.Y-q.Y) }

func (c *curve) add(p geom.Point) {
	n, far := len(c.points), 2*nearVertex*c.distance
	if n == c.first || squaredDistance(p, c.points[n-1]) > far*far || !c.isNear(p, c.points[n-1], nearVertex) {
		c.points = append(c.points, p)
	}
}

// close ends a line that was drawn on one side of its path.
func (c *curve) close(side int) {
	if len(c.points) < c.first+3 {
		c.failed = true
		return
	}
	if start := c.points[c.first]; c.points[len(c.points)-1] != start {
		c.doubtful = c.doubtful || c.isNear(start, c.points[len(c.points)-1], nearVertex)
		c.points = append(c.points, start)
	}
	if side == right {
		slices.Reverse(c.points[c.first:])
		if len(c.hidden) > c.first {
			c.padHidden()
			slices.Reverse(c.hidden[c.first:])
		}
	}
	c.ends, c.first = append(c.ends, len(c.points)), len(c.points)
}

// load takes the vertices of path without repeats. It fails if the distance is lost
// in their rounding.
func (c *curve) load(path []geom.Point) bool {
	c.path, c.dense = slices.Compact(append(c.path[:0], path...)), false
	for i, p := range c.path {
		c.failed = c.failed || !(c.distance > leastDistance*(math.Abs(p.X)+math.Abs(p.Y)+1))
		c.dense = c.dense || i > 0 && c.isNear(p, c.path[i-1], shortSegment)
	}
	// The arc at a vertex crosses those of the others within the distance.
	const vastCrossings = 2e6
	count := float64(len(c.path))
	c.vast = count > vastCrossings*shortSegment && count*count*c.distance > vastCrossings*geom.PathLength(c.path)
	return !c.failed
}

// dropDents drops the vertices that are concave on one side, and close to the one
// before. Each round spares the second vertex, and the one after each that it drops.
func (c *curve) dropDents(side int) {
	for before := 0; c.dense && before != len(c.path); {
		before = len(c.path)
		kept := c.path[:2]
		for i := 2; i < before; i++ {
			last := kept[len(kept)-1]
			if i+1 < before && c.isNear(last, c.path[i], shortSegment) && geom.Orient(last, c.path[i], c.path[i+1]) == side {
				i++
			}
			kept = append(kept, c.path[i])
		}
		c.path = kept
	}
}

func (c *curve) drawCircle(centre geom.Point) {
	if c.load([]geom.Point{centre}) {
		for _, unit := range c.circle {
			c.points = append(c.points, geom.Point{X: centre.X + c.distance*unit.X, Y: centre.Y + c.distance*unit.Y})
		}
		c.close(left)
	}
}

// drawLine goes out along the left of an open path, and back along its right.
func (c *curve) drawLine(path []geom.Point) {
	for _, side := range [...]int{left, right} {
		if (side == left || c.dense) && !c.load(path) {
			return
		}
		if c.dropDents(side); side == right {
			slices.Reverse(c.path)
		}
		last := c.drawSide(c.offset(c.path[0], c.path[1], left), 2, left)
		c.drawCap(&last)
	}
	c.close(left)
}

// drawRing follows one side of a simple ring in the ring's own direction, as GEOS does,
// for that decides where the vertex of a slight corner goes. Like GEOS, it draws
// nothing inside a ring that is plainly too narrow.
func (c *curve) drawRing(ring []geom.Point, outside bool) {
	area, side := geom.RingArea(ring), left
	if !c.load(ring) || !outside && c.isNarrow(ring, area) {
		return
	}
	if (area > 0) == outside {
		side = right
	}
	vertices := len(c.path)
	if c.dropDents(side); len(c.path) < 4 {
		c.failed = true
		return
	}
	c.drawSide(c.offset(c.path[len(c.path)-2], c.path[0], side), 1, side)
	if !outside && c.isInverted(ring, vertices) {
		c.points = c.points[:c.first]
		return
	}
	c.close(side)
}

// isNarrow judges a triangle by its inner circle, and any other ring by its box.
func (c *curve) isNarrow(ring []geom.Point, area float64) bool {
	if len(ring) == 4 {
		return c.isBelow(2*math.Abs(area)/geom.PathLength(ring), 1)
	}
	box := geom.BoundsOf(ring)
	return c.isBelow(min(box.MaxX-box.MinX, box.MaxY-box.MinY), 2)
}

// isInverted reports whether GEOS takes the line just drawn for one that has turned
// inside out: it is short, and no vertex or midpoint keeps its distance from a small ring.
func (c *curve) isInverted(ring []geom.Point, vertices int) bool {
	const mostVertices, mostGrowth, enough = 8, 4, 0.99
	line := c.points[c.first:]
	if vertices > mostVertices || len(line)+1 > mostGrowth*vertices {
		return false
	}
	for i, p := range line {
		next := line[(i+1)%len(line)]
		for _, probe := range [...]geom.Point{p, {X: (p.X + next.X) / 2, Y: (p.Y + next.Y) / 2}} {
			least := math.Inf(1)
			for k, end := range ring[1:] {
				least = min(least, geom.Segment{A: ring[k], B: end}.DistanceToPoint(probe))
			}
			if !c.isBelow(least, enough) {
				return false
			}
		}
	}
	return true
}
