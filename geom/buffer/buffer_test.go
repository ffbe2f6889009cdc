package buffer

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/geomtest"
	"github.com/gander-geo/gander/geom/geos"
	"github.com/gander-geo/gander/geom/work"
)

var origin = geom.Point{X: 400_000, Y: 6_600_000}

// walk takes steps of up to twice least, and turns by about bend at each.
func walk(r *rand.Rand, vertices int, least, bend float64) geom.WKB {
	path, heading := []geom.Point{origin}, 7*r.Float64()
	for i := range vertices - 1 {
		heading += bend * r.NormFloat64()
		length := least * (1 + r.Float64())
		path = append(path, plus(path[i], geom.Point{X: length * math.Cos(heading), Y: length * math.Sin(heading)}))
	}
	return geom.AppendLine(nil, geom.XY, geom.Ordinates(path))
}

func blob(r *rand.Rand) geom.WKB {
	ring := make([]geom.Point, 3+r.IntN(20))
	for i := range ring {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(len(ring)))
		radius := 5 + 30*r.Float64()
		ring[i] = plus(origin, geom.Point{X: radius * cos, Y: radius * sin})
	}
	if r.IntN(2) == 0 {
		slices.Reverse(ring)
	}
	return geom.AppendPolygon(nil, append(ring, ring[0]))
}

func lattice(r *rand.Rand) geom.WKB {
	path := make([]geom.Point, 3+r.IntN(4))
	for i := range path {
		path[i] = geom.Point{X: 10 * float64(r.IntN(5)), Y: 10 * float64(r.IntN(5))}
	}
	if r.IntN(2) == 0 {
		return geom.AppendPolygon(nil, append(path, path[0]))
	}
	return geom.AppendLine(nil, geom.XY, geom.Ordinates(path))
}

// sameRing reports whether two closed rings have the same vertices, from any start.
func sameRing(a, b []geom.Point) bool {
	near := func(p, q geom.Point) bool { return p.Distance(q) < 1e-6 }
	start := slices.IndexFunc(b, func(p geom.Point) bool { return near(p, a[0]) })
	return start >= 0 && slices.EqualFunc(a, slices.Concat(b[start:], b[1:start+1]), near)
}

func TestOutlineIsGEOSs(t *testing.T) {
	c := geos.NewContext()
	defer c.Close()
	for name, tt := range map[string]struct {
		draw  func(*rand.Rand) geom.WKB
		share float64 // the least that must need no GEOS
	}{
		"points":   {func(r *rand.Rand) geom.WKB { return geom.AppendPoint(nil, geom.Point{X: 1e6 * r.Float64(), Y: -5}) }, 1},
		"roads":    {func(r *rand.Rand) geom.WKB { return walk(r, 12, 20, 0.3) }, 0.98},
		"straight": {func(r *rand.Rand) geom.WKB { return walk(r, 8, 1, 0.001*float64(r.IntN(3))) }, 0.9},
		"tracks":   {func(r *rand.Rand) geom.WKB { return walk(r, 2+r.IntN(30), 1, 0.4) }, 0.8},
		"tangles":  {func(r *rand.Rand) geom.WKB { return walk(r, 2+r.IntN(12), 15, 1.5) }, 0.6},
		"specks":   {func(r *rand.Rand) geom.WKB { return walk(r, 6, 0.1, 1) }, 0.2},
		"polygons": {blob, 0.9},
		"lattice":  {lattice, 0.3},
	} {
		const rounds = 1500
		r, drawn := rand.New(rand.NewPCG(1, 2)), 0
		var b Builder
		for range rounds {
			g, distance, style := tt.draw(r), float64(1+r.IntN(20)), geos.DefaultBuffer()
			style.Segments = []int{8, 8, 8, 1, 3, 16}[r.IntN(6)]
			ring := b.outline(g, distance, style)
			if ring == nil {
				continue
			}
			drawn++
			want, err := c.Apply(nil, g, func(g geos.Geom) geos.Geom { return g.Buffer(distance, style) })
			parts := new(geom.Shape).Load(want).Parts
			same := err == nil && len(parts) == 1 && len(parts[0].Paths) == 1 && sameRing(ring, parts[0].Paths[0].XY)
			if !same && name == "lattice" { // where strands all but coincide, rounding adds vertices in line
				same = c.Read(want).HausdorffDistance(c.Read(geom.AppendPolygon(nil, ring))) < 1e-9
			}
			if !same {
				t.Fatalf("%s by %v in %d segments:\n got %s\nwant %s, %v", geomtest.Text(t, g), distance, style.Segments,
					geomtest.Text(t, geom.AppendPolygon(nil, ring)), geomtest.Text(t, want), err)
			}
		}
		t.Log(name, drawn)
		if float64(drawn) < tt.share*rounds {
			t.Errorf("%s: only %d of %d were drawn in Go", name, drawn, rounds)
		}
	}
}

func buffered(t *testing.T, g geom.WKB, distance float64, style geos.BufferStyle) (got []byte, err error) {
	err = work.Run(t.Context(), 2, func(w *work.Worker) error {
		got, err = new(Builder).Append(w, nil, g, distance, style)
		return err
	})
	return got, err
}

func TestAwkwardShapesGiveGEOSsAreaAndNoHeights(t *testing.T) {
	c := geos.NewContext()
	defer c.Close()
	for _, text := range geomtest.Awkward() {
		for _, distance := range []float64{-0.25, 0, 2} {
			g := geomtest.WKT(t, text)
			got, err := buffered(t, g, distance, geos.DefaultBuffer())
			want := c.Read(g).Buffer(distance, geos.DefaultBuffer()).Area()
			if err != nil || math.Abs(c.Read(got).Area()-want) > 1e-6*want || !g.IsNull() && geom.WKB(got).Layout() != geom.XY {
				t.Errorf("%s by %v = %s, %v", text, distance, geomtest.Text(t, got), err)
			}
		}
	}
}

func TestScatteredPartsGiveGEOSsBuffer(t *testing.T) {
	c := geos.NewContext()
	defer c.Close()
	for seed := range 200 {
		scene := geomtest.NewGenerator(t, seed)
		r, kind := scene.Rand, geom.TypePoint+geom.Type(seed%3)
		g := geom.WKB(geom.AppendHeader(nil, []geom.Type{kind.Multi(), geom.TypeCollection}[r.IntN(2)], geom.XY, 6))
		for i := range 6 {
			scene.Origin.X += float64(scene.Size + 1 + i*r.IntN(5))
			g = append(g, geom.AppendFlat(nil, scene.Of(kind), geom.XY)...)
		}
		distance, style := 4*r.Float64()-1, geos.DefaultBuffer()
		if seed%2 == 0 {
			style.Cap, style.Join = geos.CapSquare, geos.JoinMitre
		}
		got, err := buffered(t, g, distance, style)
		own, want := c.Read(got), c.Read(g).Buffer(distance, style)
		const coarsest = 1e-4 // the grid that GEOS falls back on, for all parts if one needs it
		if err != nil || !own.IsValid() || geom.WKB(got).Type() != geom.WKB(want.AppendWKB(nil)).Type() || own.SymDifference(want).Area() > coarsest*want.Length() {
			t.Fatalf("%s by %v = %s, %v", geomtest.Text(t, g), distance, geomtest.Text(t, got), err)
		}
	}
}

func TestManyHolesGiveGEOSsBuffer(t *testing.T) {
	c := geos.NewContext()
	defer c.Close()
	r := rand.New(rand.NewPCG(5, 6))
	for range 40 {
		corner := func(x, y float64) geom.Point { return plus(origin, geom.Point{X: x, Y: y}) }
		rings := [][]geom.Point{{corner(-40, -40), corner(80*manyHoles, -40), corner(80*manyHoles, 40), corner(-40, 40), corner(-40, -40)}}
		for i := range manyHoles {
			hole := new(geom.Shape).Load(blob(r)).Parts[0].Paths[0].XY
			for k := range hole {
				hole[k].X += 80 * float64(i)
			}
			rings = append(rings, hole)
		}
		g, distance := geom.AppendPolygon(nil, rings...), 15*r.Float64()
		got, err := buffered(t, g, distance, geos.DefaultBuffer())
		own, want := c.Read(got), c.Read(g).Buffer(distance, geos.DefaultBuffer())
		if err != nil || !own.IsValid() || own.SymDifference(want).Area() > 1e-6*want.Length() {
			t.Fatalf("%s by %v = %s, %v", geomtest.Text(t, g), distance, geomtest.Text(t, got), err)
		}
	}
}

func BenchmarkAppend(b *testing.B) {
	c := geos.NewContext()
	defer c.Close()
	for name, draw := range map[string]func(*rand.Rand) geom.WKB{
		"roads":    func(r *rand.Rand) geom.WKB { return walk(r, 12, 20, 0.3) },
		"tracks":   func(r *rand.Rand) geom.WKB { return walk(r, 30, 1, 0.4) },
		"polygons": blob,
	} {
		r, shapes := rand.New(rand.NewPCG(3, 4)), make([]geom.WKB, 5000)
		for i := range shapes {
			shapes[i] = draw(r)
		}
		var dst []byte
		b.Run(name, func(b *testing.B) {
			var builder Builder
			_ = work.Run(b.Context(), 1, func(w *work.Worker) error {
				for i := 0; b.Loop(); i++ {
					dst, _ = builder.Append(w, dst[:0], shapes[i%len(shapes)], 10, geos.DefaultBuffer())
				}
				return nil
			})
		})
		b.Run(name+" in GEOS", func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				dst, _ = c.Apply(dst[:0], shapes[i%len(shapes)], func(g geos.Geom) geos.Geom { return g.Buffer(10, geos.DefaultBuffer()) })
			}
		})
	}
}
