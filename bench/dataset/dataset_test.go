package dataset

import (
	"bytes"
	"encoding/json"
	"math"
	"slices"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/paulmach/orb"
	"github.com/paulmach/orb/encoding/wkb"
	"github.com/paulmach/orb/planar"
)

const testScale = 0.004

func generate(t *testing.T, c *Country, name string) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := c.Write(&file, name); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func shapes[G orb.Geometry](t *testing.T, c *Country, name string) []G {
	t.Helper()
	file := generate(t, c, name)
	features, err := parquet.Read[struct {
		Geometry []byte `parquet:"geometry,optional"`
	}](bytes.NewReader(file), int64(len(file)))
	if err != nil {
		t.Fatal(err)
	}
	all := make([]G, len(features))
	for i, f := range features {
		if err := wkb.Scanner(&all[i]).Scan(f.Geometry); err != nil {
			t.Fatal(err)
		}
	}
	return all
}

func TestOnlyTheSeedDecidesTheBytes(t *testing.T) {
	used := New(1, testScale)
	for _, name := range []string{
		"trips.parquet", "stops.parquet", "buildings.parquet", "zones.parquet", "parcels.parquet", "misaligned.parquet",
		"forests.parquet", "reserves.parquet", "roads.parquet", "lit.parquet", "roads.geojson", "orders.csv", "customers.csv",
	} {
		file := generate(t, used, name)
		if !bytes.Equal(file, generate(t, New(1, testScale), name)) {
			t.Errorf("%s differs between two runs", name)
		}
		if bytes.Equal(file, generate(t, New(2, testScale), name)) {
			t.Errorf("%s ignores the seed", name)
		}
	}
}

func TestUnknownFile(t *testing.T) {
	if New(1, testScale).Write(new(bytes.Buffer), "nothing.parquet") == nil {
		t.Error("no error")
	}
}

func TestRowsFollowTheScale(t *testing.T) {
	c := New(1, testScale)
	if got := len(shapes[orb.Point](t, c, "trips.parquet")); got != 16_000 {
		t.Errorf("%d trips, want 16000", got)
	}
	if got := len(shapes[orb.Point](t, c, "trips_10x.parquet")); got != 160_000 {
		t.Errorf("%d tenfold trips, want 160000", got)
	}
}

func TestGeoJSONHoldsTheSameRoads(t *testing.T) {
	c := New(1, testScale)
	type feature struct {
		Geometry struct{ Coordinates orb.LineString }
	}
	var collection struct{ Features []feature }
	if err := json.Unmarshal(generate(t, c, "roads.geojson"), &collection); err != nil {
		t.Fatal(err)
	}
	same := func(f feature, line orb.LineString) bool { return line.Equal(f.Geometry.Coordinates) }
	if len(collection.Features) != 400 || !slices.EqualFunc(collection.Features, shapes[orb.LineString](t, c, "roads.parquet"), same) {
		t.Error("the roads differ")
	}
}

type edge [2]orb.Point

func TestCoveragesAreClean(t *testing.T) {
	for seed := range uint64(4) {
		c := New(seed, testScale)
		for _, name := range []string{"zones.parquet", "parcels.parquet"} {
			edges := checkTiling(t, shapes[orb.Polygon](t, c, name), c.extent)
			checkNoCrossings(t, edges)
			if want := 1_700_000 * testScale; math.Abs(float64(len(edges))-want) > 0.1*want {
				t.Errorf("%s has %d edges, want about %g", name, len(edges), want)
			}
		}
	}
}

// checkTiling checks that the areas add up to the extent's, and that each edge
// lies on a wall or has one twin running the other way. It returns the edges.
func checkTiling(t *testing.T, polygons []orb.Polygon, extent orb.Bound) (edges []edge) {
	t.Helper()
	uses, area := map[edge]int{}, 0.0
	for _, p := range polygons {
		ring := p[0]
		if !ring.Closed() || ring.Orientation() != orb.CCW {
			t.Fatal("a ring is open or clockwise")
		}
		area += planar.Area(ring)
		for i := range len(ring) - 1 {
			edges = append(edges, edge{ring[i], ring[i+1]})
			uses[edge{ring[i], ring[i+1]}]++
		}
	}
	if want := planar.Area(extent); math.Abs(area-want) > 1e-9*want {
		t.Errorf("the areas add up to %f, want %f", area, want)
	}
	for _, e := range edges {
		twins := 1
		for axis := range 2 {
			if at := e[0][axis]; at == e[1][axis] && (at == extent.Min[axis] || at == extent.Max[axis]) {
				twins = 0
			}
		}
		if uses[e] != 1 || uses[edge{e[1], e[0]}] != twins {
			t.Fatalf("edge %v is not shared exactly", e)
		}
	}
	return edges
}

func checkNoCrossings(t *testing.T, edges []edge) {
	t.Helper()
	side := func(e edge, p orb.Point) float64 {
		return (e[1][0]-e[0][0])*(p[1]-e[0][1]) - (e[1][1]-e[0][1])*(p[0]-e[0][0])
	}
	for i, a := range edges {
		for _, b := range edges[:i] {
			if side(a, b[0])*side(a, b[1]) < 0 && side(b, a[0])*side(b, a[1]) < 0 && !slices.Contains(a[:], b[0]) && !slices.Contains(a[:], b[1]) {
				t.Fatalf("%v crosses %v", a, b)
			}
		}
	}
}
