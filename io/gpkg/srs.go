package gpkg

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/gander-geo/gander/geom/crs"
	"github.com/gander-geo/gander/io/gpkg/internal/sqlite"
)

const (
	undefined     = "undefined" // in place of a definition
	noSRS         = -1
	lonLatSRS     = 4326
	firstOwnSRS   = 100000 // above EPSG's codes for systems
	wkt2Column    = "definition_12_063"
	wkt2Extension = "http://www.geopackage.org/spec/#extension_crs_wkt"
)

func hasWKT2(db *sqlite.Conn) (bool, error) {
	n, err := db.Integer("SELECT count(*) FROM pragma_table_info('gpkg_spatial_ref_sys') WHERE name = ?", wkt2Column)
	return n > 0, err
}

// readCRS finds the system that an SRS id stands for: by its code, else by its
// definition. It is nil if the file leaves it undefined.
func readCRS(db *sqlite.Conn, catalog *crs.Catalog, id int64) (*crs.CRS, error) {
	definition := "definition"
	if extended, err := hasWKT2(db); err != nil {
		return nil, err
	} else if extended {
		definition = "iif(" + wkt2Column + " IN ('', 'undefined'), definition, " + wkt2Column + ")"
	}
	rows, err := db.Query("SELECT lower(srs_name), upper(organization), organization || ':' || organization_coordsys_id, "+definition+
		" FROM gpkg_spatial_ref_sys WHERE srs_id = ?", id)
	if err != nil || rows.Len() == 0 {
		return nil, err
	}
	name, organization, code, wkt := rows.Text(0, 0), rows.Text(0, 1), rows.Text(0, 2), strings.TrimSpace(rows.Text(0, 3))
	if organization != "NONE" {
		if found, err := catalog.Lookup(code); err == nil {
			return found, nil
		}
	}
	// GDAL gives its undefined systems a definition, and knows them by name.
	if wkt == "" || strings.EqualFold(wkt, undefined) || strings.HasPrefix(name, undefined+" ") && strings.HasSuffix(name, " srs") {
		return nil, nil
	}
	found, err := catalog.Parse(wkt)
	if err != nil {
		return nil, fmt.Errorf("its CRS cannot be read: %w", err)
	}
	return found, nil
}

// writeCRS finds or adds the row for a system, and returns its SRS id.
func writeCRS(db *sqlite.Conn, catalog *crs.Catalog, system *crs.CRS) (int64, error) {
	if system == nil {
		return noSRS, nil
	}
	organization, text := system.Authority()
	if organization == "OGC" && text == "CRS84" {
		return lonLatSRS, nil // x is the longitude in either
	}
	code, err := strconv.ParseInt(text, 10, 32)
	if err != nil {
		organization, code = "NONE", 0
	}
	rows, err := db.Query("SELECT srs_id FROM gpkg_spatial_ref_sys WHERE organization = ?1 COLLATE NOCASE AND (?1 = 'NONE' OR organization_coordsys_id = ?2)",
		organization, code)
	if err != nil {
		return 0, err
	}
	for _, id := range rows.Cells {
		if known, err := readCRS(db, catalog, id.Integer()); err == nil && catalog.Equivalent(known, system) {
			return id.Integer(), nil
		}
	}
	id, err := db.Integer("SELECT iif(?1 > 0 AND NOT max(srs_id = ?1), ?1, max(?2, max(srs_id) + 1)) FROM gpkg_spatial_ref_sys", code, firstOwnSRS)
	if err != nil {
		return 0, err
	}
	if code == 0 {
		code = id
	}
	return id, insertCRS(db, catalog, system, []any{system.Name(), id, organization, code})
}

// insertCRS adds a row that starts with the given values.
func insertCRS(db *sqlite.Conn, catalog *crs.Catalog, system *crs.CRS, values []any) error {
	const insert = "INSERT INTO gpkg_spatial_ref_sys (srs_name, srs_id, organization, organization_coordsys_id, definition"
	extended, err := hasWKT2(db)
	if err != nil {
		return err
	}
	wkt := system.WKT1()
	if wkt == "" {
		if !extended {
			if err := addWKT2(db, catalog); err != nil {
				return err
			}
		}
		wkt, extended = undefined, true
	}
	if extended {
		return db.Exec(insert+", "+wkt2Column+") VALUES (?, ?, ?, ?, ?, ?)", append(values, wkt, system.WKT2())...)
	}
	return db.Exec(insert+") VALUES (?, ?, ?, ?, ?)", append(values, wkt)...)
}

// addWKT2 turns on the extension for systems that the older WKT cannot express.
func addWKT2(db *sqlite.Conn, catalog *crs.Catalog) error {
	lonLat, err := catalog.Lookup(crs.LonLat)
	if err != nil {
		return err
	}
	if err := db.Exec("ALTER TABLE gpkg_spatial_ref_sys ADD COLUMN " + wkt2Column + " TEXT NOT NULL DEFAULT ''"); err != nil {
		return err
	}
	if err := db.Exec("UPDATE gpkg_spatial_ref_sys SET "+wkt2Column+" = iif(srs_id = ?, ?, ?)", lonLatSRS, lonLat.WKT2(), undefined); err != nil {
		return err
	}
	return declareExtension(db, "gpkg_spatial_ref_sys", wkt2Column, "gpkg_crs_wkt", wkt2Extension, "read-write")
}
