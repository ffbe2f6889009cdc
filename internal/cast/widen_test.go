package cast

import (
	"testing"

	"github.com/gander-geo/gander/internal/table"
)

func TestCommonAndMerged(t *testing.T) {
	for _, tt := range []struct{ a, b, common, merged string }{
		{"BOOL", "INT", "INTEGER", "INTEGER"},
		{"INT", "UINTEGER", "BIGINT", "BIGINT"},
		{"BIGINT", "UTINYINT", "BIGINT", "BIGINT"},
		{"TINYINT", "UBIGINT", "HUGEINT", "HUGEINT"},
		{"BIGINT", "FLOAT", "FLOAT", "DOUBLE"},
		{"FLOAT", "DECIMAL(9,1)", "FLOAT", "DOUBLE"},
		{"BIGINT", "DECIMAL(2,1)", "DECIMAL(20,1)", "DECIMAL(20,1)"},
		{"DECIMAL(38,30)", "DECIMAL(38,2)", "DECIMAL(38,2)", "VARCHAR"},
		{"DATE", "TIMESTAMP", "TIMESTAMP", "TIMESTAMP"},
		{"DATE", "INT", "", "VARCHAR"},
		{"TEXT", "INT", "", "VARCHAR"},
		{"INT[]", "DOUBLE[]", "DOUBLE[]", "DOUBLE[]"},
		{"INT[]", "DATE[]", "", "VARCHAR[]"},
		{"INT[]", "INT", "", "VARCHAR"},
	} {
		a, b := mustType(t, tt.a), mustType(t, tt.b)
		for range 2 {
			if got, ok := Common(a, b); ok != (tt.common != "") || ok && got.String() != tt.common {
				t.Errorf("Common(%s, %s) = %s, %v, want %q", a, b, got, ok, tt.common)
			}
			if got := Merged(a, b); got.String() != tt.merged {
				t.Errorf("Merged(%s, %s) = %s, want %s", a, b, got, tt.merged)
			}
			a, b = b, a
		}
	}
}

func TestUnion(t *testing.T) {
	schemaOf := func(text string) table.Schema { return table.Schema{Fields: mustType(t, text).Fields} }
	union, fits := Union(schemaOf("STRUCT(Id TEXT, day TIMESTAMP, own INT)"), schemaOf("STRUCT(unread INT, DAY DATE, id INT)"))
	if got, want := table.StructOf(union.Fields...).String(), "STRUCT(Id VARCHAR, day TIMESTAMP, own INTEGER, unread INTEGER)"; got != want {
		t.Fatalf("got %s, want %s", got, want)
	}
	second := func(day int32) *table.Batch {
		return table.NewBatch(1, nil, table.FromValues(table.Date.Type(), []int32{day}, nil), table.FromValues(table.Int32.Type(), []int32{7}, nil))
	}
	b, err := fits[1](second(1))
	if err != nil || b.Columns[0].Text(0) != "7" || table.Values[int64](b.Columns[1])[0] != table.MicrosPerDay || !b.Columns[2].IsNull(0) || b.Columns[3] != nil {
		t.Errorf("the second schema's rows were not fitted (error: %v)", err)
	}
	if _, err := fits[1](second(2_000_000_000)); err == nil {
		t.Error("a date beyond any timestamp should be an error, not a NULL")
	}
}
