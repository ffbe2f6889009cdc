// Helpers that turn a loop of GEOS calls into a single call from Go.
#pragma once
#define GEOS_USE_ONLY_R_API
#include <geos_c.h>
#include <stddef.h>
#include <stdint.h>

#if GEOS_VERSION_MAJOR == 3 && GEOS_VERSION_MINOR < 14
#error "gander needs GEOS 3.14 or later: build with make"
#endif

// What GEOS and its callbacks read and write. It lives in C memory.
typedef struct {
	int32_t interrupted;
	double number; // where GEOS puts a measure, so that Go allocates nothing
	char message[1024];
} gander_state;

GEOSContextHandle_t gander_open(gander_state *state);
void gander_destroy(GEOSContextHandle_t h, GEOSGeometry **geoms, size_t n);

// gander_read builds a geometry from trusted WKB.
GEOSGeometry *gander_read(GEOSContextHandle_t h, const uint8_t *wkb);

// gander_write returns the size of g as WKB, or 0 if it has no such form.
// The bytes in out are complete only if that size is within room.
size_t gander_write(GEOSContextHandle_t h, const GEOSGeometry *g, uint8_t *out, size_t room);

int gander_has_empty_member(GEOSContextHandle_t h, const GEOSGeometry *g);

// gander_without_empty_members copies g, but for its empty members at any depth.
GEOSGeometry *gander_without_empty_members(GEOSContextHandle_t h, const GEOSGeometry *g);
