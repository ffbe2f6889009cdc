// Package geos holds every call into the GEOS library.
//
// Each worker makes one [Context]. Geometries live in its arena, and a failure
// is remembered rather than returned, so calls chain without checks:
//
//	dst = c.Read(a).Intersection(c.Read(b)).Buffer(5, geos.DefaultBuffer()).AppendWKB(dst)
//	err := c.Release()
//
// A failed call gives the nil [Geom], as reading the NULL geometry does. Every
// call on it gives nil, false, zero or no bytes. So a result means nothing
// until [Context.Release] or [Context.Err] has reported no error.
//
// Release ends the life of every handle that was not kept with [Geom.Keep] or
// [Prepared.Keep]. Handles serve only the context that made them.
package geos
