package gdal

/*
#include "late.h"
*/
import "C"

import (
	"errors"
	"fmt"
	"runtime"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/cdata"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/crs"
	"github.com/gander-geo/gander/internal/arrowconv"
	"github.com/gander-geo/gander/internal/table"
)

// Names that no column has, since GDAL would take the column for the feature id or geometry.
const idColumn, shapeColumn = "\x01id", "\x01shape"

var errUnwritable = errors.New("it cannot be written")

// filePlan is a file of one layer, as GDAL is to make it.
type filePlan struct {
	driver, layer string
	options       []string
	plain         bool      // whether it has no geometry
	shape         geom.Type // 0 for any
	layout        geom.Layout
	crs           *crs.CRS
	metadata      []byte
	fields        []fieldPlan
}

type fieldPlan struct {
	name            string
	kind            table.Kind
	width, decimals int // 0 for no limit
}

// create makes the file, and gives the names that its fields got.
func (d *dataset) create(c *arena, path string, p filePlan) ([]string, error) {
	driver := C.late_GDALGetDriverByName(c.text(p.driver))
	if driver == nil {
		return nil, fmt.Errorf("this build of GDAL has no %s driver", p.driver)
	}
	if d.handle = C.late_GDALCreate(driver, c.text(path), 0, 0, 0, C.GDT_Unknown, nil); d.handle == nil {
		return nil, errUnwritable
	}
	var system C.OGRSpatialReferenceH
	shape := C.late_OGR_GT_SetModifier(C.OGRwkbGeometryType(p.shape), C.int(p.layout&geom.XYZ), C.int(p.layout&geom.XYM))
	if p.plain {
		shape = C.wkbNone
	} else if p.crs != nil {
		system = C.late_OSRNewSpatialReference(c.text(p.crs.WKT2()))
		defer C.late_OSRRelease(system)
	}
	if d.layer = C.late_GDALDatasetCreateLayer(d.handle, c.text(p.layer), system, shape, c.list(p.options...)); d.layer == nil {
		return nil, errUnwritable
	}
	if p.metadata != nil {
		C.late_GDALSetMetadataItem(C.GDALMajorObjectH(d.layer), c.text(metadataKey), c.text(string(p.metadata)), nil)
	}
	names := make([]string, len(p.fields))
	for i, f := range p.fields {
		kind, subtype := fieldType(f.kind)
		field := C.late_OGR_Fld_Create(c.text(f.name), kind)
		C.late_OGR_Fld_SetSubType(field, subtype)
		C.late_OGR_Fld_SetWidth(field, C.int(f.width))
		C.late_OGR_Fld_SetPrecision(field, C.int(f.decimals))
		status := C.late_OGR_L_CreateField(d.layer, field, 1)
		if C.late_OGR_Fld_Destroy(field); status != C.OGRERR_NONE {
			return nil, errUnwritable
		}
		names[i] = C.GoString(C.late_OGR_Fld_GetNameRef(C.late_OGR_FD_GetFieldDefn(C.late_OGR_L_GetLayerDefn(d.layer), C.int(i))))
	}
	return names, nil
}

func fieldType(k table.Kind) (C.OGRFieldType, C.OGRFieldSubType) {
	switch k {
	case table.Bool:
		return C.OFTInteger, C.OFSTBoolean
	case table.Int16:
		return C.OFTInteger, C.OFSTInt16
	case table.Int32:
		return C.OFTInteger, C.OFSTNone
	case table.Int64:
		return C.OFTInteger64, C.OFSTNone
	case table.Float32:
		return C.OFTReal, C.OFSTFloat32
	case table.Float64:
		return C.OFTReal, C.OFSTNone
	case table.Date:
		return C.OFTDate, C.OFSTNone
	case table.Timestamp:
		return C.OFTDateTime, C.OFSTNone
	case table.Blob:
		return C.OFTBinary, C.OFSTNone
	}
	return C.OFTString, C.OFSTNone
}

// write adds rows whose columns are the named fields, and then any geometry.
func (d *dataset) write(p filePlan, names []string, schema *arrow.Schema, rows *table.Batch) error {
	var c arena
	defer c.free()
	fields := schema.Fields()
	for i := range fields {
		if fields[i].Name = shapeColumn; i < len(names) {
			fields[i].Name = names[i]
		}
	}
	if p.shape == geom.TypeMultiPoint {
		rows = rows.Replace(len(names), multiPoints(rows.Columns[len(names)]))
	}
	record := arrowconv.ToRecord(arrow.NewSchema(fields, nil), rows)
	var pinned runtime.Pinner // since C's memory will point to the buffers
	defer pinned.Unpin()
	for _, column := range record.Columns() {
		for _, buffer := range column.Data().Buffers() {
			if buffer != nil && buffer.Len() > 0 {
				pinned.Pin(&buffer.Bytes()[0])
			}
		}
	}
	types, data := (*cdata.CArrowSchema)(c.zeroed(C.sizeof_struct_ArrowSchema)), (*cdata.CArrowArray)(c.zeroed(C.sizeof_struct_ArrowArray))
	cdata.ExportArrowRecordBatch(record, data, types)
	defer cdata.ReleaseCArrowSchema(types)
	defer cdata.ReleaseCArrowArray(data)
	options := c.list("FID="+idColumn, "GEOMETRY_NAME="+shapeColumn)
	if !C.late_OGR_L_WriteArrowBatch(d.layer, (*C.struct_ArrowSchema)(unsafe.Pointer(types)), (*C.struct_ArrowArray)(unsafe.Pointer(data)), options) {
		return errUnwritable
	}
	return nil
}

// multiPoints promotes single points, which GDAL does only for lines and polygons.
func multiPoints(shapes *table.Column) *table.Column {
	out := table.NewColumn(shapes.Type, shapes.Len)
	for row := range shapes.Len {
		g := shapes.Geometry(row)
		if g.IsNull() {
			out.AppendNull()
			continue
		}
		if g.Type() == geom.TypePoint {
			out.Data = geom.AppendHeader(out.Data, geom.TypeMultiPoint, g.Layout(), 1)
		}
		out.AppendBytes(g)
	}
	return out
}
