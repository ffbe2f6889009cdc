package buffer

import (
	"math"
	"slices"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/geos"
)

// offset is a segment of the path, and its copy moved aside by normal.
type offset struct {
	geom.Segment
	moved  geom.Segment
	normal geom.Point
	length float64
}

func (c *curve) offset(a, b geom.Point, side int) offset {
	reach, length := float64(side)*c.distance, a.Distance(b)
	normal := geom.Point{X: -(reach * (b.Y - a.Y) / length), Y: reach * (b.X - a.X) / length}
	return offset{geom.Segment{A: a, B: b}, geom.Segment{A: plus(a, normal), B: plus(b, normal)}, normal, length}
}

func plus(p, v geom.Point) geom.Point { return geom.Point{X: p.X + v.X, Y: p.Y + v.Y} }

func scaled(v geom.Point, by float64) geom.Point { return geom.Point{X: v.X * by, Y: v.Y * by} }

// rotate turns v by the angle of a unit vector.
func rotate(v, by geom.Point) geom.Point {
	return geom.Point{X: v.X*by.X - v.Y*by.Y, Y: v.X*by.Y + v.Y*by.X}
}

// drawSide draws the corners from one segment on through the path from a place in
// it, and returns the last segment.
func (c *curve) drawSide(from offset, next, side int) offset {
	hides := (c.vast || c.alwaysHides) && c.style.Join == geos.JoinRound && c.style.Cap == geos.CapRound
	for ; next < len(c.path); next++ {
		p, drawn := c.path[next], len(c.points)
		if cap(c.points)-drawn < len(c.circle) {
			c.points = slices.Grow(c.points, drawn+len(c.circle)) // append would copy a long curve many times more
		}
		to := c.offset(from.B, p, side)
		switch geom.Orient(from.A, from.B, p) {
		case side:
			c.drawInnerCorner(&from, &to)
		case -side:
			c.drawOuterCorner(&from, &to, side)
		default: // straight on needs no vertex; straight back is left to GEOS
			c.failed = c.failed || from.A.Before(from.B) != from.B.Before(p)
		}
		if hides && c.looped && squaredDistance(from.B, p) < c.distance*c.distance {
			c.hide(max(c.first, drawn-1), next-1)
		}
		from = to
	}
	return from
}

// drawCap ends the left side of a line.
func (c *curve) drawCap(last *offset) {
	c.add(last.moved.B)
	across := geom.Point{X: last.B.X - last.normal.X, Y: last.B.Y - last.normal.Y}
	switch c.style.Cap {
	case geos.CapRound:
		for _, unit := range c.circle[1 : len(c.circle)/2] {
			c.points = append(c.points, plus(last.B, rotate(last.normal, unit)))
		}
		c.points = append(c.points, across)
	case geos.CapFlat:
		c.points = append(c.points, across)
	case geos.CapSquare:
		ahead := geom.Point{X: last.normal.Y, Y: -last.normal.X}
		c.points = append(c.points, plus(last.moved.B, ahead), plus(across, ahead))
	}
}

func (c *curve) drawOuterCorner(from, to *offset, side int) {
	u, v := from.normal, to.normal
	switch {
	case c.isNear(from.moved.B, to.moved.A, slightCorner):
		c.add(from.moved.B)
	case c.style.Join == geos.JoinMitre:
		// GEOS prolongs the moved segments, whose directions are lost in rounding if they are very short.
		c.doubtful = c.doubtful || min(from.length, to.length) < leastDistance*(math.Abs(from.B.X)+math.Abs(from.B.Y)+c.distance)
		// The mitre's length comes from the angle alone, since at a needle's tip the normals' sum is mere rounding.
		stretch := c.distance * c.distance / max(0, c.distance*c.distance+u.X*v.X+u.Y*v.Y)
		if c.isBelow(c.distance*math.Sqrt(2*stretch), c.style.MitreLimit) {
			c.add(plus(from.B, scaled(plus(u, v), stretch)))
		} else {
			c.failed = true // GEOS cuts it off
		}
	default:
		if c.add(from.moved.B); c.style.Join == geos.JoinRound && u.X*v.X+u.Y*v.Y < c.gentle*c.distance*c.distance {
			c.drawArc(from.B, u, v, side)
		}
		c.add(to.moved.A)
	}
}

// drawArc draws the vertices between two normals in equal steps, as near to a circle's as may be.
func (c *curve) drawArc(centre, u, v geom.Point, side int) {
	angle := math.Atan2(math.Abs(u.X*v.Y-u.Y*v.X), u.X*v.X+u.Y*v.Y)
	steps := int(angle/c.step() + 0.5)
	if most := int((angle+tie)/c.step() + 0.5); most > 1 && most != int((angle-tie)/c.step()+0.5) {
		c.doubtful = true
	}
	if steps > 1 {
		var turn geom.Point
		turn.Y, turn.X = math.Sincos(-float64(side) * angle / float64(steps))
		for range steps - 1 {
			u = rotate(u, turn)
			c.points = append(c.points, plus(centre, u))
		}
	}
}

// drawInnerCorner joins the offset segments where they meet. If they are too
// short to, it draws both in full and links them by a dip towards the corner.
func (c *curve) drawInnerCorner(from, to *offset) {
	// Segments longer than the distance surely cross, at a turn from 1° to 75°.
	meeting, cos := geom.Cross, (from.normal.X*to.normal.X+from.normal.Y*to.normal.Y)/(c.distance*c.distance)
	if from.length < c.distance || to.length < c.distance || cos > 0.9998 || cos < 0.25 {
		meeting = from.moved.Meet(to.moved)
	}
	switch meeting {
	case geom.Cross:
		c.add(from.moved.Crossing(to.moved))
	case geom.Touch:
		c.add(from.moved.TouchPoint(to.moved))
	case geom.Overlap:
		c.failed = true
	case geom.Apart:
		if c.add(from.moved.B); c.isNear(from.moved.B, to.moved.A, slightCorner) {
			return
		}
		depth := 1.0 / 2
		if c.style.Segments >= 8 && c.style.Join == geos.JoinRound {
			depth = 1.0 / 81
		}
		c.add(plus(from.B, scaled(from.normal, 1-depth)))
		c.add(plus(from.B, scaled(to.normal, 1-depth)))
		c.add(to.moved.A)
		c.looped = true
	}
}
