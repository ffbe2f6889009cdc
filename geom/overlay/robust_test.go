package overlay

import (
	"bytes"
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/geomtest"
	"github.com/gander-geo/gander/geom/geos"
	"github.com/gander-geo/gander/geom/relate"
	"github.com/gander-geo/gander/geom/work"
)

func areaOf(g geom.WKB) float64 { return new(geom.Shape).Load(g).Area() }

// neighbours draws a triangle and a diamond that would share a side, had a
// vertex not been moved by the last digit.
func neighbours(random *rand.Rand) (a, b geom.WKB) {
	x, y, r := float64(random.IntN(1000)-500), float64(random.IntN(1000)-500), float64(20+random.IntN(200))
	top, right := geom.Point{X: x, Y: y + r}, geom.Point{X: x + r, Y: y}
	left, moved := geom.Point{X: x - r, Y: y}, geom.Point{X: x, Y: math.Nextafter(top.Y, float64(random.IntN(2)*4000-2000))}
	return geom.AppendPolygon(nil, []geom.Point{right, moved, {X: x + r + float64(random.IntN(200)), Y: top.Y}, right}),
		geom.AppendPolygon(nil, []geom.Point{left, top, right, {X: x, Y: y - r}, left})
}

func TestEdgesThatAllButCoincide(t *testing.T) {
	random, misled := rand.New(rand.NewPCG(1, 2)), 0
	geomtest.OnWorker(t, 1, func(w *work.Worker) {
		cuts, c := &bench{TB: t, worker: w}, w.GEOS()
		for range 60 * *seeds {
			a, b := neighbours(random)
			if c.Read(a).Intersection(c.Read(b)).Area() > 1 {
				misled++
			}
			shared, errShared := new(Cutter).Intersection(w, nil, a, b)
			rest, errRest := new(Cutter).Difference(w, nil, a, b)
			both, errBoth := Union(c, nil, []geom.WKB{a, b})
			cuts.must(errors.Join(errShared, errRest, errBoth))
			inside, outside := cuts.cut(a, []geom.WKB{b})
			for i, excess := range []float64{
				areaOf(shared), areaOf(rest) - areaOf(a), areaOf(both) - areaOf(a) - areaOf(b), areaOf(inside), areaOf(outside) - areaOf(a),
			} {
				if math.Abs(excess) > 1e-4 {
					t.Fatalf("result %d is off by %v for %s and %s", i, excess, geomtest.Text(t, a), geomtest.Text(t, b))
				}
			}
		}
	})
	t.Logf("GEOS alone was wrong %d times", misled)
}

func TestUnsoundResultsAreRetriedAndThenRefused(t *testing.T) {
	c := geos.NewContext()
	defer c.Close()
	// The attempts give their grid as a point.
	attempt := func(grid float64) geos.Geom { return c.Point(geom.Point{X: grid}) }
	box := geom.Box{MaxX: 1, MaxY: 1}
	got, err := robustly(c, nil, box, attempt, func(result *relate.Prepared) bool { return result.Box.MinX > 0 })
	if p, _ := geom.WKB(got).AsPoint(); err != nil || p.X != 1e-9 {
		t.Errorf("got the grid %v and %v, want 1e-9", p.X, err)
	}
	if got, err = robustly(c, nil, box, attempt, func(*relate.Prepared) bool { return false }); len(got) > 0 || !errors.Is(err, errUnreliable) {
		t.Errorf("got %X and %v, want a refusal", got, err)
	}
}

func TestUnionOfAwkwardShapes(t *testing.T) {
	c := geos.NewContext()
	defer c.Close()
	for _, first := range geomtest.Awkward() {
		for _, second := range []string{"NULL", "POLYGON EMPTY", "POLYGON ((1 1, 7 1, 7 7, 1 1))"} {
			shapes := []geom.WKB{geomtest.WKT(t, first), geomtest.WKT(t, second)}
			want := c.ReadCollection(shapes).UnaryUnion().AppendWKB(nil)
			if got, err := Union(c, nil, shapes); err != nil || !bytes.Equal(got, want) {
				t.Errorf("%s and %s: got %s and %v, want %s", first, second, geomtest.Text(t, got), err, geomtest.Text(t, want))
			}
		}
	}
}
