// Package pmtiles writes vector tiles as a PMTiles archive, version 3.
//
// Workers cut rows into tiles as they arrive. The pieces are sorted by tile on
// disk, and then built into tiles and compressed on every core. Memory grows
// with the number of tiles and with the fullest tile, not with the rows.
package pmtiles

import (
	"errors"
	"reflect"
	"slices"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/crs"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/io/format"
)

// Format declares PMTiles.
func Format() format.Format {
	return format.Format{
		Name: "pmtiles",
		Summary: "Vector tiles in one file, with a tile layer for each layer. Every row is in the tiles of `max_zoom`; " +
			"lower levels leave out what is too small to see, and thin crowded tiles.",
		Suffixes:   []string{".pmtiles"},
		Create:     create,
		Layered:    true,
		DefaultCRS: crs.LonLat,
	}
}

type sink struct {
	target format.Target
	layers []*layer
	spool  *spool
	// previous is the archive that is added to, if any, and keptRows whether it has features.
	previous *previous
	keptRows bool
}

func create(_ *work.Worker, t format.Target) (format.Sink, error) {
	spool, err := newSpool(t.TempDir)
	if err != nil {
		return nil, err
	}
	s := &sink{target: t, spool: spool}
	if t.Keep {
		if err := s.keepLayers(); err != nil {
			return nil, errors.Join(cannotAdd(err), s.Close())
		}
	}
	return s, nil
}

func cannotAdd(err error) error { return diag.Errorf("cannot add to the file that is there: %w", err) }

func (s *sink) layerNamed(name string) *layer {
	if at := slices.IndexFunc(s.layers, func(l *layer) bool { return l.Name == name }); at >= 0 {
		return s.layers[at]
	}
	return nil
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
	added, listed := s.layerNamed(l.Name), listing(l)
	if added == nil {
		added = &layer{sink: s, number: len(s.layers), listed: listed, bounds: geom.EmptyBox()}
		s.layers = append(s.layers, added)
	} else if !reflect.DeepEqual(added.listed, listed) {
		return nil, diag.Errorf("cannot append rows of %s to a layer of %s", listed, added.listed)
	}
	added.Layer, added.written = l, true
	wgs84, err := s.target.Catalog.Lookup(crs.LonLat)
	if err == nil && !s.target.Catalog.Equivalent(l.CRS, wgs84) {
		added.toLonLat, err = s.target.Catalog.Transformer(l.CRS, wgs84)
	}
	return added, err
}

func (s *sink) Finish(w *work.Worker) error {
	if s.previous != nil {
		if err := s.keepTiles(w.Context()); err != nil {
			return cannotAdd(err)
		}
	}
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

func (s *sink) Close() (err error) {
	if s.previous != nil {
		err = s.previous.file.Close()
	}
	return errors.Join(err, s.spool.close())
}
