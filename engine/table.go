package engine

import (
	"errors"
	"slices"
	"sort"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/gander-geo/gander/geom/crs"
	"github.com/gander-geo/gander/internal/arrowconv"
	"github.com/gander-geo/gander/internal/cast"
	"github.com/gander-geo/gander/internal/shapes"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
)

// Table is a layer in memory. It never changes.
type Table struct {
	layer   format.Layer
	catalog *crs.Catalog
	batches []*table.Batch
	ends    []int // of each batch, in rows
}

func (e *Engine) newTable(layer format.Layer) *Table { return &Table{layer: layer, catalog: e.catalog} }

func (t *Table) add(b *table.Batch) error {
	if b.Len > 0 {
		t.batches, t.ends = append(t.batches, b), append(t.ends, t.Len()+b.Len)
	}
	return nil
}

// Name is the layer's name.
func (t *Table) Name() string { return t.layer.Name }

// CRS is the code, or else the name, of the geometry's CRS; empty if it has none.
func (t *Table) CRS() string { return nameOf(t.layer.CRS) }

// Columns lists the columns. Any geometry is the last, named geom.
func (t *Table) Columns() []Column { return columnsOf(t.layer.Schema) }

// HasGeometry reports whether the last column is the rows' geometry.
func (t *Table) HasGeometry() bool { return t.layer.Schema.Geometry() >= 0 }

// InDegrees reports whether the coordinates are longitude and latitude.
func (t *Table) InDegrees() bool { return t.layer.CRS.IsGeographic() }

// IsNumber reports whether a column holds numbers.
func (t *Table) IsNumber(column int) bool { return t.layer.Schema.Fields[column].Type.Kind.IsNumber() }

// Len is the number of rows.
func (t *Table) Len() int {
	if len(t.ends) == 0 {
		return 0
	}
	return t.ends[len(t.ends)-1]
}

func (t *Table) cell(row, column int) (*table.Column, int) {
	at := sort.SearchInts(t.ends, row+1)
	return t.batches[at].Columns[column], row - t.ends[at] + t.batches[at].Len
}

// Text is a value as CAST(… AS VARCHAR) spells it, and false if it is NULL.
func (t *Table) Text(row, column int) (string, bool) {
	c, at := t.cell(row, column)
	if c.IsNull(at) {
		return "", false
	}
	return string(cast.AppendText(nil, c, at)), true
}

// WKB is a row's geometry, which must not be changed; empty if it is NULL or there is none.
func (t *Table) WKB(row int) []byte {
	if !t.HasGeometry() {
		return nil
	}
	c, at := t.cell(row, len(t.layer.Schema.Fields)-1)
	return c.Bytes(at)
}

// Schema describes the records. The geometry is geoarrow.wkb, with its CRS.
func (t *Table) Schema() *arrow.Schema { return arrowSchema(t.layer) }

// Records views the rows as Arrow record batches, which need not be released.
func (t *Table) Records() []arrow.RecordBatch {
	schema, records := t.Schema(), make([]arrow.RecordBatch, len(t.batches))
	for i, b := range t.batches {
		records[i] = arrowconv.ToRecord(schema, b)
	}
	return records
}

// Reproject is the same rows in another CRS, such as "EPSG:4326".
func (t *Table) Reproject(code string) (*Table, error) {
	if t.layer.CRS == nil {
		return nil, errors.New("the rows have no CRS to reproject from")
	}
	target, err := t.catalog.Lookup(code)
	if err != nil {
		return nil, err
	}
	transformer, err := t.catalog.Transformer(t.layer.CRS, target)
	if err != nil {
		return nil, err
	}
	moved, geometry := *t, t.layer.Schema.Geometry()
	moved.layer.CRS, moved.batches = target, slices.Clone(t.batches)
	for i, b := range t.batches {
		column, err := shapes.Reproject(b.Columns[geometry], transformer)
		if err != nil {
			return nil, err
		}
		moved.batches[i] = b.Replace(geometry, column)
	}
	return &moved, nil
}
