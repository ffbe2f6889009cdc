package engine_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/gander-geo/gander/engine"
	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/io/format"
	"github.com/gander-geo/gander/io/rows"
)

// openWKT reads a whole file that has a shape on each line. A reader of large
// files implements format.Source instead, and hands out chunks.
func openWKT(_ *work.Worker, r format.Request) (format.Source, error) {
	text, err := os.ReadFile(r.Path)
	if err != nil {
		return nil, err
	}
	shapes := rows.NewColumn(rows.Geometry, 0)
	for line := range strings.Lines(string(text)) {
		shape, err := geom.ParseWKT(nil, strings.TrimSpace(line))
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", shapes.Len+1, err)
		}
		shapes.AppendBytes(shape)
	}
	schema := rows.Schema{Fields: []rows.Field{{Name: "geom", Type: rows.Geometry.Type()}}}
	return format.FromBatches(format.Info{Schema: schema}, rows.NewBatch(shapes.Len, shapes)), nil
}

// wktFile is both the sink and its one layer.
type wktFile struct {
	*os.File
	geometry int
}

func createWKT(_ *work.Worker, t format.Target) (format.Sink, error) {
	file, err := os.Create(t.Path)
	return &wktFile{File: file}, err
}

func (f *wktFile) Layer(_ *work.Worker, l format.Layer) (format.LayerWriter, error) {
	if f.geometry = l.Schema.Geometry(); f.geometry < 0 {
		return nil, errors.New("the rows have no geometry")
	}
	return f, nil
}

// Encode runs on many cores at once, and what it returns runs in row order.
func (f *wktFile) Encode(_ *work.Worker, b *rows.Batch) (func() error, error) {
	var text []byte
	for row := range b.Len {
		shape := b.Columns[f.geometry].Geometry(row)
		if shape.IsNull() {
			return nil, rows.Errorf(row, "the geometry is NULL")
		}
		text = append(geom.AppendWKT(text, shape), '\n')
	}
	return func() error {
		_, err := f.Write(text)
		return err
	}, nil
}

func (*wktFile) Finish(*work.Worker) error { return nil }

// Register a format of your own.
func ExampleRegistry_format() {
	ctx, dir := context.Background(), must(os.MkdirTemp("", "wkt"))
	defer func() { _ = os.RemoveAll(dir) }()
	must(0, os.WriteFile(dir+"/in.wkt", []byte("LINESTRING (0 0, 2 4)\nPOINT (7 8)\n"), 0o600))

	registry := engine.Builtins()
	registry.Formats = append(registry.Formats, format.Format{
		Name: "wkt", Suffixes: []string{".wkt"}, Open: openWKT, Create: createWKT,
	})

	e := engine.New(registry)
	defer e.Close()
	pipeline := must(e.Parse("centres", []byte(`
sources: [{id: shapes, uri: in.wkt}]
base: shapes
steps: [{type: centroid}]
output: {path: out.wkt, layer: centres}`)))
	must(pipeline.Run(ctx, engine.Options{Dir: dir}))
	fmt.Print(string(must(os.ReadFile(dir + "/out.wkt"))))
	// Output:
	// POINT (1 2)
	// POINT (7 8)
}
