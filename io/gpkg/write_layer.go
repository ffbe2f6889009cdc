package gpkg

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
	"github.com/gander-geo/gander/io/gpkg/internal/sqlite"
)

const (
	keyName     = "fid"
	anyGeometry = "GEOMETRY"
)

// layerWriter fills one table.
type layerWriter struct {
	*sink
	schema table.Schema
	srs    int32

	// Encode uses nothing below.
	table    *layout
	inserter *sqlite.Inserter
	// fid is the field whose values are the keys, for as long as they prove
	// fit to be; -1 if the keys are fresh.
	fid      int
	keys     keyList // of the rows, if the index or a change of keys may need them
	boxes    boxList // of the rows, if they have geometry
	shapes   shapes
	triggers string // those of the index that an appended table had
	lostNaN  table.Mask
}

func (l *layerWriter) startNew(layer format.Layer) error {
	if at := l.schema.Index(keyName); at >= 0 && l.schema.Fields[at].Type.Kind.IsInteger() {
		l.fid = at
	}
	dataType, srs := "attributes", any(nil)
	if l.schema.Geometry() >= 0 {
		id, err := writeCRS(l.db, l.Catalog, layer.CRS)
		if err != nil {
			return err
		}
		dataType, srs, l.srs = "features", id, int32(id)
	}
	if err := l.createTable(layer.Name); err != nil {
		return err
	}
	// An identifier is optional, but must be unique.
	return l.db.Exec(`INSERT INTO gpkg_contents (table_name, data_type, identifier, srs_id)
		VALUES (?1, ?2, (SELECT ?1 WHERE NOT EXISTS (SELECT 1 FROM gpkg_contents WHERE identifier = ?1)), ?3)`, layer.Name, dataType, srs)
}

// columnNames says where each field goes in a table with the given key.
func (l *layerWriter) columnNames(layer, key string) []string {
	names := l.schema.Names()
	if at := l.schema.Index(key); at >= 0 && at != l.fid {
		names[at] = l.schema.FreeName(names[at])
		l.Warn(fmt.Sprintf("layer %q gets fresh keys, and its column %q is written as %q", layer, l.schema.Fields[at].Name, names[at]))
	}
	return names
}

func (l *layerWriter) createTable(name string) error {
	l.table = &layout{name: name, columns: []column{{keyName, "INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL"}}, geometry: -1}
	names := l.columnNames(name, keyName)
	for i, field := range l.schema.Fields {
		if i != l.fid {
			l.table.columns = append(l.table.columns, column{names[i], declaredType(field.Type.Kind)})
		}
	}
	if l.schema.Geometry() >= 0 {
		l.table.geometry = len(l.table.columns) - 1
		l.table.columns[l.table.geometry].declared = anyGeometry
	}
	definitions := make([]string, len(l.table.columns))
	for i, c := range l.table.columns {
		definitions[i] = sqlite.Quote(c.name) + " " + c.declared
	}
	l.insertInto(names)
	return l.db.Exec("CREATE TABLE " + sqlite.Quote(name) + " (" + strings.Join(definitions, ", ") + ")")
}

func (l *layerWriter) insertInto(names []string) {
	if len(names) == 0 {
		names = []string{l.table.columns[l.table.key].name} // which is given NULL
	}
	l.inserter = l.db.Inserter(l.table.name, names...)
}

func (l *layerWriter) Encode(_ *work.Worker, b *table.Batch) (func() error, error) {
	bl, _ := l.blocks.Get().(*block)
	if err := bl.encode(b, l.schema, l.srs); err != nil {
		return nil, err
	}
	return func() error {
		defer l.blocks.Put(bl)
		return l.write(bl)
	}, nil
}

func (l *layerWriter) write(bl *block) error {
	if err := l.boxes.add(&l.aside, bl.boxes...); err != nil {
		return err
	}
	l.shapes.merge(bl.shapes)
	l.lostNaN = l.lostNaN.Union(bl.lostNaN)
	if l.fid >= 0 {
		if err := l.insertWithKeys(&bl.rows); !errors.Is(err, sqlite.ErrDuplicateKey) && !errors.Is(err, errNullKey) {
			return err
		}
		if err := l.changeToFreshKeys(); err != nil {
			return err
		}
	}
	if err := l.inserter.Insert(&bl.rows); err != nil {
		return err
	}
	if l.table.geometry >= 0 {
		last := l.db.LastKey()
		for back := bl.rows.Len() - 1; back >= 0; back-- {
			l.keys.add(last - int64(back))
		}
	}
	return nil
}

var errNullKey = errors.New("a key is NULL")

func (l *layerWriter) insertWithKeys(rows *sqlite.Rows) error {
	count, ascending := rows.Len(), true
	for row := range count {
		key := rows.At(row, l.fid)
		if key.Class == sqlite.Null {
			return errNullKey
		}
		ascending = ascending && (row == 0 || rows.At(row-1, l.fid).Integer() <= key.Integer())
	}
	if !ascending {
		if err := l.db.Exec(largeCacheSQL); err != nil {
			return err
		}
	}
	if err := l.inserter.Insert(rows); err != nil {
		return err
	}
	for row := range count {
		l.keys.add(rows.At(row, l.fid).Integer())
	}
	return nil
}

// changeToFreshKeys copies the rows of earlier batches, in the order that they
// came, to a table in which their keys are a plain column.
func (l *layerWriter) changeToFreshKeys() error {
	const aside, rowsAtOnce = "gpkg_set_aside", 1 << 16
	name, keys := sqlite.Quote(l.table.name), l.keys
	l.inserter.Close()
	if err := l.db.Exec("ALTER TABLE " + name + " RENAME TO " + aside); err != nil {
		return err
	}
	l.fid, l.keys = -1, keyList{first: 1, count: keys.count}
	if err := l.createTable(l.table.name); err != nil {
		return err
	}
	copyRows := "INSERT INTO " + name + " SELECT NULL"
	for _, field := range l.schema.Fields {
		copyRows += ", old." + sqlite.Quote(field.Name)
	}
	copyRows += " FROM json_each(?) AS list CROSS JOIN " + aside + " AS old ON old." + keyName + " = list.value"
	for from := 0; from < keys.count; from += rowsAtOnce {
		if err := l.db.Exec(copyRows, jsonList(min(rowsAtOnce, keys.count-from), func(i int) int64 { return keys.at(from + i) })); err != nil {
			return err
		}
	}
	return l.db.Exec("DROP TABLE " + aside)
}

func (l *layerWriter) Finish(w *work.Worker) error {
	l.inserter.Close()
	for field := range l.lostNaN.Rows {
		l.Warn(fmt.Sprintf("layer %q: a GeoPackage cannot hold NaN, so column %q has NULL in its place", l.table.name, l.schema.Fields[field].Name))
	}
	extent := slices.Repeat([]any{nil}, 4)
	if e := l.shapes.extent; !e.IsEmpty() {
		extent = []any{e.MinX, e.MinY, e.MaxX, e.MaxY}
	}
	err := l.db.Exec(`UPDATE gpkg_contents SET min_x = ?, min_y = ?, max_x = ?, max_y = ?, last_change = strftime('%Y-%m-%dT%H:%M:%fZ', 'now')
		WHERE table_name = ? COLLATE NOCASE`, append(extent, l.table.name)...)
	if err != nil || l.table.geometry < 0 {
		return err
	}
	if err := l.writeIndex(w); err != nil {
		return fmt.Errorf("the spatial index of layer %q: %w", l.table.name, err)
	}
	l.boxes, l.keys = boxList{}, keyList{}
	return l.declareGeometry()
}

// keyList is the keys of rows. It takes no memory while they count up by one.
type keyList struct {
	first int64
	count int
	all   []int64
}

func (k *keyList) at(i int) int64 {
	if k.all == nil {
		return k.first + int64(i)
	}
	return k.all[i]
}

func (k *keyList) add(key int64) {
	if k.count == 0 {
		k.first = key
	}
	if k.all == nil && key != k.at(k.count) {
		k.all = make([]int64, k.count)
		for i := range k.all {
			k.all[i] = k.first + int64(i)
		}
	}
	if k.count++; k.all != nil {
		k.all = append(k.all, key)
	}
}
