package main

import (
	"math"
	"strings"
	"testing"
)

func digestWith(rows string, area float64) *digest {
	return &digest{Exact: map[string]string{"rows": rows}, Sums: map[string]float64{"area": area}}
}

func TestDifferences(t *testing.T) {
	for _, tt := range []struct {
		name      string
		got       *digest
		tolerance float64
		want      string
	}{
		{"rounding", digestWith("10", 1000.0000001), 0, ""},
		{"a lost row", digestWith("9", 1000), 0, "rows is 9, not 10"},
		{"a lost sliver", digestWith("10", 999.9999), 0, "area is 999.9999, not 1000"},
		{"a wider tolerance", digestWith("10", 999.9999), 1e-6, ""},
		{"not a number", digestWith("10", math.NaN()), 0, "area is NaN, not 1000"},
		{"another layer", &digest{Exact: map[string]string{"b rows": "10"}}, 0, "rows is missing; b rows is extra; area is missing"},
	} {
		got := strings.Join(check{Tolerance: tt.tolerance}.differences(tt.got, digestWith("10", 1000)), "; ")
		if got != tt.want {
			t.Errorf("%s: got %q, want %q", tt.name, got, tt.want)
		}
	}
}

func TestReport(t *testing.T) {
	own := attempt{Program: gander, Seconds: 2, PeakBytes: 50e6, Digest: digestWith("10", 1000)}
	slow := attempt{Program: duckSoup, Seconds: 120, TimedOut: true}
	for _, tt := range []struct {
		peers        []attempt
		row, failure string
	}{{
		peers: []attempt{slow, {Program: duckDB, Seconds: 9, PeakBytes: 300e6, Digest: digestWith("10", 1000)}},
		row:   "DuckDB | 9.00 s | 300 MB | 4.5x | 4x, met | agree | duck soup over 120.00 s |",
	}, {
		peers:   []attempt{{Program: duckDB, Seconds: 7, PeakBytes: 300e6, Digest: digestWith("11", 1000)}},
		row:     "DuckDB | 7.00 s | 300 MB | 3.5x | 4x, **missed** | **differ** |  |",
		failure: "join, DuckDB: differs from gander: rows is 11, not 10",
	}, {
		peers: []attempt{slow},
		row:   "duck soup | over 120.00 s |  | over 60.0x | 4x, met | not compared |  |",
	}, {
		peers:   []attempt{{Program: duckDB, Problem: "crashed"}},
		row:     " |  |  |  | 4x | **failed** | DuckDB failed |",
		failure: "join, DuckDB: crashed",
	}} {
		attempts := append([]attempt{own}, tt.peers...)
		markDisagreements(attempts, check{})
		r := report{Settings: &settings{}, Workloads: []result{{Name: "join", Target: 4, Attempts: attempts}}}
		if got, want := lastLines(r.markdown(), 1), "| join | 2.00 s |  | 50 MB | "+tt.row; got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
		var failure string
		if err := r.failure(); err != nil {
			failure = lastLines(err.Error(), 1)
		}
		if failure != tt.failure {
			t.Errorf("failure is %q, want %q", failure, tt.failure)
		}
	}
}
