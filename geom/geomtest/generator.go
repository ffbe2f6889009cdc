package geomtest

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/geos"
)

// Generator draws valid geometries, the same ones for the same seed. All lie in
// one small scene, so they often touch, cross, nest and share edges. The
// exported fields may be changed between draws.
type Generator struct {
	Rand *rand.Rand
	// The scene is the square of side Size whose south-west corner is Origin.
	Origin geom.Point
	Size   int
	// Lattice puts vertices a whole number from Origin, where exact ties abound.
	Lattice bool
	Layout  geom.Layout
	// EmptyRate is the share of draws, and of members, that are empty.
	EmptyRate float64

	geos *geos.Context
	used []geom.Point // recent vertices, for later shapes to share
}

// NewGenerator makes a generator that lasts until the test ends. Any 8
// consecutive seeds give every mix of on or off the lattice, near or far from
// the origin, and with or without Z.
func NewGenerator(t testing.TB, seed int) *Generator {
	g := &Generator{
		Rand:      rand.New(rand.NewPCG(uint64(seed), 0)),
		Size:      12,
		Lattice:   seed&1 == 0,
		EmptyRate: 0.03,
		geos:      geos.NewContext(),
	}
	t.Cleanup(g.geos.Close)
	if seed&2 != 0 {
		g.Origin = geom.Point{X: 612_000, Y: 6_643_000}
	}
	if seed&4 != 0 {
		g.Layout = geom.XYZ
	}
	return g
}

// Any draws a geometry of any type.
func (g *Generator) Any() geom.WKB { return g.Of(geom.TypePoint + geom.Type(g.Rand.IntN(7))) }

// Points draws a point or a multipoint.
func (g *Generator) Points() geom.WKB { return g.singleOrMulti(geom.TypePoint) }

// Lines draws a line or a multiline, which may cross itself.
func (g *Generator) Lines() geom.WKB { return g.singleOrMulti(geom.TypeLineString) }

// Polygons draws a polygon or a multipolygon.
func (g *Generator) Polygons() geom.WKB { return g.singleOrMulti(geom.TypePolygon) }

func (g *Generator) singleOrMulti(single geom.Type) geom.WKB {
	if g.Rand.IntN(3) == 0 {
		return g.Of(single.Multi())
	}
	return g.Of(single)
}

// Of draws a geometry of one type.
func (g *Generator) Of(kind geom.Type) geom.WKB {
	if g.Rand.Float64() < g.EmptyRate {
		return geom.AppendEmpty(nil, kind, g.Layout)
	}
	switch kind {
	case geom.TypePoint:
		return geom.AppendOrdinates(geom.AppendHeader(nil, kind, g.Layout, 0), g.ordinates(g.path(1))...)
	case geom.TypeLineString:
		return g.untilValid(func() geom.WKB { return geom.AppendLine(nil, g.Layout, g.ordinates(g.path(2+g.Rand.IntN(6)))) })
	case geom.TypePolygon:
		return g.grow(kind, func() []byte { return g.ring(g.outline()) }, 12)
	case geom.TypeCollection:
		return g.grow(kind, func() []byte { return g.Of(geom.TypePoint + geom.Type(g.Rand.IntN(6))) }, 3)
	case geom.TypeMultiPolygon:
		return g.grow(kind, func() []byte { return g.Of(geom.TypePolygon) }, 6)
	default:
		return g.grow(kind, func() []byte { return g.Of(kind - 3) }, 3)
	}
}

// grow starts with one ring or member, then offers up to tries more, and keeps
// those that leave the geometry valid.
func (g *Generator) grow(kind geom.Type, next func() []byte, tries int) geom.WKB {
	out := g.untilValid(func() geom.WKB { return append(geom.AppendHeader(nil, kind, g.Layout, 1), next()...) })
	count := 1
	for range g.Rand.IntN(tries + 1) {
		grown := geom.WKB(slices.Concat([]byte(out), next()))
		geom.SetCount(grown, count+1)
		if g.isValid(grown) {
			out, count = grown, count+1
		}
	}
	return out
}

func (g *Generator) untilValid(draw func() geom.WKB) geom.WKB {
	for {
		if drawn := draw(); g.isValid(drawn) {
			return drawn
		}
	}
}

func (g *Generator) isValid(drawn geom.WKB) bool {
	valid := g.geos.Read(drawn).IsValid()
	return g.geos.Release() == nil && valid
}

// Position draws a place in the scene.
func (g *Generator) Position() geom.Point {
	return g.place(g.Rand.Float64()*float64(g.Size), g.Rand.Float64()*float64(g.Size))
}

func (g *Generator) place(x, y float64) geom.Point {
	if g.Lattice {
		x, y = math.Round(x), math.Round(y)
	}
	return geom.Point{X: g.Origin.X + x, Y: g.Origin.Y + y}
}

// path draws n vertices, some of them a stretch of an earlier path.
func (g *Generator) path(n int) []geom.Point {
	var points []geom.Point
	if len(g.used) > 0 && g.Rand.IntN(3) == 0 {
		stretch := g.used[g.Rand.IntN(len(g.used)):]
		points = slices.Clone(stretch[:min(len(stretch), n, 1+g.Rand.IntN(3))])
	}
	for len(points) < n {
		points = append(points, g.Position())
	}
	g.used = append(g.used[max(0, len(g.used)-32):], points...)
	return points
}

// outline draws an open ring: a rectangle, a small triangle that may do as a
// hole, or a star.
func (g *Generator) outline() []geom.Point {
	switch g.Rand.IntN(3) {
	case 0:
		a, b := g.Position(), g.Position()
		return []geom.Point{a, {X: b.X, Y: a.Y}, b, {X: a.X, Y: b.Y}}
	case 1:
		x, y := g.Rand.Float64()*float64(g.Size-2), g.Rand.Float64()*float64(g.Size-2)
		return []geom.Point{g.place(x, y), g.place(x+2, y+g.Rand.Float64()), g.place(x+g.Rand.Float64(), y+2)}
	}
	points := g.path(3 + g.Rand.IntN(10))
	box := geom.BoundsOf(points)
	angle := func(p geom.Point) float64 { return math.Atan2(p.Y-(box.MinY+box.MaxY)/2, p.X-(box.MinX+box.MaxX)/2) }
	slices.SortFunc(points, func(a, b geom.Point) int { return cmp.Compare(angle(a), angle(b)) })
	return points
}

// ring closes an outline, from any vertex and in either direction.
func (g *Generator) ring(outline []geom.Point) []byte {
	start := g.Rand.IntN(len(outline))
	closed := slices.Concat(outline[start:], outline[:start+1])
	if g.Rand.IntN(2) == 0 {
		slices.Reverse(closed)
	}
	return geom.AppendRing(nil, g.Layout, g.ordinates(closed))
}

// ordinates gives Z and M as planes over the scene, so that shapes agree where they meet.
func (g *Generator) ordinates(points []geom.Point) []float64 {
	var out []float64
	for _, p := range points {
		x, y := p.X-g.Origin.X, p.Y-g.Origin.Y
		out = append(out, p.X, p.Y)
		if g.Layout.HasZ() {
			out = append(out, 100+x+2*y)
		}
		if g.Layout.HasM() {
			out = append(out, 3*x-y)
		}
	}
	return out
}
