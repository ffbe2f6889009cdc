package lines

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/geomtest"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/testkit"
)

// measures lists the areas of faces, and then their perimeters. Slivers that
// rounding makes or spares are left out.
func measures(faces []geom.WKB) []float64 {
	var areas, perimeters []float64
	for _, g := range faces {
		if face := new(geom.Shape).Load(g); face.Area() > 1e-7 {
			areas, perimeters = append(areas, face.Area()), append(perimeters, face.Perimeter())
		}
	}
	slices.Sort(areas)
	slices.Sort(perimeters)
	return append(areas, perimeters...)
}

func (s *scene) facesByGEOS(shapes []geom.WKB) []geom.WKB {
	var lines []geom.WKB
	for _, p := range pathsIn(shapes...) {
		if len(p.XY) > 1 {
			lines = append(lines, geom.AppendLine(nil, geom.XY, geom.Ordinates(p.XY)))
		}
	}
	return slices.Collect(geom.WKB(s.geos.ReadCollection(lines).UnaryUnion().Polygonize().AppendWKB(nil)).Members)
}

func (s *scene) checkFaces(shapes, faces []geom.WKB) {
	for _, face := range faces {
		if face.Type() != geom.TypePolygon || face.Layout() != geom.XY || !s.geos.Read(face).IsValid() {
			s.Errorf("%s is not a valid flat polygon", s.text(face))
		}
	}
	if got, want := measures(faces), measures(s.facesByGEOS(shapes)); !closeTo(got, want, 1e-6) {
		s.Errorf("faces measure\n%v, want\n%v in\n%s", got, want, s.text(shapes...))
	}
}

func TestPolygonizeAgreesWithGEOS(t *testing.T) {
	eachScene(t, func(s *scene) {
		shapes := append(s.draw(1+s.Rand.IntN(8)), nil)
		s.checkFaces(shapes, testkit.Must(Polygonize(s.worker, shapes)))
	})
}

func TestPolygonizeIgnoresCopies(t *testing.T) {
	eachScene(t, func(s *scene) {
		shapes := s.draw(2)
		s.checkFaces(shapes, testkit.Must(Polygonize(s.worker, slices.Repeat(shapes, 20))))
	})
}

func TestPolygonizePutsIslandsInTheRightFace(t *testing.T) {
	eachScene(t, func(s *scene) {
		s.Size = 40
		var shapes []geom.WKB
		for range 40 {
			c, r := s.Position(), math.Ceil(math.Pow(s.Rand.Float64(), 6)*20)
			for ; r > 0; r -= float64(1 + s.Rand.IntN(20)) {
				diamond := []geom.Point{{X: c.X - r, Y: c.Y}, {X: c.X, Y: c.Y - r}, {X: c.X + r, Y: c.Y}, {X: c.X, Y: c.Y + r}, {X: c.X - r, Y: c.Y}}
				shapes = append(shapes, geom.AppendLine(nil, geom.XY, geom.Ordinates(diamond[:5-s.Rand.IntN(8)/7])))
			}
		}
		s.checkFaces(shapes, testkit.Must(Polygonize(s.worker, shapes)))
	})
}

func TestPolygonizeMakesNoSliversOfRounding(t *testing.T) {
	eachScene(t, func(s *scene) {
		ring := s.geos.Read(s.Polygons()).Boundary()
		shapes := []geom.WKB{ring.AppendWKB(nil)}
		want := measures(s.facesByGEOS(shapes))
		for range 3 {
			shapes = append(shapes, ring.Densify(0.5+3*s.Rand.Float64()).AppendWKB(nil))
		}
		faces := testkit.Must(Polygonize(s.worker, shapes))
		if got := measures(faces); len(faces) != len(want)/2 || !closeTo(got, want, 1e-6) {
			s.Errorf("%s gives %d faces that measure %v, want %v", s.text(shapes[0]), len(faces), got, want)
		}
	})
}

func TestPolygonizeCopesWithLinesJustBeyondRounding(t *testing.T) {
	eachScene(t, func(s *scene) {
		ring, area := s.geos.Read(geom.AppendBox(nil, s.Origin.Box().Grow(5))).Boundary(), 0.0
		var shapes []geom.WKB
		for range 6 {
			g, shift := geom.WKB(ring.Densify(0.5+3*s.Rand.Float64()).AppendWKB(nil)), float64(int(4)<<s.Rand.IntN(6))
			step := shift * geom.Spacing(g.Bounds())
			g.EachRun(func(ordinates []float64, _ int) {
				for i := 2; i < len(ordinates)-2; i++ {
					ordinates[i] += step * (s.Rand.Float64() - 0.5)
				}
			})
			shapes = append(shapes, g)
		}
		for _, face := range testkit.Must(Polygonize(s.worker, shapes)) {
			if area += s.geos.Read(face).Area(); !s.geos.Read(face).IsValid() {
				s.Errorf("%s is not valid", s.text(face))
			}
		}
		if math.Abs(area-100) > 1e-4 {
			s.Errorf("the faces cover %v, want 100", area)
		}
	})
}

func TestPolygonizeAWheelOfManySpokes(t *testing.T) {
	const side = 25
	shapes := []geom.WKB{geom.AppendBox(nil, geom.Box{MinX: -side, MinY: -side, MaxX: side, MaxY: side})}
	for i := -side; i < side; i++ {
		at := float64(i)
		shapes = append(shapes, geom.AppendLine(nil, geom.XY, []float64{at, -side, -at, side}), geom.AppendLine(nil, geom.XY, []float64{side, at, -side, -at}))
	}
	geomtest.OnWorker(t, 4, func(w *work.Worker) {
		got := measures(testkit.Must(Polygonize(w, shapes)))
		if areas := got[:len(got)/2]; !slices.Equal(areas, slices.Repeat([]float64{side / 2.0}, 8*side)) {
			t.Errorf("got areas %v", areas)
		}
	})
}

func TestPolygonizeRefusesCoordinatesThatAreNotFinite(t *testing.T) {
	geomtest.OnWorker(t, 4, func(w *work.Worker) {
		line := geom.AppendLine(nil, geom.XY, []float64{0, 0, 1, math.Inf(1), 2, 0, 0, 0})
		if _, err := Polygonize(w, []geom.WKB{line}); !errors.Is(err, errOutOfRange) {
			t.Errorf("got %v", err)
		}
	})
}
