package gpkg

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/gpkg/internal/sqlite"
)

// layout is what a file says of one of its tables or views.
type layout struct {
	name     string
	isView   bool
	columns  []column
	key      int // the column that is the table's rowid; -1 if none
	geometry int // -1 if none
	srs      int64
}

// column is a column as SQL declares it.
type column struct{ name, declared string }

// storedName finds a table or view, ignoring case as SQLite does; "" if there is none.
func storedName(db *sqlite.Conn, name string) (stored string, isView bool, err error) {
	rows, err := db.Query("SELECT name, type FROM sqlite_master WHERE type IN ('table', 'view') AND name = ? COLLATE NOCASE", name)
	if err != nil || rows.Len() == 0 {
		return "", false, err
	}
	return rows.Text(0, 0), rows.Text(0, 1) == "view", nil
}

func hasTable(db *sqlite.Conn, name string) (bool, error) {
	stored, _, err := storedName(db, name)
	return stored != "", err
}

// readLayout is nil if the file has no such table.
func readLayout(db *sqlite.Conn, name string) (*layout, error) {
	name, isView, err := storedName(db, name)
	if name == "" {
		return nil, err
	}
	// A primary key is the rowid unless SQLite needed an index for it.
	rows, err := db.Query(`SELECT name, upper(type), pk AND NOT EXISTS (SELECT 1 FROM pragma_index_list(?1) WHERE origin = 'pk')
		FROM pragma_table_xinfo(?1) WHERE hidden != 1`, name)
	if err != nil {
		return nil, err
	}
	l := &layout{name: name, isView: isView, key: -1, geometry: -1}
	for i := range rows.Len() {
		l.columns = append(l.columns, column{rows.Text(i, 0), rows.Text(i, 1)})
		if rows.At(i, 2).Integer() != 0 {
			l.key = i
		}
	}
	return l, l.findGeometry(db)
}

func (l *layout) findGeometry(db *sqlite.Conn) error {
	if found, err := hasTable(db, "gpkg_geometry_columns"); !found {
		return err
	}
	rows, err := db.Query("SELECT column_name, srs_id FROM gpkg_geometry_columns WHERE table_name = ? COLLATE NOCASE", l.name)
	if err != nil || rows.Len() == 0 {
		return err
	}
	if l.geometry, l.srs = l.index(rows.Text(0, 0)), rows.At(0, 1).Integer(); l.geometry < 0 {
		return fmt.Errorf("layer %q lacks its geometry column %q", l.name, rows.Text(0, 0))
	}
	return nil
}

func (l *layout) index(name string) int {
	return slices.IndexFunc(l.columns, func(c column) bool { return strings.EqualFold(c.name, name) })
}

// indexName is the name of the R-tree of a table with geometry.
func (l *layout) indexName() string { return "rtree_" + l.name + "_" + l.columns[l.geometry].name }

// kind is what the column's declared type is read as; Null if that says nothing.
func (c column) kind() table.Kind {
	name, _, _ := strings.Cut(c.declared, "(")
	switch strings.TrimSpace(name) {
	case "BOOLEAN":
		return table.Bool
	case "TINYINT", "SMALLINT": // some writers take TINYINT to be unsigned
		return table.Int16
	case "MEDIUMINT":
		return table.Int32
	case "INT", "INTEGER", "BIGINT":
		return table.Int64
	case "FLOAT":
		return table.Float32
	case "DOUBLE", "REAL":
		return table.Float64
	case "TEXT", "VARCHAR", "CHAR":
		return table.Text
	case "BLOB":
		return table.Blob
	case "DATE":
		return table.Date
	case "DATETIME", "TIMESTAMP":
		return table.Timestamp
	default:
		return table.Null
	}
}

// declaredType is the type that a kind is written as.
func declaredType(kind table.Kind) string {
	switch kind {
	case table.Bool:
		return "BOOLEAN"
	case table.Int8:
		return "TINYINT"
	case table.Int16, table.Uint8:
		return "SMALLINT"
	case table.Int32, table.Uint16:
		return "MEDIUMINT"
	case table.Int64, table.Int128, table.Uint32, table.Uint64:
		return "INTEGER"
	case table.Float32:
		return "FLOAT"
	case table.Float64, table.Decimal:
		return "REAL"
	case table.Date:
		return "DATE"
	case table.Timestamp, table.TimestampTZ, table.TimestampNanos:
		return "DATETIME"
	case table.Blob, table.Geometry:
		return "BLOB"
	default:
		return "TEXT"
	}
}
