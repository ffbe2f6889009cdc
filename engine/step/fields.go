package step

import "strings"

// Fields maps the names of new columns to columns of a step's source.
type Fields []Entry[SourceColumn]

// Plan appends the new columns to in. It also lists the source's columns that
// fill them, for [Batch.Select].
func (f Fields) Plan(p Planner, in, source Schema) (out Schema, columns []int) {
	for i := range f {
		column := p.Column(source, &f[i].Value, string(f[i].Value))
		in = AddColumn(p, in, &f[i].Key, Field{Name: f[i].Key, Type: column.Type})
		columns = append(columns, column.Index)
	}
	return in, columns
}

// AddColumn appends a column, with a warning and a free name if its own is taken.
func AddColumn(p Planner, in Schema, key any, field Field) Schema {
	if strings.TrimSpace(field.Name) == "" {
		p.Errorf(key, "a new column's name cannot be blank")
	}
	if free := in.FreeName(field.Name); free != field.Name {
		p.Warnf(key, "there is already a column %q, so the new one is %q", field.Name, free)
		field.Name = free
	}
	return in.Append(field)
}

// QuoteName is the SQL that reads a column, whatever its name.
func QuoteName(name string) SQL { return SQL(`"` + strings.ReplaceAll(name, `"`, `""`) + `"`) }
