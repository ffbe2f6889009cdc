package pmtiles

import (
	"bytes"
	"slices"

	"github.com/klauspost/compress/gzip"
	"github.com/zeebo/xxh3"

	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/io/mvt"
)

const (
	// maxFeatures is the most that a layer has in a tile below its max_zoom: maps stall on more.
	maxFeatures = 50_000
	// A round builds tiles from about this many bytes of features for each core.
	roundBytes = 4 << 20
)

// draft is a tile's features, gathered from the spool.
type draft struct {
	id     uint64
	layers []draftLayer
	// The tile once it is built, and a hash that tells it from all others.
	compressed []byte
	hash       xxh3.Uint128
}

type draftLayer struct {
	*layer
	features []byte
	count    int
	minRank  byte
}

// add keeps the features of the lowest ranks that leave few enough, in whatever portions they come.
func (d *draftLayer) add(features []byte) {
	for len(features) > 0 {
		f, rest := nextFeature(features)
		if f.rank >= d.minRank {
			d.features, d.count = append(d.features, features[:len(features)-len(rest)]...), d.count+1
		}
		if features = rest; d.count > maxFeatures {
			if d.minRank++; d.minRank == 1 {
				d.thinned++
			}
			all := d.features
			d.features, d.count = nil, 0
			d.add(all)
		}
	}
}

// buildTiles empties the spool into the archive, a round of tiles at a time.
func (s *sink) buildTiles(w *work.Worker, a *archive) error {
	var builders work.Local[tileBuilder]
	var round []draft
	size := 0
	flush := func() error {
		err := w.ForSpans(len(round), max(1, len(round)/(32*w.Threads())), func(w *work.Worker, from, to int) error {
			return builders.Get(w).buildAll(round[from:to])
		})
		for i := 0; i < len(round) && err == nil; i++ {
			err = a.add(round[i].id, round[i].compressed, round[i].hash)
		}
		clear(round)
		round, size = round[:0], 0
		return err
	}
	err := s.spool.merge(w.Context(), func(key uint64, features []byte) error {
		id, l := key>>layerBits, s.layers[key%(1<<layerBits)]
		if len(round) == 0 || round[len(round)-1].id != id {
			if size >= roundBytes*w.Threads() {
				if err := flush(); err != nil {
					return err
				}
			}
			round = append(round, draft{id: id})
		}
		tile := &round[len(round)-1]
		if len(tile.layers) == 0 || tile.layers[len(tile.layers)-1].layer != l {
			tile.layers = append(tile.layers, draftLayer{layer: l})
		}
		d := &tile.layers[len(tile.layers)-1]
		size -= len(d.features)
		if !l.written || id >= firstID(l.MaxZoom) {
			d.features = append(d.features, features...)
		} else {
			d.add(features)
		}
		size += len(d.features)
		return nil
	})
	if err != nil {
		return err
	}
	return flush()
}

// tileBuilder is one worker's memory for building tiles.
type tileBuilder struct {
	layer mvt.Builder
	tile  []byte
	compressor
}

func (b *tileBuilder) buildAll(drafts []draft) (err error) {
	for i := range drafts {
		d := &drafts[i]
		b.tile = b.tile[:0]
		for _, l := range d.layers {
			b.layer.Start(l.Name, l.Schema)
			for rest := l.features; len(rest) > 0; {
				var f feature
				f, rest = nextFeature(rest)
				b.layer.Add(f.shape, f.attributes)
			}
			b.tile = b.layer.Append(b.tile)
		}
		// The inside of a large polygon is the same tile over and over.
		if d.hash = xxh3.Hash128(b.tile); i > 0 && d.hash == drafts[i-1].hash {
			d.compressed = drafts[i-1].compressed
		} else if d.compressed, err = b.compress(b.tile); err != nil {
			return err
		}
	}
	return nil
}

// compressor reuses gzip's tables. Its zero value is ready.
type compressor struct {
	writer *gzip.Writer
	out    bytes.Buffer
}

func (c *compressor) compress(data []byte) ([]byte, error) {
	if c.writer == nil {
		c.writer = gzip.NewWriter(nil)
	}
	c.out.Reset()
	c.writer.Reset(&c.out)
	if _, err := c.writer.Write(data); err != nil {
		return nil, err
	}
	err := c.writer.Close()
	return slices.Clone(c.out.Bytes()), err
}
