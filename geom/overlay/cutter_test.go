package overlay

import (
	"bytes"
	"math"
	"slices"
	"testing"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/geomtest"
	"github.com/gander-geo/gander/geom/geos"
	"github.com/gander-geo/gander/geom/relate"
	"github.com/gander-geo/gander/geom/work"
)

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
	geomtest.OnWorker(t, 1, func(w *work.Worker) {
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

func TestSmallRowsAmongBigPolygons(t *testing.T) {
	eachSeed(t, func(b *bench, g *geomtest.Generator) {
		cells := winding(g.Coverage(2, 2))
		masks := append(slices.Clone(cells[1:]), winding(g.Coverage(1, 1))...) // a gap, and an overlap
		masks = append(masks, cells[len(cells)-1])
		layer, err := relate.NewLayer(b.worker, masks)
		b.must(err)
		corner, settled := g.Origin, 0
		for range 60 {
			g.Origin, g.Size = geom.Point{X: corner.X - 2, Y: corner.Y - 2}, 34
			g.Origin, g.Size = g.Position(), 3
			row := g.Any()
			inside, outside := b.cutBy(row, layer)
			b.compare(row, masks, inside, outside)
			if _, isPoint := row.AsPoint(); b.cutter.isHeld && !isPoint {
				settled++
			}
		}
		if settled == 0 {
			t.Error("the layer's grid settled no row")
		}
	})
}

// Big features index themselves when they have been asked enough, by any worker.
func TestResultsDoNotDependOnIndexes(t *testing.T) {
	eachSeed(t, func(b *bench, g *geomtest.Generator) {
		masks := winding(g.Coverage(2, 2))[1:3]
		warm, err := relate.NewLayer(b.worker, masks)
		b.must(err)
		g.Size = 32
		for range 20 {
			row := g.Any()
			inside, outside := b.cut(row, masks)
			if again, rest := b.cutBy(row, warm); !bytes.Equal(inside, again) || !bytes.Equal(outside, rest) {
				t.Fatalf("%s was cut in two ways", geomtest.Text(t, row))
			}
		}
	})
}

// The generator puts Z and M on planes, and a line's cuts must stay on them.
func TestLinesInterpolateZAndM(t *testing.T) {
	eachSeed(t, func(b *bench, g *geomtest.Generator) {
		g.Layout = geom.XYZM
		for range 10 {
			inside, outside := b.cut(g.Lines(), []geom.WKB{g.Polygons(), g.Lines()})
			for _, result := range []geom.WKB{inside, outside} {
				result.EachRun(func(run []float64, stride int) {
					for v := range slices.Chunk(run, stride) {
						x, y := v[0]-g.Origin.X, v[1]-g.Origin.Y
						if math.Abs(v[2]-(100+x+2*y))+math.Abs(v[3]-(3*x-y)) > tolerance {
							t.Fatalf("%v is off the planes", v)
						}
					}
				})
			}
		}
	})
}

func TestExactLines(t *testing.T) {
	const square = "POLYGON ((0 0, 4 0, 4 4, 0 4, 0 0))"
	geomtest.OnWorker(t, 1, func(w *work.Worker) {
		b := &bench{TB: t, worker: w}
		for _, tt := range []struct {
			row             string
			masks           []string
			inside, outside string
		}{
			{"LINESTRING (6 2, -2 2)", []string{square}, "LINESTRING (4 2, 0 2)", "MULTILINESTRING ((6 2, 4 2), (0 2, -2 2))"},
			{"LINESTRING (6 0, 2 0, 2 0, 1 0)", []string{square}, "LINESTRING (4 0, 2 0, 2 0, 1 0)", "LINESTRING (6 0, 4 0)"},
			{"LINESTRING (3 5, 5 3)", []string{square}, "NULL", "LINESTRING (3 5, 5 3)"},
			{"LINESTRING (1 1, 2 4, 3 1)", []string{square}, "LINESTRING (1 1, 2 4, 3 1)", "NULL"},
			{"LINESTRING (1 1, 9 1)", []string{square, "POLYGON ((4 0, 8 0, 8 4, 4 4, 4 0))"}, "LINESTRING (1 1, 8 1)", "LINESTRING (8 1, 9 1)"},
			{"LINESTRING (0 0, 8 0)", []string{"LINESTRING (5 0, 3 0, 3 3)", "POINT (1 0)"}, "LINESTRING (3 0, 5 0)", "MULTILINESTRING ((0 0, 3 0), (5 0, 8 0))"},
			{ // the border has a vertex on one side only
				"LINESTRING (0.1 2.3, 6.7 0.9)",
				[]string{"POLYGON ((0 0, 3 0, 6 9, 0 9, 0 0))", "POLYGON ((3 0, 9 0, 9 9, 6 9, 4 3, 3 0))"},
				"LINESTRING (0.1 2.3, 6.7 0.9)", "NULL",
			},
		} {
			var masks []geom.WKB
			for _, mask := range tt.masks {
				masks = append(masks, geomtest.WKT(t, mask))
			}
			inside, outside := b.cut(geomtest.WKT(t, tt.row), masks)
			if in, out := geomtest.Text(t, inside), geomtest.Text(t, outside); in != tt.inside || out != tt.outside {
				t.Errorf("%s: got %s and %s, want %s and %s", tt.row, in, out, tt.inside, tt.outside)
			}
		}
	})
}

func TestSharedAgreesWithGEOS(t *testing.T) {
	eachSeed(t, func(b *bench, g *geomtest.Generator) {
		for range 10 {
			polygons, others := g.Polygons(), g.Polygons()
			line := geom.WKB(geom.AppendLine(nil, geom.XY, geom.Ordinates([]geom.Point{g.Position(), g.Position()})))
			bundle := slices.Concat(geom.AppendHeader(nil, geom.TypeCollection, geom.XY, 1), line)
			for _, pair := range [][2]geom.WKB{{polygons, others}, {polygons, line}, {line, polygons}, {polygons, bundle}} {
				layer, err := relate.NewLayer(b.worker, pair[1:])
				b.must(err)
				b.cutter.Load(b.worker, layer, pair[0])
				area, length, err := b.cutter.Shared(0)
				b.must(err)
				c := b.worker.GEOS()
				want := c.Read(pair[0]).Intersection(c.Read(pair[1]))
				size := want.Length()
				if pair[1].IsSame(others) {
					size = want.Area()
				}
				b.must(c.Release())
				if math.Abs(area+length-size) > tolerance {
					t.Fatalf("%s and %s share %v and %v, want %v", geomtest.Text(t, pair[0]), geomtest.Text(t, pair[1]), area, length, size)
				}
			}
		}
	})
}

// With repair turned off, anything may arrive. A cut may then fail, but not panic.
func TestWholesAgreeWithGEOS(t *testing.T) {
	eachSeed(t, func(b *bench, g *geomtest.Generator) {
		for round := range 24 {
			if round == 12 {
				g.Size, g.Lattice = 4, true
			}
			first, second, c := g.Polygons(), g.Polygons(), b.worker.GEOS()
			for i, operate := range []func(*work.Worker, []byte, geom.WKB, geom.WKB) ([]byte, error){b.cutter.Intersection, b.cutter.Difference, b.cutter.Union} {
				got, err := operate(b.worker, nil, first, second)
				b.must(err)
				oracle := []func(a, b geos.Geom) geos.Geom{geos.Geom.Intersection, geos.Geom.Difference, geos.Geom.Union}[i]
				want := geom.WKB(oracle(c.Read(first), c.Read(second)).AppendWKB(nil))
				b.must(c.Release())
				own, other := relate.Prepare(got), relate.Prepare(want)
				if geom.WKB(got).Type() != want.Type() || len(own.Parts) != len(other.Parts) ||
					math.Abs(own.Area()-other.Area())+math.Abs(own.Perimeter()-other.Perimeter()) > tolerance {
					t.Fatalf("operation %d on %s and %s gives\n%s, want\n%s", i, geomtest.Text(t, first), geomtest.Text(t, second), geomtest.Text(t, got), geomtest.Text(t, want))
				}
			}
		}
	})
}

func TestInvalidShapesGiveWellFormedResults(t *testing.T) {
	eachSeed(t, func(b *bench, g *geomtest.Generator) {
		scribble := func() geom.WKB {
			rings := make([][]geom.Point, 1+g.Rand.IntN(2))
			for i := range rings {
				for range 1 + g.Rand.IntN(7) {
					rings[i] = append(rings[i], g.Position())
				}
				if g.Rand.IntN(20) == 0 {
					rings[i][len(rings[i])-1].X = []float64{math.NaN(), math.Inf(1), 1e300}[g.Rand.IntN(3)]
				}
				if g.Rand.IntN(8) > 0 {
					rings[i] = append(rings[i], rings[i][0])
				}
			}
			if g.Rand.IntN(4) == 0 {
				return geom.AppendLine(nil, geom.XY, geom.Ordinates(rings[0]))
			}
			return geom.AppendPolygon(nil, rings...)
		}
		for range 40 {
			layer, err := relate.NewLayer(b.worker, []geom.WKB{scribble(), scribble()})
			b.must(err)
			b.cutter.Load(b.worker, layer, scribble())
			ids, err := b.cutter.Candidates(relate.Intersects)
			b.must(err)
			for _, cut := range []func([]byte, ...int32) ([]byte, error){b.cutter.Inside, b.cutter.Outside} {
				if result, err := cut(nil, ids...); err == nil && len(result) > 0 && geom.WKB(result).IsEmpty() {
					t.Fatalf("an empty result: %X", result)
				}
			}
		}
	})
}
