package input_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gander-geo/gander/engine"
	"github.com/gander-geo/gander/internal/testkit"
	"github.com/gander-geo/gander/io/gdal"
)

type files map[string]string

func (f files) folder(t *testing.T) string {
	dir := t.TempDir()
	for name, content := range f {
		path := filepath.Join(dir, name)
		testkit.Must(0, os.MkdirAll(filepath.Dir(path), 0o700))
		testkit.Must(0, os.WriteFile(path, []byte(content), 0o600))
	}
	return dir
}

func (f files) zip() string {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for name, content := range f {
		testkit.Must(io.WriteString(testkit.Must(w.Create(name)), content))
	}
	testkit.Must(0, w.Close())
	return packed.String()
}

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	testkit.Must(io.WriteString(w, text))
	testkit.Must(0, w.Close())
	return packed.String()
}

func pipeline(t *testing.T, text string) *engine.Pipeline {
	registry := engine.Builtins()
	registry.Formats = append(registry.Formats, gdal.Formats()...)
	e := engine.New(registry)
	t.Cleanup(e.Close)
	return testkit.Must(e.Parse("p.yaml", []byte(text)))
}

// read spells the rows of a source with these keys, or else its error. More is
// the rest of the pipeline.
func read(t *testing.T, dir, keys, more string) string {
	t.Helper()
	temp := t.TempDir()
	tables, _, err := pipeline(t, fmt.Sprintf("sources:\n- {id: s, %s}\n%s\nbase: s\noutput: {layer: out}", keys, more)).
		Collect(t.Context(), engine.Options{Dir: dir, TempDir: temp})
	if left := testkit.Must(os.ReadDir(temp)); len(left) > 0 {
		t.Errorf("%s left scratch files", keys)
	}
	if err != nil {
		return err.Error()
	}
	var text strings.Builder
	for row := range tables[0].Len() {
		for i, column := range tables[0].Columns() {
			if cell, ok := tables[0].Text(row, i); ok {
				fmt.Fprintf(&text, "%s=%s ", column.Name, cell)
			}
		}
		text.WriteString("|")
	}
	return text.String()
}

// expect wants just these rows or, if want does not end as rows do, an error that holds it.
func expect(t *testing.T, got, want string) {
	t.Helper()
	if got != want && (strings.HasSuffix(want, "|") || !strings.Contains(got, want)) {
		t.Errorf("got %.600s\nwant %s", got, want)
	}
}

// converted gives the files that a CSV with a WKT column becomes.
func converted(t *testing.T, csv, name, crs string) files {
	dir := files{"in.csv": csv}.folder(t)
	testkit.Must(pipeline(t, fmt.Sprintf("sources: [{id: s, uri: in.csv, geom_field: wkt, crs: '%s'}]\nbase: s\noutput: {path: out/%s, layer: out}", crs, name)).
		Run(t.Context(), engine.Options{Dir: dir}))
	made := files{}
	for _, file := range testkit.Must(os.ReadDir(dir + "/out")) {
		made[file.Name()] = string(testkit.Must(os.ReadFile(dir + "/out/" + file.Name())))
	}
	return made
}
