package gpkg

import (
	"fmt"
	"math/bits"
	"regexp"
	"strings"

	"github.com/gander-geo/gander/geom"
)

// shapes sums up geometries, for what a GeoPackage declares of their column.
type shapes struct {
	extent  geom.Box
	types   uint32 // a bit for each geom.Type; bit 0 for any other
	layouts uint8  // a bit for each geom.Layout
}

func noShapes() shapes { return shapes{extent: geom.EmptyBox()} }

func (s *shapes) add(g geom.WKB, bounds geom.Box) {
	if !s.extent.Covers(bounds) { // which soon covers nearly every shape
		s.extent = s.extent.Union(bounds)
	}
	s.types |= 1 << g.Type()
	s.layouts |= 1 << g.Layout()
}

func (s *shapes) merge(o shapes) {
	*s = shapes{s.extent.Union(o.extent), s.types | o.types, s.layouts | o.layouts}
}

func (s *shapes) typeName() string {
	if bits.OnesCount32(s.types) != 1 {
		return anyGeometry
	}
	return geom.Type(bits.TrailingZeros32(s.types)).String()
}

// flag says whether no (0), every (1) or some (2) geometry has Z, or M.
func (s *shapes) flag(ordinate geom.Layout) int {
	switch s.layouts & (1<<ordinate | 1<<geom.XYZM) {
	case 0:
		return 0
	case s.layouts:
		return 1
	default:
		return 2
	}
}

// declareGeometry gives the geometry column the type that its values turned out to have.
func (l *layerWriter) declareGeometry() error {
	c, found := l.table.columns[l.table.geometry], l.shapes.typeName()
	if l.shapes.types == 0 {
		found = c.declared
	}
	if found != c.declared {
		if err := l.retype(c, found); err != nil {
			return err
		}
	}
	return l.db.Exec(`INSERT OR REPLACE INTO gpkg_geometry_columns (table_name, column_name, geometry_type_name, srs_id, z, m)
		SELECT table_name, ?, ?, ?, ?, ? FROM gpkg_contents WHERE table_name = ? COLLATE NOCASE`,
		c.name, found, int(l.srs), l.shapes.flag(geom.XYZ), l.shapes.flag(geom.XYM), l.table.name)
}

// retype edits the table's definition, which SQLite has no statement for. That
// is safe because blobs are stored alike in a column of any type.
func (l *layerWriter) retype(c column, declared string) error {
	const definition = "type = 'table' AND name = ?"
	rows, err := l.db.Query("SELECT sql FROM sqlite_master WHERE "+definition, l.table.name)
	if err != nil {
		return err
	}
	name := regexp.QuoteMeta(strings.ReplaceAll(c.name, `"`, `""`))
	pattern, err := regexp.Compile("(?is)^.*[(,\\s][\"'`[]?" + name + "[\"'`\\]]?\\s+(" + regexp.QuoteMeta(c.declared) + `)\b`)
	if err != nil {
		return err
	}
	sql := rows.Text(0, 0)
	at := pattern.FindStringSubmatchIndex(sql)
	if at == nil {
		return fmt.Errorf("column %q of layer %q is declared %s, and cannot be changed to %s", c.name, l.table.name, c.declared, declared)
	}
	if err := l.db.Exec("PRAGMA writable_schema = ON"); err != nil {
		return err
	}
	if err := l.db.Exec("UPDATE sqlite_master SET sql = ? WHERE "+definition, sql[:at[2]]+declared+sql[at[3]:], l.table.name); err != nil {
		return err
	}
	return l.db.Exec("PRAGMA writable_schema = OFF")
}
