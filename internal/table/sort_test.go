package table_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/table"
)

// sortableColumn has many ties, NULLs, and texts that share long beginnings.
func sortableColumn(random *rand.Rand, kind table.Kind, rows int) *table.Column {
	c := table.NewColumn(kind.Type(), rows)
	for range rows {
		switch n := random.Int64N(40) - 20; {
		case n == 7:
			c.AppendNull()
		case kind == table.Int64:
			table.Append(c, n<<random.IntN(58))
		case kind == table.Uint64:
			table.Append(c, uint64(n))
		case kind == table.Int128:
			table.Append(c, decimal128.New(n%3, uint64(n)))
		case kind == table.Float64:
			table.Append(c, []float64{math.NaN(), math.Inf(-1), 0, math.Copysign(0, -1), float64(n), random.NormFloat64()}[random.IntN(6)])
		default:
			c.AppendText(strings.Repeat("a", []int{0, 6, 7, 13, 200}[random.IntN(5)]) + "\x00\xffab"[random.IntN(3):2+random.IntN(3)])
		}
	}
	return c
}

func TestSortByKeysThatAreInOrderAlready(t *testing.T) {
	rising, mixed := table.TextColumn("a", "b", "b", "c"), table.TextColumn("y", "x", "y", "x")
	for _, c := range []struct {
		keys []table.SortKey
		want []int32
	}{
		{[]table.SortKey{{Column: rising}}, []int32{0, 1, 2, 3}},
		{[]table.SortKey{{Column: rising, Descending: true}}, []int32{3, 1, 2, 0}},
		{[]table.SortKey{{Column: mixed}, {Column: rising}}, []int32{1, 3, 0, 2}},
		{[]table.SortKey{{Column: rising}, {Column: mixed, Descending: true}}, []int32{0, 2, 1, 3}},
	} {
		err := work.Run(t.Context(), 1, func(w *work.Worker) error {
			got, err := table.Sort(w, 4, c.keys)
			if !slices.Equal(got, c.want) {
				t.Errorf("got %v, want %v", got, c.want)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestEqualColumnsAreCopiedOnce(t *testing.T) {
	ab, cd := table.TextColumn("aa", "bb"), table.TextColumn("zz", "cc", "dd").Slice(1, 3)
	batches := []*table.Batch{table.NewBatch(2, ab, ab, ab, nil), table.NewBatch(2, cd, cd, table.TextColumn("e", "fff"), cd)}
	var taken *table.Batch
	err := work.Run(t.Context(), 2, func(w *work.Worker) error {
		all, err := table.JoinLarge(w, batches)
		taken = all.Slice(1, 4).Take([]int32{2, 0, 1})
		return err
	})
	if err != nil || taken.Columns[0] != taken.Columns[1] || taken.Columns[3] != nil {
		t.Fatalf("got %v, %v", taken, err)
	}
	for i, want := range []string{"dd bb cc", "dd bb cc", "fff bb e"} {
		if c := taken.Columns[i]; c.Text(0)+" "+c.Text(1)+" "+c.Text(2) != want {
			t.Errorf("column %d is %q, want %q", i, c.Data, want)
		}
	}
}

func TestSortAgreesWithStableSort(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	kinds := []table.Kind{table.Int64, table.Uint64, table.Int128, table.Float64, table.Text}
	for round := range 100 {
		rows := random.IntN(400)
		if round%20 == 0 {
			rows = 20_000
		}
		if round%50 == 1 {
			rows = 150_000 // enough to be shared out
		}
		var keys []table.SortKey
		var comparers []table.Comparer
		for range 1 + random.IntN(3) {
			c := sortableColumn(random, kinds[random.IntN(len(kinds))], rows)
			key, compare := table.SortKey{Column: c, Descending: random.IntN(2) == 0, NullsFirst: random.IntN(2) == 0}, table.Compare(c, c)
			keys, comparers = append(keys, key), append(comparers, func(i, j int) int {
				if null := c.IsNull(i) || c.IsNull(j); null && key.NullsFirst || !null && key.Descending {
					i, j = j, i
				}
				return compare(i, j)
			})
		}
		want, inTurn := table.Sequence(rows), table.InTurn(comparers)
		slices.SortStableFunc(want, func(a, b int32) int { return inTurn(int(a), int(b)) })
		var got []int32
		err := work.Run(t.Context(), 2, func(w *work.Worker) (err error) {
			got, err = table.Sort(w, rows, keys)
			return err
		})
		if err != nil || !slices.Equal(got, want) {
			t.Fatalf("round %d: wrong order, or %v", round, err)
		}
	}
}
