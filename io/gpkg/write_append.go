package gpkg

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
	"github.com/gander-geo/gander/io/gpkg/internal/sqlite"
)

// startAppending readies a table that the file has already.
func (l *layerWriter) startAppending(layer format.Layer, existing *layout) error {
	l.table, l.srs = existing, int32(existing.srs)
	names, err := l.matchColumns()
	if err == nil && existing.geometry >= 0 {
		err = l.matchCRS(layer)
	}
	if err != nil {
		return diag.Errorf("cannot append to layer %q: %w", existing.name, err).
			Hintf("write the same columns and CRS, name another layer, or set `overwrite: true`")
	}
	l.insertInto(names)
	if existing.geometry < 0 {
		return nil
	}
	if err := l.surveyRows(); err != nil {
		return fmt.Errorf("layer %q: %w", existing.name, err)
	}
	return l.dropIndex()
}

// matchColumns finds the table's column for each field.
func (l *layerWriter) matchColumns() ([]string, error) {
	t, geometry := l.table, l.schema.Geometry()
	switch {
	case t.key < 0:
		return nil, errors.New("it is a view, or a table without a key")
	case t.geometry < 0 && geometry >= 0:
		return nil, errors.New("it has no geometry")
	case t.geometry >= 0 && geometry < 0:
		return nil, errors.New("it has geometry, and the new rows have none")
	}
	names := l.columnNames(t.name, t.columns[t.key].name)
	matched := []int{t.key}
	for i, field := range l.schema.Fields {
		at, err := t.geometry, error(nil)
		if i != geometry {
			at, err = l.matchColumn(column{names[i], declaredType(field.Type.Kind)}, names[i] != field.Name)
		}
		if err != nil {
			return nil, err
		}
		names[i], matched = t.columns[at].name, append(matched, at)
	}
	for at, c := range t.columns {
		if !slices.Contains(matched, at) {
			return nil, fmt.Errorf("the new rows lack its column %q", c.name)
		}
	}
	return names, nil
}

// matchColumn adds the column if it is only missing because its values were the keys at first.
func (l *layerWriter) matchColumn(c column, wasKey bool) (int, error) {
	t := l.table
	at := t.index(c.name)
	switch {
	case at < 0 && wasKey:
		t.columns = append(t.columns, c)
		return len(t.columns) - 1, l.db.Exec("ALTER TABLE " + sqlite.Quote(t.name) + " ADD COLUMN " + sqlite.Quote(c.name) + " " + c.declared)
	case at < 0 || at == t.geometry:
		return 0, fmt.Errorf("it has no column %q", c.name)
	case !holds(t.columns[at].kind(), c.kind()):
		return 0, fmt.Errorf("its column %q is %s, not %s", c.name, t.columns[at].declared, c.declared)
	}
	return at, nil
}

// holds reports whether column is the kind of value, or a larger size of it.
func holds(column, value table.Kind) bool {
	sameFamily := column.IsInteger() && value.IsInteger() || column.IsFloat() && value.IsFloat()
	return column == value || sameFamily && column.Width() > value.Width()
}

func (l *layerWriter) matchCRS(layer format.Layer) error {
	found, err := readCRS(l.db, l.Catalog, l.table.srs)
	if err == nil && !l.Catalog.Equivalent(found, layer.CRS) {
		return fmt.Errorf("its CRS is %s, not %s", cmp.Or(found.String(), undefined), cmp.Or(layer.CRS.String(), undefined))
	}
	return err
}

// surveyRows takes in the rows that are there, since the index is packed anew over all.
func (l *layerWriter) surveyRows() error {
	key, shape := l.table.columns[l.table.key], l.table.columns[l.table.geometry]
	query := fmt.Sprintf("SELECT %s, %[2]s FROM %s WHERE typeof(%[2]s) = 'blob' AND length(%[2]s) > 0",
		sqlite.Quote(key.name), sqlite.Quote(shape.name), sqlite.Quote(l.table.name))
	var g geom.WKB
	var fault error
	err := eachBlock(l.db, query, func(rows *sqlite.Rows) bool {
		for row := range rows.Len() {
			raw, err := blobWKB(rows.Bytes(*rows.At(row, 1)))
			if err == nil {
				g, err = geom.Normalize(g[:0], raw)
			}
			if err != nil {
				fault = fmt.Errorf("the geometry at %s %d cannot be read: %w", key.name, rows.At(row, 0).Integer(), err)
				return false
			}
			bounds := g.Bounds()
			l.shapes.add(g, bounds)
			if fault = l.boxes.add(&l.aside, boxAround(bounds)); fault != nil {
				return false
			}
			l.keys.add(rows.At(row, 0).Integer())
		}
		return true
	})
	if l.shapes.types != 0 && l.shapes.typeName() != shape.declared {
		l.shapes.types = 1 // it may hold curves, which were read as lines
	}
	return cmp.Or(err, fault)
}

// dropIndex keeps the text of the triggers, which differ between versions of GeoPackage.
func (l *layerWriter) dropIndex() error {
	name := l.table.indexName()
	rows, err := l.db.Query(`SELECT name, sql FROM sqlite_master WHERE type = 'trigger' AND tbl_name = ?1 COLLATE NOCASE
		AND substr(name, 1, length(?2)) = ?2 COLLATE NOCASE`, l.table.name, name+"_")
	if err != nil {
		return err
	}
	for row := range rows.Len() {
		l.triggers += rows.Text(row, 1) + ";\n"
		if err := l.db.Exec("DROP TRIGGER " + sqlite.Quote(rows.Text(row, 0))); err != nil {
			return err
		}
	}
	return l.db.Exec("DROP TABLE IF EXISTS " + sqlite.Quote(name))
}
