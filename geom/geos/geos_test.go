package geos_test

import (
	"bytes"
	"encoding/hex"
	"errors"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/geomtest"
	"github.com/gander-geo/gander/geom/geos"
)

const (
	square  = "POLYGON ((0 0, 4 0, 4 4, 0 4, 0 0))"
	shifted = "POLYGON ((2 2, 6 2, 6 6, 2 6, 2 2))"
	bowTie  = "POLYGON ((0 0, 4 4, 4 0, 0 4, 0 0))"
	elbow   = "LINESTRING (0 0, 4 0, 4 4)"
)

func TestConstructions(t *testing.T) {
	c := geomtest.Context(t)
	read := c.ReadWKT
	a, b, line := read(square), read(shifted), read(elbow)
	halves := c.Collect(read("POLYGON ((0 0, 2 0, 2.1 2, 2 4, 0 4, 0 0))"), geos.Geom{}, read("POLYGON ((2 0, 4 0, 4 4, 2 4, 2.1 2, 2 0))"))
	gapped := c.Collect(a, read("POLYGON ((4.01 0, 8 0, 8 4, 4.01 4, 4.01 0))"))
	opposed := read("MULTILINESTRING ((0 0, 1 0), (2 0, 1 0))")
	for name, tt := range map[string]struct {
		got  geos.Geom
		want string
	}{
		"intersection": {a.Intersection(b), "POLYGON ((2 2, 4 2, 4 4, 2 4, 2 2))"},
		"difference":   {a.Difference(b), "POLYGON ((0 0, 4 0, 4 2, 2 2, 2 4, 0 4, 0 0))"},
		"on a grid":    {a.IntersectionOnGrid(read("POLYGON ((0.9 0.9, 9 0.9, 0.9 9, 0.9 0.9))"), 1), "POLYGON ((1 1, 4 1, 4 4, 1 4, 1 1))"},
		"coverage":     {halves.CoverageUnion(), square},
		"simplified":   {halves.CoverageSimplify(1, true).Member(0), "POLYGON ((0 0, 2 0, 2 4, 0 4, 0 0))"},
		"cleaned":      {gapped.CoverageClean(0.1, 0).CoverageUnion(), "POLYGON ((0 0, 8 0, 8 4, 0 4, 0 0))"},
		"not snapped":  {gapped.CoverageClean(geos.DefaultSnapDistance, 0).Member(0), square},
		"buffer": {
			line.Buffer(1, geos.BufferStyle{Segments: 8, Cap: geos.CapFlat, Join: geos.JoinMitre, MitreLimit: 5}),
			"POLYGON ((0 -1, 5 -1, 5 4, 3 4, 3 1, 0 1, 0 -1))",
		},
		"repair":     {read(bowTie).MakeValid(), "MULTIPOLYGON (((0 0, 2 2, 0 4, 0 0)), ((4 0, 4 4, 2 2, 4 0)))"},
		"precision":  {read("POINT (1.26 -0.25)").SetPrecision(0.5), "POINT (1.5 0)"},
		"centroid":   {line.Centroid(), "POINT (3 1)"},
		"hull":       {line.ConvexHull(), "POLYGON ((0 0, 4 0, 4 4, 0 0))"},
		"faces":      {read(bowTie).Boundary().Node().Polygonize().Envelope(), square},
		"many WKBs":  {c.ReadCollection([]geom.WKB{nil, geomtest.WKT(t, square)}), square},
		"no members": {c.ReadCollection(nil), "GEOMETRYCOLLECTION EMPTY"},
	} {
		if !tt.got.Equals(read(tt.want)) {
			t.Errorf("%s: got %s, want %s", name, tt.got.WKT(), tt.want)
		}
	}
	if merged, directed := opposed.LineMerge().NumMembers(), opposed.LineMergeDirected().NumMembers(); merged != 1 || directed != 2 {
		t.Errorf("opposed lines merged into %d, and by direction into %d", merged, directed)
	}
	if err := c.Release(); err != nil {
		t.Error(err)
	}
}

func TestMeasures(t *testing.T) {
	c := geomtest.Context(t)
	a, line, far := c.ReadWKT(square), c.ReadWKT(elbow), c.Point(geom.Point{X: 7, Y: 8})
	for name, tt := range map[string]struct{ got, want float64 }{
		"area":      {a.SymDifference(c.ReadWKT(shifted)).Area(), 24},
		"length":    {line.Length(), 8},
		"distance":  {a.Distance(far), 5},
		"prepared":  {a.Prepare().Distance(far), 5},
		"Hausdorff": {a.HausdorffDistance(line), 4},
		"project":   {line.Project(c.Point(geom.Point{X: 5, Y: 1})), 5},
		"inscribed": {a.MaximumInscribedCircle(1e-9).Length(), 2},
		"circle":    {far.Buffer(1, geos.DefaultBuffer()).Area(), 16 * math.Sin(math.Pi/16)},
	} {
		if math.Abs(tt.got-tt.want) > 1e-9 {
			t.Errorf("%s = %v, want %v", name, tt.got, tt.want)
		}
	}
	if own, others, found := a.NearestPoints(far); !found || own != (geom.Point{X: 4, Y: 4}) || others != (geom.Point{X: 7, Y: 8}) {
		t.Errorf("nearest points: %v, %v, %v", own, others, found)
	}
	if fault, _ := c.ReadWKT(bowTie).Invalidity(); fault != (geos.Invalidity{Reason: "Self-intersection", At: geom.Point{X: 2, Y: 2}}) {
		t.Errorf("bow tie: %v", fault)
	}
}

func TestPredicatesAgreeWithTheMatrix(t *testing.T) {
	c := geomtest.Context(t)
	generator := geomtest.NewGenerator(t, 0)
	for range 500 {
		a, b := c.Read(generator.Polygons()), c.Read(generator.Lines())
		m, p := a.Relate(b), a.Prepare()
		meets := m[0:2]+m[3:5] != "FFFF"
		covers := meets && m[6:8] == "FF"
		for name, answers := range map[string][3]bool{
			"intersects": {meets, a.Intersects(b), p.Intersects(b)},
			"touches":    {meets && m[0] == 'F', a.Touches(b), p.Touches(b)},
			"crosses":    {m[0] != 'F' && m[6] != 'F', a.Crosses(b), p.Crosses(b)},
			"covers":     {covers, b.CoveredBy(a), p.Covers(b)},
			"contains":   {covers && m[0] != 'F', b.Within(a), p.Contains(b)},
		} {
			if answers[1] != answers[0] || answers[2] != answers[0] {
				t.Fatalf("%s: %v for %s and %s", name, answers, a.WKT(), b.WKT())
			}
		}
		if err := c.Release(); err != nil {
			t.Fatal(err)
		}
	}
}

func TestWKBIsISOWithOneLayout(t *testing.T) {
	c := geomtest.Context(t)
	const one, two = "000000000000f03f", "0000000000000040"
	if got := hex.EncodeToString(c.ReadWKT("POINT M (1 2 1)").AppendWKB([]byte{0xff})); got != "ff01d1070000"+one+two+one {
		t.Errorf("POINT M: %s", got)
	}
	mixed := c.Collect(c.ReadWKT("POINT (1 2)"), c.ReadWKT("POINT Z (1 2 3)")).AppendWKB(nil)
	if got, want := geomtest.Text(t, mixed), "GEOMETRYCOLLECTION Z (POINT Z (1 2 NaN), POINT Z (1 2 3))"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	for layout := range geom.XYZM + 1 {
		generator := geomtest.NewGenerator(t, 1)
		generator.Layout, generator.EmptyRate = layout, 0
		for room := range 200 {
			g := generator.Any()
			if back := c.Read(g).AppendWKB(make([]byte, 0, room)); !bytes.Equal(back, g) {
				t.Fatalf("%X came back as %X", []byte(g), back)
			}
		}
	}
}

func TestTheFirstFailureSticksUntilRelease(t *testing.T) {
	c := geomtest.Context(t)
	openRing := geom.AppendPolygon(nil, []geom.Point{{}, {X: 1}, {X: 1, Y: 1}, {Y: 1}})
	failed := c.ReadCollection([]geom.WKB{geomtest.WKT(t, square), openRing})
	c.ReadWKT("nonsense")
	if !c.ReadWKT(square).Union(failed).IsNil() {
		t.Error("a failure did not propagate")
	}
	if err := c.Release(); err == nil || !strings.Contains(err.Error(), "closed") {
		t.Errorf("got %v, want the open ring", err)
	}
	if out, err := c.Apply([]byte("x"), nil, geos.Geom.Centroid); err != nil || string(out) != "x" {
		t.Errorf("NULL gave %q, %v", out, err)
	}
	for _, text := range []string{"CIRCULARSTRING (0 0, 1 1, 2 0)", "POINT (1 2)\x00x", strings.Repeat("GEOMETRYCOLLECTION (", 1e5)} {
		if !c.ReadWKT(text).IsNil() || c.Release() == nil {
			t.Errorf("%.30q was accepted", text)
		}
	}
}

func TestKeptHandlesOutliveRelease(t *testing.T) {
	c := geomtest.Context(t)
	const text = "MULTIPOLYGON (EMPTY, ((0 0, 4 0, 4 4, 0 4, 0 0)))"
	member, prepared := c.ReadWKT(text).Member(1).Keep(), c.ReadWKT(text).Prepare().Keep()
	for range 3 {
		c.ReadWKT(shifted).Buffer(1, geos.DefaultBuffer()) // reuses whatever was freed
		if err := c.Release(); err != nil {
			t.Fatal(err)
		}
	}
	if member.WKT() != square || prepared.Geom().WKT() != text || !prepared.ContainsPoint(geom.Point{X: 1, Y: 1}) {
		t.Errorf("kept %s and %s", member.WKT(), prepared.Geom().WKT())
	}
	prepared.Destroy()
	c.Close()
	if member.Area() != 0 || c.Release() == nil {
		t.Error("a closed context still answers")
	}
}

func TestInterruptStopsRunningAndLaterCalls(t *testing.T) {
	c, other := geomtest.Context(t), geomtest.Context(t)
	generator := geomtest.NewGenerator(t, 1)
	tangle := make([]geom.Point, 3000) // about a million crossings
	for i := range tangle {
		tangle[i] = generator.Position()
	}
	line := c.Read(geom.AppendLine(nil, geom.XY, geom.Ordinates(tangle)))
	time.AfterFunc(10*time.Millisecond, c.Interrupt)
	if !line.UnaryUnion().IsNil() || !errors.Is(c.Release(), geos.ErrInterrupted) {
		t.Error("the running call finished")
	}
	if !c.ReadWKT(square).IsNil() || !errors.Is(c.Release(), geos.ErrInterrupted) {
		t.Error("a later call ran")
	}
	if other.ReadWKT(square).Union(other.ReadWKT(shifted)).Area() != 28 {
		t.Errorf("another context failed: %v", other.Err())
	}
}

func BenchmarkRoundTrip(b *testing.B) {
	c, g := geomtest.Context(b), geomtest.WKT(b, square)
	var out []byte
	for b.Loop() {
		out, _ = c.Apply(out[:0], g, func(g geos.Geom) geos.Geom { return g })
	}
}
