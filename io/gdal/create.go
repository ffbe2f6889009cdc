package gdal

/*
#include "late.h"
*/
import "C"

import (
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/cdata"
	"github.com/apache/arrow-go/v18/arrow/memory/mallocator"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/crs"
	"github.com/gander-geo/gander/internal/table"
)

// Names that no column has, since GDAL would take the column for the feature id or geometry.
const idColumn, shapeColumn = "\x01id", "\x01shape"

var (
	errUnwritable = errors.New("it cannot be written")
	// GDAL does not say when its last writes to a file fail, so the file is checked.
	errIncomplete = errors.New("its end was not written: the disk may be full")
)

// filePlan is a file of one layer, as GDAL is to make it.
type filePlan struct {
	driver, path, layer string
	options             []string
	plain               bool      // whether it has no geometry
	shape               geom.Type // 0 for any
	layout              geom.Layout
	crs                 *crs.CRS
	metadata            []byte
	fields              []fieldPlan
}

type fieldPlan struct {
	name            string
	kind            table.Kind
	width, decimals int // 0 for no limit
}

// create makes the file, and gives the names that its fields got.
func (d *dataset) create(c *arena, p filePlan) ([]string, error) {
	driver := C.late_GDALGetDriverByName(c.text(p.driver))
	if driver == nil {
		return nil, fmt.Errorf("this build of GDAL has no %s driver", p.driver)
	}
	if d.handle = C.late_GDALCreate(driver, c.text(p.path), 0, 0, 0, C.GDT_Unknown, nil); d.handle == nil {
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
func (d *dataset) write(p filePlan, names []string, rows arrow.RecordBatch) error {
	var c arena
	defer c.free()
	fields := rows.Schema().Fields()
	for i := range fields {
		if fields[i].Name = shapeColumn; i < len(names) {
			fields[i].Name = names[i]
		}
	}
	columns := slices.Clone(rows.Columns())
	if p.shape == geom.TypeMultiPoint {
		columns[len(names)] = multiPoints(columns[len(names)].(*array.LargeBinary))
		defer columns[len(names)].Release()
	}
	named := array.NewRecordBatch(arrow.NewSchema(fields, nil), columns, rows.NumRows())
	defer named.Release()
	schema, data := (*cdata.CArrowSchema)(c.zeroed(C.sizeof_struct_ArrowSchema)), (*cdata.CArrowArray)(c.zeroed(C.sizeof_struct_ArrowArray))
	cdata.ExportArrowRecordBatch(named, data, schema)
	defer cdata.ReleaseCArrowSchema(schema)
	defer cdata.ReleaseCArrowArray(data)
	options := c.list("FID="+idColumn, "GEOMETRY_NAME="+shapeColumn)
	if !C.late_OGR_L_WriteArrowBatch(d.layer, (*C.struct_ArrowSchema)(unsafe.Pointer(schema)), (*C.struct_ArrowArray)(unsafe.Pointer(data)), options) {
		return errUnwritable
	}
	return nil
}

// multiPoints promotes single points, which GDAL does only for lines and polygons.
func multiPoints(shapes *array.LargeBinary) arrow.Array {
	out := array.NewBinaryBuilder(mallocator.NewMallocator(), arrow.BinaryTypes.LargeBinary)
	defer out.Release()
	var multi []byte
	for row := range shapes.Len() {
		switch g := geom.WKB(shapes.Value(row)); {
		case g.IsNull():
			out.AppendNull()
		case g.Type() == geom.TypePoint:
			multi = append(geom.AppendHeader(multi[:0], geom.TypeMultiPoint, g.Layout(), 1), g...)
			out.Append(multi)
		default:
			out.Append(g)
		}
	}
	return out.NewArray()
}
