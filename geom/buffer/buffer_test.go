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

// shore is a ring with bays of several sizes, from half of a radius to twice that.
func shore(r *rand.Rand, centre geom.Point, vertices int, radius float64) []geom.Point {
	ring, phase := make([]geom.Point, vertices), 7*r.Float64()
	for i := range ring {
		heading := 2 * math.Pi * float64(i) / float64(vertices)
		reach := radius * (1 + math.Sin(3*heading+phase)/4 + math.Sin(37*heading)/6 + r.Float64()*min(0.2, 8/float64(vertices)))
		ring[i] = plus(centre, geom.Point{X: reach * math.Cos(heading), Y: reach * math.Sin(heading)})
	}
	if r.IntN(2) == 0 {
		slices.Reverse(ring)
	}
	return append(ring, ring[0])
}

// building is a triangle, a rectangle or an L, at any angle.
func building(r *rand.Rand) geom.WKB {
	x, y, notch := 2+30*r.Float64(), 2+30*r.Float64(), 0.1+0.8*r.Float64()
	ring := [][]geom.Point{
		{{}, {X: x}, {X: notch * x, Y: y}},
		{{}, {Y: y}, {X: x, Y: y}, {X: x}},
		{{}, {X: x}, {X: x, Y: notch * y}, {X: x / 2, Y: notch * y}, {X: x / 2, Y: y}, {Y: y}},
	}[r.IntN(3)]
	var turn geom.Point
	turn.Y, turn.X = math.Sincos(7 * r.Float64())
	for i, p := range ring {
		ring[i] = plus(origin, rotate(p, turn))
	}
	return geom.AppendPolygon(nil, append(ring, ring[0]))
}

// yard has holes that may touch or cross its other rings.
func yard(r *rand.Rand) geom.WKB {
	east, west := plus(origin, geom.Point{X: 60 * r.Float64()}), plus(origin, geom.Point{X: -16})
	shell, hole := shore(r, origin, 8+r.IntN(10), 60), shore(r, west, 3+r.IntN(8), 9)
	if r.IntN(3) == 0 {
		return geom.AppendPolygon(nil, shell, []geom.Point{shell[0], origin, plus(origin, geom.Point{Y: 20}), shell[0]})
	}
	return geom.AppendPolygon(nil, shell, shore(r, east, 3+r.IntN(8), 9), hole)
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

// samePolygon reports whether two polygons have the same rings, in any order of holes.
func samePolygon(a, b geom.WKB) bool {
	own, other := new(geom.Shape).Load(a).Parts, new(geom.Shape).Load(b).Parts
	if a.Type() != b.Type() || len(own) != 1 || len(own[0].Paths) != len(other[0].Paths) {
		return false
	}
	return !slices.ContainsFunc(own[0].Paths, func(ring geom.Path) bool {
		return !slices.ContainsFunc(other[0].Paths, func(o geom.Path) bool { return sameRing(ring.XY, o.XY) })
	})
}

// outline is the buffer that Go draws, or nil.
func outline(t *testing.T, b *Builder, g geom.WKB, distance float64, style geos.BufferStyle) (got geom.WKB) {
	if err := work.Run(t.Context(), 2, func(w *work.Worker) error {
		got = b.appendOutline(w, nil, b.shape.Load(g), distance, style)
		return nil
	}); err != nil {
		t.Fatalf("%s by %v: %v", geomtest.Text(t, g), distance, err)
	}
	return got
}

func TestOutlineIsGEOSs(t *testing.T) {
	c := geos.NewContext()
	defer c.Close()
	for name, tt := range map[string]struct {
		draw  func(*rand.Rand) geom.WKB
		share float64 // the least that must need no GEOS
	}{
		"points":    {func(r *rand.Rand) geom.WKB { return geom.AppendPoint(nil, geom.Point{X: 1e6 * r.Float64(), Y: -5}) }, 0.8},
		"roads":     {func(r *rand.Rand) geom.WKB { return walk(r, 12, 20, 0.3) }, 0.98},
		"straight":  {func(r *rand.Rand) geom.WKB { return walk(r, 8, 1, 0.001*float64(r.IntN(3))) }, 0.9},
		"tracks":    {func(r *rand.Rand) geom.WKB { return walk(r, 2+r.IntN(60), 1, 0.4) }, 0.8},
		"tangles":   {func(r *rand.Rand) geom.WKB { return walk(r, 2+r.IntN(12), 15, 1.5) }, 0.8},
		"specks":    {func(r *rand.Rand) geom.WKB { return walk(r, 12, 0.05, 1) }, 0.7},
		"polygons":  {blob, 0.8},
		"buildings": {building, 0.9},
		"shores": {func(r *rand.Rand) geom.WKB {
			return geom.AppendPolygon(nil, shore(r, origin, 30+r.IntN(40), 2+20*r.Float64()))
		}, 0.7},
		"yards": {yard, 0.6},
		"loops": {func(r *rand.Rand) geom.WKB {
			return geom.AppendLine(nil, geom.XY, geom.Ordinates(shore(r, origin, 3+r.IntN(20), 30)))
		}, 0.8},
		"lattice": {lattice, 0.3},
	} {
		const rounds = 500
		r, drawn := rand.New(rand.NewPCG(1, 2)), 0
		var b Builder
		for range rounds {
			g, distance, style := tt.draw(r), float64(1+r.IntN(20)), geos.DefaultBuffer()
			if g.Type() == geom.TypePolygon && r.IntN(2) == 0 {
				distance /= -2
			}
			if style.Segments = []int{8, 8, 8, 1, 3, 16}[r.IntN(6)]; r.IntN(4) == 0 {
				style.Cap = []geos.Cap{geos.CapRound, geos.CapFlat, geos.CapSquare}[r.IntN(3)]
				style.Join = []geos.Join{geos.JoinRound, geos.JoinMitre, geos.JoinBevel}[r.IntN(3)]
			}
			got := outline(t, &b, g, distance, style)
			if got == nil {
				continue
			}
			drawn++
			want, err := c.Apply(nil, g, func(g geos.Geom) geos.Geom { return g.Buffer(distance, style) })
			same := err == nil && samePolygon(got, want)
			if !same && name == "lattice" { // where strands all but coincide, rounding adds vertices in line
				same = c.Read(want).HausdorffDistance(c.Read(got)) < 1e-9
			}
			if !same {
				t.Fatalf("%s: %s by %v in %+v:\n got %s\nwant %s, %v", name, geomtest.Text(t, g), distance, style, geomtest.Text(t, got), geomtest.Text(t, want), err)
			}
		}
		t.Log(name, drawn)
		if float64(drawn) < tt.share*rounds {
			t.Errorf("%s: only %d of %d were drawn in Go", name, drawn, rounds)
		}
	}
}

// At the tip of a needle the two normals cancel out, all but for their rounding.
func TestMitreAtANeedleIsCutOff(t *testing.T) {
	c, r, style := geomtest.Context(t), rand.New(rand.NewPCG(3, 4)), geos.DefaultBuffer()
	style.Join = geos.JoinMitre
	for range 300 {
		tip, share := geom.Point{X: 50 * r.NormFloat64(), Y: 50 * r.NormFloat64()}, r.Float64()
		g, distance := geom.AppendLine(nil, geom.XY, geom.Ordinates([]geom.Point{{}, tip, scaled(tip, share)})), 0.1+r.Float64()
		got, want := outline(t, new(Builder), g, distance, style), c.Read(g).Buffer(distance, style).Area()
		if got != nil && math.Abs(c.Read(got).Area()-want) > 1e-6 {
			t.Fatalf("%s by %v: the area is %v, not %v", geomtest.Text(t, g), distance, c.Read(got).Area(), want)
		}
	}
}

func TestMitreBesideAllButRepeatedVerticesIsGEOSs(t *testing.T) {
	c, style := geomtest.Context(t), geos.DefaultBuffer()
	style.Join, style.Cap = geos.JoinMitre, geos.CapSquare
	for text, distance := range map[string]float64{
		"LINESTRING (0 3, 0 1, -8.72500578181789e-15 0.9999999999999857, 3 1)": 1.1039200544140373,
		"LINESTRING (1 0, 0.9999999999999923 7.12155014415827e-16, 2 3, 0 1)":  23.55284194913333,
	} {
		g := geomtest.WKT(t, text)
		got, want := outline(t, new(Builder), g, distance, style), c.Read(g).Buffer(distance, style).Area()
		if got != nil && math.Abs(c.Read(got).Area()-want) > 1e-6 {
			t.Errorf("%s: the area is %v, not %v", text, c.Read(got).Area(), want)
		}
	}
}

func TestHugeShapesNeedNoGEOS(t *testing.T) {
	c := geos.NewContext()
	defer c.Close()
	r, vertices := rand.New(rand.NewPCG(7, 8)), hugeVertices+500
	for round := range 6 {
		rings := [][]geom.Point{shore(r, origin, vertices, 1000)}
		for i := range 2 * manyHoles {
			rings = append(rings, shore(r, plus(origin, geom.Point{X: 50 * float64(i%8-4), Y: 50 * float64(i/8-4)}), 20, 12))
		}
		g, distance := geom.WKB(geom.AppendPolygon(nil, rings...)), []float64{-16, 30, -30}[round%3]*(1+r.Float64()/4)
		if round%4 == 3 {
			g, distance = walk(r, vertices, 0.1, 0.3), math.Abs(distance)/2
		}
		got, want := outline(t, &Builder{curve: curve{alwaysHides: round%2 == 1}}, g, distance, geos.DefaultBuffer()), c.Read(g).Buffer(distance, geos.DefaultBuffer())
		if got == nil {
			t.Fatalf("round %d is left to GEOS", round)
		}
		own := c.Read(got)
		if !own.IsValid() || got.NumPoints() != geom.WKB(want.AppendWKB(nil)).NumPoints() || own.SymDifference(want).Area() > 1e-8*want.Length() {
			t.Errorf("round %d: the area is %v, not %v", round, own.Area(), want.Area())
		}
	}
}

func TestDenseLinesGiveGEOSsBuffer(t *testing.T) {
	c := geos.NewContext()
	defer c.Close()
	specks := 0
	for _, seed := range []uint64{1, 2, 3, 111} {
		r, style := rand.New(rand.NewPCG(seed, 9)), geos.DefaultBuffer()
		g, distance := walk(r, hugeVertices, 0.5, 0.35), 3+10*r.Float64()
		style.Segments = 2 + r.IntN(7)
		b := Builder{curve: curve{alwaysHides: true}}
		got := outline(t, &b, g, distance, style)
		want, err := c.Apply(nil, g, func(g geos.Geom) geos.Geom { return g.Buffer(distance, style) })
		if got == nil || err != nil {
			t.Fatalf("seed %d is left to GEOS: %v", seed, err)
		}
		own, other := new(geom.Shape).Load(got), new(geom.Shape).Load(want)
		if !sameRing(own.Parts[0].Paths[0].XY, other.Parts[0].Paths[0].XY) || math.Abs(own.Area()-other.Area()) > 1e-3*distance*distance {
			t.Errorf("seed %d: the area is %v, not %v", seed, own.Area(), other.Area())
		}
		if slices.ContainsFunc(b.trimmer.probes, func(p probe) bool { return p.windings < 0 }) {
			specks++
		}
	}
	if specks == 0 {
		t.Error("no curve winds backwards")
	}
}

func TestRingThroughAHiddenSegmentIsNotLost(t *testing.T) {
	// The arms of a C close, and leave a hole.
	g := geomtest.WKT(t, "LINESTRING (1 0, 101 2, 99 103, -98 100, -102 1, -3 -1)")
	var b Builder
	want := outline(t, &b, g, 10, geos.DefaultBuffer())
	for segment := range len(b.curve.points) - 1 {
		b.curve.hidden = append(make([]bool, segment), true)
		_ = work.Run(t.Context(), 1, func(w *work.Worker) error {
			if got := b.appendTrimmed(w, nil, false, false); got == nil || !samePolygon(got, want) {
				t.Errorf("with segment %d hidden, got %s", segment, geomtest.Text(t, got))
			}
			return nil
		})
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
		"shrunk":   building,
	} {
		distance := 10.0
		if name == "shrunk" {
			distance = -2
		}
		r, shapes := rand.New(rand.NewPCG(3, 4)), make([]geom.WKB, 5000)
		for i := range shapes {
			shapes[i] = draw(r)
		}
		var dst []byte
		b.Run(name, func(b *testing.B) {
			var builder Builder
			_ = work.Run(b.Context(), 1, func(w *work.Worker) error {
				for i := 0; b.Loop(); i++ {
					dst, _ = builder.Append(w, dst[:0], shapes[i%len(shapes)], distance, geos.DefaultBuffer())
				}
				return nil
			})
		})
		b.Run(name+" in GEOS", func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				dst, _ = c.Apply(dst[:0], shapes[i%len(shapes)], func(g geos.Geom) geos.Geom { return g.Buffer(distance, geos.DefaultBuffer()) })
			}
		})
	}
}
