package pmtiles

import (
	"encoding/binary"
	"fmt"
	"math/bits"

	"github.com/zeebo/xxh3"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/crs"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/shapes"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
	"github.com/gander-geo/gander/io/mvt"
)

// layerBits is the room for the layer's number in a key, below the tile's id.
const layerBits = 14

// layer cuts one layer's rows into features, and spools them.
type layer struct {
	format.Layer
	sink     *sink
	number   int
	listed   vectorLayer
	written  bool // by this run, rather than only kept
	toLonLat *crs.Transformer
	cutters  work.Local[mvt.Cutter]

	bounds  geom.Box
	polar   int // rows that reach beyond the map
	thinned int // tiles
}

func (l *layer) key(id uint64) uint64 { return id<<layerBits | uint64(l.number) }

func (l *layer) Encode(w *work.Worker, b *table.Batch) (func() error, error) {
	geometries, err := shapes.Reproject(b.Columns[l.Schema.Geometry()], l.toLonLat)
	if err != nil {
		return nil, err
	}
	attributes, err := mvt.AttributesOf(l.Schema, b)
	if err != nil {
		return nil, err
	}
	cutter, pile := l.cutters.Get(w), l.sink.spool.newPile()
	var f feature
	emit := func(t mvt.Tile, shape []byte) error {
		f.shape = shape
		return pile.add(w.Context(), l.key(tileID(t)), f)
	}
	bounds, polar := geom.EmptyBox(), 0
	for row := range b.Len {
		g := geometries.Geometry(row)
		if g.IsEmpty() {
			return nil, &diag.RowError{Row: row, Err: diag.Errorf("column %q is NULL or empty, so the row belongs in no tile", table.GeometryName).
				Hintf("leave such rows out with the layer's `filter: NOT ST_IsEmpty(geom)`")}
		}
		f.attributes = attributes.Append(f.attributes[:0], row)
		f.rank = rankOf(g, f.attributes)
		if err := cutter.Cut(w, g, l.MinZoom, l.MaxZoom, emit); err != nil {
			return nil, &diag.RowError{Row: row, Err: err}
		}
		box := g.Bounds()
		if bounds = bounds.Union(box); max(box.MaxY, -box.MinY) > mvt.MaxLatitude {
			polar++
		}
	}
	pile.sort()
	return func() error {
		l.bounds, l.polar = l.bounds.Union(bounds), l.polar+polar
		return l.sink.spool.take(w.Context(), pile)
	}, nil
}

func (l *layer) Finish(*work.Worker) error { return nil }

func (l *layer) report() {
	if l.polar > 0 {
		l.sink.target.Warn(fmt.Sprintf("layer %q: the map ends at latitude 85.05, and what lies beyond is drawn on its edge (%s)",
			l.Name, diag.Count(l.polar, "row", "rows")))
	}
	if l.thinned > 0 {
		l.sink.target.Warn(fmt.Sprintf("layer %q: thinned %s to at most %d features; zoom %d has every row",
			l.Name, diag.Count(l.thinned, "crowded tile", "crowded tiles"), maxFeatures, l.MaxZoom))
	}
}

// feature is what one tile has of one row.
type feature struct {
	// rank says how long the row survives thinning: half of all rows have 0, a
	// quarter 1, and so on. It is the same in every tile, so that a row that
	// shows at one zoom level does not vanish at the next.
	rank              byte
	shape, attributes []byte
}

func rankOf(geometry, attributes []byte) byte {
	return byte(bits.TrailingZeros64(xxh3.HashSeed(geometry, xxh3.Hash(attributes))))
}

func (f feature) append(dst []byte) []byte {
	dst = binary.AppendUvarint(binary.AppendUvarint(append(dst, f.rank), uint64(len(f.shape))), uint64(len(f.attributes)))
	return append(append(dst, f.shape...), f.attributes...)
}

// nextFeature reads the first of some features that lie back to back.
func nextFeature(data []byte) (f feature, rest []byte) {
	shape, n := binary.Uvarint(data[1:])
	attributes, m := binary.Uvarint(data[1+n:])
	body := data[1+n+m:]
	return feature{data[0], body[:shape], body[shape : shape+attributes]}, body[shape+attributes:]
}
