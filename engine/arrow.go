package engine

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/gander-geo/gander/geom/crs"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/arrowconv"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
)

// extensionMetadata is the key of a field's GeoArrow metadata, a JSON object.
const extensionMetadata = "ARROW:extension:metadata"

type geoArrowMetadata struct {
	CRS json.RawMessage `json:"crs,omitempty"` // PROJJSON, or a string of any other form
}

// Input is rows that a program supplies for a source.
type Input struct {
	open func(*crs.Catalog) (format.Source, error)
}

// FromArrow supplies the records of a reader, which one run uses up. The
// geometry is the first field that is marked geoarrow.wkb, in the CRS of its
// metadata; a source's `geom_field` may name any binary or text field instead.
func FromArrow(reader array.RecordReader) Input {
	return Input{func(catalog *crs.Catalog) (format.Source, error) {
		schema, err := arrowconv.FromSchema(reader.Schema())
		if err != nil {
			return nil, err
		}
		source := &arrowSource{reader: reader, info: format.Info{Schema: schema}}
		geometry := slices.IndexFunc(schema.Fields, func(f table.Field) bool { return f.Type.Kind == table.Geometry })
		if geometry < 0 {
			return source, nil
		}
		for i := geometry + 1; i < len(schema.Fields); i++ {
			if schema.Fields[i].Type.Kind == table.Geometry {
				schema.Fields[i].Type = table.Blob.Type()
			}
		}
		source.info.CRS, err = crsOf(reader.Schema().Field(geometry), catalog)
		return source, err
	}}
}

func crsOf(field arrow.Field, catalog *crs.Catalog) (*crs.CRS, error) {
	text, _ := field.Metadata.GetValue(extensionMetadata)
	if extension, ok := field.Type.(arrow.ExtensionType); ok {
		text = extension.Serialize()
	}
	var metadata geoArrowMetadata
	if text == "" {
		return nil, nil
	} else if err := json.Unmarshal([]byte(text), &metadata); err != nil {
		return nil, err
	}
	definition := string(metadata.CRS)
	_ = json.Unmarshal(metadata.CRS, &definition) // takes the quotes off a string
	if definition == "" || definition == "null" {
		return nil, nil
	}
	return catalog.Parse(definition)
}

func arrowSchema(layer format.Layer) *arrow.Schema {
	schema, geometry := arrowconv.ToSchema(layer.Schema), layer.Schema.Geometry()
	if layer.CRS == nil || layer.CRS.PROJJSON() == "" {
		return schema
	}
	fields := schema.Fields()
	metadata := fields[geometry].Metadata.ToMap()
	metadata[extensionMetadata] = `{"crs":` + layer.CRS.PROJJSON() + "}"
	fields[geometry].Metadata = arrow.MetadataFrom(metadata)
	return arrow.NewSchema(fields, nil)
}

// arrowSource is its own one scanner.
type arrowSource struct {
	reader  array.RecordReader
	info    format.Info
	scanned bool
	record  arrow.RecordBatch // the reader's current one
	next    int64             // its first row that is in no chunk yet
	rows    int64             // in a chunk
}

func (s *arrowSource) Info() format.Info { return s.info }

func (s *arrowSource) Scan(_ *work.Worker, selection format.Selection) (format.Scanner, error) {
	if s.scanned {
		return nil, errors.New("an Arrow reader can feed only one pipeline")
	}
	s.scanned, s.rows = true, int64(selection.Limits.Rows)
	return s, nil
}

func (s *arrowSource) Next() (format.Chunk, error) {
	for s.record == nil || s.next == s.record.NumRows() {
		if !s.reader.Next() {
			return nil, s.reader.Err()
		}
		s.record, s.next = s.reader.RecordBatch(), 0
	}
	part := s.record.NewSlice(s.next, min(s.next+s.rows, s.record.NumRows()))
	s.next += part.NumRows()
	return func(*work.Worker) (*table.Batch, error) {
		defer part.Release()
		return arrowconv.CopyRecord(s.info.Schema, part) // the reader may reuse its memory
	}, nil
}

func (*arrowSource) Close() error { return nil }
