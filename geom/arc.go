package geom

import "math"

// Arcs get GDAL's vertices, so that a file gives one shape whichever reader
// opens it: about one for each 4°, in an odd number of steps, at least 7.
const (
	arcStep     = 4 * math.Pi / 180
	minArcSteps = 7
)

// appendArc appends the vertices after from on the arc through three points.
func appendArc(dst []byte, l Layout, from, through, to vertex) []byte {
	// Work from the same end either way, so that neighbours that share an arc
	// get the same vertices.
	a, b := from, to
	backwards := a[0] < b[0] || a[0] == b[0] && a[1] < b[1]
	if backwards {
		a, b = b, a
	}
	centre, sweep, ok := arcOf(a.point(), through.point(), b.point())
	if !ok {
		return appendVertex(appendVertex(dst, l, through), l, to)
	}
	radius, start := math.Hypot(a[0]-centre.X, a[1]-centre.Y), math.Atan2(a[1]-centre.Y, a[0]-centre.X)
	steps := max(int(math.Abs(sweep)/arcStep+0.5), minArcSteps) | 1
	for i := 1; i < steps; i++ {
		step := i
		if backwards {
			step = steps - i
		}
		share := float64(step) / float64(steps)
		sin, cos := math.Sincos(start + share*sweep)
		dst = appendVertex(dst, l, vertex{centre.X + radius*cos, centre.Y + radius*sin,
			a[2] + share*(b[2]-a[2]), a[3] + share*(b[3]-a[3])})
	}
	return appendVertex(dst, l, to)
}

// arcOf finds the centre of the arc from a through m to b, and its angle,
// positive anticlockwise. There is none if the points are all but in line.
func arcOf(a, m, b Point) (centre Point, sweep float64, ok bool) {
	ux, uy, vx, vy := m.X-a.X, m.Y-a.Y, b.X-m.X, b.Y-m.Y
	if a == b {
		return Point{a.X + ux/2, a.Y + uy/2}, 2 * math.Pi, a != m && m.IsFinite()
	}
	const straight = 1e-8 // of the longer chord squared
	cross, longer := ux*vy-uy*vx, max(math.Abs(ux), math.Abs(uy), math.Abs(vx), math.Abs(vy))
	if !(math.Abs(cross) > straight*longer*longer) {
		return Point{}, 0, false
	}
	u2, v2 := ux*ux+uy*uy, vx*vx+vy*vy
	centre = Point{m.X - (u2*vy+v2*uy)/(2*cross), m.Y + (u2*vx+v2*ux)/(2*cross)}
	// The chords turn by half of the angle that the arc spans.
	sweep = 2 * math.Atan2(cross, ux*vx+uy*vy)
	return centre, sweep, !math.IsNaN(sweep)
}
