package parquet

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/crs"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/internal/testkit"
	"github.com/gander-geo/gander/io/format"
)

func newCatalog(t testing.TB) *crs.Catalog {
	catalog := crs.NewCatalog()
	t.Cleanup(catalog.Close)
	return catalog
}

// write makes a file of batches.
func write(t testing.TB, l format.Layer, batches ...*table.Batch) (path string, err error) {
	path = filepath.Join(t.TempDir(), "out.parquet")
	return path, work.Run(t.Context(), 1, func(w *work.Worker) error {
		sink := testkit.Must(Format().Create(w, format.Target{Path: path, Metadata: []byte(`{"owner":"me"}`)}))
		defer func() { _ = sink.Close() }()
		layer, err := sink.Layer(w, l)
		if err != nil {
			return err
		}
		for _, b := range batches {
			put, err := layer.Encode(w, b)
			if err != nil {
				return err
			}
			if err := put(); err != nil {
				return err
			}
		}
		if err := layer.Finish(w); err != nil {
			return err
		}
		return sink.Finish(w)
	})
}

// reading says how to read a file; its zero value reads all of it.
type reading struct {
	format.Request
	box     *geom.Box
	limits  table.Limits
	columns []bool
	threads int
}

type result struct {
	format.Info
	batches []*table.Batch
}

func (r result) whole() *table.Batch { return table.Concat(r.Schema, r.batches) }

func (r reading) read(t testing.TB, path string) (got result, err error) {
	r.Path, r.Catalog = path, newCatalog(t)
	if r.limits.Rows == 0 {
		r.limits = table.DefaultLimits()
	}
	if r.threads == 0 {
		r.threads = 3
	}
	err = work.Run(t.Context(), r.threads, func(w *work.Worker) error {
		source, err := Format().Open(w, r.Request)
		if err != nil {
			return err
		}
		defer func() { _ = source.Close() }()
		if got.Info = source.Info(); r.columns == nil {
			r.columns = slices.Repeat([]bool{true}, len(got.Schema.Fields))
		}
		scanner := testkit.Must(source.Scan(w, format.Selection{Columns: r.columns, Box: r.box, Limits: r.limits}))
		var chunks []format.Chunk
		for {
			chunk, err := scanner.Next()
			if err != nil {
				return err
			}
			if chunk == nil {
				break
			}
			chunks = append(chunks, chunk)
		}
		got.batches = make([]*table.Batch, len(chunks))
		return w.ForEach(len(chunks), func(w *work.Worker, i int) (err error) {
			got.batches[i], err = chunks[i](w)
			return err
		})
	})
	return got, err
}
