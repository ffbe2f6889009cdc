package gpkg

import (
	_ "embed"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/scratch"
	"github.com/gander-geo/gander/io/format"
	"github.com/gander-geo/gander/io/gpkg/internal/sqlite"
)

//go:embed schema.sql
var schemaSQL string

// The file is private until it is swapped into place, and synced then, so it
// needs no journal and no locks.
const startSQL = `PRAGMA page_size = 16384; PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF; PRAGMA cache_size = -1024; BEGIN;`

// Keys that come in no order reach all over their table, and need far more of it at hand.
const largeCacheSQL = "PRAGMA cache_size = -131072" // in KiB

// Tables that a file of another program's may lack.
const optionalTablesSQL = `CREATE TABLE IF NOT EXISTS gpkg_geometry_columns (
  table_name TEXT NOT NULL UNIQUE REFERENCES gpkg_contents (table_name),
  column_name TEXT NOT NULL,
  geometry_type_name TEXT NOT NULL,
  srs_id INTEGER NOT NULL REFERENCES gpkg_spatial_ref_sys (srs_id),
  z TINYINT NOT NULL,
  m TINYINT NOT NULL,
  PRIMARY KEY (table_name, column_name)
);
CREATE TABLE IF NOT EXISTS gpkg_extensions (
  table_name TEXT,
  column_name TEXT,
  extension_name TEXT NOT NULL,
  definition TEXT NOT NULL,
  scope TEXT NOT NULL,
  UNIQUE (table_name, column_name, extension_name)
);`

const metadataTablesSQL = `CREATE TABLE IF NOT EXISTS gpkg_metadata (
  id INTEGER PRIMARY KEY NOT NULL,
  md_scope TEXT NOT NULL DEFAULT 'dataset',
  md_standard_uri TEXT NOT NULL,
  mime_type TEXT NOT NULL DEFAULT 'text/xml',
  metadata TEXT NOT NULL DEFAULT ''
);
CREATE TABLE IF NOT EXISTS gpkg_metadata_reference (
  reference_scope TEXT NOT NULL,
  table_name TEXT,
  column_name TEXT,
  row_id_value INTEGER,
  timestamp DATETIME NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ','now')),
  md_file_id INTEGER NOT NULL REFERENCES gpkg_metadata (id),
  md_parent_id INTEGER REFERENCES gpkg_metadata (id)
);`

const (
	metadataStandard  = "urn:gander:metadata"
	metadataExtension = "http://www.geopackage.org/spec/#extension_metadata"
)

// sink is a file being written, in one transaction.
type sink struct {
	format.Target
	db     *sqlite.Conn
	blocks sync.Pool    // of *block
	aside  scratch.File // for the layers' boxes
}

func create(w *work.Worker, t format.Target) (format.Sink, error) {
	script := startSQL + schemaSQL
	kept := t.Keep && sizeOf(t.Path) > 0
	if kept {
		// The query fails unless the file is a GeoPackage.
		script = startSQL + "SELECT 1 FROM gpkg_contents, gpkg_spatial_ref_sys LIMIT 0;"
	}
	db, err := sqlite.Open(w.Context(), t.Path, nil)
	if err != nil {
		return nil, err
	}
	if err := db.Script(script + optionalTablesSQL); err != nil {
		if kept {
			err = fmt.Errorf("the file that is there cannot be added to as a GeoPackage: %w", err)
		}
		return nil, errors.Join(err, db.Close())
	}
	return &sink{Target: t, db: db, aside: scratch.File{Dir: t.TempDir}, blocks: sync.Pool{New: func() any { return &block{} }}}, nil
}

func (s *sink) Layer(_ *work.Worker, l format.Layer) (format.LayerWriter, error) {
	for _, prefix := range []string{"gpkg_", "rtree_", "sqlite_"} {
		if strings.HasPrefix(strings.ToLower(l.Name), prefix) {
			return nil, diag.Errorf("a GeoPackage cannot have a layer %q: names that start with %s are kept for its own tables", l.Name, prefix).
				Hintf("give the layer another name")
		}
	}
	existing, err := readLayout(s.db, l.Name)
	if existing != nil && err == nil && s.Replace {
		existing, err = nil, s.drop(existing)
	}
	if err != nil {
		return nil, err
	}
	writer := &layerWriter{sink: s, schema: l.Schema, fid: -1, shapes: noShapes()}
	if existing == nil {
		return writer, writer.startNew(l)
	}
	return writer, writer.startAppending(l, existing)
}

// drop removes a layer, with its index and all that the file says of it.
func (s *sink) drop(layer *layout) error {
	if layer.isView {
		return diag.Errorf("%q is a view in the file that is there, and cannot be replaced", layer.name).Hintf("give the layer another name")
	}
	script := "DROP TABLE " + sqlite.Quote(layer.name) + ";"
	if layer.geometry >= 0 {
		script += "DROP TABLE IF EXISTS " + sqlite.Quote(layer.indexName())
	}
	if err := s.db.Script(script); err != nil {
		return err
	}
	for _, list := range []string{
		"gpkg_geometry_columns", "gpkg_extensions", "gpkg_data_columns", "gpkg_metadata_reference", "gpkg_ogr_contents", "gpkg_contents",
	} {
		found, err := hasTable(s.db, list)
		if found {
			err = s.db.Exec("DELETE FROM "+list+" WHERE table_name = ? COLLATE NOCASE", layer.name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *sink) Finish(*work.Worker) error {
	if s.Metadata != nil {
		if err := s.writeMetadata(); err != nil {
			return err
		}
	}
	return s.db.Script("COMMIT")
}

func (s *sink) Close() error { return errors.Join(s.db.Close(), s.aside.Close()) }

// writeMetadata replaces that of an earlier run, and leaves other programs' alone.
func (s *sink) writeMetadata() error {
	const ours = "gpkg_metadata WHERE md_standard_uri = '" + metadataStandard + "'"
	if err := s.db.Script(metadataTablesSQL +
		"DELETE FROM gpkg_metadata_reference WHERE md_file_id IN (SELECT id FROM " + ours + "); DELETE FROM " + ours); err != nil {
		return err
	}
	for _, name := range []string{"gpkg_metadata", "gpkg_metadata_reference"} {
		if err := declareExtension(s.db, name, nil, "gpkg_metadata", metadataExtension, "read-write"); err != nil {
			return err
		}
	}
	if err := s.db.Exec("INSERT INTO gpkg_metadata (md_standard_uri, mime_type, metadata) VALUES (?, 'application/json', ?)",
		metadataStandard, string(s.Metadata)); err != nil {
		return err
	}
	return s.db.Exec("INSERT INTO gpkg_metadata_reference (reference_scope, md_file_id) VALUES ('geopackage', ?)", s.db.LastKey())
}

// declareExtension lists an extension for a table, or for one of its columns if that is not nil.
func declareExtension(db *sqlite.Conn, table string, column any, name, definition, scope string) error {
	return db.Exec(`INSERT INTO gpkg_extensions (table_name, column_name, extension_name, definition, scope) SELECT ?1, ?2, ?3, ?4, ?5
		WHERE NOT EXISTS (SELECT 1 FROM gpkg_extensions WHERE table_name = ?1 COLLATE NOCASE AND extension_name = ?3)`,
		table, column, name, definition, scope)
}
