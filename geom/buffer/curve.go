package buffer

import (
	"math"
	"slices"

	"github.com/gander-geo/gander/geom"
)

// What GEOS does at small scales, as shares of the distance.
const (
	// It may drop a concave vertex within 0.01 of the one before.
	shortSegment = 0.0101
	// It draws one vertex at a corner where the offset segments end this close.
	slightCorner = 1e-3
	// It skips a vertex of the curve within 0.0001 of the one before.
	nearVertex = 1.01e-4
)

// The range in which rounding stays well below all of those.
const (
	leastDistance    = 1e-9 // of the coordinates, so that angles are right to about 1e-7
	greatestDistance = 1e12
	tie              = 1e-6 // in radians, or shares of the distance
	maxSegments      = 1000
)

// curve draws the line that keeps a distance from a path, clockwise around it.
// Where the path is narrower than that or bends tightly, the curve crosses itself.
type curve struct {
	points   []geom.Point
	distance float64
	circle   []geom.Point // the unit circle, clockwise from due east
	looped   bool         // it is known to cross itself
	doubtful bool         // GEOS might have drawn it otherwise
}

func (c *curve) start(distance float64, segments int) *curve {
	c.points, c.distance, c.looped, c.doubtful = c.points[:0], distance, false, false
	if len(c.circle) != 4*segments {
		c.circle = make([]geom.Point, 4*segments)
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

func (c *curve) add(p geom.Point) {
	if n := len(c.points); n > 0 {
		last := c.points[n-1]
		dx, dy, near := p.X-last.X, p.Y-last.Y, nearVertex*c.distance
		c.doubtful = c.doubtful || dx*dx+dy*dy < near*near
	}
	c.points = append(c.points, p)
}

func plus(p, v geom.Point) geom.Point { return geom.Point{X: p.X + v.X, Y: p.Y + v.Y} }

// rotate turns v by the angle of a unit vector.
func rotate(v, by geom.Point) geom.Point {
	return geom.Point{X: v.X*by.X - v.Y*by.Y, Y: v.X*by.Y + v.Y*by.X}
}

func (c *curve) drawCircle(centre geom.Point) {
	for _, unit := range c.circle {
		c.points = append(c.points, geom.Point{X: centre.X + c.distance*unit.X, Y: centre.Y + c.distance*unit.Y})
	}
	c.points = append(c.points, c.points[0])
}

// drawLine goes out along the left of path and back along its right. It leaves
// path as it was.
func (c *curve) drawLine(path []geom.Point) {
	for range 2 {
		last := c.drawSide(c.offset(path[0], path[1], left), path[2:], left)
		c.add(last.moved.B)
		for _, unit := range c.circle[1 : len(c.circle)/2] {
			c.points = append(c.points, plus(last.B, rotate(last.normal, unit)))
		}
		c.points = append(c.points, geom.Point{X: last.B.X - last.normal.X, Y: last.B.Y - last.normal.Y})
		slices.Reverse(path)
	}
	c.add(c.points[0])
}

// drawRing follows the outside of a simple ring in the ring's own direction, as
// GEOS does, for that decides where the vertex of a slight corner goes.
func (c *curve) drawRing(ring []geom.Point) {
	side := left
	if geom.RingArea(ring) > 0 {
		side = right
	}
	c.drawSide(c.offset(ring[len(ring)-2], ring[0], side), ring[1:], side)
	if c.add(c.points[0]); side == right {
		slices.Reverse(c.points)
	}
}

// The sides of a path, numbered as [geom.Orient] does.
const (
	left  = 1
	right = -1
)

// offset is a segment of the path, and its copy moved aside by normal.
type offset struct {
	geom.Segment
	moved  geom.Segment
	normal geom.Point
}

func (c *curve) offset(a, b geom.Point, side int) offset {
	reach, length := float64(side)*c.distance, a.Distance(b)
	normal := geom.Point{X: -(reach * (b.Y - a.Y) / length), Y: reach * (b.X - a.X) / length}
	return offset{geom.Segment{A: a, B: b}, geom.Segment{A: plus(a, normal), B: plus(b, normal)}, normal}
}

// drawSide draws the corners from one segment on through rest, and returns the last.
func (c *curve) drawSide(from offset, rest []geom.Point, side int) offset {
	for _, p := range rest {
		to := c.offset(from.B, p, side)
		switch geom.Orient(from.A, from.B, p) {
		case side:
			c.drawInnerCorner(&from, &to)
		case -side:
			c.drawOuterCorner(&from, &to, side)
		default: // straight on needs no vertex; straight back is left to GEOS
			c.doubtful = c.doubtful || from.A.Before(from.B) != from.B.Before(p)
		}
		from = to
	}
	return from
}

func (c *curve) isSlight(from, to *offset) bool {
	gap := from.moved.B.Distance(to.moved.A) / c.distance
	c.doubtful = c.doubtful || math.Abs(gap-slightCorner) < tie
	return gap < slightCorner
}

// drawOuterCorner draws an arc in equal steps, as near to a circle's as may be.
func (c *curve) drawOuterCorner(from, to *offset, side int) {
	if c.add(from.moved.B); c.isSlight(from, to) {
		return
	}
	u, v := from.normal, to.normal
	angle := math.Atan2(math.Abs(u.X*v.Y-u.Y*v.X), u.X*v.X+u.Y*v.Y)
	steps := int((angle+tie)/c.step() + 0.5)
	c.doubtful = c.doubtful || steps > 1 && steps != int((angle-tie)/c.step()+0.5)
	if steps > 1 {
		var turn geom.Point
		turn.Y, turn.X = math.Sincos(-float64(side) * angle / float64(steps))
		for range steps - 1 {
			u = rotate(u, turn)
			c.points = append(c.points, plus(from.B, u))
		}
	}
	c.add(to.moved.A)
}

// drawInnerCorner joins the offset segments where they meet. If they are too
// short to, it draws both in full and links them by a dip towards the corner.
func (c *curve) drawInnerCorner(from, to *offset) {
	switch from.moved.Meet(to.moved) {
	case geom.Cross:
		c.add(from.moved.Crossing(to.moved))
	case geom.Touch:
		c.add(from.moved.TouchPoint(to.moved))
	case geom.Overlap:
		c.doubtful = true
	case geom.Apart:
		if c.add(from.moved.B); c.isSlight(from, to) {
			return
		}
		depth := 1.0 / 2
		if len(c.circle) >= 32 {
			depth = 1.0 / 81
		}
		for _, v := range [...]geom.Point{from.normal, to.normal} {
			c.add(geom.Point{X: from.B.X + (1-depth)*v.X, Y: from.B.Y + (1-depth)*v.Y})
		}
		c.add(to.moved.A)
		c.looped = true
	}
}
