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

func TestSortAgreesWithStableSort(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	kinds := []table.Kind{table.Int64, table.Uint64, table.Int128, table.Float64, table.Text}
	for round := range 100 {
		rows := random.IntN(400)
		if round%20 == 0 {
			rows = 20_000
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
