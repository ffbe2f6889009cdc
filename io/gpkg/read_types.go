package gpkg

import (
	"fmt"

	"github.com/gander-geo/gander/internal/cast"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/gpkg/internal/sqlite"
)

// kindOf is the column's declared kind, unless that cannot be taken on trust.
// Then it is the first of ever wider kinds that holds all the values.
func (s *source) kindOf(db *sqlite.Conn, c column, retyped bool) (table.Kind, error) {
	kind := c.kind()
	values := fmt.Sprintf("SELECT %[1]s FROM %[2]s WHERE %[1]s NOT NULL", sqlite.Quote(c.name), sqlite.Quote(s.name))
	switch kind {
	case table.Timestamp:
		first, err := db.Query(values + " AND trim(" + sqlite.Quote(c.name) + ") != '' LIMIT 1")
		if err != nil {
			return 0, err
		}
		if first.Len() > 0 {
			if _, zoned, _ := cast.ParseTimestamp(first.Text(0, 0)); zoned {
				kind = table.TimestampTZ
			}
		}
	case table.Float32: // SQLite stores doubles in it all the same
		retyped = true
	case table.Null:
		kind, retyped = table.Int64, true
	default:
	}
	for ; retyped && kind != table.Blob; kind = wider(kind) {
		if fit, err := allFit(db, values, kind); fit || err != nil {
			return kind, err
		}
	}
	return kind, nil
}

func wider(kind table.Kind) table.Kind {
	switch kind {
	case table.Bool, table.Int16, table.Int32:
		return table.Int64
	case table.Int64, table.Float32:
		return table.Float64
	case table.Text:
		return table.Blob
	default:
		return table.Text
	}
}

func allFit(db *sqlite.Conn, query string, kind table.Kind) (fit bool, err error) {
	fit = true
	err = eachBlock(db, query, func(rows *sqlite.Rows) bool {
		_, misfit := decodeColumn(rows, 0, kind)
		fit = misfit < 0
		return fit
	})
	return fit, err
}

// eachBlock visits a query's rows, some at a time, until visit returns false.
func eachBlock(db *sqlite.Conn, query string, visit func(*sqlite.Rows) bool) error {
	stmt, err := db.Prepare(query)
	if err != nil {
		return err
	}
	defer stmt.Close()
	rows, limits := &sqlite.Rows{}, table.DefaultLimits()
	for {
		if err := stmt.Fetch(rows, limits.Rows, limits.Bytes); err != nil || rows.Len() == 0 || !visit(rows) {
			return err
		}
	}
}
