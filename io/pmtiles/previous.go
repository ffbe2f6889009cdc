package pmtiles

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/klauspost/compress/gzip"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
	"github.com/gander-geo/gander/io/mvt"
)

// The limits on an archive that is added to.
const (
	maxSection = 256 << 20 // bytes of a tile, a directory or the metadata
	maxDepth   = 4         // of directories
	zoomLimit  = 24
)

var errDamaged = errors.New("it is damaged")

// previous is the archive that `overwrite: false` adds to.
type previous struct {
	file     *os.File
	header   header
	metadata map[string]any
	unzipper gzip.Reader
	next     uint64 // the least id that the next tile may have
}

// describe reads the archive's header, and gives its layers.
func (p *previous) describe() (layers []vectorLayer, err error) {
	h := &p.header
	if binary.Read(p.file, binary.LittleEndian, h) != nil || string(h.Magic[:]) != magic || h.MaxZoom > zoomLimit ||
		h.Compression != gzipCompression || h.TileCompression != gzipCompression || h.TileType != vectorTiles {
		return nil, fmt.Errorf("it is not a PMTiles file of version 3, with gzipped vector tiles up to zoom %d", zoomLimit)
	}
	text, err := p.read(h.Metadata)
	if err != nil {
		return nil, err
	}
	var listed struct {
		Layers []vectorLayer `json:"vector_layers"`
	}
	if json.Unmarshal(text, &listed) != nil || json.Unmarshal(text, &p.metadata) != nil || len(listed.Layers) > 1<<layerBits {
		return nil, errDamaged
	}
	return listed.Layers, nil
}

func (p *previous) bounds() geom.Box {
	low, high := p.header.Min, p.header.Max
	return geom.Box{MinX: float64(low.Lon) / 1e7, MinY: float64(low.Lat) / 1e7, MaxX: float64(high.Lon) / 1e7, MaxY: float64(high.Lat) / 1e7}
}

func (p *previous) read(s section) ([]byte, error) {
	if p.unzipper.Reset(io.NewSectionReader(p.file, int64(s.Offset), int64(s.Length))) != nil {
		return nil, errDamaged
	}
	data, err := io.ReadAll(io.LimitReader(&p.unzipper, maxSection+1))
	if err != nil {
		return nil, errDamaged
	}
	if len(data) > maxSection {
		return nil, fmt.Errorf("a part of it is larger than %d MB", maxSection>>20)
	}
	return data, nil
}

// eachTile visits the tiles below a directory, in order.
func (p *previous) eachTile(directory section, depth int, visit func(id uint64, tile []byte) error) error {
	data, err := p.read(directory)
	if err != nil {
		return err
	}
	entries, ok := parseDirectory(data)
	if !ok || depth == maxDepth {
		return errDamaged
	}
	for _, e := range entries {
		end := firstID(int(p.header.MaxZoom) + 1)
		if e.id < p.next || e.id >= end || e.id+uint64(e.run) > end {
			return errDamaged
		}
		var tile []byte
		if e.run == 0 {
			err = p.eachTile(section{p.header.Leaves.Offset + e.offset, uint64(e.length)}, depth+1, visit)
		} else {
			tile, err = p.read(section{p.header.Data.Offset + e.offset, uint64(e.length)})
			p.next = e.id + uint64(e.run)
		}
		for i := uint32(0); i < e.run && err == nil; i++ {
			err = visit(e.id+uint64(i), tile)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func parseDirectory(data []byte) (entries []entry, ok bool) {
	in, ok := bytes.NewReader(data), true
	next := func() uint64 {
		number, err := binary.ReadUvarint(in)
		ok = ok && err == nil
		return number
	}
	count, id := next(), uint64(0)
	if count == 0 || count > uint64(len(data)/4) {
		return nil, false
	}
	entries = make([]entry, count)
	for i := range entries {
		id += next()
		entries[i].id = id
	}
	for i := range entries {
		entries[i].run = uint32(next())
	}
	for i := range entries {
		entries[i].length = uint32(next())
	}
	for i := range entries {
		if offset := next(); offset > 0 || i == 0 {
			entries[i].offset = offset - 1
		} else {
			entries[i].offset = entries[i-1].offset + uint64(entries[i-1].length)
		}
	}
	return entries, ok
}

// keepLayers starts the sink with the layers of the file at its path, if there is one.
func (s *sink) keepLayers() error {
	file, err := os.Open(s.target.Path)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	s.previous = &previous{file: file}
	layers, err := s.previous.describe()
	for i, listed := range layers {
		kept := format.Layer{Name: listed.ID, MinZoom: listed.MinZoom, MaxZoom: listed.MaxZoom}
		for _, name := range slices.Sorted(maps.Keys(listed.Fields)) {
			kept.Schema.Fields = append(kept.Schema.Fields, table.Field{Name: name})
		}
		s.layers = append(s.layers, &layer{Layer: kept, sink: s, number: i, listed: listed, bounds: geom.EmptyBox()})
	}
	return err
}

// keepTiles spools the previous archive's features, ahead of the new ones.
func (s *sink) keepTiles(ctx context.Context) error {
	pile := s.spool.newPile()
	err := s.previous.eachTile(s.previous.header.Root, 0, func(id uint64, tile []byte) error {
		var failure error
		err := mvt.Split(tile, func(name string) (table.Schema, func(shape, attributes []byte), error) {
			l := s.layerNamed(name)
			if l == nil {
				return table.Schema{}, nil, fmt.Errorf("its metadata does not list layer %q", name)
			}
			s.keptRows = true
			return l.Schema, func(shape, attributes []byte) {
				if failure == nil {
					failure = pile.add(ctx, l.key(id), feature{rankOf(shape, attributes), shape, attributes})
				}
			}, nil
		})
		return errors.Join(err, failure, ctx.Err())
	})
	if err == nil {
		err = pile.spill(ctx)
	}
	s.spool.main.runs = append(pile.runs, s.spool.main.runs...)
	return err
}
