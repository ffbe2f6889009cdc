package parquet

import (
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/internal/testkit"
	"github.com/gander-geo/gander/io/format"
)

func writeColumn(t *testing.T, parts ...*table.Column) (string, error) {
	var batches []*table.Batch
	for _, c := range parts {
		batches = append(batches, table.NewBatch(c.Len, c))
	}
	return write(t, format.Layer{Schema: table.Schema{Fields: []table.Field{{Name: "v", Type: parts[0].Type}}}}, batches...)
}

func columnOf[T table.Fixed](kind table.Kind, values ...T) *table.Column {
	return table.FromValues(kind.Type(), values, nil)
}

func TestWriteKindsThatParquetLacks(t *testing.T) {
	huge := columnOf(table.Int128, decimal128.FromI64(math.MinInt64), decimal128.New(7, 7))
	huge.Nulls.Add(1)
	for want, c := range map[string]*table.Column{
		"BIGINT: -9223372036854775808|NULL": huge,
		"VARCHAR: NULL|NULL":                table.NullColumn(table.Null.Type(), 2),
	} {
		if got := spell(arrowRead(t, testkit.Must(writeColumn(t, c))).Columns[0]); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	checkColumn(t, testkit.Must(writeColumn(t, columnOf(table.Interval, table.Span{Months: 2, Days: 3, Micros: 4000}))),
		"INTERVAL: 2 months 3 days 00:00:00.004")
}

func TestValuesThatDoNotFit(t *testing.T) {
	huge := columnOf(table.Int128, decimal128.FromI64(1), decimal128.FromU64(1<<63))
	for _, c := range []*table.Column{
		huge,
		{Type: table.ListOf(huge.Type), Len: 2, Offsets: []int{0, 0, 2}, Children: []*table.Column{huge}},
		columnOf(table.Interval, table.Span{}, table.Span{Days: -1}),
	} {
		_, err := writeColumn(t, c)
		testkit.Fails(t, err, `column "v": Parquet cannot hold`)
		if e, ok := errors.AsType[*diag.RowError](err); !ok || e.Row != 1 {
			t.Errorf("%v is not about row 1", err)
		}
	}
}

func TestTinyBatchesSharePages(t *testing.T) {
	path := testkit.Must(writeColumn(t, slices.Repeat([]*table.Column{table.TextColumn("same")}, 20000)...))
	if size := testkit.Must(os.Stat(path)).Size(); size > 2000 || arrowRead(t, path).Len != 20000 {
		t.Errorf("the file has %d bytes and %d rows", size, arrowRead(t, path).Len)
	}
}

func TestStatistics(t *testing.T) {
	for _, tt := range []struct {
		first, second *table.Column // a page each
		least, most   string
	}{
		{columnOf[int8](table.Int8, 3), columnOf[int8](table.Int8, -2), "\xfe\xff\xff\xff", "\x03\x00\x00\x00"},
		{columnOf[uint32](table.Uint32, 1<<31), columnOf[uint32](table.Uint32, 1), "\x01\x00\x00\x00", "\x00\x00\x00\x80"},
		{columnOf[float32](table.Float32, 0), columnOf[float32](table.Float32, 2), "\x00\x00\x00\x80", "\x00\x00\x00\x40"},
		{columnOf(table.Float64, 1.0), columnOf(table.Float64, math.NaN()), "", ""},
		{table.TextColumn("å"), table.TextColumn("z"), "z", "å"},
	} {
		_, footer := splitFooter(testkit.Must(writeColumn(t, tt.first.Repeat(smallRows), table.NullColumn(tt.first.Type, smallRows), tt.second)))
		got := footer.RowGroups[0].Columns[0].MetaData.Statistics
		if string(got.MinValue) != tt.least || string(got.MaxValue) != tt.most || got.NullCount != smallRows {
			t.Errorf("%s has the statistics %+v", tt.first.Type, got)
		}
	}
}

func TestPointPages(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for _, tt := range []struct {
		count int
		y     func() float64
	}{
		{smallRows, random.NormFloat64},
		{pointsPerBlock + 4, func() float64 { return 6.6e6 + 1e5*random.Float64() }},
		{2*pointsPerBlock + 130, func() float64 { return -3 + random.Float64()/100 }},
		{2*pointsPerBlock + 131, func() float64 { return 1 }},
	} {
		points := [][]byte{nil}
		for range tt.count {
			points = append(points, point(random.NormFloat64(), tt.y()))
		}
		layer, b := shapeRows(points...)
		if _, ok, _ := new(compressor).compressPoints(nil, nil, b.Columns[0].Slice(1, b.Len)); !ok {
			t.Errorf("%d points are left to the general matcher", tt.count)
		}
		got := arrowRead(t, testkit.Must(write(t, layer, b))).Select([]int{0})
		got.Columns[0].Type = table.Geometry.Type()
		checkSame(t, got, b)
	}
	_, same := shapeRows(slices.Repeat([][]byte{point(1, 2)}, smallRows)...)
	if _, ok, _ := new(compressor).compressPoints(nil, nil, same.Columns[0]); ok {
		t.Error("points that repeat are not left to the general matcher")
	}
}

// BenchmarkPoints writes and reads a million scattered points.
func BenchmarkPoints(b *testing.B) {
	random, points := rand.New(rand.NewPCG(9, 10)), make([][]byte, 16<<10)
	for i := range points {
		points[i] = point(5e5+1e5*random.Float64(), 6.6e6+1e5*random.Float64())
	}
	layer, batch := shapeRows(points...)
	for b.Loop() {
		testkit.Must(reading{threads: 1}.read(b, testkit.Must(write(b, layer, slices.Repeat([]*table.Batch{batch}, 64)...))))
	}
}
