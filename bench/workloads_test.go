package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestEveryWorkloadHasItsPipelineAndPeers(t *testing.T) {
	s := &settings{data: t.TempDir(), Peers: "all"}
	for _, w := range workloads() {
		if w.tutorial != nil {
			continue
		}
		if j, err := s.jobOf(t.Context(), w); err != nil || len(j.sources) == 0 {
			t.Errorf("%s has sources %v: %v", w.name, j.sources, err)
		}
		for _, p := range s.peersOf(w) {
			if p == duckSoup || w.conversion != nil && w.conversion.recipes("in")[p] != nil {
				continue
			}
			module, err := embedded.ReadFile("peers/with_" + strings.ToLower(string(p)) + ".py")
			if err != nil || !regexp.MustCompile(`(?m)^(def )?`+w.name+`(\(| =)`).Match(module) {
				t.Errorf("%s has no function %s: %v", p, w.name, err)
			}
		}
	}
}

func TestSelectWorkloads(t *testing.T) {
	selected, memory, err := selectWorkloads([]string{"buffer*", "memory", "nearest", "buffer"})
	var names []string
	for _, w := range selected {
		names = append(names, w.name)
	}
	if err != nil || !memory || !slices.Equal(names, []string{"nearest", "buffer", "buffer_union"}) {
		t.Errorf("got %v, %v, %v", names, memory, err)
	}
	if _, _, err := selectWorkloads([]string{"buffer", "bufer"}); err == nil {
		t.Error("a misspelled name is accepted")
	}
}

// attemptScript times a shell script in the place of p.
func attemptScript(t *testing.T, p program, script string, timeout time.Duration) attempt {
	t.Helper()
	dir := t.TempDir()
	s := &settings{Runs: 2, Timeout: timeout, prefix: dir, gander: filepath.Join(dir, "bin", "duck-soup")}
	if err := os.Mkdir(filepath.Dir(s.gander), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(s.gander, []byte("#!/bin/sh\n"+script), 0o700); err != nil {
		t.Fatal(err)
	}
	return s.attempt(t.Context(), p, job{dir: dir, output: "out/result.parquet"})
}

func TestEachRunStartsWithoutAResult(t *testing.T) {
	a := attemptScript(t, gander, "test ! -e out/result.parquet && touch out/result.parquet", time.Minute)
	if a.Problem != "" || a.Seconds <= 0 || a.PeakBytes < 100e3 {
		t.Errorf("got %+v", a)
	}
}

func TestAFailureQuotesTheProgram(t *testing.T) {
	if a := attemptScript(t, duckSoup, "echo no such layer >&2; exit 1", time.Minute); !strings.HasSuffix(a.Problem, "no such layer") {
		t.Errorf("got %+v", a)
	}
}

func TestOnlyAPeerMayRunOutOfTime(t *testing.T) {
	const script = "sleep 3600 & wait" // the run ends only if the child is stopped too
	if a := attemptScript(t, duckSoup, script, 50*time.Millisecond); !a.TimedOut || a.Problem != "" {
		t.Errorf("peer: got %+v", a)
	}
	if a := attemptScript(t, gander, script, 50*time.Millisecond); a.Problem == "" {
		t.Errorf("gander: got %+v", a)
	}
}
