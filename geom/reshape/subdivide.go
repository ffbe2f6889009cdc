package reshape

import (
	"fmt"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/geos"
)

const (
	// MaxDepth is the most times that [Subdivide] halves a polygon.
	MaxDepth = 50
	// MaxPiecesPerVertex limits the pieces that [Subdivide] makes of a polygon.
	MaxPiecesPerVertex = 50
)

// Subdivide gives emit the pieces of a part, none with more than maxVertices,
// which must be at least 2. A line is cut at vertices, from its start. A polygon
// is halved across its box's longer side, lower half first, again and again.
// Emit must copy what it keeps.
func Subdivide(context *geos.Context, part *geom.Part, maxVertices int, emit func(geom.WKB)) error {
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
		h := halver{context: context, maxVertices: maxVertices, room: MaxPiecesPerVertex * vertices}
		if err := h.divide(part.WKB, 0); err != nil {
			return err
		}
		for _, piece := range h.done {
			emit(piece)
		}
	}
	return nil
}

type halver struct {
	context     *geos.Context
	maxVertices int
	room        int // for more pieces
	done        []geom.WKB
	shape       geom.Shape
}

func (h *halver) divide(polygon geom.WKB, depth int) error {
	var pieces []geom.WKB
	if polygon.NumPoints() > h.maxVertices && depth < MaxDepth {
		whole := h.context.Read(polygon)
		for _, half := range halves(polygon.Bounds()) {
			pieces = h.appendInside(pieces, whole, polygon, half)
		}
		if err := h.context.Release(); err != nil {
			return err
		}
	}
	if len(pieces) == 0 { // small enough, or without any area to cut
		if h.room--; h.room < 0 {
			return fmt.Errorf("the polygon would become more than %d pieces for each of its vertices", MaxPiecesPerVertex)
		}
		h.done = append(h.done, polygon)
	}
	for _, piece := range pieces {
		if err := h.divide(piece, depth+1); err != nil {
			return err
		}
	}
	return nil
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

// appendInside appends the polygons that make up whole within box, in box order.
func (h *halver) appendInside(pieces []geom.WKB, whole geos.Geom, original geom.WKB, box geom.Box) []geom.WKB {
	mask := geom.AppendPolygon(nil, []geom.Point{
		{X: box.MinX, Y: box.MinY}, {X: box.MaxX, Y: box.MinY}, {X: box.MaxX, Y: box.MaxY}, {X: box.MinX, Y: box.MaxY}, {X: box.MinX, Y: box.MinY},
	})
	inside := geom.RestoreLayout(whole.Intersection(h.context.Read(mask)).AppendWKB(nil), 0, original)
	first := len(pieces)
	for _, part := range h.shape.Load(inside).Parts {
		if part.Type == geom.TypePolygon && len(part.Paths) > 0 {
			pieces = append(pieces, part.WKB)
		}
	}
	geom.SortByBox(pieces[first:])
	return pieces
}
