package relate

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/work"
)

func layerOf(t testing.TB, w *work.Worker, shapes []geom.WKB) *Layer {
	t.Helper()
	l, err := NewLayer(w, shapes)
	if err != nil {
		t.Fatal(err)
	}
	return l
}

type list []geom.WKB

func (l list) Geometry(row int) geom.WKB { return l[row] }

func closed(ring ...geom.Point) []geom.Point { return append(ring, ring[0]) }

func square(x, y, side float64) []geom.Point {
	return closed(geom.Point{X: x, Y: y}, geom.Point{X: x + side, Y: y}, geom.Point{X: x + side, Y: y + side}, geom.Point{X: x, Y: y + side})
}

// blob is a ring whose radius wanders between a half and the whole of radius.
func blob(random *rand.Rand, centre geom.Point, radius float64, vertices int) []geom.Point {
	ring, share := make([]geom.Point, vertices), 0.75
	for i := range ring {
		share = min(1, max(0.5, share+(random.Float64()-0.5)*20/float64(vertices)))
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(vertices))
		ring[i] = geom.Point{X: centre.X + share*radius*cos, Y: centre.Y + share*radius*sin}
	}
	return closed(ring...)
}

func comb(teeth int, slant float64) geom.WKB {
	ring := []geom.Point{{X: float64(2 * teeth), Y: -1}, {X: 0, Y: -1}}
	for x := 0.0; x < float64(2*teeth); x += 2 {
		ring = append(ring, geom.Point{X: x, Y: 0}, geom.Point{X: x + slant, Y: 100}, geom.Point{X: x + slant + 1, Y: 100}, geom.Point{X: x + 1, Y: 0})
	}
	return geom.AppendPolygon(nil, closed(ring...))
}

func spiral(vertices int) geom.WKB {
	ring := make([]geom.Point, vertices)
	for i := range vertices / 2 {
		angle := 7 + float64(i)/20
		sin, cos := math.Sincos(angle)
		ring[i] = geom.Point{X: angle * cos, Y: angle * sin}
		ring[vertices-1-i] = geom.Point{X: (angle + 3) * cos, Y: (angle + 3) * sin}
	}
	return geom.AppendPolygon(nil, closed(ring...))
}

// sieve is a square with side×side holes, and islands a multipolygon that would fill them.
func sieve(side int) (holed, islands geom.WKB) {
	rings := [][]geom.Point{square(0, 0, float64(2*side+1))}
	islands = geom.AppendHeader(nil, geom.TypeMultiPolygon, geom.XY, side*side)
	for i := range side * side {
		hole := square(float64(1+i%side*2), float64(1+i/side*2), 1)
		rings, islands = append(rings, hole), geom.AppendPolygon(islands, hole)
	}
	return geom.AppendPolygon(nil, rings...), islands
}

// probe draws a point that is likely to be on, or level with, a vertex or an edge.
func probe(random *rand.Rand, p *Prepared) geom.Point {
	edge := func() geom.Segment {
		paths := p.Parts[random.IntN(len(p.Parts))].Paths
		points := paths[random.IntN(len(paths))].XY
		return segmentAt(points, random.IntN(segmentCount(points)))
	}
	e, box := edge(), p.Box.Grow(1)
	anywhere := geom.Point{X: box.MinX + random.Float64()*(box.MaxX-box.MinX), Y: box.MinY + random.Float64()*(box.MaxY-box.MinY)}
	return []geom.Point{
		anywhere, e.A, {X: anywhere.X, Y: e.A.Y}, {X: e.A.X, Y: edge().A.Y},
		{X: (e.A.X + e.B.X) / 2, Y: (e.A.Y + e.B.Y) / 2},
		{X: math.Nextafter(e.A.X, anywhere.X), Y: e.A.Y},
		{X: e.A.X + random.NormFloat64(), Y: e.A.Y + random.NormFloat64()},
	}[random.IntN(7)]
}
