package trials

import (
	"encoding/binary"
	"encoding/csv"
	"encoding/hex"
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/internal/testkit"
	"github.com/gander-geo/gander/testdata/town"
)

// absurdShapes are hex WKB, by name. They lie over the town, as far as they lie anywhere.
func absurdShapes() map[string]string {
	const marker = 7 // the ordinate that is replaced
	encode := func(wkt string, value float64) string {
		wkt = strings.NewReplacer("A", "500100 6200100", "B", "500900 6200100", "C", "500900 6200700", "D", "500100 6200700").Replace(wkt)
		bits := func(v float64) string {
			return hex.EncodeToString(binary.LittleEndian.AppendUint64(nil, math.Float64bits(v)))
		}
		return strings.NewReplacer(bits(marker), bits(value), bits(-marker), bits(-value)).Replace(hex.EncodeToString(testkit.Must(geom.ParseWKT(nil, wkt))))
	}
	shapes := map[string]string{}
	for _, value := range []float64{math.NaN(), math.Inf(1), math.MaxFloat64, 1e150, 1e18} {
		for _, wkt := range []string{"point (7 6200100)", "linestring (A, 7 -7, C)", "polygon ((A, B, 7 7, -7 6200700, A))"} {
			shapes[fmt.Sprint(wkt, " with ", value)] = encode(wkt, value)
		}
	}
	for _, wkt := range []string{
		"polygon ((A, C, B, D, A))", "polygon ((A, A, A, A))", "polygon ((A, B, A))", "polygon ((A, B, C, D))", "polygon ((A))", "linestring (A)", "linestring (A, A)",
		"polygon ((A, B, C, A), (A, B, C, D, A))", "multipolygon (((A, B, C, A)), empty, ((A, B, C, A)))", "linestring z (A 7, C 1)",
		"geometrycollection (point empty, polygon ((A, C, B, D, A)), geometrycollection (linestring (A, 7 7)))",
	} {
		shapes[wkt] = encode(wkt, math.NaN())
	}
	return shapes
}

// spoiler writes a layer of the town as CSV, with a given shape in its first row, and gives its source.
func (s *site) spoiler(id string) func(shape string) string {
	rows := testkit.Must(s.collect("sources: [" + town.Source(id) + "]\nbase: " + id))
	if !rows.HasGeometry() {
		return func(string) string { return town.Source(id) }
	}
	records, types := make([][]string, rows.Len()+1), ""
	for i, column := range rows.Columns() {
		if records[0] = append(records[0], column.Name); column.Name != "geom" {
			types += fmt.Sprintf("%s: %s, ", column.Name, column.Type)
		}
		for row := range rows.Len() {
			cell, _ := rows.Text(row, i)
			records[row+1] = append(records[row+1], cell)
		}
	}
	return func(shape string) string {
		var text strings.Builder
		records[1][len(records[1])-1] = shape
		succeed(csv.NewWriter(&text).WriteAll(records))
		s.write(id+".csv", text.String())
		return fmt.Sprintf("{id: %s, uri: %[1]s.csv, geom_field: geom, crs: '%s', make_valid: false, types: {%s}}", id, town.CRS, types)
	}
}

// otherWays are uses of steps that their examples leave out.
var otherWays = []step.Example{
	{Base: "plots", Steps: "- type: intersect_overlay\n  source: parks\n  keep: both"},
	{Base: "plots", Steps: "- type: spatial_join\n  source: parks\n  on_multiple: largest_overlap\n  fields: {park: name}"},
	{Base: "streets", Steps: "- type: spatial_join\n  source: parks\n  predicate: crosses\n  match: all\n  fields: {park: name}"},
	{Base: "streets", Steps: "- {type: buffer, distance: -5, join: mitre}"},
	{Base: "streets", Steps: "- {type: dissolve}"},
	{Base: "plots", Steps: "- {type: make_grid, size: 100, shape: hexagon}"},
}

func TestAbsurdShapesInSteps(t *testing.T) {
	if !capped(t) {
		return
	}
	s := newSite(t, everything())
	succeed(os.CopyFS(s.Dir, town.Files))
	examples := slices.Clone(otherWays)
	for _, d := range everything().Steps {
		examples = append(examples, d.Example)
	}
	for _, example := range slices.DeleteFunc(examples, func(e step.Example) bool { return e.Online }) {
		testkit.Must(s.collect(town.Flow(example)))
		for _, id := range town.Layers(example) {
			spoil := s.spoiler(id)
			testkit.Must(s.collect(strings.Replace(town.Flow(example), town.Source(id), spoil(""), 1)))
			for name, shape := range absurdShapes() {
				s.Spill = !s.Spill
				if _, err := s.collect(strings.Replace(town.Flow(example), town.Source(id), spoil(shape), 1)); err != nil && !isClear(err) {
					t.Errorf("%s\nwith %s in %s: %.1500v", example.Steps, name, id, err)
				}
			}
		}
	}
}

const absurdSource = "uri: in.csv, geom_field: shape, crs: '" + town.CRS + "', make_valid: false"

func TestAbsurdShapesInFunctions(t *testing.T) {
	if !capped(t) {
		return
	}
	s := newSite(t, everything())
	literal := regexp.MustCompile(`ST_GeomFromText\('[^']*'\)|ST_Point\([^()]*\)`)
	var calls []string
	for _, f := range everything().Functions {
		if call := literal.ReplaceAllString(f.Example.SQL, "geom"); strings.HasPrefix(f.Name, "ST_") && f.Reduce == nil && call != f.Example.SQL {
			calls = append(calls, call)
		}
	}
	if len(calls) < 70 {
		t.Errorf("only %d functions take a geometry", len(calls))
	}
	for name, shape := range absurdShapes() {
		s.write("in.csv", "shape\n"+shape)
		for _, call := range calls {
			if _, err := s.collect(reading(absurdSource) + fmt.Sprintf("mapping: [{to: a, expr: %q}]", call)); err != nil && (!isClear(err) || !strings.Contains(err.Error(), "row 1")) {
				t.Errorf("%s of %s: %.1500v", call, name, err)
			}
		}
	}
}

func TestAbsurdShapesInWriters(t *testing.T) {
	if !capped(t) {
		return
	}
	s := newSite(t, everything())
	for name, shape := range absurdShapes() {
		s.write("in.csv", "n,shape\n1,"+shape)
		for _, suffix := range fileOutputs() {
			for _, source := range []string{absurdSource, strings.Replace(absurdSource, "false", "true", 1)} {
				err := s.run(reading(source) + "output: {layer: a, path: out" + suffix + "}")
				if err == nil && suffix != ".pmtiles" {
					if _, err := s.collect(reading("make_valid: false, uri: out" + suffix)); err != nil {
						t.Errorf("%s in %s cannot be read back: %v", name, suffix, err)
					}
				} else if err != nil && !isClear(err) {
					t.Errorf("%s in %s: %.1500v", name, suffix, err)
				}
			}
		}
	}
}
