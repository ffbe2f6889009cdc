package mvt

import (
	"context"
	"encoding/binary"
	"slices"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/index"
	"github.com/gander-geo/gander/internal/table"
)

const (
	// crowd is the most rows that a live tile draws one by one.
	crowd = 10_000
	// speckCells is how many specks fit along a crowded tile's side.
	speckCells = 192
)

// Live cuts tiles of rows in memory, on demand. Goroutines may share it.
//
// A tile's layer "rows" has the shapes, whose attribute "row" is their number.
// In a crowded tile, one shape of a pixel or two stands for all at its spot. Unless
// it is a point, its centre is drawn instead, in the layer "specks".
type Live struct {
	shape func(row int) []byte
	boxes []geom.Box
	tree  *index.Tree
}

// NewLive indexes rows, whose shapes are WKB in longitude and latitude. It
// leaves out those that are not on the globe.
func NewLive(rows int, shape func(row int) []byte) *Live {
	globe := geom.Box{MinX: -540, MinY: -91, MaxX: 540, MaxY: 91}
	boxes := make([]geom.Box, rows)
	for row := range boxes {
		boxes[row] = geom.EmptyBox()
		if g := geom.WKB(shape(row)); !g.IsNull() {
			if box := g.Bounds(); globe.Covers(box) {
				boxes[row] = box
			}
		}
	}
	return &Live{shape, boxes, index.Build(boxes)}
}

// Bounds is west, south, east and north of all rows; nil if none is drawn.
func (l *Live) Bounds() []float64 { return corners(l.tree.Bounds()) }

// BoundsOf is [Live.Bounds] for one row.
func (l *Live) BoundsOf(row int) []float64 { return corners(l.boxes[row]) }

func corners(b geom.Box) []float64 {
	if b.IsEmpty() {
		return nil
	}
	return []float64{b.MinX, max(b.MinY, -MaxLatitude), b.MaxX, min(b.MaxY, MaxLatitude)}
}

// Tile makes a tile, which is empty if no row shows in it.
func (l *Live) Tile(ctx context.Context, t Tile) (tile []byte, err error) {
	rows, specks := l.thin(t.Bounds())
	var point []byte
	centre := func(row int) []byte {
		b := l.boxes[row]
		point = geom.AppendPoint(point[:0], geom.Point{X: (b.MinX + b.MaxX) / 2, Y: (b.MinY + b.MaxY) / 2})
		return point
	}
	err = work.Run(ctx, 1, func(w *work.Worker) (err error) {
		if tile, err = appendNumbered(w, nil, t, "rows", rows, l.shape); err == nil {
			tile, err = appendNumbered(w, tile, t, "specks", specks, centre)
		}
		return err
	})
	return tile, err
}

// thin finds the rows to draw as they are, and those to draw as specks.
func (l *Live) thin(window geom.Box) (rows, specks []int32) {
	hits := l.tree.Search(nil, window)
	if len(hits) <= crowd {
		return hits, nil
	}
	width, height := (window.MaxX-window.MinX)/speckCells, (window.MaxY-window.MinY)/speckCells
	taken := make([]bool, speckCells*speckCells)
	for _, row := range hits {
		b := l.boxes[row]
		if b.MaxX-b.MinX > width || b.MaxY-b.MinY > height {
			rows = append(rows, row)
			continue
		}
		x := max(0, min(int((b.MinX-window.MinX)/width), speckCells-1))
		y := max(0, min(int((b.MinY-window.MinY)/height), speckCells-1))
		switch cell := y*speckCells + x; {
		case taken[cell]:
		case b.MinX == b.MaxX && b.MinY == b.MaxY:
			taken[cell], rows = true, append(rows, row)
		default:
			taken[cell], specks = true, append(specks, row)
		}
	}
	return rows, specks
}

func appendNumbered(w *work.Worker, dst []byte, t Tile, name string, rows []int32, shape func(int) []byte) ([]byte, error) {
	var cutter Cutter
	var builder Builder
	var values []byte
	builder.Start(name, table.Schema{Fields: []table.Field{{Name: "row"}}})
	slices.Sort(rows)
	for _, row := range rows {
		start := len(values)
		values = binary.AppendUvarint(append(values, 0, 0, valueUint), uint64(row)) // field, size, value
		values[start+1] = byte(len(values) - start - 2)
		err := cutter.cut(w, shape(int(row)), t, t.Zoom, t.Zoom, func(_ Tile, shape []byte) error {
			builder.Add(shape, values[start:])
			return w.Context().Err()
		})
		if err != nil {
			return nil, err
		}
	}
	return builder.Append(dst), nil
}
