package main

import (
	"fmt"
	"slices"
	"strings"
)

// A sweepCase is a pipeline's steps on a base layer, or a conversion.
type sweepCase struct {
	name, base, steps string
	file              string // the real file that the layers are tiled from
	conversion        *conversion
}

// set is a step that computes columns, from pairs of a name and SQL.
func set(pairs ...string) string {
	var items []string
	for pair := range slices.Chunk(pairs, 2) {
		items = append(items, fmt.Sprintf("{to: %s, expr: %q}", pair[0], pair[1]))
	}
	return "{type: attributes, columns: [" + strings.Join(items, ", ") + "]}"
}

func numbered(key string, values []string) string {
	var items []string
	for i, value := range values {
		items = append(items, fmt.Sprintf("{to: v%d, %s: %q}", i, key, value))
	}
	return "[" + strings.Join(items, ", ") + "]"
}

func compute(sql ...string) string {
	return "{type: attributes, columns: " + numbered("expr", sql) + "}"
}

func funcs(names ...string) string {
	return "{type: attributes, columns: " + numbered("func", names) + "}"
}

func aggregate(by string, sql ...string) string {
	return "{type: dissolve, by: [" + by + "], aggregates: " + numbered("expr", sql) + "}"
}

func sweepCases() (cases []sweepCase) {
	for _, c := range slices.Concat(stepJobs(), awkwardJobs(), functionJobs()) {
		for base := range strings.FieldsSeq(c.bases) {
			cases = append(cases, sweepCase{name: base + "." + c.name, base: base, steps: c.steps})
		}
	}
	for _, w := range formatWorkloads() {
		cases = append(cases, sweepCase{name: "format." + w.name, conversion: w.conversion})
	}
	return cases
}

// A sweepJob gives a case for each of its bases.
type sweepJob struct{ name, bases, steps string }

func stepJobs() []sweepJob {
	const oddAreas = " giant islands holed"
	return []sweepJob{
		{"copy", "trips zones orders wide tagged one_group rivers roads_3d" + oddAreas, ""},
		{"attribute_join", "orders", "{type: attribute_join, source: customers, left: customer, right: code, fields: {n: name}}"},
		{"attribute_join_all", "customers", "{type: attribute_join, source: orders, left: code, right: customer, match: all, fields: {a: amount}}"},
		{"attribute_join_summarize", "customers", "{type: attribute_join, source: orders, left: code, right: customer, match: summarize, fields: {a: {from: amount, how: sum}}}"},
		{"buffer", "stops roads parcels zones rivers roads_3d" + oddAreas, "{type: buffer, distance: 10}"},
		{"buffer_inward", "buildings parcels zones" + oddAreas, "{type: buffer, distance: -2}"},
		{"buffer_far", "roads parcels zones rivers islands", "{type: buffer, distance: 500}"},
		{"buffer_mitre", "roads buildings rivers", "{type: buffer, distance: 10, cap: flat, join: mitre}"},
		{"centroid", "parcels", "{type: centroid}"},
		{"centroid_inside", "buildings holed", "{type: centroid, inside: true}"},
		{"check_geometry", "zones" + oddAreas, "{type: check_geometry}"},
		{"check_coverage", "parcels spot_polygons" + oddAreas, "{type: check_geometry, coverage: true, max_gap_width: 2}"},
		{"clean_coverage", "misaligned parcels_3d spot_polygons" + oddAreas, "{type: clean_coverage, max_gap_width: 2}"},
		{"clip", "roads parcels parcels_3d" + oddAreas, "{type: clip, source: forests}"},
		{"combine_lines", "roads rivers spokes spot_lines", "{type: combine_lines}"},
		{"densify", "roads parcels_3d holed", "{type: densify, max_length: 10}"},
		{"detect_changes", "buildings", "{type: detect_changes, source: buildings, key: [building_id]}"},
		{"dissolve", "trips roads parcels forests misaligned rivers spot_points spot_lines spot_polygons spokes star spiral parcels_3d" + oddAreas, "{type: dissolve}"},
		{"eliminate_slivers", "parcels spot_polygons" + oddAreas, "{type: eliminate_slivers, max_area: 20000}"},
		{"erase", "roads parcels" + oddAreas, "{type: erase, source: buildings}"},
		{"explode", "islands", "{type: explode}"},
		{"fill_holes", "holed islands", "{type: fill_holes}"},
		{"filter", "trips", "{type: filter, where: fare > 20}"},
		{"overlay", "buildings roads parcels rivers roads_3d parcels_3d" + oddAreas, "{type: intersect_overlay, source: zones}"},
		{"overlay_union", "forests", "{type: intersect_overlay, source: reserves, keep: both}"},
		{"limit", "trips", "{type: limit, offset: 1000, count: 1000000000}"},
		{"line_overlay", "roads", "{type: line_overlay, source: lit, fields: {l: lamp}}"},
		{"make_grid", "stops", "{type: make_grid, size: 100, shape: hexagon}"},
		{"make_points", "orders", "{type: make_points, x: 10 + quantity::DOUBLE / 10, y: 59 + amount::DOUBLE / 10000}"},
		{"merge", "trips", "{type: merge, source: stops}"},
		{"nearest", "buildings rivers", "{type: nearest_neighbor, source: stops, distance_field: d}"},
		{"nearest_5_lines", "stops", "{type: nearest_neighbor, source: roads, k: 5, distance_field: d}"},
		{"polygonize", "roads parcels rivers spokes spiral spot_lines" + oddAreas, "{type: polygonize}"},
		{"remove_duplicates", "buildings spot_points", "{type: remove_duplicates, geometry: true}"},
		{"simplify", "roads parcels zones rivers spiral parcels_3d" + oddAreas, "{type: simplify, tolerance: 5}"},
		{"simplify_shared", "parcels parcels_3d spot_polygons" + oddAreas, "{type: simplify, tolerance: 5, shared_boundaries: true}"},
		{"snap_to_grid", "stops roads buildings zones rivers parcels_3d" + oddAreas, "{type: snap_to_grid, grid_size: 0.01}"},
		{"snap_coarsely", "buildings zones" + oddAreas, "{type: snap_to_grid, grid_size: 5}"},
		{"snapshot", "trips", "{type: snapshot, id: kept}"},
		{"sort", "trips", "{type: sort, by: [payment, {from: fare, descending: true}]}"},
		{"join", "trips buildings roads", "{type: spatial_join, source: zones, fields: {z: zone_id}}"},
		{"join_touches", "parcels", "{type: spatial_join, source: parcels, predicate: touches, match: all, fields: {p: parcel_id}}"},
		{"join_largest", "parcels", "{type: spatial_join, source: zones, on_multiple: largest_overlap, fields: {z: zone_id}}"},
		{"join_distance", "buildings", "{type: spatial_join, source: stops, distance: 100, match: all, fields: {s: stop_id}}"},
		{"summarize", "zones" + oddAreas, "{type: spatial_join, source: trips, match: summarize, fields: {n: {how: count}}}"},
		{"split_lines", "roads rivers spokes star spiral spot_lines roads_3d", "{type: split_lines}"},
		{"split_near", "roads spokes", "{type: split_lines, tolerance: 0.01}"},
		{"split_by_zones", "roads", "{type: split_lines, source: zones, tolerance: 1}"},
		{"subdivide", "zones rivers" + oddAreas, "{type: subdivide}"},
	}
}

func awkwardJobs() (jobs []sweepJob) {
	for _, odd := range []string{"giant", "islands", "holed"} {
		jobs = append(jobs,
			sweepJob{"join_" + odd, "points", "{type: spatial_join, source: " + odd + ", fields: {o: id}}"},
			sweepJob{"clip_" + odd, "parcels", "{type: clip, source: " + odd + "}"},
			sweepJob{"nearest_" + odd, "stops", "{type: nearest_neighbor, source: " + odd + ", distance_field: d}"})
	}
	for _, odd := range []string{"rivers", "spot_lines", "spiral", "spokes"} {
		jobs = append(jobs,
			sweepJob{"line_overlay", odd, "{type: line_overlay, source: " + odd + ", fields: {o: id}}"},
			sweepJob{"split_by_itself", odd, "{type: split_lines, source: " + odd + "}"})
	}
	return append(jobs, []sweepJob{
		{"nearest_rivers", "stops", "{type: nearest_neighbor, source: rivers, distance_field: d}"},
		{"join_spot", "spot_points", "{type: spatial_join, source: spot_polygons, fields: {o: id}}"},
		{"nearest_spot", "stops spot_points", "{type: nearest_neighbor, source: spot_points, fields: {o: id}}"},
		{"clip_spot", "spot_polygons", "{type: clip, source: spot_polygons}"},
		{"one_group", "orders", aggregate("", "count(*)", "median(amount::DOUBLE)", "count(DISTINCT customer)")},
		{"tiny_groups", "points", aggregate("id", "count(*)")},
		{"sort", "wide", "{type: sort, by: [c1]}"},
	}...)
}

func functionJobs() []sweepJob {
	const moved = "ST_Translate(geom, 3, 4)"
	return []sweepJob{
		{"conditions", "trips", compute("CASE WHEN fare > 20 THEN payment ELSE 'low' END", "coalesce(nullif(passengers, 1), 0)")},
		{"casts", "orders", compute("amount::DOUBLE::VARCHAR", "ordered::DATE", "amount::DECIMAL(10, 2)")},
		{"text", "orders", compute("upper(trim(product))", "replace(customer, 'C', 'K') || status", "printf('%s-%s', status, quantity)")},
		{"hashes", "orders", compute("md5(customer)", "sha256(customer)")},
		{"regex", "orders", compute(`regexp_extract(ordered, '(\d+)-(\d+)', 2)`, `regexp_replace(product, '\s+', '_', 'g')`, `regexp_matches(customer, '^C0+1')`)},
		{"numbers", "trips", compute("round(sqrt(fare) * ln(fare), 2)", "pow(fare, 1.5) % 7")},
		{"dates", "orders", compute("strftime(strptime(ordered, '%Y-%m-%d'), '%d %B %Y')", "date_trunc('month', ordered::DATE)")},
		{"lists", "tagged", compute("array_to_string(list_sort(list_transform(tags, x -> upper(x))), ',')", "list_distinct(tags)")},
		{"json", "orders", compute("json_extract_string(to_json({'a': product, 'b': amount}), '$.a')")},
		{"aggregates", "orders", aggregate("customer", "sum(amount::DOUBLE)", "mode(product)", "string_agg(status, '' ORDER BY ordered)")},
		{"windows", "trips", compute("rank() OVER (PARTITION BY payment ORDER BY fare)", "lag(fare) OVER ()")},
		{"measures", "parcels", compute("ST_Area(geom)", "ST_Perimeter(geom)", "ST_IsValid(geom)")},
		{"relations", "buildings", compute("ST_Intersects(geom, "+moved+")", "ST_Contains(geom, ST_Centroid(geom))", "ST_Distance(geom, ST_Translate(geom, 50, 0))")},
		{"encodings", "roads", compute("ST_GeomFromText(ST_AsText(geom)) IS NULL", "ST_GeomFromGeoJSON(ST_AsGeoJSON(geom)) IS NULL")},
		{"set_operations", "buildings", compute("ST_Area(ST_Intersection(geom, "+moved+"))", "ST_Area(ST_Union(geom, "+moved+"))")},
		{"hulls", "zones", compute("ST_Area(ST_ConvexHull(geom))", "ST_Area(ST_MinimumRotatedRectangle(geom))", "ST_Area(ST_Buffer(geom, 5))")},
		{"along_lines", "roads", compute("ST_Length(ST_LineSubstring(geom, 0.2, 0.7))", "ST_LineLocatePoint(geom, ST_Centroid(geom))")},
		{"transform", "roads", compute("ST_XMin(ST_Transform(geom, 'EPSG:25833', 'EPSG:3035', true))")},
		{"mapping_funcs", "buildings", funcs("uuid", "seq", "lon", "lat", "mgrs", "geohash", "area")},
		{"geodesic", "parcels", funcs("geodesic_area", "geodesic_length")},
	}
}

// casesOfFile takes the mean length of the file's segments, or a like step between points, to choose distances by.
func casesOfFile(layer, file string, segment float64) (cases []sweepCase) {
	shift := set("geom", fmt.Sprintf("ST_Translate(geom, %g, %[1]g)", 3*segment))
	for _, j := range [][2]string{
		{"copy", ""},
		{"buffer", fmt.Sprintf("{type: buffer, distance: %g}", segment)},
		{"simplify", fmt.Sprintf("{type: simplify, tolerance: %g}", segment)},
		{"buffer_inward", fmt.Sprintf("{type: buffer, distance: %g}", -segment)},
		{"simplify_shared", fmt.Sprintf("{type: simplify, tolerance: %g, shared_boundaries: true}", segment)},
		{"snap_to_grid", fmt.Sprintf("{type: snap_to_grid, grid_size: %g}", segment/100)},
		{"clean_coverage", "{type: clean_coverage}"},
		{"split_lines", "{type: split_lines}"},
		{"polygonize", "{type: polygonize}"},
		{"dissolve", "{type: dissolve}"},
		{"nearest", shift + ", {type: nearest_neighbor, distance_field: gap, source: " + layer + "}"},
		{"join", "{type: spatial_join, match: all, source: " + layer + "}"},
		{"overlay", shift + ", {type: intersect_overlay, source: " + layer + "}"},
	} {
		cases = append(cases, sweepCase{name: layer + "." + j[0], base: layer, steps: j[1], file: file})
	}
	return cases
}
