package coverage

import (
	"math"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/relate"
)

// gauge is one worker's memory for measuring gaps.
//
// A circle that fits in a gap can be pushed until it touches the gap's rings.
// So it is enough to roll one along them, and see if it is ever clear of all edges.
type gauge struct {
	wkb   []byte
	gap   relate.Prepared
	edges []relate.Edge // a stack of lists of those near the circle
	// The circle rolls at a slightly greater distance than its radius, so that
	// rounding cannot make the edge that it rolls on get in its way.
	radius, distance float64
}

// contact is where the circle touches a ring, and the direction of its centre.
type contact struct{ at, inward geom.Point }

// isNarrow reports whether no circle wider than width fits in a polygon, which
// lies to the right of its rings. It is right to a millionth of width.
func (g *gauge) isNarrow(rings [][]geom.Point, width float64) bool {
	box, radius := geom.BoundsOf(rings[0]), width/2
	if min(box.MaxX-box.MinX, box.MaxY-box.MinY) < width || -geom.RingArea(rings[0]) < math.Pi*radius*radius {
		return true
	}
	slack := max(1e-6*radius, roundingIn(box))
	g.radius, g.distance = radius+slack/2, radius+slack
	g.wkb = geom.AppendPolygon(g.wkb[:0], rings...)
	g.gap.Load(g.wkb)
	for _, ring := range rings {
		a := ring[len(ring)-2]
		before := unit(ring[0].Y-a.Y, a.X-ring[0].X)
		for i, c := range ring[1:] {
			b := ring[i]
			inward := unit(c.Y-b.Y, b.X-c.X)
			g.edges = g.gap.Edges(g.edges[:0], geom.Segment{A: b, B: c}.Box().Grow(2*g.distance))
			if g.roll(contact{b, inward}, contact{c, inward}, g.edges) ||
				geom.Orient(a, b, c) > 0 && g.roll(contact{b, before}, contact{b, inward}, g.edges) {
				return false
			}
			a, before = b, inward
		}
	}
	return true
}

func unit(x, y float64) geom.Point {
	length := math.Sqrt(x*x + y*y)
	return geom.Point{X: x / length, Y: y / length}
}

func (g *gauge) centre(c contact) geom.Point {
	return geom.Point{X: c.at.X + g.distance*c.inward.X, Y: c.at.Y + g.distance*c.inward.Y}
}

// roll reports whether the circle fits anywhere on its way along an edge, or
// anticlockwise around a vertex. Near has all edges that may be in its way.
func (g *gauge) roll(from, to contact, near []relate.Edge) bool {
	u, v := from.inward, to.inward
	halfway := contact{geom.Point{X: (from.at.X + to.at.X) / 2, Y: (from.at.Y + to.at.Y) / 2}, u}
	bulge := 0.0 // of the centre's path, from the straight line
	if u != v {
		halfway.inward = unit(u.X+v.X+v.Y-u.Y, u.Y+v.Y-v.X+u.X)
		bulge = g.distance * (1 - u.X*halfway.inward.X - u.Y*halfway.inward.Y)
	}
	start, middle, end := g.centre(from), g.centre(halfway), g.centre(to)
	reach, isClear, top := middle.Distance(start), true, len(g.edges)
	defer func() { g.edges = g.edges[:top] }()
	for _, e := range near {
		d := e.DistanceToPoint(middle)
		if d < g.radius {
			// What is near an edge is convex, so this one is in the way throughout.
			if e.DistanceToPoint(start)+bulge < g.radius && e.DistanceToPoint(end)+bulge < g.radius {
				return false
			}
			isClear = false
		}
		if d < g.radius+reach {
			g.edges = append(g.edges, e)
		}
	}
	if isClear { // or else the gap is too thin here to hold the circle back
		return g.gap.Locate(middle) == geom.Inside
	}
	near = g.edges[top:]
	return reach > g.distance-g.radius && (g.roll(from, halfway, near) || g.roll(halfway, to, near))
}
