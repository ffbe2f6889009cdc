package cast

import (
	"slices"
	"strings"

	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
)

// Common is the type that SQL widens a and b to, if there is one. Text has
// none with numbers or dates.
func Common(a, b table.Type) (table.Type, bool) {
	if a.Kind > b.Kind {
		a, b = b, a
	}
	switch {
	case a.Kind == table.Null:
		return b, true
	case a.Equal(b) || a.Kind == table.Text && b.Kind == table.JSON:
		a.DecimalComma = a.DecimalComma || b.DecimalComma
		return a, true
	case isNumeric(a.Kind) && b.Kind.IsNumber():
		return commonNumber(a, b), true
	case isMoment(a.Kind) && isMoment(b.Kind):
		if a.Kind == table.TimestampTZ || b.Kind == table.TimestampTZ {
			return table.TimestampTZ.Type(), true
		}
		return table.Timestamp.Type(), true
	case nestAlike(a, b):
		all := true
		return commonNested(a, b, func(x, y table.Type) table.Type {
			t, ok := Common(x, y)
			all = all && ok
			return t
		}), all
	}
	return table.Type{}, false
}

// commonNumber needs a's kind to be no later than b's.
func commonNumber(a, b table.Type) table.Type {
	switch {
	case a.Kind.IsFloat():
		if b.Kind == table.Decimal {
			return a
		}
		return b
	case b.Kind == table.Decimal:
		whole, scale := max(WholeDigits(a), WholeDigits(b)), int(max(a.Scale, b.Scale))
		if whole+scale > MaxPrecision && a.Kind == table.Decimal {
			scale = MaxPrecision - whole
		}
		return table.DecimalOf(min(whole+scale, MaxPrecision), scale)
	case a.Kind == table.Bool || a.Kind >= table.Uint8 || b.Kind < table.Uint8 || b.Kind.IsFloat():
		return b
	}
	signed := a.Kind
	for signed.Width() <= b.Kind.Width() {
		signed++
	}
	return signed.Type()
}

// WholeDigits is the most digits that a boolean, integer or decimal has before the point.
func WholeDigits(t table.Type) int {
	switch t.Kind {
	case table.Bool:
		return 1
	case table.Int8, table.Uint8:
		return 3
	case table.Int16, table.Uint16:
		return 5
	case table.Int32, table.Uint32:
		return 10
	case table.Int64:
		return 19
	case table.Uint64:
		return 20
	case table.Int128:
		return MaxPrecision
	default:
		return int(t.Precision - t.Scale)
	}
}

func nestAlike(a, b table.Type) bool {
	return a.Kind == b.Kind && (a.Kind == table.List || a.Kind == table.Struct)
}

func commonNested(a, b table.Type, common func(x, y table.Type) table.Type) table.Type {
	if a.Kind == table.List {
		return table.ListOf(common(a.Item(), b.Item()))
	}
	fields := slices.Clone(a.Fields)
	for _, f := range b.Fields {
		if i := (table.Schema{Fields: a.Fields}).Index(f.Name); i >= 0 {
			fields[i].Type = common(fields[i].Type, f.Type)
		} else {
			fields = append(fields, f)
		}
	}
	return table.StructOf(fields...)
}

// Merged is the type of a column that holds values of both a and b: the wider
// of the two, or else text.
func Merged(a, b table.Type) table.Type {
	if a.Equal(b) || a.Kind == table.Null || b.Kind == table.Null {
		t, _ := Common(a, b)
		return t
	}
	if nestAlike(a, b) {
		return commonNested(a, b, Merged)
	}
	switch t, ok := Common(a, b); {
	case t.Kind.IsFloat():
		return table.Float64.Type()
	case !ok, t.Kind == table.Decimal && max(WholeDigits(a), WholeDigits(b))+int(max(a.Scale, b.Scale)) > MaxPrecision:
		return table.Type{Kind: table.Text, DecimalComma: a.DecimalComma || b.DecimalComma}
	default:
		return t
	}
}

// Union pairs the schemas' columns by name, ignoring case, in order of first
// appearance. It gives, for each schema, a function that fits its batches to
// the result: absent columns are NULL, and nil ones stay nil. A field keeps
// its Origin only if just one schema has it.
func Union(schemas ...table.Schema) (table.Schema, []func(*table.Batch) (*table.Batch, error)) {
	var union table.Schema
	named := map[string]int{}
	places := make([][]int, len(schemas))
	for i, s := range schemas {
		union.Partial = union.Partial || s.Partial
		for _, f := range s.Fields {
			at, seen := named[strings.ToLower(f.Name)]
			if seen {
				old := union.Fields[at]
				union.Fields[at] = table.Field{Name: old.Name, Type: Merged(old.Type, f.Type), Hidden: old.Hidden && f.Hidden}
			} else {
				at, union.Fields = len(union.Fields), append(union.Fields, f)
				named[strings.ToLower(f.Name)] = at
			}
			places[i] = append(places[i], at)
		}
	}
	fits := make([]func(*table.Batch) (*table.Batch, error), len(schemas))
	for i, s := range schemas {
		fits[i] = fit(s, union, places[i])
	}
	return union, fits
}

// fit converts batches of from, whose column i is column places[i] of to.
func fit(from, to table.Schema, places []int) func(*table.Batch) (*table.Batch, error) {
	converts, present := make([]Func, len(places)), make([]bool, len(to.Fields))
	for i, at := range places {
		converts[i], present[at] = between(from.Fields[i].Type, to.Fields[at].Type, false), true
	}
	return func(b *table.Batch) (*table.Batch, error) {
		columns := make([]*table.Column, len(to.Fields))
		for at, f := range to.Fields {
			if !present[at] {
				columns[at] = table.NullColumn(f.Type, b.Len)
			}
		}
		for i, c := range b.Columns {
			if c == nil {
				continue
			}
			var lost table.Mask
			columns[places[i]], lost = converts[i](c)
			for row := range lost.Rows {
				f := to.Fields[places[i]]
				return nil, diag.RowErrorf(row, "column %q: %s does not fit in %s", f.Name, AppendText(nil, c, row), f.Type)
			}
		}
		return b.WithColumns(columns...), nil
	}
}
