#include "bridge.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WKB_POINT = 1, WKB_LINE, WKB_POLYGON };

static void on_error(const char *message, void *data) {
	gander_state *state = data;
	snprintf(state->message, sizeof state->message, "%s", message);
}

static int is_interrupted(void *data) {
	return __atomic_load_n(&((gander_state *)data)->interrupted, __ATOMIC_RELAXED);
}

GEOSContextHandle_t gander_open(gander_state *state) {
	GEOSContextHandle_t h = GEOS_init_r();
	GEOSContext_setErrorMessageHandler_r(h, on_error, state);
	GEOSContext_setInterruptCallback_r(h, is_interrupted, state);
	return h;
}

void gander_destroy(GEOSContextHandle_t h, GEOSGeometry **geoms, size_t n) {
	for (size_t i = 0; i < n; i++) GEOSGeom_destroy_r(h, geoms[i]);
}

// GEOS's own WKB reader and writer move one number at a time, and its writer
// lets members differ in layout. These copy whole runs, in one layout.

typedef struct {
	GEOSContextHandle_t h;
	const uint8_t *at;
	int z, m;
} reader;

static uint32_t take_count(reader *r) {
	uint32_t n;
	memcpy(&n, r->at, sizeof n);
	r->at += sizeof n;
	return n;
}

static GEOSCoordSequence *take_run(reader *r, uint32_t n) {
	const double *run = (const double *)r->at;
	r->at += sizeof(double) * n * (2 + r->z + r->m);
	if (n == 0) return GEOSCoordSeq_createWithDimensions_r(r->h, 0, r->z, r->m);
	return GEOSCoordSeq_copyFromBuffer_r(r->h, run, n, r->z, r->m);
}

static GEOSGeometry *take_point(reader *r) {
	double xy[2];
	memcpy(xy, r->at, sizeof xy);
	int empty = isnan(xy[0]) && isnan(xy[1]);
	if (empty) r->at += sizeof(double) * (2 + r->z + r->m);
	GEOSCoordSequence *run = take_run(r, !empty);
	return run ? GEOSGeom_createPoint_r(r->h, run) : NULL;
}

static GEOSGeometry *take_ring(reader *r, uint32_t n) {
	GEOSCoordSequence *run = take_run(r, n);
	return run ? GEOSGeom_createLinearRing_r(r->h, run) : NULL;
}

static GEOSGeometry *take_geometry(reader *r) {
	r->at++;
	uint32_t code = take_count(r), type = code % 1000;
	r->z = (code / 1000) & 1;
	r->m = (code / 1000) >> 1;
	if (type == WKB_POINT) return take_point(r);
	uint32_t n = take_count(r);
	if (type == WKB_LINE) {
		GEOSCoordSequence *run = take_run(r, n);
		return run ? GEOSGeom_createLineString_r(r->h, run) : NULL;
	}
	if (type == WKB_POLYGON && n <= 1) {
		GEOSGeometry *shell = take_ring(r, n ? take_count(r) : 0);
		return shell ? GEOSGeom_createPolygon_r(r->h, shell, NULL, 0) : NULL;
	}
	GEOSGeometry **parts = calloc((size_t)n + 1, sizeof *parts), *g = NULL;
	if (!parts) return NULL;
	uint32_t made = 0, i = 0;
	for (; i < n; i++) {
		uint32_t vertices = type == WKB_POLYGON ? take_count(r) : 1;
		if (i > 0 && vertices == 0) continue; // GEOS crashes on an empty hole
		if (!(parts[made] = type == WKB_POLYGON ? take_ring(r, vertices) : take_geometry(r))) break;
		made++;
	}
	if (i < n) gander_destroy(r->h, parts, made);
	else if (type == WKB_POLYGON) g = GEOSGeom_createPolygon_r(r->h, parts[0], parts + 1, made - 1);
	else g = GEOSGeom_createCollection_r(r->h, type, parts, n); // WKB and GEOS number these alike
	free(parts);
	return g;
}

GEOSGeometry *gander_read(GEOSContextHandle_t h, const uint8_t *wkb) {
	reader r = {h, wkb, 0, 0};
	return take_geometry(&r);
}

typedef struct {
	GEOSContextHandle_t h;
	uint8_t *out;
	size_t size, room;
	int z, m;
} writer;

static void put(writer *w, const void *bytes, size_t n) {
	if (w->size + n <= w->room) memcpy(w->out + w->size, bytes, n);
	w->size += n;
}

static void put_count(writer *w, uint32_t n) { put(w, &n, sizeof n); }

static int put_run(writer *w, const GEOSGeometry *g, int counted) {
	const GEOSCoordSequence *run = GEOSGeom_getCoordSeq_r(w->h, g);
	unsigned n;
	if (!run || !GEOSCoordSeq_getSize_r(w->h, run, &n)) return 0;
	size_t vertex = sizeof(double) * (2 + w->z + w->m), start;
	if (counted) put_count(w, n);
	else if (n == 0) put(w, (double[]){NAN, NAN, NAN, NAN}, vertex);
	start = w->size;
	w->size += n * vertex;
	if (n == 0 || w->size > w->room) return 1;
	return GEOSCoordSeq_copyToBuffer_r(w->h, run, (double *)(w->out + start), w->z, w->m);
}

static int put_geometry(writer *w, const GEOSGeometry *g) {
	int id = GEOSGeomTypeId_r(w->h, g);
	if (id < 0 || id > GEOS_GEOMETRYCOLLECTION) return 0;
	int type = id < GEOS_LINEARRING ? id + 1 : id == GEOS_LINEARRING ? WKB_LINE : id;
	put(w, "\1", 1);
	put_count(w, type + 1000 * (w->z + 2 * w->m));
	if (type <= WKB_LINE) return put_run(w, g, type == WKB_LINE);
	if (type == WKB_POLYGON) {
		int rings = GEOSisEmpty_r(w->h, g) ? 0 : 1 + GEOSGetNumInteriorRings_r(w->h, g);
		put_count(w, rings);
		for (int i = 0; i < rings; i++) {
			const GEOSGeometry *ring = i ? GEOSGetInteriorRingN_r(w->h, g, i - 1) : GEOSGetExteriorRing_r(w->h, g);
			if (!put_run(w, ring, 1)) return 0;
		}
		return 1;
	}
	int members = GEOSGetNumGeometries_r(w->h, g);
	put_count(w, members);
	for (int i = 0; i < members; i++) {
		if (!put_geometry(w, GEOSGetGeometryN_r(w->h, g, i))) return 0;
	}
	return 1;
}

size_t gander_write(GEOSContextHandle_t h, const GEOSGeometry *g, uint8_t *out, size_t room) {
	writer w = {h, out, 0, room, GEOSHasZ_r(h, g) == 1, GEOSHasM_r(h, g) == 1};
	return put_geometry(&w, g) ? w.size : 0;
}

static int has_members(GEOSContextHandle_t h, const GEOSGeometry *g) {
	int id = GEOSGeomTypeId_r(h, g);
	return id >= GEOS_MULTIPOINT && id <= GEOS_GEOMETRYCOLLECTION;
}

int gander_has_empty_member(GEOSContextHandle_t h, const GEOSGeometry *g) {
	for (int i = has_members(h, g) ? GEOSGetNumGeometries_r(h, g) : 0; i-- > 0;) {
		const GEOSGeometry *member = GEOSGetGeometryN_r(h, g, i);
		if (GEOSisEmpty_r(h, member) || gander_has_empty_member(h, member)) return 1;
	}
	return 0;
}

GEOSGeometry *gander_without_empty_members(GEOSContextHandle_t h, const GEOSGeometry *g) {
	if (!has_members(h, g)) return GEOSGeom_clone_r(h, g);
	int n = GEOSGetNumGeometries_r(h, g), made = 0, i = 0;
	GEOSGeometry **members = calloc((size_t)n + 1, sizeof *members), *copy = NULL;
	if (!members) return NULL;
	for (; i < n; i++) {
		const GEOSGeometry *member = GEOSGetGeometryN_r(h, g, i);
		if (GEOSisEmpty_r(h, member)) continue;
		if (!(members[made] = gander_without_empty_members(h, member))) break;
		made++;
	}
	if (i < n) gander_destroy(h, members, made);
	else copy = GEOSGeom_createCollection_r(h, GEOSGeomTypeId_r(h, g), members, made);
	free(members);
	return copy;
}
