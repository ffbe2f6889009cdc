package editor

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
)

func (f *fixture) link(name, target string) {
	f.must(os.MkdirAll(filepath.Dir(filepath.Join(f.dir, name)), 0o777))
	f.must(os.Symlink(target, filepath.Join(f.dir, name)))
}

func (f *fixture) expectOutsideUntouched(files int) {
	f.Helper()
	if entries, _ := os.ReadDir(f.outside); len(entries) != files {
		f.Errorf("outside the project there is %v", entries)
	}
}

func TestFilesStayInTheProject(t *testing.T) {
	f := newFixture(t)
	f.write("../outside/p.yaml", "hidden")
	f.link("pipelines", "../outside")
	f.link("linked.yaml", "../outside/p.yaml")
	f.must(os.RemoveAll(filepath.Join(f.dir, "data")))
	f.link("data", f.outside)
	for _, name := range []string{"../outside/p.yaml", f.outside + "/p.yaml", "pipelines/../../outside/p.yaml", "pipelines/p.yaml", "linked.yaml", "run.sh"} {
		if status, body := f.ask("pipeline?name="+url.QueryEscape(name), nil); status == 200 {
			t.Errorf("%s was read: %s", name, body)
		}
		if status, _ := f.ask("save", saveRequest{pipelineFile{name, "changed", ""}, true}); status == 200 {
			t.Errorf("%s was saved", name)
		}
	}
	for _, name := range []string{"../x.csv", "..", "", "x.csv"} {
		if status, _ := f.ask("upload?name="+name, "x"); status == 200 {
			t.Errorf("%q was uploaded", name)
		}
	}
	if list := f.expect(200, "files", nil); strings.Contains(list, "secret") || f.read("../outside/p.yaml") != "hidden" {
		t.Errorf("the files are %s, and the one outside holds %q", list, f.read("../outside/p.yaml"))
	}
	f.expectOutsideUntouched(2)
}

func TestPipelinesReadOnlyTheProject(t *testing.T) {
	f := newFixture(t)
	f.write("a/b/c/inner.csv", "key\na\n")
	f.write("shapes/s.shp", "")
	f.write("folder.gdb/gdb", "")
	for name, target := range map[string]string{
		"file.csv": "../outside/secret.csv", "away": f.outside, "deep": "a/b/c", "globbed/one.csv": "../../outside/secret.csv",
		"shapes/S.DBF": "../../outside/secret.csv", "folder.gdb/a1.gdbtable": "../../outside/secret.csv", "near.csv": "data/keys.csv",
	} {
		f.link(name, target)
	}
	drafts := []draft{reading("uri: data/keys.csv",
		"mapping: [{to: v, codelist: {source: key, file: file.csv, file_match_col: key, file_value_col: value}}]")}
	for _, uri := range []string{
		"../outside/secret.csv", f.outside + "/secret.csv", f.dir + "/../outside/secret.csv", "file.csv", "away/secret.csv",
		"away/../outside/secret.csv", "deep/../../outside/secret.csv", "../outside/*.csv", "aw*/secret.csv", "globbed/*.csv",
		"shapes/s.shp", "folder.gdb", "file://" + f.outside + "/secret.csv", "/vsizip/../outside/a.zip/b.csv",
	} {
		drafts = append(drafts, reading("uri: '"+uri+"'"))
		if answer := f.expect(400, "inspect", inspectRequest{URI: uri}); !strings.Contains(answer, "outside the project") {
			t.Errorf("inspecting %s gives %s", uri, answer)
		}
	}
	for _, d := range drafts {
		if answer := f.preview(d); answer.Rows != nil || !strings.Contains(answer.Problems.Error(), "outside the project") {
			t.Errorf("%s\ngives %+v and %v", d.Text, answer.Rows, answer.Problems)
		}
	}
	for _, uri := range []string{"data/keys.csv", "./data/../data/keys.csv", f.dir + "/data/keys.csv", "near.csv", "data/*.csv", "deep/inner.csv"} {
		if answer := f.preview(reading("uri: '" + uri + "'")); answer.Rows == nil {
			t.Errorf("%s is refused: %v", uri, answer.Problems)
		}
	}
}

func TestRunsWriteOnlyTheProject(t *testing.T) {
	f := newFixture(t)
	f.link("away", "../outside")
	f.link("dangling.csv", "../outside/new.csv")
	f.link("runs", "../outside")
	for _, path := range []string{"../outside/o.csv", f.outside + "/o.csv", "away/new/o.csv", "missing/../../outside/o.csv", "dangling.csv"} {
		d := reading("uri: data/keys.csv")
		d.Text = strings.Replace(d.Text, "out.gpkg", path, 1)
		events := strings.Split(strings.TrimSpace(f.expect(200, "run", d)), "\n")
		if last := events[len(events)-1]; !strings.Contains(last, `"end":"failed"`) || !strings.Contains(last, "outside the project") {
			t.Errorf("writing %s ends with %s", path, last)
		}
	}
	f.expect(400, "history?name=p.yaml", nil)
	f.expectOutsideUntouched(1)
}

// countConnections starts a server of one CSV file.
func countConnections(t *testing.T) (address string, count *atomic.Int32) {
	count = &atomic.Int32{}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "key\na\n") }))
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			count.Add(1)
		}
	}
	server.Start()
	t.Cleanup(server.Close)
	return server.Listener.Addr().String(), count
}

func TestPreviewsWaitBeforeConnecting(t *testing.T) {
	f := newFixture(t)
	address, connections := countConnections(t)
	host, port, _ := net.SplitHostPort(address)
	file := reading("uri: 'http://" + address + "/a.csv?key=hush'")
	for _, d := range []draft{
		file,
		reading("uri: 'postgresql://me:hush@" + address + "/db', layer: t"),
		reading("format: postgres, uri: 'host=" + host + " port=" + port + " password=hush', layer: t"),
		reading("uri: data/keys.csv", "mapping: [{to: v, codelist: {source: key, file: 'http://"+address+"/a.csv', file_match_col: key, file_value_col: key}}]"),
		reading("uri: data/keys.csv", "steps: [{type: http_lookup, url: 'http://"+address+"/{key}', fields: {v: v}}]"),
	} {
		for _, path := range []string{"check", "columns", "counts"} {
			f.expect(200, path, d)
		}
		answer := f.preview(d)
		if answer.Rows != nil || len(answer.Holds) != 1 || strings.Contains(answer.Holds[0].Label, "hush") || connections.Load() > 0 {
			t.Fatalf("%s\nmade %d connections, and gives %+v", d.Text, connections.Load(), answer)
		}
	}
	file.Grants = []string{f.preview(file).Holds[0].Key}
	if answer := f.preview(file); answer.Rows == nil || answer.Rows.Count != 1 {
		t.Errorf("once granted, it gives %+v", answer)
	}
	address, connections = countConnections(t)
	file.Text = reading("uri: 'http://" + address + "/a.csv'").Text
	if answer := f.preview(file); len(answer.Holds) != 1 || connections.Load() > 0 {
		t.Errorf("the grant also held for another host: %+v", answer)
	}
}
