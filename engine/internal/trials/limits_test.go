package trials

import (
	"archive/zip"
	"fmt"
	"hash/crc32"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/gander-geo/gander/internal/testkit"
	"github.com/gander-geo/gander/testdata/town"
)

func nested(open, middle, shut string) string {
	const depth = 200_000
	return strings.Repeat(open, depth) + middle + strings.Repeat(shut, depth)
}

// laughs is YAML whose aliases stand for 10^30 values.
func laughs() string {
	text := "metadata:\n  a0: &a0 x\n"
	for level := range 30 {
		text += fmt.Sprintf("  a%d: &a%[1]d [%s]\n", level+1, strings.Repeat(fmt.Sprintf("*a%d, ", level), 10))
	}
	return text
}

// claiming is a zip file whose member says that it unpacks to a terabyte.
func claiming(name string) string {
	var packed strings.Builder
	w := zip.NewWriter(&packed)
	testkit.Must(w.CreateRaw(&zip.FileHeader{Name: name, Method: zip.Deflate, CRC32: crc32.ChecksumIEEE(nil), UncompressedSize64: 1 << 40}))
	succeed(w.Close())
	return packed.String()
}

func TestLimitsRefuseQuickly(t *testing.T) {
	if !capped(t) {
		return
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.URL.Path, "circle") {
			http.Redirect(w, r, r.URL.Path, http.StatusFound)
		} else {
			w.Header().Set("Content-Length", fmt.Sprint(1<<50))
		}
	}))
	defer server.Close()
	s := newSite(t, everything())
	for name, content := range map[string]string{
		"one.csv":      "n,shape\n1,\"POLYGON ((0 0, 1000 0, 1000 1000, 0 0))\"\n",
		"deep.json":    nested(`{"a":`, "1", "}"),
		"deep.geojson": `{"type":"Feature","properties":{},"geometry":` + nested(`{"type":"GeometryCollection","geometries":[`, "", "]}") + "}",
		"deep.gml":     `<a xmlns:gml="http://www.opengis.net/gml"><gml:featureMember><b><c>` + nested("<gml:MultiGeometry><gml:geometryMember>", "", "</gml:geometryMember></gml:MultiGeometry>") + "</c></b></gml:featureMember></a>",
		"deep.kml":     "<kml>" + nested("<Folder>", "", "</Folder>") + "</kml>",
		"deep.csv":     "wkt,wkb,json\n" + nested("GEOMETRYCOLLECTION (", "POINT (1 2)", ")") + "," + nested("010700000001000000", "010700000000000000", "") + "," + nested("[", "", "]"),
		"wide.csv":     strings.Repeat("a,", 100_000) + "a\n",
		"bomb.zip":     claiming("a.csv"),
		"bomb.xlsx":    claiming("_rels/.rels"),
		"bomb.csv.gz":  strings.Repeat(gzipped(strings.Repeat("0", 16<<20)), 100),
		"longname.zip": zipped(strings.Repeat("a/", 30_000)+"a.pdf", ""),
	} {
		s.write(name, content)
	}
	one := reading("uri: one.csv, geom_field: shape, crs: '" + town.CRS + "'")
	value := func(flow, sql string) string { return flow + fmt.Sprintf("mapping: [{to: a, expr: %q}]", sql) }
	steps := func(list string) string { return one + "steps: [" + list + "]" }
	doubling := func(sql, twice string) string {
		for range 40 {
			sql = "list_transform([" + sql + "], x -> " + twice + ")[1]"
		}
		return sql
	}
	for _, tt := range [][2]string{
		{one + "#" + strings.Repeat("x", 17<<20), "at most 16 MB"},
		{one + laughs(), "1000000 values"},
		{one + "metadata: {a: " + nested("[", "", "]") + "}", "depth"},
		{value(one, nested("(", "1", ")")), "1000"},
		{value(one, nested("NOT ", "true", "")), "1000"},
		{value(one, nested("", "1", "::INT")), "1000"},
		{value(one, "NULL::INT"+nested("", "", "[]")), "1000"},
		{value(one, "repeat(n, 2000000000)"), "64 MiB"},
		{value(one, "lpad(n, 2000000000, 'x')"), "64 MiB"},
		{value(one, "printf('%2000000000s', n)"), "64 MiB"},
		{value(one, "replace(repeat(n, 100000), n, repeat(n, 100000))"), "64 MiB"},
		{value(one, "regexp_replace(repeat(n, 100000), '.', repeat('x', 100000), 'g')"), "64 MiB"},
		{value(one, "levenshtein(repeat(n, 1000000), repeat('x', 1000000))"), "long"},
		{value(one, doubling("'ab'", "x || x")), "64 MiB"},
		{value(one, doubling("[1]", "x || x")), "64 MiB"},
		{value(one, "ST_Buffer(geom, 1, 2000000000)"), "100000"},
		{steps("{type: buffer, distance: 1, segments: 2000000000}"), "segments"},
		{steps("{type: densify, max_length: 0.0000001}"), "raise max_length"},
		{steps("{type: make_grid, size: 0.0001}"), "raise size"},
		{value(reading("uri: deep.csv"), "ST_GeomFromText(wkt)"), "64"},
		{value(reading("uri: deep.csv"), "ST_GeomFromHEXWKB(wkb)"), "64"},
		{value(reading("uri: deep.csv"), "json_extract(json, '$[0]')"), "JSON"},
		{reading("uri: deep.json"), "100"},
		{reading("uri: deep.geojson"), "deep"},
		{reading("uri: deep.gml"), "deep.gml"},
		{reading("uri: deep.kml"), "deep.kml"},
		{reading("uri: wide.csv"), "65536"},
		{reading("uri: bomb.zip"), "500 times"},
		{reading("uri: bomb.xlsx"), "bomb.xlsx"},
		{reading("uri: bomb.csv.gz"), "500 times"},
		{reading("uri: longname.zip"), "100 deep"},
		{reading("uri: '" + server.URL + "/huge.csv'"), "larger"},
		{reading("uri: '" + server.URL + "', format: oapif, layer: huge"), "larger"},
		{reading("uri: '" + server.URL + "/circle.csv'"), "redirect"},
	} {
		if _, err := s.collect(tt[0]); !isClear(err) || !strings.Contains(err.Error(), tt[1]) {
			t.Errorf("%.200s\ngot %.500v, want %q", tt[0], err, tt[1])
		}
	}
}
