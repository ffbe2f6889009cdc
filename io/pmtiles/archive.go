package pmtiles

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"errors"
	"math"
	"os"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/gander-geo/gander/io/mvt"
)

const (
	magic      = "PMTiles\x03"
	headerSize = 127
	// The header and the root directory must lie in this many bytes. The tiles
	// start behind them, so that they are written only once, and the metadata and
	// the leaf directories come last.
	frontSize = 16384
	leafSize  = 4096 // entries in a leaf directory, at the least

	gzipCompression = 2
	vectorTiles     = 1
)

// header is the start of an archive, field for field.
type header struct {
	Magic                                   [8]byte
	Root, Metadata, Leaves, Data            section
	Tiles, Entries, Contents                uint64
	Clustered, Compression, TileCompression uint8
	TileType, MinZoom, MaxZoom              uint8
	Min, Max                                position
	CenterZoom                              uint8
	Center                                  position
}

type section struct{ Offset, Length uint64 }

// position is in ten-millionths of a degree.
type position struct{ Lon, Lat int32 }

// firstID is the id of a zoom level's first tile.
func firstID(zoom int) uint64 { return (1<<(2*zoom) - 1) / 3 }

// tileID counts tiles level by level, and along a Hilbert curve within each.
func tileID(t mvt.Tile) uint64 {
	x, y, position := uint64(t.X), uint64(t.Y), uint64(0)
	for bit := t.Zoom - 1; bit >= 0; bit-- {
		east, south := x>>bit&1, y>>bit&1
		position = position<<2 | (3*east ^ south)
		// The curve turns in the northern quarters, and in the north-eastern one is mirrored too.
		turned := south - 1
		change := (x^y)&turned ^ -east&turned
		x, y = x^change, y^change
	}
	return firstID(t.Zoom) + position
}

// entry leads to a run of equal tiles or, if run is 0, to a leaf directory.
type entry struct {
	id, offset  uint64
	length, run uint32
}

// archive is the file being written.
type archive struct {
	file    *os.File
	out     *bufio.Writer
	entries []entry
	offsets map[xxh3.Uint128]uint64 // of each different tile
	size    uint64                  // of the tile data
	tiles   uint64
	compressor
}

func newArchive(path string) (*archive, error) {
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	a := &archive{file: file, out: bufio.NewWriterSize(file, 1<<20), offsets: map[xxh3.Uint128]uint64{}}
	_, err = a.out.Write(make([]byte, frontSize))
	return a, err
}

// add takes tiles in order of id.
func (a *archive) add(id uint64, tile []byte, hash xxh3.Uint128) error {
	if len(tile) > math.MaxInt32 {
		return errors.New("a tile is larger than 2 GB: raise `max_zoom`")
	}
	offset, stored := a.offsets[hash]
	if !stored {
		offset, a.offsets[hash] = a.size, a.size
		a.size += uint64(len(tile))
		if _, err := a.out.Write(tile); err != nil {
			return err
		}
	}
	a.tiles++
	if n := len(a.entries); n > 0 && a.entries[n-1].offset == offset && a.entries[n-1].id+uint64(a.entries[n-1].run) == id {
		a.entries[n-1].run++
	} else {
		a.entries = append(a.entries, entry{id, offset, uint32(len(tile)), 1})
	}
	return nil
}

func (a *archive) finish(about description) error {
	if len(a.entries) == 0 { // a directory must not be empty, though a tile may
		blank, err := a.compress(nil)
		if err = errors.Join(err, a.add(firstID(about.minZoom), blank, xxh3.Uint128{})); err != nil {
			return err
		}
	}
	metadata, err := json.Marshal(about.metadata)
	if err == nil {
		metadata, err = a.compress(metadata)
	}
	if err != nil {
		return err
	}
	root, leaves, err := a.directories()
	if err != nil {
		return err
	}
	if _, err := a.out.Write(append(metadata, leaves...)); err != nil {
		return err
	}
	if err := a.out.Flush(); err != nil {
		return err
	}
	front, err := binary.Append(nil, binary.LittleEndian, a.header(about, uint64(len(root)), uint64(len(metadata)), uint64(len(leaves))))
	if err == nil {
		_, err = a.file.WriteAt(append(front, root...), 0)
	}
	return errors.Join(err, a.file.Close())
}

// directories lists the entries in the root if they fit, and else in leaves that are large enough.
func (a *archive) directories() (root, leaves []byte, err error) {
	if len(a.entries) <= 4*leafSize {
		if root, err = a.directory(a.entries); err != nil || headerSize+len(root) < frontSize {
			return root, nil, err
		}
	}
	for size := max(leafSize, len(a.entries)/2048); ; size *= 2 {
		var pointers []entry
		leaves = leaves[:0]
		for entries := range slices.Chunk(a.entries, size) {
			leaf, err := a.directory(entries)
			if err != nil {
				return nil, nil, err
			}
			pointers = append(pointers, entry{id: entries[0].id, offset: uint64(len(leaves)), length: uint32(len(leaf))})
			leaves = append(leaves, leaf...)
		}
		if root, err = a.directory(pointers); err != nil || headerSize+len(root) < frontSize {
			return root, leaves, err
		}
	}
}

func (a *archive) directory(entries []entry) ([]byte, error) {
	var steps, runs, lengths, offsets []byte
	var before entry
	for i, e := range entries {
		offset := e.offset + 1
		if i > 0 && e.offset == before.offset+uint64(before.length) {
			offset = 0
		}
		steps = binary.AppendUvarint(steps, e.id-before.id)
		runs = binary.AppendUvarint(runs, uint64(e.run))
		lengths = binary.AppendUvarint(lengths, uint64(e.length))
		offsets = binary.AppendUvarint(offsets, offset)
		before = e
	}
	return a.compress(slices.Concat(binary.AppendUvarint(nil, uint64(len(entries))), steps, runs, lengths, offsets))
}

func (a *archive) header(about description, root, metadata, leaves uint64) header {
	at := func(lon, lat float64, round func(float64) float64) position {
		return position{int32(round(lon * 1e7)), int32(round(lat * 1e7))}
	}
	end, box := frontSize+a.size, about.bounds
	return header{
		Magic: [8]byte([]byte(magic)), Root: section{headerSize, root}, Data: section{frontSize, a.size},
		Metadata: section{end, metadata}, Leaves: section{end + metadata, leaves},
		Tiles: a.tiles, Entries: uint64(len(a.entries)), Contents: uint64(len(a.offsets)),
		Clustered: 1, Compression: gzipCompression, TileCompression: gzipCompression, TileType: vectorTiles,
		MinZoom: uint8(about.minZoom), MaxZoom: uint8(about.maxZoom), CenterZoom: uint8(about.centerZoom()),
		Min: at(box.MinX, box.MinY, math.Floor), Max: at(box.MaxX, box.MaxY, math.Ceil),
		Center: at((box.MinX+box.MaxX)/2, (box.MinY+box.MaxY)/2, math.Round),
	}
}
