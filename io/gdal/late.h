// GDAL and the libraries behind it take longer to load than a small job takes to run,
// so they are loaded on first use. Each function F is called as late_F, after gander_load.
#pragma once

#include <cpl_conv.h>
#include <cpl_http.h>
#include <cpl_string.h>
#include <gdal.h>
#include <ogr_api.h>
#include <ogr_recordbatch.h>
#include <ogr_srs_api.h>

// Each entry is the result, the name, and then the parameters.
#define GDAL_FUNCTIONS \
	F2(void *, CPLCalloc, size_t, size_t) \
	F0(void *, CPLGetErrorHandlerUserData) \
	F2(void, CPLHTTPSetFetchCallback, CPLHTTPFetchCallbackFunc, void *) \
	F0(void, CPLPopErrorHandler) \
	F2(void, CPLPushErrorHandlerEx, CPLErrorHandler, void *) \
	F2(void, CPLSetConfigOption, char *, char *) \
	F1(CPLErrorHandler, CPLSetErrorHandler, CPLErrorHandler) \
	F2(void, CPLSetThreadLocalConfigOption, char *, char *) \
	F1(char *, CPLStrdup, char *) \
	F1(int, CSLCount, char **) \
	F1(void, CSLDestroy, char **) \
	F0(void, GDALAllRegister) \
	F1(CPLErr, GDALClose, GDALDatasetH) \
	F7(GDALDatasetH, GDALCreate, GDALDriverH, char *, int, int, int, GDALDataType, char **) \
	F5(OGRLayerH, GDALDatasetCreateLayer, GDALDatasetH, char *, OGRSpatialReferenceH, OGRwkbGeometryType, char **) \
	F4(OGRLayerH, GDALDatasetExecuteSQL, GDALDatasetH, char *, OGRGeometryH, char *) \
	F2(OGRLayerH, GDALDatasetGetLayer, GDALDatasetH, int) \
	F1(int, GDALDatasetGetLayerCount, GDALDatasetH) \
	F1(GDALDriverH, GDALGetDatasetDriver, GDALDatasetH) \
	F1(GDALDriverH, GDALGetDriverByName, char *) \
	F1(const char *, GDALGetDriverShortName, GDALDriverH) \
	F3(const char *, GDALGetMetadataItem, GDALMajorObjectH, char *, char *) \
	F5(GDALDatasetH, GDALOpenEx, char *, unsigned, const char *const *, const char *const *, const char *const *) \
	F4(CPLErr, GDALSetMetadataItem, GDALMajorObjectH, char *, char *, char *) \
	F1(int, OGR_FD_GetFieldCount, OGRFeatureDefnH) \
	F2(OGRFieldDefnH, OGR_FD_GetFieldDefn, OGRFeatureDefnH, int) \
	F1(int, OGR_FD_GetGeomFieldCount, OGRFeatureDefnH) \
	F2(OGRGeomFieldDefnH, OGR_FD_GetGeomFieldDefn, OGRFeatureDefnH, int) \
	F2(OGRFieldDefnH, OGR_Fld_Create, char *, OGRFieldType) \
	F1(void, OGR_Fld_Destroy, OGRFieldDefnH) \
	F1(const char *, OGR_Fld_GetNameRef, OGRFieldDefnH) \
	F1(OGRFieldType, OGR_Fld_GetType, OGRFieldDefnH) \
	F2(void, OGR_Fld_SetIgnored, OGRFieldDefnH, int) \
	F2(void, OGR_Fld_SetPrecision, OGRFieldDefnH, int) \
	F2(void, OGR_Fld_SetSubType, OGRFieldDefnH, OGRFieldSubType) \
	F2(void, OGR_Fld_SetWidth, OGRFieldDefnH, int) \
	F2(void, OGR_GFld_SetIgnored, OGRGeomFieldDefnH, int) \
	F3(OGRwkbGeometryType, OGR_GT_SetModifier, OGRwkbGeometryType, int, int) \
	F3(OGRErr, OGR_L_CreateField, OGRLayerH, OGRFieldDefnH, int) \
	F3(bool, OGR_L_GetArrowStream, OGRLayerH, struct ArrowArrayStream *, char **) \
	F1(const char *, OGR_L_GetFIDColumn, OGRLayerH) \
	F2(GIntBig, OGR_L_GetFeatureCount, OGRLayerH, int) \
	F1(OGRFeatureDefnH, OGR_L_GetLayerDefn, OGRLayerH) \
	F1(const char *, OGR_L_GetName, OGRLayerH) \
	F1(OGRGeometryH, OGR_L_GetSpatialFilter, OGRLayerH) \
	F1(OGRSpatialReferenceH, OGR_L_GetSpatialRef, OGRLayerH) \
	F1(void, OGR_L_ResetReading, OGRLayerH) \
	F2(OGRErr, OGR_L_SetNextByIndex, OGRLayerH, GIntBig) \
	F2(void, OGR_L_SetSpatialFilter, OGRLayerH, OGRGeometryH) \
	F5(void, OGR_L_SetSpatialFilterRect, OGRLayerH, double, double, double, double) \
	F2(int, OGR_L_TestCapability, OGRLayerH, char *) \
	F4(bool, OGR_L_WriteArrowBatch, OGRLayerH, struct ArrowSchema *, struct ArrowArray *, char **) \
	F3(OGRErr, OSRExportToWktEx, OGRSpatialReferenceH, char **, const char *const *) \
	F1(int, OSRIsLocal, OGRSpatialReferenceH) \
	F1(OGRSpatialReferenceH, OSRNewSpatialReference, char *) \
	F1(void, OSRRelease, OGRSpatialReferenceH) \
	F1(void, OSRSetPROJEnableNetwork, int) \
	F1(void, OSRSetPROJSearchPaths, const char *const *) \
	F1(int, VSIFCloseL, VSILFILE *) \
	F4(VSILFILE *, VSIFileFromMemBuffer, char *, GByte *, vsi_l_offset, int) \
	F1(void, VSIFree, void *) \
	F0(char **, VSIGetFileSystemsPrefixes) \
	F3(GByte *, VSIGetMemFileBuffer, char *, vsi_l_offset *, int) \
	F1(int, VSIRemovePluginHandler, char *) \
	F1(int, VSIRmdirRecursive, char *)

#define F0(R, name) FUNCTION(R, name, (void), ())
#define F1(R, name, A) FUNCTION(R, name, (A a), (a))
#define F2(R, name, A, B) FUNCTION(R, name, (A a, B b), (a, b))
#define F3(R, name, A, B, C) FUNCTION(R, name, (A a, B b, C c), (a, b, c))
#define F4(R, name, A, B, C, D) FUNCTION(R, name, (A a, B b, C c, D d), (a, b, c, d))
#define F5(R, name, A, B, C, D, E) FUNCTION(R, name, (A a, B b, C c, D d, E e), (a, b, c, d, e))
#define F7(R, name, A, B, C, D, E, F, G) FUNCTION(R, name, (A a, B b, C c, D d, E e, F f, G g), (a, b, c, d, e, f, g))

#define FUNCTION(R, name, parameters, arguments) R late_##name parameters;
GDAL_FUNCTIONS
#undef FUNCTION

// gander_load gives NULL, or else the reason that GDAL cannot be loaded, for the caller to free.
char *gander_load(void);

// gander_gdal_library is the path of the library that was loaded.
const char *gander_gdal_library(void);
