package trials

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/gander-geo/gander/engine"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/internal/testkit"
	"github.com/gander-geo/gander/io/format"
)

// watched is a registry whose writers say when they reach each moment of their work.
func watched(reach func(moment string)) engine.Registry {
	registry := everything()
	for i, f := range registry.Formats {
		if f.Create != nil {
			registry.Formats[i].Create = func(w *work.Worker, t format.Target) (format.Sink, error) {
				sink, err := f.Create(w, t)
				testkit.Must(t.TempDir())
				return watchedSink{sink, reach}, err
			}
		}
	}
	return registry
}

type watchedSink struct {
	format.Sink
	reach func(string)
}

func (s watchedSink) Layer(w *work.Worker, l format.Layer) (format.LayerWriter, error) {
	writer, err := s.Sink.Layer(w, l)
	s.reach("start " + l.Name)
	return watchedLayer{writer, func() { s.reach("batch " + l.Name) }}, err
}

func (s watchedSink) Finish(w *work.Worker) error {
	s.reach("finishing")
	defer s.reach("finished")
	return s.Sink.Finish(w)
}

type watchedLayer struct {
	format.LayerWriter
	wrote func()
}

func (l watchedLayer) Encode(w *work.Worker, b *table.Batch) (func() error, error) {
	write, err := l.LayerWriter.Encode(w, b)
	return func() error {
		defer l.wrote()
		return write()
	}, err
}

func (l watchedLayer) CopyRows(path string) (bool, error) {
	if copier, ok := l.LayerWriter.(format.RowCopier); ok {
		return copier.CopyRows(path)
	}
	return false, nil
}

// twoLayers is two pipelines that copy in.csv; the second has some steps.
func twoLayers(suffix string, overwrite bool, steps string) string {
	zoom := ""
	if suffix == ".pmtiles" {
		zoom = ", max_zoom: 2"
	}
	return fmt.Sprintf(`name: trial
output: out/o%s
overwrite: %t
pipelines:
- {name: a, base: s, mapping: [], sources: [{id: s, uri: in.csv, %s}], layers: [{layer: a%[5]s}]}
- {name: b, base: s, mapping: [], sources: [{id: s, uri: in.csv, %[3]s}], layers: [{layer: b%[5]s}], steps: [%[4]s]}`,
		suffix, overwrite, pointSource, steps, zoom)
}

// withPrevious writes an output, changes the input, and gives the output's files.
func (s *site) withPrevious(suffix string) map[string]string {
	s.write("in.csv", points(20, "old"))
	succeed(s.run(twoLayers(suffix, true, "")))
	s.write("in.csv", points(500, "new")+"0,"+strings.Repeat("wide", 50)+",10,60\n") // so a .dbf outgrows its scratch file
	return s.files("out")
}

func (s *site) checkUntouched(what string, previous map[string]string) {
	s.Helper()
	if got := s.files("out"); !maps.Equal(got, previous) {
		s.Errorf("%s changed the output; it now has %v", what, slices.Sorted(maps.Keys(got)))
	}
	if left := testkit.Must(os.ReadDir(s.TempDir)); len(left) > 0 {
		s.Errorf("%s left scratch files: %v", what, left)
	}
}

func TestKilledRuns(t *testing.T) {
	if task := strings.Split(os.Getenv(childVariable), "\t"); len(task) > 1 {
		e := engine.New(watched(func(moment string) {
			if moment == task[0] {
				succeed(syscall.Kill(os.Getpid(), syscall.SIGKILL))
			}
		}))
		testkit.Must(testkit.Must(e.Parse("p.yaml", []byte(task[1]))).Run(t.Context(), engine.Options{Dir: task[2], TempDir: task[3], BatchRows: 100}))
		return
	}
	t.Parallel()
	for _, suffix := range fileOutputs() {
		s := newSite(t, everything())
		previous := s.withPrevious(suffix)
		for i, moment := range []string{"start a", "batch a", "batch b", "finishing", "finished"} {
			c := child(t, strings.Join([]string{moment, twoLayers(suffix, i != 2, ""), s.Dir, s.TempDir}, "\t"))
			if output, _ := c.CombinedOutput(); c.ProcessState.ExitCode() != -1 {
				t.Fatalf("%s was not killed at %s: %s", suffix, moment, output)
			}
			visible := s.files("out")
			maps.DeleteFunc(visible, func(name, _ string) bool { return strings.Contains(name, "/.") })
			if !maps.Equal(visible, previous) {
				t.Errorf("%s: a kill at %s changed the output", suffix, moment)
			}
		}
		err := s.run(twoLayers(suffix, true, `{type: filter, where: "CAST(label AS INTEGER) > 0"}`))
		if err == nil || !strings.Contains(err.Error(), "filter") {
			t.Errorf("%s: the second pipeline gave %v", suffix, err)
		}
		s.checkUntouched(suffix+": a failure after the kills", previous)
	}
}

// TestFullDisk caps the size of files, at ever more bytes until the run succeeds.
func TestFullDisk(t *testing.T) {
	if !capped(t) {
		return
	}
	sizes := func(files map[string]string) (all []string) {
		for name, content := range files {
			all = append(all, fmt.Sprint(name, len(content)))
		}
		return slices.Sorted(slices.Values(all))
	}
	var free syscall.Rlimit
	succeed(syscall.Getrlimit(syscall.RLIMIT_FSIZE, &free))
	for _, suffix := range fileOutputs() {
		for _, overwrite := range []bool{true, false} {
			s, whole := newSite(t, everything()), newSite(t, everything())
			previous, _ := s.withPrevious(suffix), whole.withPrevious(suffix)
			succeed(whole.run(twoLayers(suffix, overwrite, "")))
			largest := 0
			for _, content := range whole.files("out") {
				largest = max(largest, len(content))
			}
			for _, room := range []int{0, 150, largest / 8, largest / 2, largest - 1000, largest - 1} {
				succeed(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: uint64(room), Max: free.Max}))
				err := s.run(twoLayers(suffix, overwrite, ""))
				succeed(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &free))
				if err == nil || !isClear(err) {
					t.Errorf("%s with room for %d of %d bytes: %v", suffix, room, largest, err)
				}
				s.checkUntouched(suffix+": a full disk", previous)
			}
			if succeed(s.run(twoLayers(suffix, overwrite, ""))); !slices.Equal(sizes(s.files("out")), sizes(whole.files("out"))) {
				t.Errorf("%s: the next run wrote %v", suffix, sizes(s.files("out")))
			}
		}
	}
}

func TestTwoRunsOnOneOutput(t *testing.T) {
	t.Parallel()
	var others sync.WaitGroup
	for _, suffix := range fileOutputs() {
		second := newSite(t, everything())
		second.withPrevious(suffix)
		var refusal error
		first := newSite(t, watched(func(moment string) {
			if moment == "start b" && refusal == nil {
				refusal = second.run(twoLayers(suffix, false, ""))
				succeed(second.run(reading("uri: in.csv") + "output: {path: out/other.csv, layer: other}")) // it sweeps
			}
		}))
		first.Options = second.Options
		others.Go(func() {
			if err := first.run(twoLayers(suffix, true, "")); err != nil || !strings.Contains(fmt.Sprint(refusal), "another run is writing") {
				t.Errorf("%s: the first run gave %v, and the second %v", suffix, err, refusal)
			}
		})
	}
	others.Wait()
}

func TestRacingAppendsLoseNoRows(t *testing.T) {
	t.Parallel()
	s := newSite(t, everything())
	s.write("in.csv", points(10, "a"))
	failures := make([]error, 6)
	var runs sync.WaitGroup
	for i := range failures {
		runs.Go(func() { failures[i] = s.run(twoLayers(".parquet", false, "")) })
	}
	runs.Wait()
	done := len(slices.DeleteFunc(failures, func(err error) bool { return err != nil }))
	if got := testkit.Must(s.collect(reading("uri: 'out/o/*.parquet'"))).Len(); done == 0 || got != 20*done {
		t.Errorf("%d runs succeeded, and wrote %d rows", done, got)
	}
}

func TestWhatAReplacedFileKeeps(t *testing.T) {
	t.Parallel()
	s := newSite(t, everything())
	s.write("in.csv", "n\n1\n")
	s.write("far/real.dat", "old")
	succeed(os.Chmod(s.path("far/real.dat"), 0o640))
	for link, to := range map[string]string{"link.geojsonl": "far/real.dat", "ahead.geojsonl": "far/later/new.geojsonl"} {
		succeed(os.Symlink(to, s.path(link)))
		succeed(s.run(reading("uri: in.csv") + "output: {layer: a, path: " + link + "}"))
		if got := s.files("far")[to]; testkit.Must(os.Readlink(s.path(link))) != to || !strings.HasPrefix(got, `{"type":"Feature",`) {
			t.Errorf("%s holds %q", to, got)
		}
	}
	if mode := testkit.Must(os.Stat(s.path("far/real.dat"))).Mode(); mode != 0o640 {
		t.Errorf("the mode became %v", mode)
	}
}

func TestPathsThatCannotBeWritten(t *testing.T) {
	t.Parallel()
	s := newSite(t, watched(func(string) { t.Error("the work began") }))
	s.write("in.csv", "n\n1\n")
	s.write("folder.csv/mine", "")
	succeed(syscall.Mkfifo(s.path("pipe.csv"), 0o666))
	succeed(os.Symlink("loop.csv", s.path("loop.csv")))
	cases := map[string]string{
		"path: folder.csv, layer: a":                        "it is a folder",
		"path: pipe.csv, layer: a":                          "not an ordinary file",
		"path: loop.csv, layer: a":                          "symbolic links",
		"path: in.csv/a.csv, layer: a":                      "not a directory",
		"path: o.csv, layers: [{layer: a}, {layer: ../up}]": "cannot have that name",
		"path: o.csv, layers: [{layer: a}, {layer: ..}]":    "cannot have that name",
		"path: o.shp, layers: [{layer: a}, {layer: /up}]":   "cannot have that name",
	}
	if os.Getuid() != 0 { // root may write anywhere
		succeed(os.Mkdir(s.path("shut"), 0o555))
		succeed(os.WriteFile(s.path("shut.csv"), nil, 0o444))
		cases["path: shut/a.csv, layer: a"], cases["path: shut.csv, layer: a"] = "permission denied", "permission denied"
	}
	before := testkit.Must(filepath.Glob(s.path("*")))
	for keys, want := range cases {
		if err := s.run(reading("uri: in.csv") + "output: {" + keys + "}"); !isClear(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", keys, err, want)
		}
	}
	if after := testkit.Must(filepath.Glob(s.path("*"))); !slices.Equal(before, after) {
		t.Errorf("the folder now holds %v", after)
	}
}
