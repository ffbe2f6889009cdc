package postgres

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
)

const indexSuffix = "_geom_idx"

// existingSQL gives a table's kind, a table that refers to it by a foreign key,
// and something that would be lost with it or stop it from being dropped.
const existingSQL = `
SELECT relkind,
	(SELECT conrelid::regclass FROM pg_constraint WHERE confrelid = c.oid AND conrelid <> c.oid LIMIT 1),
	coalesce(
		(SELECT 'view ' || ev_class::regclass FROM pg_depend JOIN pg_rewrite r ON r.oid = objid
			WHERE classid = 'pg_rewrite'::regclass AND refclassid = 'pg_class'::regclass AND refobjid = c.oid LIMIT 1),
		(SELECT 'trigger ' || tgname FROM pg_trigger WHERE tgrelid = c.oid AND NOT tgisinternal LIMIT 1),
		(SELECT 'a publication' FROM pg_publication_rel WHERE prrelid = c.oid LIMIT 1),
		(SELECT 'partitioning or inheritance' FROM pg_inherits WHERE c.oid IN (inhrelid, inhparent) LIMIT 1),
		CASE WHEN relrowsecurity THEN 'row security' END)
FROM pg_class c WHERE oid = to_regclass($1)`

// prepare decides where the rows go. A table that others build on keeps its
// place and has its rows deleted, which readers do not see before the commit.
func (l *layer) prepare() error {
	db, keep := l.sink.db, l.sink.target.Keep
	if err := l.findSRID(); err != nil {
		return err
	}
	found, err := db.query(existingSQL, l.table.sql())
	if err != nil {
		return err
	}
	if len(found) == 0 {
		return l.stage()
	}
	kind, referrer, dependent := found[0][0], found[0][1], found[0][2]
	switch {
	case kind != "r" && kind != "p":
		return diag.Errorf("%s is in the database already, and is not a table", l.table.layer()).Hintf("choose another `layer`")
	case keep:
		if err := l.reuse(dependent != ""); err != nil {
			return diag.Errorf("cannot append to table %s: %w", l.table.layer(), err)
		}
		return nil
	case referrer != "":
		return diag.Errorf("cannot replace table %s, since a foreign key of %s refers to it", l.table.layer(), referrer).Hintf("choose another `layer`")
	case dependent != "":
		if err := l.reuse(true); err != nil {
			return diag.Errorf("cannot replace table %s, since %s depends on it and %w", l.table.layer(), dependent, err).
				Hintf("write the columns and CRS that it has, or drop it first")
		}
		// The lock lets readers in, but not a second run, whose rows would add to these.
		return db.exec("LOCK "+l.table.sql()+" IN SHARE ROW EXCLUSIVE MODE", "DELETE FROM "+l.table.sql())
	}
	return l.stage()
}

func (l *layer) findSRID() (err error) {
	if l.Schema.Geometry() < 0 {
		return nil
	}
	if l.postgis, err = l.sink.db.value("SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = 'postgis'"); err != nil {
		return err
	}
	if l.postgis == "" {
		return diag.Errorf("the database cannot hold geometry without PostGIS").Hintf("run CREATE EXTENSION postgis in it")
	}
	l.srid, err = l.sink.db.sridFor(l.sink.target.Catalog, l.postgis, l.CRS)
	return err
}

func (l *layer) stage() error {
	l.into = tableName{l.table.schema, "gander_" + strings.ToLower(rand.Text())}
	// IF NOT EXISTS would need the right to create schemas even where there is nothing to do.
	found, err := l.sink.db.value("SELECT to_regnamespace($1)", quote(l.table.schema))
	if found != "" || err != nil {
		return err
	}
	return l.sink.db.exec("CREATE SCHEMA " + quote(l.table.schema))
}

// reuse sends the rows to the table that is there, if it has the same columns and CRS.
func (l *layer) reuse(hasDependent bool) error {
	l.into, l.created, l.fixedType = l.table, true, hasDependent
	columns, err := l.sink.db.columns(l.table)
	if err != nil {
		return err
	}
	for i, field := range l.stored.Fields {
		at := slices.IndexFunc(columns, func(c column) bool { return c.name == field.Name })
		if at < 0 {
			return fmt.Errorf("it has no column %q", field.Name)
		}
		c, wanted := columns[at], typeSQL(field.Type)
		switch columns = slices.Delete(columns, at, at+1); {
		case i == l.Schema.Geometry():
			err = l.reuseGeometry(c)
		case c.typeSQL != wanted && (wanted != "text" || c.typeName != "varchar"):
			err = fmt.Errorf("its column %q is %s, not %s", c.name, c.typeSQL, wanted)
		}
		if err != nil {
			return err
		}
	}
	if len(columns) > 0 {
		return fmt.Errorf("it has a column %q, which the layer lacks", columns[0].name)
	}
	return nil
}

func (l *layer) reuseGeometry(c column) error {
	if !c.isSpatial() {
		return fmt.Errorf("its column %q is %s, not geometry", c.name, c.typeSQL)
	}
	l.declared, l.fixedType = shapeTypeIn(c.modifier), l.fixedType || c.typeName == "geography"
	srid, err := l.sink.db.sridOf(l.table, c)
	if err != nil || srid == l.srid {
		return err
	}
	theirs, err := l.sink.db.crsOf(l.sink.target.Catalog, l.postgis, srid)
	if err == nil && !l.sink.target.Catalog.Equivalent(theirs, l.CRS) {
		return fmt.Errorf("its geometry has SRID %d, not %d", srid, l.srid)
	}
	l.srid = srid
	return err
}

// admit makes the table ready for some geometries. The first ones give the column
// its type, which saves the rewrite that narrowing it afterwards would cost.
func (l *layer) admit(shapes shapeType) error {
	wider := l.declared.with(shapes)
	if l.created && (wider == l.declared || l.fixedType) {
		return nil
	}
	var statements []string
	geometryType, alter := wider.sql(l.postgis, l.srid), "ALTER TABLE "+l.into.sql()
	if l.created {
		statements = append(statements, alter+" ALTER "+table.GeometryName+" TYPE "+geometryType)
	} else {
		statements = append(statements, l.createSQL(geometryType))
	}
	if wider.layout == anyLayout {
		// PostGIS also finds a column's SRID in this constraint.
		statements = append(statements, fmt.Sprintf("%s ADD CONSTRAINT enforce_srid_geom CHECK (%s.st_srid(%s) = %d)", alter, l.postgis, table.GeometryName, l.srid))
	}
	if l.into == l.table {
		l.sink.target.Warn(fmt.Sprintf("layer %q: the type of the table's geometry widens to %s", l.Name, geometryType))
	}
	l.declared, l.created = wider, true
	return l.sink.exec(statements...)
}

func (l *layer) createSQL(geometryType string) string {
	var columns []string
	for i, field := range l.stored.Fields {
		sql := typeSQL(field.Type)
		if i == l.Schema.Geometry() {
			sql = geometryType
		}
		columns = append(columns, quote(field.Name)+" "+sql)
	}
	return "CREATE TABLE " + l.into.sql() + " (" + strings.Join(columns, ", ") + ")"
}

// inheritSQL writes the statements that give table $2 the grants, the comment and the owner of table $1.
const inheritSQL = `
WITH old AS (SELECT oid, relacl, relowner FROM pg_class WHERE oid = to_regclass($1))
SELECT format('GRANT %s ON %s TO %s%s', privilege_type, $2::text, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END,
	CASE WHEN is_grantable THEN ' WITH GRANT OPTION' END) FROM old, aclexplode(relacl) WHERE grantee <> relowner
UNION ALL SELECT format('COMMENT ON TABLE %s IS %L', $2::text, obj_description(oid, 'pg_class')) FROM old
UNION ALL SELECT format('ALTER TABLE %s OWNER TO %s', $2::text, relowner::regrole) FROM old`

// swap puts the new table in the place of the old one.
func (l *layer) swap() error {
	if l.into == l.table {
		return nil
	}
	db := l.sink.db
	statements, err := db.list(inheritSQL, l.table.sql(), l.into.sql())
	if err != nil {
		return err
	}
	// With `overwrite: false`, a table that has appeared meanwhile makes the renaming fail.
	if !l.sink.target.Keep {
		statements = append(statements, "DROP TABLE IF EXISTS "+l.table.sql())
	}
	if err := db.exec(append(statements, "ALTER TABLE "+l.into.sql()+" RENAME TO "+quote(l.table.name))...); err != nil {
		return err
	}
	index := tableName{l.table.schema, l.table.name + indexSuffix}
	if l.Schema.Geometry() < 0 || len(index.name) > maxName {
		return nil
	}
	if taken, err := db.value("SELECT to_regclass($1)", index.sql()); taken != "" || err != nil {
		return err
	}
	return db.exec("ALTER INDEX " + tableName{l.into.schema, l.into.name + indexSuffix}.sql() + " RENAME TO " + quote(index.name))
}
