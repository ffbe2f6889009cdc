package engine_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/gander-geo/gander/engine"
)

// modes must all give the same rows.
var modes = []engine.Options{{}, {Threads: 1, BatchRows: 1}, {Threads: 8, BatchRows: 1}, {Threads: 8, BatchRows: 7}, {Spill: true}, {Spill: true, Threads: 8, BatchRows: 1}}

func TestCases(t *testing.T) {
	const root = "../testdata/cases/"
	paths, err := filepath.Glob(root + "*/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	recorder := newRecorder(t)
	for _, path := range paths {
		t.Run(strings.TrimSuffix(strings.TrimPrefix(path, root), ".txtar"), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			files := map[string]string{}
			for _, file := range archive.Files {
				files[file.Name] = string(file.Data)
			}
			runCase(t, recorder, files)
		})
	}
}

func runCase(t *testing.T, recorder *recorder, files map[string]string) {
	dir := layOut(t, files)
	var first map[string]string
	for _, options := range modes {
		options.Dir, options.Params = dir, map[string]string{}
		for _, line := range lines(files["params"]) {
			name, value, _ := strings.Cut(line, "=")
			options.Params[name] = value
		}
		layers, report, err := recorder.run(t, files["pipeline.yaml"], options)
		if wanted, fails := files["error"]; fails {
			checkError(t, err, lines(wanted))
			continue
		} else if err != nil {
			t.Fatalf("%d threads, batches of %d:\n%v", options.Threads, options.BatchRows, err)
		}
		checkWarnings(t, report, lines(files["warnings"]))
		checkCounts(t, report, layers)
		texts := checkLayers(t, layers, files)
		if first == nil {
			first = texts
		} else if !maps.Equal(first, texts) {
			t.Errorf("the rows differ from those of the default mode:\n%v\n%v", texts, first)
		}
		if t.Failed() {
			t.Fatalf("with %d threads, batches of %d and spilling %t", options.Threads, options.BatchRows, options.Spill)
		}
	}
}

func layOut(t testing.TB, files map[string]string) string {
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func lines(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
}

func checkError(t *testing.T, err error, parts []string) {
	if err == nil || len(parts) == 0 {
		t.Fatalf("got error %v, want one with %q", err, parts)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Fatalf("the error lacks %q:\n%v", part, err)
		}
	}
}

func checkWarnings(t *testing.T, report *engine.Report, parts []string) {
	all := report.Warnings.Error()
	if len(report.Warnings) != len(parts) || slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(all, part) }) {
		t.Errorf("want warnings %q, got:\n%s", parts, all)
	}
}

// checkCounts checks the report's sums, and its layers against the rows that were written.
func checkCounts(t *testing.T, report *engine.Report, layers map[string]*layer) {
	balanced := func(c engine.Counts) bool {
		return c.In+c.Added == c.Out+c.Rejected+c.Dropped+c.Merged && min(c.Added, c.Merged, c.Dropped) >= 0
	}
	for _, pipeline := range report.Pipelines {
		for _, s := range pipeline.Steps {
			if !balanced(s.Counts) || len(s.Reads) > 0 && s.In > 0 && s.In != pipeline.Steps[s.Reads[0]].Out {
				t.Errorf("%s: the counts do not add up: %+v", s.Label, s.Counts)
			}
		}
		for _, l := range pipeline.Layers {
			given := pipeline.Steps[l.From].Out
			if l.Rejects {
				given = pipeline.Steps[l.From].Rejected
			}
			if written := layers[l.Name]; !balanced(l.Counts) || l.In != given || written != nil && int(l.Out) != len(written.rows) {
				t.Errorf("layer %s was given %d rows, but counts %+v", l.Name, given, l.Counts)
			}
		}
	}
}

// checkLayers compares each layer with its file, and returns what is fixed of it.
func checkLayers(t *testing.T, layers map[string]*layer, files map[string]string) map[string]string {
	texts := map[string]string{}
	for name := range files {
		if name, isWanted := strings.CutPrefix(name, "want/"); isWanted && layers[name] == nil {
			t.Errorf("layer %s was not written", name)
		}
	}
	for name, got := range layers {
		wanted := files["want/"+name]
		if problem := got.compare(t, lines(wanted)); problem != "" {
			t.Errorf("layer %s: %s\ngot:\n%s", name, problem, got)
		}
		if !strings.Contains(wanted, "*") {
			texts[name] = fmt.Sprint(got)
		}
	}
	return texts
}
