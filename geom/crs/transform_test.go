package crs

import (
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/geomtest"
)

func transformer(t testing.TB, c *Catalog, from, to string) *Transformer {
	t.Helper()
	made, err := c.Transformer(parse(t, c, from), parse(t, c, to))
	if err != nil {
		t.Fatal(err)
	}
	return made
}

// The expected values are from pyproj, with no grids installed.
func TestPoints(t *testing.T) {
	c := newCatalog(t)
	for _, tt := range []struct {
		from, to           string
		x, y, wantX, wantY float64
	}{
		{"EPSG:4326", "EPSG:32631", 3.5, 51.25, 534895.8247195, 5677745.178385},
		{"EPSG:4326", "EPSG:25833", 10.75, 59.91, 262409.7321326, 6649017.748867},
		{"EPSG:4326", "EPSG:3857", -70, -33, -7792364.355529, -3895303.963394},
		{"EPSG:4326", "EPSG:31370", 4.4, 51.2, 152183.7433635, 210003.5722519},
		{"EPSG:4326", "EPSG:27700", -1.5, 53, 433653.2970061, 344858.8827268},
		{"EPSG:4267", "EPSG:4326", -80, 35.5, -79.99978060705, 35.50009813214},
		{"EPSG:4267", "EPSG:4326", -150, 62, -150.0022789154, 61.99945184319},
		{"EPSG:4326", "EPSG:2263", -73.98, 40.75, 989791.4573486, 212522.5192393},
		{"EPSG:4326", "EPSG:3035", 12, 48, 4470309.442165, 2767177.887233},
		{"EPSG:4326", "EPSG:2180", 19.5, 52, 534314.8657844, 459427.1970891},
		{"EPSG:4326", "EPSG:5973", 10.75, 59.91, 262409.7321326, 6649017.748867},
		{"EPSG:4326", "ESRI:54009", 20, -10, 1985607.536972, -1234041.34503},
		{"EPSG:4326", "EPSG:32661", 30, 86, 2222134.214679, 1615252.254077},
		{"EPSG:4230", "EPSG:4326", -3.7, 40.4, -3.701305137979, 40.39881891177},
		{"EPSG:4230", "EPSG:4326", 8, 61, 7.998485127754, 60.99956129117},
		{"EPSG:4267", "EPSG:32019", -80, 35.5, 1702365.187257, 638384.0737658},
		{"EPSG:28992", "EPSG:4326", 155000, 463000, 5.387203508414, 52.15517230119},
		{"EPSG:4326", "OGC:CRS84", 1, 2, 1, 2},
	} {
		points := []geom.Point{{X: tt.x, Y: tt.y}}
		transformer(t, c, tt.from, tt.to).Points(points)
		want := geom.Point{X: tt.wantX, Y: tt.wantY}
		if got := points[0]; !(math.Hypot(got.X-want.X, got.Y-want.Y) < 1e-11*math.Hypot(want.X, want.Y)) {
			t.Errorf("%s to %s: got %v, want %v", tt.from, tt.to, got, want)
		}
	}
}

func TestFailuresAreLocated(t *testing.T) {
	utm := transformer(t, newCatalog(t), "EPSG:4326", "EPSG:32631")
	points := []geom.Point{{X: 3, Y: 95}, {X: math.NaN()}, {X: 3}}
	utm.Points(points)
	if !math.IsInf(points[0].X, 1) || !math.IsInf(points[1].Y, 1) || math.Round(points[2].X) != 500000 {
		t.Errorf("got %v", points)
	}
	rows := []geom.WKB{nil, geomtest.WKT(t, "POINT EMPTY"), geomtest.WKT(t, "LINESTRING (3 0, 3 95)")}
	row, err := utm.Geometries(len(rows), func(i int) geom.WKB { return rows[i] })
	if row != 2 || err == nil || !strings.Contains(err.Error(), "(3 95) from EPSG:4326 to EPSG:32631") {
		t.Errorf("got row %d: %v", row, err)
	}
}

func TestHeightSteersADatumShiftButStays(t *testing.T) {
	g := geomtest.WKT(t, "LINESTRING ZM (4.4 51.2 3000 7, 4.4 51.2 0 8)")
	if _, err := transformer(t, newCatalog(t), "EPSG:4326", "EPSG:31370").Geometries(1, func(int) geom.WKB { return g }); err != nil {
		t.Fatal(err)
	}
	want := []float64{152183.771712, 210003.537277, 3000, 7, 152183.743364, 210003.572252, 0, 8} // from pyproj
	got := new(geom.Shape).Load(g).Parts[0].Paths[0].Ordinates
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-5 }) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// Web Mercator has a closed form to check every vertex against.
func TestGeometriesFromManyGoroutines(t *testing.T) {
	mercator := transformer(t, newCatalog(t), "EPSG:4326", "EPSG:3857")
	var group sync.WaitGroup
	for layout := range geom.XYZM + 1 {
		generator := geomtest.NewGenerator(t, 1)
		generator.Layout = layout
		group.Go(func() {
			rows := []geom.WKB{geom.AppendLine(nil, layout, slices.Repeat([]float64{9}, 3*chunkSize*layout.Stride()))}
			for range 300 {
				rows = append(rows, generator.Any())
			}
			want := ordinates(rows)
			if _, err := mercator.Geometries(len(rows), func(i int) geom.WKB { return rows[i] }); err != nil {
				t.Error(err)
			}
			for i := 0; i < len(want); i += layout.Stride() {
				want[i], want[i+1] = 6378137*want[i]*radians, 6378137*math.Asinh(math.Tan(want[i+1]*radians))
			}
			if !slices.EqualFunc(ordinates(rows), want, func(a, b float64) bool { return math.Abs(a-b) < 1e-6 }) {
				t.Errorf("layout %d: wrong coordinates", layout)
			}
		})
	}
	group.Wait()
}

func ordinates(rows []geom.WKB) (all []float64) {
	for _, g := range rows {
		g.EachRun(func(run []float64, _ int) { all = append(all, run...) })
	}
	return all
}

func BenchmarkStart(b *testing.B) {
	for _, to := range []string{"EPSG:4326", "EPSG:32631", "EPSG:25833", "EPSG:4267"} {
		b.Run(to, func(b *testing.B) {
			for b.Loop() {
				c := NewCatalog()
				transformer(b, c, "EPSG:4326", to).Points([]geom.Point{{X: 4, Y: 51}})
				c.Close()
			}
		})
	}
}

func BenchmarkVertex(b *testing.B) {
	for _, to := range []string{"EPSG:32631", "EPSG:25833", "EPSG:3857", "EPSG:31370"} {
		b.Run(to, func(b *testing.B) {
			const vertices = 1000
			t := transformer(b, newCatalog(b), "EPSG:4326", to)
			source := geom.AppendLine(nil, geom.XY, slices.Repeat([]float64{4.4, 51.2}, vertices))
			g := slices.Clone(source)
			for b.Loop() {
				copy(g, source)
				if _, err := t.Geometries(1, func(int) geom.WKB { return g }); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*vertices), "ns/vertex")
		})
	}
}
