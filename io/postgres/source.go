package postgres

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/cast"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
)

// source is a described table. It holds no lock between scans.
type source struct {
	request format.Request
	table   tableName
	info    format.Info
	selects []string // the SQL for each field
	key     []string
	spatial *column // the active geometry
	srid    int
	logins  *spare
	release func()
}

func open(w *work.Worker, r format.Request, logins *spare) (format.Source, error) {
	db, err := logins.connect(w.Context(), r.Path)
	if err != nil {
		return nil, err
	}
	s := &source{request: r, logins: logins}
	if err = s.pickTable(db); err == nil {
		err = s.describe(db)
	}
	if err != nil {
		db.Close()
		return nil, err
	}
	s.release = logins.keep(db, r.Path)
	return s, nil
}

func (s *source) pickTable(db *session) error {
	wanted := parseName(s.request.Layer)
	tables, err := db.tables(wanted)
	if err != nil {
		return err
	}
	for _, t := range tables {
		s.info.Layers = append(s.info.Layers, t.layer())
	}
	// The only table of today may not be that tomorrow.
	if s.request.Layer == "" && len(tables) == 1 {
		return &format.LayerError{Layers: s.info.Layers, Diagnostic: errNoLayer().Hintf("set `layer` to %s", s.info.Layers[0])}
	}
	at, err := format.PickLayer(wanted.layer(), s.info.Layers)
	if err == nil {
		s.table = tables[at]
	}
	return err
}

func (s *source) describe(db *session) error {
	columns, err := db.columns(s.table)
	if err != nil {
		return err
	}
	for _, c := range columns {
		t, sql, err := s.planColumn(db, c)
		if err != nil {
			return err
		}
		s.info.Schema.Fields, s.selects = append(s.info.Schema.Fields, table.Field{Name: c.name, Type: t}), append(s.selects, sql)
	}
	if s.key, err = db.primaryKey(s.table); err != nil {
		return err
	}
	rows, err := db.value("SELECT greatest(reltuples, 0)::bigint FROM pg_class WHERE oid = $1::regclass", s.table.sql())
	if s.info.Rows = number(rows); err != nil || s.spatial == nil {
		return err
	}
	if s.srid, err = db.sridOf(s.table, *s.spatial); err != nil {
		return err
	}
	if s.info.CRS, err = db.crsOf(s.request.Catalog, s.spatial.typeSchema, s.srid); s.request.CRS != nil {
		return nil // the declared CRS needs no definition from the server
	}
	return err
}

// nativeKind is the kind of a built-in type whose binary form can be decoded; Null for any other.
func nativeKind(typeName string) table.Kind {
	return map[string]table.Kind{
		"bool": table.Bool, "int2": table.Int16, "int4": table.Int32, "int8": table.Int64, "oid": table.Uint32,
		"float4": table.Float32, "float8": table.Float64, "bytea": table.Blob, "text": table.Text, "varchar": table.Text, "json": table.JSON,
		"date": table.Date, "time": table.Time, "timestamp": table.Timestamp, "timestamptz": table.TimestampTZ, "interval": table.Interval,
	}[typeName]
}

// planColumn chooses a column's type, and the SQL that makes the server send it so.
func (s *source) planColumn(db *session, c column) (t table.Type, sql string, err error) {
	retyped := slices.ContainsFunc(s.request.Retyped, func(name string) bool { return strings.EqualFold(name, c.name) })
	switch {
	case c.isSpatial() && s.spatial == nil:
		s.spatial = &c
		return table.Geometry.Type(), c.sql(), nil
	case c.isSpatial():
		return table.Blob.Type(), fmt.Sprintf("%s.st_asbinary(%s, 'NDR')", c.typeSchema, c.sql()), nil
	case c.isArray && (c.dimensions > 1 || retyped):
		return table.JSON.Type(), "to_json(" + c.sql() + ")", nil
	}
	name, suffix := c.typeName, ""
	if c.isArray {
		name, suffix = strings.TrimPrefix(name, "_"), "[]"
	}
	t, sql = table.Text.Type(), c.sql()+"::text"+suffix
	switch {
	case c.typeSchema != "pg_catalog":
	case nativeKind(name) != table.Null:
		t, sql = nativeKind(name).Type(), c.sql()
	case name == "jsonb":
		t = table.JSON.Type()
	case name == "numeric" && !retyped:
		if t, err = s.numericType(db, c); t.Kind == table.Float64 {
			sql = c.sql() + "::float8" + suffix
		}
	}
	if c.isArray {
		t = table.ListOf(t)
	}
	return t, sql, err
}

// numericType is a type that loses no digit: the declared one or, if there is
// none that fits, the first of DOUBLE, DECIMAL and text that holds every value.
func (s *source) numericType(db *session, c column) (table.Type, error) {
	const header, doubleDigits = 4, 15
	precision, scale := (c.modifier-header)>>16, (c.modifier-header)&0x7ff // a negative scale reads as a large one
	if c.modifier >= header && precision <= cast.MaxPrecision && scale <= precision {
		return table.DecimalOf(precision, scale), nil
	}
	value := c.sql()
	if c.isArray {
		value = "unnest(" + value + ")"
	}
	rows, err := db.query(fmt.Sprintf(`
SELECT max(scale(v)), length(trunc(max(abs(v)) FILTER (WHERE scale(v) IS NOT NULL))::text), bool_or(v IS NOT NULL AND scale(v) IS NULL)
FROM (SELECT %s::numeric AS v FROM %s t) numbers`, value, s.table.sql()))
	if err != nil {
		return table.Type{}, err
	}
	scale, hasNaN := number(rows[0][0]), rows[0][2] == "t"
	switch digits := scale + number(rows[0][1]); {
	case digits <= doubleDigits:
		return table.Float64.Type(), nil
	case digits <= cast.MaxPrecision && !hasNaN:
		return table.DecimalOf(cast.MaxPrecision, scale), nil
	}
	return table.Text.Type(), nil
}

func (s *source) Info() format.Info { return s.info }

func (s *source) Close() error {
	s.release()
	return nil
}

func (s *source) copySQL(selected []int, box *geom.Box) string {
	var selects, order []string
	for _, i := range selected {
		selects = append(selects, s.selects[i])
	}
	sql := "SELECT " + strings.Join(selects, ", ") + " FROM " + s.table.sql() + " t"
	if box != nil && s.spatial != nil {
		// The cast costs a geometry nothing. It keeps a geography from its index, whose boxes are not those of the plane.
		sql += fmt.Sprintf(" WHERE %[1]s::%[2]s.geometry OPERATOR(%[2]s.&&) %[2]s.st_makeenvelope('%[3]v', '%[4]v', '%[5]v', '%[6]v', %[7]d)",
			s.spatial.sql(), s.spatial.typeSchema, box.MinX, box.MinY, box.MaxX, box.MaxY, s.srid)
	}
	for _, name := range s.key {
		order = append(order, column{name: name}.sql())
	}
	if order != nil {
		sql += " ORDER BY " + strings.Join(order, ", ")
	}
	return "COPY (" + sql + ") TO STDOUT (FORMAT binary)"
}
