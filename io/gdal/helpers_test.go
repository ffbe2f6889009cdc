package gdal

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/table"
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
	const batchRows = 2 // so that the file is joined from pieces
	r := request(t, filepath.Join(t.TempDir(), name))
	schema, b := texttest.Rows(t, columns...)
	target := format.Target{Path: r.Path, TempDir: r.TempDir, Metadata: []byte(`{"by":"us"}`), Warn: func(m string) { warnings = append(warnings, m) }}
	err = work.Run(t.Context(), 3, func(w *work.Worker) (err error) {
		sink := testkit.Must(newSink(d, target))
		defer func() { err = errors.Join(err, sink.Close()) }()
		layer, err := sink.Layer(w, format.Layer{Name: "ponds", Schema: schema, CRS: testkit.Must(r.Catalog.Lookup("EPSG:25833"))})
		for from := 0; err == nil && from < b.Len; from += batchRows {
			var commit func() error
			if commit, err = layer.Encode(w, b.Slice(from, min(b.Len, from+batchRows))); err == nil {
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

// wholeDialect has GDAL write all the rows as one file.
type wholeDialect struct {
	dialect
	plan    func(*sink) (filePlan, error)
	batches []*table.Batch
}

func (d *wholeDialect) keep(_ *sink, b *table.Batch) (func(), error) {
	return func() { d.batches = append(d.batches, b) }, nil
}

func (d *wholeDialect) finish(_ *work.Worker, s *sink) error {
	return s.writeFile(testkit.Must(d.plan(s)), s.target.Path, table.Concat(s.stored, d.batches))
}

// newGeodatabaseDialect makes file geodatabases to read.
func newGeodatabaseDialect() dialect {
	return &wholeDialect{dialect: &flatGeobufDialect{}, plan: func(s *sink) (filePlan, error) {
		p := planHeader(s)
		p.driver, p.options = geodatabaseDriver, nil
		return p, nil
	}}
}
