// Package mvt makes Mapbox Vector Tiles, version 2.1, in Web Mercator.
//
// A tile is its layers back to back. To make them, cut each geometry with a [Cutter],
// pair the pieces with their row's [Attributes], and give each tile's features
// to a [Builder]. [Live] makes single tiles on demand.
//
// Geometry comes in as longitude and latitude; Z and M are dropped.
package mvt

import (
	"encoding/binary"
	"math"

	"github.com/paulmach/orb"

	"github.com/gander-geo/gander/geom"
)

const (
	// MaxLatitude is where the square map ends. What lies beyond is drawn on its edge.
	MaxLatitude = 85.0511287798066

	extent = 4096 // grid units along a tile's side
	buffer = 64   // grid units kept around a tile, so that strokes and symbols join up
)

// Tile is a square of the map, counted from the north-west corner.
type Tile struct{ Zoom, X, Y int }

// Bounds is the box of longitudes and latitudes whose features can show in t.
func (t Tile) Bounds() geom.Box {
	latitude := func(y float64) float64 {
		if y <= 0 || y >= 1 {
			return math.Copysign(90, 0.5-y)
		}
		return latitudeAt(y)
	}
	b := t.window()
	return geom.Box{MinX: b.Min[0]*360 - 180, MinY: latitude(b.Max[1]), MaxX: b.Max[0]*360 - 180, MaxY: latitude(b.Min[1])}
}

// window is t and its buffer, on a map whose side is 1.
func (t Tile) window() orb.Bound {
	const margin = float64(buffer) / extent
	side, x, y := 1/float64(int(1)<<t.Zoom), float64(t.X), float64(t.Y)
	return orb.Bound{Min: orb.Point{(x - margin) * side, (y - margin) * side}, Max: orb.Point{(x + 1 + margin) * side, (y + 1 + margin) * side}}
}

// project puts a position on a map whose side is 1, with y growing southwards.
func project(p geom.Point) orb.Point {
	sin := math.Sin(max(-MaxLatitude, min(p.Y, MaxLatitude)) * math.Pi / 180)
	return orb.Point{p.X/360 + 0.5, max(0, min(0.5-math.Atanh(sin)/(2*math.Pi), 1))}
}

// latitudeAt undoes [project] for y.
func latitudeAt(y float64) float64 { return math.Atan(math.Sinh(math.Pi*(1-2*y))) * 180 / math.Pi }

// The keys of the protocol buffer fields: a field's number, and then its wire type.
const (
	tileLayer = 3<<3 | 2

	layerName    = 1<<3 | 2
	layerFeature = 2<<3 | 2
	layerKey     = 3<<3 | 2
	layerValue   = 4<<3 | 2
	layerExtent  = 5 << 3
	layerVersion = 15 << 3

	featureTags     = 2<<3 | 2
	featureType     = 3 << 3
	featureGeometry = 4<<3 | 2

	valueString = 1<<3 | 2
	valueFloat  = 2<<3 | 5
	valueDouble = 3<<3 | 1
	valueUint   = 5 << 3
	valueSint   = 6 << 3
	valueBool   = 7 << 3
)

func appendField[T string | []byte](dst []byte, key byte, content T) []byte {
	return append(binary.AppendUvarint(append(dst, key), uint64(len(content))), content...)
}
