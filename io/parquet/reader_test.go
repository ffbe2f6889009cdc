package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/extensions"
	"github.com/apache/arrow-go/v18/arrow/memory"
	arrowpq "github.com/apache/arrow-go/v18/parquet"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/delta"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	pq "github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"

	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/cast"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/internal/testkit"
	"github.com/gander-geo/gander/io/format"
)

// arrowFile has one column, v, of values in Arrow's JSON notation.
func arrowFile(t *testing.T, typ arrow.DataType, values string, options ...arrowpq.WriterProperty) string {
	a, _, err := array.FromJSON(memory.DefaultAllocator, typ, strings.NewReader(values))
	schema := arrow.NewSchema([]arrow.Field{{Name: "v", Type: testkit.Must(a, err).DataType(), Nullable: true}}, nil)
	return arrowWrite(t, array.NewRecordBatch(schema, []arrow.Array{a}, int64(a.Len())), options...)
}

func splitFooter(path string) (pages []byte, footer *pq.FileMetaData) {
	data, footer := testkit.Must(os.ReadFile(path)), new(pq.FileMetaData)
	end := len(data) - 8 - int(binary.LittleEndian.Uint32(data[len(data)-8:]))
	testkit.Must(unmarshal(data[end:], footer))
	return data[:end:end], footer
}

// edited is a copy of a file with another footer.
func edited(t *testing.T, path string, edit func(*pq.FileMetaData)) string {
	pages, footer := splitFooter(path)
	edit(footer)
	encoded := testkit.Must(thrift.Marshal(new(thrift.CompactProtocol), footer))
	return save(t, append(binary.LittleEndian.AppendUint32(append(pages, encoded...), uint32(len(encoded))), "PAR1"...))
}

func spell(c *table.Column) string {
	values := slices.Repeat([]string{"NULL"}, c.Len)
	for row := range values {
		if !c.IsNull(row) {
			values[row] = string(cast.AppendText(nil, c, row))
		}
	}
	return c.Type.String() + ": " + strings.Join(values, "|")
}

func checkColumn(t *testing.T, path, want string) {
	t.Helper()
	if got := spell(testkit.Must(reading{}.read(t, path)).whole().Columns[0]); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestReadTypesThatWeDoNotWrite(t *testing.T) {
	text := arrow.BinaryTypes.String
	for _, tt := range []struct {
		typ          arrow.DataType
		values, want string
	}{
		{arrow.FixedWidthTypes.Float16, `[-1.5, null]`, "FLOAT: -1.5|NULL"},
		{arrow.FixedWidthTypes.Time32ms, `[61001]`, "TIME: 00:01:01.001"},
		{arrow.FixedWidthTypes.Time64ns, `[1500]`, "TIME: 00:00:00.000001"},
		{&arrow.TimestampType{Unit: arrow.Millisecond}, `[-1]`, "TIMESTAMP: 1969-12-31 23:59:59.999"},
		{&arrow.Decimal128Type{Precision: 5, Scale: 2}, `["-1.25"]`, "DECIMAL(5,2): -1.25"},
		{&arrow.Decimal256Type{Precision: 50, Scale: 1}, `["-2.5"]`, "DOUBLE: -2.5"},
		{&arrow.FixedSizeBinaryType{ByteWidth: 2}, `["YWI=", null]`, "BLOB: ab|NULL"},
		{extensions.NewUUIDType(), `["00112233-4455-6677-8899-aabbccddeeff"]`, "VARCHAR: 00112233-4455-6677-8899-aabbccddeeff"},
		{testkit.Must(extensions.NewJSONType(text)), `["[1]"]`, "JSON: [1]"},
		{arrow.MapOf(text, text), `[[{"key": "k", "value": null}], [], null]`, "STRUCT(key VARCHAR, value VARCHAR)[]: [{'key': k, 'value': NULL}]|[]|NULL"},
	} {
		checkColumn(t, arrowFile(t, tt.typ, tt.values), tt.want)
	}
}

func TestReadInt96(t *testing.T) {
	// One microsecond into Julian day 2440587.
	path := arrowFile(t, &arrow.FixedSizeBinaryType{ByteWidth: 12}, `["6AMAAAAAAACLPSUA"]`)
	checkColumn(t, edited(t, path, func(f *pq.FileMetaData) {
		f.Schema[1].Type.V, f.RowGroups[0].Columns[0].MetaData.Type = pq.Int96, pq.Int96
	}), "TIMESTAMP: 1969-12-31 00:00:00.000001")
}

func TestReadOlderLists(t *testing.T) {
	path := arrowFile(t, arrow.ListOfNonNullable(arrow.PrimitiveTypes.Int32), `[[1, 2], null, [], [3]]`)
	for want, edit := range map[string]func(*pq.FileMetaData){
		"INTEGER[]: [1, 2]|NULL|[]|[3]": func(f *pq.FileMetaData) {
			f.Schema[1].LogicalType, f.Schema[1].ConvertedType = pq.LogicalType{}, thrift.New(deprecated.List)
			f.Schema[3].RepetitionType.V = pq.Repeated
			f.Schema = slices.Delete(f.Schema, 2, 3)
		},
		"STRUCT(element INTEGER)[]: [{'element': 1}, {'element': 2}]|NULL|[]|[{'element': 3}]": func(f *pq.FileMetaData) {
			f.Schema[2].Name = "v_tuple"
		},
		"STRUCT(element INTEGER[]): {'element': [1, 2]}|NULL|{'element': []}|{'element': [3]}": func(f *pq.FileMetaData) {
			f.Schema[1].LogicalType, f.Schema[1].ConvertedType.Valid = pq.LogicalType{}, false
			f.Schema[3].RepetitionType.V = pq.Repeated
			f.Schema = slices.Delete(f.Schema, 2, 3)
		},
	} {
		checkColumn(t, edited(t, path, edit), want)
	}
}

func TestOlderLevelPacking(t *testing.T) {
	got := make([]int32, 8)
	unpackHighFirst(got, []byte{0b00000101, 0b00111001, 0b01110111}, 3)
	if !slices.Equal(got, table.Sequence(8)) {
		t.Errorf("got %v, want 0 to 7", got)
	}
}

func TestBothFormsOfLZ4(t *testing.T) {
	want, block := strings.Repeat("pond", 20), make([]byte, 200)
	block = block[:testkit.Must(lz4.CompressBlock([]byte(want), block, nil))]
	for _, src := range [][]byte{block, append([]byte{0, 0, 0, 80, 0, 0, 0, byte(len(block))}, block...)} {
		got := make([]byte, len(want))
		if err := new(decompressor).decompress(got, src, pq.Lz4); err != nil || string(got) != want {
			t.Errorf("got %q, %v", got, err)
		}
	}
}

func textRows(values ...string) (format.Layer, *table.Batch) {
	s := table.Schema{Fields: []table.Field{{Name: "v", Type: table.Text.Type()}}}
	return format.Layer{Schema: s}, table.NewBatch(len(values), table.TextColumn(values...))
}

func TestChunksKeepToTheLimits(t *testing.T) {
	values := `[` + strings.Repeat(`"`+strings.Repeat("x", 1000)+`",`, 999) + `""]`
	for _, dictionary := range []bool{false, true} {
		path := arrowFile(t, arrow.BinaryTypes.String, values, arrowpq.WithDictionaryDefault(dictionary))
		got := testkit.Must(reading{limits: table.Limits{Rows: 500, Bytes: 50_000}}.read(t, path))
		for _, b := range got.batches {
			if b.Size() > 110_000 || b.Size() < 10_000 {
				t.Fatalf("a batch has %d bytes", b.Size())
			}
		}
	}
}

func TestUnselectedColumnsAreNotRead(t *testing.T) {
	layer, b := textRows("\xff", "ok")
	path := testkit.Must(write(t, layer, b))
	_, err := reading{}.read(t, path)
	testkit.Fails(t, err, `column "v": it has text that is not UTF-8`)
	if got := testkit.Must(reading{columns: []bool{false}}.read(t, path)).whole(); got.Len != 2 || got.Columns[0] != nil {
		t.Errorf("got %+v, want two rows of nothing", got)
	}
}

func TestDamageIsReported(t *testing.T) {
	layer, b := textRows("one", "two")
	path := testkit.Must(write(t, layer, b))
	data := testkit.Must(os.ReadFile(path))
	for size := range data {
		_, err := reading{}.read(t, save(t, data[:size]))
		testkit.Fails(t, err, "does not end as a Parquet file does")
	}
	for want, edit := range map[string]func(*pq.FileMetaData){
		"hold 2 of its 3 rows":         func(f *pq.FileMetaData) { f.NumRows++ },
		"does not match its row group": func(f *pq.FileMetaData) { f.RowGroups[0].NumRows = 1 << 50 },
		"schema ends early":            func(f *pq.FileMetaData) { f.Schema[0].NumChildren.V = 1 << 30 },
		"its compression, LZO":         func(f *pq.FileMetaData) { f.RowGroups[0].Columns[0].MetaData.Codec = pq.LZO },
		"more than 100 levels":         func(f *pq.FileMetaData) { f.Schema = slices.Repeat(f.Schema[:1], 5000) },
	} {
		_, err := reading{}.read(t, edited(t, path, edit))
		testkit.Fails(t, err, want)
	}
	pages, _ := splitFooter(path)
	data[len(pages)-1] ^= 1
	_, err := reading{}.read(t, save(t, data))
	testkit.Fails(t, err, "does not match its checksum")
}

func TestRandomDamageNeverPanics(t *testing.T) {
	s, b := randomRows(40)
	record, random := withSmallOffsets(t, s, b), rand.New(rand.NewPCG(3, 4))
	for _, version := range []arrowpq.DataPageVersion{arrowpq.DataPageV1, arrowpq.DataPageV2} {
		path := arrowWrite(t, record, arrowpq.WithDataPageVersion(version), arrowpq.WithStats(false),
			arrowpq.WithDictionaryDefault(version == arrowpq.DataPageV1))
		data := testkit.Must(os.ReadFile(path))
		for range 300 {
			broken := slices.Clone(data)
			broken[random.IntN(len(data))] = byte(random.Uint32())
			_, err := reading{}.read(t, save(t, broken))
			if _, panicked := errors.AsType[*work.Bug](err); panicked {
				t.Fatal(err)
			}
		}
	}
}

func FuzzPages(f *testing.F) {
	s, b := randomRows(8)
	f.Add(testkit.Must(os.ReadFile(testkit.Must(write(f, format.Layer{Schema: s}, b)))))
	for _, version := range []arrowpq.DataPageVersion{arrowpq.DataPageV1, arrowpq.DataPageV2} {
		f.Add(testkit.Must(os.ReadFile(arrowWrite(f, withSmallOffsets(f, s, b), arrowpq.WithDataPageVersion(version), arrowpq.WithStats(false),
			arrowpq.WithDictionaryDefault(version == arrowpq.DataPageV1)))))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		_, err := reading{threads: 1}.read(t, save(t, data))
		if _, panicked := errors.AsType[*work.Bug](err); panicked {
			t.Fatal(err)
		}
	})
}

func TestDeepFooterIsRefused(t *testing.T) {
	const nestedStruct = 0xfc
	data := append([]byte("PAR1"), bytes.Repeat([]byte{nestedStruct}, 30<<20)...)
	_, err := reading{}.read(t, save(t, append(binary.LittleEndian.AppendUint32(data, 30<<20), "PAR1"...)))
	testkit.Fails(t, err, "its footer cannot be read")
}

func TestDeltasWiderThanTheirType(t *testing.T) {
	body := testkit.Must(new(delta.BinaryPackedEncoding).EncodeInt64(nil, []int64{math.MinInt32, math.MaxInt32, math.MinInt32}))
	c := &table.Column{Type: table.Int32.Type(), Len: 3}
	err := decodeFixed(c, &pq.SchemaElement{Type: thrift.New(pq.Int32)}, pq.DeltaBinaryPacked, body)
	if err != nil || spell(c) != "INTEGER: -2147483648|2147483647|-2147483648" {
		t.Errorf("got %v, %v", c.Data, err)
	}
}

func TestReadAPageWhoseHeaderQuotesAHugeValue(t *testing.T) {
	value := strings.Repeat("x", trustedSize/2+1)
	path := arrowFile(t, arrow.BinaryTypes.String, `["`+value+`"]`, arrowpq.WithMaxStatsSize(4*trustedSize), arrowpq.WithDictionaryDefault(false))
	if got := testkit.Must(reading{}.read(t, path)).whole().Columns[0].Text(0); got != value {
		t.Errorf("got %d bytes, want %d", len(got), len(value))
	}
}
