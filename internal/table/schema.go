package table

import (
	"fmt"
	"slices"
	"strings"
)

// GeometryName is the name of the one active geometry column.
const GeometryName = "geom"

// FeatureIDName is the name of a feature id that has none of its own.
const FeatureIDName = "OGC_FID"

// Field is a named column.
type Field struct {
	Name string
	Type Type
	// Hidden columns can be used by name, but an empty mapping omits them.
	Hidden bool
	// Origin ties the field to the source column that it still is, so that the
	// plan can tell which of those are never used. It is 0 for a new column.
	Origin int
}

// GeometryField is the active geometry column.
func GeometryField() Field { return Field{Name: GeometryName, Type: Geometry.Type()} }

// Schema describes the columns of a batch. Its methods never change it.
type Schema struct {
	Fields []Field
	// Partial marks a schema that may have more columns, geometry included: its
	// source could not be described. Such a schema is checked, but never run.
	Partial bool
}

// Index finds a column by name, ignoring case; -1 if there is none.
func (s Schema) Index(name string) int {
	return slices.IndexFunc(s.Fields, func(f Field) bool { return strings.EqualFold(f.Name, name) })
}

// Geometry is the index of the active geometry; -1 if the rows have none.
func (s Schema) Geometry() int {
	if i := s.Index(GeometryName); i >= 0 && s.Fields[i].Type.Kind == Geometry {
		return i
	}
	return -1
}

// Names lists the columns.
func (s Schema) Names() []string {
	names := make([]string, len(s.Fields))
	for i, f := range s.Fields {
		names[i] = f.Name
	}
	return names
}

// FreeName is name if no column has it, else the first free of name_1, name_2, ….
func (s Schema) FreeName(name string) string {
	free := name
	for n := 1; s.Index(free) >= 0; n++ {
		free = fmt.Sprintf("%s_%d", name, n)
	}
	return free
}

// Append adds columns at the end.
func (s Schema) Append(fields ...Field) Schema {
	s.Fields = slices.Concat(s.Fields, fields)
	return s
}

// Replace puts field in the place of column i.
func (s Schema) Replace(i int, field Field) Schema {
	s.Fields = slices.Clone(s.Fields)
	s.Fields[i] = field
	return s
}

// Select keeps the given columns, in the given order.
func (s Schema) Select(columns []int) Schema {
	s.Fields = pick(s.Fields, columns)
	return s
}

// Except lists the indexes of all columns but those given, for Select.
func (s Schema) Except(columns ...int) []int {
	rest := make([]int, 0, len(s.Fields))
	for i := range s.Fields {
		if !slices.Contains(columns, i) {
			rest = append(rest, i)
		}
	}
	return rest
}

func pick[T any](all []T, indexes []int) []T {
	picked := make([]T, len(indexes))
	for i, at := range indexes {
		picked[i] = all[at]
	}
	return picked
}
