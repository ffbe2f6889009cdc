package crs

/*
#cgo pkg-config: proj
#cgo linux LDFLAGS: -ldl
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>
#include <proj.h>

static const char *gander_proj_library(void) {
	Dl_info info;
	return dladdr(dlsym(RTLD_DEFAULT, "proj_create"), &info) ? info.dli_fname : "";
}

// PROJ prints some failures whatever the log level.
static void gander_discard(void *data, int level, const char *message) {}
static void gander_silence(PJ_CONTEXT *ctx) {
	proj_log_func(ctx, NULL, gander_discard);
	proj_log_level(ctx, PJ_LOG_NONE);
}
*/
import "C"

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"unsafe"
)

// maxDefinitionSize is several times the longest definition in PROJ's database.
const maxDefinitionSize = 64 << 10

// LonLat is the code of longitude and latitude on WGS 84.
const LonLat = "EPSG:4326"

const codeAdvice = "write AUTHORITY:CODE, such as EPSG:4326"

var (
	errClosed = errors.New("the CRS catalog is closed")

	codePattern = regexp.MustCompile(`^(\w+):([\w.-]+)$`)
	// PROJ would take other text as a name to guess at, or a file to open.
	definitionPattern = regexp.MustCompile(`(?i)^(\{|\w+\s*[\[(]|urn:|https?://(www\.)?opengis\.net/def/crs)`)
)

// Catalog finds coordinate reference systems, and remembers what it found.
type Catalog struct {
	mu           sync.Mutex    // guards the rest, and each CRS's lazy fields
	ctx          *C.PJ_CONTEXT // nil until first needed
	closed       bool
	objects      []*C.PJ // freed by Close
	known        map[string]*CRS
	equivalents  map[[2]*CRS]bool
	transformers map[[2]*CRS]*Transformer
}

// NewCatalog makes a catalog, which must be closed. It does not yet open PROJ.
func NewCatalog() *Catalog {
	return &Catalog{known: map[string]*CRS{}, equivalents: map[[2]*CRS]bool{}, transformers: map[[2]*CRS]*Transformer{}}
}

// Close frees all that the catalog made. Later calls that need PROJ fail.
func (c *Catalog) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, t := range c.transformers {
		for _, w := range t.idle {
			w.free()
		}
		t.idle = nil
	}
	for _, object := range c.objects {
		C.proj_destroy(object)
	}
	if c.ctx != nil {
		C.proj_context_destroy(c.ctx)
	}
	c.ctx, c.objects, c.closed = nil, nil, true
}

// DataDir is the folder of the database that was installed with the PROJ
// library in use, or "" if it is not in a usual place.
func DataDir() string {
	library := filepath.Dir(C.GoString(C.gander_proj_library()))
	if resolved, err := filepath.EvalSymlinks(library); err == nil {
		library = resolved
	}
	for _, relative := range []string{"../share/proj", "../../share/proj"} {
		dir := filepath.Join(library, relative)
		if _, err := os.Stat(filepath.Join(dir, "proj.db")); err == nil {
			return dir
		}
	}
	return ""
}

// Preload opens the database, whose connection PROJ keeps for all catalogs.
func Preload() {
	c := NewCatalog()
	_ = c.open() // the catalog that needs it will report any fault
	c.Close()
}

// open starts PROJ with its own database: PROJ_DATA may name another version's,
// and is left to say only where grids are.
func (c *Catalog) open() error {
	if c.closed {
		return errClosed
	}
	if c.ctx != nil {
		return nil
	}
	ctx := C.proj_context_create()
	C.gander_silence(ctx)
	C.proj_context_set_enable_network(ctx, 0)
	var database *C.char
	if dir := DataDir(); dir != "" {
		database = cString(filepath.Join(dir, "proj.db"))
	}
	if C.proj_context_set_database_path(ctx, database, nil, nil) == 0 {
		C.proj_context_destroy(ctx)
		return errors.New("cannot open PROJ's database: set PROJ_DATA to the folder of this PROJ version's proj.db")
	}
	c.ctx = ctx
	return nil
}

// Lookup finds the CRS written AUTHORITY:CODE, in any case.
func (c *Catalog) Lookup(code string) (*CRS, error) {
	code = strings.TrimSpace(code)
	parts := codePattern.FindStringSubmatch(code)
	switch {
	case parts != nil:
		c.mu.Lock()
		defer c.mu.Unlock()
		return c.lookup(parts[1], parts[2])
	case code != "" && strings.Trim(code, "0123456789") == "":
		return nil, fmt.Errorf("CRS %.40q has no authority: write EPSG:%.40[1]s", code)
	case strings.HasPrefix(code, "+") || strings.Contains(code, "proj="):
		return nil, errors.New("a PROJ string is not accepted as a CRS: " + codeAdvice)
	case strings.ContainsAny(code, "[{"):
		return nil, errors.New("WKT or JSON is not accepted as a CRS: " + codeAdvice)
	}
	return nil, fmt.Errorf("%.80q is not a CRS code: %s", code, codeAdvice)
}

func (c *Catalog) lookup(authority, code string) (*CRS, error) {
	if err := c.open(); err != nil {
		return nil, err
	}
	authority = strings.ToUpper(authority)
	key := authority + ":" + strings.ToUpper(code)
	if found := c.known[key]; found != nil {
		return found, nil
	}
	create := func(code string) *C.PJ {
		return C.proj_create_from_database(c.ctx, cString(authority), cString(code), C.PJ_CATEGORY_CRS, 0, nil)
	}
	object := create(code)
	if object == nil {
		object = create(c.spelling(authority, code))
	}
	if object == nil {
		return nil, fmt.Errorf("unknown CRS %.80q: PROJ's database has no such code", authority+":"+code)
	}
	c.known[key] = c.describe(c.own(object))
	return c.known[key], nil
}

// spelling is code in the case that the database has it.
func (c *Catalog) spelling(authority, code string) string {
	list := C.proj_get_codes_from_database(c.ctx, cString(authority), C.PJ_TYPE_CRS, 1)
	defer C.proj_string_list_destroy(list)
	for at := (**C.char)(list); at != nil && *at != nil; at = (**C.char)(unsafe.Add(unsafe.Pointer(at), unsafe.Sizeof(*at))) {
		if listed := C.GoString(*at); strings.EqualFold(listed, code) {
			return listed
		}
	}
	return code
}

// Parse reads the CRS that a file or service states: WKT of any dialect,
// PROJJSON, an OGC URN or URL, or a code.
func (c *Catalog) Parse(definition string) (*CRS, error) {
	definition = strings.Trim(definition, " \t\r\n\x00\ufeff")
	if code, found := strings.CutPrefix(definition, "http://www.opengis.net/gml/srs/epsg.xml#"); found {
		definition = "EPSG:" + code
	}
	if len(definition) > maxDefinitionSize {
		return nil, fmt.Errorf("the CRS definition is longer than %d bytes", maxDefinitionSize)
	}
	if codePattern.MatchString(definition) {
		return c.Lookup(definition)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.open(); err != nil {
		return nil, err
	}
	if found := c.known[definition]; found != nil {
		return found, nil
	}
	var object *C.PJ
	if definitionPattern.MatchString(definition) {
		object = c.own(C.proj_create(c.ctx, cString(definition)))
	}
	if object == nil || C.proj_is_crs(object) == 0 {
		return nil, fmt.Errorf("cannot read the CRS definition %.80q", definition)
	}
	c.known[definition] = c.describe(object)
	return c.known[definition], nil
}

// Equivalent reports whether coordinates mean the same in a and b, given that
// x is east in both. No CRS is equivalent only to no CRS.
func (c *Catalog) Equivalent(a, b *CRS) bool {
	if a == b || a == nil || b == nil {
		return a == b
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.equivalent(a, b)
}

func (c *Catalog) equivalent(a, b *CRS) bool {
	pair := [2]*CRS{a, b}
	same, known := c.equivalents[pair]
	if !known && c.usable(a, b) == nil {
		same = a.geographic == b.geographic && c.sameMeaning(a.identified().object, b.identified().object)
		c.equivalents[pair] = same
	}
	return same
}

func (c *Catalog) sameMeaning(a, b *C.PJ) bool {
	// A stated datum shift counts only against another.
	if C.proj_get_type(a) != C.proj_get_type(b) {
		a, b = c.unbound(a), c.unbound(b)
	}
	a, b = C.proj_normalize_for_visualization(c.ctx, a), C.proj_normalize_for_visualization(c.ctx, b)
	defer C.proj_destroy(a)
	defer C.proj_destroy(b)
	return a != nil && b != nil &&
		C.proj_is_equivalent_to_with_ctx(c.ctx, a, b, C.PJ_COMP_EQUIVALENT_EXCEPT_AXIS_ORDER_GEOGCRS) != 0
}

// usable says why PROJ cannot be given a and b, if it cannot.
func (c *Catalog) usable(a, b *CRS) error {
	if a.catalog != c || b.catalog != c {
		return errors.New("the CRS comes from another catalog")
	}
	return c.open()
}

// own leaves object, which may be nil, for Close to free.
func (c *Catalog) own(object *C.PJ) *C.PJ {
	if object != nil {
		c.objects = append(c.objects, object)
	}
	return object
}

// cString is s in Go memory, for a C function that does not keep it.
func cString(s string) *C.char { return (*C.char)(unsafe.Pointer(unsafe.StringData(s + "\x00"))) }

// option is a list of one option, ended by nil as PROJ expects.
type option [2]*C.char

func newOption(text string) option { return option{C.CString(text)} }

func (o option) free() { C.free(unsafe.Pointer(o[0])) }
