package engine_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gander-geo/gander/engine"
)

// scatteredRows has clustered triangles, a few long ones, some NULLs and repeated keys.
func scatteredRows(seed uint64, count int) string {
	r := rand.New(rand.NewPCG(seed, 0))
	var csv strings.Builder
	csv.WriteString("id,key,value,wkt\n")
	for id := range count {
		x, y, size := 5e5+r.NormFloat64()*300+float64(r.IntN(3))*2000, r.NormFloat64()*300, 20*r.Float64()+1
		if id%500 == 0 {
			size = 1500
		}
		shape := fmt.Sprintf(`"POLYGON ((%[1]v %[2]v, %[3]v %[2]v, %[1]v %[4]v, %[1]v %[2]v))"`, x, y, x+size, y+9)
		if id%97 == 0 {
			shape = ""
		}
		fmt.Fprintf(&csv, "%d,k%d,%v,%s\n", id, r.IntN(count/4), r.NormFloat64(), shape)
	}
	return csv.String()
}

func TestStepsGiveTheSameRowsInLittleMemory(t *testing.T) {
	const little = 400 << 10 // each layer takes twice that when loaded
	dir := layOut(t, map[string]string{"a.csv": scatteredRows(1, 2500), "b.csv": scatteredRows(2, 2500)})
	recorder := newRecorder(t)
	run := func(steps string, memory int) (string, error) {
		layers, _, err := recorder.run(t, `
working_crs: EPSG:32631
sources: [{id: a, uri: a.csv, geom_field: wkt}, {id: b, uri: b.csv, geom_field: wkt, types: {value: DOUBLE}}]
base: a
steps: [`+steps+`]
output: {path: out.rows, layer: out}`, engine.Options{Dir: dir, Memory: memory, BatchRows: 200})
		return fmt.Sprint(layers["out"], layers["rest"]), err
	}
	for _, steps := range []string{
		"{type: sort, by: [{from: key, descending: true}]}",
		"{type: remove_duplicates, by: [key], rejects: rest}",
		"{type: dissolve, by: [key], aggregates: [{from: value, how: sum}, {from: id, how: last}]}",
		"{type: attributes, columns: [{to: n, expr: 'row_number() OVER (PARTITION BY key ORDER BY value)'}]}",
		"{type: snapshot, id: s}, {type: attribute_join, source: s, left: key, right: key, match: all, fields: {other: id}}",
		"{type: attribute_join, source: b, left: key, right: key, match: summarize, fields: {v: {from: value, how: sum}}, rejects: rest}",
		"{type: spatial_join, source: b, distance: 3, fields: {other: id}, rejects: rest}",
		"{type: spatial_join, source: b, match: summarize, fields: {v: {from: value, how: sum}}}",
		"{type: nearest_neighbor, source: a, k: 2, exclude_same: key, fields: {other: id}, distance_field: d}",
		"{type: intersect_overlay, source: b, keep: base, fields: {other: id}}",
		"{type: intersect_overlay, source: b, keep: both, fields: {other: id}}",
		"{type: erase, source: b, rejects: rest}",
		"{type: attribute_join, source: b, left: id, right: id, match: summarize, fields: {v: {from: value, how: median}}}",
	} {
		want, err := run(steps, 0)
		if err != nil || len(want) < 50_000 {
			t.Fatalf("%s: %d bytes, %v", steps, len(want), err)
		}
		if got, err := run(steps, little); got != want {
			t.Errorf("%s: the rows differ; error %v", steps, err)
		}
	}
	for _, steps := range []string{
		"{type: polygonize}", "{type: clean_coverage}", "{type: split_lines}", "{type: combine_lines}", "{type: eliminate_slivers, max_area: 5}",
		"{type: simplify, tolerance: 1, shared_boundaries: true}", "{type: detect_changes, source: b, key: [id]}",
		"{type: attributes, columns: [{to: n, expr: 'sum(value) OVER ()'}]}",
	} {
		if _, err := run(steps, little); err == nil || !strings.Contains(err.Error(), "step 1") || !strings.Contains(err.Error(), "--memory") {
			t.Errorf("%s cannot work in parts, but gave %v", steps, err)
		}
	}
}

// tiles is a square of unit squares in no order, but for one in a group of its own.
func tiles(side int) string {
	csv := []string{"key,wkt"}
	for _, i := range rand.New(rand.NewPCG(3, 0)).Perm(side * side) {
		x, y := 500_000+i%side, i/side
		csv = append(csv, fmt.Sprintf(`most,"POLYGON ((%[1]d %[2]d, %[3]d %[2]d, %[3]d %[4]d, %[1]d %[4]d, %[1]d %[2]d))"`, x, y, x+1, y+1))
	}
	return strings.Join(append(csv, `other,"POLYGON ((0 0, 3 0, 0 4, 0 0))"`), "\n")
}

func TestAGroupLargerThanMemoryIsUnitedInPieces(t *testing.T) {
	dir, recorder := layOut(t, map[string]string{"a.csv": tiles(150)}), newRecorder(t) // 2 MB of shapes
	const measure = ", {type: attributes, columns: [{to: area, expr: ST_Area(geom)}, {to: border, expr: ST_Perimeter(geom)}]}"
	for by, want := range map[string]string{"": "[[22501 22506.0 612.0]]", "key": "[[most 22500 22500.0 600.0] [other 1 6.0 12.0]]"} {
		for _, spill := range []bool{false, true} {
			steps := "{type: dissolve, by: [" + by + "], aggregates: [{to: n, how: count}]}" + measure
			layers, _, err := recorder.run(t, twoLayers("a", "a", steps), engine.Options{Dir: dir, Memory: 1 << 20, Spill: spill})
			if err != nil {
				t.Fatal(err)
			}
			if got := fmt.Sprint(withoutShapes(layers["out"])); got != want {
				t.Errorf("by %q: got %s, want %s", by, got, want)
			}
		}
	}
}

func withoutShapes(l *layer) (rows [][]string) {
	for _, row := range l.rows {
		rows = append(rows, row[:len(row)-1])
	}
	return rows
}

func TestGroupsThatFindNoRoomFollowTheOthers(t *testing.T) {
	const groups = 10_000
	csv, want := []string{"key"}, [][]string{}
	for row := range 3 * groups {
		csv = append(csv, fmt.Sprint(row*7%groups))
	}
	for _, key := range csv[1 : 1+groups] {
		want = append(want, []string{key, "3"})
	}
	// One group that comes late is too large for any part.
	csv, want = append(csv, slices.Repeat([]string{"late"}, 20_000)...), append(want, []string{"late", "20000"})
	options := engine.Options{Dir: layOut(t, map[string]string{"a.csv": strings.Join(csv, "\n")}), Memory: 400 << 10, BatchRows: 500}
	layers, _, err := newRecorder(t).run(t, twoTables("a", "a", "{type: dissolve, by: [key], aggregates: [{to: n, how: count}]}"), options)
	if err != nil || !slices.EqualFunc(layers["out"].rows, want, slices.Equal) {
		t.Errorf("got %.300v, %v", fmt.Sprint(layers["out"]), err)
	}
}

func TestFewGroupsNeedNoScratchFiles(t *testing.T) {
	dir, recorder := layOut(t, map[string]string{"a.csv": "key\n" + strings.Repeat("1\n2\n", 50_000), "b.csv": "key\n2\n"}), newRecorder(t)
	options := engine.Options{Dir: dir, Memory: 400 << 10, TempDir: dir + "/a.csv/none"}
	for _, tt := range [][3]string{
		{"a", "{type: dissolve, by: [key], aggregates: [{to: n, how: count}]}", "[[1 50000] [2 50000]]"},
		{"b", "{type: attribute_join, source: b, left: key, right: key, match: summarize, fields: {n: {how: count}}}", "[[2 50000]]"},
	} {
		layers, _, err := recorder.run(t, twoTables(tt[0], "a", tt[1]), options)
		if err != nil || fmt.Sprint(layers["out"].rows) != tt[2] {
			t.Errorf("%s: got %v, %v", tt[1], layers["out"], err)
		}
	}
}

func TestCachedRowsCountTowardsTheLimit(t *testing.T) {
	dir, recorder := layOut(t, map[string]string{"a.csv": scatteredRows(1, 2500)}), newRecorder(t)
	options := engine.Options{Dir: dir, Cache: engine.NewCache(64 << 20)}
	defer options.Cache.Close()
	text := twoLayers("a", "a", "{type: limit, count: 1}, {type: detect_changes, source: b, key: [id]}")
	if _, _, err := recorder.run(t, text, options); err != nil {
		t.Fatal(err)
	}
	options.Memory = 800 << 10
	if _, _, err := recorder.run(t, text, options); !strings.Contains(fmt.Sprint(err), "--memory") {
		t.Errorf("got error %v", err)
	}
}
