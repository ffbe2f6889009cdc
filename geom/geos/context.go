package geos

/*
#cgo pkg-config: geos
#cgo noescape gander_destroy
#cgo nocallback gander_destroy
#include <stdlib.h>
#include "bridge.h"
*/
import "C"

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/gander-geo/gander/geom"
)

// ErrInterrupted is the error of calls that [Context.Interrupt] stopped.
var ErrInterrupted = errors.New("geometry operation interrupted")

type (
	handle   = C.GEOSContextHandle_t
	geometry = *C.GEOSGeometry
)

// Context owns geometries and remembers the first failure. Apart from
// [Context.Interrupt], it serves one goroutine at a time.
type Context struct {
	h     handle
	state *C.gander_state
	err   error

	arena         []geometry
	preparedArena []preparedForm
	// A prepared geometry points into its source, so the two are kept together.
	kept map[geometry][]preparedForm

	closing sync.Mutex // keeps Interrupt from writing to a freed state
}

// NewContext makes a context, which must be closed.
func NewContext() *Context {
	state := (*C.gander_state)(C.malloc(C.sizeof_gander_state))
	*state = C.gander_state{}
	return &Context{h: C.gander_open(state), state: state, kept: map[geometry][]preparedForm{}}
}

// Close frees the context and all its geometries, kept ones included.
// Closing again, or closing a nil context, does nothing.
func (c *Context) Close() {
	if c == nil || c.h == nil {
		return
	}
	c.freeArena()
	for p := range c.kept {
		Geom{c: c, p: p}.Destroy()
	}
	c.closing.Lock()
	defer c.closing.Unlock()
	C.GEOS_finish_r(c.h)
	C.free(unsafe.Pointer(c.state))
	c.h, c.state = nil, nil
}

// Interrupt makes the running call and all later ones fail with
// [ErrInterrupted]. Any goroutine may call it, even after Close. GEOS's
// coverage operations finish before they notice.
func (c *Context) Interrupt() {
	c.closing.Lock()
	defer c.closing.Unlock()
	if c.state != nil {
		c.interrupted().Store(1)
	}
}

func (c *Context) interrupted() *atomic.Int32 {
	return (*atomic.Int32)(unsafe.Pointer(&c.state.interrupted))
}

// Err is the first failure since the last Release.
func (c *Context) Err() error { return c.err }

// Release frees all that was made since the last Release and not kept, and
// returns the first failure in that time.
func (c *Context) Release() error {
	c.freeArena()
	err := c.err
	c.err = nil
	return err
}

// Apply appends change(g) to dst, then releases. NULL stays NULL.
func (c *Context) Apply(dst []byte, g geom.WKB, change func(Geom) Geom) ([]byte, error) {
	out := change(c.Read(g)).AppendWKB(dst)
	if err := c.Release(); err != nil {
		return dst, err
	}
	return out, nil
}

func (c *Context) freeArena() {
	for _, form := range c.preparedArena {
		form.free(c.h)
	}
	if len(c.arena) > 0 {
		C.gander_destroy(c.h, &c.arena[0], C.size_t(len(c.arena)))
	}
	c.arena, c.preparedArena = c.arena[:0], c.preparedArena[:0]
}

// ready reports whether GEOS may be called.
func (c *Context) ready() bool {
	switch {
	case c.h == nil:
		c.fail(errors.New("the GEOS context is closed"))
	case c.interrupted().Load() != 0:
		c.fail(ErrInterrupted)
	default:
		return true
	}
	return false
}

func (c *Context) fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

// check passes on whether a GEOS call succeeded, and records why if it did not.
func (c *Context) check(succeeded bool) bool {
	if succeeded {
		return true
	}
	message := strings.TrimSpace(C.GoString(&c.state.message[0]))
	c.state.message[0] = 0
	if _, reason, found := strings.Cut(message, "Exception: "); found {
		message = reason
	}
	if message == "" {
		message = "no result"
	}
	if c.ready() {
		c.fail(errors.New("GEOS: " + message))
	}
	return false
}

// own puts the result of a GEOS call in the arena.
func (c *Context) own(p geometry) Geom {
	if !c.check(p != nil) {
		return Geom{}
	}
	c.arena = append(c.arena, p)
	return Geom{c, p, C.gander_has_empty_member(c.h, p) != 0}
}

// text takes over a string that GEOS returned.
func (c *Context) text(s *C.char) string {
	if !c.check(s != nil) {
		return ""
	}
	defer C.GEOSFree_r(c.h, unsafe.Pointer(s))
	return C.GoString(s)
}

// truth reads the answer of a GEOS predicate, where 2 means failure.
func (c *Context) truth(answer C.char) bool { return c.check(answer != 2) && answer == 1 }

// takeOut removes p from an arena, looking at the newest entries first.
func takeOut[P comparable](arena *[]P, p P) bool {
	for i, held := range slices.Backward(*arena) {
		if held == p {
			last := len(*arena) - 1
			(*arena)[i] = (*arena)[last]
			*arena = (*arena)[:last]
			return true
		}
	}
	return false
}

func flag(b bool) C.int {
	if b {
		return 1
	}
	return 0
}
