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

func segments(count int, ends func(i float64) [4]float64) (shapes []geom.WKB) {
	for i := range count {
		ordinates := ends(float64(i))
		shapes = append(shapes, geom.AppendLine(nil, geom.XY, ordinates[:]))
	}
	return shapes
}

// BenchmarkHardScenes times scenes on which comparing all pairs would take hours, or
// on which boxes tell little apart.
func BenchmarkHardScenes(b *testing.B) {
	const spokes = 2000
	wave := make([]geom.Point, 1_000_000)
	for i := range wave {
		wave[i] = geom.Point{X: float64(i), Y: float64(i) + 5*math.Sin(float64(i)/3)}
	}
	long := geom.WKB(geom.AppendLine(nil, geom.XY, geom.Ordinates(wave)))
	spiral := make([]geom.Point, 10*spokes)
	for i := range spiral {
		y, x := math.Sincos(math.Pi / 2 * float64(i))
		spiral[i] = geom.Point{X: x * float64(1000+i), Y: y * float64(1000+i)}
	}
	for name, shapes := range map[string][]geom.WKB{
		"spiral":  {geom.AppendLine(nil, geom.XY, geom.Ordinates(spiral))},
		"pile":    slices.Repeat([]geom.WKB{geom.AppendLine(nil, geom.XY, geom.Ordinates(wave[:12]))}, spokes),
		"twins":   {long, long},
		"slanted": {long, geom.AppendLine(nil, geom.XY, []float64{0, 0, 1e6, 1e6})},
		"spokes": segments(spokes, func(i float64) [4]float64 {
			y, x := math.Sincos(2 * math.Pi * i / spokes)
			return [4]float64{7, 9, 7 + 100*x, 9 + 100*y}
		}),
		"star": segments(spokes, func(i float64) [4]float64 {
			y, x := math.Sincos(math.Pi * i / spokes)
			return [4]float64{7 - 50*x, 9 - 50*y, 7 + 100*x, 9 + 100*y}
		}),
		"hatching": segments(spokes, func(i float64) [4]float64 { return [4]float64{i, 0, i + 1e4, 1e4} }),
	} {
		for operation, run := range map[string]func(w *work.Worker){
			"network":    func(w *work.Worker) { testkit.Must(NewNetwork(w, shapes, 0)) },
			"polygonize": func(w *work.Worker) { testkit.Must(Polygonize(w, shapes)) },
			"overlay": func(w *work.Worker) {
				o, c := testkit.Must(NewOverlay(w, testkit.Must(relate.NewLayer(w, shapes)))), new(Cutter)
				for _, g := range shapes {
					c.Mark(g, o, DefaultTolerance)
				}
			},
		} {
			b.Run(name+"/"+operation, func(b *testing.B) {
				for b.Loop() {
					geomtest.OnWorker(b, 4, run)
				}
			})
		}
	}
}
