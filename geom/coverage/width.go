package coverage

import (
	"math"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/relate"
	"github.com/gander-geo/gander/geom/work"
)

// gauge is one worker's memory for measuring gaps.
type gauge struct {
	turned  []geom.Point
	wkb     []byte
	gap     relate.Prepared
	squares []square
}

// square is a place to look for the centre of a circle.
type square struct {
	centre geom.Point
	half   float64
}

// isNarrow reports whether no circle wider than width fits in a polygon.
func (g *gauge) isNarrow(w *work.Worker, rings [][]geom.Point, width float64) (bool, error) {
	const precision = 1e-4 // of the radius, as in GEOS
	box, radius := geom.BoundsOf(rings[0]), width/2
	if min(box.MaxX-box.MinX, box.MaxY-box.MinY) < width || math.Abs(geom.RingArea(rings[0])) < math.Pi*radius*radius || g.isThin(rings[0], width) {
		return true, nil
	}
	g.wkb = geom.AppendPolygon(g.wkb[:0], rings...)
	g.gap.Load(g.wkb)
	// The points within r of the rings cover no more than this.
	if g.gap.Area() > g.gap.Perimeter()*radius+float64(len(rings)-1)*math.Pi*radius*radius {
		return false, nil
	}
	if fits, decided := g.search(radius, radius*precision); decided {
		return !fits, nil
	}
	c := w.GEOS()
	largest := c.Read(g.wkb).MaximumInscribedCircle(radius * precision).Length()
	return largest <= radius, c.Release()
}

// isThin reports whether a short ring is under width all the way along, measured
// square to the line between two far vertices. That settles most slivers.
func (g *gauge) isThin(ring []geom.Point, width float64) bool {
	const maxLength = 64 // the test is quadratic
	if len(ring) > maxLength {
		return false
	}
	a := farthest(ring, ring[0])
	b := farthest(ring, a)
	length := a.Distance(b)
	cos, sin := (b.X-a.X)/length, (b.Y-a.Y)/length
	g.turned = g.turned[:0]
	for _, p := range ring {
		g.turned = append(g.turned, geom.Point{X: (p.X-a.X)*cos + (p.Y-a.Y)*sin, Y: (p.Y-a.Y)*cos - (p.X-a.X)*sin})
	}
	// The thickness changes evenly between vertices, so it is greatest beside one.
	for _, at := range g.turned[1:] {
		var before, after float64
		for i, q := range g.turned[1:] {
			p := g.turned[i]
			low, high := min(p.X, q.X), max(p.X, q.X)
			if at.X < low || at.X > high || low == high {
				continue
			}
			y := (p.Y + (q.Y-p.Y)*(at.X-p.X)/(q.X-p.X)) * math.Copysign(1, q.X-p.X)
			if at.X > low {
				before += y
			}
			if at.X < high {
				after += y
			}
		}
		if !(max(math.Abs(before), math.Abs(after)) < width) {
			return false
		}
	}
	return true
}

func farthest(points []geom.Point, from geom.Point) geom.Point {
	best, most := from, 0.0
	for _, p := range points {
		if d := from.Distance(p); d > most {
			best, most = p, d
		}
	}
	return best
}

// search looks, in ever smaller squares, for a point of the gap that is farther
// than radius from its edges. It gives up on a gap that is long and all but wide enough.
func (g *gauge) search(radius, precision float64) (fits, decided bool) {
	const maxSquares = 1 << 18
	box := g.gap.Box
	g.squares = append(g.squares[:0], square{
		geom.Point{X: (box.MinX + box.MaxX) / 2, Y: (box.MinY + box.MaxY) / 2}, max(box.MaxX-box.MinX, box.MaxY-box.MinY) / 2,
	})
	for i := 0; i < len(g.squares); i++ {
		s := g.squares[i]
		reach := s.half * math.Sqrt2
		clearance := radius + reach
		g.gap.VisitEdges(s.centre.Box().Grow(clearance), func(e relate.Edge) bool {
			clearance = min(clearance, e.DistanceToPoint(s.centre))
			return true
		})
		if clearance+reach > radius && g.gap.Locate(s.centre) == geom.Outside {
			clearance = -clearance
		}
		switch h := s.half / 2; {
		case clearance > radius:
			return true, true
		case clearance+reach <= radius || reach < precision:
		case len(g.squares) > maxSquares:
			return false, false
		default:
			for _, d := range [...][2]float64{{-h, -h}, {h, -h}, {-h, h}, {h, h}} {
				g.squares = append(g.squares, square{geom.Point{X: s.centre.X + d[0], Y: s.centre.Y + d[1]}, h})
			}
		}
	}
	return false, true
}
