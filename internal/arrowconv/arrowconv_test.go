package arrowconv_test

import (
	"bytes"
	"math"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/extensions"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/gander-geo/gander/internal/arrowconv"
	"github.com/gander-geo/gander/internal/cast"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/internal/testkit"
)

func recordOf(a arrow.Array) arrow.RecordBatch {
	schema := arrow.NewSchema([]arrow.Field{{Name: "v", Type: a.DataType(), Nullable: true}}, nil)
	return array.NewRecordBatch(schema, []arrow.Array{a}, int64(a.Len()))
}

func spell(c *table.Column) string {
	var values []string
	for row := range c.Len {
		if c.IsNull(row) {
			values = append(values, "NULL")
		} else {
			values = append(values, string(cast.AppendText(nil, c, row)))
		}
	}
	return c.Type.String() + ": " + strings.Join(values, "|")
}

// throughIPC stores and loads a batch, as a spill file does.
func throughIPC(t *testing.T, s table.Schema, b *table.Batch) (table.Schema, *table.Batch) {
	var file bytes.Buffer
	schema := arrowconv.ToSchema(s)
	w := ipc.NewWriter(&file, ipc.WithSchema(schema))
	if err := w.Write(arrowconv.ToRecord(schema, b)); err != nil {
		t.Fatal(err)
	}
	r := testkit.Must(ipc.NewReader(&file))
	s = testkit.Must(arrowconv.FromSchema(r.Schema()))
	return s, testkit.Must(arrowconv.FromRecord(s, testkit.Must(r.Read())))
}

func TestTypes(t *testing.T) {
	text, ints := arrow.BinaryTypes.String, arrow.PrimitiveTypes.Int32
	for _, tt := range []struct {
		typ        arrow.DataType
		json, want string // the first value is sliced off
	}{
		{arrow.Null, `[null, null]`, "NULL: NULL"},
		{arrow.FixedWidthTypes.Boolean, `[false, true, null, false]`, "BOOLEAN: true|NULL|false"},
		{arrow.PrimitiveTypes.Uint16, `[1, 65535, null]`, "USMALLINT: 65535|NULL"},
		{arrow.FixedWidthTypes.Float16, `[1, -1.5, null]`, "FLOAT: -1.5|NULL"},
		{&arrow.Decimal32Type{Precision: 5, Scale: 2}, `["1", "-1.25"]`, "DECIMAL(5,2): -1.25"},
		{&arrow.Decimal128Type{Precision: 30, Scale: 1}, `["1", "-12345678901234567890123.5"]`, "DECIMAL(30,1): -12345678901234567890123.5"},
		{&arrow.Decimal256Type{Precision: 20, Scale: 1}, `["1", "-2.5"]`, "DECIMAL(20,1): -2.5"},
		{&arrow.Decimal256Type{Precision: 50, Scale: 1}, `["1", "-2.5"]`, "DOUBLE: -2.5"},
		{arrow.PrimitiveTypes.Date64, `[0, -86400000]`, "DATE: 1969-12-31"},
		{arrow.FixedWidthTypes.Time32s, `[0, 61]`, "TIME: 00:01:01"},
		{arrow.FixedWidthTypes.Time64ns, `[0, 1500]`, "TIME: 00:00:00.000001"},
		{&arrow.TimestampType{Unit: arrow.Millisecond}, `[0, -1, null]`, "TIMESTAMP: 1969-12-31 23:59:59.999|NULL"},
		{arrow.FixedWidthTypes.Duration_s, `[0, 90]`, "INTERVAL: 00:01:30"},
		{text, `["skip", "å", null, ""]`, "VARCHAR: å|NULL|"},
		{arrow.BinaryTypes.StringView, `["skip", "longer than twelve bytes", null]`, "VARCHAR: longer than twelve bytes|NULL"},
		{arrow.BinaryTypes.LargeBinary, `["YQ==", "Yg=="]`, "BLOB: b"},
		{extensions.NewUUIDType(), `[null, "00112233-4455-6677-8899-aabbccddeeff"]`, "VARCHAR: 00112233-4455-6677-8899-aabbccddeeff"},
		{&arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: text}, `["a", "b", null, "a"]`, "VARCHAR: b|NULL|a"},
		{arrow.RunEndEncodedOf(ints, text), `["a", "a", "b", "b"]`, "VARCHAR: a|b|b"},
		{arrow.ListOf(ints), `[[9], [1, null], null, [], [2]]`, "INTEGER[]: [1, NULL]|NULL|[]|[2]"},
		{arrow.FixedSizeListOf(2, ints), `[[9, 9], [1, 2], null, [3, 4]]`, "INTEGER[]: [1, 2]|NULL|[3, 4]"},
		{arrow.ListViewOf(ints), `[[9], [1], null]`, "INTEGER[]: [1]|NULL"},
		{arrow.MapOf(text, ints), `[[], [{"key": "k", "value": 1}]]`, "STRUCT(key VARCHAR, value INTEGER)[]: [{'key': k, 'value': 1}]"},
		{arrow.StructOf(arrow.Field{Name: "a", Type: ints, Nullable: true}), `[{"a": 9}, {"a": 1}, null]`, "STRUCT(a INTEGER): {'a': 1}|NULL"},
	} {
		t.Run(tt.typ.String(), func(t *testing.T) {
			a, _, err := array.FromJSON(memory.DefaultAllocator, tt.typ, strings.NewReader(tt.json))
			record := recordOf(testkit.Must(a, err))
			schema := testkit.Must(arrowconv.FromSchema(record.Schema()))
			b := testkit.Must(arrowconv.FromRecord(schema, record.NewSlice(1, record.NumRows())))
			_, stored := throughIPC(t, schema, testkit.Must(arrowconv.CopyRecord(schema, record)).Slice(1, a.Len()))
			for _, got := range []string{spell(b.Columns[0]), spell(stored.Columns[0])} {
				if got != tt.want {
					t.Errorf("got %s, want %s", got, tt.want)
				}
			}
		})
	}
}

func TestEveryKindComesBack(t *testing.T) {
	s := table.Schema{Fields: []table.Field{{Name: "n", Type: table.Type{Kind: table.Text, DecimalComma: true}, Hidden: true}}}
	for kind := table.Null; kind < table.List; kind++ {
		typ := kind.Type()
		if kind == table.Decimal {
			typ = table.DecimalOf(38, 0)
		}
		s = s.Append(table.Field{Name: kind.String(), Type: typ}, table.Field{Name: kind.String() + "s", Type: table.ListOf(typ)})
	}
	b := table.NullBatch(s, 70)
	b.Columns[0] = nil
	got, rows := throughIPC(t, s, b)
	for i, want := range s.Fields {
		f := got.Fields[i]
		if !f.Type.Equal(want.Type) || f.Hidden != want.Hidden || f.Type.DecimalComma != want.Type.DecimalComma || rows.Columns[i].Nulls.Count() != 70 {
			t.Errorf("%+v came back as %+v, with %d NULLs", want, f, rows.Columns[i].Nulls.Count())
		}
	}
}

func TestSharesOrCopies(t *testing.T) {
	c := table.TextColumn("one", "two")
	s := table.Schema{Fields: []table.Field{{Name: "v", Type: c.Type}}}
	record := arrowconv.ToRecord(arrowconv.ToSchema(s), table.NewBatch(2, c))
	shared, copied := testkit.Must(arrowconv.FromRecord(s, record)), testkit.Must(arrowconv.CopyRecord(s, record))
	c.Data[0], c.Offsets[1] = 'O', 2
	if got := shared.Columns[0].Text(0) + " " + copied.Columns[0].Text(0); got != "On one" {
		t.Errorf("after a change to the original, they hold %q", got)
	}
}

func TestTextMustBeUTF8(t *testing.T) {
	for _, values := range [][]string{{"\xff"}, {"\xc3", "\xa5"}} {
		if arrowconv.CheckText(table.TextColumn(values...)) == nil {
			t.Errorf("%q passed", values)
		}
	}
}

func TestHalfToFloat(t *testing.T) {
	for half, want := range map[uint16]float64{0x0001: 0x1p-24, 0x3c00: 1, 0x7bff: 65504, 0xc000: -2, 0xfc00: math.Inf(-1)} {
		if got := arrowconv.HalfToFloat(half); float64(got) != want {
			t.Errorf("%#x is %v, want %v", half, got, want)
		}
	}
}
