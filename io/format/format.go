// Package format is the contract between the engine and the data formats.
//
// A [Format] is one declaration, with a reader, a writer or both. Readers split
// their input into chunks that any worker can decode, and writers encode on any
// worker and leave only the writing itself to be done in order. A format knows
// nothing of reprojection, repair, URLs, archives or swapping files into
// place: the engine, io/input and io/output do those for all of them.
package format

import (
	"io"

	"github.com/gander-geo/gander/geom/work"
)

// Format declares one data format.
type Format struct {
	Name    string // the value of a source's `format` key
	Summary string // one or two sentences, for the manual
	// Suffixes are in lower case, with the dot. The first is the usual one.
	Suffixes []string
	// Schemes mark a URI as this format's, such as "postgresql".
	Schemes []string
	// Service is set if the URI is an address to talk to, rather than a file.
	Service bool
	// Keys are the keys of [Options] that the reader understands, beyond
	// `layer` and `page_size`, and any of `x_field`, `y_field` and `geom_field`.
	Keys []string
	// Recognize, if set, reports whether a file that starts with head is of
	// this format. Among formats that have it, the file decides the reader.
	Recognize func(head []byte) bool
	// Filters is set if the reader applies [Request.Where] itself.
	Filters bool
	// LonLat is set if all geometry that is read is in longitude and latitude.
	LonLat bool
	// Check, if set, finds what Open would refuse in a request, as far as that needs no connection.
	Check func(r Request) error
	// Open describes a source; nil if the format cannot be read.
	Open func(w *work.Worker, r Request) (Source, error)
	// OpenAt, if set, is Open for a remote file, of which only the parts that are
	// read are fetched. The format must have Recognize.
	OpenAt func(w *work.Worker, r Request, file io.ReaderAt, size int64) (Source, error)

	// Create starts an output; nil if the format cannot be written.
	Create func(w *work.Worker, t Target) (Sink, error)
	// Sidecars are the suffixes, in lower case, of files that belong to one of this
	// format with the same stem. Those of an output that is replaced are removed.
	Sidecars []string
	// Untyped is set if a file declares no columns, so that its reader goes by the values.
	Untyped bool
	// Layered is set if one output holds several layers.
	Layered bool
	// Replaces is set if a layered format honours [Target.Replace].
	Replaces bool
	// Key, if set, names the column of numbers from 1 that a layer is given when it is written.
	Key string
	// DefaultCRS, if set, is a layer's CRS when it names none.
	DefaultCRS string
	// SameLayer, if set, reports whether two places in a service are one, however
	// they are spelt. Unless offline, it may ask the service.
	SameLayer func(w *work.Worker, a, b Place, offline bool) bool
}

// Place is a layer of a service.
type Place struct{ URI, Layer string }
