package engine_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/gander-geo/gander/engine"
	"github.com/gander-geo/gander/testdata/town"
)

func TestStepExamples(t *testing.T) {
	archive, err := txtar.ParseFile("../testdata/town/answers.txtar")
	if err != nil {
		t.Fatal(err)
	}
	answers := map[string]string{}
	for _, file := range archive.Files {
		answers[file.Name] = string(file.Data)
	}
	recorder, dir := newRecorder(t), t.TempDir()
	if err := os.CopyFS(dir, town.Files); err != nil {
		t.Fatal(err)
	}
	check := func(t *testing.T, name, pipeline string) {
		layers, report, err := recorder.run(t, pipeline, engine.Options{Dir: dir})
		if err != nil {
			t.Fatal(err)
		}
		checkWarnings(t, report, nil)
		checkLayers(t, layers, map[string]string{"want/" + name: answers[name]})
	}
	for _, d := range engine.Builtins().Steps {
		t.Run(d.Name, func(t *testing.T) {
			if d.Example.About == "" || !strings.Contains(d.Example.Steps+"\n", "type: "+d.Name+"\n") {
				t.Fatal("the step has no example")
			}
			flow := town.Flow(d.Example)
			if d.Example.Online {
				flow = regexp.MustCompile(`https://[\w.]+`).ReplaceAllString(flow, timetableServer(t))
			}
			check(t, d.Name, flow+"output: {path: out.rows, layer: "+d.Name+"}")
		})
	}
	t.Run("first.yaml", func(t *testing.T) {
		first, err := town.Files.ReadFile("first.yaml")
		if err != nil {
			t.Fatal(err)
		}
		check(t, "near_a_stop", strings.Replace(string(first), ".gpkg", ".rows", 1))
	})
}

// timetableServer stands in for the service in http_lookup's example.
func timetableServer(t *testing.T) (url string) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"departures": [{"time": "noon at %s"}, {"time": "later"}]}`, path.Base(r.URL.Path))
	}))
	t.Cleanup(server.Close)
	return server.URL
}
