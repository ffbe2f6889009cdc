package reshape

import (
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/overlay"
	"github.com/gander-geo/gander/geom/relate"
	"github.com/gander-geo/gander/geom/work"
)

const (
	// MaxDepth is the most times that [Subdivide] halves a polygon.
	MaxDepth = 50
	// MaxPiecesPerVertex limits the pieces that [Subdivide] makes of a polygon.
	MaxPiecesPerVertex = 50
	// sharedSize is the size of a polygon, in bytes, whose pieces are worth sharing with idle cores.
	sharedSize = 64 << 10
)

// Subdivide gives emit the pieces of a part, none with more than maxVertices,
// which must be at least 2. A line is cut at vertices, from its start. A polygon
// is halved across its box's longer side, lower half first, again and again.
// Emit must copy what it keeps.
func Subdivide(w *work.Worker, part *geom.Part, maxVertices int, emit func(geom.WKB)) error {
	vertices := part.WKB.NumPoints()
	switch {
	case vertices <= maxVertices:
		emit(part.WKB)
	case part.Type == geom.TypeLineString:
		var piece []byte
		for from := 0; from < vertices-1; from += maxVertices - 1 {
			piece = geom.AppendLine(piece[:0], part.WKB.Layout(), part.Paths[0].Vertices(from, min(from+maxVertices, vertices)))
			emit(piece)
		}
	default:
		h := halver{maxVertices: maxVertices}
		h.room.Store(int64(MaxPiecesPerVertex * vertices))
		pieces, err := h.divide(w, nil, part.WKB, 0)
		if err != nil {
			return err
		}
		for _, piece := range pieces {
			emit(piece)
		}
	}
	return nil
}

type halver struct {
	maxVertices int
	room        atomic.Int64 // for more pieces
	cutters     work.Local[overlay.Cutter]
}

// divide appends the final pieces of a polygon to done.
func (h *halver) divide(w *work.Worker, done []geom.WKB, polygon geom.WKB, depth int) (_ []geom.WKB, err error) {
	var pieces []geom.WKB
	if polygon.NumPoints() > h.maxVertices && depth < MaxDepth {
		if pieces, err = h.halve(w, polygon); err != nil {
			return nil, err
		}
	}
	switch {
	case len(pieces) == 0: // small enough, or without any area to cut
		if h.room.Add(-1) < 0 {
			return nil, fmt.Errorf("the polygon would become more than %d pieces for each of its vertices", MaxPiecesPerVertex)
		}
		return append(done, polygon), nil
	case len(polygon) > sharedSize:
		each := make([][]geom.WKB, len(pieces))
		err = w.ForEach(len(pieces), func(w *work.Worker, i int) (err error) {
			each[i], err = h.divide(w, nil, pieces[i], depth+1)
			return err
		})
		return append(done, slices.Concat(each...)...), err
	}
	for i := 0; i < len(pieces) && err == nil; i++ {
		done, err = h.divide(w, done, pieces[i], depth+1)
	}
	return done, err
}

// halve gives the polygons of the lower half, then those of the upper, each in box order.
func (h *halver) halve(w *work.Worker, polygon geom.WKB) (pieces []geom.WKB, err error) {
	boxes := halves(polygon.Bounds())
	masks, err := relate.NewLayer(w, []geom.WKB{geom.AppendBox(nil, boxes[0]), geom.AppendBox(nil, boxes[1])})
	if err != nil {
		return nil, err
	}
	cutter := h.cutters.Get(w)
	cutter.Load(w, masks, polygon)
	var shape geom.Shape
	for half := range int32(len(boxes)) {
		inside, err := cutter.Inside(nil, half)
		if err != nil {
			return nil, err
		}
		first := len(pieces)
		for _, part := range shape.Load(inside).Parts {
			pieces = append(pieces, part.WKB)
		}
		geom.SortByBox(pieces[first:])
	}
	return pieces, nil
}

// halves gives the boxes either side of the cut. Their other sides keep clear
// of the polygon.
func halves(box geom.Box) [2]geom.Box {
	width, height := box.MaxX-box.MinX, box.MaxY-box.MinY
	lower := box.Grow(max(width, height))
	upper := lower
	if width >= height {
		lower.MaxX = (box.MinX + box.MaxX) / 2
		upper.MinX = lower.MaxX
	} else {
		lower.MaxY = (box.MinY + box.MaxY) / 2
		upper.MinY = lower.MaxY
	}
	return [...]geom.Box{lower, upper}
}
