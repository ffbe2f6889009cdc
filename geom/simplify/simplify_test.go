package simplify_test

import (
	"bytes"
	"math"
	"slices"
	"testing"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/geomtest"
	"github.com/gander-geo/gander/geom/geos"
	"github.com/gander-geo/gander/geom/simplify"
)

// scribbles are an open line, a closed line and a ring that may cross and repeat themselves.
func scribbles(g *geomtest.Generator) []geom.WKB {
	path := []geom.Point{g.Position()}
	for range 1 + g.Rand.IntN(20)*(1+g.Rand.IntN(10)/9*8) {
		p, step := path[len(path)-1], g.Position()
		path = append(path, geom.Point{X: p.X + step.X - g.Origin.X - float64(g.Size/2), Y: p.Y + step.Y - g.Origin.Y - float64(g.Size/2)})
	}
	open := geom.AppendLine(nil, geom.XY, geom.Ordinates(path))
	path = append(path, path[0])
	ring := geom.AppendPolygon(nil, path)
	return []geom.WKB{
		open, geom.AppendLine(nil, geom.XY, geom.Ordinates(path)), ring,
		append(geom.AppendHeader(nil, geom.TypeMultiPolygon, geom.XY, 1), ring...),
		append(geom.AppendHeader(nil, geom.TypeMultiLineString, geom.XY, 1), open...),
	}
}

// tangles are geometries of many scribbles, side by side or across each other.
func tangles(g *geomtest.Generator) []geom.WKB {
	count := 2 + g.Rand.IntN(4)*g.Rand.IntN(8)
	lines, polygons := geom.AppendHeader(nil, geom.TypeMultiLineString, geom.XY, count), geom.AppendHeader(nil, geom.TypeMultiPolygon, geom.XY, count)
	origin, spread := g.Origin, 1+g.Rand.IntN(60)
	for range count {
		g.Origin = geom.Point{X: origin.X + float64(g.Rand.IntN(spread)), Y: origin.Y + float64(g.Rand.IntN(spread))}
		some := scribbles(g)
		lines, polygons = append(lines, some[g.Rand.IntN(2)]...), append(polygons, some[2]...)
	}
	g.Origin = origin
	return []geom.WKB{lines, polygons, slices.Concat(geom.AppendHeader(nil, geom.TypeCollection, geom.XY, 2), polygons, lines)}
}

func TestSpiralsAndZigzagsAgreeWithGEOS(t *testing.T) {
	c := geomtest.Context(t)
	for name, vertex := range map[string]func(i float64) geom.Point{
		"outwards": func(i float64) geom.Point { return geom.Point{X: (i + 9) * math.Cos(i), Y: (i + 9) * math.Sin(i)} },
		"inwards": func(i float64) geom.Point {
			return geom.Point{X: math.Round((1500 - i) * math.Cos(i*math.Pi/2)), Y: math.Round((1500 - i) * math.Sin(i*math.Pi/2))}
		},
		"zigzag": func(i float64) geom.Point { return geom.Point{X: i, Y: 50 * math.Mod(i, 2)} },
	} {
		path := make([]geom.Point, 1500)
		for i := range path {
			path[i] = vertex(float64(i))
		}
		line := geom.AppendLine(nil, geom.XY, geom.Ordinates(path))
		for _, tolerance := range []float64{3, 200} {
			got, err := new(simplify.Simplifier).Append(c, nil, line, tolerance)
			if want := c.Read(line).SimplifyPreserveTopology(tolerance).AppendWKB(nil); err != nil || !bytes.Equal(got, want) {
				t.Errorf("%s by %g has %d vertices, not %d: %v", name, tolerance, geom.WKB(got).NumPoints(), geom.WKB(want).NumPoints(), err)
			}
		}
	}
}

func TestAgreesWithGEOS(t *testing.T) {
	c := geos.NewContext()
	defer c.Close()
	var s simplify.Simplifier
	for seed := range 16 {
		g := geomtest.NewGenerator(t, seed)
		for range 60 {
			g.Size = 12
			shapes := []geom.WKB{g.Lines(), g.Polygons(), g.Of(geom.TypeCollection)}
			g.Size = 2 + 2*g.Rand.IntN(5)
			for _, shape := range append(append(shapes, scribbles(g)...), tangles(g)...) {
				tolerance := []float64{0.5, 1, 2, 5, 100}[g.Rand.IntN(5)]
				got, err := s.Append(c, nil, shape, tolerance)
				want, _ := c.Apply(nil, shape, func(g geos.Geom) geos.Geom { return g.SimplifyPreserveTopology(tolerance) })
				if err != nil || !bytes.Equal(got, want) {
					t.Fatalf("%s by %g\ngot  %s, %v\nwant %s", geomtest.Text(t, shape), tolerance, geomtest.Text(t, got), err, geomtest.Text(t, want))
				}
			}
		}
	}
}

func TestKeepsZAndDropsM(t *testing.T) {
	c := geos.NewContext()
	defer c.Close()
	for _, tt := range []struct{ in, want string }{
		{"NULL", "NULL"},
		{"POINT ZM (1 2 3 4)", "POINT Z (1 2 3)"},
		{"LINESTRING ZM (0 0 1 7, 5 0.5 2 8, 10 0 3 9)", "LINESTRING Z (0 0 1, 10 0 3)"},
		{"MULTILINESTRING M ((0 0 7, 5 0.5 8, 10 0 9), (0 5 1, 1 5 2))", "MULTILINESTRING ((0 0, 10 0), (0 5, 1 5))"},
	} {
		got, err := new(simplify.Simplifier).Append(c, nil, geomtest.WKT(t, tt.in), 1)
		if text := geomtest.Text(t, got); err != nil || text != tt.want {
			t.Errorf("%s gives %s, %v; want %s", tt.in, text, err, tt.want)
		}
	}
}
