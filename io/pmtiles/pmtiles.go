// Package pmtiles writes vector tiles as a PMTiles archive, version 3.
//
// Workers cut rows into tiles as they arrive. The pieces are sorted by tile on
// disk, and then built into tiles and compressed on every core. Memory grows
// with the number of tiles and with the fullest tile, not with the rows.
package pmtiles

import (
	"os"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/io/format"
)

const lonLat = "EPSG:4326"

// Format declares PMTiles.
func Format() format.Format {
	return format.Format{
		Name: "pmtiles",
		Summary: "Vector tiles in one file, with a tile layer for each layer. Every row is in the tiles of `max_zoom`; " +
			"lower levels leave out what is too small to see, and thin crowded tiles.",
		Suffixes:   []string{".pmtiles"},
		Create:     create,
		Layered:    true,
		DefaultCRS: lonLat,
	}
}

type sink struct {
	target format.Target
	layers []*layer
	spool  *spool
}

func create(_ *work.Worker, t format.Target) (format.Sink, error) {
	if _, err := os.Stat(t.Path); t.Keep && err == nil {
		return nil, diag.Errorf("a PMTiles file cannot be added to").Hintf("remove `overwrite: false`, and write all its layers in one run")
	}
	spool, err := newSpool(t.TempDir)
	if err != nil {
		return nil, err
	}
	return &sink{target: t, spool: spool}, nil
}

func (s *sink) Layer(_ *work.Worker, l format.Layer) (format.LayerWriter, error) {
	switch {
	case l.Schema.Geometry() < 0:
		return nil, diag.Errorf("its rows have no geometry, which vector tiles need").Hintf("write them to another format")
	case l.CRS == nil:
		return nil, diag.Errorf("its rows have no CRS, so they cannot be put on a map").Hintf("set the source's `crs`")
	case len(s.layers) == 1<<layerBits:
		return nil, diag.Errorf("a PMTiles file takes at most %d layers", 1<<layerBits)
	}
	added := &layer{Layer: l, sink: s, number: len(s.layers), bounds: geom.EmptyBox()}
	wgs84, err := s.target.Catalog.Lookup(lonLat)
	if err == nil && !s.target.Catalog.Equivalent(l.CRS, wgs84) {
		added.toLonLat, err = s.target.Catalog.Transformer(l.CRS, wgs84)
	}
	s.layers = append(s.layers, added)
	return added, err
}

func (s *sink) Finish(w *work.Worker) error {
	archive, err := newArchive(s.target.Path)
	if err != nil {
		return err
	}
	defer archive.file.Close()
	if err := s.buildTiles(w, archive); err != nil {
		return err
	}
	for _, l := range s.layers {
		l.report()
	}
	return archive.finish(s.describe())
}

func (s *sink) Close() error { return s.spool.close() }
