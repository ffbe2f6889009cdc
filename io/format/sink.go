package format

import (
	"github.com/gander-geo/gander/geom/crs"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/table"
)

// Target asks a format to start an output.
type Target struct {
	// Path is the file to make or, for a service, the URI. The file lies in a
	// private folder, all of whose files are synced and swapped into place
	// afterwards, so sidecars go beside it.
	Path string
	// Keep is `overwrite: false`. A service or layered format then keeps the
	// layers that are there, and appends to one with the same columns and CRS;
	// a layered format finds a copy of the previous file, if any, at Path.
	Keep bool
	// Replace, which comes only with Keep, has a layer that is written take the
	// place of the one of its name, rather than add to it.
	Replace bool
	// Metadata is the pipeline file's `metadata`, as a JSON object; nil if none.
	Metadata []byte
	Catalog  *crs.Catalog
	// TempDir makes a folder for scratch files, which the run removes.
	TempDir func() (string, error)
	// Warn tells the user something that does not stop the run, from any goroutine.
	Warn func(message string)
}

// Sink is an output being written. Several of its layers may be open at once,
// but apart from Encode no two calls on it or on its layers ever overlap.
type Sink interface {
	Layer(w *work.Worker, l Layer) (LayerWriter, error)
	// Finish completes the output, once every pipeline has succeeded.
	Finish(w *work.Worker) error
	// Close frees what the sink and its layers hold. It is always called, and
	// without Finish it abandons the output.
	Close() error
}

// Layer describes the rows of an output layer.
type Layer struct {
	Name string
	// Schema has the active geometry, if any, last. Other columns of kind
	// Geometry are written as blobs.
	Schema table.Schema
	// CRS is nil if the rows have none.
	CRS              *crs.CRS
	MinZoom, MaxZoom int // for tiles
}

// LayerWriter takes one layer's rows.
type LayerWriter interface {
	// Encode does all the work on a batch that needs no order, on many workers
	// at once. The batch is never empty, and lacks no column. The write that it
	// returns is called later, in row order. A value that the format cannot
	// hold is a diag.RowError that names the column.
	Encode(w *work.Worker, b *table.Batch) (write func() error, err error)
	// Finish is called after the last write.
	Finish(w *work.Worker) error
}

// RowCopier is a [LayerWriter] that may be able to take over the rows of an
// earlier file with the same columns byte for byte, before its first write.
type RowCopier interface {
	CopyRows(path string) (copied bool, err error)
}
