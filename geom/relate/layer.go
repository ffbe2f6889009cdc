package relate

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/planar"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/index"
)

// Layer is a list of features, indexed. The id of a feature is its position.
type Layer struct {
	shapes []geom.WKB
	tree   *index.Tree
	// prepared has an entry for each big feature. Small ones cost less to load
	// again than to keep, and if all are small it is nil.
	prepared          []*Prepared
	vertices, threads int

	onlyPoints   bool // if so, a feature is its box
	onlyPolygons bool
	asked        atomic.Int64 // questions that the grid could have answered
	gridOnce     sync.Once
	grid         atomic.Pointer[grid]
	distinct     atomic.Pointer[Layer]
}

// NewLayer indexes shapes, and keeps the list. They may be NULL or empty.
func NewLayer(w *work.Worker, shapes []geom.WKB) (*Layer, error) {
	const span = 1024
	l, boxes := &Layer{shapes: shapes, threads: w.Threads()}, make([]geom.Box, len(shapes))
	var (
		anyBig   sync.Once
		anyOther atomic.Bool
		anyShape atomic.Bool // that is not a single point
		vertices atomic.Int64
	)
	err := w.ForSpans(len(shapes), min(span, len(shapes)/64+1), func(_ *work.Worker, from, to int) error {
		p, sum, others, shaped := new(Prepared), 0, false, false
		for id := from; id < to; id++ {
			if path := shapes[id].AsPath(); len(path) > 0 && len(path) <= mostUnindexed {
				boxes[id], sum, shaped = geom.BoundsOf(path), sum+len(path), true
				others = others || shapes[id].Type() != geom.TypePolygon
				continue
			}
			if at, ok := shapes[id].AsPoint(); ok && at.IsFinite() {
				boxes[id], sum, others = at.Box(), sum+1, true
				continue
			}
			boxes[id] = p.Load(shapes[id]).Box
			sum, others = sum+p.Vertices, others || p.Vertices > 0 && !p.Is(geom.TypePolygon)
			shaped = shaped || p.Vertices > 0
			if !p.isSmall() {
				anyBig.Do(func() { l.prepared = make([]*Prepared, len(shapes)) })
				p.layer, p.id = l, int32(id)
				l.prepared[id], p = p, new(Prepared)
			}
		}
		vertices.Add(int64(sum))
		anyOther.CompareAndSwap(false, others)
		anyShape.CompareAndSwap(false, shaped)
		return nil
	})
	if err != nil {
		return nil, err
	}
	l.tree = index.BuildShared(boxes, sharer(w, 4*span, &err))
	l.vertices, l.onlyPolygons, l.onlyPoints = int(vertices.Load()), !anyOther.Load(), !anyShape.Load()
	return l, err
}

// Distinct is l, with NULL for each shape that is a copy of an earlier one.
func (l *Layer) Distinct(w *work.Worker) (distinct *Layer, err error) {
	if distinct = l.distinct.Load(); distinct != nil {
		return distinct, nil
	}
	ids := l.tree.Concentric()
	suspects := make([]geom.WKB, len(ids))
	for i, id := range ids {
		suspects[i] = l.shapes[id]
	}
	distinct = l
	if _, copies := planar.DropCopies(suspects, 1); len(copies) > 0 {
		shapes := slices.Clone(l.shapes)
		for i := range copies {
			shapes[ids[i]] = nil
		}
		distinct, err = NewLayer(w, shapes)
	}
	l.distinct.Store(distinct)
	return distinct, err
}

// Len is the number of features, those without a shape included.
func (l *Layer) Len() int { return len(l.shapes) }

// Shape is the geometry of a feature.
func (l *Layer) Shape(id int32) geom.WKB { return l.shapes[id] }

// Tree holds the boxes of the features that have a shape.
func (l *Layer) Tree() *index.Tree { return l.tree }

// Prepared is a feature, ready for questions. A big one is the layer's own, with
// indexes that all share, and must not be loaded again. A small one is loaded
// into scratch.
func (l *Layer) Prepared(id int32, scratch *Prepared) *Prepared {
	if l.prepared != nil && l.prepared[id] != nil {
		return l.prepared[id]
	}
	return scratch.Load(l.shapes[id])
}

// pointAt gives the position of a feature, whose box is given, if it is a single point.
func (l *Layer) pointAt(id int32, box *geom.Box) (geom.Point, bool) {
	at := geom.Point{X: box.MinX, Y: box.MinY}
	if l.onlyPoints { // the box is in the cache, and the feature is not
		return at, true
	}
	return at, *box == at.Box() && l.shapes[id].Type() == geom.TypePoint
}

// locatesPoints reports whether the grid alone decides a condition for a point.
func (l *Layer) locatesPoints(c Condition) bool { return l.onlyPolygons && c.Distance == 0 }

// areas locates points in all the features at once. They must be polygons.
func (l *Layer) areas() *grid {
	l.gridOnce.Do(l.buildGrid)
	return l.grid.Load()
}

// buildGrid brings workers of its own, since all the run's will soon be waiting for it.
func (l *Layer) buildGrid() {
	const verticesPerBand, mostBands = 1 << 16, 8
	bands := min(l.threads, 1+l.vertices/verticesPerBand, mostBands)
	feature := func(id int, scratch *Prepared) *Prepared { return l.Prepared(int32(id), scratch) }
	err := work.Run(context.Background(), bands, func(w *work.Worker) (err error) {
		l.grid.Store(newGrid(l.tree.Bounds(), len(l.shapes), feature, bands, sharer(w, 1, &err)))
		return err
	})
	if err != nil {
		panic(err) // only a bug can fail it, and the run reports that
	}
}

// sharer shares out loops in spans of a size, and keeps the first error.
func sharer(w *work.Worker, span int, failure *error) index.Sharer {
	return func(n int, do func(from, to int)) {
		if n <= span {
			do(0, n)
			return
		}
		*failure = cmp.Or(*failure, w.ForSpans(n, span, func(_ *work.Worker, from, to int) error {
			do(from, to)
			return nil
		}))
	}
}
