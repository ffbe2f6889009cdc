package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
)

// A check says what the results of a workload must have in common, beside the
// number of rows. Its SQL is DuckDB's; it can use geom and, in a Parquet file,
// file_row_number.
type check struct {
	// Keys lists the columns whose values must be the same, row for row, in any order.
	Keys string `json:"keys"`
	// Sums are numbers that may differ by rounding. Each row's is weighted by a
	// hash of its keys, so that a value on the wrong row shows.
	Sums []string `json:"sums"`
	// Indexed also compares the number of rows in a GeoPackage's spatial index.
	Indexed bool `json:"indexed"`
	// Tolerance is the relative difference allowed in a sum, if not the default.
	Tolerance float64 `json:"-"`
}

// defaultTolerance leaves room for adding millions of doubles in any order.
const defaultTolerance = 1e-9

// A digest sums up a result. peers/digest.py computes it.
type digest struct {
	// Exact holds row counts and hashes, by what they describe.
	Exact map[string]string  `json:"exact"`
	Sums  map[string]float64 `json:"sums"`
}

func (s *settings) digestOf(ctx context.Context, dir, file string, c check) (*digest, error) {
	request, err := json.Marshal(c)
	if err != nil {
		return nil, err
	}
	done, err := s.script(dir, "digest.py", file, string(request)).run(ctx)
	if err != nil {
		return nil, fmt.Errorf("reading the result: %w", err)
	}
	var d digest
	return &d, json.Unmarshal([]byte(lastLines(done.stdout, 1)), &d)
}

// differences lists where got departs from want.
func (c check) differences(got, want *digest) []string {
	tolerance := cmp.Or(c.Tolerance, defaultTolerance)
	return append(
		compare(got.Exact, want.Exact, func(a, b string) bool { return a == b }),
		compare(got.Sums, want.Sums, func(a, b float64) bool { return math.Abs(a-b) <= tolerance*math.Abs(b) })...)
}

func compare[V any](got, want map[string]V, agree func(got, want V) bool) (differences []string) {
	for _, name := range slices.Sorted(maps.Keys(want)) {
		if value, ok := got[name]; !ok {
			differences = append(differences, name+" is missing")
		} else if !agree(value, want[name]) {
			differences = append(differences, fmt.Sprintf("%s is %v, not %v", name, value, want[name]))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(got)) {
		if _, ok := want[name]; !ok {
			differences = append(differences, name+" is extra")
		}
	}
	return differences
}
