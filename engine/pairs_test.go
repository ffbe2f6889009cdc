package engine_test

import (
	"fmt"
	"math"
	"runtime"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/gander-geo/gander/engine"
)

// circle is a layer of one polygon, whose WKB has about so many bytes.
func circle(bytes int) string {
	var csv strings.Builder
	csv.WriteString("id,wkt\n0,\"POLYGON ((")
	for i := range bytes / 16 {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(bytes/16))
		fmt.Fprintf(&csv, "%v %v, ", 5e5+1000*cos, 1000*sin)
	}
	return csv.String() + "501000 0))\"\n"
}

// frames is a layer of boxes that each hold the circle.
func frames(count int) string {
	csv := []string{"id,wkt"}
	for id := range count {
		csv = append(csv, fmt.Sprintf(`%d,"POLYGON ((498000 -2000, %d -2000, 502000 2000, 498000 2000, 498000 -2000))"`, id, 502000+id))
	}
	return strings.Join(csv, "\n")
}

// twoLayers is a pipeline that reads the geometry of both files from the column wkt.
func twoLayers(base, source, steps string) string {
	return strings.ReplaceAll(twoTables(base, source, steps), ".csv}", ".csv, geom_field: wkt}")
}

func twoTables(base, source, steps string) string {
	return fmt.Sprintf(`
working_crs: EPSG:32631
sources: [{id: a, uri: %s.csv}, {id: b, uri: %s.csv}]
base: a
steps: [%s]
output: {path: out.rows, layer: out}`, base, source, steps)
}

func liveHeap() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestRowsThatMultiplyStayWithinBounds(t *testing.T) {
	const most = 200 << 20 // every result, or its list of pairs, is over 300 MB
	dir := layOut(t, map[string]string{
		"big.csv": circle(3 << 20), "frames.csv": frames(1000), "few.csv": frames(120),
		"rows.csv": "id,wkt\n" + strings.Repeat("1,\n", 16_000), "matches.csv": "id,wkt\n" + strings.Repeat("1,\n", 2500),
	})
	for _, tt := range []struct {
		base, source, step string
		rows               int64
	}{
		{"big", "frames", "{type: spatial_join, source: b, match: all}", 1000},
		{"big", "few", "{type: intersect_overlay, source: b}", 120},
		{"few", "big", "{type: intersect_overlay, source: b}", 120},
		{"few", "big", "{type: erase, source: b}", 120},
		{"rows", "matches", "{type: attribute_join, source: b, left: id, right: id, match: all}", 40e6},
	} {
		rows, batches, peak, before := int64(0), 0, 0, liveHeap()
		pipeline := parse(t, strings.Replace(twoLayers(tt.base, tt.source, tt.step), "path: out.rows, ", "", 1))
		_, err := pipeline.Stream(t.Context(), engine.Options{Dir: dir, Threads: 4}, func(_ string, b arrow.RecordBatch) error {
			if rows, batches = rows+b.NumRows(), batches+1; batches&(batches-1) == 0 {
				peak = max(peak, liveHeap()-before)
			}
			return nil
		})
		if err != nil || rows != tt.rows || peak > most {
			t.Errorf("%+v: %d rows in %d MB, with error %v", tt, rows, peak>>20, err)
		}
	}
}

// A small limit makes lots of half a megabyte, which end inside rows.
func TestPairsAreTheSameInSmallLots(t *testing.T) {
	big := circle(100 << 10)
	dir := layOut(t, map[string]string{"frames.csv": frames(7), "circles.csv": big + "1,POINT (0 0)\n" + strings.TrimPrefix(big, "id,wkt\n") + "3,\n"})
	recorder := newRecorder(t)
	for _, tt := range []struct {
		base, source, step string
		out, rest          int
	}{
		{"circles", "frames", "{type: intersect_overlay, source: b, fields: {other: id}, rejects: rest}", 14, 2},
		{"circles", "frames", "{type: intersect_overlay, source: b, keep: both, fields: {other: id}}", 14 + 2 + 7, 0},
		{"frames", "circles", "{type: intersect_overlay, source: b, keep: base, fields: {other: id}}", 7 * 3, 0},
	} {
		var want string
		for _, options := range []engine.Options{{}, {Memory: 8 << 20, Threads: 1}, {Memory: 8 << 20, Threads: 8}} {
			options.Dir = dir
			layers, report, err := recorder.run(t, twoLayers(tt.base, tt.source, tt.step+", {type: attributes, columns: [{to: area, expr: ST_Area(geom)}], drop: [wkt]}, {type: centroid}"), options)
			if err != nil {
				t.Fatal(err)
			}
			checkCounts(t, report, layers)
			got := fmt.Sprint(layers["out"], layers["rest"])
			if want == "" {
				want = got
			}
			if got != want || len(layers["out"].rows) != tt.out || tt.rest > 0 && len(layers["rest"].rows) != tt.rest {
				t.Errorf("%s with %d threads gave\n%.2000s", tt.step, options.Threads, got)
			}
		}
	}
}
