package crs

import (
	"fmt"
	"math"
	"testing"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/geomtest"
)

// The expected values are from the Python packages mgrs and pygeohash.
func TestGridReferences(t *testing.T) {
	for _, tt := range []struct {
		lon, lat      float64
		mgrs, geohash string
	}{
		{-0.1276, 51.5072, "30UXC9933010142", "gcpvj0e54tyx"},
		{174.7762, -41.2865, "60GUV1378127052", "rbsm1hh0sws6"},
		{-70.6693, -33.4489, "19HCC4484697700", "66j9xyu4jcne"},
		{-157.85, 21.3, "04QFJ1928355784", "87zc0j91krv1"},
		{4.9, 61.6, "32VKP8254436469", "u4gqrtbn422c"},
		{15.65, 78.22, "33XWG1481383004", "umghupebx2vf"},
		{11.9, 78.9, "33XVH3340460581", "uq02yg33f450"},
		{30, -1e-05, "36MSE6602199998", "kxvrfxvrfwjk"},
		{3, 0, "31NEA0000000000", "s040h2081040"},
		{-179.5, 65, "01WCN8213210785", "b583g2uh6y5p"},
		{20, 84, "33XWP5827830624", "uqyjz5ex3ybv"},
		{20, -80, "34CDS8061518247", "h3y0zh7w1z0g"},
		{45, 85, "ZFD9276707232", "vp0581b0bh2n"},
		{-135, 88, "YYJ4297357026", "cp8h85bj0hbp"},
		{166.7, -85, "BBG2778259440", "p8ys3q5ppe91"},
		{-10, -81, "AYX2614585980", "5c8ghqqhz1ee"},
		{0, 90, "ZAH0000000000", "upbpbpbpbpbp"},
		{0, -90, "BAN0000000000", "h00000000000"},
		{0, 90.001, "", ""},
		{math.NaN(), 0, "", ""},
		{math.Inf(1), math.Inf(1), "", ""},
	} {
		if got, ok := AppendMGRS(nil, tt.lon, tt.lat); string(got) != tt.mgrs || ok != (tt.mgrs != "") {
			t.Errorf("MGRS of %v %v = %q, want %q", tt.lon, tt.lat, got, tt.mgrs)
		}
		if got, ok := AppendGeohash(nil, tt.lon, tt.lat); string(got) != tt.geohash || ok != (tt.geohash != "") {
			t.Errorf("geohash of %v %v = %q, want %q", tt.lon, tt.lat, got, tt.geohash)
		}
	}
}

func TestMGRSKeepsWholeMetresThroughDegrees(t *testing.T) {
	toDegrees := transformer(t, newCatalog(t), "EPSG:32631", "EPSG:4326")
	for metres := range 200 {
		at := []geom.Point{{X: float64(500_000 + metres), Y: float64(5_700_000 + metres)}}
		toDegrees.Points(at)
		if got, _ := AppendMGRS(nil, at[0].X, at[0].Y); string(got) != fmt.Sprintf("31UET%05d%05[1]d", metres) {
			t.Errorf("%d m into the square: %s", metres, got)
		}
	}
}

func TestGeohashEdgesGoToTheUpperCell(t *testing.T) {
	for at, want := range map[geom.Point]string{
		{}:                       "s00000000000",
		{X: -1e-300, Y: -1e-300}: "7zzzzzzzzzzz",
		{X: 180, Y: 90}:          "zzzzzzzzzzzz",
		{X: -180, Y: -90}:        "000000000000",
	} {
		if got, _ := AppendGeohash(nil, at.X, at.Y); string(got) != want {
			t.Errorf("%v: got %s, want %s", at, got, want)
		}
	}
}

func TestUTMZonesArePlain(t *testing.T) {
	for at, want := range map[geom.Point]string{
		{X: 5, Y: 60}: "EPSG:32631", {X: 6}: "EPSG:32632", {X: -0.1, Y: -0.1}: "EPSG:32730",
		{X: -180}: "EPSG:32601", {X: 179.9}: "EPSG:32660", {X: 190}: "EPSG:32602",
	} {
		if got := UTMZone(at.X, at.Y); got != want {
			t.Errorf("%v: got %s, want %s", at, got, want)
		}
	}
}

// The expected values are from pyproj, and a degree of the equator by hand.
func TestGeodesicMeasures(t *testing.T) {
	for text, want := range map[string][2]float64{
		"POLYGON ((10 60, 10 61, 12 61, 12 60, 10 60), (10.5 60.2, 11 60.2, 11 60.6, 10.5 60.2))": {
			12244699988.883 - 617959485.772, 442647.963 + 124700.605,
		},
		"POLYGON ((179 0, -179 0, -179 1, 179 1, 179 0))": {24619443759.277, 666393.055},
		"LINESTRING Z (0 0 5, 1 0 900)":                   {0, 6378137 * math.Pi / 180},
		"MULTIPOINT ((0 0), (1 1))":                       {},
		"POLYGON EMPTY":                                   {},
	} {
		shape := new(geom.Shape).Load(geomtest.WKT(t, text))
		area, length := GeodesicArea(shape), GeodesicLength(shape)
		if !(math.Abs(area-want[0]) < 0.1 && math.Abs(length-want[1]) < 0.002) {
			t.Errorf("%s: got %v and %v, want %v", text, area, length, want)
		}
	}
}
