package gdal

/*
#cgo pkg-config: gdal
// No symbol is needed from the library, so the linker leaves it out: see late.h.
#cgo linux LDFLAGS: -ldl -Wl,--as-needed
#include <stdio.h>
#include <stdlib.h>
#include "late.h"

typedef struct { char failure[1024], warning[1024]; } gander_log;

// The first message of each kind is the cause; later ones follow from it.
static void CPL_STDCALL gander_record(CPLErr level, CPLErrorNum number, const char *message) {
	gander_log *log = late_CPLGetErrorHandlerUserData();
	char *slot = level == CE_Warning ? log->warning : log->failure;
	if (level >= CE_Warning && !slot[0]) snprintf(slot, sizeof log->failure, "%s", message);
}

static gander_log *gander_listen(void) {
	gander_log *log = calloc(1, sizeof *log);
	late_CPLPushErrorHandlerEx(gander_record, log);
	return log;
}

static CPLHTTPResult *gander_refuse(const char *url, CSLConstList options, GDALProgressFunc progress,
		void *progressData, CPLHTTPFetchWriteFunc write, void *writeData, void *data) {
	CPLHTTPResult *result = late_CPLCalloc(1, sizeof *result);
	result->nStatus = 1;
	result->pszErrBuf = late_CPLStrdup("links in files are not followed");
	return result;
}

static void CPL_STDCALL gander_ignore(CPLErr level, CPLErrorNum number, const char *message) {}

static void gander_set_handlers(void) {
	late_CPLSetErrorHandler(gander_ignore);
	late_CPLHTTPSetFetchCallback(gander_refuse, NULL);
}
*/
import "C"

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/gander-geo/gander/geom/crs"
	"github.com/gander-geo/gander/internal/diag"
)

// start loads GDAL and sets it up. Its settings belong to the process, and outrank the environment's.
var start = sync.OnceValue(func() error {
	if reason := C.gander_load(); reason != nil {
		defer C.free(unsafe.Pointer(reason))
		return diag.Errorf("the format needs the GDAL library, which cannot be loaded: %s", C.GoString(reason)).
			Hintf("install gander again, or put back the GDAL that it was built with")
	}
	C.gander_set_handlers()
	var c arena
	defer c.free()
	settings := map[string]string{
		"GDAL_DRIVER_PATH": "disable", "GDAL_PAM_ENABLED": "NO", "CPL_DEBUG": "OFF", "CPL_TMPDIR": os.TempDir(),
		"SHAPE_RESTORE_SHX": "NO", "GML_SKIP_RESOLVE_ELEMS": "ALL", "LIBKML_EXTERNAL_STYLE": "NO",
		// Virtual tables in an SQLite file name other files.
		"SPATIALITE_LOAD": "NO", "OGR_SQLITE_STATIC_VIRTUAL_OGR": "NO",
		// The engine closes rings.
		"OGR_GEOMETRY_ACCEPT_UNCLOSED_RING": "YES",
	}
	if dir := dataDir(); dir != "" {
		settings["GDAL_DATA"] = dir
	}
	for name, value := range settings {
		C.late_CPLSetConfigOption(c.text(name), c.text(value))
	}
	if dir := crs.DataDir(); dir != "" {
		C.late_OSRSetPROJSearchPaths(c.list(dir))
	}
	C.late_OSRSetPROJEnableNetwork(0)
	removeFileSystems()
	C.late_GDALAllRegister()
	return nil
})

// dataDir is the folder that was installed with the library in use; "" if it is in no usual place.
func dataDir() string {
	library, _ := filepath.EvalSymlinks(C.GoString(C.gander_gdal_library()))
	for _, relative := range []string{"../share/gdal", "../../share/gdal"} {
		dir := filepath.Join(filepath.Dir(library), relative)
		if _, err := os.Stat(filepath.Join(dir, "gml_registry.xml")); err == nil {
			return dir
		}
	}
	return ""
}

// removeFileSystems leaves only the virtual file systems that drivers need, so
// that a path inside a file cannot reach the network.
func removeFileSystems() {
	needed := []string{"/vsimem/", "/vsizip/", "/vsigzip/", "/vsisubfile/", "/vsisparse/"}
	prefixes := C.late_VSIGetFileSystemsPrefixes()
	defer C.late_CSLDestroy(prefixes)
	for _, prefix := range unsafe.Slice(prefixes, C.late_CSLCount(prefixes)) {
		if !slices.Contains(needed, C.GoString(prefix)) {
			C.late_VSIRemovePluginHandler(prefix)
		}
	}
	var c arena
	defer c.free()
	C.late_VSIRemovePluginHandler(c.text("/vsicurl?")) // an alias that the list leaves out
}

// reporter runs calls into GDAL for one file, and hears what GDAL says of them.
type reporter struct {
	dir    string // left out of messages
	warn   func(message string)
	warned sync.Once
}

// call runs do, and fails if GDAL reports a failure: drivers tell a read error
// from the end of the data in no other way. Only the first warning is passed on.
func (r *reporter) call(do func(c *arena) error) error {
	if err := start(); err != nil {
		return err
	}
	runtime.LockOSThread() // error handlers belong to a thread
	defer runtime.UnlockOSThread()
	var c arena
	log := C.gander_listen()
	defer func() {
		C.late_CPLPopErrorHandler()
		C.free(unsafe.Pointer(log))
		c.free()
	}()
	err := do(&c)
	if log.failure[0] != 0 {
		return errors.New(r.tidy(&log.failure[0]))
	}
	if log.warning[0] != 0 && err == nil {
		r.warned.Do(func() { r.warn(r.tidy(&log.warning[0])) })
	}
	return err
}

func (r *reporter) tidy(message *C.char) string {
	text := strings.ToValidUTF8(C.GoString(message), "?")
	if r.dir != "" && filepath.Dir(r.dir) != r.dir {
		text = strings.ReplaceAll(text, r.dir+"/", "")
	}
	return strings.Join(strings.Fields(text), " ")
}

// arena holds C memory until the end of a call.
type arena struct{ blocks []unsafe.Pointer }

func (a *arena) zeroed(size uintptr) unsafe.Pointer {
	block := C.calloc(1, C.size_t(size))
	a.blocks = append(a.blocks, block)
	return block
}

func (a *arena) text(s string) *C.char {
	block := a.zeroed(uintptr(len(s) + 1))
	copy(unsafe.Slice((*byte)(block), len(s)), s)
	return (*C.char)(block)
}

// list makes an array of strings that ends in NULL.
func (a *arena) list(items ...string) **C.char {
	list := unsafe.Slice((**C.char)(a.zeroed(uintptr(len(items)+1)*unsafe.Sizeof(uintptr(0)))), len(items)+1)
	for i, item := range items {
		list[i] = a.text(item)
	}
	return &list[0]
}

func (a *arena) free() {
	for _, block := range a.blocks {
		C.free(block)
	}
}
