package engine_test

import (
	"fmt"
	"math/rand/v2"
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
		"{type: erase, source: b, rejects: rest}",
	} {
		want, err := run(steps, 0)
		if err != nil || len(want) < 50_000 {
			t.Fatalf("%s: %d bytes, %v", steps, len(want), err)
		}
		if got, err := run(steps, little); got != want {
			t.Errorf("%s: the rows differ; error %v", steps, err)
		}
	}
	for _, steps := range []string{"{type: polygonize}", "{type: attributes, columns: [{to: n, expr: 'sum(value) OVER ()'}]}"} {
		if _, err := run(steps, little); err == nil || !strings.Contains(err.Error(), "step 1") || !strings.Contains(err.Error(), "--memory") {
			t.Errorf("%s cannot work in parts, but gave %v", steps, err)
		}
	}
}
