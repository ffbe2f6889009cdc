package overlay

import (
	"bytes"
	"flag"
	"math"
	"slices"
	"testing"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/geomtest"
	"github.com/gander-geo/gander/geom/geos"
	"github.com/gander-geo/gander/geom/relate"
	"github.com/gander-geo/gander/geom/work"
)

var seeds = flag.Int("seeds", 16, "how many seeds each property test draws from")

// eachSeed gives a test generators for every mix of scenes, and a cutter that they share.
func eachSeed(t *testing.T, test func(b *bench, g *geomtest.Generator)) {
	t.Helper()
	geomtest.OnWorker(t, 1, func(w *work.Worker) {
		b := &bench{TB: t, worker: w}
		for seed := 0; seed < *seeds && !t.Failed(); seed++ {
			test(b, geomtest.NewGenerator(t, seed))
		}
	})
}

type bench struct {
	testing.TB
	worker *work.Worker
	cutter Cutter
}

func (b *bench) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b *bench) cut(row geom.WKB, masks []geom.WKB) (inside, outside geom.WKB) {
	b.Helper()
	layer, err := relate.NewLayer(b.worker, masks)
	b.must(err)
	return b.cutBy(row, layer)
}

func (b *bench) cutBy(row geom.WKB, layer *relate.Layer) (inside, outside geom.WKB) {
	b.Helper()
	b.cutter.Load(b.worker, layer, row)
	ids, err := b.cutter.Candidates(relate.Intersects)
	b.must(err)
	inside, err = b.cutter.Inside(nil, ids...)
	b.must(err)
	outside, err = b.cutter.Outside(nil, ids...)
	b.must(err)
	return inside, outside
}

// ofDimension lists the parts of shapes whose dimension is between least and most.
func ofDimension(least, most int, shapes ...geom.WKB) (parts []geom.WKB) {
	for _, g := range shapes {
		for _, part := range new(geom.Shape).Load(g).Parts {
			if d := part.Dimension(); least <= d && d <= most && len(part.Paths) > 0 {
				parts = append(parts, part.WKB)
			}
		}
	}
	return parts
}

// check compares both cuts with GEOS's, and tests their laws.
func (b *bench) check(row geom.WKB, masks ...geom.WKB) {
	b.Helper()
	inside, outside := b.cut(row, masks)
	b.compare(row, masks, inside, outside)
}

func (b *bench) compare(row geom.WKB, masks []geom.WKB, inside, outside geom.WKB) {
	b.Helper()
	problem := b.polygonProblem(row, masks, inside, outside)
	if problem == "" {
		problem = b.lineProblem(row, masks, inside, outside)
	}
	if problem == "" {
		problem = b.vertexProblem(row, masks, inside, outside)
	}
	if err := b.worker.GEOS().Release(); err != nil {
		problem = "checking: " + err.Error()
	}
	if problem != "" {
		b.Errorf("%s\nrow     %s\ninside  %s\noutside %s", problem, geomtest.Text(b, row), geomtest.Text(b, inside), geomtest.Text(b, outside))
		for _, mask := range masks[:min(len(masks), 8)] {
			b.Logf("mask    %s", geomtest.Text(b, mask))
		}
		b.FailNow()
	}
}

const tolerance = 1e-6

func (b *bench) polygonProblem(row geom.WKB, masks []geom.WKB, inside, outside geom.WKB) string {
	c := b.worker.GEOS()
	// On a grid, GEOS is right even where edges all but coincide.
	const grid = 0x1p-22
	area := func(shapes ...geom.WKB) geos.Geom {
		return c.ReadCollection(append(ofDimension(2, 2, shapes...), geom.AppendEmpty(nil, geom.TypePolygon, geom.XY))).UnaryUnionOnGrid(grid)
	}
	own := area(row)
	if own.Area() == 0 {
		return ""
	}
	mask, allowed := area(masks...), tolerance*(1+own.Length())
	switch {
	case !inside.IsNull() && !c.Read(inside).IsValid() || !outside.IsNull() && !c.Read(outside).IsValid():
		return "a result is invalid"
	case math.Abs(area(inside).Area()+area(outside).Area()-own.Area()) > allowed:
		return "the areas do not add up"
	case area(inside).DifferenceOnGrid(own, grid).Area()+area(outside).DifferenceOnGrid(own, grid).Area() > allowed:
		return "a result is not in the row"
	case area(inside).DifferenceOnGrid(mask, grid).Area()+area(outside).IntersectionOnGrid(mask, grid).Area() > allowed:
		return "a result is on the wrong side"
	}
	return ""
}

// lineProblem goes segment by segment, since GEOS would merge a line that runs over itself.
func (b *bench) lineProblem(row geom.WKB, masks []geom.WKB, inside, outside geom.WKB) string {
	c := b.worker.GEOS()
	var want float64
	own := new(geom.Shape).Load(row)
	for _, line := range ofDimension(1, 1, row) {
		points := new(geom.Shape).Load(line).Parts[0].Paths[0].XY
		for i := range len(points) - 1 {
			want += coveredLength(c, geom.Segment{A: points[i], B: points[i+1]}, masks)
		}
	}
	in, out := new(geom.Shape).Load(inside).Length(), new(geom.Shape).Load(outside).Length()
	switch {
	case math.Abs(in+out-own.Length()) > tolerance:
		return "the lengths do not add up"
	case math.Abs(in-want) > tolerance:
		return "the length inside is not GEOS's"
	}
	return ""
}

func coveredLength(c *geos.Context, s geom.Segment, masks []geom.WKB) (length float64) {
	if s.A == s.B {
		return 0
	}
	var spans [][2]float64
	segment := c.Read(geom.AppendLine(nil, geom.XY, geom.Ordinates([]geom.Point{s.A, s.B})))
	for _, mask := range ofDimension(1, 2, masks...) {
		others := []geom.WKB{mask}
		if mask.Type() == geom.TypeLineString { // GEOS would bend a line where it crosses itself
			others = nil
			for points := new(geom.Shape).Load(mask).Parts[0].Paths[0].XY; len(points) > 1; points = points[1:] {
				others = append(others, geom.AppendLine(nil, geom.XY, geom.Ordinates(points[:2])))
			}
		}
		for _, other := range others {
			for _, piece := range ofDimension(1, 1, segment.Intersection(c.Read(other)).AppendWKB(nil)) {
				points := new(geom.Shape).Load(piece).Parts[0].Paths[0].XY
				from, to := s.A.Distance(points[0]), s.A.Distance(points[len(points)-1])
				spans = append(spans, [2]float64{min(from, to), max(from, to)})
			}
		}
	}
	slices.SortFunc(spans, func(a, b [2]float64) int { return slices.Compare(a[:], b[:]) })
	reached := 0.0
	for _, span := range spans {
		length, reached = length+max(0, span[1]-max(span[0], reached)), max(reached, span[1])
	}
	return length
}

// vertexProblem checks the points, and that results have the row's layout.
func (b *bench) vertexProblem(row geom.WKB, masks []geom.WKB, inside, outside geom.WKB) string {
	c := b.worker.GEOS()
	var in, out []geom.WKB
	for _, point := range ofDimension(0, 0, row) {
		if slices.ContainsFunc(ofDimension(0, 2, masks...), func(mask geom.WKB) bool { return c.Read(point).Intersects(c.Read(mask)) }) {
			in = append(in, point)
		} else {
			out = append(out, point)
		}
	}
	equal := func(a, b geom.WKB) bool { return bytes.Equal(a, b) }
	if !slices.EqualFunc(in, ofDimension(0, 0, inside), equal) || !slices.EqualFunc(out, ofDimension(0, 0, outside), equal) {
		return "the points are not GEOS's"
	}
	for _, result := range []geom.WKB{inside, outside} {
		if !result.IsNull() && (result.IsEmpty() || result.Layout() != row.Layout()) {
			return "a result is empty, or has another layout"
		}
	}
	return ""
}
