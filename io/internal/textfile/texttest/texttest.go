// Package texttest drives text formats in tests, without the engine.
//
// [Request] puts a text in a file, [Read] gives what a reader makes of it, and
// [Write] gives what a writer makes of some columns.
package texttest

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/gander-geo/gander/geom/crs"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/cast"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
)

// Opener is a format's Open.
type Opener = func(*work.Worker, format.Request) (format.Source, error)

// Request asks for a new file of the given name and text. A warning fails the test.
func Request(t testing.TB, name, text string) format.Request {
	t.Helper()
	dir := t.TempDir()
	r := format.Request{
		Path:    filepath.Join(dir, name),
		Catalog: crs.NewCatalog(),
		TempDir: func() (string, error) { return dir, nil },
		Warn:    func(message string) { t.Errorf("warning: %s", message) },
	}
	t.Cleanup(r.Catalog.Close)
	if err := os.WriteFile(r.Path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return r
}

// Result is all that a source holds.
type Result struct {
	format.Info
	// Columns are each a name and a type, and Values are rows of SQL's text or NULL.
	Columns []string
	Values  [][]string
}

// Read reads every column, in batches of about the given number of bytes.
func Read(t testing.TB, open Opener, r format.Request, bytes int) (Result, error) {
	t.Helper()
	var result Result
	info, err := Scan(t, open, r, bytes, func(b *table.Batch) {
		for row := range b.Len {
			values := slices.Repeat([]string{"NULL"}, len(b.Columns))
			for i, c := range b.Columns {
				if !c.IsNull(row) {
					values[i] = string(cast.AppendText(nil, c, row))
				}
			}
			result.Values = append(result.Values, values)
		}
	})
	result.Info = info
	for _, f := range info.Schema.Fields {
		result.Columns = append(result.Columns, f.Name+" "+f.Type.String())
	}
	return result, err
}

// Scan is Read, but leaves the batches to visit. A panic fails the test.
func Scan(t testing.TB, open Opener, r format.Request, bytes int, visit func(*table.Batch)) (info format.Info, err error) {
	t.Helper()
	err = run(t, func(w *work.Worker) (err error) {
		source, err := open(w, r)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, source.Close()) }()
		info = source.Info()
		all := slices.Repeat([]bool{true}, len(info.Schema.Fields))
		scanner, err := source.Scan(w, format.Selection{Columns: all, Limits: table.Limits{Rows: 1 << 14, Bytes: bytes}})
		if err != nil {
			return err
		}
		return errors.Join(drain(w, scanner, visit), scanner.Close())
	})
	return info, err
}

func drain(w *work.Worker, scanner format.Scanner, visit func(*table.Batch)) error {
	for {
		chunk, err := scanner.Next()
		if chunk == nil {
			return err
		}
		b, err := chunk(w)
		if err != nil {
			return err
		}
		visit(b)
	}
}

// Write writes batches to a file of the given name, and gives its text.
func Write(t testing.TB, f format.Format, name string, layer format.Layer, batches ...*table.Batch) (string, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	err := run(t, func(w *work.Worker) (err error) {
		sink, err := f.Create(w, format.Target{Path: path})
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, sink.Close()) }()
		writer, err := sink.Layer(w, layer)
		if err != nil {
			return err
		}
		for _, b := range batches {
			write, err := writer.Encode(w, b)
			if err == nil {
				err = write()
			}
			if err != nil {
				return err
			}
		}
		return errors.Join(writer.Finish(w), sink.Finish(w))
	})
	if err != nil {
		return "", err
	}
	text, err := os.ReadFile(path)
	return string(text), err
}

func run(t testing.TB, task func(*work.Worker) error) error {
	t.Helper()
	err := work.Run(t.Context(), 3, task)
	if bug, ok := errors.AsType[*work.Bug](err); ok {
		t.Fatal(bug)
	}
	return err
}
