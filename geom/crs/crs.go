package crs

// #include <proj.h>
import "C"

import (
	"strings"
	"unsafe"
)

// equivalentConfidence is the least that PROJ gives a CRS which differs from a
// database entry only in names.
const equivalentConfidence = 70

// CRS is a coordinate reference system. It never changes. Nil means no CRS, and
// its methods give zero values.
type CRS struct {
	catalog         *Catalog
	object          *C.PJ
	name            string
	authority, code string // as stated
	geographic      bool

	// Found when first asked for, under the catalog's lock.
	entry *CRS
	texts map[dialect]string
}

type dialect int

const (
	projJSON dialect = -1
	wkt1     dialect = C.PJ_WKT1_GDAL
	wkt2     dialect = C.PJ_WKT2_2019
	esriWKT  dialect = C.PJ_WKT1_ESRI
)

func (c *Catalog) describe(object *C.PJ) *CRS {
	base := c.unbound(object)
	kind := C.proj_get_type(c.horizontal(base))
	return &CRS{
		catalog:    c,
		object:     object,
		name:       C.GoString(C.proj_get_name(base)),
		authority:  strings.ToUpper(C.GoString(C.proj_get_id_auth_name(base, 0))),
		code:       C.GoString(C.proj_get_id_code(base, 0)),
		geographic: kind == C.PJ_TYPE_GEOGRAPHIC_2D_CRS || kind == C.PJ_TYPE_GEOGRAPHIC_3D_CRS,
		texts:      map[dialect]string{},
	}
}

// unbound is object without the datum shift that WKT's TOWGS84 binds to it.
func (c *Catalog) unbound(object *C.PJ) *C.PJ {
	if C.proj_get_type(object) == C.PJ_TYPE_BOUND_CRS {
		return c.own(C.proj_get_source_crs(c.ctx, object))
	}
	return object
}

// horizontal is the part of object that gives x and y.
func (c *Catalog) horizontal(object *C.PJ) *C.PJ {
	object = c.unbound(object)
	if C.proj_get_type(object) == C.PJ_TYPE_COMPOUND_CRS {
		return c.unbound(c.own(C.proj_crs_get_sub_crs(c.ctx, object, 0)))
	}
	return object
}

// String is AUTHORITY:CODE, or the name of a CRS that has no code.
func (r *CRS) String() string {
	if r == nil {
		return ""
	}
	if authority, code := r.Authority(); code != "" {
		return authority + ":" + code
	}
	return r.name
}

// Name is what people call r, such as "WGS 84 / UTM zone 31N".
func (r *CRS) Name() string {
	if r == nil {
		return ""
	}
	return r.name
}

// Authority is the code that r states, or else that of the database entry which
// it equals. Both strings are empty if there is neither.
func (r *CRS) Authority() (authority, code string) {
	if r == nil {
		return "", ""
	}
	r.catalog.mu.Lock()
	defer r.catalog.mu.Unlock()
	entry := r.identified()
	return entry.authority, entry.code
}

// identified is the database entry that stands for a CRS with no code, or else r.
func (r *CRS) identified() *CRS {
	if r.entry == nil {
		r.entry = r
		if r.code == "" && !r.catalog.closed {
			r.identify()
		}
	}
	return r.entry
}

func (r *CRS) identify() {
	c := r.catalog
	var confidences *C.int
	matches := C.proj_identify(c.ctx, r.object, nil, nil, &confidences)
	if matches == nil {
		return
	}
	defer C.proj_list_destroy(matches)
	defer C.proj_int_list_destroy(confidences)
	// The best come first. Of those that are equal to r, EPSG's is the best known.
	for i, confidence := range unsafe.Slice(confidences, C.proj_list_get_count(matches)) {
		if confidence < equivalentConfidence || r.entry.authority == "EPSG" {
			return
		}
		match := c.describe(c.own(C.proj_list_get(c.ctx, matches, C.int(i))))
		if r.entry != r && match.authority != "EPSG" {
			continue
		}
		if entry, err := c.lookup(match.authority, match.code); err == nil && c.sameMeaning(r.object, entry.object) {
			r.entry = entry
		}
	}
}

// IsGeographic reports whether x and y are angles.
func (r *CRS) IsGeographic() bool { return r != nil && r.geographic }

// NorthFirst reports whether the official axis order puts y before x.
func (r *CRS) NorthFirst() bool {
	if r == nil {
		return false
	}
	c := r.catalog
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return false
	}
	// Asking PROJ whether it swaps the axes also settles polar systems, whose
	// axes both point north or south.
	official := c.horizontal(r.identified().object)
	eastFirst := C.proj_normalize_for_visualization(c.ctx, official)
	defer C.proj_destroy(eastFirst)
	return eastFirst != nil && c.firstAxis(official) != c.firstAxis(eastFirst)
}

// firstAxis is the name and direction of the first axis of a single CRS.
func (c *Catalog) firstAxis(object *C.PJ) string {
	axes := C.proj_crs_get_coordinate_system(c.ctx, object)
	if axes == nil {
		return ""
	}
	defer C.proj_destroy(axes)
	var name, direction *C.char
	C.proj_cs_get_axis_info(c.ctx, axes, 0, &name, nil, &direction, nil, nil, nil, nil)
	return C.GoString(name) + " " + C.GoString(direction)
}

// PROJJSON is r as PROJJSON, on one line.
func (r *CRS) PROJJSON() string { return r.text(projJSON) }

// WKT2 is r as WKT of ISO 19162:2019, on one line.
func (r *CRS) WKT2() string { return r.text(wkt2) }

// WKT1 is r in GDAL's dialect of the older WKT; "" if that cannot express it.
func (r *CRS) WKT1() string { return r.text(wkt1) }

// ESRIWKT is r as in a shapefile's .prj; "" if that cannot express it.
func (r *CRS) ESRIWKT() string { return r.text(esriWKT) }

func (r *CRS) text(d dialect) string {
	if r == nil {
		return ""
	}
	c := r.catalog
	c.mu.Lock()
	defer c.mu.Unlock()
	text, known := r.texts[d]
	if known || c.closed {
		return text
	}
	object := r.identified().object
	options := newOption("MULTILINE=NO")
	defer options.free()
	if d == projJSON {
		r.texts[d] = C.GoString(C.proj_as_projjson(c.ctx, object, &options[0]))
	} else {
		r.texts[d] = C.GoString(C.proj_as_wkt(c.ctx, object, C.PJ_WKT_TYPE(d), &options[0]))
	}
	return r.texts[d]
}
