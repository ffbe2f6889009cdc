package main

import (
	"fmt"
	"slices"
)

// A workload is one job, done from file to file by gander and by its peers.
//
// To add one, declare it below, write pipelines/NAME.yaml, and give each of its
// Python peers a function NAME in peers/. The pipeline names the inputs and the
// output.
type workload struct {
	name string
	// target is how many times as fast as the fastest peer gander should be.
	target float64
	// contenders can plausibly be fastest; others run only when asked for.
	contenders, others []program
	check              check
	// tutorial replaces pipelines/NAME.yaml and the generated data.
	tutorial *tutorial
	// conversion replaces pipelines/NAME.yaml and the peers' functions.
	conversion *conversion
}

// A tutorial is a pipeline that a program writes, together with its data.
type tutorial struct {
	author   program
	pipeline string // inside the tutorial's folder
}

// Measures of a result's geometry.
const (
	area     = "ST_Area(geom)"
	length   = "ST_Length(geom)"
	border   = "ST_Perimeter(geom)"
	vertices = "ST_NPoints(geom)"
	west     = "ST_XMin(geom)"
	south    = "ST_YMin(geom)"
)

func workloads() []workload {
	by := func(programs ...program) []program { return programs }
	sums := func(measures ...string) []string { return measures }
	const (
		trip     = "trip_id, fare, passengers, payment"
		building = "building_id, kind, height, built"
		parcel   = "parcel_id, ward, land_use, value"
		road     = "road_id, road_name, class, surface, speed_limit"
		zone     = "zone_id, zone_name"
	)
	return append([]workload{{
		name: "point_join", target: 4,
		contenders: by(sedonaDB, pyCanopy), others: by(duckDB, geoPandas, duckSoup),
		check: check{Keys: trip + ", " + zone, Sums: sums(west, south)},
	}, {
		name: "summarize", target: 5,
		contenders: by(sedonaDB, pyCanopy), others: by(duckDB, geoPandas, duckSoup),
		check: check{Keys: zone + ", population, trips", Sums: sums("fares", area)},
	}, {
		name: "nearest", target: 10,
		contenders: by(geoPandas), others: by(duckSoup),
		check: check{Keys: building, Sums: sums("distance", area)}, // stops inside a building tie
	}, {
		name: "overlay_small", target: 20,
		contenders: by(duckDB, shapely), others: by(sedonaDB, geoPandas, geofileops, duckSoup),
		check: check{Keys: building + ", " + zone, Sums: sums(area, border)},
	}, {
		name: "overlay_coverage", target: 4,
		contenders: by(sedonaDB, shapely), others: by(duckDB, geoPandas, geofileops, duckSoup),
		check: check{Keys: parcel + ", " + zone, Sums: sums(area, border)},
	}, {
		name: "overlay_lines", target: 10,
		contenders: by(sedonaDB, shapely), others: by(duckDB, geoPandas, geofileops, duckSoup),
		check: check{Keys: road + ", " + zone, Sums: sums(length)},
	}, {
		name: "erase", target: 4,
		contenders: by(geofileops, sedonaDB), others: by(duckDB, geoPandas, duckSoup),
		check: check{Keys: parcel, Sums: sums(area, border)},
	}, {
		name: "dissolve", target: 2,
		contenders: by(geoPandas), others: by(duckDB, duckSoup),
		check: check{Keys: "ward", Sums: sums("value", area, border)},
	}, {
		name: "buffer", target: 3,
		contenders: by(duckDB, sedonaDB), others: by(geoPandas, duckSoup),
		check: check{Keys: road, Sums: sums(area, border)},
	}, {
		name: "buffer_union", target: 3,
		contenders: by(shapely), others: by(duckDB, duckSoup),
		check: check{Keys: "stops", Sums: sums(area, border)},
	}, {
		name: "split_lines", target: 5,
		contenders: by(shapely), others: by(duckSoup),
		check: check{Sums: sums(length, west, south)}, // shapely's noding drops the columns
	}, {
		name: "line_overlay", target: 6,
		contenders: by(duckSoup),
		// A stretch's ends are defined only to within the step's tolerance.
		check: check{Keys: road + ", lit_id, lamp", Sums: sums(length), Tolerance: 1e-7},
	}, {
		name: "clean_coverage", target: 5,
		contenders: by(shapely), // duck soup loses parts of the polygons that cleaning splits
		check:      check{Keys: "plot_id, land_use", Sums: sums(area, border)},
	}, {
		name: "simplify_shared", target: 4,
		contenders: by(shapely), others: by(duckSoup),
		check: check{Keys: parcel, Sums: sums(area, border, vertices)},
	}, {
		name: "table", target: 2,
		contenders: by(duckDB), others: by(duckSoup),
		check: check{Keys: "order_id, ordered, quantity, amount, product, buyer, stage"},
	}, {
		name: "geopackage", target: 3,
		contenders: by(duckDB, gdal), others: by(geoPandas, duckSoup),
		check: check{Keys: building, Sums: sums(west, south, vertices), Indexed: true},
	}, {
		name: "geojson", target: 4,
		contenders: by(geoPandas), others: by(duckDB, gdal, duckSoup),
		check: check{Keys: road, Sums: sums(length, west, south)},
	}, {
		name: "small", target: 30,
		contenders: by(duckSoup), tutorial: &tutorial{duckSoup, "pipelines/pondsworth.yaml"},
		check: check{Sums: sums(area, length), Tolerance: 1e-6},
	}, {
		name: "distance_join", target: 2,
		contenders: by(sedonaDB, duckDB, pyCanopy), others: by(geoPandas),
		check: check{Keys: building + ", stop_id", Sums: sums(area)},
	}, {
		name: "nearest_5", target: 2,
		contenders: by(sedonaDB),
		check:      check{Keys: building, Sums: sums("distance", area)},
	}, {
		name: "overlay_union", target: 2,
		contenders: by(sedonaDB, duckDB), others: by(geoPandas, geofileops),
		check: check{Keys: "id, name, reserve_id", Sums: sums(area, border)},
	}, {
		name: "sort", target: 2,
		contenders: by(duckDB, sedonaDB),
		check:      check{Keys: "file_row_number, " + trip, Sums: sums(west, south)},
	}, {
		name: "spatialbench_8", target: 2,
		contenders: by(sedonaDB, duckDB, pyCanopy),
		check:      check{Keys: "file_row_number, b_buildingkey, b_name, pickups"},
	}, {
		name: "spatialbench_9", target: 2,
		contenders: by(sedonaDB, duckDB, pyCanopy),
		// Rounding may swap rows whose ratios all but tie, so their places are not keys.
		check: check{Keys: "b_buildingkey, other_key", Sums: sums("area", "other_area", "shared", "iou", "iou * file_row_number"), Tolerance: 1e-6},
	}, {
		name: "spatialbench_12", target: 2,
		contenders: by(sedonaDB, pyCanopy),
		check:      check{Keys: "t_tripkey", Sums: sums("distance", "distance * file_row_number")},
	}}, formatWorkloads()...)
}

// selectWorkloads gives the workloads whose names match a pattern, and whether
// the memory check's name does. No patterns select all workloads.
func selectWorkloads(patterns []string) (selected []workload, memory bool, err error) {
	all := workloads()
	if len(patterns) == 0 {
		return all, false, nil
	}
	for _, pattern := range patterns {
		if pattern == memoryCheck {
			memory = true
		} else if !slices.Contains([]string{preparedCheck, spillCheck, editorCheck}, pattern) &&
			!slices.ContainsFunc(all, func(w workload) bool { return matches(pattern, w.name) }) {
			return nil, false, fmt.Errorf("no workload matches %q; -help lists them", pattern)
		}
	}
	return slices.DeleteFunc(all, func(w workload) bool {
		return !slices.ContainsFunc(patterns, func(pattern string) bool { return matches(pattern, w.name) })
	}), memory, nil
}
