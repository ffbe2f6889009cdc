package gdal

/*
#include <stdlib.h>
#include "late.h"

static int gander_schema(struct ArrowArrayStream *s, struct ArrowSchema *out) { return s->get_schema(s, out); }
static void gander_forget(struct ArrowSchema *s) { s->release = NULL; }
static void gander_view(struct ArrowSchema *view, struct ArrowSchema *s) { *view = *s; view->release = gander_forget; }
static int gander_next(struct ArrowArrayStream *s, struct ArrowArray *out) { return s->get_next(s, out); }
static void gander_release(struct ArrowArrayStream *s) { if (s->release) s->release(s); }
*/
import "C"

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/cdata"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/internal/arrowconv"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
)

var errUnreadable = errors.New("its features cannot be read")

// dataset is an open file and one of its layers, for one goroutine at a time.
// Its methods run inside [reporter.call].
type dataset struct {
	handle C.GDALDatasetH
	layer  C.OGRLayerH
	stream *C.struct_ArrowArrayStream // nil unless a read is under way
	schema *arrow.Schema              // of the stream
	// general turns off the FlatGeobuf driver's own, faster way of filling batches.
	general bool
}

func (d *dataset) open(c *arena, path string, drivers, options []string) error {
	// The @ keeps other drivers from warning of an option that they lack. With any
	// other READ_MODE, a layer of a saved WFS response may end at the first feature of another.
	options = append([]string{"@READ_MODE=STANDARD", "@WRITE_GFS=NO", "@DOWNLOAD_SCHEMA=NO", "@USE_SCHEMA_IMPORT=NO"}, options...)
	d.handle = C.late_GDALOpenEx(c.text(path), C.GDAL_OF_VECTOR|C.GDAL_OF_READONLY|C.GDAL_OF_INTERNAL, c.list(drivers...), c.list(options...), nil)
	if d.handle == nil {
		return diag.Errorf("it is damaged, or not in a vector format that gander reads")
	}
	return nil
}

func (d *dataset) close() {
	d.endStream()
	if d.handle != nil {
		C.late_GDALClose(d.handle)
		d.handle = nil
	}
}

func (d *dataset) driver() string {
	return C.GoString(C.late_GDALGetDriverShortName(C.late_GDALGetDatasetDriver(d.handle)))
}

func (d *dataset) layerNames() []string {
	names := make([]string, C.late_GDALDatasetGetLayerCount(d.handle))
	for i := range names {
		names[i] = C.GoString(C.late_OGR_L_GetName(C.late_GDALDatasetGetLayer(d.handle, C.int(i))))
	}
	return names
}

func (d *dataset) useLayer(c *arena, i int) error {
	if d.layer = C.late_GDALDatasetGetLayer(d.handle, C.int(i)); d.layer == nil {
		return errUnreadable
	}
	if d.driver() == "OSM" { // which otherwise keeps the other layers' features in memory
		C.late_GDALDatasetExecuteSQL(d.handle, c.text("SET interest_layers="+C.GoString(C.late_OGR_L_GetName(d.layer))), nil, nil)
	}
	return nil
}

// count is the layer's number of features. Unless it may scan, it is -1 where the file does not say.
func (d *dataset) count(c *arena, scan bool) int {
	if !scan && C.late_OGR_L_TestCapability(d.layer, c.text(C.OLCFastFeatureCount)) == 0 {
		return -1
	}
	return int(C.late_OGR_L_GetFeatureCount(d.layer, 1))
}

func (d *dataset) idName() string { return C.GoString(C.late_OGR_L_GetFIDColumn(d.layer)) }

func (d *dataset) metadata(c *arena, domain, name string) string {
	return C.GoString(C.late_GDALGetMetadataItem(C.GDALMajorObjectH(d.layer), c.text(name), c.text(domain)))
}

// crsText is the layer's CRS as WKT; "" if it has none.
func (d *dataset) crsText(c *arena) string {
	system := C.late_OGR_L_GetSpatialRef(d.layer)
	if system == nil || C.late_OSRIsLocal(system) != 0 {
		return ""
	}
	var text *C.char
	C.late_OSRExportToWktEx(system, &text, c.list("FORMAT=WKT2_2019"))
	defer C.late_VSIFree(unsafe.Pointer(text))
	return C.GoString(text)
}

// holdsTimestamps reports whether a column of the whole stream is of date and time.
func (d *dataset) holdsTimestamps(column int) bool {
	definition, field := C.late_OGR_L_GetLayerDefn(d.layer), C.int(column-1)
	return field >= 0 && field < C.late_OGR_FD_GetFieldCount(definition) &&
		C.late_OGR_Fld_GetType(C.late_OGR_FD_GetFieldDefn(definition, field)) == C.OFTDateTime
}

// startStream reads from the first feature. The columns are the feature id, and
// then those of the attributes and geometries that are wanted; with nil, all.
func (d *dataset) startStream(c *arena, wanted []bool, box *geom.Box, rows int) error {
	d.endStream()
	definition := C.late_OGR_L_GetLayerDefn(d.layer)
	ignored := func(i C.int) C.int {
		if wanted == nil || wanted[i+1] {
			return 0
		}
		return 1
	}
	// By position, since names may repeat.
	attributes := C.late_OGR_FD_GetFieldCount(definition)
	for i := range attributes {
		C.late_OGR_Fld_SetIgnored(C.late_OGR_FD_GetFieldDefn(definition, i), ignored(i))
	}
	for i := range C.late_OGR_FD_GetGeomFieldCount(definition) {
		C.late_OGR_GFld_SetIgnored(C.late_OGR_FD_GetGeomFieldDefn(definition, i), ignored(attributes+i))
	}
	if box != nil {
		C.late_OGR_L_SetSpatialFilterRect(d.layer, C.double(box.MinX), C.double(box.MinY), C.double(box.MaxX), C.double(box.MaxY))
	} else if C.late_OGR_L_GetSpatialFilter(d.layer) != nil {
		C.late_OGR_L_SetSpatialFilter(d.layer, nil)
	}
	C.late_OGR_L_ResetReading(d.layer)

	d.stream = (*C.struct_ArrowArrayStream)(C.calloc(1, C.sizeof_struct_ArrowArrayStream))
	// As text, each time keeps its own offset or lack of one.
	options := c.list("INCLUDE_FID=YES", "DATETIME_AS_STRING=YES", fmt.Sprint("MAX_FEATURES_IN_BATCH=", rows))
	schema := c.zeroed(C.sizeof_struct_ArrowSchema)
	if !C.late_OGR_L_GetArrowStream(d.layer, d.stream, options) || C.gander_schema(d.stream, (*C.struct_ArrowSchema)(schema)) != 0 {
		return errUnreadable
	}
	defer cdata.ReleaseCArrowSchema((*cdata.CArrowSchema)(schema))
	view := c.zeroed(C.sizeof_struct_ArrowSchema)
	c.viewSchema((*C.struct_ArrowSchema)(view), (*C.struct_ArrowSchema)(schema))
	var err error
	d.schema, err = cdata.ImportCArrowSchema((*cdata.CArrowSchema)(view))
	return err
}

// viewSchema makes a copy that owns nothing. Arrow's importer releases each
// child by itself, after which GDAL would never free that child.
func (c *arena) viewSchema(view, schema *C.struct_ArrowSchema) {
	nested := func(original *C.struct_ArrowSchema) *C.struct_ArrowSchema {
		own := (*C.struct_ArrowSchema)(c.zeroed(C.sizeof_struct_ArrowSchema))
		c.viewSchema(own, original)
		return own
	}
	C.gander_view(view, schema)
	if schema.dictionary != nil {
		view.dictionary = nested(schema.dictionary)
	}
	if schema.n_children > 0 {
		view.children = (**C.struct_ArrowSchema)(c.zeroed(uintptr(schema.n_children) * unsafe.Sizeof(view)))
		for i, child := range unsafe.Slice(schema.children, schema.n_children) {
			unsafe.Slice(view.children, view.n_children)[i] = nested(child)
		}
	}
}

func (d *dataset) seek(feature int) error {
	if C.late_OGR_L_SetNextByIndex(d.layer, C.GIntBig(feature)) != C.OGRERR_NONE {
		return errUnreadable
	}
	return nil
}

// next copies a batch of the stream, whose columns have the given types; nil after the last.
func (d *dataset) next(c *arena, as table.Schema) (*table.Batch, error) {
	out := (*C.struct_ArrowArray)(c.zeroed(C.sizeof_struct_ArrowArray))
	if d.general {
		setting := c.text("OGR_FLATGEOBUF_STREAM_BASE_IMPL")
		C.late_CPLSetThreadLocalConfigOption(setting, c.text("YES"))
		defer C.late_CPLSetThreadLocalConfigOption(setting, nil)
	}
	if C.gander_next(d.stream, out) != 0 {
		return nil, errUnreadable
	}
	if out.release == nil {
		return nil, nil
	}
	record, err := cdata.ImportCRecordBatchWithSchema((*cdata.CArrowArray)(unsafe.Pointer(out)), d.schema)
	if err != nil {
		return nil, err
	}
	defer record.Release()
	columns := make([]arrow.Array, record.NumCols())
	for i, column := range record.Columns() {
		if columns[i] = column; column.DataType().ID() == arrow.DICTIONARY {
			columns[i] = column.(*array.Dictionary).Indices()
		}
	}
	stored := array.NewRecordBatch(d.storedSchema(), columns, record.NumRows())
	defer stored.Release()
	return arrowconv.CopyRecord(as, stored)
}

// storedSchema has the codes of coded columns, where the stream would give their descriptions.
func (d *dataset) storedSchema() *arrow.Schema {
	fields := d.schema.Fields()
	for i, field := range fields {
		if coded, ok := field.Type.(*arrow.DictionaryType); ok {
			fields[i].Type = coded.IndexType
		}
	}
	return arrow.NewSchema(fields, nil)
}

func (d *dataset) endStream() {
	if d.stream != nil {
		C.gander_release(d.stream)
		C.free(unsafe.Pointer(d.stream))
		d.stream = nil
	}
}
