package lines

import (
	"cmp"
	"flag"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/geomtest"
	"github.com/gander-geo/gander/geom/geos"
	"github.com/gander-geo/gander/geom/work"
)

var seeds = flag.Int("seeds", 96, "how many scenes each property is tested on")

// scene is one seed of a property test.
type scene struct {
	*testing.T
	*geomtest.Generator
	seed   int
	worker *work.Worker
	geos   *geos.Context
}

func eachScene(t *testing.T, check func(s *scene)) {
	t.Helper()
	c := geos.NewContext()
	defer c.Close()
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			geomtest.OnWorker(t, 4, func(w *work.Worker) { check(&scene{t, geomtest.NewGenerator(t, seed), seed, w, c}) })
			if err := c.Release(); err != nil {
				t.Fatal(err)
			}
		})
	}
}

// draw gives mostly lines, some of them closed or with a repeated vertex, and a few
// other shapes.
func (s *scene) draw(count int) []geom.WKB {
	shapes := make([]geom.WKB, count)
	for i := range shapes {
		switch s.Rand.IntN(8) {
		case 0:
			shapes[i] = s.Any()
		case 1:
			shapes[i] = s.geos.Read(s.Polygons()).Boundary().AppendWKB(nil)
		case 2:
			shapes[i] = s.Of(geom.TypeLineString)
			for _, line := range linesOf(shapes[i]) {
				at := s.Rand.IntN(len(line.XY))
				shapes[i] = geom.AppendLine(nil, s.Layout, slices.Concat(line.Vertices(0, at+1), line.Vertices(at, len(line.XY))))
			}
		default:
			shapes[i] = s.Lines()
		}
	}
	return shapes
}

func (s *scene) text(shapes ...geom.WKB) string {
	var texts []string
	for _, g := range shapes {
		texts = append(texts, geomtest.Text(s, g))
	}
	return strings.Join(texts, "\n")
}

func (s *scene) path(points ...geom.Point) geos.Geom {
	if !slices.ContainsFunc(points, func(p geom.Point) bool { return p != points[0] }) {
		return s.geos.Point(points[0])
	}
	return s.geos.Read(geom.AppendLine(nil, geom.XY, geom.Ordinates(points)))
}

func pathsIn(shapes ...geom.WKB) (paths []geom.Path) {
	for _, g := range shapes {
		for _, part := range new(geom.Shape).Load(g).Parts {
			paths = append(paths, part.Paths...)
		}
	}
	return paths
}

func linesOf(g geom.WKB) []geom.Path {
	if !new(geom.Shape).Load(g).Is(geom.TypeLineString) {
		return nil
	}
	return pathsIn(g)
}

// interval is a part of a line, by distance from its start.
type interval struct{ from, to float64 }

// within has GEOS find the points and stretches of line that are in other.
func (s *scene) within(line []geom.Point, other geos.Geom) (found []interval) {
	before := 0.0
	for i := 1; i < len(line); i++ {
		if line[i-1] == line[i] {
			continue
		}
		for _, common := range pathsIn(s.path(line[i-1], line[i]).Intersection(other).AppendWKB(nil)) {
			a, b := line[i-1].Distance(common.XY[0]), line[i-1].Distance(common.XY[len(common.XY)-1])
			found = append(found, interval{before + min(a, b), before + max(a, b)})
		}
		before += line[i-1].Distance(line[i])
	}
	return found
}

const slack = 1e-7

func merged(all []interval) (out []interval) {
	slices.SortFunc(all, func(a, b interval) int { return cmp.Compare(a.from, b.from) })
	for _, next := range all {
		if n := len(out); n > 0 && next.from <= out[n-1].to+slack {
			out[n-1].to = max(out[n-1].to, next.to)
		} else {
			out = append(out, next)
		}
	}
	return out
}

// pieceEnds is the distance to the end of each piece that candidates make of a line.
func pieceEnds(candidates []float64, length, tolerance float64) (ends []float64) {
	slices.Sort(candidates)
	previous := 0.0
	for _, along := range candidates {
		if along-previous > tolerance+slack/10 && length-along > tolerance+slack/10 {
			ends = append(ends, along)
		}
		previous = along
	}
	return append(ends, length)
}

func closeTo(a, b []float64, tolerance float64) bool {
	return slices.EqualFunc(a, b, func(x, y float64) bool { return math.Abs(x-y) <= tolerance })
}

// cutLine is what became of one line.
type cutLine struct {
	line     []geom.Point
	ends     []float64
	features []int32
	joints   []geom.Point
}

// reassemble checks that pieces add up to the lines of g, vertex for vertex.
func (s *scene) reassemble(g geom.WKB, pieces []Piece) (all []cutLine) {
	for _, line := range linesOf(g) {
		got, along := cutLine{line: line.XY}, 0.0
		at, rest := line.Vertices(0, 1), line.XY[1:]
		for len(rest) > 0 && len(pieces) > 0 {
			wkb := geom.WKB(pieces[0].Append(nil))
			piece := pathsIn(wkb)[0]
			if wkb.Layout() != g.Layout() || !slices.Equal(piece.Vertices(0, 1), at) {
				s.Errorf("%s does not start at %v", s.text(wkb), at)
			}
			for i, p := range piece.XY[1:] {
				if len(rest) > 0 && p == rest[0] {
					rest = rest[1:]
				} else if i != len(piece.XY)-2 {
					s.Errorf("%s has a vertex that is not in %s", s.text(wkb), s.text(g))
				}
			}
			at, along = piece.Vertices(len(piece.XY)-1, len(piece.XY)), along+geom.PathLength(piece.XY)
			if height := 100 + (at[0] - s.Origin.X) + 2*(at[1]-s.Origin.Y); g.Layout().HasZ() && math.Abs(at[2]-height) > 1e-6 {
				s.Errorf("%s should end at height %v", s.text(wkb), height)
			}
			got.ends, got.features = append(got.ends, along), append(got.features, pieces[0].Feature)
			got.joints, pieces = append(got.joints, piece.XY[len(piece.XY)-1]), pieces[1:]
		}
		if len(rest) > 0 || math.Abs(along-geom.PathLength(line.XY)) > slack {
			s.Errorf("the pieces of %s are %v long", s.text(g), along)
		}
		all = append(all, got)
	}
	if len(pieces) > 0 {
		s.Errorf("%s has %d pieces too many", s.text(g), len(pieces))
	}
	return all
}
