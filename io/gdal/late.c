#define _GNU_SOURCE
#include "late.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

// The pointers have the types in GDAL's headers, so the compiler checks each call.
#define FUNCTION(R, name, parameters, arguments) \
	static __typeof__(name) *found_##name; \
	R late_##name parameters { return found_##name arguments; }
GDAL_FUNCTIONS
#undef FUNCTION

// open_library searches as the loader does for a linked library: run paths included.
static void *open_library(void) {
	if (dlsym(RTLD_DEFAULT, "GDALAllRegister")) { // it is linked after all, as on macOS
		return dlopen(NULL, RTLD_NOW);
	}
	char name[32] = "libgdal.so";
	if (GDAL_VERSION_MAJOR == 3) { // whose 3.0 was libgdal.so.26
		snprintf(name, sizeof name, "libgdal.so.%d", 26 + GDAL_VERSION_MINOR);
	}
	return dlopen(name, RTLD_NOW);
}

char *gander_load(void) {
	void *library = open_library();
	if (!library) return strdup(dlerror());
#define FUNCTION(R, name, parameters, arguments) \
	if (!(found_##name = dlsym(library, #name))) return strdup(dlerror());
	GDAL_FUNCTIONS
	return NULL;
}

const char *gander_gdal_library(void) {
	Dl_info info;
	return dladdr(found_GDALAllRegister, &info) ? info.dli_fname : "";
}
