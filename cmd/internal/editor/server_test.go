package editor

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gander-geo/gander/engine"
	"github.com/gander-geo/gander/io/gdal"
)

// fixture is an editor on a project folder, which has a folder "outside" beside it.
type fixture struct {
	*testing.T
	engine       *engine.Engine
	dir, outside string
	origin, url  string
}

func newFixture(t *testing.T) *fixture {
	registry, top := engine.Builtins(), t.TempDir()
	registry.Formats = append(registry.Formats, gdal.Formats()...)
	f := &fixture{T: t, engine: engine.New(registry), dir: filepath.Join(top, "project"), outside: filepath.Join(top, "outside")}
	f.write("../outside/secret.csv", "key,value\na,hidden\n")
	f.write("data/keys.csv", "key\na\n")
	editor, err := New(f.engine, f.dir, "editor.test")
	f.must(err)
	server := httptest.NewServer(editor)
	f.origin, f.url = server.URL, server.URL+editor.Path()
	t.Cleanup(func() {
		server.Close()
		f.must(editor.Close())
		f.engine.Close()
	})
	return f
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) write(name, content string) {
	path := filepath.Join(f.dir, name)
	f.must(os.MkdirAll(filepath.Dir(path), 0o777))
	f.must(os.WriteFile(path, []byte(content), 0o666))
}

func (f *fixture) read(name string) string {
	f.Helper()
	content, err := os.ReadFile(filepath.Join(f.dir, name))
	f.must(err)
	return string(content)
}

func (f *fixture) send(r *http.Request) (status int, body string) {
	response, err := http.DefaultClient.Do(r)
	f.must(err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	f.must(err)
	return response.StatusCode, string(content)
}

// ask is a GET without a body, and otherwise posts it: text as it is, and the rest as JSON.
func (f *fixture) ask(path string, body any) (status int, answer string) {
	method, content := http.MethodPost, []byte(nil)
	switch body := body.(type) {
	case nil:
		method = http.MethodGet
	case string:
		content = []byte(body)
	default:
		content, _ = json.Marshal(body)
	}
	r, err := http.NewRequest(method, f.url+"api/"+path, bytes.NewReader(content))
	f.must(err)
	return f.send(r)
}

func (f *fixture) expect(want int, path string, body any) string {
	f.Helper()
	status, answer := f.ask(path, body)
	if status != want {
		f.Errorf("%s: status %d, want %d: %s", path, status, want, answer)
	}
	return answer
}

func (f *fixture) preview(d draft) (answer previewAnswer) {
	f.Helper()
	f.must(json.Unmarshal([]byte(f.expect(http.StatusOK, "preview", d)), &answer))
	return answer
}

// reading is a pipeline of one source with these keys, and any further lines.
func reading(source string, lines ...string) draft {
	text := "sources: [{id: a, " + source + "}]\nbase: a\noutput: {path: out.gpkg, layer: a}\n"
	return draft{Name: "p.yaml", Text: text + strings.Join(lines, "\n")}
}

func TestOnlyThePageIsAnswered(t *testing.T) {
	f := newFixture(t)
	for _, tt := range []struct {
		name, url, host, origin string
		want                    int
	}{
		{"the page", f.url, "", "", 200},
		{"its own origin", f.url + "api/files", "", f.origin, 200},
		{"localhost", f.url, "localhost:8000", "", 200},
		{"the host that it listens on", f.url, "editor.test:8000", "", 200},
		{"no token", f.origin + "/", "", "", 403},
		{"no token for the API", f.origin + "/api/files", "", "", 403},
		{"half a token", f.url[:len(f.url)-9] + "/api/files", "", "", 403},
		{"another host", f.url, "localhost.example:8000", "", 403},
		{"another origin", f.url + "api/files", "", "http://elsewhere.example", 403},
		{"another port", f.url + "api/files", "", "http://127.0.0.1:1", 403},
		{"a sandboxed page", f.url + "api/files", "", "null", 403},
	} {
		r, err := http.NewRequest(http.MethodGet, tt.url, nil)
		f.must(err)
		if r.Host = tt.host; tt.origin != "" {
			r.Header.Set("Origin", tt.origin)
		}
		if status, body := f.send(r); status != tt.want {
			t.Errorf("%s: status %d, want %d: %s", tt.name, status, tt.want, body)
		}
	}
}

func TestSaveNoticesOtherChanges(t *testing.T) {
	f := newFixture(t)
	const name = "pipelines/p.yaml"
	var first pipelineFile
	f.must(json.Unmarshal([]byte(f.expect(200, "save", pipelineFile{name, "one", ""})), &first))
	f.expect(409, "save", pipelineFile{name, "a new file of the same name", ""})
	f.must(os.Chmod(filepath.Join(f.dir, name), 0o600))
	f.expect(200, "save", pipelineFile{name, "two", first.Version})
	f.expect(409, "save", pipelineFile{name, "stale", first.Version})
	if info, _ := os.Stat(filepath.Join(f.dir, name)); f.read(name) != "two" || info.Mode().Perm() != 0o600 {
		t.Errorf("the file holds %q, with mode %v", f.read(name), info.Mode())
	}
	f.expect(200, "save", saveRequest{pipelineFile{name, "three", first.Version}, true})
	f.expect(413, "save", pipelineFile{name, strings.Repeat("x", maxBody), ""})
	if left, _ := os.ReadDir(filepath.Join(f.dir, "pipelines")); len(left) != 1 || f.read(name) != "three" {
		t.Errorf("the folder holds %v, and the file %q", left, f.read(name))
	}
}

func TestUploadReplacesOnlyWhenTold(t *testing.T) {
	f := newFixture(t)
	if f.expect(409, "upload?name=keys.csv", "new"); f.read("data/keys.csv") != "key\na\n" {
		t.Error("the file was replaced")
	}
	if f.expect(200, "upload?name=keys.csv&replace=true", "new"); f.read("data/keys.csv") != "new" {
		t.Error("the file was not replaced")
	}
}

func TestTableSortsSearchesAndExports(t *testing.T) {
	f := newFixture(t)
	f.write("t.csv", "name,n\nAsh,10\nelm,\n=1+1,-2\nBeech,9\n")
	csv := "previews/" + f.preview(reading("uri: t.csv, types: {n: INTEGER}")).Rows.ID + "/csv?"
	for query, want := range map[string]string{
		"sort=n":                 "'=1+1,-2\nBeech,9\nAsh,10\nelm,\n",
		"sort=n&descending=true": "Ash,10\nBeech,9\n'=1+1,-2\nelm,\n",
		"sort=name&search=E":     "Beech,9\nelm,\n",
	} {
		if got := f.expect(200, csv+query, nil); got != "name,n\n"+want {
			t.Errorf("%s gives\n%s", query, got)
		}
	}
}

func TestPreviewSaysWhenItIsASample(t *testing.T) {
	f := newFixture(t)
	f.write("t.csv", "n\n"+strings.Repeat("1\n", sampleRows+50))
	if rows := f.preview(reading("uri: t.csv")).Rows; rows.Count != sampleRows || !rows.More || rows.Distorted {
		t.Errorf("a copy gives %+v", rows)
	}
	sorted := reading("uri: t.csv", "steps: [{type: sort, by: [n]}]")
	if rows := f.preview(sorted).Rows; !rows.Distorted {
		t.Errorf("a sort gives %+v", rows)
	}
	sorted.All = true
	rows := f.preview(sorted).Rows
	if rows.Count != sampleRows+50 || rows.More || rows.Distorted {
		t.Errorf("all rows give %+v", rows)
	}
	if page := f.expect(200, "previews/"+rows.ID+"/rows?holding=1234", nil); !strings.Contains(page, `"offset":1200`) {
		t.Errorf("the page that holds a row is %.80s", page)
	}
}
