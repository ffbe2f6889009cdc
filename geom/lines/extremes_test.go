package lines

import (
	"math"
	"slices"
	"testing"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/geomtest"
	"github.com/gander-geo/gander/geom/relate"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/testkit"
)

// spoil replaces a few coordinates of shapes by some of values.
func (s *scene) spoil(shapes []geom.WKB, values ...float64) {
	for _, g := range shapes {
		g.EachRun(func(ordinates []float64, stride int) {
			if vertices := len(ordinates) / stride; vertices > 2 && s.Rand.IntN(3) == 0 {
				ordinates[(1+s.Rand.IntN(vertices-2))*stride+s.Rand.IntN(2)] = values[s.Rand.IntN(len(values))]
			}
		})
	}
}

func TestWildCoordinatesLoseNoVertex(t *testing.T) {
	eachScene(t, func(s *scene) {
		shapes := append(s.draw(6), geom.AppendLine(nil, geom.XY, []float64{1, 1, 1, 1}))
		s.spoil(shapes, math.NaN(), math.Inf(1), math.Inf(-1), math.MaxFloat64, -1e200, 1e30, 5e-324)
		x, n := testkit.Must(NewIndex(s.worker, shapes)), testkit.Must(NewNetwork(s.worker, shapes, 0.1))
		o := testkit.Must(NewOverlay(s.worker, testkit.Must(relate.NewLayer(s.worker, shapes))))
		var a, b, c Cutter
		for i, g := range shapes {
			want := 0
			for _, line := range linesOf(g) {
				want += len(line.XY) - 1
			}
			for _, pieces := range [][]Piece{a.Split(g, x, 0), b.Node(n, i), c.Mark(g, o, 0.1)} {
				got := 0
				for k := range pieces {
					got += geom.WKB(pieces[k].Append(nil)).NumPoints() - 1
				}
				if got < want || got > want+len(pieces) {
					s.Errorf("%d pieces of shape %d have %d segments, and it has %d", len(pieces), i, got, want)
				}
			}
		}
	})
}

func TestPolygonizeTakesStrayVerticesWithinItsLimit(t *testing.T) {
	eachScene(t, func(s *scene) {
		shapes := s.draw(6)
		s.spoil(shapes, MaxCoordinate, -MaxCoordinate, 1e9, 0)
		for _, face := range testkit.Must(Polygonize(s.worker, shapes)) {
			if !s.geos.Read(face).IsValid() {
				s.Errorf("%s is not valid", s.text(face))
			}
		}
	})
}

func TestAStrayVertexDoesNotBlurTheRestOfItsLine(t *testing.T) {
	geomtest.OnWorker(t, 4, func(w *work.Worker) {
		const x, y = 500_000, 6_000_000
		line := geom.AppendLine(nil, geom.XY, []float64{x, y, x + 10, y, x + 10, 1e15})
		source := []geom.WKB{geom.AppendLine(nil, geom.XY, []float64{x + 2, y, x + 3, y}), geom.AppendLine(nil, geom.XY, []float64{x + 5, y - 1, x + 5, y + 1})}
		var c Cutter
		joints := func(pieces []Piece) (along []float64) {
			for _, piece := range pieces[1:] {
				along = append(along, piece.from.At.X-x)
			}
			return along
		}
		if got := joints(c.Split(line, testkit.Must(NewIndex(w, source)), 0)); !slices.Equal(got, []float64{2, 3, 5}) {
			t.Errorf("split at %v", got)
		}
		o := testkit.Must(NewOverlay(w, testkit.Must(relate.NewLayer(w, source))))
		if got := joints(c.Mark(line, o, 0.1)); !slices.Equal(got, []float64{2, 3}) {
			t.Errorf("marked at %v", got)
		}
	})
}
