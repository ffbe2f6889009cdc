package gdal

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/testkit"
	"github.com/gander-geo/gander/io/format"
	"github.com/gander-geo/gander/io/internal/textfile/texttest"
)

func textRequest(t *testing.T, name, text string) format.Request {
	r := texttest.Request(t, name, text)
	r.TempDir = func() (string, error) { return t.TempDir(), nil }
	return r
}

func request(t *testing.T, path string) format.Request {
	r := textRequest(t, "unused", "")
	r.Path = path
	return r
}

func read(t *testing.T, r format.Request) texttest.Result {
	t.Helper()
	result, err := texttest.Read(t, open, r, 2000)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func readFails(t *testing.T, r format.Request, words string) {
	t.Helper()
	r.Warn = func(string) {}
	_, err := texttest.Read(t, open, r, 2000)
	testkit.Fails(t, err, words)
}

// write makes a file in EPSG:25833, in a folder of its own.
func write(t *testing.T, d dialect, name string, columns ...[]string) (path string, warnings []string, err error) {
	t.Helper()
	r := request(t, filepath.Join(t.TempDir(), name))
	schema, b := texttest.Rows(t, columns...)
	target := format.Target{Path: r.Path, TempDir: r.TempDir, Metadata: []byte(`{"by":"us"}`), Warn: func(m string) { warnings = append(warnings, m) }}
	err = work.Run(t.Context(), 1, func(w *work.Worker) (err error) {
		sink := testkit.Must(creator(d)(w, target))
		defer func() { err = errors.Join(err, sink.Close()) }()
		layer, err := sink.Layer(w, format.Layer{Name: "ponds", Schema: schema, CRS: testkit.Must(r.Catalog.Lookup("EPSG:25833"))})
		if err == nil && b.Len > 0 {
			var commit func() error
			if commit, err = layer.Encode(w, b); err == nil {
				err = commit()
			}
		}
		if err != nil {
			return err
		}
		return errors.Join(layer.Finish(w), sink.Finish(w))
	})
	return r.Path, warnings, err
}

func made(t *testing.T, d dialect, name string, columns ...[]string) string {
	t.Helper()
	path, _, err := write(t, d, name, columns...)
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func edit(t *testing.T, path string, change func([]byte) []byte) {
	t.Helper()
	old, _ := os.ReadFile(path) // it may be new
	if err := os.WriteFile(path, change(old), 0o600); err != nil {
		t.Fatal(err)
	}
}

// geodatabaseDialect makes file geodatabases to read.
type geodatabaseDialect struct{ flatGeobufDialect }

func (d geodatabaseDialect) plan(s *sink) (filePlan, error) {
	p, err := d.flatGeobufDialect.plan(s)
	p.driver, p.path, p.options = geodatabaseDriver, s.target.Path, nil
	return p, err
}

func (geodatabaseDialect) complete(*sink) error { return nil }
