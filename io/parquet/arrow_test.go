package parquet

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/memory"
	arrowpq "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/gander-geo/gander/internal/arrowconv"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/internal/testkit"
	"github.com/gander-geo/gander/io/format"
)

// These tests hold the package against arrow-go's own Parquet reader and writer.

func arrowWrite(t testing.TB, r arrow.RecordBatch, options ...arrowpq.WriterProperty) string {
	var file bytes.Buffer
	w := testkit.Must(pqarrow.NewFileWriter(r.Schema(), &file, arrowpq.NewWriterProperties(options...), pqarrow.DefaultWriterProps()))
	if err := w.Write(r); err != nil {
		t.Fatal(err)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return save(t, file.Bytes())
}

func save(t testing.TB, data []byte) string {
	path := filepath.Join(t.TempDir(), "in.parquet")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func arrowRead(t testing.TB, path string) *table.Batch {
	all := testkit.Must(pqarrow.ReadTable(t.Context(), bytes.NewReader(testkit.Must(os.ReadFile(path))), nil,
		pqarrow.ArrowReadProperties{}, memory.DefaultAllocator))
	schema := testkit.Must(arrowconv.FromSchema(all.Schema()))
	var batches []*table.Batch
	for r := array.NewTableReader(all, -1); r.Next(); {
		batches = append(batches, testkit.Must(arrowconv.CopyRecord(schema, r.RecordBatch())))
	}
	return table.Concat(schema, batches)
}

// randomRows has a column of each type that both libraries store unchanged, some
// with no NULLs, and text that repeats in some stretches but not in others.
func randomRows(rows int) (table.Schema, *table.Batch) {
	text := table.Text.Type()
	pair := table.StructOf(table.Field{Name: "a", Type: table.Int16.Type()}, table.Field{Name: "b", Type: table.ListOf(text)})
	types := []table.Type{table.DecimalOf(9, 2), table.DecimalOf(18, 0), table.DecimalOf(38, 10), pair,
		table.ListOf(pair), table.ListOf(table.ListOf(table.Float64.Type())), text, table.Blob.Type()}
	for kind := table.Bool; kind <= table.TimestampNanos; kind++ {
		if kind != table.Int128 && kind != table.Decimal {
			types = append(types, kind.Type())
		}
	}
	random, s, b := rand.New(rand.NewPCG(1, 2)), table.Schema{}, table.NewBatch(rows)
	for i, typ := range append(types, types...) {
		c := table.NewColumn(typ, rows)
		for row := range rows {
			appendRandom(c, random, i < len(types), []int{20, 1 << 30}[row/2000%2])
		}
		s, b = s.Append(table.Field{Name: fmt.Sprint("c", i), Type: typ}), b.Append(c)
	}
	return s, b
}

func appendRandom(c *table.Column, random *rand.Rand, nulls bool, distinct int) {
	switch kind := c.Type.Kind; {
	case nulls && random.IntN(5) == 0:
		c.AppendNull()
	case kind == table.List || kind == table.Struct:
		count := 1
		if kind == table.List {
			count = random.IntN(4)
		}
		for range count {
			for _, child := range c.Children {
				appendRandom(child, random, nulls, distinct)
			}
		}
		c.EndNested()
	case kind.IsBytes():
		n := random.IntN(distinct)
		c.AppendText(strings.Repeat(fmt.Sprint("ø", n), n%5))
	case kind == table.Bool:
		table.Append(c, random.IntN(2) == 0)
	case kind == table.Decimal:
		table.Append(c, decimal128.FromI64(random.Int64N(2e8)-1e8).Mul(decimal128.GetScaleMultiplier(int(c.Type.Precision)-9)))
	case kind == table.Float64:
		table.Append(c, float64(random.IntN(distinct))/100)
	default:
		c.Data, c.Len = append(c.Data, table.View[byte]([]uint64{random.Uint64()})[:kind.Width()]...), c.Len+1
	}
}

func checkSame(t *testing.T, got, want *table.Batch) {
	t.Helper()
	if got.Len != want.Len || len(got.Columns) != len(want.Columns) {
		t.Fatalf("got %d rows of %d columns, want %d of %d", got.Len, len(got.Columns), want.Len, len(want.Columns))
	}
	for i, c := range want.Columns {
		if !got.Columns[i].Type.Equal(c.Type) {
			t.Fatalf("column %d is %s, want %s", i, got.Columns[i].Type, c.Type)
		}
		compare := table.Compare(got.Columns[i], c)
		for row := range want.Len {
			if compare(row, row) != 0 {
				t.Fatalf("column %d (%s) differs in row %d", i, c.Type, row)
			}
		}
	}
}

func TestArrowReadsWhatWeWrite(t *testing.T) {
	s, b := randomRows(7000)
	for _, cuts := range [][]int{{7000}, {1, 2, 300, 2000, 4000, 6000, 6001, 7000}} {
		var batches []*table.Batch
		from := 0
		for _, to := range cuts {
			batches, from = append(batches, b.Slice(from, to)), to
		}
		path := testkit.Must(write(t, format.Layer{Schema: s}, batches...))
		checkSame(t, arrowRead(t, path), b)
		checkSame(t, testkit.Must(reading{}.read(t, path)).whole(), b)
	}
}

// withSmallOffsets gives the record as pqarrow can write it, with no large lists.
func withSmallOffsets(t testing.TB, s table.Schema, b *table.Batch) arrow.RecordBatch {
	all := testkit.Must(pqarrow.ReadTable(t.Context(), bytes.NewReader(testkit.Must(os.ReadFile(testkit.Must(write(t, format.Layer{Schema: s}, b))))),
		nil, pqarrow.ArrowReadProperties{}, memory.DefaultAllocator))
	r := array.NewTableReader(all, -1)
	r.Next()
	return r.RecordBatch()
}

func TestWeReadWhatArrowWrites(t *testing.T) {
	s, b := randomRows(2500)
	record := withSmallOffsets(t, s, b)
	encoded := func(bytes, numbers arrowpq.Encoding) []arrowpq.WriterProperty {
		options := []arrowpq.WriterProperty{arrowpq.WithDictionaryDefault(false), arrowpq.WithStoreDecimalAsInteger(true)}
		for _, f := range s.Fields {
			switch kind := f.Type.Kind; {
			case kind.IsBytes():
				options = append(options, arrowpq.WithEncodingFor(f.Name, bytes))
			case kind == table.Bool:
				options = append(options, arrowpq.WithEncodingFor(f.Name, arrowpq.Encodings.RLE))
			case kind.IsInteger() || kind.IsFloat() && numbers == arrowpq.Encodings.ByteStreamSplit:
				options = append(options, arrowpq.WithEncodingFor(f.Name, numbers))
			}
		}
		return options
	}
	e, codecs := arrowpq.Encodings, compress.Codecs
	for name, options := range map[string][]arrowpq.WriterProperty{
		"dictionary":          {arrowpq.WithCompression(codecs.Snappy), arrowpq.WithMaxRowGroupLength(999)},
		"dictionary overflow": {arrowpq.WithCompression(codecs.Lz4Raw), arrowpq.WithDictionaryPageSizeLimit(500)},
		"plain":               {arrowpq.WithCompression(codecs.Gzip), arrowpq.WithDictionaryDefault(false)},
		"delta":               append(encoded(e.DeltaByteArray, e.DeltaBinaryPacked), arrowpq.WithCompression(codecs.Zstd)),
		"split":               encoded(e.DeltaLengthByteArray, e.ByteStreamSplit),
		"brotli":              {arrowpq.WithCompression(codecs.Brotli), arrowpq.WithCompressionLevel(1)},
	} {
		for _, version := range []arrowpq.DataPageVersion{arrowpq.DataPageV1, arrowpq.DataPageV2} {
			t.Run(fmt.Sprint(name, " v", version+1), func(t *testing.T) {
				path := arrowWrite(t, record, append(options, arrowpq.WithDataPageVersion(version), arrowpq.WithDataPageSize(4000))...)
				for _, limits := range []table.Limits{table.DefaultLimits(), {Rows: 97, Bytes: 1 << 20}} {
					checkSame(t, testkit.Must(reading{limits: limits}.read(t, path)).whole(), b)
				}
			})
		}
	}
}
