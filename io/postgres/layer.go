package postgres

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/cast"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
)

// maxColumns is the server's limit for a table.
const maxColumns = 1600

// layer writes the rows of one table.
type layer struct {
	format.Layer
	sink  *sink
	table tableName
	// into takes the rows: table itself, or a new one that will replace it.
	into    tableName
	created bool // whether into exists yet

	stored   table.Schema // the names and types on the server
	converts []cast.Func  // nil where a column needs no change

	postgis string // its schema, quoted
	srid    int
	// declared is what the type of the geometry column allows.
	declared shapeType
	// fixedType leaves the column to refuse what it cannot take. It is set for
	// geography, and for a table that others depend on: this very run may be
	// reading it through a view, and would wait for itself to alter it.
	fixedType bool
}

func (l *layer) planColumns() error {
	if len(l.Schema.Fields) > maxColumns {
		return diag.Errorf("it has %d columns, and PostgreSQL allows %d", len(l.Schema.Fields), maxColumns)
	}
	l.stored, l.converts = table.Schema{Fields: slices.Clone(l.Schema.Fields)}, make([]cast.Func, len(l.Schema.Fields))
	for i, field := range l.Schema.Fields {
		if slices.Contains([]string{"tableoid", "ctid", "xmin", "xmax", "cmin", "cmax"}, field.Name) {
			l.stored.Fields[i].Name = l.stored.FreeName(field.Name)
			l.sink.target.Warn(fmt.Sprintf("layer %q: column %q is written as %q, since PostgreSQL keeps that name for itself", l.Name, field.Name, l.stored.Fields[i].Name))
		}
		err := checkName("column", field.Name)
		if to := storedAs(field.Type); err == nil && !to.Equal(field.Type) {
			l.stored.Fields[i].Type = to
			l.converts[i], err = cast.New(field.Type, to, cast.Options{})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *layer) copySQL() string {
	var names []string
	for _, field := range l.stored.Fields {
		names = append(names, quote(field.Name))
	}
	list, options := "", "FORMAT binary"
	if names != nil {
		list = "(" + strings.Join(names, ", ") + ")"
	}
	if l.into != l.table {
		options += ", FREEZE" // spares the server a second write of every page
	}
	return fmt.Sprintf("COPY %s %s FROM STDIN (%s)", l.into.sql(), list, options)
}

func (l *layer) Encode(_ *work.Worker, b *table.Batch) (_ func() error, err error) {
	columns, geometry := slices.Clone(b.Columns), l.Schema.Geometry()
	for i, convert := range l.converts {
		if convert != nil {
			var lost table.Mask
			columns[i], lost = convert(columns[i])
			for row := range lost.Rows {
				return nil, diag.RowErrorf(row, "column %q holds a value too large for %s", l.Schema.Fields[i].Name, typeSQL(l.stored.Fields[i].Type))
			}
		}
	}
	rows := make([]byte, 0, b.Size()+b.Len*(6+4*len(columns)))
	var shapes shapeType
	for row := range b.Len {
		rows = binary.BigEndian.AppendUint16(rows, uint16(len(columns)))
		for i, column := range columns {
			if i == geometry {
				rows, shapes = appendGeometry(rows, column, row, l.srid), shapes.with(shapeTypeOf(column.Geometry(row)))
			} else if rows, err = appendValue(rows, column, row); err != nil {
				return nil, diag.RowErrorf(row, "column %q: %w", l.Schema.Fields[i].Name, err)
			}
		}
	}
	return func() error {
		if err := l.admit(shapes); err != nil {
			return err
		}
		return l.sink.send(l, rows)
	}, nil
}

// Finish builds the index in one go, which is much faster than row by row.
func (l *layer) Finish(*work.Worker) error {
	if err := l.admit(shapeType{}); err != nil {
		return err
	}
	if l.into == l.table || l.Schema.Geometry() < 0 {
		return l.sink.endCopy()
	}
	return l.sink.exec(fmt.Sprintf("CREATE INDEX %s ON %s USING gist (%s)", quote(l.into.name+indexSuffix), l.into.sql(), table.GeometryName))
}

// shapeType is the narrowest column type that holds some geometries. Its zero value holds only NULL.
type shapeType struct {
	kind   geom.Type
	layout geom.Layout
}

// The kind and the layout of a mixture.
const (
	anyKind   geom.Type   = 0xff
	anyLayout geom.Layout = 0xff
)

func shapeTypeOf(g geom.WKB) shapeType {
	if g.IsNull() {
		return shapeType{}
	}
	return shapeType{g.Type(), g.Layout()}
}

// shapeTypeIn reads a geometry column's modifier: a bit for M, one for Z, and six for the type.
func shapeTypeIn(modifier int) shapeType {
	if modifier < 0 {
		return shapeType{anyKind, anyLayout}
	}
	t := shapeType{geom.Type(modifier >> 2 & 0x3f), geom.Layout(modifier>>1&1 | modifier&1<<1)}
	if t.kind == 0 {
		t.kind = anyKind
	}
	return t
}

func (t shapeType) with(other shapeType) shapeType {
	switch {
	case t.kind == 0:
		return other
	case other.kind == 0:
	case t.layout != other.layout:
		return shapeType{anyKind, anyLayout}
	case t.kind != other.kind:
		t.kind = anyKind
	}
	return t
}

// sql is the column's type. None that states an SRID takes vertices both with and without Z or M.
func (t shapeType) sql(postgis string, srid int) string {
	if t.layout == anyLayout {
		return postgis + ".geometry"
	}
	name := "Geometry"
	if t.kind != 0 && t.kind != anyKind {
		name = t.kind.String()
	}
	return fmt.Sprintf("%s.geometry(%s%s, %d)", postgis, name, [...]string{"", "Z", "M", "ZM"}[t.layout], srid)
}
