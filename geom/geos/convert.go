package geos

/*
#cgo noescape gander_read
#cgo nocallback gander_read
#cgo noescape gander_write
#cgo nocallback gander_write
#include <stdlib.h>
#include "bridge.h"
*/
import "C"

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"github.com/gander-geo/gander/geom"
)

// maxWKTDepth bounds the recursion of GEOS's WKT parser.
const maxWKTDepth = 100

// Read copies g into GEOS. NULL gives the nil handle and no error. GEOS cannot
// hold a line of one vertex, nor a ring that is open or has under three.
// Empty holes are left out.
func (c *Context) Read(g geom.WKB) Geom {
	if g.IsNull() || !c.ready() {
		return Geom{}
	}
	return c.own(C.gander_read(c.h, (*C.uint8_t)(&g[0])))
}

// Point makes a point.
func (c *Context) Point(p geom.Point) Geom {
	if !c.ready() {
		return Geom{}
	}
	return c.own(C.GEOSGeom_createPointFromXY_r(c.h, C.double(p.X), C.double(p.Y)))
}

// ReadCollection makes a GEOMETRYCOLLECTION of members, leaving out NULL ones.
func (c *Context) ReadCollection(members []geom.WKB) Geom {
	first := len(c.arena)
	for _, member := range members {
		if !member.IsNull() && c.Read(member).IsNil() {
			return Geom{}
		}
	}
	return c.collectFrom(first)
}

// Collect makes a GEOMETRYCOLLECTION of copies of members, leaving out nil ones.
func (c *Context) Collect(members ...Geom) Geom {
	first := len(c.arena)
	for _, member := range members {
		if !member.IsNil() && member.clone().IsNil() {
			return Geom{}
		}
	}
	return c.collectFrom(first)
}

// collectFrom hands the arena's geometries from first on to a new collection.
func (c *Context) collectFrom(first int) Geom {
	if !c.ready() {
		return Geom{}
	}
	members := c.arena[first:]
	c.arena = c.arena[:first]
	return c.own(C.GEOSGeom_createCollection_r(c.h, C.GEOS_GEOMETRYCOLLECTION, unsafe.SliceData(members), C.uint(len(members))))
}

// AppendWKB appends g as a [geom.WKB]; nothing for the nil handle. Where only
// some members have Z or M, the others get NaN.
func (g Geom) AppendWKB(dst []byte) []byte {
	for g.ready() {
		room := dst[len(dst):cap(dst)]
		size := int(C.gander_write(g.c.h, g.p, (*C.uint8_t)(unsafe.SliceData(room)), C.size_t(len(room))))
		if size == 0 {
			g.c.fail(errors.New("curved geometries are not supported"))
			break
		}
		if size <= len(room) {
			return dst[:len(dst)+size]
		}
		dst = slices.Grow(dst, size)
	}
	return dst
}

// ReadWKT parses well-known text.
func (c *Context) ReadWKT(text string) Geom {
	if err := checkWKT(text); err != nil {
		c.fail(err)
		return Geom{}
	}
	if !c.ready() {
		return Geom{}
	}
	reader, cText := C.GEOSWKTReader_create_r(c.h), C.CString(text)
	defer C.GEOSWKTReader_destroy_r(c.h, reader)
	defer C.free(unsafe.Pointer(cText))
	// Going through WKB refuses curves, and gives the form that Read does.
	return c.Read(c.own(C.GEOSWKTReader_read_r(c.h, reader, cText)).AppendWKB(nil))
}

// checkWKT refuses text that GEOS would cut short or overflow its stack on.
func checkWKT(text string) error {
	if strings.ContainsRune(text, 0) {
		return errors.New("WKT holds a NUL character")
	}
	depth := 0
	for _, char := range []byte(text) {
		switch char {
		case '(':
			if depth++; depth > maxWKTDepth {
				return fmt.Errorf("WKT is nested more than %d deep", maxWKTDepth)
			}
		case ')':
			depth--
		}
	}
	return nil
}

// WKT is g as GEOS writes well-known text; "" for the nil handle.
func (g Geom) WKT() string {
	if !g.ready() {
		return ""
	}
	writer := C.GEOSWKTWriter_create_r(g.c.h)
	defer C.GEOSWKTWriter_destroy_r(g.c.h, writer)
	return g.c.text(C.GEOSWKTWriter_write_r(g.c.h, writer, g.p))
}
