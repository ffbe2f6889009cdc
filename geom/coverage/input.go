package coverage

import (
	"errors"
	"math"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/planar"
	"github.com/gander-geo/gander/geom/work"
)

const (
	// none stands for no row, face, edge or vertex.
	none = planar.None
	// maxCoordinate is far off any map. The finest snapping grows with the
	// largest coordinate, so one stray vertex could make all else collapse.
	maxCoordinate = 1e12
	// maxVertices leaves room to number half-edges in 32 bits.
	maxVertices = 1 << 29
	// span is how many rows, rings or faces make a task.
	span = 512
	// sparedCopies of a polygon take part in a mosaic. Two already overlap all over, and
	// no later one can win a face from them.
	sparedCopies = 8
)

var errTooBig = errors.New("the polygons have over 500 million vertices and crossings; process them a region at a time")

// CoordinateError names a polygon with a vertex that is nowhere on a map.
type CoordinateError struct{ Row int }

func (*CoordinateError) Error() string {
	return "the polygon has a coordinate that is not a number, or is beyond 1e12; repair or filter out the row first"
}

// IsPolygonal reports whether g is a polygon or a multipolygon.
func IsPolygonal(g geom.WKB) bool { return !g.IsNull() && g.Type().Multi() == geom.TypeMultiPolygon }

// polygonsOf is shapes with NULL for all that is not polygonal.
func polygonsOf(w *work.Worker, shapes []geom.WKB) ([]geom.WKB, error) {
	polygons, vertices := make([]geom.WKB, len(shapes)), 0
	for row, g := range shapes {
		if IsPolygonal(g) {
			polygons[row], vertices = g, vertices+len(g)/16
		}
	}
	if vertices > maxVertices {
		return nil, errTooBig
	}
	return polygons, w.ForSpans(len(shapes), span, func(_ *work.Worker, from, to int) error {
		for row := from; row < to; row++ {
			sound := true
			polygons[row].EachRun(func(ordinates []float64, stride int) {
				for i := 0; i < len(ordinates); i += stride {
					if !(math.Abs(ordinates[i]) <= maxCoordinate && math.Abs(ordinates[i+1]) <= maxCoordinate) {
						sound = false
					}
				}
			})
			if !sound {
				return &CoordinateError{row}
			}
		}
		return nil
	})
}

// rewrite is shapes with each polygonal one replaced by what a writer appends
// for its row. Each writer serves one goroutine.
func rewrite(w *work.Worker, shapes []geom.WKB, newWriter func() func(dst []byte, row int) []byte) ([]geom.WKB, error) {
	out := make([]geom.WKB, len(shapes))
	return out, w.ForSpans(len(shapes), span, func(_ *work.Worker, from, to int) error {
		write, size := newWriter(), 0
		for _, g := range shapes[from:to] {
			size += len(g)
		}
		buffer := make([]byte, 0, size/2)
		for row := from; row < to; row++ {
			if out[row] = shapes[row]; IsPolygonal(shapes[row]) {
				start := len(buffer)
				buffer = write(buffer, row)
				out[row] = buffer[start:len(buffer):len(buffer)]
			}
		}
		return nil
	})
}
