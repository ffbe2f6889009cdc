// Package gpkg reads and writes GeoPackage 1.4.
//
// [Format] is the way in. The reader cuts a table into ranges of keys, which the
// workers fetch on connections of their own, and writes nothing beside its input.
// SQLite lets any column hold any value: one that its column's type cannot hold
// is an error, never a guess. The writer builds rows on the workers, and packs
// each layer's spatial index in memory once its rows are known.
package gpkg

import (
	"bytes"

	"github.com/gander-geo/gander/io/format"
)

const magic = "SQLite format 3\x00"

// Format declares GeoPackage.
func Format() format.Format {
	return format.Format{
		Name:      "gpkg",
		Summary:   "GeoPackage: feature tables, plain tables and views, with their declared types. Every layer written has a spatial index.",
		Suffixes:  []string{".gpkg"},
		Recognize: func(head []byte) bool { return bytes.HasPrefix(head, []byte(magic)) },
		Open:      open,
		Create:    create,
		// SQLite would apply the log of a replaced file to the new one.
		Sidecars: []string{".gpkg-wal", ".gpkg-shm", ".gpkg-journal"},
		Layered:  true,
		Key:      keyName,
		Replaces: true,
	}
}
