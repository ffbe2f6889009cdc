package gpkg

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
	"github.com/gander-geo/gander/io/gpkg/internal/sqlite"
)

// source is one layer of a file. It holds no connection between scans.
type source struct {
	*layout
	path string
	info format.Info
	// selects has the SQL for each field of the schema. The first is the feature id.
	selects []string
	indexed bool
}

func open(w *work.Worker, r format.Request) (_ format.Source, err error) {
	file, err := inspect(r.Path)
	if err != nil {
		return nil, err
	}
	db, err := file.connect(w.Context())
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	s := &source{path: r.Path}
	if err := s.pickLayer(db, r.Layer); err != nil {
		return nil, err
	}
	if err := s.describeColumns(db, r); err != nil {
		return nil, fmt.Errorf("layer %q: %w", s.name, err)
	}
	if s.geometry >= 0 {
		if s.info.CRS, err = readCRS(db, r.Catalog, s.srs); err != nil && r.CRS == nil {
			return nil, diag.From(err).Hintf("name the CRS with the source's `crs` key")
		}
		if s.indexed, err = hasTable(db, s.indexName()); err != nil {
			return nil, err
		}
	}
	return s, s.estimateRows(db, file.size)
}

func (s *source) Info() format.Info { return s.info }

func (s *source) Close() error { return nil }

func (s *source) pickLayer(db *sqlite.Conn, wanted string) error {
	if found, err := hasTable(db, "gpkg_contents"); err != nil {
		return err
	} else if !found {
		return errors.New("it is an SQLite database, but not a GeoPackage")
	}
	// QGIS keeps its styles as a layer, and GDAL once added one to files that had no features.
	rows, err := db.Query(`SELECT table_name FROM gpkg_contents WHERE lower(data_type) IN ('features', 'attributes', 'aspatial')
		AND lower(table_name) NOT IN ('layer_styles', 'ogr_empty_table')
		AND lower(table_name) IN (SELECT lower(name) FROM sqlite_master) ORDER BY rowid`)
	if err != nil {
		return err
	}
	for row := range rows.Len() {
		s.info.Layers = append(s.info.Layers, rows.Text(row, 0))
	}
	at, unlisted := format.PickLayer(wanted, s.info.Layers)
	if unlisted == nil {
		wanted = s.info.Layers[at]
	}
	// A table that is not listed can still be read by name.
	if s.layout, err = readLayout(db, wanted); s.layout == nil && err == nil {
		return cmp.Or(unlisted, sqlite.ErrDamaged)
	}
	return err
}

func (s *source) describeColumns(db *sqlite.Conn, r format.Request) error {
	id := s.key
	if s.isView && s.columns[0].declared == "INTEGER" {
		id = 0
	}
	if id < 0 && s.index(table.FeatureIDName) < 0 {
		s.info.Schema.Fields = []table.Field{{Name: table.FeatureIDName, Type: table.Int64.Type(), Hidden: true}}
		s.selects = []string{"row_number() OVER () - 1"}
	}
	for i, c := range s.columns {
		kind := table.Geometry
		if i != s.geometry {
			var err error
			retyped := slices.ContainsFunc(r.Retyped, func(name string) bool { return strings.EqualFold(name, c.name) })
			if kind, err = s.kindOf(db, c, retyped); err != nil {
				return err
			}
		}
		at := len(s.selects)
		if i == id {
			at = 0
		}
		s.info.Schema.Fields = slices.Insert(s.info.Schema.Fields, at, table.Field{Name: c.name, Type: kind.Type()})
		s.selects = slices.Insert(s.selects, at, sqlite.Quote(c.name))
	}
	return nil
}

// keyRange gives the least and greatest key, which are NULL in an empty table.
func (s *source) keyRange(db *sqlite.Conn) (first, last sqlite.Cell, err error) {
	rows, err := db.Query(fmt.Sprintf("SELECT (SELECT min(%[1]s) FROM %[2]s), (SELECT max(%[1]s) FROM %[2]s)", s.selects[0], sqlite.Quote(s.name)))
	if err != nil {
		return first, last, err
	}
	return *rows.At(0, 0), *rows.At(0, 1), nil
}

// estimateRows counts the rows only if the keys span more than the file has room for.
func (s *source) estimateRows(db *sqlite.Conn, fileSize int64) error {
	const leastRowSize = 16
	if s.key < 0 {
		return nil
	}
	first, last, err := s.keyRange(db)
	if err != nil || first.Class == sqlite.Null {
		return err
	}
	rows := last.Integer() - first.Integer() + 1
	if rows <= 0 || rows > fileSize/leastRowSize {
		rows, err = db.Integer("SELECT count(*) FROM " + sqlite.Quote(s.name))
	}
	s.info.Rows = int(rows)
	return err
}
