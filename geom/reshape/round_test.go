package reshape

import (
	"testing"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/geomtest"
	"github.com/gander-geo/gander/geom/geos"
)

func TestRoundingInGoIsGEOSs(t *testing.T) {
	c := geos.NewContext()
	defer c.Close()
	var r Rounder
	const seeds, rounds = 16, 200
	plain := 0
	for seed := range seeds {
		g := geomtest.NewGenerator(t, seed)
		for round := range rounds {
			g.Size = 3 + g.Rand.IntN(100)
			shape, size := g.Polygons(), []float64{0.001, 0.01, 0.1, 0.25, 0.3, 1, 2, 2.5, 5, 1e-5, 0.3333333, 1.000001, 2.999999, g.Rand.Float64(), 3 * g.Rand.Float64()}[g.Rand.IntN(15)]
			if round%10 == 0 { // long enough to be indexed
				shape = c.Read(geom.AppendFlat(nil, shape, geom.XY)).Buffer(20, geos.BufferStyle{Segments: 40, Cap: geos.CapRound, Join: geos.JoinRound}).AppendWKB(nil)
			}
			got, ok := r.appendPlain(nil, shape, size)
			if !ok {
				continue
			}
			plain++
			normal := func(g geom.WKB) string { return geomtest.Text(t, c.Read(g).Normalize().AppendWKB(nil)) }
			want := geom.RestoreLayout(c.Read(shape).SetPrecision(size).AppendWKB(nil), 0, shape)
			if normal(got) != normal(want) {
				t.Fatalf("%s on %g\ngot  %s\nwant %s", geomtest.Text(t, shape), size, normal(got), normal(want))
			}
		}
	}
	if plain < seeds*rounds/3 {
		t.Errorf("only %d shapes were rounded in Go", plain)
	}
}
