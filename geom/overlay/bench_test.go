package overlay

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/geomtest"
	"github.com/gander-geo/gander/geom/relate"
	"github.com/gander-geo/gander/geom/work"
)

func wavyRing(centre geom.Point, radius float64, vertices int) []geom.Point {
	var ring []geom.Point
	for i := range vertices {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(vertices))
		r := radius * (1 + math.Sin(float64(i))/float64(vertices))
		ring = append(ring, geom.Point{X: centre.X + r*cos, Y: centre.Y + r*sin})
	}
	return append(ring, ring[0])
}

// BenchmarkLopsided cuts where one side is far larger, which must not be quadratic.
func BenchmarkLopsided(b *testing.B) {
	ring, random := wavyRing(geom.Point{}, 10_000, 200_000), rand.New(rand.NewPCG(1, 2))
	huge, line := []geom.WKB{geom.AppendPolygon(nil, ring)}, []geom.WKB{geom.AppendLine(nil, geom.XY, geom.Ordinates(ring))}
	var small []geom.WKB
	bundle := geom.WKB(geom.AppendHeader(nil, geom.TypeCollection, geom.XY, 20_000))
	for range 20_000 {
		on, share := ring[random.IntN(len(ring))], 1-0.02*random.Float64()*random.Float64()
		small = append(small, geom.AppendPolygon(nil, wavyRing(geom.Point{X: on.X * share, Y: on.Y * share}, 5, 7)))
		bundle = append(bundle, small[len(small)-1]...)
	}
	cells := geomtest.NewGenerator(b, 1).Coverage(140, 140)
	for _, tt := range []struct {
		name        string
		rows, masks []geom.WKB
	}{
		{"huge row", huge, small},
		{"huge line", line, small},
		{"huge mask", small, huge},
		{"huge collection", []geom.WKB{bundle}, small},
		{"collection as mask", small, []geom.WKB{bundle}},
		{"coverage", []geom.WKB{geom.AppendPolygon(nil, wavyRing(geom.Point{X: 1100, Y: 1100}, 1200, 5000))}, cells},
	} {
		b.Run(tt.name, func(b *testing.B) {
			geomtest.OnWorker(b, 1, func(w *work.Worker) {
				for b.Loop() {
					(&bench{TB: b, worker: w}).identity(tt.rows, tt.masks)
				}
			})
		})
	}
}

// identity cuts each row into a piece for each mask, and the rest.
func (b *bench) identity(rows, masks []geom.WKB) {
	layer, err := relate.NewLayer(b.worker, masks)
	b.must(err)
	var out []byte
	for _, row := range rows {
		b.cutter.Load(b.worker, layer, row)
		ids, err := b.cutter.Candidates(relate.Intersects)
		b.must(err)
		for _, id := range ids {
			out, err = b.cutter.Inside(out[:0], id)
			b.must(err)
		}
		out, err = b.cutter.Outside(out[:0], ids...)
		b.must(err)
	}
}
