package postgres

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/gander-geo/gander/geom/crs"
	"github.com/gander-geo/gander/internal/diag"
)

// column is a column of a table or view. A domain counts as its base type.
type column struct {
	name     string
	typeName string // as in pg_type, such as int4 or _text
	typeSQL  string // as in CREATE TABLE
	// typeSchema is quoted. For a PostGIS type, its functions are there too.
	typeSchema string
	modifier   int
	isArray    bool
	dimensions int // as declared, which the server does not enforce
}

func (c column) isSpatial() bool { return c.typeName == "geometry" || c.typeName == "geography" }

// sql names the column in a query that calls its table t.
func (c column) sql() string { return "t." + quote(c.name) }

// columnsSQL leaves out the modifiers of extensions' types, since spelling one makes the server load the extension.
const columnsSQL = `
WITH RECURSIVE typed AS (
	SELECT attnum, attname, attndims::int, atttypid, atttypmod FROM pg_attribute
	WHERE attrelid = $1::regclass AND attnum > 0 AND NOT attisdropped
	UNION ALL
	SELECT attnum, attname, greatest(attndims, typndims), typbasetype, typtypmod
	FROM typed JOIN pg_type t ON t.oid = atttypid AND typtype = 'd'
)
SELECT attname, typname, format_type(atttypid, CASE WHEN typnamespace = 'pg_catalog'::regnamespace THEN atttypmod END),
	typnamespace::regnamespace, atttypmod, typcategory, attndims
FROM typed JOIN pg_type t ON t.oid = atttypid AND typtype <> 'd' ORDER BY attnum`

func (s *session) columns(t tableName) ([]column, error) {
	rows, err := s.query(columnsSQL, t.sql())
	columns := make([]column, len(rows))
	for i, row := range rows {
		columns[i] = column{row[0], row[1], row[2], row[3], number(row[4]), row[5] == "A", number(row[6])}
	}
	return columns, err
}

// number reads an integer that the server wrote; 0 for NULL.
func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

// tables lists the tables and views, without those of the system and of extensions unless wanted.
func (s *session) tables(wanted tableName) (tables []tableName, err error) {
	rows, err := s.query(`
SELECT nspname, relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND (nspname = $1::text AND relname = $2::text
	OR nspname !~ '^(pg_|information_schema$)' AND NOT EXISTS (
		SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e'))
ORDER BY nspname <> 'public', nspname, relname`, wanted.schema, wanted.name)
	for _, row := range rows {
		tables = append(tables, tableName{row[0], row[1]})
	}
	return tables, err
}

func (s *session) primaryKey(t tableName) ([]string, error) {
	return s.list(`
SELECT attname FROM pg_constraint, unnest(conkey) WITH ORDINALITY k (number, place), pg_attribute
WHERE conrelid = $1::regclass AND contype = 'p' AND attrelid = conrelid AND attnum = number ORDER BY place`, t.sql())
}

// sridOf finds a spatial column's SRID in its type, else in a constraint, else in its first value that has one.
func (s *session) sridOf(t tableName, c column) (int, error) {
	if srid := c.modifier >> 8 & 0xfffff; c.modifier >= 0 && srid != 0 {
		return srid, nil
	}
	srid, err := s.value(fmt.Sprintf(`
SELECT coalesce(
	(SELECT nullif(srid, 0) FROM %[1]s.geometry_columns WHERE f_table_schema = $1 AND f_table_name = $2 AND f_geometry_column = $3),
	(SELECT %[1]s.st_srid(%[2]s) FROM %[3]s t WHERE %[1]s.st_srid(%[2]s) <> 0 LIMIT 1))`, c.typeSchema, c.sql(), t.sql()), t.schema, t.name, c.name)
	return number(srid), err
}

// crsOf is nil for the SRID 0.
func (s *session) crsOf(catalog *crs.Catalog, postgis string, srid int) (*crs.CRS, error) {
	if srid == 0 {
		return nil, nil
	}
	rows, err := s.query("SELECT auth_name || ':' || auth_srid, srtext, proj4text FROM "+postgis+".spatial_ref_sys WHERE srid = $1", strconv.Itoa(srid))
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		for _, definition := range []string{row[0], row[1], row[2] + " +type=crs"} {
			if found, err := catalog.Parse(definition); err == nil {
				return found, nil
			}
		}
	}
	return nil, diag.Errorf("spatial_ref_sys has no usable definition of SRID %d", srid).Hintf("add one, or set `crs`")
}

// sridFor finds a CRS in spatial_ref_sys, and adds it if it is not there.
func (s *session) sridFor(catalog *crs.Catalog, postgis string, system *crs.CRS) (int, error) {
	if system == nil {
		return 0, nil
	}
	authority, code := system.Authority()
	if wgs84, err := catalog.Lookup(crs.LonLat); err == nil && catalog.Equivalent(system, wgs84) {
		authority, code = wgs84.Authority()
	}
	definition, systems := system.WKT1(), postgis+".spatial_ref_sys"
	if definition == "" {
		definition = system.WKT2()
	}
	srid, err := s.value("SELECT srid FROM "+systems+" WHERE upper(auth_name) = $1 AND auth_srid::text = $2 OR srtext = $3 ORDER BY srid::text <> $2, srid",
		strings.ToUpper(authority), code, definition)
	if srid != "" || err != nil {
		return number(srid), err
	}
	// PostGIS leaves the numbers from 910000 to 998999 to its users.
	srid, err = s.value("INSERT INTO "+systems+" (srid, auth_name, auth_srid, srtext) "+
		"SELECT greatest(max(srid) + 1, 910000), nullif($1, ''), nullif($2::int, 0), $3 FROM "+systems+" RETURNING srid",
		authority, strconv.Itoa(number(code)), definition)
	if err != nil {
		return 0, diag.Errorf("%s is not in spatial_ref_sys, and cannot be added: %w", system, err).Hintf("give the layer another `crs`")
	}
	return number(srid), nil
}
