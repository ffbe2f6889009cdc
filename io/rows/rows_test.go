package rows_test

import (
	"slices"
	"testing"

	"github.com/gander-geo/gander/io/rows"
)

func TestValuesViewsWhatWasAppended(t *testing.T) {
	c := rows.NewColumn(rows.Double, 1)
	rows.Append(c, 1.5)
	c.AppendNull()
	rows.Append(c, -4.0)
	if got := rows.Values[float64](c); len(got) != 3 || got[0] != 1.5 || !c.IsNull(1) || got[2] != -4 {
		t.Errorf("got %v, want 1.5, NULL and -4", got)
	}
}

func TestValuesOfASliceStartAtItsFirstRow(t *testing.T) {
	c := rows.NewColumn(rows.Integer, 0)
	if got := rows.Values[int32](c); len(got) != 0 {
		t.Errorf("an empty column has %v", got)
	}
	for _, value := range []int32{10, 20, 30, 40} {
		rows.Append(c, value)
	}
	if got := rows.Values[int32](rows.NewBatch(4, c).Slice(1, 3).Columns[0]); !slices.Equal(got, []int32{20, 30}) {
		t.Errorf("got %v, want 20 and 30", got)
	}
}
