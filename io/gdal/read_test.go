package gdal

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/internal/testkit"
	"github.com/gander-geo/gander/io/format"
	"github.com/gander-geo/gander/io/internal/textfile/texttest"
)

// diagonal is 500 points, of which the nth lies at n, n.
func diagonal() [][]string {
	numbers, points := []string{"n INT"}, []string{"geom"}
	for n := range 500 {
		numbers, points = append(numbers, fmt.Sprint(n)), append(points, fmt.Sprintf("POINT (%d %d)", n, n))
	}
	return [][]string{numbers, points}
}

func indexedFormats() map[string]dialect {
	return map[string]dialect{"a.shp": newShapefileDialect(), "a.fgb": &flatGeobufDialect{}, "a.gdb": newGeodatabaseDialect()}
}

// idsIn scans a source of one attribute, which it leaves out.
func idsIn(t *testing.T, r format.Request, box geom.Box) (got []string) {
	testkit.Equal(t, work.Run(t.Context(), 1, func(w *work.Worker) error {
		source := testkit.Must(open(w, r))
		defer source.Close()
		scan := testkit.Must(source.Scan(w, format.Selection{Columns: []bool{true, false, true}, Box: &box, Limits: table.Limits{Rows: 7, Bytes: 1 << 20}}))
		for chunk := testkit.Must(scan.Next()); chunk != nil; chunk = testkit.Must(scan.Next()) {
			b := testkit.Must(chunk(w))
			testkit.Equal(t, b.Columns[1] == nil, true)
			for _, id := range table.Values[int64](b.Columns[0]) {
				got = append(got, fmt.Sprint(id))
			}
		}
		return scan.Close()
	}), nil)
	return got
}

func TestBoxKeepsUnclosedRings(t *testing.T) {
	shapes := slices.Repeat([]string{"POLYGON ((0 0, 0 9, 9 9, 9 0, 0 0))"}, 20)
	numbers := diagonal()[0][:len(shapes)+1]
	r := request(t, made(t, newShapefileDialect(), "a.shp", numbers, append([]string{"geom"}, shapes...)))
	edit(t, r.Path, func(shp []byte) []byte {
		shp[len(shp)-1] = 0x3f // moves the very last vertex
		return shp
	})
	r.Warn = func(string) {}
	testkit.Equal(t, idsIn(t, r, geom.Box{MinX: 4, MinY: 4, MaxX: 5, MaxY: 5}), numbers[1:])
}

func TestBoxKeepsFileOrder(t *testing.T) {
	for name, d := range indexedFormats() {
		r := request(t, made(t, d, name, diagonal()...))
		var want []string
		for _, row := range read(t, r).Values {
			if len(row[1]) == 2 {
				want = append(want, row[0])
			}
		}
		testkit.Equal(t, len(want), 90)
		testkit.Equal(t, idsIn(t, r, geom.Box{MinX: 10, MinY: 0, MaxX: 99, MaxY: 1000}), want)
	}
}

func TestMissingGeometries(t *testing.T) {
	for _, rows := range [][]int{{0}, {250, 251, 400}, {499}} {
		columns := diagonal()
		for n := range 500 {
			if columns[1][n+1] = fmt.Sprintf("LINESTRING (0 0, %d 1)", n); slices.Contains(rows, n) {
				columns[1][n+1] = "NULL"
			}
		}
		got := read(t, request(t, made(t, &flatGeobufDialect{}, "a.fgb", columns...))).Values
		testkit.Equal(t, len(got), 500)
		for n, row := range got {
			testkit.Equal(t, row, []string{fmt.Sprint(n), columns[0][n+1], columns[1][n+1]})
		}
	}
}

func TestGeodatabaseKeepsItsID(t *testing.T) {
	got := read(t, request(t, made(t, newGeodatabaseDialect(), "a.gdb", []string{"name VARCHAR", "Mill"})))
	testkit.Equal(t, got.Schema.Fields[0], table.Field{Name: "OBJECTID", Type: table.Int64.Type()})
	testkit.Equal(t, got.Values, [][]string{{"1", "Mill"}})
}

func TestCutFilesFail(t *testing.T) {
	for name, parts := range map[string][]string{"a.shp": {"a.shp", "a.shx", "a.dbf"}, "a.fgb": {"a.fgb"}, "a.gdb": {"a.gdb/a00000009.gdbtable"}} {
		path := made(t, indexedFormats()[name], name, diagonal()...)
		for _, part := range parts {
			part = filepath.Join(filepath.Dir(path), part)
			whole := testkit.Must(os.ReadFile(part))
			sizes := []int{0, 20, len(whole) / 2}
			for cut := 2; cut < 100; cut += 2 { // some of which fall between features
				sizes = append(sizes, len(whole)-cut)
			}
			for _, size := range sizes {
				edit(t, part, func([]byte) []byte { return whole[:size] })
				r := request(t, path)
				r.Warn = func(string) {}
				if got, err := texttest.Read(t, open, r, 1<<20); err == nil {
					t.Errorf("%s cut to %d of %d bytes gave %d rows", part, size, len(whole), len(got.Values))
				}
			}
			edit(t, part, func([]byte) []byte { return whole })
		}
	}
}

func TestDeletedRecords(t *testing.T) {
	path := made(t, newShapefileDialect(), "a.shp", diagonal()...)
	var want, got []string
	edit(t, withSuffix(path, ".dbf"), func(dbf []byte) []byte {
		start, width := int(binary.LittleEndian.Uint16(dbf[8:])), int(binary.LittleEndian.Uint16(dbf[10:]))
		for n := range 500 {
			if n%7 == 0 || n > 100 && n < 300 || n > 400 {
				dbf[start+n*width] = '*'
			} else {
				want = append(want, fmt.Sprintf("%d %d POINT (%d %d)", n, n, n, n))
			}
		}
		return dbf
	})
	for _, row := range read(t, request(t, path)).Values {
		got = append(got, strings.Join(row, " "))
	}
	testkit.Equal(t, got, want)
}

func TestShapefileEncodings(t *testing.T) {
	for _, c := range []struct {
		page, key, want string
		driver          byte
	}{
		{page: "ANSI 1252\r\n", want: "å"}, {page: "88591", want: "å"}, {page: "1251", driver: 3, want: "е"},
		{driver: 0x65, want: "х"}, {page: "UTF-8", key: "ISO-8859-7", want: "ε"}, {},
	} {
		path := made(t, newShapefileDialect(), "a.shp", []string{"# VARCHAR", "#"})
		edit(t, withSuffix(path, ".cpg"), func([]byte) []byte { return []byte(c.page) })
		edit(t, withSuffix(path, ".dbf"), func(dbf []byte) []byte {
			dbf[29] = c.driver
			return slices.Concat(dbf[:32], bytes.ReplaceAll(dbf[32:], []byte("#"), []byte{0xe5}))
		})
		r := request(t, path)
		if r.Encoding = c.key; c.want == "" {
			readFails(t, r, "not valid UTF-8")
			continue
		}
		got := read(t, r)
		testkit.Equal(t, []string{got.Schema.Fields[1].Name, got.Values[0][1]}, []string{c.want, c.want})
	}
}

func TestSidecarsInAnyCase(t *testing.T) {
	path := made(t, newShapefileDialect(), "ponds.shp", diagonal()...)
	for suffix, name := range map[string]string{".dbf": "PONDS.Dbf", ".shx": "Ponds.SHX", ".prj": "ponds.Prj"} {
		testkit.Equal(t, os.Rename(withSuffix(path, suffix), filepath.Join(filepath.Dir(path), name)), nil)
	}
	got := read(t, request(t, filepath.Dir(path)))
	testkit.Equal(t, got.CRS.String(), "EPSG:25833")
	testkit.Equal(t, got.Values[499], []string{"499", "499", "POINT (499 499)"})
}

func collection(attributes string, members ...string) string {
	return `<?xml version="1.0" encoding="UTF-8"?>
<wfs:FeatureCollection xmlns:wfs="http://www.opengis.net/wfs/2.0" xmlns:gml="http://www.opengis.net/gml/3.2" xmlns:t="urn:town"
 xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xmlns:xlink="http://www.w3.org/1999/xlink" ` + attributes + ">" +
		strings.Join(members, "\n") + "</wfs:FeatureCollection>"
}

func member(kind, system, properties string) string {
	return fmt.Sprintf(`<wfs:member><t:%s gml:id="p.7">%s<t:at><gml:Point %s><gml:pos>60 10</gml:pos></gml:Point></t:at></t:%[1]s></wfs:member>`, kind, properties, system)
}

const latLon = `srsName="urn:ogc:def:crs:EPSG::4258"`

func TestGML(t *testing.T) {
	text := collection("", member("pond", latLon, "<t:seen>1931-05-04T12:00:00</t:seen>"), member("well", latLon, ""),
		member("pond", latLon, "<t:seen>1931-05-04T12:00:00+02:00</t:seen>"))
	r := textRequest(t, "a.gml", text)
	readFails(t, r, "several layers")
	r.Layer = "POND"
	got := read(t, r)
	testkit.Equal(t, got.Layers, []string{"pond", "well"})
	testkit.Equal(t, got.CRS.String(), "EPSG:4258")
	testkit.Equal(t, got.Values, [][]string{{"0", "p.7", "1931-05-04 12:00:00", "POINT (10 60)"}, {"1", "p.7", "1931-05-04 10:00:00", "POINT (10 60)"}})
	testkit.Equal(t, len(testkit.Must(os.ReadDir(filepath.Dir(r.Path)))), 1)

	edit(t, r.Path, func(text []byte) []byte { return text[:bytes.LastIndex(text, []byte("<wfs:member>"))] })
	readFails(t, r, "XML")
}

func TestGMLPages(t *testing.T) {
	r := request(t, "")
	readPages := func(texts ...string) (texttest.Result, error) {
		var pages []string
		for _, text := range texts {
			pages = append(pages, textRequest(t, "page", text).Path)
		}
		return texttest.Read(t, func(w *work.Worker, r format.Request) (format.Source, error) {
			return OpenGMLPages(w, r, pages, testkit.Must(r.Catalog.Lookup("EPSG:4258")))
		}, r, 2000)
	}
	first, empty := collection("", member("pond", "", "<t:code>1.50</t:code>")), collection("")
	got := testkit.Must(readPages(empty, first, collection("", member("pond", latLon, "<t:code>A</t:code><t:depth>2</t:depth>")), empty))
	testkit.Equal(t, got.Columns[2:4], []string{"code VARCHAR", "depth INTEGER"})
	testkit.Equal(t, got.Values, [][]string{{"0", "p.7", "1.50", "NULL", "POINT (10 60)"}, {"1", "p.7", "A", "2", "POINT (10 60)"}})
	testkit.Equal(t, len(testkit.Must(readPages(empty)).Values), 0)
	_, err := readPages(first, strings.TrimSuffix(first, "</wfs:FeatureCollection>"))
	testkit.Fails(t, err, "page 2")
}

func TestFilesLeadNowhere(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("asked for %s", r.URL) }))
	defer server.Close()
	location := fmt.Sprintf(`xsi:schemaLocation="urn:town %s/?SERVICE=WFS&amp;REQUEST=DescribeFeatureType&amp;TYPENAME=t:pond"`, server.URL)
	r := textRequest(t, "a.gml", collection(location, member("pond", latLon, `<t:owner xlink:href="`+server.URL+`/b.gml#x"/>`)))
	testkit.Equal(t, len(read(t, r).Values), 1)
	for _, prefix := range []string{"", "/vsicurl/", "/vsicurl_streaming/", "/vsicurl?url="} {
		edit(t, withSuffix(r.Path, ".xsd"), func([]byte) []byte {
			return []byte(`<schema xmlns="http://www.w3.org/2001/XMLSchema"><include schemaLocation="` + prefix + server.URL + `/b.xsd"/></schema>`)
		})
		r.Warn = func(string) {}
		_, err := texttest.Read(t, open, r, 2000)
		t.Log(prefix, err) // the server is the judge
	}
	readFails(t, textRequest(t, "a.xml", `<OGRVRTDataSource><OGRVRTLayer name="pond"><SrcDataSource>`+r.Path+`</SrcDataSource></OGRVRTLayer></OGRVRTDataSource>`), "not in a vector format")
	readFails(t, textRequest(t, "a.xml", "<OGRWFSDataSource><URL>"+server.URL+"</URL></OGRWFSDataSource>"), "not in a vector format")
	readFails(t, textRequest(t, "a.tab", "!Table\nOpen Table \"b\" Hide\nCreate View a As\n"), "names other files")
}

func TestRarerFormats(t *testing.T) {
	for name, text := range map[string]string{
		"a.kml": `<kml xmlns="http://www.opengis.net/kml/2.2"><Document><Placemark><name>Mill</name><Point><coordinates>10,60</coordinates></Point></Placemark></Document></kml>`,
		"a.gpx": `<gpx version="1.1" xmlns="http://www.topografix.com/GPX/1/1"><wpt lat="60" lon="10"><name>Mill</name></wpt></gpx>`,
		"a.dxf": "0\nSECTION\n2\nENTITIES\n0\nPOINT\n8\nMill\n10\n10\n20\n60\n0\nENDSEC\n0\nEOF\n",
	} {
		got := read(t, textRequest(t, name, text)).Values
		if len(got) != 1 || got[0][0] != "0" || !slices.Contains(got[0], "Mill") || !strings.Contains(got[0][len(got[0])-1], "(10 60") {
			t.Errorf("%s: got %v", name, got)
		}
		readFails(t, textRequest(t, name, text[:len(text)-20]), "")
	}
}
