package format

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/crs"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
)

// Options are the keys of a source that readers act on.
type Options struct {
	Layer     string            `yaml:"layer" doc:"Layer, sheet, table, feature type, collection or sublayer id. Needed when there are several."`
	PageSize  int               `yaml:"page_size" default:"2000" min:"1" doc:"Features to ask a service for at a time."`
	HeaderRow *bool             `yaml:"header_row" doc:"Whether the first row names the columns; true unless set."`
	Records   string            `yaml:"records" doc:"Dot path to the array of records in a JSON file."`
	XField    string            `yaml:"x_field" holds:"source column" doc:"Column of x or longitude. With y_field, it gives each row a point."`
	YField    string            `yaml:"y_field" holds:"source column" doc:"Column of y or latitude."`
	GeomField string            `yaml:"geom_field" holds:"source column" doc:"Column of WKT, hex WKB or GeoJSON that gives each row its geometry."`
	Delimiter string            `yaml:"delimiter" doc:"The character between cells; detected unless set."`
	Decimal   string            `yaml:"decimal" enum:". ," doc:"The decimal mark; a comma in semicolon-separated files unless set."`
	Encoding  string            `yaml:"encoding" doc:"IANA name of the text encoding, such as windows-1252."`
	SkipRows  *int              `yaml:"skip_rows" min:"0" doc:"How many rows lie above the header; titles are detected unless set."`
	Headers   map[string]string `yaml:"headers" doc:"HTTP headers for every request to the source's host."`
}

// Request asks a format to open a source.
type Request struct {
	Options
	// Path is a local file or folder or, for a service, the URI.
	Path string
	// Name is what the user calls the file, with no secrets. The caller puts it
	// in front of every error, so a reader need not.
	Name string
	// Geometry is the source's `geometry` key; nil if it is not set.
	Geometry *bool
	// CRS is the source's `crs` key; nil if it is not set.
	CRS *crs.CRS
	// Retyped names the columns in the source's `types` key. A format whose
	// columns can hold values of other types than they declare passes those on.
	Retyped []string
	// Where is the source's `where` key, for a format that sets [Format.Filters].
	Where   string
	Catalog *crs.Catalog
	// TempDir makes a folder for scratch files, which the run removes.
	TempDir func() (string, error)
	// Allow, if set, may refuse a URL that a redirect or a service's link leads to.
	Allow func(url string) error
	// Warn tells the user something that does not stop the run, from any goroutine.
	Warn func(message string)
}

// Source is an opened data set, which can be scanned any number of times.
type Source interface {
	Info() Info
	Scan(w *work.Worker, s Selection) (Scanner, error)
	Close() error
}

// Info describes a source.
type Info struct {
	// Schema has at most one field of kind Geometry, under any name. Names may
	// repeat: the engine makes them unique.
	Schema table.Schema
	// CRS is the source's own; nil if it states none.
	CRS *crs.CRS
	// Rows is the number of rows, or an estimate; 0 if it is not known.
	Rows int
	// Pieces has the Rows of each of the pieces, such as files or row groups,
	// that can be scanned without the others; nil if there are none.
	Pieces []int
	// NumberRows asks the engine to put a hidden feature id first, counting from 1.
	NumberRows bool
	// NumberName, if set, names that id, which is then a column like any other.
	NumberName string
	// Layers lists all that the file or service holds, where it has layers.
	Layers []string
}

// Columns is a copy of the schema in which the later of columns with one name
// are numbered, and the index of its geometry or -1. The geometry, whose name is
// about to go, gives way to all others.
func (info Info) Columns() (s table.Schema, geometry int) {
	s = table.Schema{Fields: slices.Clone(info.Schema.Fields)}
	geometry = slices.IndexFunc(s.Fields, func(f table.Field) bool { return f.Type.Kind == table.Geometry })
	seen := map[string]bool{}
	for i, field := range s.Fields {
		if name := strings.ToLower(field.Name); i != geometry && seen[name] {
			s.Fields[i].Name = s.FreeName(field.Name)
		} else if i != geometry {
			seen[name] = true
		}
	}
	return s, geometry
}

// Selection says which data a scan is for.
type Selection struct {
	// Columns says, for each field, whether it is used. The others may be nil.
	Columns []bool
	// Box, if set, lets the reader skip features whose bounds lie outside it.
	Box *geom.Box
	// Limits is the size to aim for in a chunk's batch.
	Limits table.Limits
	// Pieces, if set, limits the scan to some of [Info.Pieces].
	Pieces *Span
}

// Span is the places from From up to, but without, To.
type Span struct{ From, To int }

// Scanner cuts a source into chunks, in source order.
type Scanner interface {
	// Next returns nil after the last chunk. Only one goroutine at a time calls
	// it, while others wait, so it should leave the real work to the chunk.
	Next() (Chunk, error)
	// Close is called once no chunk is running.
	Close() error
}

// Chunk decodes one batch, which may be empty. Chunks run at the same time as
// each other and as Next. The batch is the caller's, and its memory is never
// reused. Its geometry may be WKB of any flavour, unchecked: the engine
// normalizes it.
type Chunk func(w *work.Worker) (*table.Batch, error)

// PickLayer finds the wanted layer, by exact name or else ignoring case, or the
// only one if none is named. Its error lists the layers.
func PickLayer(wanted string, layers []string) (int, error) {
	if len(layers) == 0 {
		return 0, diag.Errorf("it has no layers")
	}
	if wanted == "" && len(layers) == 1 {
		return 0, nil
	}
	found := -1
	for i, name := range layers {
		if name == wanted || found < 0 && strings.EqualFold(name, wanted) {
			found = i
		}
	}
	if found >= 0 {
		return found, nil
	}
	problem := fmt.Sprintf("it has no layer %q", wanted)
	if wanted == "" {
		problem = "it has several layers"
	}
	return 0, &LayerError{Layers: layers, Diagnostic: diag.Errorf("%s", problem).
		Hintf("set `layer` to one of: %s", strings.Join(layers, ", "))}
}

// LayerError says that a request names none of the layers that there are.
type LayerError struct {
	*diag.Diagnostic
	Layers []string
}

// Unwrap gives the message and its hint.
func (e *LayerError) Unwrap() error { return e.Diagnostic }
