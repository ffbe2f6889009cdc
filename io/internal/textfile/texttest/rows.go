package texttest

import (
	"cmp"
	"errors"
	"strings"
	"testing"

	"github.com/gander-geo/gander/internal/cast"
	"github.com/gander-geo/gander/internal/table"
)

// Rows makes a batch from columns, each a "name TYPE" and then its values as
// text or NULL. The column "geom" needs no type, and takes WKT.
func Rows(t testing.TB, columns ...[]string) (schema table.Schema, b *table.Batch) {
	t.Helper()
	b = table.NewBatch(len(columns[0]) - 1)
	for _, spec := range columns {
		name, typeName, _ := strings.Cut(spec[0], " ")
		texts := table.NewColumn(table.Text.Type(), b.Len)
		for _, value := range spec[1:] {
			if value == "NULL" {
				texts.AppendNull()
			} else {
				texts.AppendText(value)
			}
		}
		c, err := parse(texts, typeName)
		if err != nil {
			t.Fatalf("column %s: %v", name, err)
		}
		schema, b = schema.Append(table.Field{Name: name, Type: c.Type}), b.Append(c)
	}
	return schema, b
}

func parse(texts *table.Column, typeName string) (*table.Column, error) {
	to, err := cast.ParseType(cmp.Or(typeName, "GEOMETRY"))
	if err != nil {
		return nil, err
	}
	convert, err := cast.New(texts.Type, to, cast.Options{})
	if err != nil {
		return nil, err
	}
	c, lost := convert(texts)
	if lost.Count() > 0 {
		return nil, errors.New("a value is not of its type")
	}
	return c, nil
}
