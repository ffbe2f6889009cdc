package lines

import (
	"cmp"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/geomtest"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/testkit"
)

// splitByGEOS tries every segment of every cutter.
func (s *scene) splitByGEOS(line []geom.Point, cutters []geom.Path, tolerance float64) []float64 {
	var candidates []float64
	for _, cutter := range cutters {
		var shared, besideShared []interval
		for i := range max(len(cutter.XY)-1, 1) {
			segment := cutter.XY[i:min(i+2, len(cutter.XY))]
			if len(segment) == 2 && segment[0] == segment[1] {
				continue
			}
			found := s.within(line, s.path(segment...))
			if slices.ContainsFunc(found, func(in interval) bool { return in.to > in.from }) {
				besideShared = append(besideShared, found...)
				continue
			}
			shared = append(shared, found...)
		}
		for _, in := range append(shared, merged(besideShared)...) {
			candidates = append(candidates, in.from, in.to)
		}
		for _, end := range []geom.Point{cutter.XY[0], cutter.XY[len(cutter.XY)-1]} {
			if tolerance > 0 && len(cutter.XY) > 1 && s.path(line...).Distance(s.path(end)) <= tolerance {
				candidates = append(candidates, s.path(line...).Project(s.path(end)))
			}
		}
	}
	return pieceEnds(candidates, geom.PathLength(line), cmp.Or(tolerance, DefaultTolerance))
}

func (s *scene) checkSplit(got cutLine, cutters []geom.Path, tolerance float64) {
	if tolerance > 0 && (s.Lattice || !s.path(got.line...).IsSimple()) {
		return // GEOS gives one closest point, and chooses among ties by rounding
	}
	if want := s.splitByGEOS(got.line, cutters, tolerance); !closeTo(got.ends, want, slack) {
		s.Errorf("with tolerance %v, pieces of %v end at\n%v, want\n%v", tolerance, got.line, got.ends, want)
	}
}

func TestSplitAgreesWithGEOS(t *testing.T) {
	eachScene(t, func(s *scene) {
		source := append(s.draw(3), s.Points(), s.Polygons(), nil)
		x := testkit.Must(NewIndex(s.worker, source))
		var c Cutter
		for _, g := range s.draw(4) {
			for _, tolerance := range []float64{0, 0.37} {
				for _, got := range s.reassemble(g, c.Split(g, x, tolerance)) {
					s.checkSplit(got, pathsIn(source...), tolerance)
				}
			}
		}
	})
}

// network cuts shapes by each other.
func (s *scene) network(shapes []geom.WKB, tolerance float64) (all []cutLine) {
	var c Cutter
	n := testkit.Must(NewNetwork(s.worker, shapes, tolerance))
	for i, g := range shapes {
		all = append(all, s.reassemble(g, c.Node(n, i))...)
	}
	return all
}

func TestNetworkAgreesWithGEOS(t *testing.T) {
	eachScene(t, func(s *scene) {
		shapes := append(s.draw(5), nil)
		var lines []geom.Path
		for _, g := range shapes {
			lines = append(lines, linesOf(g)...)
		}
		for _, tolerance := range []float64{0, 0.37} {
			for i, got := range s.network(shapes, tolerance) {
				s.checkSplit(got, slices.Concat(lines[:i], lines[i+1:]), tolerance)
			}
		}
	})
}

func TestCopiesOfALineAreCutAsTwoWouldBe(t *testing.T) {
	eachScene(t, func(s *scene) {
		shapes := s.draw(2)
		pairs := s.network(slices.Repeat(shapes, 2), 0)
		for i, got := range s.network(slices.Repeat(shapes, 20), 0) {
			if want := pairs[i%len(pairs)]; !reflect.DeepEqual(got, want) {
				t.Fatalf("line %d of %s: got %v, want %v", i, s.text(shapes...), got, want)
			}
		}
	})
}

func TestLinesThatMeetShareOneIdenticalPoint(t *testing.T) {
	eachScene(t, func(s *scene) {
		shapes := s.draw(30)
		hub := s.Position()
		// One line passes exactly through the hub, and five more but for rounding.
		shapes = append(shapes, geom.AppendLine(nil, geom.XY, []float64{hub.X - 1, hub.Y, hub.X + 1, hub.Y}))
		for i := range 5 {
			angle := (float64(i) + 0.2 + 0.6*s.Rand.Float64()) * math.Pi / 5
			dx, dy := math.Cos(angle), math.Sin(angle)
			shapes = append(shapes, geom.AppendLine(nil, geom.XY, []float64{hub.X - dx, hub.Y - dy, hub.X + 2*dx, hub.Y + 2*dy}))
		}
		var joints []geom.Point
		for _, got := range s.network(shapes, 0) {
			joints = append(joints, got.joints...)
		}
		slices.SortFunc(joints, func(a, b geom.Point) int { return cmp.Compare(a.X, b.X) })
		for i, p := range joints {
			for _, q := range joints[i+1:] {
				if q.X > p.X+1e-8 {
					break
				}
				if p != q && p.Distance(q) < 1e-8 {
					s.Errorf("pieces end at both %v and %v", p, q)
				}
			}
		}
	})
}

func TestLongSlantedLinesFindTheirWayThroughACrowd(t *testing.T) {
	const side = 40
	var ticks []geom.WKB
	for i := range side * side {
		x, y := float64(i%side), float64(i/side)
		ticks = append(ticks, geom.AppendLine(nil, geom.XY, []float64{x, y + 0.25, x, y + 0.75}))
	}
	geomtest.OnWorker(t, 4, func(w *work.Worker) {
		x := testkit.Must(NewIndex(w, ticks))
		for _, tt := range []struct {
			rise, tolerance float64
			pieces          int
		}{{0.5, 0, side + 1}, {0.25, 0, side + 1}, {0.125, 0, 1}, {0.125, 0.1, side + 1}, {0.125, 0.05, 1}} {
			slant := geom.AppendLine(nil, geom.XY, []float64{-1, tt.rise - 1, side, tt.rise + side})
			if got := len(new(Cutter).Split(slant, x, tt.tolerance)); got != tt.pieces {
				t.Errorf("%+v: got %d pieces", tt, got)
			}
		}
	})
}
