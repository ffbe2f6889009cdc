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

// onWorker runs a test on one worker.
func onWorker(t testing.TB, test func(w *work.Worker)) {
	t.Helper()
	if err := work.Run(t.Context(), 1, func(w *work.Worker) error { test(w); return nil }); err != nil {
		t.Fatal(err)
	}
}

// eachSeed gives a test generators for every mix of scenes, and a cutter that they share.
func eachSeed(t *testing.T, test func(b *bench, g *geomtest.Generator)) {
	t.Helper()
	onWorker(t, func(w *work.Worker) {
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

// vertexProblem checks points, and the heights of lines, which the generator puts on a plane.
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

func TestCutsAgreeWithGEOS(t *testing.T) {
	eachSeed(t, func(b *bench, g *geomtest.Generator) {
		for range 12 {
			b.check(g.Polygons(), g.Polygons())
			b.check(g.Polygons(), g.Polygons(), g.Polygons(), g.Polygons(), g.Any())
			b.check(g.Lines(), g.Polygons())
			b.check(g.Lines(), g.Polygons(), g.Lines(), g.Any())
			b.check(g.Any(), g.Any(), g.Any())
		}
	})
}

func TestCutsOnATinyLattice(t *testing.T) {
	eachSeed(t, func(b *bench, g *geomtest.Generator) {
		g.Size, g.Lattice = 4, true
		for range 12 {
			b.check(g.Polygons(), g.Polygons())
			b.check(g.Polygons(), g.Polygons(), g.Polygons())
			b.check(g.Lines(), g.Polygons(), g.Polygons())
			b.check(g.Points(), g.Any())
		}
	})
}

func TestAwkwardShapes(t *testing.T) {
	onWorker(t, func(w *work.Worker) {
		b := &bench{TB: t, worker: w}
		for _, row := range geomtest.Awkward() {
			for _, mask := range geomtest.Awkward() {
				b.check(geomtest.WKT(t, row), geomtest.WKT(t, mask))
			}
		}
	})
}

// A piece's new vertices lie within a rounding of the edges that made them.
func TestCuttingPiecesAgain(t *testing.T) {
	eachSeed(t, func(b *bench, g *geomtest.Generator) {
		for range 8 {
			row, mask := g.Polygons(), g.Polygons()
			inside, outside := b.cut(row, []geom.WKB{mask})
			b.check(inside, mask)
			b.check(outside, mask)
			b.check(row, inside, outside)
			b.check(mask, inside, g.Polygons())
		}
	})
}

// winding redraws a coverage with many vertices, the same on both sides of each border.
func winding(cells []geom.WKB) []geom.WKB {
	const steps = 12
	var out []geom.WKB
	for _, cell := range cells {
		var rings [][]geom.Point
		for _, path := range new(geom.Shape).Load(cell).Parts[0].Paths {
			ring := []geom.Point{path.XY[0]}
			for i, end := range path.XY[1:] {
				s, first := geom.Segment{A: path.XY[i], B: end}.Sorted(), len(ring)
				for k := 1.0; k < steps; k++ {
					dx, dy, aside := s.B.X-s.A.X, s.B.Y-s.A.Y, 0.01*math.Sin(2*k)
					ring = append(ring, geom.Point{X: s.A.X + dx*k/steps - dy*aside, Y: s.A.Y + dy*k/steps + dx*aside})
				}
				if s.B != end {
					slices.Reverse(ring[first:])
				}
				ring = append(ring, end)
			}
			rings = append(rings, ring)
		}
		out = append(out, geom.AppendPolygon(nil, rings...))
	}
	return out
}

func TestCoveragesLeaveNoSlivers(t *testing.T) {
	eachSeed(t, func(b *bench, g *geomtest.Generator) {
		cells := g.Coverage(3, 3)
		if g.Rand.IntN(2) == 0 {
			cells = winding(cells)
		}
		g.Origin.X, g.Origin.Y, g.Size, g.EmptyRate = g.Origin.X+4, g.Origin.Y+4, 38, 0
		for range 8 {
			row := g.Any()
			if inside, outside := b.cut(row, cells); !bytes.Equal(inside, row) || !outside.IsNull() {
				t.Fatalf("a coverage cut %s into %s and %s", geomtest.Text(t, row), geomtest.Text(t, inside), geomtest.Text(t, outside))
			}
		}
	})
}

func TestBigShapesThatShareBorders(t *testing.T) {
	eachSeed(t, func(b *bench, g *geomtest.Generator) {
		cells := winding(g.Coverage(3, 2))
		g.Rand.Shuffle(len(cells), func(i, j int) { cells[i], cells[j] = cells[j], cells[i] })
		some, err := Union(b.worker.GEOS(), nil, cells[:4])
		b.must(err)
		b.check(some, cells[2:6]...)
		b.check(cells[0], some)
		b.check(cells[5], some)
		g.Origin.X, g.Origin.Y = g.Origin.X+10, g.Origin.Y+10
		for range 3 {
			b.check(g.Any(), cells[:4]...)
			// Repeated pieces are too close to order, so GEOS gets the trimmed shapes.
			piece, _ := b.cut(g.Polygons(), []geom.WKB{some})
			b.check(piece, some)
			b.check(some, piece)
		}
	})
}

func TestManyMasksInOneRow(t *testing.T) {
	eachSeed(t, func(b *bench, g *geomtest.Generator) {
		g.Size = 60
		row, line, corner := g.Polygons(), g.Lines(), g.Origin
		var masks []geom.WKB
		for range 110 {
			g.Origin, g.Size = corner, 60
			g.Origin, g.Size = g.Position(), 5
			masks = append(masks, g.Of(geom.TypePolygon))
		}
		b.check(row, masks...)
		b.check(line, masks...)
	})
}

// GEOS is the fallback for the clipper, so it could hide one that always gave up.
func TestGoSettlesNearlyAllPairs(t *testing.T) {
	pairs, settled := 0, 0
	eachSeed(t, func(b *bench, g *geomtest.Generator) {
		b.cutter.worker = b.worker
		for range 20 {
			first, second := relate.Prepare(g.Polygons()), relate.Prepare(g.Polygons())
			for _, op := range []operation{intersection, difference, union} {
				b.cutter.scratch.reset()
				if _, ok := b.cutter.combineInGo(first, op, second); ok {
					settled++
				}
				pairs++
			}
		}
	})
	if settled < pairs*9/10 {
		t.Errorf("Go settled %d of %d pairs", settled, pairs)
	}
	t.Logf("Go settled %d of %d pairs", settled, pairs)
}
