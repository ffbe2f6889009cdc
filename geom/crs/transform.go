package crs

/*
#cgo noescape proj_trans_generic
#cgo nocallback proj_trans_generic
#include <proj.h>
*/
import "C"

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gander-geo/gander/geom"
)

// chunkSize is how many vertices are gathered before PROJ is called: enough to
// hide the call's cost, few enough to stay in the processor's cache.
const chunkSize = 1024

// Transformer moves coordinates from one CRS to another. For each vertex PROJ
// picks the most accurate operation that covers it and whose grids are installed.
type Transformer struct {
	catalog  *Catalog
	from, to *CRS
	template *C.PJ     // only ever cloned; nil if there is nothing to do
	idle     []*worker // under the catalog's lock
}

// worker is a clone of the operation, which serves one goroutine at a time.
type worker struct {
	ctx       *C.PJ_CONTEXT
	operation *C.PJ
	vertices  []vertex
	runs      []run
	rings     []run // whose last vertex is copied from the first, not transformed again
}

type vertex struct{ x, y, z float64 }

// run is where in a geometry some gathered vertices came from.
type run struct {
	ordinates []float64
	layout    geom.Layout
	row       int
}

// Transformer gives the transformer for a pair of this catalog's systems.
// Between equivalent ones it changes nothing.
func (c *Catalog) Transformer(from, to *CRS) (*Transformer, error) {
	if from == nil || to == nil {
		return nil, errors.New("cannot reproject without a CRS on both sides")
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.usable(from, to); err != nil {
		return nil, err
	}
	pair := [2]*CRS{from, to}
	if t := c.transformers[pair]; t != nil {
		return t, nil
	}
	t := &Transformer{catalog: c, from: from, to: to}
	if from != to && !c.equivalent(from, to) {
		if t.template = c.operation(from, to); t.template == nil {
			return nil, fmt.Errorf("PROJ knows no way from %q to %q", from.name, to.name)
		}
	}
	c.transformers[pair] = t
	return t, nil
}

func (c *Catalog) operation(from, to *CRS) *C.PJ {
	// Otherwise PROJ keeps operations whose grids are missing, and tries them
	// first, vertex by vertex.
	options := newOption("ONLY_BEST=NO")
	defer options.free()
	official := C.proj_create_crs_to_crs_from_pj(c.ctx, from.identified().object, to.identified().object, nil, &options[0])
	if official == nil {
		return nil
	}
	defer C.proj_destroy(official)
	return c.own(C.proj_normalize_for_visualization(c.ctx, official))
}

// Points transforms points in place. One that cannot be becomes +Inf, +Inf.
func (t *Transformer) Points(points []geom.Point) {
	if t.template == nil || len(points) == 0 {
		return
	}
	w, err := t.borrow()
	if err == nil {
		defer t.giveBack(w)
		const stride = 2 * C.sizeof_double
		n := C.size_t(len(points))
		C.proj_trans_generic(w.operation, C.PJ_FWD,
			(*C.double)(&points[0].X), stride, n, (*C.double)(&points[0].Y), stride, n, nil, 0, 0, nil, 0, 0)
	}
	for i, p := range points {
		if err != nil || !p.IsFinite() {
			points[i] = geom.Point{X: math.Inf(1), Y: math.Inf(1)}
		}
	}
}

// Geometries transforms at(0) to at(n-1) in place: the caller must own their
// bytes, and no two may share any. Z and M stay as they are. If a vertex cannot
// be transformed, its row is returned with the error; earlier rows are done, and
// the rest are spoilt. Otherwise failedRow is -1.
func (t *Transformer) Geometries(n int, at func(i int) geom.WKB) (failedRow int, err error) {
	if t.template == nil || n == 0 {
		return -1, nil
	}
	w, err := t.borrow()
	if err != nil {
		return 0, err
	}
	defer t.giveBack(w)
	defer w.closeRings()
	var failed run
	for row := 0; row < n && failed.ordinates == nil; row++ {
		g := at(row)
		g.EachRun(func(ordinates []float64, stride int) {
			if last := len(ordinates) - stride; last > 0 && slices.Equal(ordinates[:stride], ordinates[last:]) {
				w.rings, ordinates = append(w.rings, run{ordinates, g.Layout(), row}), ordinates[:last]
			}
			for len(ordinates) > 0 && failed.ordinates == nil {
				size := min(len(ordinates), stride*(chunkSize-len(w.vertices)))
				w.gather(run{ordinates[:size], g.Layout(), row})
				if ordinates = ordinates[size:]; len(w.vertices) == chunkSize {
					failed = w.flush()
				}
			}
		})
	}
	if failed.ordinates == nil {
		failed = w.flush()
	}
	if failed.ordinates == nil {
		return -1, nil
	}
	return failed.row, fmt.Errorf("cannot reproject the point (%v %v) from %s to %s",
		failed.ordinates[0], failed.ordinates[1], t.from, t.to)
}

func (w *worker) closeRings() {
	for _, ring := range w.rings {
		copy(ring.ordinates[len(ring.ordinates)-ring.layout.Stride():], ring.ordinates)
	}
	clear(w.rings) // an idle worker must not keep a batch alive
	w.rings = w.rings[:0]
}

func (w *worker) gather(r run) {
	w.runs = append(w.runs, r)
	for i, stride := 0, r.layout.Stride(); i < len(r.ordinates); i += stride {
		v := vertex{x: r.ordinates[i], y: r.ordinates[i+1]}
		if r.layout.HasZ() && geom.IsFinite(r.ordinates[i+2]) { // a datum shift depends a little on height
			v.z = r.ordinates[i+2]
		}
		w.vertices = append(w.vertices, v)
	}
}

// flush transforms the gathered vertices and writes them back. It stops at one
// that fails, and returns the run from there on.
func (w *worker) flush() (failed run) {
	vertices, runs := w.vertices, w.runs
	if len(vertices) == 0 {
		return run{}
	}
	w.vertices, w.runs = vertices[:0], runs[:0]
	defer clear(runs) // an idle worker must not keep a batch alive
	const size = 3 * C.sizeof_double
	n, first := C.size_t(len(vertices)), &vertices[0]
	C.proj_trans_generic(w.operation, C.PJ_FWD,
		(*C.double)(&first.x), size, n, (*C.double)(&first.y), size, n, (*C.double)(&first.z), size, n, nil, 0, 0)
	for _, r := range runs {
		for stride := r.layout.Stride(); len(r.ordinates) > 0; r.ordinates, vertices = r.ordinates[stride:], vertices[1:] {
			v := vertices[0]
			if !geom.IsFinite(v.x) || !geom.IsFinite(v.y) {
				return r
			}
			r.ordinates[0], r.ordinates[1] = v.x, v.y
		}
	}
	return run{}
}

func (t *Transformer) borrow() (*worker, error) {
	c := t.catalog
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return nil, errClosed
	}
	if last := len(t.idle) - 1; last >= 0 {
		w := t.idle[last]
		t.idle = t.idle[:last]
		return w, nil
	}
	w := &worker{ctx: C.proj_context_clone(c.ctx)}
	if w.operation = C.proj_clone(w.ctx, t.template); w.operation == nil {
		w.free()
		return nil, fmt.Errorf("PROJ cannot set up the way from %q to %q", t.from.name, t.to.name)
	}
	return w, nil
}

func (t *Transformer) giveBack(w *worker) {
	t.catalog.mu.Lock()
	defer t.catalog.mu.Unlock()
	if t.catalog.closed {
		w.free()
		return
	}
	t.idle = append(t.idle, w)
}

func (w *worker) free() {
	C.proj_destroy(w.operation)
	C.proj_context_destroy(w.ctx)
}
