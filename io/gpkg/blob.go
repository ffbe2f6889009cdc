package gpkg

import (
	"encoding/binary"
	"errors"

	"github.com/gander-geo/gander/geom"
)

// A geometry blob is "GP", a version, flags, the SRS id, an optional envelope, and WKB.
const (
	blobHeaderSize = 8

	flagLittleEndian = 1 << 0
	flagEnvelopeXY   = 1 << 1 // the lowest of three bits that say which envelope follows
	flagEmpty        = 1 << 4
	flagExtended     = 1 << 5

	envelopeXYSize = 4 * 8
)

var (
	errNotBlob  = errors.New("it is not a GeoPackage geometry")
	errExtended = errors.New("its type comes from a vendor's extension to GeoPackage")
	errCutShort = errors.New("it is cut short")
)

// blobWKB is the unchecked WKB in a geometry blob.
func blobWKB(blob []byte) ([]byte, error) {
	// None, XY, XYZ, XYM and XYZM.
	envelopeSizes := [...]int{0, envelopeXYSize, 6 * 8, 6 * 8, 8 * 8}
	if len(blob) < blobHeaderSize || string(blob[:3]) != "GP\x00" {
		return nil, errNotBlob
	}
	flags := blob[3]
	envelope := int(flags / flagEnvelopeXY & 7)
	switch {
	case envelope >= len(envelopeSizes):
		return nil, errNotBlob
	case flags&flagExtended != 0:
		return nil, errExtended
	case len(blob) <= blobHeaderSize+envelopeSizes[envelope]:
		return nil, errCutShort
	}
	return blob[blobHeaderSize+envelopeSizes[envelope]:], nil
}

// appendBlob writes g, which is not NULL and has the given bounds.
func appendBlob(dst []byte, g geom.WKB, bounds geom.Box, srs int32) []byte {
	flags := byte(flagLittleEndian)
	if bounds.IsEmpty() {
		flags |= flagEmpty
	} else if g.Type() != geom.TypePoint {
		flags |= flagEnvelopeXY
	}
	dst = binary.LittleEndian.AppendUint32(append(dst, 'G', 'P', 0, flags), uint32(srs))
	if flags&flagEnvelopeXY != 0 {
		dst = geom.AppendOrdinates(dst, bounds.MinX, bounds.MaxX, bounds.MinY, bounds.MaxY)
	}
	return append(dst, g...)
}
