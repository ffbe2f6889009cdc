package output

import (
	"slices"
	"strings"

	"github.com/gander-geo/gander/internal/cast"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
)

// pairing matches a layer's columns with those of the file that it is added to.
type pairing struct {
	schema     table.Schema // of the new file
	old, added fitting
	blanks     []blank
	verbatim   bool // whether the writer took the old rows as bytes
}

// blank is an old column that fits only if it holds nothing but NULL.
type blank struct {
	column    int
	otherwise error
}

// fitting says, for each column of the new file, where it comes from and how.
type fitting []struct {
	column  int
	convert cast.Func
}

func (f *fitting) add(column int, from, to table.Type) error {
	var convert cast.Func
	var err error
	switch {
	case from.Equal(to):
		convert = func(c *table.Column) (*table.Column, table.Mask) { return c, nil }
	case to.Kind == table.Text || to.Kind == table.JSON && from.Kind != table.Text:
		convert = func(c *table.Column) (*table.Column, table.Mask) { return spell(c, to), nil }
	default:
		convert, err = cast.New(from, to, cast.Options{})
	}
	*f = append(*f, fitting{{column, convert}}...)
	return err
}

// spell gives values as the writers of text do: dates in ISO form, and lists as JSON.
func spell(c *table.Column, to table.Type) *table.Column {
	text, appendValue := table.NewColumn(to, c.Len), cast.AppendISO
	if to.Kind == table.JSON || c.Type.Kind == table.List || c.Type.Kind == table.Struct {
		appendValue = cast.AppendJSON
	}
	for row := range c.Len {
		if c.IsNull(row) {
			text.AppendNull()
		} else {
			text.Data = appendValue(text.Data, c, row)
			text.EndBytes()
		}
	}
	return text
}

func (f fitting) fit(to table.Schema, b *table.Batch) (*table.Batch, error) {
	columns := make([]*table.Column, len(f))
	for i, from := range f {
		var lost table.Mask
		columns[i], lost = from.convert(b.Columns[from.column])
		for row := range lost.Rows {
			value := cast.AppendText(nil, b.Columns[from.column], row)
			return nil, diag.RowErrorf(row, "column %q holds %.100s, which does not fit in %s", to.Fields[i].Name, value, to.Fields[i].Type)
		}
	}
	return b.WithColumns(columns...), nil
}

// visible lists the fields that an empty mapping writes, but for the geometry.
func visible(s table.Schema, geometry int) []int {
	return slices.DeleteFunc(s.Except(geometry), func(i int) bool { return s.Fields[i].Hidden })
}

// pair keeps the old file's order, spelling and types. Stored is the layer as
// the format would give it back, which may be with other names and types.
func pair(layer table.Schema, stored, old format.Info, untyped bool) (*pairing, error) {
	p := &pairing{}
	there, oldGeometry := old.Columns()
	oldColumns := visible(there, oldGeometry)
	wanted := layer.Select(layer.Except(layer.Geometry()))
	if !untyped {
		fields, geometry := stored.Columns()
		wanted = fields.Select(visible(fields, geometry))
	}
	have := there.Select(oldColumns)
	if len(have.Fields) != len(wanted.Fields) || slices.ContainsFunc(have.Names(), func(name string) bool { return wanted.Index(name) < 0 }) {
		return nil, mismatch("it has the columns (%s), but the new rows have (%s)", strings.Join(have.Names(), ", "), strings.Join(wanted.Names(), ", "))
	}
	for i, field := range have.Fields {
		at := wanted.Index(field.Name)
		if err := p.pairColumn(field, oldColumns[i], wanted.Fields[at].Type, layer.Fields[at].Type, at, untyped); err != nil {
			return nil, err
		}
	}
	// A format that has no geometry, such as CSV, has made a column of the layer's.
	switch geometry := layer.Geometry(); {
	case geometry >= len(wanted.Fields) && oldGeometry < 0:
		return nil, mismatch("it has no geometry, but the new rows do")
	case geometry >= len(wanted.Fields):
		return p, p.pairColumn(table.GeometryField(), oldGeometry, table.Geometry.Type(), table.Geometry.Type(), geometry, false)
	case oldGeometry >= 0:
		p.blanks = append(p.blanks, blank{oldGeometry, mismatch("it has geometry, but the new rows do not")})
	}
	return p, nil
}

// pairColumn adds the old field, whose new values are of type added and would be stored as type stored.
func (p *pairing) pairColumn(old table.Field, oldColumn int, stored, added table.Type, addedColumn int, untyped bool) error {
	differ := mismatch("its column %q is %s, but that of the new rows is %s", old.Name, old.Type, stored)
	to, oldIsText := old.Type, old.Type.Kind == table.Text || old.Type.Kind == table.JSON
	switch {
	case old.Type.DecimalComma:
		return diag.Errorf("it is separated by semicolons, and its decimal commas would not be read as such in a file with commas").
			Hintf("write to another path")
	case holds(old.Type, stored):
	case !untyped:
		return differ
	case old.Type.Kind == table.Float64 && added.Kind.IsNumber(), old.Type.Kind == table.Int64 && added.Kind.IsInteger(),
		old.Type.Kind == table.Timestamp && added.Kind == table.TimestampNanos:
	case isTemporal(old.Type) && added.Kind == table.Text: // text that only looked like dates
		to = added
	case oldIsText && (added.Kind.IsNumber() || added.Kind == table.Bool || isTemporal(added)):
		to, p.blanks = added, append(p.blanks, blank{oldColumn, differ}) // nothing told the reader its type
	case oldIsText && (added.Kind == table.Struct || added.Kind == table.List || added.Kind == table.JSON):
		to = table.JSON.Type() // objects are read as their text
	case !oldIsText:
		return differ
	}
	p.schema = p.schema.Append(table.Field{Name: old.Name, Type: to})
	if p.old.add(oldColumn, old.Type, to) != nil || p.added.add(addedColumn, added, to) != nil {
		return differ
	}
	return nil
}

// holds reports whether a column of one type takes every value of another as it is.
func holds(column, value table.Type) bool {
	switch {
	case column.Equal(value) || value.Kind == table.Null || column.Kind == table.Text && value.Kind == table.Text:
		return true
	case column.Kind == table.List && value.Kind == table.List:
		return holds(column.Item(), value.Item())
	}
	common, ok := cast.Common(column, value)
	alike := column.Kind == table.Decimal && value.Kind == table.Decimal || column.Kind.IsInteger() && value.Kind.IsInteger()
	return ok && alike && common.Equal(column)
}

func isTemporal(t table.Type) bool {
	return slices.Contains([]table.Kind{table.Date, table.Time, table.Timestamp, table.TimestampTZ, table.TimestampNanos}, t.Kind)
}
